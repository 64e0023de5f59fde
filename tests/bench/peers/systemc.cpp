#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <functional>
#include <systemc>

#include "workloads.hpp"

// Each pending action has an event and a method process, SystemC's fastest kind, and both are used again.
class SystemC {
public:
    void after(double delay, std::function<void()> action) {
        if (spare_.empty()) addSlot();
        Slot& slot = *spare_.back();
        spare_.pop_back();
        slot.action = std::move(action);
        slot.due.notify(delay, sc_core::SC_MS);
    }
    static double now() { return sc_core::sc_time_stamp().to_seconds() * 1e3; }
    static void run() { sc_core::sc_start(); }

private:
    struct Slot {
        sc_core::sc_event due;
        std::function<void()> action;
    };

    void addSlot() {
        Slot& slot = slots_.emplace_back();
        sc_core::sc_spawn_options options;
        options.spawn_method();
        options.dont_initialize();
        options.set_sensitivity(&slot.due);
        const auto fire = [this, &slot] {
            slot.action();
            // Only now, as a method ignores an event of its own in the same instant.
            spare_.push_back(&slot);
        };
        sc_core::sc_spawn(fire, nullptr, &options);
        spare_.push_back(&slot);
    }

    std::deque<Slot> slots_;
    std::vector<Slot*> spare_;
};

// It is never destroyed, because taking a million processes apart is slow and is no part of the workload.
int sc_main(int count, char** words) { return (new Workloads<SystemC>)->run({words, words + count}); }
