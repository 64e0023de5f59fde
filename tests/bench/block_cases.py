"""Every block. A unit of a flow block is an agent's whole way from the Source to the Sink, unless it says otherwise."""

from collections.abc import Iterator

from cases import COUNT, MANY, RANKED, SERVE, Case, alone_and_crowded, block, crowded, flow, station
from resource_cases import resource_cases
from timing import Json


def queues() -> Iterator[Case]:
    def queue(**options: object) -> Json:
        return station() | {"q": block("Queue", **options)}

    way = "s -> q -> d -> k"
    yield from alone_and_crowded("Queue", queue(), way)
    yield from alone_and_crowded("Queue, LIFO", queue(queuing="LIFO"), way)
    yield from alone_and_crowded("Queue with priorities", queue(queuing="PRIORITY", priority=RANKED), way)
    yield from alone_and_crowded("Queue, no two priorities equal", queue(queuing="PRIORITY", priority="uniform(0, 500) - time()"), way)
    yield from alone_and_crowded("Queue with reneging", queue(), way, patient="q")
    yield Case("Queue that rejects", flow(queue(capacity=3), way, "q.outRejected -> k"))
    gate = block("Hold", mode="CONDITIONAL", condition="d.size() > 0")
    yield from alone_and_crowded("Hold with a condition", station(capacity=9) | {"h": gate}, "s -> q -> h -> d -> k")
    gate = block("Hold", mode="BLOCK_AFTER_N_ENTITIES", nEntitiesForSelfBlock=1)
    yield from alone_and_crowded("Hold opened by script", station(onExit="h.unblock()") | {"h": gate}, "s -> q -> h -> d -> k")
    area = {"a": block("RestrictedAreaStart", capacity=1), "z": block("RestrictedAreaEnd", start="a")}
    yield from alone_and_crowded("RestrictedArea", station(capacity=9) | area, "s -> q -> a -> d -> z -> k")
    freeing = {"w": block("Wait"), "e": block("EventRate", rate=1, action="if (w.size() > 0) w.free(w.get(0))")}
    yield Case("Wait", flow(freeing, "s -> w -> k", stopTime=COUNT / 0.9))
    yield Case("Wait, 100,000 waiting", crowded(freeing, "s -> w -> k", stopTime=COUNT))


def routing() -> Iterator[Case]:
    yield Case("SelectOutput", flow({"o": block("SelectOutput", probability=0.5)}, "s -> o", "o.outT -> k", "o.outF -> k"))
    for exits in (3, 100):
        links = [f"o.out{at + 1} -> k" for at in range(exits)]
        yield Case(f"SelectOutputN of {exits}", flow({"o": block("SelectOutputN", probabilities=[1 / exits] * exits)}, "s -> o", *links))
        servers = {f"d{at}": block("Delay", capacity=1, delayTime=f"exponential(mean={exits})") for at in range(exits)}
        links = [f"o.out{at + 1} -> d{at} -> k" for at in range(exits)]
        choosing = {"q": block("Queue"), "o": block("SelectOutputN", firstAvailable=True)}
        yield Case(f"First available of {exits}", flow(choosing | servers, "s -> q -> o", *links))
    yield Case("TimeMeasure", flow({"a": block("TimeMeasureStart"), "z": block("TimeMeasureEnd", start="a")}, "s -> a -> z -> k"))
    yield Case("Exit and Enter", flow({"x": block("Exit", onExit="n.take(agent)"), "n": block("Enter")}, "s -> x", "n -> k"))
    for length in (5, MANY):
        belt = block("Conveyor", length=length, speed=1, agentLength=0.5)
        yield Case(f"Conveyor of length {length:,}", flow({"c": belt}, "s -> c -> k"))


