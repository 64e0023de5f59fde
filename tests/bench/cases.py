"""A model whose cost is held against one of the core workloads, and the means to write such models briefly."""

from collections.abc import Iterator
from dataclasses import dataclass

from timing import Json

COUNT = 2_000_000
MANY = 100_000
SERVE = "exponential(rate=1)"
RANKED = "uniformInt(0, 9)"


@dataclass
class Case:
    name: str
    model: Json
    units: float = COUNT
    yardstick: str = "line"
    target: float = 2
    less: Json | None = None
    """A model whose time is taken off."""
    ends: Json | None = None
    """Its Source and Sink alone. A `line` visit has next to nothing of those, so the figure is also given without them."""


def block(kind: str, **parameters: object) -> Json:
    return {"type": kind, **parameters}


def flow(blocks: Json, *links: str, source: Json | None = None, **more: object) -> Json:
    """The blocks, between a Source `s` and a Sink `k`."""
    arrivals = {"type": "Source", "rate": 0.9, "maxArrivals": COUNT, **(source or {})}
    given = {key: value for key, value in arrivals.items() if value is not None}
    return {"blocks": {"s": given, **blocks, "k": block("Sink")}, "connections": list(links), **more}


def crowded(blocks: Json, *links: str, rate: float = 1, **more: object) -> Json:
    """The same with a crowd at the start, which arrivals at the rate of its leaving keep up."""
    return flow(blocks, *links, source={"rate": rate, "maxArrivals": COUNT - MANY}, onStartup=f"s.inject({MANY})", **more)


def alone_and_crowded(name: str, blocks: Json, *links: str, patient: str = "") -> Iterator[Case]:
    """The block named `patient` gets a timeout, which a tenth to a fifth of the agents reach."""

    def patience(mean: int) -> Json:
        return blocks | ({patient: {**blocks[patient], "timeout": f"exponential(mean={mean})"}} if patient else {})

    leaving = [f"{patient}.outTimeout -> k"] if patient else []
    crowd = crowded(patience(10 * MANY), *links, *leaving, rate=1.1 if patient else 1)
    yield Case(name, flow(patience(5), *links, *leaving), ends=flow({}, "s -> k"))
    yield Case(f"{name}, 100,000 waiting", crowd, ends=crowded({}, "s -> k"))


def station(**more: object) -> Json:
    return {"q": block("Queue"), "d": {"type": "Delay", "capacity": 1, "delayTime": SERVE, **more}}
