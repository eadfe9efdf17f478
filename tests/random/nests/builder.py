"""Builds a kernel's tree, and chooses at random how its loops and arrays are spelt.

A loop may get another start, stride or direction than was asked for, but its counter never leaves the
range that was asked for. That is all that the callers' subscripts rely on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from random import Random
from typing import TypeVar, Union

from .affine import ZERO, Affine, Ranges, affine, variable
from .tree import (
    Access, Array, Assignment, Branch, Element, IndexTypes, Kernel, Language, Layout, Let, Loop, Node, Pointer, Scope,
    Section, Table, Value,
)

T = TypeVar("T")
Bounds = Union[Affine, int, tuple[Union[Affine, int], ...]]

ELEMENTS = {Element.F64: 8, Element.F32: 5, Element.U8: 1, Element.U16: 1, Element.U32: 3, Element.U64: 1}
REAL_ELEMENTS = {element: weight for element, weight in ELEMENTS.items() if element.is_real}
COMMON_LAYOUTS = {Layout.FLAT: 8, Layout.FIXED: 4, Layout.GLOBAL: 1, Layout.STATIC: 1}
LAYOUTS = {
    Language.C: COMMON_LAYOUTS | {Layout.VARIABLE_LENGTH: 6, Layout.ROWS: 2},
    Language.CXX: COMMON_LAYOUTS | {Layout.VIEW: 8, Layout.ROWS: 2, Layout.VECTORS: 2, Layout.CHECKED_VECTORS: 1},
    Language.FORTRAN: COMMON_LAYOUTS | {Layout.FLAT: 2, Layout.VARIABLE_LENGTH: 8, Layout.VIEW: 8},
}
INDEX_TYPES = {
    IndexTypes("int", "int"): 22,
    IndexTypes("long", "long"): 4,
    IndexTypes("size_t", "size_t"): 5,
    IndexTypes("unsigned", "unsigned"): 3,
    IndexTypes("int", "long"): 1,
    IndexTypes("int", "size_t"): 1,
    IndexTypes("size_t", "int"): 1,
    IndexTypes("int", "short"): 1,
    IndexTypes("int", "uint16_t"): 1,
    IndexTypes("int", "uint8_t", largest_size=130): 1,
}
# The types that an input may have in place of the kernel's own.
OTHER_INPUTS = {
    Element.F64: [Element.F32],
    Element.U16: [Element.U8],
    Element.U32: [Element.U8, Element.U16],
    Element.U64: [Element.U8, Element.U32],
}
COUNTERS = "ijklq"


def weighted(random: Random, weights: Mapping[T, int]) -> T:
    return random.choices(list(weights), list(weights.values()))[0]


def as_tuple(bounds: Bounds) -> tuple[Affine, ...]:
    return tuple(map(affine, bounds if isinstance(bounds, tuple) else (bounds,)))


class Builder:
    def __init__(self, random: Random, name: str, language: Language, real: bool = False) -> None:
        self.random = random
        # Fortran has no unsigned integers, and its arguments must not overlap.
        fortran = language == Language.FORTRAN
        element = weighted(random, REAL_ELEMENTS if real or fortran else ELEMENTS)
        index = IndexTypes("int", "int") if fortran else weighted(random, INDEX_TYPES)
        self.kernel = Kernel(name, language, element, index, fortran or self.chance(0.4), self.chance(0.12))
        self._layout = weighted(random, LAYOUTS[language])
        # Most kernels keep to plain loops, as most real ones do.
        self._oddness = weighted(random, {0.0: 5, 0.12: 4, 0.4: 1})
        self._block = self.kernel.body
        self._depth = self._pointers = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def any_of(self, *values: Value) -> Value:
        return self.random.choice(values)

    def any_range(self, *ranges: tuple[Bounds, Bounds]) -> tuple[Bounds, Bounds]:
        return self.random.choice(ranges)

    def size(self, name: str) -> Affine:
        if name not in self.kernel.sizes:
            self.kernel.sizes.append(name)
        return variable(name)

    def small_size(self, name: str) -> Affine:
        if name not in self.kernel.small_sizes:
            self.kernel.small_sizes.append(name)
        return variable(name)

    def choice(self, name: str, *values: int) -> Affine:
        """A parameter that has one of these values."""
        self.kernel.choices[name] = list(values)
        return variable(name)

    def widen_counters(self) -> None:
        """Makes room in the counters for a product of sizes. It must come before the first loop."""
        self.kernel.index = IndexTypes(self.kernel.index.size, self.kernel.index.size)

    def output(self, rank: int, layout: Layout | None = None) -> Array:
        return self._array(self.kernel.element, rank, False, layout)

    def indices(self, limit: Affine, table: Table = Table.PLAIN, read_only: bool = True) -> Array:
        return self._array(Element.INDEX, 1, read_only, Layout.FLAT, table, limit)

    def input(self, rank: int, layout: Layout | None = None, table: Table = Table.PLAIN) -> Array:
        element = self.kernel.element
        if element in OTHER_INPUTS and self.chance(0.15):
            element = self.random.choice(OTHER_INPUTS[element])
        return self._array(element, rank, True, layout, table)

    def scalar(self) -> str:
        self.kernel.scalars.append(f"s{len(self.kernel.scalars)}")
        return self.kernel.scalars[-1]

    def add(self, node: Node) -> None:
        self._block.append(node)

    def assign(self, target: Value, value: Value, operator: str = "=") -> None:
        self.add(Assignment(target, value, operator))

    def let(self, value: Value, span: Callable[[Ranges], tuple[int, int]]) -> Affine:
        """A new integer, which may be assigned to later."""
        self.kernel.integers.append(f"v{len(self.kernel.integers)}")
        self.add(Let(self.kernel.integers[-1], value, span))
        return variable(self.kernel.integers[-1])

    def let_below(self, value: Value, limit: Affine) -> Affine:
        """A new integer that is 0, or positive and below the limit."""
        return self.let(value, lambda ranges: (0, max(limit.greatest(ranges) - 1, 0)))

    def pointer(self, start: Access, length: Affine) -> str:
        self._pointers += 1
        self.add(Pointer(f"walk{self._pointers}", Section(start, length)))
        return f"walk{self._pointers}"

    def keep(self, *scalars: str) -> None:
        """Makes the scalars' present values part of the result."""
        results = self.output(1)
        for at, scalar in enumerate(scalars):
            self.assign(results[at], scalar)

    def clear_row(self, start: Access, length: Affine) -> None:
        self.assign(Section(start, length), self.any_of("0", "0", "0", "60"))

    def copy_row(self, target: Access, source: Access, length: Affine) -> None:
        assert target.array != source.array and target.array.element == source.array.element
        self.kernel.allows_overlap = False
        self.assign(Section(target, length), Section(source, length))

    @contextmanager
    def loop(self, lower: Bounds, upper: Bounds, downwards: bool = False) -> Iterator[Affine]:
        """Gives a value in [max(lower), min(upper)). One of the lower bounds must never be negative."""
        start = ZERO
        if self.chance(self._oddness):
            start = self.small_size("first") if self.chance(0.5) else affine(self.random.randint(1, 3))
        shift = 0
        if not self.kernel.index.is_unsigned and self.chance(self._oddness):
            shift = self.random.choice([-3, -1, 1])
        loop = Loop(
            COUNTERS[self._depth],
            tuple(bound + start + shift for bound in as_tuple(lower)),
            tuple(bound + shift for bound in as_tuple(upper)),
            step=self._odd_step() if self.chance(self._oddness) else affine(1),
            downwards=downwards != self.chance(self._oddness),
            test=weighted(self.random, {"<": 10, "<=": 1, "!=": 1}),
        )
        with self._in_loop(loop) as counter:
            yield counter - shift

    def exact_loop(
        self, lower: Bounds, upper: Bounds, step: Affine | int = 1, until: Array | None = None
    ) -> AbstractContextManager[Affine]:
        """A loop that runs just as asked."""
        counter = COUNTERS[self._depth]
        return self._in_loop(Loop(counter, as_tuple(lower), as_tuple(upper), affine(step), False, "<", until=until))

    @contextmanager
    def scope(self, *ranks: int) -> Iterator[list[Array]]:
        """A block with arrays of its own. The caller must write each cell before it reads it."""
        layout = Layout.AUTOMATIC if self.kernel.language != Language.CXX and self.chance(0.3) else Layout.LOCAL
        scope = Scope([self.output(rank, layout) for rank in ranks])
        self.add(scope)
        with self._inside(scope.body):
            yield scope.arrays

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        branch = Branch(condition)
        self._block.append(branch)
        with self._inside(branch.body):
            yield

    @contextmanager
    def otherwise(self) -> Iterator[None]:
        branch = self._block[-1]
        assert isinstance(branch, Branch)
        with self._inside(branch.otherwise):
            yield

    @contextmanager
    def _inside(self, block: list[Node]) -> Iterator[None]:
        outer, self._block = self._block, block
        yield
        self._block = outer

    @contextmanager
    def _in_loop(self, loop: Loop) -> Iterator[Affine]:
        self.add(loop)
        self._depth += 1
        with self._inside(loop.body):
            yield variable(loop.counter)
        self._depth -= 1

    def _odd_step(self) -> Affine:
        return self.choice("stride", 1, 1, 2, 3) if self.chance(0.15) else affine(self.random.choice([2, 2, 3, 4]))

    def _array(
        self, element: Element, rank: int, read_only: bool, layout: Layout | None,
        table: Table = Table.PLAIN, limit: Affine | None = None,
    ) -> Array:
        if layout is None:
            layout = weighted(self.random, LAYOUTS[self.kernel.language]) if self.chance(0.1) else self._layout
        if rank != 2 and (layout == Layout.ROWS or layout.is_vector):
            layout = Layout.FLAT
        prefix = f"{self.kernel.name}_" if layout.is_in_file else ""
        name = f"{prefix}{'x' if read_only else 'a'}{len(self.kernel.arrays)}"
        self.kernel.arrays.append(Array(name, element, rank, layout, read_only, table, limit))
        return self.kernel.arrays[-1]
