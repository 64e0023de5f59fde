// Looks at the entries of a model's description, and reports those of the wrong form.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/script/symbols.hpp"
#include "host/support/faults.hpp"

namespace weir {

/// `owner` names the block or the agent type in messages.
class Entries {
public:
    Entries(Faults& faults, std::string owner) : faults_(&faults), owner_(std::move(owner)) {}

    void fault(const Data& at, std::string_view key, std::string message) const;
    bool expect(const Data& data, Data::Form form, std::string_view key, std::string_view wanted) const;

    /// The entries of an object, without those that repeat a key. None if it is absent or no object.
    [[nodiscard]] std::vector<const Data*> of(const Data* object, std::string_view key) const;
    /// The same, for keys that scripts use as names.
    [[nodiscard]] std::vector<const Data*> named(const Data* object, std::string_view key) const;
    /// Reports unknown and repeated keys. `what` is the thing that has no such key.
    void allowOnly(const Data& object, std::string_view key, const std::vector<std::string>& known,
                   std::string_view what) const;

    /// The index of the name that matches in any letter case.
    [[nodiscard]] std::optional<std::size_t> choice(const Data& data, std::string_view key,
                                                    const std::vector<std::string>& names) const;
    /// A script: text, or a list of lines.
    [[nodiscard]] std::optional<SourceText> script(const Data& data, std::string_view key) const;

    [[nodiscard]] const std::string& owner() const { return owner_; }

private:
    Faults* faults_;
    std::string owner_;
};

/// "outer.inner", or "inner" alone.
std::string joinKeys(std::string_view outer, std::string_view inner);

}  // namespace weir
