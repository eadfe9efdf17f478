"""Writes a kernel as a C function."""

from __future__ import annotations

from collections.abc import Iterator

from .affine import ZERO, Affine
from .calls import Usage
from .tree import Access, Array, Branch, Formula, Kernel, Layout, Loop, Node, Value


def brackets(lengths: list[int | str]) -> str:
    return "".join(f"[{length}]" for length in lengths)


class Renderer:
    def __init__(self, kernel: Kernel, usage: Usage) -> None:
        self._kernel = kernel
        self._usage = usage

    def function(self) -> Iterator[str]:
        kernel = self._kernel
        parameters = [f"{kernel.index.size} {name}" for name in self._usage.calls[0].arguments]
        parameters.append(f"{kernel.element.value} alpha")
        for array in kernel.arrays:
            if array.layout == Layout.GLOBAL:
                yield f"{array.element.value} {array.name}{brackets(self._usage.shapes[array])};"
            else:
                parameters.append(self._parameter(array))
        yield f"KERNEL void {kernel.name}({', '.join(parameters)}) {{"
        for scalar in kernel.scalars:
            yield f"  {kernel.element.value} {scalar} = alpha;"
        yield from self._block(kernel.body, "  ")
        yield "}"

    def _parameter(self, array: Array) -> str:
        element = f"const {array.element.value}" if array.read_only else array.element.value
        restrict = "restrict" if self._kernel.restrict else ""
        if array.layout == Layout.FLAT:
            return f"{element} *{restrict} {array.name}"
        return f"{element} {array.name}[{restrict}]{brackets(self._usage.shapes[array][1:])}"

    def _block(self, block: list[Node], indent: str) -> Iterator[str]:
        for node in block:
            if isinstance(node, Loop):
                yield indent + (self._downwards(node) if node.downwards else self._upwards(node))
                yield from self._block(node.body, indent + "  ")
                yield indent + "}"
            elif isinstance(node, Branch):
                yield f"{indent}if ({self._value(node.condition)}) {{"
                yield from self._block(node.body, indent + "  ")
                if node.otherwise:
                    yield indent + "} else {"
                    yield from self._block(node.otherwise, indent + "  ")
                yield indent + "}"
            else:
                yield f"{indent}{self._value(node.action)};"

    def _upwards(self, loop: Loop) -> str:
        i = loop.counter
        advance = f"{i}++" if loop.step == 1 else f"{i} += {loop.step}"
        start = self._extreme("MAX", loop.lower)
        return f"for ({self._kernel.index.counter} {i} = {start}; {self._upward_test(loop)}; {advance}) {{"

    def _upward_test(self, loop: Loop) -> str:
        i, end = loop.counter, loop.upper[0]
        if len(loop.upper) > 1:
            return f"{i} < {self._extreme('MIN', loop.upper)}"
        added, subtracted = end.split()
        # Only a loop that can't start past its end may test for equality.
        from_zero = loop.lower == (ZERO,) and subtracted == ZERO and loop.step == 1
        if loop.test == "!=" and from_zero and all(name in self._kernel.sizes for name, _ in end.terms):
            return f"{i} != {end}"
        if self._kernel.index.is_unsigned:
            return f"{i} < {end}" if subtracted == ZERO else f"{i} + {subtracted} < {added}"
        return f"{i} <= {end - 1}" if loop.test == "<=" else f"{i} < {end}"

    def _downwards(self, loop: Loop) -> str:
        i, step = loop.counter, loop.step
        declare, least = f"for ({self._kernel.index.counter} {i} =", self._extreme("MAX", loop.lower)
        if not self._kernel.index.is_unsigned:
            last = self._extreme("MIN", tuple(bound - 1 for bound in loop.upper))
            return f"{declare} {last}; {i} >= {least}; {i} -= {step}) {{"
        end = self._extreme("MIN", loop.upper)
        if step == 1:
            return f"{declare} {end}; {i}-- > {least};) {{"
        return f"{declare} {end}; {i} >= {least} + {step};) {{ {i} -= {step};"

    def _extreme(self, macro: str, bounds: tuple[Affine, ...]) -> str:
        first = self._bound(bounds[0])
        return f"{macro}({first}, {self._extreme(macro, bounds[1:])})" if bounds[1:] else first

    def _bound(self, bound: Affine) -> str:
        added, subtracted = bound.split()
        if self._kernel.index.is_unsigned and subtracted != ZERO:
            return f"({added} > {subtracted} ? {bound} : 0)"
        return str(bound)

    def _value(self, value: Value) -> str:
        if isinstance(value, Formula):
            return value.text.format(*map(self._value, value.operands))
        return self._cell(value) if isinstance(value, Access) else value

    def _cell(self, cell: Access) -> str:
        if cell.array.layout != Layout.FLAT or cell.array.rank == 1:
            return cell.array.name + "".join(f"[{index}]" for index in cell.subscripts)
        text = cell.subscripts[0].operand()
        for index, length in zip(cell.subscripts[1:], self._usage.shapes[cell.array][1:]):
            text = f"({text} * {length} + {index})"
        return f"{cell.array.name}[{text[1:-1]}]"
