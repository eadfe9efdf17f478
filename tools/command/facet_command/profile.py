"""Run a program, and rank its loop nests by their share of the CPU time.

Build it with -g --facet-trace. Its threads and the processes that it starts count too.
"""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import report
from .nests import Report
from .samples import SUFFIX, profile_of
from .toolchain import BIN, Failure

SAMPLER = BIN.parent / "lib" / "facet" / "sampler.so"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = ("%(prog)s [--html | --json] [-o OUTPUT] {-- COMMAND | --from FOLDER}\n"
                    "       %(prog)s --save FOLDER -- COMMAND")
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument("--save", type=Path, metavar="FOLDER",
                       help="only add one file for each process to this folder, as under mpirun")
    stage.add_argument("--from", dest="saved", type=Path, metavar="FOLDER", help="show what --save has written")
    report.add_forms(parser)


def sample(command: list[str], folder: Path, spare_output: bool) -> int:
    """Runs the command, and returns its status as a shell would."""
    if not SAMPLER.is_file():
        raise Failure(f"{SAMPLER} is missing; install Facet again")
    environment = {**os.environ, "FACET_PROFILE_FOLDER": str(folder.absolute())}
    preload = str(SAMPLER)
    # LD_PRELOAD has no way to quote a blank.
    if " " in preload:
        preload = SAMPLER.name
        environment["LD_LIBRARY_PATH"] = ":".join(filter(None, [os.getenv("LD_LIBRARY_PATH"), str(SAMPLER.parent)]))
    # Last, since AddressSanitizer's library must be first.
    environment["LD_PRELOAD"] = " ".join(filter(None, [os.getenv("LD_PRELOAD"), preload]))
    try:
        # An MPI rank inherits its way to the launcher.
        program = subprocess.Popen(command, env=environment, close_fds=False,
                                   stdout=sys.stderr if spare_output else None)
    except OSError as fault:
        raise Failure(f"cannot run {command[0]}: {fault.strerror}") from fault
    # Ctrl-C ends the program, and what was sampled until then is shown.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    status = program.wait()
    signal.signal(signal.SIGINT, before)
    return status if status >= 0 else 128 - status


def report_of(folder: Path) -> Report:
    nests, profile = profile_of(folder)
    if not profile.seconds:
        raise Failure("the program ended before the first sample; give it more work")
    if not nests:
        raise Failure("no program that ran holds verdicts on nests; build it at -O2 or -O3 with -g --facet-trace")
    found = report.with_sources(nests, len({nest.file for nest in nests}), [])
    found.profile = profile
    return found


def run(options: argparse.Namespace) -> int:
    command: list[str] = options.flags
    if bool(command) == bool(options.saved):
        raise Failure("give either a command after --, as in facet profile -- ./solver, or --from FOLDER")
    report.check_output(options.output)
    if options.save:
        if options.html or options.json or options.output:
            raise Failure("--save writes no report; run facet profile --from afterwards")
        options.save.mkdir(parents=True, exist_ok=True)
        return sample(command, options.save, False)
    if options.saved:
        report.show(report_of(options.saved), options)
        return 0
    with TemporaryDirectory(prefix="facet-") as folder:
        status = sample(command, Path(folder), (options.html or options.json) and options.output in (None, Path("-")))
        if not any(Path(folder).glob("*" + SUFFIX)):
            raise Failure(f"{command[0]} could not be sampled; it must be a 64-bit program that is linked dynamically")
        report.show(report_of(Path(folder)), options)
    return status
