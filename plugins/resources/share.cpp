#include "share.hpp"

#include "allocation.hpp"
#include "pool.hpp"

namespace weir::resources {

[[gnu::noinline]] void Share::abandon() {
    if (!pool->context().closing()) return surrender(*this);
    if (linked()) unlink();
    cancel(terms);
}

void Share::inheritedBy(Agent& agent, Agent& heir) {
    agent.attachments.pass(*this, heir.attachments);
    terms.agent = &heir;
    for (std::uint32_t left = down + (terms.waiting() ? 1 : 0); left > 0; --left) heir.suspend(), agent.resume();
    if (agent.attachments.find<Share>() == nullptr && isOwed(heir)) reconsiderHoldings(heir);
}

void Share::reachedSink(Agent& agent) {
    fail(agent.path(), " has arrived still holding ", quantity, quantity == 1 ? " unit of " : " units of ",
         pool->path(), ". Put a Release before the Sink.");
}

bool Tenant::ask(Pool& pool, double quantity, double priority) {
    const Need need{&pool, quantity};
    const Terms terms{newPrecedence(pool.context(), priority), this, nullptr, WhenPreempted::Never, false};
    if (quantity == 0 || tryAcquire(need, terms)) return true;
    request_.adopt(terms);
    enqueue(request_, {&need, 1});
    return false;
}

void Tenant::granted(Request& request) {
    dequeue(request);
    asBlock().answerFor([this] { served(); });
}

void Tenant::leave(Context& context) {
    cancel(request_);
    if (auto* share = shares.find<Share>())
        context.closing() ? shares.clear(context.memory()) : giveBack(*share, shares);
}

}  // namespace weir::resources
