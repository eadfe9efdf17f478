"""Build a program with and without Facet, run both, and fail unless they print the same.

Further arguments are compiler flags; those that start with --facet- go to Facet alone.
For FileCheck, this prints what Facet's program wrote to stderr, with the trace summed per function:

    @product ran fast only (fast 4, original 0)
    @solve ran fast and original (fast 2, original 2)
    outside: @shift ran original only (fast 0, original 2)

With --cases, the programs run once for each case, given as their argument, and it starts each line.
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
from collections import Counter
from pathlib import Path

TRACE_LINE = re.compile(r"facet-trace: (.+):\d+: fast (\d+), original (\d+)")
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
    execute([*compiler, str(source), *flags, "-lm", "-o", program])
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


def summarise(stderr: str) -> list[str]:
    fast: Counter[str] = Counter()
    original: Counter[str] = Counter()
    lines = []
    for line in stderr.splitlines():
        if match := TRACE_LINE.fullmatch(line):
            fast[match[1]] += int(match[2])
            original[match[1]] += int(match[3])
        else:
            lines.append(line)
    return lines + [
        f"@{name} ran {paths_taken(fast[name], original[name])} (fast {fast[name]}, original {original[name]})"
        for name in sorted(fast)
    ]


def compare(options: argparse.Namespace, flags: list[str]) -> None:
    source: Path = options.source
    plain_compiler = {".c": options.clang, ".cpp": options.clangxx, ".f90": options.flang}[source.suffix]
    plain_flags = [flag for flag in flags if not flag.startswith("--facet-")]
    plain = build(plain_compiler, source, plain_flags, f"{options.output}.plain")
    cases = [[case] for case in options.cases.split(",")] if options.cases else [[]]
    expected = [execute([*options.emulator, plain, *case]).stdout for case in cases]
    for number, setup in enumerate(options.setup or [[]]):
        compiler = [str(options.bin / WRAPPERS[source.suffix]), *setup]
        program = build(compiler, source, flags, f"{options.output}.facet{number}")
        for case, wanted in zip(cases, expected):
            done = execute([*options.emulator, program, *case])
            require_same(wanted, done.stdout, f"{shlex.join(done.args)}, built by {shlex.join(compiler + flags)}")
            for line in summarise(done.stderr):
                print(": ".join([*case, line]))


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
    parser.add_argument("--setup", type=shlex.split, action="append", help="flags for one of several builds by Facet")
    try:
        compare(*parser.parse_known_args())
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
