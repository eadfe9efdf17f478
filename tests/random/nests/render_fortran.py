"""Writes a kernel as a Fortran module. Subscripts come in reverse order, so memory is walked as in C."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .affine import Affine
from .render import ONE, Renderer, indented, passed_arrays
from .tree import (
    FIELDS, Access, Array, Assignment, Branch, Element, Exit, Layout, Let, Loop, Node, Note, Scope, Section, Stir,
)

TYPES = {Element.F64: "real(8)", Element.F32: "real(4)", Element.INDEX: "integer(4)"}
# From the text of a formula to Fortran's, in this order.
SPELLINGS = {
    r"pow#\((.*?), (0\.\d+#)\)": r"((\1) ** \2)",
    r"\bf(abs|min|max)#": r"\1",
    r"(\b\d+\.\d+)#": r"\1_wp",
    "#": "",
    "!=": "/=",
    "&&": ".and.",
    r"\|\|": ".or.",
    r"CELL\(([^()]*)\)": r"real(\1, wp)",
}
NOTE = "interface; subroutine note(x) bind(c); real(8), value :: x; end subroutine; end interface"


def extreme(function: str, bounds: tuple[Affine, ...]) -> str:
    return f"{function}({', '.join(map(str, bounds))})" if bounds[1:] else str(bounds[0])


class FortranRenderer(Renderer):
    def lines(self) -> Iterator[str]:
        kernel = self._kernel
        yield from [f"module {kernel.name}_module", "use iso_c_binding", "implicit none", NOTE]
        yield f"integer, parameter :: wp = {4 if kernel.element == Element.F32 else 8}"
        yield from self._specifications()
        yield "contains"
        for line in [*self._subroutine(), *self._entry(), *self._helpers()]:
            for pattern, replacement in SPELLINGS.items():
                line = re.sub(pattern, replacement, line)
            yield line
        yield "end module"

    def _specifications(self) -> Iterator[str]:
        for array in self._in_file:
            yield f"{self._type(array)} :: {array.name}({self._bounds(array)})"
        for array in self._parameters:
            if array.layout == Layout.RECORDS:
                fields = ", ".join(f"f{at}" for at in range(FIELDS))
                yield f"type, bind(c) :: {array.name}_record; {TYPES[array.element]} :: {fields}; end type"
        if self._bundled():
            components = [f"{self._type(a)}, pointer :: {a.name}({self._deferred(a)})" for a in self._bundled()]
            yield f"type grid; {'; '.join(components)}; end type"

    def _bundled(self) -> list[Array]:
        return [array for array in self._parameters if array.layout == Layout.VIEW and self._kernel.bundled]

    def _dummies(self) -> list[str]:
        bundled = self._bundled()
        return [array.name for array in self._parameters if array not in bundled] + (["g"] if bundled else [])

    def _subroutine(self) -> Iterator[str]:
        kernel, bundled = self._kernel, self._bundled()
        yield f"subroutine {kernel.name}({', '.join([*self._sizes, 'alpha', *self._dummies()])})"
        yield f"  integer, intent(in) :: {', '.join(self._sizes)}"
        yield "  real(wp), intent(in) :: alpha"
        yield from ["  type(grid) :: g"] if bundled else []
        for array in self._parameters:
            if array not in bundled:
                intent = "in" if array.read_only else "inout"
                yield f"  {self._type(array)}, intent({intent}) :: {array.name}({self._bounds(array)})"
        yield f"  integer :: {', '.join([*'ijklq', *kernel.integers])}"
        yield from (f"  real(wp) :: {scalar}" for scalar in kernel.scalars)
        yield from (f"  {scalar} = alpha" for scalar in kernel.scalars)
        yield from self._block(kernel.body)
        yield "end subroutine"

    def _entry(self) -> Iterator[str]:
        kernel, bundled = self._kernel, self._bundled()
        head = ["integer(8) :: sizes(*)", "type(c_ptr) :: arrays(*)", f"integer :: {', '.join(self._sizes)}"]
        head += ["type(grid) :: g"] if bundled else []
        body = [f"{name} = sizes({at})" for at, name in enumerate(self._sizes, 1)]
        after = []
        for at, array in enumerate(passed_arrays(kernel), 1):
            shaped = array.layout == Layout.VIEW or array.layout.is_in_file
            name = f"given{at}" if array.layout.is_in_file else array.name
            lengths = ", ".join(map(str, self._shapes[array][::-1])) if shaped else "1"
            head.append(f"{self._type(array)}, pointer, contiguous :: {name}({self._deferred(array, shaped)})")
            body.append(f"call c_f_pointer(arrays({at}), {name}, [{lengths}])")
            if array.layout.is_in_file:
                body.append(f"{array.name} = {name}")
                after.append(f"{name} = {array.name}")
            elif array in bundled:
                body.append(f"g%{name}({', '.join(['0:'] * array.rank)}) => {name}")
        call = f"call {kernel.name}({', '.join([*self._sizes, '0.7_wp', *self._dummies()])})"
        yield f"subroutine {kernel.name}_entry(sizes, arrays) bind(c)"
        yield from indented([*head, *body, "!dir$ noinline", call, *after])
        yield "end subroutine"

    def _helpers(self) -> Iterator[str]:
        for array in self._in_file:
            first = f"{array.name}({', '.join('0' * array.rank)})"
            yield f"subroutine {array.name}_stir; call note(real({first}, 8)); {first} = {first} + 1; end subroutine"

    def _type(self, array: Array) -> str:
        return f"type({array.name}_record)" if array.layout == Layout.RECORDS else TYPES[array.element]

    def _deferred(self, array: Array, shaped: bool = True) -> str:
        return ", ".join(":" * (array.rank if shaped else 1))

    def _bounds(self, array: Array) -> str:
        if array.layout == Layout.FLAT:
            return "0:*"
        if array.layout == Layout.VIEW:
            return ", ".join(["0:"] * array.rank)
        shape = self._shapes[array][:-1] if array.layout == Layout.RECORDS else self._shapes[array]
        bounds = [f"0:{length} - 1" for length in reversed(shape)]
        return ", ".join(bounds if array.layout.is_in_file or array.layout.is_local else [*bounds[:-1], "0:*"])

    def _node(self, node: Node) -> Iterator[str]:
        match node:
            case Loop():
                first, last = extreme("max", node.lower), extreme("min", tuple(bound - 1 for bound in node.upper))
                step = "" if node.step == ONE else f", {node.step}"
                span = f"{last}, {first}, -{node.step}" if node.downwards else f"{first}, {last}{step}"
                yield from [f"do {node.counter} = {span}", *self._block(node.body), "end do"]
            case Branch():
                yield from [f"if ({self._value(node.condition)}) then", *self._block(node.body)]
                if node.otherwise:
                    yield from ["else", *self._block(node.otherwise)]
                yield "end if"
            case Scope():
                arrays = [f"  {self._type(array)} :: {array.name}({self._bounds(array)})" for array in node.arrays]
                yield from ["block", *arrays, *self._block(node.body), "end block"]
            case Assignment():
                target, value = self._value(node.target), self._value(node.value)
                yield f"{target} = " + (value if node.operator == "=" else f"{target} {node.operator[0]} ({value})")
            case Let():
                yield f"{node.name} = {self._value(node.value)}"
            case Note():
                yield f"call note(real({self._value(node.value)}, 8))"
            case Stir():
                yield from ["!dir$ noinline", f"call {node.array.name}_stir"]
            case Exit():
                yield "return" if node.returns else "exit"

    def _section(self, section: Section) -> str:
        first, last = self._subscripts(section.start), self._subscripts(section.end)
        return self._element(section.start.array, [f"{first[0]}:{last[0]}", *first[1:]])

    def _cell(self, cell: Access) -> str:
        return self._element(cell.array, self._subscripts(cell))

    def _subscripts(self, cell: Access) -> list[str]:
        if cell.array.layout == Layout.FLAT:
            return [self._flat_index(cell)]
        return [str(index) for index in reversed(cell.subscripts)]

    def _element(self, array: Array, subscripts: list[str]) -> str:
        if array.layout == Layout.RECORDS:
            return f"{array.name}({', '.join(subscripts[1:])})%f{subscripts[0]}"
        text = f"{'g%' if array in self._bundled() else ''}{array.name}({', '.join(subscripts)})"
        if array.element == Element.INDEX:
            return f"int({text})" if array.read_only else text
        # Only inputs have another kind than the kernel's own.
        return text if array.element == self._kernel.element else f"real({text}, wp)"
