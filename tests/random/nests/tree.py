"""A kernel as a tree of loops, branches and statements."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Union

from .affine import Affine, affine


class Element(Enum):
    """The type of a cell. Its name is the one in harness.h, and its value the one in C."""

    F64 = "double"
    F32 = "float"
    U8 = "uint8_t"
    U16 = "uint16_t"
    U32 = "uint32_t"
    U64 = "uint64_t"

    @property
    def is_real(self) -> bool:
        return self in (Element.F64, Element.F32)


class Layout(Enum):
    FIXED = "a[][40]"
    GLOBAL = "a[30][40], outside the function"
    VARIABLE_LENGTH = "a[][m]"
    FLAT = "a[i * m + j]"


@dataclass(frozen=True)
class Array:
    name: str
    element: Element
    rank: int
    layout: Layout
    read_only: bool

    def __getitem__(self, subscripts: Affine | int | tuple[Affine | int, ...]) -> Access:
        every = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        assert len(every) == self.rank
        return Access(self, tuple(map(affine, every)))


@dataclass(frozen=True)
class Access:
    array: Array
    subscripts: tuple[Affine, ...]


@dataclass(frozen=True)
class Formula:
    """C text in which {0}, {1} and so on stand for the operands."""

    text: str
    operands: tuple[Value, ...]


# A string is a scalar's name or a literal.
Value = Union[Access, Formula, str]


def formula(text: str, *operands: Value) -> Formula:
    return Formula(text, operands)


def accesses(value: Value) -> Iterator[Access]:
    if isinstance(value, Access):
        yield value
    elif isinstance(value, Formula):
        for operand in value.operands:
            yield from accesses(operand)


@dataclass
class Statement:
    action: Value
    # The last cells of the rows that a memset or memcpy covers.
    reaches: tuple[Access, ...] = ()


@dataclass
class Branch:
    condition: Value
    body: list[Node] = field(default_factory=list)
    otherwise: list[Node] = field(default_factory=list)


@dataclass
class Loop:
    """The counter stays at or above every lower bound, and below every upper one."""

    counter: str
    lower: tuple[Affine, ...]
    upper: tuple[Affine, ...]
    step: int
    downwards: bool
    # How an upward loop would like to test its bound: <, <= or !=.
    test: str
    body: list[Node] = field(default_factory=list)


Node = Union[Statement, Branch, Loop]


@dataclass(frozen=True)
class IndexTypes:
    size: str
    counter: str
    # The largest size that leaves the counter room for a start and a step.
    largest_size: int = 1000

    @property
    def is_unsigned(self) -> bool:
        """Whether a bound must never be negative, not even that of a loop that doesn't run."""
        return any(name.startswith(("u", "size_t")) for name in (self.size, self.counter))


@dataclass
class Kernel:
    name: str
    element: Element
    index: IndexTypes
    restrict: bool
    # Parameters that are extents of arrays, and parameters that stay small: starts, radii and time steps.
    sizes: list[str] = field(default_factory=list)
    small_sizes: list[str] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    scalars: list[str] = field(default_factory=list)
    body: list[Node] = field(default_factory=list)
    allows_overlap: bool = True
