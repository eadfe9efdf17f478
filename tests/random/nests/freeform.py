"""Kernels of no particular kind: random trees of loops over a few shared arrays and scalars."""

from __future__ import annotations

from dataclasses import dataclass

from .affine import Affine, affine
from .builder import Bounds, Builder
from .tree import Access, Array, Value
from .values import Values

# Beyond this many statements, blocks stop branching out.
STATEMENTS = 5


@dataclass(frozen=True)
class Counter:
    """A value in [least, size)."""

    value: Affine
    least: int
    size: Affine


class Freeform:
    def __init__(self, builder: Builder, values: Values) -> None:
        self._b, self._v, self._random = builder, values, builder.random
        self._depth = self._random.choice([2, 2, 2, 3, 3, 4])
        self._outputs = [builder.output(self._rank()) for _ in range(self._random.randint(1, 3))]
        self._inputs = [builder.input(self._rank()) for _ in range(self._random.randint(1, 2))]
        self._scalars = [builder.scalar() for _ in range(self._random.choice([0, 0, 1, 2]))]
        self._statements = 0

    def build(self) -> None:
        self._loop([], self._depth)
        while self._has_room(0.3):
            self._loop([], 2)
        if self._scalars and self._b.chance(0.6):
            self._b.keep(*self._scalars)

    def _rank(self) -> int:
        return self._random.choice([1, 2, 2, 2, min(self._depth, 3)])

    def _has_room(self, probability: float) -> bool:
        return self._statements < STATEMENTS and self._b.chance(probability)

    def _loop(self, outer: list[Counter], depth: int) -> None:
        """Adds a loop that holds a nest of the given depth, itself included."""
        size = self._b.size(self._random.choice("nmp"))
        least = self._random.choice([0, 0, 1])
        with self._b.loop(*self._bounds(outer, least, size)) as value:
            counters = [*outer, Counter(value, least, size)]
            if self._has_room(0.3):
                self._statement(counters)
            if depth == 1:
                self._statement(counters)
                return
            self._loop(counters, depth - 1)
            if self._has_room(0.25):
                self._loop(counters, self._random.randint(1, depth - 1))
            if self._has_room(0.3):
                self._statement(counters)

    def _bounds(self, outer: list[Counter], least: int, size: Affine) -> tuple[Bounds, Bounds]:
        if not outer or self._b.chance(0.65):
            return least, size - self._random.choice([0, 0, 0, 1])
        other, width = self._random.choice(outer), self._random.randint(1, 9)
        below: Bounds = other.value if other.size == size else (other.value + 1, size)
        return self._b.any_range(
            (least, below),
            (other.value + least, size),
            (least, size - other.value),
            ((least, other.value - width), (size, other.value + width)),
        )

    def _statement(self, counters: list[Counter]) -> None:
        self._statements += 1
        if self._b.chance(0.75):
            self._assignment(counters)
            return
        if self._b.chance(0.5):
            condition = self._v.data_condition(self._operand(counters))
        else:
            other = self._random.choice(counters[:-1]).value if counters[:-1] else affine(4)
            condition = self._v.affine_condition(counters[-1].value, other)
        with self._b.when(condition):
            self._assignment(counters)
        if self._has_room(0.3):
            with self._b.otherwise():
                self._assignment(counters)

    def _assignment(self, counters: list[Counter]) -> None:
        target = self._variable(counters)
        if self._b.chance(0.35):
            self._v.accumulate(target, self._cell(self._inputs, counters), self._cell(self._inputs, counters))
            return
        value = self._v.binary(self._operand(counters), self._v.unary(self._operand(counters)))
        self._b.assign(target, self._v.binary(target, value) if self._b.chance(0.5) else value)

    def _variable(self, counters: list[Counter]) -> Value:
        if self._scalars and self._b.chance(0.3):
            return self._random.choice(self._scalars)
        return self._cell(self._outputs, counters)

    def _operand(self, counters: list[Counter]) -> Value:
        return self._variable(counters) if self._b.chance(0.5) else self._cell(self._inputs, counters)

    def _cell(self, arrays: list[Array], counters: list[Counter]) -> Access:
        array = self._random.choice(arrays)
        if array.rank <= len(counters) and self._b.chance(0.85):
            chosen = self._random.sample(counters, array.rank)
        else:
            chosen = self._random.choices(counters, k=array.rank)
        return array[tuple(self._subscript(counter, counters) for counter in chosen)]

    def _subscript(self, counter: Counter, counters: list[Counter]) -> Affine:
        if self._b.chance(0.7):
            return counter.value
        return self._random.choice([
            counter.value + self._random.randint(1, 2),
            counter.value - counter.least,
            counter.size - 1 - counter.value,
            counter.value * 2 + self._random.randint(0, 1),
            counter.value + self._random.choice(counters).value,
            affine(self._random.randint(0, 2)),
        ])


def freeform(builder: Builder, values: Values) -> None:
    Freeform(builder, values).build()
