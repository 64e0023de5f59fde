"""Times Weir as its users run it. Only ratios from one run mean anything."""

import argparse
import os
import shlex
import tempfile
from pathlib import Path

from core import build_peers, time_core
from features import time_features
from survey import survey
from timing import Weir


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--core", action="store_true", help="only the four core workloads")
    parser.add_argument("--only", default="", metavar="PATTERN", help="those, and the cases whose names match")
    parser.add_argument("--repeats", type=int, default=5, help="runs to take the median of")
    parser.add_argument("--peers", action="store_true", help="also ns-3, SystemC and SimPy")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND",
                        help="a program that takes the arguments of textbook.cpp")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        weir = Weir(options.build / "bin/weir", Path(scratch), options.repeats)
        peers = {"textbook": [str(options.build / "tests/textbook")]}
        if options.peers:
            os.environ["SC_COPYRIGHT_MESSAGE"] = "DISABLE"
            peers |= build_peers(Path(scratch))
        for peer in options.peer:
            name, _, command = peer.partition("=")
            peers[name] = shlex.split(command)
        costs = time_core(weir, peers, options.peers)
        if not options.core:
            survey(weir, options.only)
        if not options.core and not options.only:
            time_features(weir, costs["mm1"], options.build / "tests", options.peers)


main()
