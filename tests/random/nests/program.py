"""Makes a file of kernels, their calls, and the flags to compile them with, from a seed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from . import bodies, families, forms, hazards
from .blend import blend
from .builder import Builder, weighted
from .calls import Call, Usage, choose_usage, is_table, lengths_in
from .freeform import freeform
from .render import passed_arrays
from .render_c import CRenderer
from .render_fortran import FortranRenderer
from .tree import Kernel, Language
from .values import Values


@dataclass(frozen=True)
class Family:
    build: Callable[[Builder, Values], None]
    # Those that Facet often leaves alone weigh little, so that the fast version runs in most kernels.
    weight: int
    languages: tuple[Language, ...] = tuple(Language)
    needs_reals: bool = False

    @property
    def name(self) -> str:
        return self.build.__name__


WITH_POINTERS = (Language.C, Language.CXX)
FAMILIES = [
    Family(families.perfect_contraction, 8),
    Family(families.chain_of_products, 10),
    Family(families.product_by_rows, 8),
    Family(families.matrix_and_vectors, 8),
    Family(families.convolution, 8),
    Family(families.stencil, 10),
    Family(families.substitution, 4),
    Family(families.elimination, 4),
    Family(families.factorisation, 3),
    Family(families.recurrence_in_scalars, 4),
    Family(families.recurrence_in_table, 8),
    Family(families.recurrence_in_rows, 4),
    Family(families.work_space, 4),
    Family(families.statistics, 8),
    Family(families.pointwise, 10),
    Family(freeform, 24),
    Family(blend, 14),
    Family(bodies.large_body, 8),
    Family(bodies.zones, 4),
    Family(hazards.libm_under_conditions, 8, needs_reals=True),
    Family(hazards.pairs_apart, 2, needs_reals=True),
    Family(hazards.ties_of_zeros, 3, needs_reals=True),
    Family(hazards.constants_that_fold, 3, needs_reals=True),
    Family(hazards.arrays_in_blocks, 3),
    Family(hazards.table_of_rows, 3, WITH_POINTERS),
    Family(hazards.shared_static, 3),
    Family(forms.flags_in_the_nest, 2),
    Family(forms.special_edges, 2),
    Family(forms.branch_round_a_loop, 2),
    Family(forms.loops_that_may_be_empty, 2),
    Family(forms.loops_that_end_on_data, 6),
    Family(forms.run_time_window, 3),
    Family(forms.small_local_array, 2),
    Family(forms.several_local_arrays, 2),
    Family(forms.periodic_grid, 2),
    Family(forms.call_or_exit, 2),
    Family(forms.pivots_that_may_fail, 2),
    Family(forms.one_counter, 2),
    Family(forms.walking_pointers, 2, WITH_POINTERS),
    Family(forms.running_index, 3),
    Family(forms.run_time_steps, 2),
    Family(forms.unrolled_by_hand, 2),
    Family(forms.chosen_subscripts, 2),
    Family(forms.structures, 2),
    Family(forms.least_with_its_index, 2),
    Family(forms.array_sections, 2, (Language.FORTRAN,)),
]
LANGUAGES = {Language.C: 6, Language.CXX: 2, Language.FORTRAN: 2}
TARGETS = {"-march=native": 5, "-march=x86-64-v3": 2, "": 3}
# A build without -march runs one of its versions. Those above the level that is drawn are left out, to save time.
LEVELS = {"--facet-max-x86-level=1": 4, "--facet-max-x86-level=3": 3, "--facet-max-x86-level=4": 1}
CLANG_FLAGS = {
    "-fwrapv": 0.1,
    "-fno-strict-aliasing": 0.15,
    "-g": 0.2,
    "-fPIC": 0.1,
    "-fno-math-errno": 0.15,
    "-fno-math-errno -fveclib=libmvec": 0.02,
    "-fstack-protector-strong": 0.2,
    "-fstack-clash-protection": 0.1,
    "-D_FORTIFY_SOURCE=3": 0.1,
    "-D_GLIBCXX_ASSERTIONS": 0.1,
    "-fcf-protection": 0.05,
    "-ftrivial-auto-var-init=pattern": 0.05,
    "-fzero-call-used-regs=used-gpr": 0.03,
    "-mspeculative-load-hardening": 0.02,
}
FLANG_FLAGS = {"-g": 0.2, "-fPIC": 0.1, "-fwrapv": 0.05, "-fdefault-integer-8": 0.1, "-fstack-arrays": 0.2}
FACET_FLAGS = {
    "--facet-parallel": 0.2,
    "--facet-tile-sizes=5,8,19": 0.05,
    "--facet-prefer-gangs": 0.1,
    "--facet-stmt-granularity=bb": 0.03,
    "--facet-stmt-granularity=store": 0.03,
    "--facet-stmt-granularity=scalar-indep": 0.03,
    "--facet-stmt-granularity=instruction": 0.02,
}
# The share of the programs that Facet also builds without --facet-process-unprofitable.
UNFORCED_SHARE = 0.25


@dataclass(frozen=True)
class Recipe:
    """What a run's programs are made of."""

    kernels: int
    families: list[Family]
    languages: list[Language]
    # If given, a program keeps only the kernel of this number.
    only: int | None