def grouping() -> Iterator[Case]:
    for size in (5, MANY):
        batching = {"b": block("Batch", batchSize=size), "u": block("Unbatch")}
        yield Case(f"Batch and Unbatch of {size:,}", flow(batching, "s -> b -> u -> k"), ends=flow({}, "s -> k"))
    yield Case("Split and Combine", flow({"x": block("Split"), "c": block("Combine")}, "s -> x -> c.in1", "x.outCopy -> c.in2", "c -> k"))
    second = {"t": block("Source", rate=0.9, maxArrivals=COUNT)}
    inputs = ("s -> m.in1", "t -> m.in2")
    yield Case("Match", flow(second | {"m": block("Match")}, *inputs, "m.out1 -> k", "m.out2 -> k"), 2 * COUNT)
    yield Case("Assembler", flow(second | {"m": block("Assembler", quantities=[2, 2])}, *inputs, "m -> k"), 2 * COUNT)
    bus = {"t": block("Source", rate=0.1, maxArrivals=COUNT // 8), "q": block("Queue"), "up": block("Pickup"), "off": block("Dropoff")}
    yield Case("Pickup and Dropoff", flow(bus, "s -> q -> up.inPickup", "t -> up -> off -> k", "off.outDropoff -> k"))


def sources() -> Iterator[Case]:
    def arriving(name: str, source: Json, blocks: Json | None = None, **more: object) -> Case:
        return Case(f"Source {name}", flow(station() | (blocks or {}), "s -> q -> d -> k", source={"rate": None, **source}, **more))

    yield arriving("with gaps", {"interarrivalTime": "gamma(shape=2, scale=0.6)"})
    yield arriving("with a schedule", {"rateSchedule": "t"}, {"t": block("Schedule", values=[[0, 1.5], [20, 0.3]], period=40)})
    yield arriving("of attributes", {"rate": 0.9, "onAtExit": "agent.kg = uniform(1, 9)"}, attributes={"kg": 0, "tag": "a"})
    yield arriving("of an agent type", {"rate": 0.9, "agentType": "T"}, agentTypes={"T": {"variables": {"kg": "uniform(1, 9)"}}})
    yield Case("Source on demand", flow({"d": station()["d"]}, "s -> d -> k", source={"rate": None, "onDemand": True}))


def events() -> Iterator[Case]:
    def each_event(name: str, blocks: Json, **more: object) -> Case:
        return Case(name, {"stopTime": 2 * COUNT, "variables": {"n": 0}, "blocks": blocks, **more}, 2 * COUNT, "timers-1k")

    def ticking(action: str) -> Json:
        return {"e": block("EventTimeout", period=1, action=action)}

    yield each_event("EventRate", {"e": block("EventRate", rate=1, action="n++")})
    yield each_event("EventRate whose rate changes", {"e": block("EventRate", rate="n == 0 ? 2 / 3 : 2", action="n = 1 - n")})
    yield each_event("DynamicEvent", {"e": block("DynamicEvent", action="e.schedule(1, value + 1)")}, onStartup="e.schedule(1, 0)")
    yield each_event("EventCondition, tested", ticking("n++") | {"c": block("EventCondition", condition="n < 0")})
    yield each_event("EventCondition, fired", ticking("n++") | {"c": block("EventCondition", condition="n > 0", action="n = 0; c.restart()")})
    yield each_event("Tally", ticking("t.add(uniform(0, 9))") | {"t": block("Tally")})
    yield each_event("Level", ticking("n++") | {"l": block("Level", value="n % 7")})
    yield each_event("TimeSeries, a sample", {"t": block("TimeSeries", value="n", period=1)})
    ring = {"town": block("T", count=1000), "net": block("Network", population="town", topology="SMALL_WORLD", degree=10, rewiring=0.2)}
    meeting = ticking("net.randomNeighbor(town.random()).age++")
    yield each_event("Network, a neighbour", ring | meeting, agentTypes={"T": {"variables": {"age": 0}}})
    yield each_event("Stock whose rate changes", ticking("n = 1 - n") | {"x": block("Stock", initial=0, rate="n - 0.5")})
    talker = {"blocks": {"p": block("Port")} | ticking("p.send(1)")}
    listener = {"variables": {"n": 0}, "blocks": {"p": block("Port", onReceive="n += 1")}}
    pair = {"a": block("A"), "b": block("B")}
    yield each_event("Message through a Port", pair, agentTypes={"A": talker, "B": listener}, connections=["a.p <-> b.p"])
    churn = ticking("town.add(); town.remove(town.random())") | {"town": block("T", count=1000)}
    yield each_event("Member added and removed", churn, agentTypes={"T": {"variables": {"age": 0}}})


def statecharts() -> Iterator[Case]:
    def town(name: str, people: int, trigger: Json, blocks: Json | None = None) -> Case:
        flips = [{"from": "On", "to": "Off", **trigger}, {"from": "Off", "to": "On", **trigger}]
        person = {"blocks": {"c": block("Statechart", initial="On", states={"On": {}, "Off": {}}, transitions=flips)}}
        members = {"town": block("Person", count=people)} | (blocks or {})
        return Case(name, {"stopTime": 2 * COUNT / people, "agentTypes": {"Person": person}, "blocks": members}, 2 * COUNT, "timers-1k")

    yield town("Transition at a rate", 1000, {"rate": 1})
    yield town("Transition at a timeout", 1000, {"timeout": "uniform(0, 2)"})
    yield town("Transition at a rate, 100,000 charts", MANY, {"rate": 1})
    yield town("Transition on a message", 1000, {"message": "msg == 'flip'"},
               {"e": block("EventRate", rate=1000, action="town.random().c.receiveMessage('flip')")})
    yield town("Transition, with a count watched", 1000, {"rate": 1}, {"on": block("Level", value="town.count(c.inState('On'))")})


def examples() -> Iterator[Case]:
    yield Case("A user's passing block", flow({"q": block("Queue"), "m": block("ExampleMeter", headway=SERVE)}, "s -> q -> m -> k"))
    yield Case("A user's agent type", flow({"x": block("ExampleKiosk", serviceTime=0.8)}, "s -> x -> k"))


def block_cases() -> Iterator[Case]:
    for group in (resource_cases, queues, routing, grouping, sources, events, statecharts, examples):
        yield from group()
