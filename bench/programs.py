"""Builds a kernel with the harness, and runs it."""

from __future__ import annotations

import resource
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PLAIN = {".c": "clang-22", ".cpp": "clang++-22", ".f90": "flang-22"}
FACET = {".c": "facet-cc", ".cpp": "facet-c++", ".f90": "facet-fortran"}
# flang otherwise lets the back end fuse multiplies at will, and then no result is the exact one.
LANGUAGE_FLAGS: dict[str, list[str]] = {".c": [], ".cpp": ["-std=c++20"], ".f90": ["-ffp-contract=off"]}
TIME_LIMIT = 120


class Failure(Exception):
    """A compiler or a kernel did not finish normally."""


@dataclass
class Build:
    program: Path
    compile_seconds: float
    seconds: float = float("inf")
    digest: str = ""


def call(command: list[str], cwd: Path) -> str:
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=TIME_LIMIT)
    except (subprocess.TimeoutExpired, OSError) as error:
        raise Failure(str(error)) from error
    if done.returncode:
        raise Failure(f"{shlex.join(command)}: exit {done.returncode}: {done.stderr.strip()[:300]}")
    return done.stdout


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(source: Path, compiler: list[str], libraries: list[str], program: Path) -> Build:
    flags = [*LANGUAGE_FLAGS[source.suffix], f"-I{HERE}"]
    before = child_cpu_seconds()
    call([*compiler, *flags, "-c", str(source), "-o", f"{program}.o"], program.parent)
    compile_seconds = child_cpu_seconds() - before
    call([*compiler, f"{program}.o", "harness.o", "-lm", *libraries, "-o", str(program)], program.parent)
    return Build(program, compile_seconds)


def execute(built: Build, *arguments: str) -> str:
    seconds, built.digest = call([str(built.program), *arguments], built.program.parent).split()
    built.seconds = min(built.seconds, float(seconds))
    return built.digest


def build_harness(work: Path) -> None:
    call([PLAIN[".c"], "-O2", "-c", str(HERE / "harness.c")], work)
