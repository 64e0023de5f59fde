"""Times every case, and ranks them by their distance from the target."""

import re
from dataclasses import dataclass
from itertools import chain

from block_cases import block_cases
from cases import Case
from script_cases import script_cases
from shape_cases import shape_cases
from timing import Weir, show, timed_in_turn


@dataclass
class Yardstick:
    """A core workload, cut to about the size of a case."""

    unit: str
    setting: str
    units: int


YARDSTICKS = {
    "mm1": Yardstick("mm1 customers", "customers=4000000", 4_000_000),
    "line": Yardstick("line visits", "customers=200000", 4_000_000),
    "timers-1k": Yardstick("timers-1k events", "renewals=4000000", 4_000_999),
    "timers-1m": Yardstick("timers-1m events", "renewals=5000000", 5_999_999),
}


@dataclass
class Row:
    case: Case
    nanoseconds: float
    whole: float
    without_ends: float


def measure(weir: Weir, case: Case) -> Row:
    """The yardstick takes turns with the case, as the machine's speed drifts over the minutes of a survey."""
    yardstick = YARDSTICKS[case.yardstick]
    models = {part: model for part, model in [("whole", case.model), ("less", case.less), ("ends", case.ends)] if model}
    commands = [weir.command(case.yardstick, "--set", yardstick.setting), *map(weir.command, models.values())]
    reference, *timings = timed_in_turn(commands, weir.repeats)
    costs = {part: timing.seconds / case.units for part, timing in zip(models, timings)}
    unit = reference.seconds / yardstick.units
    cost = costs["whole"] - costs.get("less", 0)
    return Row(case, cost * 1e9, cost / unit, (cost - costs.get("ends", 0)) / unit)


def survey(weir: Weir, only: str) -> None:
    print("\nA flow's figure includes its Source and Sink")
    rows = [measure(weir, case) for case in chain(block_cases(), script_cases(), shape_cases()) if re.search(only, case.name)]
    for row in sorted(rows, key=lambda row: -row.whole / row.case.target):
        without = f"{row.without_ends:5.2f} without them" if row.case.ends else ""
        show(row.case.name, row.whole, f"{YARDSTICKS[row.case.yardstick].unit:17} {row.nanoseconds:4.0f} ns {without:18}", row.case.target)
