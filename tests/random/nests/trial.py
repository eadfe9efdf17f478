"""Builds one program with and without Facet, runs both, and compares what they print.

Where they differ, the plain compiler builds it in more ways. It is free in what those disagree on.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .program import Program
from .tree import Language

HEADER, RUNNER = (Path(__file__).resolve().with_name(name) for name in ("kernel.h", "runner.c"))
WRAPPERS = {Language.C: "facet-cc", Language.CXX: "facet-c++", Language.FORTRAN: "facet-fortran"}
FAST_PATH_RAN = re.compile(r"^facet-trace: (\w+):\d+: fast [1-9]", re.MULTILINE)
OWN_FAULT = re.compile(r"^.*fault in its own work.*$", re.MULTILINE)
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
# What runner.c prints for each call.
FLAGS = ["invalid", "divide-by-zero", "overflow", "underflow"]
ASPECTS = ["values", "signs", "errno", *FLAGS, "strays"]
UNVECTORISED = ["-fno-vectorize", "-fno-slp-vectorize"]

# For each call, the value of each aspect.
Results = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Settings:
    plain: dict[Language, list[str]]
    facet: Path
    facet_flags: list[str]
    # runner.c, compiled.
    runner: Path
    ignored: list[str]
    seconds: float
    keep: Path


@dataclass(frozen=True)
class Outcome:
    program: Program
    fast_kernels: set[str] = field(default_factory=set)
    fault: str | None = None


class Fault(Exception):
    """What went wrong, in one line, and the details."""

    def __init__(self, summary: str, details: str = "") -> None:
        super().__init__(summary)
        self.details = details


@dataclass(frozen=True)
class Run:
    results: Results
    # How it failed, if it did.
    status: str | None
    errors: str


class Workspace:
    """A folder that holds one program, and the commands that were run there."""

    def __init__(self, folder: Path, program: Program, settings: Settings) -> None:
        self._folder, self._program, self._settings = folder, program, settings
        self._source = f"program.{program.language.value}"
        self._commands: list[str] = []
        (folder / self._source).write_text(program.source)
        (folder / "calls").write_text(program.calls)
        shutil.copy(HEADER, folder)
        shutil.copy(settings.runner, folder)

    def run_plain(self, name: str, flags: list[str]) -> Results:
        run = self.run(name, [*self._settings.plain[self._program.language], *flags])
        if run.status or not run.results:
            raise Fault(f"the {name} program {run.status or 'printed nothing'}", run.errors)
        return run.results

    def run(self, name: str, compiler: list[str]) -> Run:
        command = [*compiler, "-w", self._source, self._settings.runner.name, "-rdynamic", "-lm", "-o", name]
        self._commands.append(f"{shlex.join(command)} 2> {name}.log || {{ cat {name}.log; exit 1; }}")
        status, _, errors = self._execute(command, "")
        if status:
            raise Fault(f"the {name} compiler {status}", errors)
        if remark := OWN_FAULT.search(errors):
            self._commands.append(f"if grep 'fault in its own work' {name}.log; then exit 1; fi")
            raise Fault(remark[0], errors)
        self._commands.append(f"./{name} < calls > {name}.out")
        status, printed, errors = self._execute([f"./{name}"], self._program.calls)
        lines = (line.partition(": ") for line in printed.splitlines())
        # The number tells apart calls that have the same sizes.
        results = {
            f"{call} (line {number})": dict(pair.partition("=")[::2] for pair in aspects.split())
            for number, (call, _, aspects) in enumerate(lines, 1)
        }
        return Run(results, status, errors)

    def _execute(self, command: list[str], given: str) -> tuple[str | None, str, str]:
        """Gives how the command failed, if it did, with its stdout and its stderr."""
        try:
            # In a group of its own, so that a time-out also ends the compiler's children.
            process = subprocess.Popen(
                command, cwd=self._folder, env=os.environ | THREADS, start_new_session=True, text=True,
                errors="replace", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            )
        except OSError as error:
            return f"could not start: {error}", "", ""
        try:
            printed, errors = process.communicate(given, timeout=self._settings.seconds)
            status = f"ended with status {process.returncode}" if process.returncode else None
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            printed, errors = process.communicate()
            status = f"took more than {self._settings.seconds:g} s"
        return status, printed, errors

    def keep(self, folder: Path, fault: Fault) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in (self._source, "calls", HEADER.name, self._settings.runner.name):
            shutil.copy(self._folder / name, folder)
        (folder / "fault.txt").write_text(f"{fault}\n{fault.details}\n")
        exports = " ".join(f"{name}={value}" for name, value in THREADS.items())
        header = ["#!/bin/sh", "set -ex", 'cd "$(dirname "$0")"', f"export {exports}"]
        script = folder / "reproduce"
        script.write_text("\n".join([*header, *self._commands, "diff plain.out facet.out", ""]))
        script.chmod(0o755)


class Reference:
    """What the plain compiler gives."""

    def __init__(self, program: Program, workspace: Workspace) -> None:
        self._flags, self._merging, self._workspace = program.flags, program.merging, workspace
        self.results = workspace.run_plain("plain", program.flags)
        level = "-O3" if "-O2" in self._flags else "-O2"
        self._variants = {"scalar": UNVECTORISED, "other-level": [level], "other-level-scalar": [level, *UNVECTORISED]}
        self._built: dict[str, Results] = {}

    def _found_by(self, name: str, flags: list[str]) -> Results:
        if name not in self._built:
            self._built[name] = self._workspace.run_plain(name, self._flags + flags)
        return self._built[name]

    def allows(self, call: str, aspect: str, found: str) -> bool:
        wanted = self.results[call][aspect]
        if found == wanted:
            return True
        # The optimiser raises flags that the source does not, by computing both sides of a test. Facet need not.
        is_unraised = aspect in FLAGS and found == "0"
        if is_unraised and call.partition(",")[0] in self._merging:
            return True
        # Where it moves a call out of a test, errno depends on the order of calls that the source never makes.
        if aspect == "errno" and self._found_by("unoptimised", ["-O0"])[call][aspect] != wanted:
            return True
        # It also drops values that are never used, with their flags.
        variants = ({"unoptimised": ["-O0"]} if aspect in FLAGS else {}) | self._variants
        others = (self._found_by(name, flags)[call][aspect] for name, flags in variants.items())
        # Each zero may have either sign, so their hash may be a new one. Values must be those of some build.
        return any(other != wanted for other in others) if aspect == "signs" else found in others


def differences(reference: Reference, run: Run, aspects: list[str]) -> Iterator[tuple[str, str]]:
    """Gives each call that differs, and how."""
    for call, wanted in reference.results.items():
        if call not in run.results:
            yield call, run.status or "no output"
            return
        found = run.results[call]
        wrong = [aspect for aspect in aspects if not reference.allows(call, aspect, found[aspect])]
        if wrong:
            yield call, "; ".join(f"{aspect} {found[aspect]}, not {wanted[aspect]}" for aspect in wrong)


def compare(program: Program, settings: Settings, workspace: Workspace) -> set[str]:
    """Gives the kernels whose fast path ran."""
    reference = Reference(program, workspace)
    aspects = [aspect for aspect in ASPECTS if aspect not in settings.ignored + ["errno"] * (not program.has_errno)]
    compiler = [str(settings.facet / WRAPPERS[program.language]), "--facet-trace", "-Rpass-missed=facet"]
    for flags in program.facet_flags:
        run = workspace.run("facet", [*compiler, *settings.facet_flags, *flags, *program.flags])
        if found := [f"{call}: {how}" for call, how in differences(reference, run, aspects)]:
            raise Fault(found[0], "\n".join([*found[1:], run.errors]))
        if run.status:
            raise Fault(f"the facet program {run.status}", run.errors)
    return set(FAST_PATH_RAN.findall(run.errors)) & set(program.kernels)


def run_trial(program: Program, settings: Settings) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="facet-random-") as folder:
        workspace = Workspace(Path(folder), program, settings)
        try:
            return Outcome(program, compare(program, settings, workspace))
        except Fault as fault:
            kept = settings.keep / f"seed-{program.seed}"
            workspace.keep(kept, fault)
            return Outcome(program, fault=f"{fault}; kept in {kept}")
