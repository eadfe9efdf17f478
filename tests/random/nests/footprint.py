"""Upper bounds on the work that a call does and on the subscripts that it uses, by interval arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .affine import Ranges
from .tree import Access, Array, Assignment, Branch, Kernel, Let, Loop, Node, Note, Pointer, Scope, accesses


@dataclass
class Footprint:
    # One more than the largest subscript in each dimension; zeros if the array is not reached.
    extents: dict[Array, list[int]]
    work: int = 0

    def add_block(self, block: list[Node], ranges: Ranges, repeats: int) -> None:
        for node in block:
            self.work += repeats
            if isinstance(node, Loop):
                least = max(bound.least(ranges) for bound in node.lower)
                end = min(bound.greatest(ranges) for bound in node.upper)
                if least < end:
                    self.add_block(node.body, {**ranges, node.counter: (least, end - 1)}, repeats * (end - least))
            elif isinstance(node, Branch):
                self.add_cells(accesses(node.condition), ranges)
                self.add_block(node.body, ranges, repeats)
                self.add_block(node.otherwise, ranges, repeats)
            elif isinstance(node, Scope):
                self.add_block(node.body, ranges, repeats)
            elif isinstance(node, Let):
                self.add_cells(accesses(node.value), ranges)
                ranges = {**ranges, node.name: node.span(ranges)}
            elif isinstance(node, Pointer):
                self.add_cells(accesses(node.section), ranges)
            elif isinstance(node, Note):
                self.add_cells(accesses(node.value), ranges)
            elif isinstance(node, Assignment):
                self.add_cells([*accesses(node.target), *accesses(node.value)], ranges)

    def add_cells(self, cells: Iterable[Access], ranges: Ranges) -> None:
        for cell in cells:
            extents = self.extents[cell.array]
            extents[:] = [max(extent, index.greatest(ranges) + 1) for extent, index in zip(extents, cell.subscripts)]


def measure(kernel: Kernel, sizes: Mapping[str, int]) -> Footprint:
    footprint = Footprint({array: [0] * array.rank for array in kernel.arrays})
    footprint.add_block(kernel.body, {name: (size, size) for name, size in sizes.items()}, 1)
    return footprint
