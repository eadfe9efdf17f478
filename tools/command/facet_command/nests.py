"""The verdicts of a report, and the JSON in which they are stored. docs/reports.md gives the format."""

import json
from collections.abc import Iterable
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from .toolchain import Failure, counted, printable

FORMAT, VERSION = "facet-report", 1


@dataclass
class Slice:
    outer: str
    inner: str
    points: list[tuple[int, int, int]]
    arrows: list[tuple[int, int]]
    tile_sides: list[tuple[str, int]]


@dataclass
class Timing:
    """A nest's part of a profile. Its seconds leave out the nests inside it."""

    seconds: float
    fast_seconds: float
    fast_runs: int
    original_runs: int
    # Why the original ran, and how often.
    causes: dict[str, int]


@dataclass
class Profile:
    seconds: float
    processes: int
    # The functions and libraries with the most time outside any nest.
    others: dict[str, float]

    def share(self, seconds: float) -> str:
        return f"{seconds / self.seconds:.1%}"


@dataclass
class Nest:
    file: str
    line: int
    column: int
    function: str
    loops: list[tuple[int, int]]
    optimised: bool
    reason: str | None
    message: str
    steps: list[str]
    conditions: list[str]
    listing: str
    slices: list[Slice]
    # What became of the inlined copies that were left alone, if this one was not.
    other_copies: list[str] = field(default_factory=list)
    timing: Timing | None = None
    # Its sections of a plan file: one for each function that it is inlined into.
    plan: str = ""

    @property
    def seconds(self) -> float:
        return self.timing.seconds if self.timing else 0

    @property
    def last_line(self) -> int:
        return max([self.line, *(last for _, last in self.loops)])

    def primitives(self) -> list[str]:
        """The lines of its first section that change the loops."""
        return [line for line in self.plan.split("\n\n")[0].splitlines()
                if line.partition(" ")[0] not in ("nest", "statement", "parameters", "arrays")]


@dataclass
class Report:
    nests: list[Nest]
    sources: dict[str, str]
    compiled: int
    problems: list[str]
    profile: Profile | None = None

    def ranked(self) -> list[Nest]:
        """The hottest nest first, if there is a profile."""
        return sorted(self.nests, key=lambda nest: -nest.seconds)

    def lines_of(self, file: str) -> list[str]:
        return self.sources.get(file, "").removesuffix("\n").split("\n")

    def by_file(self) -> dict[str, list[Nest]]:
        files: dict[str, list[Nest]] = {}
        for nest in self.ranked():
            files.setdefault(nest.file, [])
        for nest in self.nests:
            files[nest.file].append(nest)
        return files

    def total(self) -> str:
        done = sum(nest.optimised for nest in self.nests)
        return (f"{counted(len(self.nests), 'nest')} in {counted(self.compiled, 'file')}: "
                f"{done} optimised, {len(self.nests) - done} not")


def convert(value: Any, kind: Any, path: str) -> Any:
    """The JSON value as that type, or a ValueError that names the field."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is list and isinstance(value, list):
        return [convert(item, parts[0], f"{path}[{number}]") for number, item in enumerate(value)]
    if origin is tuple and isinstance(value, list) and len(value) == len(parts):
        return tuple(convert(item, part, path) for item, part in zip(value, parts))
    if origin is dict and isinstance(value, dict):
        return {key: convert(item, parts[1], f"{path}.{key}") for key, item in value.items()}
    if origin is UnionType:
        return None if value is None else convert(value, parts[0], path)
    if kind is float and isinstance(value, int):
        return float(value)
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        return kind(**{each.name: convert(value.get(each.name), each.type, f"{path}.{each.name}".lstrip("."))
                       for each in fields(kind) if each.name in value or each.default is MISSING})
    if origin not in (list, tuple, dict) and isinstance(value, kind):
        return value
    raise ValueError(f"{path} is missing or of the wrong type")


def nest_from(record: dict[str, Any]) -> Nest:
    nest: Nest = convert({**record, "other_copies": []}, Nest, "")
    return nest


def merged(nests: Iterable[Nest]) -> list[Nest]:
    """One verdict for each place. A success says most, and then an obstacle."""
    copies: dict[tuple[str, int, int], list[Nest]] = {}
    for nest in nests:
        copies.setdefault((nest.file, nest.line, nest.column), []).append(nest)
    chosen = []
    for _, same in sorted(copies.items()):
        best = max(same, key=lambda nest: (nest.optimised, nest.reason not in ("NoGain", "LittleWork"), nest.message))
        best.other_copies = sorted({nest.message for nest in same if best.optimised and not nest.optimised})
        best.plan = "\n".join(dict.fromkeys(nest.plan for nest in [best, *same] if nest.plan))
        chosen.append(best)
    return chosen


def to_json(report: Report) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, **asdict(report)}, indent=1) + "\n"


def to_plans(report: Report) -> str:
    """A file for --facet-plan. Nests that are fused share a section, and so do the files that include one header."""
    sections: dict[str, str] = {}
    for nest in report.nests:
        for section in filter(None, nest.plan.strip().split("\n\n")):
            sections.setdefault(section.partition("\n")[0], f"# {printable(nest.file)}:{nest.line}\n{section}\n")
    return "\n".join(sections.values())


def load(path: Path) -> Report:
    try:
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise ValueError("it was not written by facet report --json")
        if stored.get("version") != VERSION:
            raise ValueError(f"its version is {stored.get('version')!r}, and this Facet reads version {VERSION}")
        report: Report = convert(stored, Report, "")
        for picture in (picture for nest in report.nests for picture in nest.slices):
            if not all(0 <= end < len(picture.points) for arrow in picture.arrows for end in arrow):
                raise ValueError("arrows names a point that its slice lacks")
        if report.profile and not report.profile.seconds > 0:
            raise ValueError("profile.seconds must be above 0")
        return report
    except (ValueError, RecursionError) as fault:
        raise Failure(f"cannot read {path}: {fault}") from fault
