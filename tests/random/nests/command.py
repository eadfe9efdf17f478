"""Compile random loop nests with and without Facet, run both, and compare their output bit for bit.

The output covers the arrays, errno and the floating-point flags. A fault that Facet reports in its own work also fails.
Facet builds each program with --facet-process-unprofitable, and one in four also without.
Program number K of a run has the seed S + K, so --seed with --count 1 repeats any one of them.
"""

from __future__ import annotations

import argparse
import itertools
import math
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from pathlib import Path

from .program import FAMILIES, Recipe, generate
from .tree import Language
from .trial import ASPECTS, RUNNER, Outcome, Settings, run_trial


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def links_fortran(flang: list[str]) -> bool:
    with tempfile.TemporaryDirectory(prefix="facet-random-") as folder:
        Path(folder, "empty.f90").write_text("end\n")
        return subprocess.run([*flang, "empty.f90"], cwd=folder, capture_output=True).returncode == 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--facet", type=Path, metavar="DIR", help="the folder that holds facet-cc")
    parser.add_argument("--facet-flags", type=shlex.split, default=[], help="further flags for facet-cc")
    parser.add_argument("--clang", type=shlex.split, default="clang-22", help="the C compiler to compare with")
    parser.add_argument("--clangxx", type=shlex.split, default="clang++-22", help="the C++ compiler")
    parser.add_argument("--flang", type=shlex.split, default="flang-22", help="the Fortran compiler")
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="the first program's seed")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--count", type=positive, default=20, metavar="N", help="how many programs to test")
    length.add_argument("--minutes", type=float, metavar="M", help="test programs for this long")
    parser.add_argument("--kernels", type=positive, default=10, metavar="K", help="how many each program has")
    parser.add_argument("--only", type=int, metavar="NUMBER", help="keep only the kernel whose name ends in this")
    parser.add_argument("--language", action="append", choices=[language.value for language in Language],
                        help="use only this one; may be repeated")
    parser.add_argument("--family", action="append", choices=[family.name for family in FAMILIES], metavar="NAME",
                        help="use only this one of %(choices)s; may be repeated")
    parser.add_argument("--ignore", action="append", choices=ASPECTS, default=[],
                        help="do not compare this; may be repeated")
    parser.add_argument("--jobs", type=positive, default=1, metavar="J", help="how many programs to test at once")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", default=Path(tempfile.gettempdir(), "facet-failures"),
                        help="where failing programs go, with the commands that reproduce them")
    parser.add_argument("--min-fast-share", type=float, default=0.5, metavar="SHARE",
                        help="fail if the fast path ran in a smaller share of the passing programs' kernels")
    parser.add_argument("--time-limit", type=float, default=120, metavar="SECONDS", help="for each build and run")
    parser.add_argument("--verbose", action="store_true", help="also print the fast share of each family")
    parser.add_argument("--show", action="store_true", help="print the first program and its flags, and stop")
    options = parser.parse_args()
    if not options.show and not (options.facet and (options.facet / "facet-cc").is_file()):
        parser.error("--facet must name the folder that holds facet-cc, such as build/bin")
    if not options.language and not options.show and not links_fortran(options.flang):
        print("Fortran is left out, as flang cannot link a program")
        options.language = [Language.C.value, Language.CXX.value]
    families = [family for family in FAMILIES if family.name in (options.family or [family.name])]
    languages = [
        language
        for language in Language
        if language.value in (options.language or [language.value]) and any(language in f.languages for f in families)
    ]
    if not languages:
        parser.error("none of these families can be written in these languages")
    options.recipe = Recipe(options.kernels, families, languages, options.only)
    return options


def seeds(options: argparse.Namespace) -> Iterator[int]:
    timed = options.minutes is not None
    deadline = time.monotonic() + 60 * options.minutes if timed else math.inf
    for seed in itertools.islice(itertools.count(options.seed), None if timed else options.count):
        yield seed
        if time.monotonic() >= deadline:
            return


def outcomes(options: argparse.Namespace) -> Iterator[Outcome]:
    plain = {Language.C: options.clang, Language.CXX: options.clangxx, Language.FORTRAN: options.flang}
    with tempfile.TemporaryDirectory(prefix="facet-random-") as folder, ThreadPoolExecutor(options.jobs) as pool:
        runner = Path(folder, "runner.o")
        subprocess.run([*options.clang, "-O2", "-fPIC", "-c", RUNNER, "-o", runner], check=True)
        settings = Settings(
            plain, options.facet.absolute(), options.facet_flags, runner, options.ignore, options.time_limit,
            options.keep,
        )
        running: set[Future[Outcome]] = set()
        for seed in seeds(options):
            running.add(pool.submit(run_trial, generate(seed, options.recipe), settings))
            if len(running) == options.jobs:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (trial.result() for trial in finished)
        yield from (trial.result() for trial in as_completed(running))


def main() -> int:
    options = parse_options()
    if options.show:
        program = generate(options.seed, options.recipe)
        comment = "!" if program.language == Language.FORTRAN else "//"
        print(f"{comment} {shlex.join(program.flags + program.facet_flags[-1])}\n{program.source}", end="")
        return 0
    passed = failed = 0
    tried: Counter[str] = Counter()
    fast: Counter[str] = Counter()
    for outcome in outcomes(options):
        program = outcome.program
        if outcome.fault:
            failed += 1
            print(f"seed {program.seed}: {outcome.fault}", flush=True)
            continue
        passed += 1
        tried.update(program.kernels.values())
        fast.update(program.kernels[name] for name in outcome.fast_kernels)
    if options.verbose:
        for family in sorted(tried):
            print(f"{family}: fast in {fast[family]} of {tried[family]}")
    kernels, fast_kernels = tried.total(), fast.total()
    share = fast_kernels / kernels if kernels else 0
    too_few = share < options.min_fast_share
    verdict = f", below the {options.min_fast_share:.0%} required" if too_few else ""
    print(f"The fast path ran in {fast_kernels} of {kernels} kernels ({share:.0%}){verdict}")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or too_few else 0
