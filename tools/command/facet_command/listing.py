"""A report for the terminal: each nest's lines, with its loops and its verdict in the margin."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .nests import Nest, Profile, Report
from .toolchain import counted, printable

WIDTH = 110
# Of a longer nest, only the lines that its verdict is about are shown.
LONGEST_WHOLE = 20
# A profile leaves out the nests with less of its time.
LEAST_SHARE = 0.005
SHOWN_PRIMITIVES = 10


class Brackets:
    """Draws each loop as a bracket, to the right of those around it."""

    def __init__(self, nests: list[Nest]) -> None:
        self.columns: list[list[tuple[int, int]]] = []
        ends: dict[int, int] = {}
        for first, last in (loop for nest in nests for loop in nest.loops):
            ends[first] = max(last, ends.get(first, last))
        for first, last in sorted(ends.items()):
            if free := [column for column in self.columns if column[-1][1] < first]:
                free[0].append((first, last))
            else:
                self.columns.append([(first, last)])

    def at(self, line: int, is_above: bool = False) -> str:
        def mark(first: int, last: int) -> str:
            if is_above:
                return "│" if first < line <= last else ""
            if line in (first, last):
                return "╶" if first == last else "┌" if line == first else "└"
            return "│" if first < line < last else ""

        return "".join(max(mark(*loop) for loop in column) or " " for column in self.columns)


def shown_lines(nests: list[Nest]) -> list[int]:
    lines: set[int] = set()
    for nest in nests:
        lines.add(nest.line)
        if nest.last_line - nest.line < LONGEST_WHOLE:
            lines.update(range(nest.line, nest.last_line + 1))
        else:
            cited = [int(number) for number in re.findall(r"\bline (\d+)", nest.message)]
            lines.update([nest.last_line, *(line for line in cited if nest.line <= line <= nest.last_line)])
    return sorted(lines)


def verdicts_of(nest: Nest) -> list[str]:
    return [nest.message + (f" [{nest.reason}]" if nest.reason else ""),
            *(f"where it is inlined elsewhere, {message}" for message in nest.other_copies), *runs_of(nest)]


def runs_of(nest: Nest) -> Iterator[str]:
    timing = nest.timing
    if not timing or not nest.optimised:
        return
    # A fused nest has no count of its own, and a program that crashed has left none.
    runs = timing.fast_runs + timing.original_runs
    said = [f"ran in {timing.fast_runs} of {counted(runs, 'call')}"] if runs else []
    if timing.seconds:
        said.append(f"took {timing.fast_seconds / timing.seconds:.0%} of the nest's time")
    if said:
        yield "the fast version " + ", and ".join(said)
    for cause, count in timing.causes.items():
        yield f"the original ran {counted(count, 'time')} because {cause}"


def profile_summary(report: Report, profile: Profile) -> Iterator[str]:
    seconds = sum(nest.seconds for nest in report.nests)
    fast = sum(nest.timing.fast_seconds for nest in report.nests if nest.timing)
    yield (f"{profile.seconds:.2f} s of CPU time in {profile.processes} process{'es' * (profile.processes != 1)}: "
           f"{profile.share(seconds)} in nests, {profile.share(fast)} in their fast versions.")
    if profile.others:
        yield "Outside nests: " + ", ".join(f"{name} {profile.share(time)}" for name, time in profile.others.items())


def shown_primitives(nest: Nest) -> list[str]:
    steps = nest.primitives()
    if len(steps) <= SHOWN_PRIMITIVES:
        return steps
    return [*steps[:SHOWN_PRIMITIVES - 1], f"… and {len(steps) - SHOWN_PRIMITIVES + 1} more steps; --plans lists all"]


def rows_of(nests: list[Nest], source: list[str]) -> Iterator[str]:
    brackets, previous = Brackets(nests), 0
    for line in shown_lines(nests):
        above = brackets.at(line, is_above=True)
        if previous and line > previous + 1:
            yield f"{'⋮':>8} {above}"
        starting = [nest for nest in nests if nest.line == line]
        for verdict in (verdict for nest in starting for verdict in verdicts_of(nest)):
            for part in textwrap.wrap(printable(verdict), WIDTH - 12, break_on_hyphens=False):
                yield f"{'':8} {above} » {part}"
        for nest in starting:
            yield from (f"{'':8} {above}     {printable(step)}" for step in shown_primitives(nest))
        sign = " " if not starting else "✓" if any(nest.optimised for nest in starting) else "✗"
        text = source[line - 1] if 0 < line <= len(source) else ""
        yield f"{sign}{line:7} {brackets.at(line)} {printable(text)}"
        previous = line


def ranking(report: Report, profile: Profile) -> Iterator[str]:
    for nest in report.ranked():
        if nest.seconds >= LEAST_SHARE * profile.seconds:
            yield printable(f"{profile.share(nest.seconds):>6}  {nest.file}:{nest.line}  {nest.function}")
            yield from [*rows_of([nest], report.lines_of(nest.file)), ""]
    for sentence in profile_summary(report, profile):
        yield from textwrap.wrap(printable(sentence), WIDTH)


def render(report: Report) -> str:
    rows: list[str] = []
    if report.profile:
        rows += ranking(report, report.profile)
    else:
        for file, nests in report.by_file().items():
            rows += [printable(file), *rows_of(nests, report.lines_of(file)), ""]
    if reasons := Counter(nest.reason for nest in report.nests if nest.reason):
        tally = ", ".join(f"{reason} {count}" for reason, count in reasons.most_common())
        is_fortran = any(Path(nest.file).suffix.lower().startswith(".f") for nest in report.nests if nest.reason)
        command = "facet explain" + " --fortran" * is_fortran
        rows += textwrap.wrap(printable(f"Reasons: {tally}. See {command} REASON."), WIDTH)
    return "".join(row.rstrip() + "\n" for row in [*rows, report.total()])
