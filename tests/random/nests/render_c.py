"""Writes a kernel in C or C++, for a file that includes kernel.h."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .affine import ZERO, Affine
from .render import ONE, Renderer, indented, passed_arrays
from .tree import (
    FIELDS, Access, Array, Assignment, Branch, Element, Exit, Layout, Let, Loop, Node, Note, Pointer, Scope,
    Section, Stir, Table,
)


def brackets(lengths: list[int | str]) -> str:
    return "".join(f"[{length}]" for length in lengths)


def cell_type(array: Array) -> str:
    return f"const {array.element.value}" if array.read_only else array.element.value


class CRenderer(Renderer):
    def lines(self) -> Iterator[str]:
        suffix = "f" if self._kernel.element == Element.F32 else ""
        for line in [*self._file_scope(), *self._function(), *self._entry()]:
            yield line.replace("#", suffix).replace("CELL(", f"({self._kernel.element.value})(")

    def _file_scope(self) -> Iterator[str]:
        for array in self._in_file:
            name, first = array.name, array.name + "[0]" * array.rank
            linkage = "static " if array.layout == Layout.STATIC else ""
            yield f"{linkage}{array.element.value} {name}{brackets(self._shapes[array])};"
            yield f"HELPER void {name}_stir(void) {{ note({first}); {first} += 1; }}"
        for array in self._parameters:
            if array.layout == Layout.RECORDS:
                fields = ", ".join(f"f{at}" for at in range(FIELDS))
                yield f"typedef struct {{ {array.element.value} {fields}; }} {self._record(array)};"
        if self._bundled():
            components = [self._declaration(array, "") for array in self._bundled()]
            components += [f"{self._kernel.index.size} {name}" for name in self._sizes]
            yield f"struct {self._kernel.name}_grid {{ {'; '.join(components)}; }};"

    def _bundled(self) -> list[Array]:
        fit = (Layout.FLAT, Layout.ROWS, Layout.RECORDS, Layout.VIEW)
        arrays = [array for array in self._parameters if array.layout in fit]
        return arrays if self._kernel.bundled else []

    def _function(self) -> Iterator[str]:
        kernel, bundled = self._kernel, self._bundled()
        restrict = "__restrict " if kernel.restrict else ""
        parameters = [f"{kernel.index.size} {name}" for name in self._sizes]
        parameters.append(f"{kernel.element.value} alpha")
        parameters += [self._declaration(array, restrict) for array in self._parameters if array not in bundled]
        parameters += [f"struct {kernel.name}_grid *g"] if bundled else []
        yield f"KERNEL void {kernel.name}({', '.join(parameters)}) {{"
        yield from (f"  {kernel.element.value} {scalar} = alpha;" for scalar in kernel.scalars)
        component = re.compile(rf"\b({'|'.join(self._sizes + [array.name for array in bundled])})\b")
        for line in self._block(kernel.body):
            yield component.sub(r"g->\1", line) if bundled else line
        yield "}"

    def _entry(self) -> Iterator[str]:
        kernel, bundled = self._kernel, self._bundled()
        given = {array: f"arrays[{at}]" for at, array in enumerate(passed_arrays(kernel))}
        body = [f"{kernel.index.size} {name} = sizes[{at}];" for at, name in enumerate(self._sizes)]
        after = []
        for array, cells in given.items():
            name = array.name
            if array.layout.is_in_file:
                body.append(f"memcpy({name}, {cells}, sizeof {name});")
                after.append(f"memcpy({cells}, {name}, sizeof {name});")
            elif array.layout.is_vector:
                ended = str(array.table == Table.ENDED).lower()
                body.append(f"RowsOf<{array.element.value}> {name}({cells}, {self._shapes[array][1]}, {ended});")
            elif array.layout == Layout.VIEW:
                lengths = ", ".join(f"(long){length}" for length in self._shapes[array])
                body.append(f"{self._declaration(array, '')} = {{ANY({cells}), {{{lengths}}}}};")
            else:
                body.append(f"{self._declaration(array, '')} = ANY({cells});")
        arguments = [*self._sizes, "0.7" if kernel.element.is_real else "5"]
        arguments += [array.name for array in self._parameters if array not in bundled]
        if bundled:
            body.append(f"struct {kernel.name}_grid g = {{{', '.join([a.name for a in bundled] + self._sizes)}}};")
            arguments.append("&g")
        yield f"ENTRY void {kernel.name}_entry(const long *sizes, void **arrays) {{"
        yield from indented([*body, f"CALL({kernel.name}({', '.join(arguments)}));", *after])
        yield "}"

    def _record(self, array: Array) -> str:
        return f"{self._kernel.name}_{array.name}_record"

    def _declaration(self, array: Array, restrict: str) -> str:
        element, name = cell_type(array), array.name
        if array.layout.is_vector:
            return f"{'const ' if array.read_only else ''}Rows<{array.element.value}> &{name}"
        if array.layout == Layout.VIEW:
            return f"View<{element}, {array.rank}> {name}"
        if array.layout == Layout.ROWS:
            return f"{element} *const *{restrict}{name}"
        if array.layout == Layout.RECORDS:
            return f"{self._record(array)} *{restrict}{name}"
        if array.layout == Layout.FLAT or array.rank == 1:
            return f"{element} *{restrict}{name}"
        return f"{element} (*{restrict}{name}){brackets(self._shapes[array][1:])}"

    def _node(self, node: Node) -> Iterator[str]:
        match node:
            case Loop():
                yield self._downwards(node) if node.downwards else self._upwards(node)
                yield from [*self._block(node.body), "}"]
            case Branch():
                yield from [f"if ({self._value(node.condition)}) {{", *self._block(node.body)]
                if node.otherwise:
                    yield from ["} else {", *self._block(node.otherwise)]
                yield "}"
            case Scope():
                arrays = [f"  {a.element.value} {a.name}{brackets(self._shapes[a])};" for a in node.arrays]
                yield from ["{", *arrays, *self._block(node.body), "}"]
            case Assignment(target=Section() as target):
                function = "memcpy" if isinstance(node.value, Section) else "memset"
                size = f"{target.length.operand()} * sizeof({target.start.array.element.value})"
                yield f"{function}({self._value(target)}, {self._value(node.value)}, {size});"
            case Assignment():
                yield f"{self._value(node.target)} {node.operator} {self._value(node.value)};"
            case Let():
                yield f"{self._kernel.index.size} {node.name} = {self._value(node.value)};"
            case Pointer():
                yield f"{cell_type(node.section.start.array)} *{node.name} = {self._value(node.section)};"
            case Note():
                yield f"note({self._value(node.value)});"
            case Stir():
                yield f"{node.array.name}_stir();"
            case Exit():
                yield "return;" if node.returns else "break;"

    def _upwards(self, loop: Loop) -> str:
        i = loop.counter
        advance = f"{i}++" if loop.step == ONE else f"{i} += {loop.step}"
        start = self._extreme("MAX", loop.lower)
        return f"for ({self._kernel.index.counter} {i} = {start}; {self._upward_test(loop)}; {advance}) {{"

    def _upward_test(self, loop: Loop) -> str:
        i, end = loop.counter, loop.upper[0]
        if loop.until:
            row = f"{loop.until.name}[{i}]"
            return f"{i} < far && " + (f"!{row}.empty()" if loop.until.layout.is_vector else row)
        if len(loop.upper) > 1:
            return f"{i} < {self._extreme('MIN', loop.upper)}"
        added, subtracted = end.split()
        # Only a loop that can't start past its end may test for equality.
        from_zero = loop.lower == (ZERO,) and subtracted == ZERO and loop.step == ONE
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
        if step == ONE:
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

    def _section(self, section: Section) -> str:
        return f"&{self._cell(section.start)}"

    def _cell(self, cell: Access) -> str:
        name, layout = cell.array.name, cell.array.layout
        if layout == Layout.FLAT:
            return f"{name}[{self._flat_index(cell)}]"
        if layout == Layout.RECORDS:
            return f"{name}[{self._flat_index(cell)}].f{cell.subscripts[-1]}"
        if layout == Layout.VIEW:
            return f"{name}({', '.join(map(str, cell.subscripts))})"
        if layout == Layout.CHECKED_VECTORS:
            return f"{name}[{cell.subscripts[0]}].at({cell.subscripts[1]})"
        return name + "".join(f"[{index}]" for index in cell.subscripts)
