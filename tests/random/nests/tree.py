"""A kernel as a tree of loops, branches and statements."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Union

from .affine import Affine, Ranges, affine


class Language(Enum):
    """Its value is the suffix of its files."""

    C = "c"
    CXX = "cpp"
    FORTRAN = "f90"


class Element(Enum):
    """The type of a cell. Its name is the one that runner.c reads, and its value the one in C."""

    F64 = "double"
    F32 = "float"
    U8 = "uint8_t"
    U16 = "uint16_t"
    U32 = "uint32_t"
    U64 = "uint64_t"
    INDEX = "int"

    @property
    def is_real(self) -> bool:
        return self in (Element.F64, Element.F32)


class Layout(Enum):
    FIXED = "a[][40]"
    GLOBAL = "a[30][40], outside the function"
    STATIC = "a[30][40], which only the file's own functions see"
    LOCAL = "a[30][40], in a block of the function"
    AUTOMATIC = "a[n][m], in a block of the function"
    VARIABLE_LENGTH = "a[][m]"
    FLAT = "a[i * m + j]"
    VIEW = "a(i, j): a class in C++, and an array of assumed shape in Fortran"
    RECORDS = "a[i * m + j].f1, where the last subscript picks the field"
    ROWS = "double **a"
    VECTORS = "a[i][j] of a std::vector of rows"
    CHECKED_VECTORS = "a[i].at(j) of the same"

    @property
    def is_in_file(self) -> bool:
        return self in (Layout.GLOBAL, Layout.STATIC)

    @property
    def is_local(self) -> bool:
        return self in (Layout.LOCAL, Layout.AUTOMATIC)

    @property
    def is_vector(self) -> bool:
        return self in (Layout.VECTORS, Layout.CHECKED_VECTORS)


FIELDS = 3


class Table(Enum):
    """What is odd about a table of rows, or about the indices into one. Its value is the word that runner.c reads."""

    PLAIN = "plain"
    # An empty row follows the last, and the table ends there.
    ENDED = "ended"
    # The table holds its rows twice, with an inaccessible page between. Indices pick from either side.
    HOLED = "holed"


@dataclass(frozen=True)
class Array:
    name: str
    element: Element
    rank: int
    layout: Layout
    read_only: bool
    table: Table = Table.PLAIN
    # What the values of an array of indices stay below. They are 0 if that is not positive.
    limit: Affine | None = None

    def __getitem__(self, subscripts: Affine | int | tuple[Affine | int, ...]) -> Access:
        every = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        assert len(every) == self.rank
        return Access(self, tuple(map(affine, every)))


@dataclass(frozen=True)
class Access:
    array: Array
    subscripts: tuple[Affine, ...]


@dataclass(frozen=True)
class Section:
    """Cells that follow one another along the last dimension."""

    start: Access
    length: Affine

    @property
    def end(self) -> Access:
        *row, column = self.start.subscripts
        return self.start.array[(*row, column + self.length - 1)]


@dataclass(frozen=True)
class Formula:
    """C text in which {0}, {1} and so on stand for the operands, and # for the suffix of the kernel's reals.

    It says MERGE, MIN, MAX and MOD as Fortran does, and CELL(x) for a conversion to the kernel's own type.
    """

    text: str
    operands: tuple[Value, ...]


# A string is a scalar's name or a literal.
Value = Union[Access, Section, Formula, str]


def formula(text: str, *operands: Value) -> Formula:
    return Formula(text, operands)


def accesses(value: Value) -> Iterator[Access]:
    if isinstance(value, Access):
        yield value
    elif isinstance(value, Section):
        yield from (value.start, value.end)
    elif isinstance(value, Formula):
        for operand in value.operands:
            yield from accesses(operand)


@dataclass
class Assignment:
    """If the target is a section, C takes only another section or a literal zero as the value."""

    target: Value
    value: Value
    operator: str = "="


@dataclass
class Let:
    """Declares an integer. Its span covers every value that it has where a subscript or a bound uses it."""

    name: str
    value: Value
    span: Callable[[Ranges], tuple[int, int]]


@dataclass
class Pointer:
    """Declares a pointer that starts at a section, and reaches no cell outside it."""

    name: str
    section: Section


@dataclass
class Note:
    """Hands a value to a function of another file, which hashes all such values in order."""

    value: Value


@dataclass
class Stir:
    """Calls a function of the same file, which notes and changes the first cell of an array of the file."""

    array: Array


@dataclass
class Exit:
    # Whether it leaves the function, or only the innermost loop.
    returns: bool


@dataclass
class Scope:
    arrays: list[Array]
    body: list[Node] = field(default_factory=list)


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
    step: Affine
    downwards: bool
    # How an upward loop would like to test its bound: <, <= or !=.
    test: str
    body: list[Node] = field(default_factory=list)
    # The loop's text has a bound far beyond its upper one, and ends at this table's empty row.
    until: Array | None = None


Node = Union[Assignment, Let, Pointer, Note, Stir, Exit, Scope, Branch, Loop]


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
    language: Language
    element: Element
    index: IndexTypes
    restrict: bool
    # Whether the arrays come as the components of one structure.
    bundled: bool
    # Parameters that are extents of arrays, and parameters that stay small: starts, radii and time steps.
    sizes: list[str] = field(default_factory=list)
    small_sizes: list[str] = field(default_factory=list)
    # Flags, modes and steps, with the values that each may have.
    choices: dict[str, list[int]] = field(default_factory=dict)
    arrays: list[Array] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)
    scalars: list[str] = field(default_factory=list)
    body: list[Node] = field(default_factory=list)
    allows_overlap: bool = True
    # Whether its data is to have many zeros, of both signs.
    wants_zeros: bool = False
