#include "kernel/signals.hpp"

#include <boost/signals2/signal.hpp>

namespace weir {

template <class Argument>
struct Signal<Argument>::Slots : boost::signals2::signal<void(Argument)> {};

template <class Argument>
Signal<Argument>::Signal() : slots_(std::make_unique<Slots>()), listeners_(std::make_shared<std::atomic<int>>(0)) {}

template <class Argument>
Signal<Argument>::~Signal() = default;

template <class Argument>
Connection Signal<Argument>::connect(std::function<void(Argument)> slot) {
    ++*listeners_;
    return {listeners_.get(),
            [connection = slots_->connect(std::move(slot)), listeners = listeners_](void* /*unused*/) {
                connection.disconnect();
                --*listeners;
            }};
}

template <class Argument>
void Signal<Argument>::emitToSlots(Argument argument) {
    (*slots_)(argument);
}

template class Signal<EngineState>;
template class Signal<const Block&>;
template class Signal<const Move&>;
template class Signal<Context&>;
template class Signal<const Failure&>;

}  // namespace weir
