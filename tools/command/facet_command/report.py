"""Show the source with a verdict for each loop nest.

Name source files, with the compiler's flags after --, or a build folder with -p. No file of your build is touched.
"""

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from . import listing, page
from .nests import Nest, Report, load, merged, to_json, to_plans
from .samples import profile_of
from .toolchain import FORTRAN, Failure, counted, optimises, printable
from .units import Unit, nests_of, units_of_build, units_of_files

QUIET_SECONDS = 2
SHOWN_ERROR_LINES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = ("%(prog)s [-p BUILD | --from JSON] [--profile FOLDER] [--html | --json | --plans] [-o OUTPUT] "
                    "[FILE ...] [-- FLAGS]")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="the sources; with -p, only these")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("-p", dest="build", type=Path, help="a folder with compile_commands.json; FLAGS are added")
    origin.add_argument("--from", dest="stored", type=Path, metavar="JSON", help="show a stored report again")
    parser.add_argument("--profile", type=Path, metavar="FOLDER", help="sort by what facet profile --save has written")
    add_forms(parser)


def add_forms(parser: argparse.ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--html", action="store_true", help="write one page, with the new loops and pictures")
    form.add_argument("--json", action="store_true", help="write the report for other programs")
    form.add_argument("--plans", action="store_true", help="write each nest's steps, to edit for --facet-plan")
    parser.add_argument("-o", "--output", type=Path, help="write to this file, not to standard output")


class Progress:
    """Silent on a short run. A terminal gets one line that changes, and a log a new line now and then."""

    def __init__(self, total: int) -> None:
        self.total, self.done, self.due = total, 0, time.monotonic() + QUIET_SECONDS

    def step(self, unit: Unit) -> None:
        self.done += 1
        if time.monotonic() < self.due:
            return
        text = f"[{self.done}/{self.total}] {printable(unit.source.name)}"
        if sys.stderr.isatty():
            print("\r\033[K" + text * (self.done < self.total), end="", file=sys.stderr, flush=True)
        else:
            print(text, file=sys.stderr)
            self.due = time.monotonic() + QUIET_SECONDS


def shown_path(file: str | Path) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def collect(units: list[Unit]) -> Report:
    problems: list[str] = []
    if idle := [unit for unit in units if not optimises(unit.flags)]:
        problems.append(f"Facet works at -O2 and -O3, so it skips {counted(len(idle), 'file')} such as "
                        f"{shown_path(idle[0].source)}; to see what it would do, end the command with -- -O3")
    units = [unit for unit in units if optimises(unit.flags)]
    nests: list[Nest] = []
    progress, compiled = Progress(len(units)), 0
    with TemporaryDirectory(prefix="facet-") as modules:
        # A Fortran file may need the modules of those before it.
        pool = ThreadPoolExecutor(1 if any(u.language is FORTRAN for u in units) else len(os.sched_getaffinity(0)))
        try:
            for unit, job in [(unit, pool.submit(nests_of, unit, Path(modules))) for unit in units]:
                try:
                    nests += job.result()
                    compiled += 1
                except (Failure, OSError) as failure:
                    lines = str(failure).splitlines()[:SHOWN_ERROR_LINES]
                    problems.append("\n".join([f"{shown_path(unit.source)} does not compile:", *lines]))
                progress.step(unit)
        finally:
            pool.shutdown(cancel_futures=True)
    return with_sources(merged(nests), compiled, problems)


def with_sources(nests: list[Nest], compiled: int, problems: list[str]) -> Report:
    for nest in nests:
        nest.file = shown_path(nest.file)
    files = sorted(filter(os.path.isfile, {nest.file for nest in nests}))
    return Report(nests, {f: Path(f).read_text("utf-8-sig", "replace") for f in files}, compiled, problems)


def add_profile(report: Report, folder: Path) -> None:
    timed, profile = profile_of(folder)
    timings = {(shown_path(nest.file), nest.line, nest.column): nest.timing for nest in timed}
    for nest in report.nests:
        nest.timing = timings.get((nest.file, nest.line, nest.column))
    if not any(nest.seconds for nest in report.nests):
        raise Failure(f"{folder} has no sample in these nests; build the program with -g --facet-trace")
    report.profile = profile


def check_output(output: Path | None) -> None:
    if output and not output.absolute().parent.is_dir():
        raise Failure(f"there is no folder {output.parent} to write {output.name} in")


def show(report: Report, options: argparse.Namespace) -> None:
    form = page.render if options.html else to_json if options.json else to_plans if options.plans else listing.render
    write(form(report), options.output)


def write(text: str, output: Path | None) -> None:
    data = text.encode("utf-8", "replace")
    if not output or output == Path("-"):
        sys.stdout.buffer.write(data)
    elif output.exists() and not output.is_file():
        output.write_bytes(data)
    else:
        with TemporaryDirectory(dir=output.resolve().parent) as folder:
            Path(folder, "new").write_bytes(data)
            Path(folder, "new").replace(output.resolve())


def run(options: argparse.Namespace) -> int:
    files: list[Path] = options.files
    # As in --html page.html, or --json out.json.
    suffix = ".html" if options.html else ".json" if options.json else ".plan" if options.plans else None
    if not options.output and (named := [file for file in files if file.suffix == suffix]):
        options.output = files.pop(files.index(named[0]))
    check_output(options.output)
    if options.output and options.output.resolve() in [file.resolve() for file in files]:
        raise Failure(f"the report would overwrite the source {options.output}")
    if options.stored and (files or options.flags):
        raise Failure("--from shows a stored report, and takes no sources or flags")
    if options.stored:
        report = load(options.stored)
    elif options.build:
        report = collect(units_of_build(options.build, files, options.flags))
    elif files:
        report = collect(units_of_files(files, options.flags))
    else:
        raise Failure("name source files, or a build folder with -p")
    if options.profile:
        add_profile(report, options.profile)

    for problem in report.problems:
        print("facet:", "\n  ".join(map(printable, problem.splitlines())), file=sys.stderr)
    if report.compiled or not report.problems:
        show(report, options)
    return 1 if report.problems and not options.stored else 0
