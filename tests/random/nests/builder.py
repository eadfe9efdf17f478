"""Builds a kernel's tree, and chooses at random how its loops and arrays are spelt.

A loop may get another start, stride or direction than was asked for, but its counter never leaves the
range that was asked for. That is all that the callers' subscripts rely on.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from random import Random
from typing import TypeVar, Union

from .affine import ZERO, Affine, affine, variable
from .tree import Access, Array, Branch, Element, IndexTypes, Kernel, Layout, Loop, Node, Statement, Value, formula

T = TypeVar("T")
Bounds = Union[Affine, int, tuple[Union[Affine, int], ...]]

ELEMENTS = {Element.F64: 8, Element.F32: 5, Element.U8: 1, Element.U16: 1, Element.U32: 3, Element.U64: 1}
LAYOUTS = {Layout.FLAT: 8, Layout.VARIABLE_LENGTH: 6, Layout.FIXED: 4, Layout.GLOBAL: 1}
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
COUNTERS = "ijkl"


def weighted(random: Random, weights: Mapping[T, int]) -> T:
    return random.choices(list(weights), list(weights.values()))[0]


def as_tuple(bounds: Bounds) -> tuple[Affine, ...]:
    return tuple(map(affine, bounds if isinstance(bounds, tuple) else (bounds,)))


class Builder:
    def __init__(self, random: Random, name: str) -> None:
        self.random = random
        self.kernel = Kernel(name, weighted(random, ELEMENTS), weighted(random, INDEX_TYPES), self.chance(0.4))
        self._layout = weighted(random, LAYOUTS)
        # Most kernels keep to plain loops, as most real ones do.
        self._oddness = weighted(random, {0.0: 5, 0.12: 4, 0.4: 1})
        self._block = self.kernel.body
        self._depth = 0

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

    def output(self, rank: int) -> Array:
        return self._array(self.kernel.element, rank, read_only=False)

    def input(self, rank: int) -> Array:
        element = self.kernel.element
        if element in OTHER_INPUTS and self.chance(0.15):
            element = self.random.choice(OTHER_INPUTS[element])
        return self._array(element, rank, read_only=True)

    def scalar(self) -> str:
        self.kernel.scalars.append(f"s{len(self.kernel.scalars)}")
        return self.kernel.scalars[-1]

    def assign(self, target: Value, value: Value, operator: str = "=") -> None:
        self._block.append(Statement(formula(f"{{0}} {operator} {{1}}", target, value)))

    def keep(self, *scalars: str) -> None:
        """Makes the scalars' present values part of the result."""
        results = self.output(1)
        for at, scalar in enumerate(scalars):
            self.assign(results[at], scalar)

    def clear_row(self, start: Access, length: Affine) -> None:
        byte = self.random.choice([0, 0, 0, 0x3c])
        self._move_row(f"memset(&{{0}}, {byte}, {self._bytes(length)})", length, start)

    def copy_row(self, target: Access, source: Access, length: Affine) -> None:
        assert target.array != source.array and target.array.element == source.array.element
        self.kernel.allows_overlap = False
        self._move_row(f"memcpy(&{{0}}, &{{1}}, {self._bytes(length)})", length, target, source)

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
            step=self.random.choice([2, 2, 3, 4]) if self.chance(self._oddness) else 1,
            downwards=downwards != self.chance(self._oddness),
            test=weighted(self.random, {"<": 10, "<=": 1, "!=": 1}),
        )
        self._block.append(loop)
        self._depth += 1
        with self._inside(loop.body):
            yield variable(loop.counter) - shift
        self._depth -= 1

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

    def _array(self, element: Element, rank: int, read_only: bool) -> Array:
        layout = weighted(self.random, LAYOUTS) if self.chance(0.1) else self._layout
        prefix = f"{self.kernel.name}_" if layout == Layout.GLOBAL else ""
        name = f"{prefix}{'x' if read_only else 'a'}{len(self.kernel.arrays)}"
        self.kernel.arrays.append(Array(name, element, rank, layout, read_only))
        return self.kernel.arrays[-1]

    def _bytes(self, length: Affine) -> str:
        return f"{length.operand()} * sizeof({self.kernel.element.value})"

    def _move_row(self, call: str, length: Affine, *starts: Access) -> None:
        ends = tuple(start.array[(*start.subscripts[:-1], start.subscripts[-1] + length - 1)] for start in starts)
        self._block.append(Statement(formula(call, *starts), ends))
