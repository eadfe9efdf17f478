"""Kernels in which two to four forms of real code meet in one nest.

The nest is two or three loops round one update of one cell. Each form is drawn on its own, and changes a loop's header,
wraps the block at some depth, picks subscripts, stores arrays, gives an operand, or stores the result.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar

from .affine import ZERO, Affine, affine
from .builder import Builder, weighted
from .families import operand, reduce_into
from .forms import product_of
from .tree import FIELDS, Access, Array, Exit, Language, Layout, Note, Value, formula
from .values import Values


class Axis(NamedTuple):
    """A value in [0, size)."""

    at: Affine
    size: Affine


@dataclass(frozen=True)
class Point:
    """A place in the nest, with what the forms round it hand down."""

    axes: tuple[Axis, ...] = ()
    # How many wrappers have been applied.
    wrapped: int = 0
    # Operands of the update, and what is done with its result.
    reads: tuple[Callable[[Point], Value], ...] = ()
    sinks: tuple[Callable[[Point, Value], None], ...] = ()
    # The cell to update, if a wrapper has chosen it; and the sum, once it has begun.
    target: Callable[[Point], Value] | None = None
    total: Value | None = None
    # Each pointer or index that advances, with the depth of its loop and its step.
    walks: tuple[tuple[str, int, str], ...] = ()


Rest = Callable[[Point], None]
Form = TypeVar("Form")


class Blend:
    def __init__(self, b: Builder, v: Values) -> None:
        self.b, self.v, self.random = b, v, b.random
        self.depth = self.random.choice([2, 3, 3, 3, 3])
        self.sizes = [b.size(name) for name in self.random.choice(["nmp", "nmp", "nnp"])[:self.depth]]
        # The loops that pick the cell. It is known at the depth `home`, and any other loop sums into it.
        self.kept = self.random.choice([(0, 1), (0, 1), (0, self.depth - 1), (0, 2) if self.depth == 3 else (0,)])
        self.home = self.kept[-1] + 1
        self.arrays: dict[tuple[str, int, Layout | None], Array] = {}
        unfit = [Blend.table_of_rows] * (b.kernel.language == Language.FORTRAN) + [Blend.libm] * (not v.real)
        weights = {form: weight for kind in KINDS for form, weight in kind.items() if form not in unfit}
        self.forms = [weighted(self.random, weights) for _ in range(self.random.choice([2, 2, 3, 3, 4]))]
        self.headers = {self.random.randrange(self.depth): form for form in self.drawn(HEADERS)}
        if Blend.packed in self.forms:
            self.headers.setdefault(1, Blend.triangle)
        if Blend.one_counter in self.forms:
            b.widen_counters()
        wrappers = [(self.random.randint(1, self.depth), form) for form in self.drawn(WRAPPERS)]
        wrappers += [(self.random.randrange(self.depth), form) for form in self.drawn(DECLARATIONS)]
        self.wrappers = sorted(wrappers, key=lambda wrapper: wrapper[0])

    def drawn(self, kind: Mapping[Form, int]) -> list[Form]:
        return [form for form in kind for other in self.forms if other == form]

    def block(self, p: Point) -> None:
        b, v, depth = self.b, self.v, len(p.axes)
        if self.wrappers[p.wrapped:] and self.wrappers[p.wrapped][0] <= depth:
            self.wrappers[p.wrapped][1](self, replace(p, wrapped=p.wrapped + 1), self.block)
        elif depth >= self.home and p.total is None:
            cell = p.target(p) if p.target else self.cell("out", self.own_axes(p), 0.08)
            result = b.scalar() if len(self.kept) == depth and b.chance(0.7) else cell
            if result != cell:
                b.assign(result, b.any_of("0", cell))
            elif len(self.kept) == depth and isinstance(cell, Access):
                reduce_into(b, v, cell, None)
            self.block(replace(p, total=result))
            for sink in p.sinks:
                sink(p, result)
            for form in self.drawn(STORES) or [Blend.store] * (result != cell):
                form(self, p, cell, result)
        elif depth < self.depth:
            self.headers.get(depth, Blend.plain)(self, p, self.body)
        else:
            assert p.total
            others = [read(p) for read in p.reads] + [form(self, p) for form in self.drawn(OPERANDS)]
            x, y = self.cell("x", self.read_axes(p), 1), self.cell("y", p.axes[:0:-1], 0.25)
            v.accumulate(p.total, reduce(v.binary, [x, *others[1:]]), others[0] if others else y)

    def body(self, p: Point) -> None:
        self.block(p)
        for name, depth, step in p.walks:
            if depth == len(p.axes):
                self.b.assign(name, step, "+=")

    def own_axes(self, p: Point) -> list[Axis]:
        return [p.axes[at] for at in self.kept]

    def read_axes(self, p: Point) -> list[Axis]:
        return [p.axes[0], p.axes[1 if self.kept == (0, 2) else -1]]

    def cell(self, role: str, given: Sequence[Axis], oddness: float) -> Access:
        """A cell of the output or of an input, to which each form of subscript applies with this chance."""
        axes = list(given)
        for form in self.drawn(SUBSCRIPTS):
            if self.b.chance(oddness):
                which = self.random.randrange(len(axes))
                axes[which] = form(self, axes[which])
        stored = [form for form in self.drawn(STORAGE) if len(axes) == 2 and self.b.chance(0.7)]
        subscripts = [axis.at for axis in axes]
        return stored[0](self, role, subscripts) if stored else self.access(role, subscripts)

    def access(self, role: str, subscripts: list[Affine], layout: Layout | None = None) -> Access:
        rank = len(subscripts)
        key = role, rank, layout
        if key not in self.arrays:
            self.arrays[key] = self.b.output(rank, layout) if role == "out" else self.b.input(rank, layout)
        return self.arrays[key][tuple(subscripts)]

    def below(self, value: Value, size: Affine) -> Axis:
        return Axis(self.b.let_below(value, size), size)

    def flag(self) -> str:
        return f"{self.b.choice(self.random.choice(['upper', 'upper', 'mode']), 0, 1)} != 0"

    # Headers open the next loop, with at most as many trips as its size.

    def plain(self, p: Point, rest: Rest, bounds: tuple[Affine, tuple[Affine, ...]] | None = None) -> None:
        size = self.sizes[len(p.axes)]
        with self.b.loop(*bounds or (0, size)) as at:
            rest(replace(p, axes=(*p.axes, Axis(at, size))))

    def triangle(self, p: Point, rest: Rest) -> None:
        size = self.sizes[len(p.axes)]
        outer, limit = p.axes[-1] if p.axes else (self.b.small_size("cut"), ZERO)
        end = (outer + self.random.randint(0, 1), *[size] * (limit != size))
        self.plain(p, rest, (ZERO, end) if self.b.chance(0.7) else (outer, (size,)))

    def flagged_bounds(self, p: Point, rest: Rest) -> None:
        size, flag = self.sizes[len(p.axes)], self.flag()
        outer = p.axes[-1].at if p.axes else affine(2)
        first = self.b.let_below(f"MERGE({outer}, 0, {flag})", size)
        end = self.b.let_below(f"MERGE({size}, MIN({outer + 1}, {size}), {flag})", size + 1)
        self.plain(p, rest, (first, (end,)))

    def run_time_step(self, p: Point, rest: Rest) -> None:
        size = self.sizes[len(p.axes)]
        with self.b.exact_loop(0, size, self.b.choice("inc", 1, 1, 2, 3)) as at:
            rest(replace(p, axes=(*p.axes, Axis(at, size))))

    def one_counter(self, p: Point, rest: Rest) -> None:
        if len(p.axes) + 1 == self.depth:
            return self.plain(p, rest)
        n, m = self.sizes[len(p.axes):][:2]
        with self.b.exact_loop(0, product_of(self.b, n, m)) as both:
            i = self.below(f"{both} / {m}", n)
            j = self.below(self.b.any_of(f"MOD({both}, {m})", f"{both} - {i.at} * {m}"), m)
            rest(replace(p, axes=(*p.axes, i, j)))

    # Wrappers stand inside a loop, and run the rest at most once.

    def gate(self, p: Point, rest: Rest) -> None:
        self.b.kernel.wants_zeros = True
        weight = self.cell(self.random.choice(["x", "gate"]), p.axes[-2:], 0.25)
        with self.b.when(self.b.any_of(formula("{0} != 0", weight), self.v.data_condition(weight))):
            rest(p)

    def flagged_block(self, p: Point, rest: Rest) -> None:
        with self.b.when(self.flag()):
            rest(p)
        with self.b.otherwise():
            rest(p)

    def borders(self, p: Point, rest: Rest) -> None:
        at, size = edge = self.random.choice(p.axes)

        def beside(q: Point, shift: int) -> Value:
            axes = self.read_axes(q) if edge in self.read_axes(q) else [q.axes[0], edge]
            return self.cell("x", [self.below(str(at + shift), size) if a == edge else a for a in axes], 0.1)

        with self.b.when(f"{at} != 0 && {at + 1} != {size}"):
            rest(replace(p, reads=(*p.reads, partial(beside, shift=-1), partial(beside, shift=1))))
        if self.b.chance(0.5):
            with self.b.otherwise():
                rest(p)

    def call_or_exit(self, p: Point, rest: Rest) -> None:
        b, x = self.b, operand(self.b, p.axes[-1].at)
        rare = formula("fabs#({0}) > 0.97#" if self.v.real else "{0} % 32 == 5", x)
        with b.when(b.any_of(rare, *[f"{p.axes[-1].at} >= {b.choice('most', 7, 40, 400, 400)}"] * 2)):
            b.add(Exit(returns=b.chance(0.5)) if b.chance(0.7) else Note(x))
        rest(p)

    # Declarations stand before a loop. One that has come inside a collapsed pair may have no loop left.

    def local_row(self, p: Point, rest: Rest) -> None:
        b, along = self.b, self.random.randint(min(len(p.axes), self.depth - 1), self.depth - 1)
        size = self.sizes[along]

        def read(q: Point) -> Value:
            moved = [form(self, q.axes[along]) for form in self.drawn(SUBSCRIPTS) if b.chance(0.5)]
            return row[self.random.choice([a.at for a in (q.axes[along], *moved) if a.size == size])]

        with b.scope(1) as (row,):
            with b.exact_loop(0, size) as at:
                source = self.cell(self.random.choice(["x", "y", "y", "out"]), [*p.axes[-1:], Axis(at, size)], 0.25)
                b.assign(row[at], self.v.unary(source))
            rest(replace(p, reads=(*p.reads, read)))

    def local_sums(self, p: Point, rest: Rest) -> None:
        b, size = self.b, self.sizes[self.home - 1]
        with b.scope(1) as (sums,):
            with b.exact_loop(0, size) as at:
                b.assign(sums[at], b.any_of("0", operand(b, at)))
            if p.total is None and not p.target:
                rest(replace(p, target=lambda q: sums[q.axes[self.home - 1].at]))
            else:
                rest(replace(p, reads=(*p.reads, lambda q: sums[q.axes[self.home - 1].at])))
            with b.loop(0, size) as at:
                b.assign(self.cell("out", [*p.axes[:1], Axis(at, size)], 0.08), self.v.unary(sums[at]))

    def walk(self, p: Point, rest: Rest) -> None:
        b, writes = self.b, len(p.axes) < self.home and not p.target and self.b.chance(0.5)
        depth = self.home if writes else self.depth
        step = b.choice("inc", 1, 1, 2, 3) if b.chance(0.25) else affine(1)
        length = reduce(partial(product_of, b), self.sizes[len(p.axes):depth], step)
        array = b.output(1) if writes else b.input(1)
        if b.kernel.language != Language.FORTRAN and b.chance(0.6):
            name = b.pointer(array[0], length)
            cell: Value = f"*{name}"
        else:
            at = b.let_below("0", length)
            name, cell = str(at), array[at]
        p = replace(p, walks=(*p.walks, (name, depth, str(step))))
        rest(replace(p, target=lambda _: cell) if writes else replace(p, reads=(*p.reads, lambda _: cell)))

    def least_with_its_index(self, p: Point, rest: Rest) -> None:
        b, least, place = self.b, self.b.scalar(), self.b.let_below("0", ZERO)

        def compare(q: Point, x: Value) -> None:
            with b.when(formula("{0} " + self.random.choice(["<", "<", "<=", ">"]) + " {1}", x, least)):
                b.assign(least, x)
                b.assign(str(place), str(q.axes[-1].at))

        def read(q: Point) -> Value:
            compare(q, x := self.cell("x", self.read_axes(q), 0.5))
            return x

        b.assign(least, "1")
        of_results = len(p.axes) < self.home
        rest(replace(p, sinks=(*p.sinks, compare)) if of_results else replace(p, reads=(*p.reads, read)))
        for value in (least, f"CELL({place})"):
            b.assign(b.output(len(p.axes) or 1)[tuple(axis.at for axis in p.axes) or 0], value)

    def rewritten_indices(self, p: Point, rest: Rest) -> None:
        b, size = self.b, self.b.small_size("kinds") + 1
        # An array of indices that overlapped this one could be given values beyond its own limit.
        b.kernel.allows_overlap = False
        indices, outer = b.indices(size, read_only=False), p.axes[-1].at if p.axes else ZERO
        b.assign(indices[outer], f"MOD({outer + 1}, {size})")

        def read(q: Point) -> Value:
            return self.cell("y", [self.below(indices[self.random.choice(q.axes).at], size), q.axes[-1]], 0.1)

        rest(replace(p, reads=(*p.reads, read)))

    # Subscripts.

    def periodic(self, axis: Axis) -> Axis:
        shift = self.random.choice([affine(1), affine(1), affine(2), axis.size - 1, self.b.small_size("shift")])
        return self.below(f"MOD({axis.at + shift}, {axis.size})", axis.size)

    def clamped(self, axis: Axis) -> Axis:
        at, last = axis.at, axis.size - 1
        before = f"MERGE({at - 1}, {self.random.choice([ZERO, last])}, {at} > 0)"
        return self.below(self.b.any_of(before, f"MIN({at + 1}, {last})"), axis.size)

    def chosen(self, axis: Axis) -> Axis:
        test = self.v.data_condition(operand(self.b, axis.at)) if self.b.chance(0.7) else self.flag()
        return self.below(formula(f"MERGE({axis.at}, {axis.at + 1}, {{0}})", test), axis.size + 1)

    def gathered(self, axis: Axis) -> Axis:
        return self.below(self.b.indices(axis.size)[axis.at], axis.size)

    # Storage of arrays with two subscripts.

    def table_of_rows(self, role: str, subscripts: list[Affine]) -> Access:
        vectors = [Layout.VECTORS, Layout.CHECKED_VECTORS] * (self.b.kernel.language == Language.CXX)
        return self.access(role, subscripts, self.random.choice([Layout.ROWS, *vectors]))

    def fields(self, role: str, subscripts: list[Affine]) -> Access:
        return self.access(role, [*subscripts, affine(self.random.randrange(FIELDS))], Layout.RECORDS)

    def packed(self, role: str, subscripts: list[Affine]) -> Access:
        i, j = subscripts
        text = f"{i.operand()} * {(i + 1).operand()} / 2 + {j}"
        at = self.b.let(text, lambda ranges: (0, sum(range(i.greatest(ranges) + 1)) + j.greatest(ranges)))
        return self.access(role, [at])

    # Operands.

    def neighbour_if_any(self, p: Point) -> Value:
        b, axes, which, value = self.b, self.read_axes(p), self.random.randrange(2), self.b.scalar()
        (at, size), shift = axes[which], self.random.choice([-1, 1])
        b.assign(value, "0")
        with b.when(f"{at} > 0" if shift < 0 else f"{at + 1} < {size}"):
            axes[which] = self.below(str(at + shift), size)
            b.assign(value, self.cell("x", axes, 0.1))
        return value

    def earlier_result(self, p: Point) -> Value:
        (at, size), *others = self.own_axes(p)
        return self.cell("out", [self.below(f"MERGE({at - 1}, 0, {at} > 0)", size), *others], 0.1)

    # Stores of the result.

    def store(self, p: Point, cell: Value, result: Value) -> None:
        self.b.assign(cell, self.v.unary(result))

    def libm(self, p: Point, cell: Value, result: Value) -> None:
        call, test = self.v.guarded_call(result)
        with self.b.when(test if self.b.chance(0.8) else self.v.affine_condition(p.axes[0].at, p.axes[-1].at)):
            self.b.assign(cell, call)

    def second_result(self, p: Point, cell: Value, result: Value) -> None:
        self.store(p, cell, result)
        with self.b.when(self.v.data_condition(result)) if self.b.chance(0.5) else nullcontext():
            self.b.assign(self.cell("out", self.own_axes(p), 0.08), self.v.binary(result, cell))


# Forms that Facet often refuses weigh little.
HEADERS: dict[Callable[[Blend, Point, Rest], None], int] = {
    Blend.triangle: 3, Blend.flagged_bounds: 3, Blend.run_time_step: 3, Blend.one_counter: 3,
}
WRAPPERS = {Blend.gate: 6, Blend.flagged_block: 3, Blend.borders: 3, Blend.call_or_exit: 1}
DECLARATIONS = {
    Blend.local_row: 6, Blend.local_sums: 4, Blend.walk: 4, Blend.least_with_its_index: 3, Blend.rewritten_indices: 2,
}
SUBSCRIPTS = {Blend.periodic: 3, Blend.clamped: 3, Blend.chosen: 3, Blend.gathered: 2}
STORAGE: dict[Callable[[Blend, str, list[Affine]], Access], int] = {
    Blend.table_of_rows: 5, Blend.fields: 5, Blend.packed: 2,
}
OPERANDS = {Blend.neighbour_if_any: 4, Blend.earlier_result: 2}
STORES = {Blend.libm: 5, Blend.second_result: 3}
KINDS: list[Mapping[Any, int]] = [HEADERS, WRAPPERS, DECLARATIONS, SUBSCRIPTS, STORAGE, OPERANDS, STORES]


def blend(b: Builder, v: Values) -> None:
    Blend(b, v).block(Point())
