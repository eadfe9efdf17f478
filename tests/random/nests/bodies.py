"""Loops with large bodies, which mostly keep to their own cells: what Facet runs as gangs."""

from __future__ import annotations

from .affine import ZERO, Affine
from .builder import Builder, weighted
from .tree import Access, Array, Exit, Layout, Value, formula
from .values import Values

MOST_DEPTH = 3


def is_local(array: Array) -> bool:
    return array.layout in (Layout.LOCAL, Layout.AUTOMATIC)


class Body:
    """One iteration j. Its scalars and work arrays are set first, and then used at random."""

    def __init__(self, b: Builder, v: Values, j: Affine, work: list[Array], total: str) -> None:
        self._b, self._v, self._j, self._work, self._total = b, v, j, work, total
        self._n, self._m = b.size("n"), b.size("m")
        self._scalars = [b.scalar() for _ in range(b.random.randint(1, 3))]
        self._inputs = [(b.input(2), b.chance(0.5)) for _ in range(2)]
        self._outputs = [(b.output(2), b.chance(0.5)) for _ in range(b.random.randint(1, 2))]
        self._listed = b.indices(self._n + 1)
        self._mode = b.choice("mode", 0, 1, 2)
        self._records, self._given = b.output(2), b.input(2)
        self._sums = [b.output(1) for _ in range(b.random.choice([0, 0, 1, 2]))]

    def build(self) -> str:
        b = self._b
        for scalar in self._scalars:
            b.assign(scalar, self._input([ZERO]))
        for array in self._work:
            # A local array must be filled. Any other may keep some cells, or carry them.
            with b.exact_loop(1 if not is_local(array) and b.chance(0.15) else 0, self._m + 1) as k:
                b.assign(array[k], self._v.unary(self._input([k])))
        self._block([ZERO, self._m], 0, False, b.random.randint(3, 6))
        with b.exact_loop(0, self._m) as k:
            b.assign(self._output([k]), self._v.mean([*self._scalars, *(array[k] for array in self._work)]))
        return self._scalars[0]

    def _cell(self, arrays: list[tuple[Array, bool]], j: Affine, places: list[Affine]) -> Access:
        array, by_rows = self._b.random.choice(arrays)
        k = self._b.random.choice(places[-2:] + places[-1:])
        return array[(j, k) if by_rows else (k, j)]

    def _input(self, places: list[Affine]) -> Access:
        j = self._j
        if self._b.chance(0.08):
            j = self._b.let_below(self._listed[j], self._n + 1)
        return self._cell(self._inputs, self._b.random.choice([j, j, j, j + 1, j * 2, ZERO]), places)

    def _output(self, places: list[Affine]) -> Access:
        return self._cell(self._outputs, self._j + self._b.chance(0.01), places)

    def _place(self, places: list[Affine], in_search: bool) -> Value:
        b = self._b
        kind = b.random.random()
        if kind < 0.3 or in_search:
            return b.random.choice(self._scalars)
        if kind < 0.65 and self._work:
            array = b.random.choice(self._work)
            if is_local(array) and b.chance(0.08):
                return array[b.let_below(b.indices(self._m + 1)[self._j], self._m + 1)]
            return array[b.random.choice(places)]
        return self._output(places)

    def _value(self, places: list[Affine], in_search: bool) -> Value:
        b = self._b
        kind = b.random.random()
        if kind < 0.08:
            return self._v.of_counters(self._j + places[-1])
        return self._input(places) if kind < 0.35 else self._place(places, in_search)

    def _fields(self, places: list[Affine]) -> None:
        """Neighbouring cells of a record, in any order, among other uses of it."""
        b, j = self._b, self._j
        row = b.any_of(j, b.let_below(self._listed[j], self._n + 1))
        fields = [ZERO + n for n in range(b.random.randint(2, 5))]
        for field in b.random.sample(fields, len(fields)) + b.random.sample(fields, b.random.randint(0, 2)):
            other = self._records[j, b.random.choice(fields + places[-1:])]
            value = self._v.binary(self._given[row, field], b.random.choice([other, *self._scalars]))
            b.assign(self._records[j, field], value)
            if b.chance(0.2):
                b.assign(self._place(places, False) if b.chance(0.5) else other, self._records[j, field])

    def _share(self, places: list[Affine]) -> None:
        """An update that must keep the order of the iterations."""
        b, j, k = self._b, self._j, places[-1]
        picked, sums = b.let_below(self._listed[j], self._n + 1), b.random.choice(self._sums)
        target, other = (
            b.random.choice([self._total, sums[b.random.choice([ZERO, k, j, j + 1, picked, picked + k])]]) for _ in "xy"
        )
        value = self._value(places, False)
        b.assign(target, self._v.binary(b.any_of(target, other), value) if b.chance(0.8) else value)

    def _block(self, places: list[Affine], depth: int, in_search: bool, length: int) -> None:
        b, v = self._b, self._v
        for _ in range(length):
            shapes = {"data": 3, "shared": 2, "loop": 3 * (len(places) < 4), "search": 1 * (len(places) < 4)}
            plain = {"assign": 5, "call": 1 * v.real, "fields": 1 * (not in_search)}
            plain["share"] = 4 * (bool(self._sums) and not in_search)
            kind = weighted(b.random, plain | (shapes if depth < MOST_DEPTH else {}))
            inner = b.random.randint(1, 2)
            if kind == "assign":
                x, y = self._value(places, in_search), self._value(places, in_search)
                b.assign(self._place(places, in_search), v.binary(v.unary(x), y))
            elif kind == "fields":
                self._fields(places)
            elif kind == "share":
                self._share(places)
            elif kind == "call":
                call, test = v.guarded_call(self._value(places, in_search))
                with b.when(test if b.chance(0.8) else f"{self._mode} != 1"):
                    b.assign(self._place(places, in_search), formula("atan#({0})", call))
            elif kind in ("data", "shared"):
                tests: list[Value] = [f"{self._mode} == 1", v.affine_condition(places[-1], self._mode)]
                if kind == "data":
                    tests = [v.data_condition(self._value(places, in_search)), v.affine_condition(self._j, places[-1])]
                with b.when(b.any_of(*tests)):
                    self._block(places, depth + 1, in_search, inner)
                    if in_search and b.chance(0.5):
                        b.add(Exit(returns=False))
                if b.chance(0.5):
                    with b.otherwise():
                        self._block(places, depth + 1, in_search, inner)
            elif kind == "loop":
                with b.loop(0, self._m, downwards=b.chance(0.3)) as k:
                    self._block([*places, k], depth + 1, in_search, inner + 1)
            else:
                with b.exact_loop(0, b.small_size("tries")):
                    self._block([*places, places[-1]], depth + 1, True, inner)
                    with b.when(v.data_condition(b.random.choice(self._scalars))):
                        b.add(Exit(returns=False))


