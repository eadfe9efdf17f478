"""Builds one program with and without Facet, runs both, and compares what they print."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from .program import HARNESS, Program

FAST_PATH_RAN = re.compile(r"^facet-trace: (\w+):\d+: fast [1-9]", re.MULTILINE)
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}


@dataclass(frozen=True)
class Settings:
    plain: list[str]
    facet: list[str]
    seconds: float
    keep: Path


@dataclass(frozen=True)
class Outcome:
    program: Program
    fast_kernels: int = 0
    fault: str | None = None


class Fault(Exception):
    """What went wrong, in one line, and the details."""

    def __init__(self, summary: str, details: str = "") -> None:
        super().__init__(summary)
        self.details = details


class Workspace:
    """A folder that holds one program, and the commands that were run there."""

    def __init__(self, folder: Path, program: Program, seconds: float) -> None:
        self._folder = folder
        self._seconds = seconds
        self._commands: list[str] = []
        (folder / "program.c").write_text(program.source)
        shutil.copy(HARNESS, folder)

    def build(self, compiler: list[str], name: str) -> None:
        status, _, errors = self.execute([*compiler, "program.c", "-lm", "-o", name], f"{name}.log")
        if status:
            raise Fault(f"the {name} compiler {status}", errors)

    def execute(self, command: list[str], output: str) -> tuple[str | None, str, str]:
        """Gives how the command failed, if it did, with its stdout and its stderr."""
        self._commands.append(f"{shlex.join(command)} > {output}")
        try:
            # In a group of its own, so that a time-out also ends the compiler's children.
            process = subprocess.Popen(
                command, cwd=self._folder, env=os.environ | THREADS, start_new_session=True, text=True,
                errors="replace", stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            )
        except OSError as error:
            return f"could not start: {error}", "", ""
        try:
            printed, errors = process.communicate(timeout=self._seconds)
            status = f"ended with status {process.returncode}" if process.returncode else None
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            printed, errors = process.communicate()
            status = f"took more than {self._seconds:g} s"
        return status, printed, errors

    def keep(self, folder: Path, fault: Fault) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("program.c", HARNESS.name):
            shutil.copy(self._folder / name, folder)
        (folder / "fault.txt").write_text(f"{fault}\n{fault.details}\n")
        exports = " ".join(f"{name}={value}" for name, value in THREADS.items())
        header = ["#!/bin/sh", "set -ex", 'cd "$(dirname "$0")"', f"export {exports}"]
        script = folder / "reproduce"
        script.write_text("\n".join([*header, *self._commands, "diff plain.out facet.out", ""]))
        script.chmod(0o755)


def compare(program: Program, settings: Settings, workspace: Workspace) -> int:
    """Gives the number of kernels whose fast path ran."""
    workspace.build([*settings.plain, *program.flags], "plain")
    status, expected, errors = workspace.execute(["./plain"], "plain.out")
    if status or not expected:
        raise Fault(f"the plain program {status or 'printed nothing'}", errors)
    for forcing in ([], ["--facet-process-unprofitable"]):
        workspace.build([*settings.facet, "--facet-trace", *forcing, *program.facet_flags, *program.flags], "facet")
        status, found, errors = workspace.execute(["./facet"], "facet.out")
        for wanted, got in zip_longest(expected.splitlines(), found.splitlines(), fillvalue=""):
            if wanted != got:
                call = wanted.partition(":")[0]
                raise Fault(f"{call}: {status or 'different output'}", f"plain: {wanted}\nFacet: {got}\n{errors}")
        if status:
            raise Fault(f"the facet program {status}", errors)
    return len(set(FAST_PATH_RAN.findall(errors)) & set(program.kernels))


def run_trial(program: Program, settings: Settings) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="facet-random-") as folder:
        workspace = Workspace(Path(folder), program, settings.seconds)
        try:
            return Outcome(program, compare(program, settings, workspace))
        except Fault as fault:
            kept = settings.keep / f"seed-{program.seed}"
            workspace.keep(kept, fault)
            return Outcome(program, fault=f"{fault}; kept in {kept}")
