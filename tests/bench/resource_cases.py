"""Resources: one server between a Source and a Sink, and then in the shape of `line`, where a unit is a visit."""

from collections.abc import Iterator

from cases import COUNT, MANY, RANKED, SERVE, Case, alone_and_crowded, block, crowded, flow
from timing import Json

STATIONS = 20
SERVERS = 5


def service(**options: object) -> Json:
    return {"p": block("ResourcePool", capacity=1), "w": block("Service", pool="p", delayTime=SERVE, **options)}


def one_server() -> Iterator[Case]:
    way = "s -> w -> k"
    yield from alone_and_crowded("Service", service(), way)
    yield from alone_and_crowded("Service with priorities", service(priority=RANKED), way)
    yield from alone_and_crowded("Service with preemption", service(priority=RANKED, preempt=True), way)
    yield from alone_and_crowded("Service with reneging", service(), way, patient="w")
    impatient = service(timeout=f"exponential(mean={MANY // 9})")
    yield Case("Service where most of 100,000 give up", crowded(impatient, way, "w.outTimeout -> k", rate=10))
    apart = {"w": block("Seize", pool="p"), "d": block("Delay", delayTime=SERVE), "r": block("Release")}
    yield from alone_and_crowded("Seize, Delay and Release", service() | apart, "s -> w -> d -> r -> k")
    sets = block("Service", delayTime="exponential(mean=2)", resourceSets=[[{"pool": "p"}], [{"pool": "o"}]])
    yield from alone_and_crowded("Service with two sets", service() | {"o": block("ResourcePool", capacity=1), "w": sets}, way)
    yield from alone_and_crowded("Service with a quantity for each", service(quantity="agent.id > 0 ? 1 : 2"), way)
    failing = block("Downtime", pool="p", timeBetweenFailures="exponential(mean=50)", timeToRepair=SERVE)
    yield Case("Service with breakdowns", flow(service() | {"f": failing}, way))
    shifts = {"t": block("Schedule", values=[[0, 2], [30, 0]], period=50), "p": block("ResourcePool", schedule="t", endOfShift="SUSPEND")}
    yield Case("Service with shifts", flow(service() | shifts, way))


def shared_pools() -> Iterator[Case]:
    for count in (10, 1000):
        blocks = {f"w{at}": service()["w"] for at in range(count)} | {"p": service()["p"]}
        blocks["o"] = block("SelectOutputN", probabilities=[1 / count] * count)
        yield from alone_and_crowded(f"{count:,} Services on one pool", blocks, "s -> o", *(f"o.out{at + 1} -> w{at} -> k" for at in range(count)))


def own_or_shared() -> Iterator[Case]:
    """Each agent wants its own one of many pools, or else the one that all share."""
    either = [[{"pool": "doctors[agent.own].p"}], [{"pool": "p"}]]
    blocks = {"doctors": block("Doctor", count=100), "p": block("ResourcePool", capacity=20), "w": block("Service", delayTime=SERVE, resourceSets=either)}
    source = {"rate": 110, "onAtExit": "agent.own = uniformInt(0, 99)"}
    types = {"Doctor": {"blocks": {"p": service()["p"]}}}
    yield Case("Service from its own or a shared pool", flow(blocks, "s -> w -> k", source=source, attributes={"own": 0}, agentTypes=types))


def line_of(name: str, crowd: int, **options: object) -> Case:
    """Whoever gives up goes on to the next station. A crowd is shared among the stations, and the arrivals keep it up."""
    rate = SERVERS * (1.1 if "timeout" in options else 1) if crowd else SERVERS * 0.9
    blocks: Json = {}
    links = ["s -> w0"]
    for at in range(STATIONS):
        blocks |= {f"p{at}": block("ResourcePool", capacity=SERVERS), f"w{at}": block("Service", pool=f"p{at}", delayTime=SERVE, **options)}
        links += [f"w{at}{port} -> {f'w{at + 1}' if at + 1 < STATIONS else 'k'}" for port in ["", ".outTimeout"][: 1 + ("timeout" in options)]]
        if crowd:
            blocks[f"c{at}"] = block("Source", times=[0], agentsPerArrival=crowd // STATIONS)
            links.append(f"c{at} -> w{at}")
    visits = 3 * COUNT
    model = flow(blocks, *links, source={"rate": rate, "maxArrivals": None}, stopTime=visits / STATIONS / rate)
    return Case(f"line of {name}" + (f", {crowd:,} waiting" if crowd else ""), model, visits)


def lines() -> Iterator[Case]:
    for crowd in (0, MANY):
        yield line_of("Services", crowd)
        yield line_of("Services with preemption", crowd, priority=RANKED, preempt=True)
        yield line_of("Services with reneging", crowd, timeout=f"exponential(mean={max(5, 10 * crowd // STATIONS // SERVERS)})")


def resource_cases() -> Iterator[Case]:
    for group in (one_server, shared_pools, own_or_shared, lines):
        yield from group()
