"""Times whole processes, and prints the figures."""

import json
import math
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MODELS = Path(__file__).parent / "models"


@dataclass
class Timing:
    seconds: float
    printed: str


def run_once(command: list[str]) -> Timing:
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return Timing(time.perf_counter() - start, printed)


def timed_in_turn(commands: list[list[str]], repeats: int) -> list[Timing]:
    """The median of several runs of each. They take turns, so that a busy spell of the machine slows them alike."""
    rounds = [[run_once(command) for command in commands] for _ in range(repeats)]
    return [Timing(statistics.median(run.seconds for run in runs), runs[0].printed) for runs in zip(*rounds)]


def timed(command: list[str], repeats: int) -> Timing:
    return timed_in_turn([command], repeats)[0]


def show(name: str, figure: float, unit: str, target: float = math.inf) -> None:
    print(f"{name:50} {figure:7.2f} {unit:26}" + (f" target {target}" if target < math.inf else ""), flush=True)


@dataclass
class Weir:
    program: Path
    scratch: Path
    repeats: int

    def command(self, model: Json | str, *options: str) -> list[str]:
        """`model` is a description, or the name of a file under models/."""
        if isinstance(model, str):
            file = MODELS / f"{model}.json"
        else:
            text = json.dumps({"weir": 1, **model})
            file = self.scratch / f"model{hash(text)}.json"
            file.write_text(text)
        return [str(self.program), "run", str(file), *options]

    def seconds(self, model: Json | str, *options: str) -> float:
        return timed(self.command(model, *options), self.repeats).seconds

    def answer(self, model: Json | str, *options: str) -> float:
        """The model's first output."""
        out = self.scratch / "out.json"
        timed(self.command(model, *options, "--out", str(out)), 1)
        return float(next(iter(json.loads(out.read_text())["outputs"].values()))["mean"])

    def peak_bytes(self, model: Json | str, *options: str) -> int:
        out = self.scratch / "peak"
        timed(["/usr/bin/time", "-f%M", f"-o{out}", *self.command(model, *options)], 1)
        return int(out.read_text()) * 1024
