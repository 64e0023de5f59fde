"""Everything beside the core workloads, each as a ratio to one of them or to itself at another size."""

from core import WORKLOADS
from timing import Json, Weir, timed

COUNT = 2_000_000
SERVE = "exponential(rate=1)"


def show(name: str, figure: float, unit: str, target: str) -> None:
    print(f"{name:44} {figure:7.2f} {unit:24} target {target}", flush=True)


def flow(blocks: Json, *links: str, source: Json | None = None, **more: object) -> Json:
    arrivals = {"type": "Source", "rate": 0.9, "maxArrivals": COUNT, **(source or {})}
    return {"blocks": {"s": arrivals, **blocks, "k": {"type": "Sink"}}, "connections": list(links), **more}


def station(**more: object) -> Json:
    return {"q": {"type": "Queue"}, "d": {"type": "Delay", "capacity": 1, "delayTime": SERVE, **more}}


def resources(weir: Weir, visit: float) -> None:
    ranked = {"priority": "uniformInt(0, 9)"}
    kinds: list[tuple[str, Json]] = [
        ("Service", {}),
        ("Service with priorities", ranked),
        ("Service with preemption", {**ranked, "preempt": True}),
        ("Service with reneging", {"timeout": "exponential(mean=5)"}),
    ]
    for name, options in kinds:
        for waiting in (0, 100_000):
            service = {"type": "Service", "pool": "p", "delayTime": SERVE, **options}
            links = ["s -> w -> k"]
            if "timeout" in options:
                links.append("w.outTimeout -> k")
                service["timeout"] = f"exponential(mean={5 + waiting * 10})"
            blocks = {"p": {"type": "ResourcePool", "capacity": 1}, "w": service}
            model = flow(blocks, *links, source={"rate": 1 if waiting else 0.9}, onStartup=f"s.inject({waiting})")
            cost = weir.seconds(model) / (COUNT + waiting) * 1e9
            show(name + (", 100,000 waiting" if waiting else ""), cost / visit, "line visits", "2")
    for size in (5, 100_000):
        batching = flow({"b": {"type": "Batch", "batchSize": size}, "u": {"type": "Unbatch"}}, "s -> b -> u -> k")
        show(f"Batch and Unbatch of {size:,}", weir.seconds(batching) / COUNT * 1e9 / visit, "line visits", "2")


def scripts_and_idlers(weir: Weir) -> None:
    def mm1(blocks: Json, **more: object) -> Json:
        return flow(blocks, "s -> q -> d -> k", source={"maxArrivals": 5 * COUNT}, variables={"n": 0}, **more)

    plain = weir.seconds(mm1(station()))
    show("An assignment on exit", weir.seconds(mm1(station(onExit="n += 1"))) / plain - 1, "mm1 customers", "0.1")
    idle = {"c": {"type": "EventCondition", "condition": "main.n > 0"}, "p": {"type": "Port"}}
    idle["h"] = {"type": "Hold", "mode": "CONDITIONAL", "condition": "main.n > 0"}
    crowded = mm1({**station(), "idle": {"type": "Idle", "count": 100_000}}, agentTypes={"Idle": {"blocks": idle}})
    setting_up = weir.seconds(crowded, "--stop-time", "1")
    show("mm1 by 100,000 conditions, Holds and ports", (weir.seconds(crowded) - setting_up) / plain, "times as long", "1")