@dataclass(frozen=True)
class Program:
    seed: int
    language: Language
    source: str
    # The input of runner.c.
    calls: str
    # Each kernel's name and family.
    kernels: dict[str, str]
    # Those with Fortran's MERGE, which may or may not compute the operand that it does not choose.
    merging: set[str]
    flags: list[str]
    # One list for each build by Facet. The last is forced.
    facet_flags: list[list[str]]

    @property
    def has_errno(self) -> bool:
        return self.language != Language.FORTRAN and "-fno-math-errno" not in self.flags


def generate(seed: int, recipe: Recipe) -> Program:
    random = Random(seed)
    language = weighted(random, {language: LANGUAGES[language] for language in recipe.languages})
    fortran = language == Language.FORTRAN
    flags = [random.choice(["-O2", "-O3"]), *weighted(random, TARGETS).split()]
    flags += ["-ffp-contract=off", *draw_flags(random, FLANG_FLAGS)] if fortran else draw_flags(random, CLANG_FLAGS)
    facet_flags = draw_flags(random, FACET_FLAGS)
    facet_flags.append(weighted(random, LEVELS))
    builds = [facet_flags] * (random.random() < UNFORCED_SHARE) + [[*facet_flags, "--facet-process-unprofitable"]]

    kernels, lines, calls, vectors, merging = {}, [], [], False, set()
    for number in range(recipe.kernels) if recipe.only is None else [recipe.only]:
        random = Random(f"{seed} {number}")
        family = weighted(random, {family: family.weight for family in recipe.families if language in family.languages})
        builder = Builder(random, f"{family.name}_{number}", language, family.needs_reals)
        family.build(builder, Values(builder))
        kernel = builder.kernel
        usage = choose_usage(random, kernel)
        kernels[kernel.name] = family.name
        own = list((FortranRenderer if fortran else CRenderer)(kernel, usage).lines())
        lines += [*own, ""]
        if fortran and any("MERGE(" in line for line in own):
            merging.add(kernel.name)
        calls += [describe_call(kernel, usage, call) for call in usage.calls]
        vectors |= any(array.layout.is_vector for array in kernel.arrays)
    head = [] if fortran else [*["#define USES_VECTORS"] * vectors, '#include "kernel.h"', ""]
    return Program(seed, language, "\n".join(head + lines), "".join(calls), kernels, merging, flags, builds)


def draw_flags(random: Random, chances: dict[str, float]) -> list[str]:
    return [flag for flags, chance in chances.items() if random.random() < chance for flag in flags.split()]


def describe_call(kernel: Kernel, usage: Usage, call: Call) -> str:
    """One line for runner.c."""
    named = kernel.sizes + kernel.small_sizes + list(kernel.choices)
    label = [kernel.name, *(f"{name}={call.arguments[name]}" for name in named), call.palette]
    label += ["overlapping"] if call.overlap else []
    arrays, exact = passed_arrays(kernel), {name: (size, size) for name, size in call.arguments.items()}
    words = [",".join(label), f"{kernel.name}_entry", call.palette]
    words += [len(call.arguments), *call.arguments.values(), len(arrays)]
    for array in arrays:
        cells, place = call.cells[array], [-1, 0]
        if call.overlap and array == call.overlap.host:
            cells = max(cells, call.overlap.offset + call.cells[call.overlap.guest])
        if call.overlap and array == call.overlap.guest:
            place = [arrays.index(call.overlap.host), call.overlap.offset]
        rows = [call.extents[array][0], lengths_in(call, usage.shapes[array])[1]] if is_table(array) else [-1, 0]
        limit = array.limit.greatest(exact) if array.limit else 0
        words += [array.element.name, cells, *place, *rows, array.table.value, limit]
    return " ".join(map(str, words)) + "\n"
