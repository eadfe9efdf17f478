"""Makes a whole C program, and the flags to compile it with, from a seed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from . import families
from .builder import Builder, weighted
from .calls import Call, choose_usage
from .freeform import freeform
from .render import Renderer
from .tree import Kernel, Layout
from .values import Values

HARNESS = Path(__file__).resolve().parents[2] / "programs" / "Inputs" / "harness.h"
FAMILIES: dict[Callable[[Builder, Values], None], int] = {
    families.perfect_contraction: 2,
    families.chain_of_products: 3,
    families.product_by_rows: 2,
    families.matrix_and_vectors: 2,
    families.convolution: 2,
    families.stencil: 3,
    families.substitution: 1,
    families.elimination: 1,
    families.factorisation: 1,
    families.recurrence_in_scalars: 1,
    families.recurrence_in_table: 2,
    families.work_space: 1,
    families.statistics: 2,
    families.pointwise: 3,
    freeform: 9,
}
OCCASIONAL_FLAGS = {"-march=native": 0.65, "-fwrapv": 0.1, "-fno-strict-aliasing": 0.15, "-g": 0.2, "-fPIC": 0.1}
OCCASIONAL_FACET_FLAGS = {
    "--facet-parallel": 0.2,
    "--facet-tile-sizes=5,8,19": 0.05,
    "--facet-stmt-granularity=bb": 0.03,
    "--facet-stmt-granularity=store": 0.03,
    "--facet-stmt-granularity=scalar-indep": 0.03,
    "--facet-stmt-granularity=instruction": 0.02,
}


@dataclass(frozen=True)
class Program:
    seed: int
    # Prints one line for each call, which starts with the kernel's name.
    source: str
    kernels: list[str]
    flags: list[str]
    facet_flags: list[str]


def generate(seed: int, kernels: int) -> Program:
    random = Random(seed)
    names, lines, calls = [], [f'#include "{HARNESS.name}"', ""], []
    for number in range(kernels):
        family = weighted(random, FAMILIES)
        builder = Builder(random, f"{family.__name__}{number}")
        family(builder, Values(builder))
        usage = choose_usage(random, builder.kernel)
        names.append(builder.kernel.name)
        lines += [*Renderer(builder.kernel, usage).function(), ""]
        calls += [line for call in usage.calls for line in render_call(builder.kernel, call)]
    lines += ["SETUP int main(void) {", "  void *host;", *calls, "}", ""]
    flags = [random.choice(["-O2", "-O3"]), *draw_flags(random, OCCASIONAL_FLAGS)]
    return Program(seed, "\n".join(lines), names, flags, draw_flags(random, OCCASIONAL_FACET_FLAGS))


def draw_flags(random: Random, chances: dict[str, float]) -> list[str]:
    return [flag for flag, chance in chances.items() if random.random() < chance]


def render_call(kernel: Kernel, call: Call) -> Iterator[str]:
    pointers = {array: f"allocate({array.element.name}, {cells})" for array, cells in call.cells.items()}
    steps = []
    for array in kernel.arrays:
        if array.layout == Layout.GLOBAL:
            del pointers[array]
            steps.append(f"adopt({array.element.name}, {array.name}, {call.cells[array]})")
    if overlap := call.overlap:
        cells = max(call.cells[overlap.host], overlap.offset + call.cells[overlap.guest])
        steps.append(f"host = allocate({overlap.host.element.name}, {cells})")
        pointers[overlap.host] = "host"
        pointers[overlap.guest] = f"(void *)(({overlap.host.element.value} *)host + {overlap.offset})"
    alpha = "0.7" if kernel.element.is_real else "5"
    steps.append(f"{kernel.name}({', '.join([*map(str, call.arguments.values()), alpha, *pointers.values()])})")
    sizes = " ".join(f"{name}={call.arguments[name]}" for name in kernel.sizes + kernel.small_sizes)
    label = f"{kernel.name} {sizes}{' overlapping' if call.overlap else ''}"
    for side in ("AtEnd", "AtStart"):
        yield f'  TRY_AT({side}, "{label}", {", ".join(steps)});'
