"""Chooses the calls of a kernel: their sizes, their arrays' strides and lengths, and which arrays overlap."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from random import Random

from .builder import weighted
from .footprint import measure
from .tree import FIELDS, Array, Kernel, Layout

SMALL_SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 9]
MEDIUM_SIZES = [11, 12, 13, 15, 16, 17, 23, 24, 25, 31, 32, 33, 47, 49, 63, 64, 65]
LARGE_SIZES = [97, 127, 128, 129, 255, 256, 257, 301, 330]
# The sizes that each call draws from.
POOLS = [SMALL_SIZES, SMALL_SIZES + MEDIUM_SIZES, MEDIUM_SIZES, MEDIUM_SIZES + LARGE_SIZES, LARGE_SIZES]
# These keep a call to some milliseconds.
MOST_WORK = 1_000_000
MOST_CELLS = 70_000
# The kinds of real data that runner.c makes. Extreme values overflow and underflow.
PALETTES = {"plain": 12, "zeros": 4, "extremes": 1}


@dataclass(frozen=True)
class Overlap:
    """The guest starts this many cells into the host."""

    host: Array
    guest: Array
    offset: int


@dataclass
class Call:
    # The value of every integer parameter.
    arguments: dict[str, int]
    extents: dict[Array, list[int]]
    cells: dict[Array, int] = field(default_factory=dict)
    overlap: Overlap | None = None
    palette: str = "plain"


@dataclass
class Usage:
    calls: list[Call]
    # For each array, the length of each dimension: a number, or the name of a parameter. That of the first
    # dimension is a number unless the array's type needs it at run time.
    shapes: dict[Array, list[int | str]]


def choose_usage(random: Random, kernel: Kernel) -> Usage:
    calls: list[Call] = []
    for pool in POOLS:
        calls.append(affordable_call(random, kernel, pool, calls))
    if random.random() < 0.6:
        calls += [empty_call(random, kernel) for _ in range(2)]
    shapes = {array: choose_shape(random, kernel, array, calls) for array in kernel.arrays}
    for call in calls:
        call.cells = {array: count_cells(array, shapes[array], call) for array in kernel.arrays}
        call.palette = "zeros" if kernel.wants_zeros and random.random() < 0.7 else weighted(random, PALETTES)
    if kernel.allows_overlap and not kernel.restrict and random.random() < 0.5:
        call = random.choice(calls)
        calls.append(Call(call.arguments.copy(), call.extents, call.cells, choose_overlap(random, kernel, call)))
    return Usage(calls, shapes)


def draw_sizes(random: Random, kernel: Kernel, pool: list[int]) -> dict[str, int]:
    sizes = {name: min(random.choice(pool), kernel.index.largest_size) for name in kernel.sizes}
    sizes |= {name: random.choice(SMALL_SIZES) for name in kernel.small_sizes}
    return sizes | {name: random.choice(values) for name, values in kernel.choices.items()}


def affordable_call(random: Random, kernel: Kernel, pool: list[int], earlier: list[Call]) -> Call:
    sizes = draw_sizes(random, kernel, pool)
    while True:
        footprint = measure(kernel, sizes)
        call = Call(sizes, footprint.extents)
        # An array of fixed size must serve every call, so it is the largest extents together that count.
        cells = max(math.prod(largest_extents(array, [*earlier, call])) for array in kernel.arrays)
        if (footprint.work <= MOST_WORK and cells <= MOST_CELLS) or not any(sizes[name] for name in kernel.sizes):
            return call
        name = random.choice([*kernel.sizes, max(kernel.sizes + kernel.small_sizes, key=sizes.__getitem__)])
        sizes[name] //= 2


def empty_call(random: Random, kernel: Kernel) -> Call:
    sizes = draw_sizes(random, kernel, SMALL_SIZES)
    sizes[random.choice(kernel.sizes + kernel.small_sizes)] = 0
    return Call(sizes, measure(kernel, sizes).extents)


def largest_extents(array: Array, calls: list[Call]) -> list[int]:
    return [max(1, *(call.extents[array][axis] for call in calls)) for axis in range(array.rank)]


def choose_shape(random: Random, kernel: Kernel, array: Array, calls: list[Call]) -> list[int | str]:
    largest = largest_extents(array, calls)
    if array.layout in (Layout.FIXED, Layout.GLOBAL, Layout.STATIC, Layout.LOCAL):
        return [extent + random.choice([0, 0, 1, 3]) for extent in largest]
    shape: list[int | str] = [*largest[:-1], FIELDS] if array.layout == Layout.RECORDS else [*largest]
    first = 0 if array.layout in (Layout.VIEW, Layout.AUTOMATIC) else 1
    for axis in range(first, array.rank - (array.layout == Layout.RECORDS)):
        shape[axis] = choose_length(random, kernel, array, axis, calls)
    return shape


def choose_length(random: Random, kernel: Kernel, array: Array, axis: int, calls: list[Call]) -> str:
    """Names one of the kernel's sizes that is always long enough, or adds a parameter to every call."""
    # C forbids a variable-length array of length zero.
    shortest = 0 if array.layout == Layout.FLAT else 1
    needed = [max(call.extents[array][axis], shortest) for call in calls]
    for name in kernel.sizes + kernel.small_sizes:
        if all(call.arguments[name] >= length for call, length in zip(calls, needed)) and random.random() < 0.7:
            return name
    name = f"{array.name}_ld{axis}"
    for call, length in zip(calls, needed):
        # Now and then the rows of a flat array run into each other.
        too_short = array.layout == Layout.FLAT and random.random() < 0.06
        call.arguments[name] = max(0, length + random.choice([-1, -1, -3, -length] if too_short else [0, 0, 1, 5]))
    return name


def lengths_in(call: Call, shape: list[int | str]) -> list[int]:
    return [call.arguments[length] if isinstance(length, str) else length for length in shape]


def count_cells(array: Array, shape: list[int | str], call: Call) -> int:
    lengths = lengths_in(call, shape)
    if array.layout.is_in_file:
        return math.prod(lengths)
    if 0 in call.extents[array] and not is_table(array):
        return 0
    if array.layout == Layout.RECORDS or is_table(array):
        return call.extents[array][0] * math.prod(lengths[1:])
    last = 0
    for extent, length in zip(call.extents[array], lengths):
        last = last * length + extent - 1
    return last + 1


def is_table(array: Array) -> bool:
    return array.layout == Layout.ROWS or array.layout.is_vector


def choose_overlap(random: Random, kernel: Kernel, call: Call) -> Overlap | None:
    # Structures that overlap in part would break C's rules of aliasing.
    shareable = (Layout.FIXED, Layout.VARIABLE_LENGTH, Layout.FLAT, Layout.VIEW, Layout.ROWS)
    arrays = [array for array in kernel.arrays if array.layout in shareable and call.cells[array]]
    pairs = [
        (host, guest)
        for host in arrays
        for guest in arrays
        if host != guest and host.element == guest.element and not (host.read_only and guest.read_only)
    ]
    if not pairs:
        return None
    host, guest = random.choice(pairs)
    cells = call.cells[host]
    return Overlap(host, guest, random.choice([0, 1, cells - 1, cells, random.randrange(cells)]))
