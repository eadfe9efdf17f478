"""Build a program with and without Facet, run both, and fail unless they print the same.

Further arguments are compiler flags; those that start with --facet- go to Facet alone.
For FileCheck, this prints what Facet's program wrote to stderr, with the trace summed per function:

    @product ran fast only (fast 4, original 0)
    @solve ran fast and original (fast 2, original 2)
    @step convoy ran fast only (fast 2, original 0)
    outside: @shift ran original only (fast 0, original 2)

With --cases, the programs run once for each case, given as their argument, and it starts each line.

Facet builds the program once for each --setup and --judge. With the latter, stderr must be the same too, and
every KERNEL of the source gets one line instead, which has a verdict for each such build:

    @product forced: fast only; threads: fast only.
    @chase forced: not transformed; threads: not transformed.

Any remark in which Facet reports a fault of its own is a failure.
"""

from __future__ import annotations

import argparse
import difflib
import itertools
import os
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

TRACE_LINE = re.compile(r"facet-trace: (.+):\d+( convoy| scout|): fast (\d+), original (\d+)")
# A kernel's name: in its definition, as the first argument of a macro that defines it, or in Fortran.
KERNEL = re.compile(r"^KERNEL [^(]*?(\w+)\(|^[A-Z_]+\((\w+),|^ *subroutine (\w+)\(.*! KERNEL$", re.MULTILINE)
ANY_TRACE = re.compile(r"^facet-trace: .*\n", re.MULTILINE)
OWN_FAULT = re.compile(r"^.*fault in its own work.*$", re.MULTILINE)
WRAPPERS = {".c": "facet-cc", ".cpp": "facet-c++", ".f90": "facet-fortran"}
# Three threads divide few trip counts evenly; passive ones don't spin on a machine with fewer cores.
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
HANG_SECONDS = 300
SHOWN_DIFF_LINES = 20


class Failure(Exception):
    """A build or a run went wrong, or the outputs differ."""


def execute(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=HANG_SECONDS, env=os.environ | THREADS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{shlex.join(command)}\n{error}") from error
    if done.returncode != 0:
        last = "".join(done.stdout.splitlines(keepends=True)[-1:])
        raise Failure(f"exit status {done.returncode}: {shlex.join(command)}\n{last}{done.stderr}")
    return done


def build(compiler: list[str], source: Path, flags: list[str], program: str) -> str:
    done = execute([*compiler, str(source), *flags, "-lm", "-o", program])
    if faults := OWN_FAULT.findall(done.stderr):
        raise Failure("\n".join([shlex.join(done.args), *faults]))
    return os.path.abspath(program)


def require_same(expected: str, found: str, what: str) -> None:
    if not expected:
        raise Failure(f"nothing to compare: no output from {what}")
    if found != expected:
        diff = difflib.unified_diff(expected.splitlines(), found.splitlines(), "plain", "Facet", n=0, lineterm="")
        raise Failure("\n".join([f"different output from {what}", *itertools.islice(diff, SHOWN_DIFF_LINES)]))


def paths_taken(fast: int, original: int) -> str:
    if fast:
        return "fast and original" if original else "fast only"
    return "original only" if original else "nothing"


@dataclass
class Trace:
    """What a program wrote to stderr: how often each function took either path, and the other lines."""

    fast: Counter[str] = field(default_factory=Counter)
    original: Counter[str] = field(default_factory=Counter)
    others: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, stderr: str) -> Trace:
        trace = cls()
        for line in stderr.splitlines():
            if match := TRACE_LINE.fullmatch(line):
                trace.fast[match[1] + match[2]] += int(match[3])
                trace.original[match[1] + match[2]] += int(match[4])
            else:
                trace.others.append(line)
        return trace

    def summary(self) -> list[str]:
        counts = [(name, self.fast[name], self.original[name]) for name in sorted(self.fast)]
        return self.others + [
            f"@{name} ran {paths_taken(fast, original)} (fast {fast}, original {original})"
            for name, fast, original in counts
        ]

    def verdicts(self, kernels: list[str]) -> dict[str, str]:
        """For the kernels, and for any other function with a transformed nest."""
        fast: Counter[str] = Counter()
        original: Counter[str] = Counter()
        for symbol in (name for name in self.fast if not name.endswith((" convoy", " scout"))):
            name = next((kernel for kernel in kernels if is_symbol_of(kernel, symbol)), symbol)
            fast[name] += self.fast[symbol]
            original[name] += self.original[symbol]
        taken = {name: paths_taken(fast[name], original[name]) for name in fast}
        return dict.fromkeys(kernels, "not transformed") | taken


def is_symbol_of(function: str, symbol: str) -> bool:
    """In C, C++ or Fortran."""
    return re.fullmatch(rf"(.*::)?{function}(<.*>)?", symbol) is not None


def traced_build(text: str) -> tuple[str, list[str]]:
    name, _, flags = text.partition(":")
    return name, ["--facet-trace", *shlex.split(flags)]


def compare(options: argparse.Namespace, flags: list[str]) -> None:
    source: Path = options.source
    plain_compiler = {".c": options.clang, ".cpp": options.clangxx, ".f90": options.flang}[source.suffix]
    plain_flags = [flag for flag in flags if not flag.startswith("--facet-")]
    plain = build(plain_compiler, source, plain_flags, f"{options.output}.plain")
    cases = [(case,) for case in options.cases.split(",")] if options.cases else [()]
    expected = {case: execute([*options.emulator, plain, *case]) for case in cases}
    kernels = ["".join(names) for names in KERNEL.findall(source.read_text(errors="replace"))]
    verdicts: dict[tuple[str, ...], list[str]] = defaultdict(list)
    builds = [("", setup) for setup in options.setup] + options.judge
    for number, (name, setup) in enumerate(builds or [("", [])]):
        compiler = [str(options.bin / WRAPPERS[source.suffix]), "-Rpass-missed=facet", *setup]
        program = build(compiler, source, flags, f"{options.output}.facet{number}")
        for case, wanted in expected.items():
            done = execute([*options.emulator, program, *case])
            what = f"{shlex.join(done.args)}, built by {shlex.join(compiler + flags)}"
            require_same(wanted.stdout, done.stdout, what)
            trace = Trace.parse(done.stderr)
            if not options.judge:
                for line in trace.summary():
                    print(": ".join([*case, line]))
                continue
            require_same(wanted.stdout + wanted.stderr, done.stdout + ANY_TRACE.sub("", done.stderr), what)
            if name:
                for kernel, verdict in trace.verdicts(kernels).items():
                    verdicts[(*case, f"@{kernel}")].append(f"{name}: {verdict}")
    for subject, found in sorted(verdicts.items()):
        print(f"{': '.join(subject)} {'; '.join(found)}.")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path, help="the start of the paths of the programs to build")
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds facet-cc")
    parser.add_argument("--clang", type=shlex.split, default="clang-22")
    parser.add_argument("--clangxx", type=shlex.split, default="clang++-22")
    parser.add_argument("--flang", type=shlex.split, default="flang-22")
    parser.add_argument("--emulator", type=shlex.split, default=[], help="what runs the programs, if not the host")
    parser.add_argument("--cases", help="the names of the cases to run, with commas between")
    parser.add_argument("--setup", type=shlex.split, action="append", default=[], help="flags for one build by Facet")
    parser.add_argument("--judge", type=traced_build, action="append", default=[], help="NAME:FLAGS of one build")
    try:
        compare(*parser.parse_known_args())
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
