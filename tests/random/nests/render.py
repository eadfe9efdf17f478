"""What the languages' renderers share.

Beside a kernel goes its entry, NAME_entry(const long *sizes, void **arrays), which runner.c calls.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

from .affine import affine
from .calls import Usage
from .tree import Access, Array, Formula, Kernel, Layout, Node, Section, Value

ONE = affine(1)


def passed_arrays(kernel: Kernel) -> list[Array]:
    """Those that the runner allocates, in the order in which the entry gets them."""
    return [array for array in kernel.arrays if not array.layout.is_local]


def indented(lines: Iterator[str] | list[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


class Renderer(ABC):
    def __init__(self, kernel: Kernel, usage: Usage) -> None:
        self._kernel = kernel
        self._shapes = usage.shapes
        self._sizes = list(usage.calls[0].arguments)
        self._parameters = [array for array in passed_arrays(kernel) if not array.layout.is_in_file]
        self._in_file = [array for array in kernel.arrays if array.layout.is_in_file]

    @abstractmethod
    def lines(self) -> Iterator[str]:
        """The kernel, its entry, and the arrays and functions that it needs."""

    @abstractmethod
    def _node(self, node: Node) -> Iterator[str]: ...

    @abstractmethod
    def _cell(self, cell: Access) -> str: ...

    @abstractmethod
    def _section(self, section: Section) -> str: ...

    def _block(self, block: list[Node]) -> Iterator[str]:
        for node in block:
            yield from indented(self._node(node))

    def _value(self, value: Value) -> str:
        if isinstance(value, Formula):
            return value.text.format(*map(self._value, value.operands))
        if isinstance(value, Section):
            return self._section(value)
        return self._cell(value) if isinstance(value, Access) else value

    def _flat_index(self, cell: Access) -> str:
        first, *others = cell.subscripts[:-1] if cell.array.layout == Layout.RECORDS else cell.subscripts
        text = first.operand()
        for index, length in zip(others, self._shapes[cell.array][1:]):
            text = f"({text} * {length} + {index})"
        return text[1:-1] if others else str(first)