def agents(weir: Weir, event: float) -> None:
    clock = {"type": "EventTimeout", "period": 1, "action": "p.send(1)"}
    talker = {"blocks": {"p": {"type": "Port"}, "clock": clock}}
    listener = {"variables": {"n": 0}, "blocks": {"p": {"type": "Port", "onReceive": "n += 1"}}}
    talk = {"stopTime": 5 * COUNT, "agentTypes": {"A": talker, "B": listener}, "connections": ["a.p <-> b.p"]}
    seconds = weir.seconds({**talk, "blocks": {"a": {"type": "A"}, "b": {"type": "B"}}})
    show("An event and a message through a Port", seconds / (5 * COUNT) * 1e9 / event, "timers-1k events", "2")

    flips = [{"from": "On", "to": "Off", "rate": 1}, {"from": "Off", "to": "On", "rate": 1}]
    chart = {"type": "Statechart", "initial": "On", "states": {"On": {}, "Off": {}}, "transitions": flips}

    def town(people: int, stop: int) -> Json:
        types = {"Person": {"blocks": {"c": chart}}}
        return {"stopTime": stop, "agentTypes": types, "blocks": {"town": {"type": "Person", "count": people}}}

    show("A statechart transition", weir.seconds(town(1000, 5000)) / 5e6 * 1e9 / event, "timers-1k events", "2")
    show("A million agents with a statechart", weir.peak_bytes(town(1_000_000, 1)) / 1e6, "bytes each", "400")


def commands(weir: Weir, customer: float) -> None:
    def chain(length: int) -> Json:
        blocks = {f"d{at}": {"type": "Delay", "delayTime": 1} for at in range(length)}
        links = [f"d{at} -> d{at + 1}" for at in range(length - 1)]
        return flow(blocks, "s -> d0", *links, f"d{length - 1} -> k", source={"maxArrivals": 1})

    ratio = weir.seconds(chain(100_000), "--quiet") / weir.seconds(chain(10_000), "--quiet")
    show("Loading 100,000 blocks", ratio, "times 10,000", "12")
    one = ("--set", "customers=1")
    ratio = timed(weir.command("mm1", *one), 51).seconds / timed(["/bin/true"], 51).seconds
    show("Start-up", ratio, "empty processes", "10")
    short = weir.seconds("mm1", *one, "--replications", "100000", "--threads", "1")
    show("A very short replication", short / 1e5 * 1e9 / customer, "mm1 customers", "100")
    many = ("--set", "customers=500000", "--replications", "40", "--threads")
    show("Two threads", weir.seconds("mm1", *many, "1") / weir.seconds("mm1", *many, "2"), "times one", "1.85")
    ratio = weir.peak_bytes("mm1") / weir.peak_bytes("mm1", "--set", "customers=1000000")
    show("Memory of a run ten times as long", ratio, "times as much", "1")

    logged = weir.seconds("mm1", "--set", "customers=250000", "--log", str(weir.scratch / "log.csv"))
    show("A row of --log", logged * 1e3 / customer, "mm1 customers", "5")
    (weir.scratch / "t.csv").write_text("at,kg\n" + "".join(f"{row}.5,{row % 97}\n" for row in range(1_000_000)))
    source = {"type": "Source", "table": {"file": "t.csv", "time": "at"}}
    fed = {"attributes": {"kg": 0}, "blocks": {"s": source, "k": {"type": "Sink"}}, "connections": ["s -> k"]}
    show("A row of a table", weir.seconds(fed) * 1e3 / customer, "mm1 customers", "5")


def coroutines(weir: Weir, textbook: list[str]) -> None:
    bank = {"type": "ExampleBank", "tellers": "p", "customers": 5 * COUNT, "gap": "exponential(rate=0.9)", "serviceTime": SERVE}
    model = {"blocks": {"p": {"type": "ResourcePool", "capacity": 1}, "bank": bank}, "outputs": {"stay": "bank.timeInSystem.mean"}}
    WORKLOADS[0].check("The coroutine model", weir.answer(model))
    seconds = weir.seconds(model)
    ratio = timed([*textbook, "line", "1", "1", str(5 * COUNT)], weir.repeats).seconds / seconds
    show("mm1 as coroutines", ratio, "times textbook's speed", "1")


def time_features(weir: Weir, costs: dict[str, float], textbook: list[str]) -> None:
    resources(weir, costs["line"])
    scripts_and_idlers(weir)
    agents(weir, costs["timers-1k"])
    commands(weir, costs["mm1"])
    coroutines(weir, textbook)
