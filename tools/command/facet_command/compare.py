"""Build a program with and without Facet, run both, and compare their output and their speed.

The compiler's flags go after --. The status is 1 if the output differs.
"""

import argparse
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from .toolchain import FORTRAN, LANGUAGES, Failure, call, counted, printable, require_source, with_level
from .units import harmless

# Below this, starting the process is much of the time.
SHORTEST_SECONDS = 0.02

Line = tuple[str, int]


@dataclass
class Run:
    seconds: float
    status: int
    lines: dict[Line, bytes]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--args TEXT] [--input FILE] [--runs N] FILE ... [-- FLAGS]"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="the sources of a whole program")
    parser.add_argument("--args", type=shlex.split, default=[], metavar="TEXT", help="the program's arguments")
    parser.add_argument("--input", type=Path, default=os.devnull, metavar="FILE", help="its standard input")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="runs of each; the fastest counts (default 3)")


def build(sources: list[Path], flags: list[str], folder: Path, with_facet: bool) -> int:
    """Leaves the program in the folder, and returns how many nests were optimised."""
    folder.mkdir()
    languages = [require_source(source) for source in sources]
    flags = [flag for flag in harmless(flags) if with_facet or not flag.startswith("--facet-")]
    objects, said = [folder / f"{number}.o" for number in range(len(sources))], ""
    for source, language, output in zip(sources, languages, objects):
        extra = ["-module-dir", str(folder)] if language is FORTRAN else ["-Qunused-arguments"]
        said += call([language.facet if with_facet else language.plain, *flags, *extra, "-Rpass=facet", "-c",
                      source.absolute(), "-o", output])
    linker = max(languages, key=LANGUAGES.index)
    call([linker.facet if with_facet else linker.plain, *objects, *flags, "-lm", "-o", folder / "program"])
    return len({line for line in said.splitlines() if "remark: optimised: " in line})


def execute(folder: Path, options: argparse.Namespace) -> Run:
    with open(options.input, "rb") as source:
        start = time.perf_counter()
        done = subprocess.run(["program", *options.args], executable=folder / "program", stdin=source,
                              capture_output=True)
        seconds = time.perf_counter() - start
    errors = [line for line in done.stderr.splitlines(True) if not line.startswith(b"facet-trace: ")]
    streams = {"output": done.stdout.splitlines(True), "standard error": errors}
    return Run(seconds, done.returncode,
               {(name, number): line for name, lines in streams.items() for number, line in enumerate(lines, 1)})


def shown(line: bytes | None, other: bytes | None) -> str:
    """The part of a long line around its first difference."""
    if line is None:
        return "(nothing)"
    start = next((at for at, (x, y) in enumerate(zip_longest(line, other or b"")) if x != y), 0)
    return printable(line[max(start - 60, 0):start + 60].rstrip(b"\n").decode("utf-8", "replace"))


def judge(plain: list[Run], facet: list[Run]) -> tuple[bool, str]:
    """Lines that change between runs without Facet, such as timings, prove nothing."""
    places = sorted({place for run in plain + facet for place in run.lines})
    steady = [place for place in places if len({run.lines.get(place) for run in plain}) == 1]
    for run in facet:
        if run.status != plain[0].status:
            return False, f"DIFFERS: the exit status is {plain[0].status} without Facet and {run.status} with it"
        for place in steady:
            wanted, found = plain[0].lines.get(place), run.lines.get(place)
            if wanted != found:
                return False, (f"DIFFERS at line {place[1]} of the {place[0]}\n"
                               f"  without Facet: {shown(wanted, found)}\n  with Facet:    {shown(found, wanted)}")
    if not steady:
        return True, "not compared: the program prints nothing that stays the same from run to run"
    varying = len(places) - len(steady)
    return True, f"matches ({counted(len(steady), 'line')}" + (
        f"; left out {counted(varying, 'line')} that changed between runs without Facet)" if varying else ")")


def run(options: argparse.Namespace) -> int:
    if options.runs < 1:
        raise Failure("--runs must be at least 1")
    with TemporaryDirectory(prefix="facet-") as name:
        without, using = Path(name, "plain"), Path(name, "facet")
        build(options.files, with_level(options.flags), without, with_facet=False)
        nests = build(options.files, with_level(options.flags), using, with_facet=True)
        pairs = [(execute(without, options), execute(using, options)) for _ in range(options.runs)]
    plain, facet = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if status := plain[0].status:
        last = [shown(line, line) for (stream, _), line in plain[0].lines.items() if stream != "output"][-3:]
        raise Failure("\n  ".join([f"the program fails without Facet too, with status {status}; "
                                   "--args and --input give it arguments and input", *last]))
    is_same, verdict = judge(plain, facet)
    before, after = min(run.seconds for run in plain), min(run.seconds for run in facet)
    print(f"Optimised:      {counted(nests, 'nest')}\nOutput:         {verdict}\n"
          f"Without Facet:  {before:.3f} s\nWith Facet:     {after:.3f} s\nSpeed-up:       {before / after:.2f}x"
          + (", but the program is too short to time" if before < SHORTEST_SECONDS else ""))
    if not is_same and FORTRAN in map(require_source, options.files) and "-ffp-contract=off" not in options.flags:
        print("flang fuses multiplies and adds at will; add -ffp-contract=off for results that repeat.")
    return 0 if is_same else 1
