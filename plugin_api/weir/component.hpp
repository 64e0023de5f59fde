// A block whose behaviour is written as coroutines, and the things that they can wait for.
#pragma once

#include <deque>

#include "weir/message_port.hpp"
#include "weir/process.hpp"
#include "weir/resource_pool.hpp"
#include "weir/watch.hpp"

namespace weir {

struct Delaying {
    struct Waiter final : Timer, Fiber::Sleep {
        Waiter(Delaying wait, Fiber& fiber) : Timer(*fiber.block, std::type_identity<Waiter>{}), rest(wait.duration) {}
        [[gnu::always_inline]] ~Waiter() = default;

        [[gnu::always_inline]] bool arm(Waker given) {
            if (!(rest >= 0)) fail("a delay cannot be ", rest);
            waker = given;
            waker.fiber->sleeps.pushBack(*this);
            if (waker.fiber->suspensions == 0) startIn(rest);
            return false;
        }
        void freeze(bool frozen) override {
            if (!frozen) return startIn(rest);
            rest = due() - waker.fiber->block->now();
            cancel();
        }
        static void ring(Timer& timer) { static_cast<Waiter&>(timer).waker(); }
        void result() const {}

        double rest;
        Waker waker;
    };

    double duration;
};

template <class Test>
struct Until {
    struct Waiter final : Watch {
        Waiter(Until wait, Fiber& fiber)
            : Watch(*fiber.block, std::type_identity<Waiter>{}, Interest::Waiting), test(std::move(wait.test)) {}

        bool arm(Waker given) { return waker = given, track(test); }
        static void woken(Watch& watch) {
            auto& self = static_cast<Waiter&>(watch);
            if (self.track(self.test)) self.waker();
        }
        void result() const {}

        Test test;
        Waker waker;
    };

    Test test;
};

class Component : public Block {
public:
    void start() override { spawn(run()); }

    void dismantle() override { shutDown(); }
    void shutDown() override {
        while (!fibers_.empty()) fibers_.front().root.destroy();
    }

protected:
    /// The first process, which starts with the block.
    virtual Process run() = 0;

    /// Starts another, which runs at once until it first waits.
    [[gnu::always_inline]] void spawn(Process process) { std::move(process).launch(*this, fibers_); }

    static Delaying delay(double duration) { return {duration}; }

    /// The parameter must be declared watched(). The wait ends when the condition is true, at once if it is already.
    auto until(const Expr<bool>& condition) const {
        const auto test = [this, &condition] { return condition(*this); };
        return Until<std::remove_const_t<decltype(test)>>{test};
    }

    /// A C++ predicate is tested again after each event of the block's owner, and whenever the block has changed().
    template <std::predicate Predicate>
    auto until(Predicate predicate) {
        context().announceChanges();
        const auto test = [this, predicate] {
            return context().read(owner().anyChange()), context().read(changes()), predicate();
        };
        return Until<std::remove_const_t<decltype(test)>>{test};
    }

private:
    Chain<Fiber> fibers_;
};

/// A message port that keeps what it receives until a process takes it. Declare it with `d.port(...)`.
template <class In, class Out = In>
class Mailbox final : public Port<In, Out> {
public:
    explicit Mailbox(Block& block) : Port<In, Out>(block) {}

    struct Next {
        struct Waiter : Link {
            Waiter(Next wait, Fiber& /*fiber*/) : mailbox(wait.mailbox) {}
            ~Waiter() {
                if (linked()) unlink();
            }
            bool arm(Waker given) {
                if (mailbox->size() != 0 && mailbox->waiters_.empty()) return true;
                waker = given;
                mailbox->waiters_.pushBack(*this);
                return false;
            }
            In result() { return mailbox->take(); }

            Mailbox* mailbox;
            Waker waker;
        };
        Mailbox* mailbox;
    };

    /// co_await gives the oldest message. Inside firstOf() it only says that there is one, to be had from take().
    Next next() { return {this}; }

    In take() {
        if (messages_.empty()) fail("the mailbox is empty");
        In message = std::move(messages_.front());
        messages_.pop_front();
        return message;
    }
    [[nodiscard]] std::size_t size() const { return messages_.size(); }

private:
    /// The sender's action ends before the receiver goes on.
    struct Handout : Task {
        explicit Handout(Mailbox& owner)
            : Task(owner.block(), [](Task& task) { static_cast<Handout&>(task).mailbox->handOut(); }),
              mailbox(&owner) {}
        Mailbox* mailbox;
    };

    void deliver(const Value& message) override {
        messages_.push_back(Port<In, Out>::unwrap(message));
        this->block().changed();
        if (!waiters_.empty()) this->block().context().defer(handout_, Phase::Move);
    }

    void handOut() {
        if (messages_.empty() || waiters_.empty()) return;
        this->block().context().defer(handout_, Phase::Move);
        waiters_.popFront().waker();
    }

    std::deque<In> messages_;
    Chain<typename Next::Waiter> waiters_;
    Handout handout_{*this};
};

/// Units of a pool, held by a process from `co_await claim.seize(pool)` until release() or the end of its scope.
class Claim final : public Lease {
public:
    struct Seizing {
        struct Waiter : weir::Pinned {
            Waiter(Seizing given, Fiber& /*fiber*/)
                : claim(given.claim), pool(given.pool), quantity(given.quantity), priority(given.priority) {}
            [[gnu::always_inline]] ~Waiter() {
                if (rarely(claim->waiting_)) claim->withdraw();
            }
            [[gnu::always_inline]] bool arm(Waker waker) const {
                claim->release();
                claim->waker_ = waker;
                return !(claim->waiting_ = !pool->request(*claim, *waker.fiber->block, quantity, priority));
            }
            void result() const {}

            Claim* claim;
            ResourcePool* pool;
            double quantity;
            double priority;
        };

        Claim* claim;
        ResourcePool* pool;
        double quantity;
        double priority;
    };

    Claim() = default;
    [[gnu::always_inline]] ~Claim() { release(); }

    Seizing seize(ResourcePool& pool, double quantity = 1, double priority = 0) {
        return {this, &pool, quantity, priority};
    }

    [[gnu::always_inline]] void release() {
        Lease::release();
        if (rarely(suspended_)) setSuspended(false);
    }

private:
    [[gnu::noinline]] void withdraw() {
        waiting_ = false;
        release();
    }

    void granted() override {
        waiting_ = false;
        waker_();
    }

    void setSuspended(bool suspended) override {
        if (std::exchange(suspended_, suspended) != suspended) waker_.fiber->setSuspended(suspended);
    }

    Waker waker_;
    bool waiting_ = false;
    bool suspended_ = false;
};

}  // namespace weir
