// Coroutines that live in model time. weir/component.hpp has the block that runs them and the things to wait for.
#pragma once

#include <coroutine>
#include <exception>
#include <tuple>

#include "weir/timer.hpp"

namespace weir {

/// A spawned process, with the processes that it has called.
class Fiber : public Link {
public:
    /// A delay under way. It stands still while a unit that the fiber holds is down.
    class Sleep : public Link {
    public:
        virtual void freeze(bool frozen) = 0;

    protected:
        ~Sleep() {
            if (linked()) unlink();
        }
    };

    void setSuspended(bool suspended) {
        if (suspended ? suspensions++ != 0 : --suspensions != 0) return;
        for (Sleep& sleep : sleeps) sleep.freeze(suspended);
    }

    Block* block = nullptr;
    std::coroutine_handle<> root;
    Chain<Sleep> sleeps;
    int suspensions = 0;
};

/// How one of the things that a coroutine waits for tells it to go on.
struct Waker {
    /// The thing that calls this is destroyed before it returns.
    void operator()() const {
        if (winner != nullptr) *winner = position;
        fiber->block->changed();
        coroutine.resume();
    }

    Fiber* fiber = nullptr;
    std::coroutine_handle<> coroutine;
    std::size_t* winner = nullptr;
    std::size_t position = 0;
};

/// Something to co_await. It describes the wait, and its nested `Waiter`, made from it and the fiber, carries it out:
/// `bool arm(Waker)` says whether it is over already, `result()` is what co_await gives, and the destructor cancels.
template <class T>
concept Wait = requires {
    typename T::Waiter;
};

/// The result of a coroutine that is a member function of a block. Spawn it, or co_await it from another.
class [[nodiscard]] Process {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    Process(Process&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    ~Process() {
        if (handle_) handle_.destroy();
    }

    /// Runs it until it first waits. From then on it owns itself, and is in `fibers` until it ends.
    void launch(Block& block, Chain<Fiber>& fibers) &&;

private:
    template <Wait W>
    struct Awaiter;
    struct Callee;

    explicit Process(Handle handle) : handle_(handle) {}

    Handle handle_;
};

template <Wait W>
struct Process::Awaiter {
    Awaiter(W wait, Fiber& owner) : fiber(&owner), waiter(std::move(wait), owner) {}
    [[gnu::always_inline]] ~Awaiter() = default;
    [[nodiscard]] bool await_ready() const { return false; }
    [[gnu::always_inline]] bool await_suspend(std::coroutine_handle<> coroutine) {
        if (!waiter.arm(Waker{fiber, coroutine})) return true;
        fiber->block->context().step(*fiber->block);
        return false;
    }
    auto await_resume() { return waiter.result(); }

    Fiber* fiber;
    typename W::Waiter waiter;
};

struct Process::promise_type {
    /// Frames come from the run's memory, which is noted behind each.
    template <class... Arguments>
    static void* operator new(std::size_t bytes, Block& block, const Arguments&... /*arguments*/) {
        Memory& memory = block.context().memory();
        auto* frame = static_cast<std::byte*>(memory.take(padded(bytes) + sizeof(void*)));
        new (frame + padded(bytes)) Memory*(&memory);
        return frame;
    }
    static void operator delete(void* frame, std::size_t bytes) {
        Memory* memory = *std::launder(std::bit_cast<Memory**>(static_cast<std::byte*>(frame) + padded(bytes)));
        memory->giveBack(frame, padded(bytes) + sizeof(void*));
    }
    static std::size_t padded(std::size_t bytes) {
        return (bytes + alignof(void*) - 1) / alignof(void*) * alignof(void*);
    }

    [[gnu::always_inline]] ~promise_type() {
        if (own.linked()) own.unlink();
    }

    /// A spawned process frees itself when it ends; a called one waits for its caller to do that.
    struct Ending {
        [[nodiscard]] bool await_ready() const noexcept { return spawned; }
        [[nodiscard]] std::coroutine_handle<> await_suspend(std::coroutine_handle<> /*self*/) const noexcept {
            return caller ? caller : std::noop_coroutine();
        }
        void await_resume() const noexcept {}
        bool spawned;
        std::coroutine_handle<> caller;
    };

    Process get_return_object() { return Process(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    [[nodiscard]] Ending final_suspend() const noexcept { return {fiber == &own, caller}; }
    void return_void() {}
    void unhandled_exception() {
        if (fiber == &own) throw;
        failure = std::current_exception();
    }

    template <Wait W>
    Awaiter<W> await_transform(W wait) {
        return {std::move(wait), *fiber};
    }
    Callee await_transform(Process&& called);

    Fiber own;
    Fiber* fiber = &own;
    std::coroutine_handle<> caller;
    std::exception_ptr failure;
};

struct Process::Callee {
    /// It runs here until it first waits, so a loop of calls that never wait does not fill the stack.
    [[nodiscard]] bool await_ready() const {
        handle.resume();
        return handle.done();
    }
    void await_suspend(std::coroutine_handle<> caller) const { handle.promise().caller = caller; }
    void await_resume() const {
        if (handle.promise().failure) std::rethrow_exception(handle.promise().failure);
    }
    Handle handle;
};

inline Process::Callee Process::promise_type::await_transform(Process&& called) {
    fiber->block->context().guardRecursion(*fiber->block);
    called.handle_.promise().fiber = fiber;
    return {called.handle_};
}

[[gnu::always_inline]] inline void Process::launch(Block& block, Chain<Fiber>& fibers) && {
    block.context().guardRecursion(block);
    const Handle handle = std::exchange(handle_, {});
    Fiber& fiber = handle.promise().own;
    fiber.block = &block;
    fiber.root = handle;
    fibers.pushBack(fiber);
    handle.resume();
}

/// Waits for whichever comes first, gives its position from 0, and cancels the others.
template <Wait... Waits>
struct FirstOf {
    template <std::size_t Position, class W>
    struct Entry {
        Entry(W wait, Fiber& fiber) : waiter(std::move(wait), fiber) {}
        typename W::Waiter waiter;
    };

    template <class Positions>
    struct All;
    template <std::size_t... At>
    struct All<std::index_sequence<At...>> : Entry<At, Waits>... {
        All(FirstOf all, Fiber& fiber) : Entry<At, Waits>(std::get<At>(std::move(all.waits)), fiber)... {}
        bool arm(Waker waker) {
            return ((winner = At, Entry<At, Waits>::waiter.arm({waker.fiber, waker.coroutine, &winner, At})) || ...);
        }
        [[nodiscard]] std::size_t result() const { return winner; }
        std::size_t winner = 0;
    };
    using Waiter = All<std::index_sequence_for<Waits...>>;

    explicit FirstOf(Waits... given) : waits(std::move(given)...) {}
    std::tuple<Waits...> waits;
};

template <Wait... Waits>
FirstOf<Waits...> firstOf(Waits... waits) {
    return FirstOf<Waits...>(std::move(waits)...);
}

}  // namespace weir