def large_body(b: Builder, v: Values) -> None:
    total, shared = b.scalar(), [b.output(1) for _ in range(b.random.randint(0, 2))]
    b.assign(total, "0")
    with b.loop(0, b.size("n")) as j, b.scope(*[1] * b.random.randint(0, 2)) as local:
        body = Body(b, v, j, shared + local, total)
        if b.chance(0.3):
            with b.when(v.data_condition(b.input(1)[j])):
                last = body.build()
                if b.chance(0.3):
                    b.assign(total, last, "+=")
        else:
            last = body.build()
            if b.chance(0.5):
                b.assign(total, b.any_of(last, v.binary(total, last)), b.random.choice(["=", "+="]))
        if b.chance(0.3):
            n, sums = b.size("n"), b.output(1)
            for _ in range(b.random.randint(1, 3)):
                place = b.random.choice([ZERO, j, j + 1, b.let_below(b.indices(n + 1)[j], n + 1)])
                b.assign(sums[place], b.any_of(b.input(1)[j], v.product(b.input(1)[j], "alpha")), "+=")
    b.keep(total)


def zones(b: Builder, v: Values) -> None:
    """Rows in which flags and tests of the counter decide what is touched, and which scalars are set."""
    n, width, mode = b.size("n"), b.small_size("width"), b.choice("mode", 0, 1, 2)
    scalars = [b.scalar() for _ in range(b.random.randint(1, 3))]
    inputs, outputs = [b.input(2) for _ in range(2)], [b.output(2) for _ in range(b.random.randint(2, 4))]
    for scalar in scalars:
        b.assign(scalar, inputs[0][ZERO, ZERO])

    def block(j: Affine, i: Affine, depth: int, length: int) -> None:
        for _ in range(length):
            if depth < MOST_DEPTH and b.chance(0.55 - 0.15 * depth):
                cell = b.random.choice(inputs)[j, i]
                tests: list[Value] = [v.affine_condition(i, b.random.choice([width, j, ZERO, mode])) for _ in range(3)]
                tests += [v.affine_condition(i + width, n), v.affine_condition(i * 2, n), v.affine_condition(j, width)]
                tests += [f"{mode} == 1", f"{mode} != 2", v.data_condition(cell)]
                with b.when(b.any_of(*tests)):
                    block(j, i, depth + 1, b.random.randint(1, 2))
                if b.chance(0.3):
                    with b.otherwise():
                        block(j, i, depth + 1, 1)
                continue
            place = b.random.choice([i] * 30 + [i + 1, ZERO, n - i])
            own = b.random.choice(outputs)[j, place]
            given = b.random.choice(inputs)[j + b.chance(0.3), b.random.choice([i, i, i + 1, ZERO, n - i])]
            value = v.binary(given, b.any_of(own, given, given, b.random.choice(scalars)))
            b.assign(b.any_of(own, own, b.random.choice(scalars)), value)

    with b.loop(0, b.size("m")) as j, b.exact_loop(0, n) as i:
        for scalar in scalars:
            if b.chance(0.6):
                b.assign(scalar, v.unary(inputs[1][j, i]))
        block(j, i, 0, b.random.randint(3, 7))
        b.assign(outputs[0][j, i], v.mean([outputs[0][j, i], *scalars]))
    b.keep(scalars[-1])
