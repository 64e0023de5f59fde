"""simpy_line.py STATIONS SERVERS CUSTOMERS prints the mean time in the system."""

import random
import sys
from collections.abc import Iterator

import simpy  # type: ignore[import]

length, servers, customers = map(int, sys.argv[1:])
random.seed(1)
world = simpy.Environment()
stations = [simpy.Resource(world, servers) for _ in range(length)]
stays = 0.0


def customer() -> Iterator[object]:
    global stays
    born = world.now
    for station in stations:
        with station.request() as turn:
            yield turn
            yield world.timeout(random.expovariate(1))
    stays += world.now - born


def arrivals() -> Iterator[object]:
    for _ in range(customers):
        yield world.timeout(random.expovariate(0.9 * servers))
        world.process(customer())


world.process(arrivals())
world.run()
print(stays / customers)
