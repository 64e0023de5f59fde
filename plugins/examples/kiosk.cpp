// An agent type, with inner blocks, flow ports, a message port, a condition and an event.
#include "examples.hpp"

namespace examples {

void declareKiosk(weir::Registry& registry) {
    using weir::Scope;
    weir::AgentBuilder kiosk;
    const auto serviceTime = kiosk.parameter("serviceTime", 1);
    const auto roll = kiosk.parameter("roll", 50);
    kiosk.parameter("refillTime", 5);
    const auto printed = kiosk.variable("printed", 0);
    const auto shut = kiosk.action("door.block(); refill.restart(refillTime); alerts.send(value)");
    const auto reopen = kiosk.action("door.unblock(); empty.restart()");

    kiosk.block("line", "Queue");
    kiosk.block("door", "Hold");
    kiosk.block("desk", "Delay",
                {{"capacity", 1},
                 {"delayTime", [=](Scope& scope) { return serviceTime(scope); }},
                 {"onAtExit", [=](Scope& scope) { printed.set(scope, printed(scope) + 1); }}});
    kiosk.block("alerts", "Port");
    kiosk.block("empty", "EventCondition",
                {{"condition", [=](Scope& scope) { return printed(scope) >= roll(scope); }},
                 {"action", [=](Scope& scope) { shut(scope, "out of paper"); }}});
    kiosk.block("refill", "EventTimeout", {{"action", [=](Scope& scope) { printed.set(scope, 0), reopen(scope); }}});
    kiosk.connect("line -> door -> desk");
    kiosk.port("in", "line.in");
    kiosk.port("out", "desk.out");
    registry.agentType("ExampleKiosk", "A ticket machine that closes when its roll runs out, and says so on `alerts`.",
                       kiosk.description());
}

}  // namespace examples
