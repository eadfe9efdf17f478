"""Reads the files of tools/sampler, and charges each sample to a nest."""

import json
import os
import re
import struct
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .binaries import Binary, Frame
from .nests import Nest, Profile, Timing, merged
from .toolchain import Failure

SUFFIX = ".samples"
MAGIC, TABLE_BYTES, SECONDS_PER_TICK = b"facet-samples 1\0", 16 << 16, 0.001
CODE = re.compile(r"(\w+)-(\w+) ..x. (\w+) \S+ \d+ +(/.*)")
# Of the time outside nests, only the largest parts are named.
MOST_OTHERS = 5


@cache
def real_path(file: str) -> str:
    return os.path.realpath(file)


@dataclass
class Samples:
    # By binary, and the offset in it. The binary "" has those in no file.
    ticks: defaultdict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    # By a nest's file, line and column, and then "fast", "original" or a cause.
    runs: defaultdict[tuple[str, int, int], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    # When each binary was last seen running.
    seen: dict[str, float] = field(default_factory=dict)
    processes: int = 0

    def add(self, path: Path) -> None:
        data = path.read_bytes()
        if not data.startswith(MAGIC) or len(data) < len(MAGIC) + TABLE_BYTES:
            raise ValueError("it was not written by this version of facet profile")
        table, text = data[len(MAGIC):][:TABLE_BYTES], os.fsdecode(data[len(MAGIC) + TABLE_BYTES:])
        # A process that was killed may have left half a line.
        lines = text.split("\n")[:-1]
        for line in lines:
            if line.startswith("runs\t"):
                _, nest, runs, what = line.split("\t", 3)
                file, number, column = json.loads(nest)
                self.runs[real_path(file), number, column][what] += int(runs)
        code = sorted((int(found[1], 16), int(found[2], 16), int(found[3], 16), found[4])
                      for found in map(CODE.fullmatch, set(lines)) if found)
        self.seen |= dict.fromkeys((binary for *_, binary in code), path.stat().st_mtime)
        counts = [(address, ticks) for address, ticks in struct.iter_unpack("<QQ", table) if ticks]
        self.processes += bool(counts)
        for address, ticks in counts:
            index = bisect(code, address, key=lambda mapping: mapping[0])
            start, end, offset, binary = code[index - 1] if index else (0, 0, 0, "")
            self.ticks[binary if address < end else ""][address - start + offset] += ticks


def read_folder(folder: Path) -> Samples:
    samples = Samples()
    files = sorted(folder.glob("*" + SUFFIX), key=os.path.getmtime)
    if not files:
        raise Failure(f"there are no samples in {folder}; facet profile --save writes them")
    for path in files:
        try:
            samples.add(path)
        except ValueError as fault:
            raise Failure(f"cannot read {path}: {fault}") from fault
    return samples


def open_binaries(samples: Samples) -> dict[str, Binary]:
    binaries = {}
    for name, seen in samples.seen.items():
        try:
            binaries[name] = Binary(Path(name))
        except (OSError, ValueError, struct.error):
            continue  # Its time is still shown, under its name.
        if binaries[name].nests and os.path.getmtime(name) > seen:
            raise Failure(f"{name} has changed since it was profiled; profile it again")
    return binaries


def nest_around(frames: list[Frame], by_file: dict[str, list[Nest]]) -> Nest | None:
    for frame in frames:
        if around := [nest for nest in by_file.get(real_path(frame.file), [])
                      if nest.line <= frame.line <= nest.last_line]:
            return around[-1]
    return None


def profile_of(folder: Path) -> tuple[list[Nest], Profile]:
    """The nests of the programs that ran, each with its timing."""
    samples = read_folder(folder)
    binaries = open_binaries(samples)
    nests = [nest for binary in binaries.values() for nest in binary.nests]
    for nest in nests:
        nest.file = real_path(nest.file)
    nests = merged(nests)
    by_file = defaultdict(list)
    for nest in nests:
        runs = samples.runs.get((nest.file, nest.line, nest.column), Counter())
        nest.timing = Timing(0.0, 0.0, runs.pop("fast", 0), runs.pop("original", 0), dict(runs.most_common()))
        by_file[nest.file].append(nest)

    others: Counter[str] = Counter()
    for name, ticks in samples.ticks.items():
        if name not in binaries or not binaries[name].nests:
            others[Path(name).name or "code in no file"] += ticks.total()
            continue
        for count, frames in zip(ticks.values(), binaries[name].frames_at(list(ticks))):
            charged = nest_around(frames, by_file)
            if charged and charged.timing:
                charged.timing.seconds += count * SECONDS_PER_TICK
                charged.timing.fast_seconds += count * SECONDS_PER_TICK * (".facet" in frames[-1].function)
            else:
                others[frames and frames[-1].function or Path(name).name] += count
    total = sum(ticks.total() for ticks in samples.ticks.values())
    return nests, Profile(total * SECONDS_PER_TICK, samples.processes,
                          {name: count * SECONDS_PER_TICK for name, count in others.most_common(MOST_OTHERS)})
