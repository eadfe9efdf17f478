"""What a program or library says of itself: its verdicts, and the source of each address."""

import json
import shutil
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .nests import Nest, nest_from
from .toolchain import Failure

SYMBOLISER = "llvm-symbolizer-22"
# --facet-trace leaves the lines of --facet-record here.
VERDICTS = b".facet.verdicts"


@dataclass(frozen=True)
class Frame:
    function: str
    file: str
    line: int


class Binary:
    """A 64-bit, little-endian ELF file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            def read(offset: int, size: int) -> bytes:
                file.seek(offset)
                return file.read(size)

            magic, programs, sections, count, section_count, names = struct.unpack("<6s26xQQ8xH2xHH", read(0, 64))
            if magic != b"\x7fELF\2\1":
                raise ValueError("it is no 64-bit ELF file")
            loaded = 1
            self.segments = [(offset, size, address) for kind, offset, address, size
                             in struct.iter_unpack("<I4xQQ8xQ16x", read(programs, 56 * count)) if kind == loaded]
            table = list(struct.iter_unpack("<I20xQQ24x", read(sections, 64 * section_count)))
            titles = read(*table[names][1:]) if table else b""
            records = b"".join(read(offset, size) for name, offset, size in table
                               if titles.startswith(VERDICTS + b"\0", name))
        self.nests: list[Nest] = [nest_from(json.loads(line)) for line in records.splitlines()]

    def address_of(self, offset: int) -> int:
        return next((address + offset - start for start, size, address in self.segments
                     if 0 <= offset - start < size), 0)

    def frames_at(self, offsets: list[int]) -> list[list[Frame]]:
        """For each offset in the file, its function and those that it is inlined into."""
        if not shutil.which(SYMBOLISER):
            raise Failure(f"cannot find {SYMBOLISER} on PATH; install it (apt install llvm-22)")
        done = subprocess.run(
            [SYMBOLISER, f"--obj={self.path}", "--output-style=JSON", "--functions=short", "--skip-line-zero",
             "--no-debuginfod"],
            input="".join(f"{self.address_of(offset):#x}\n" for offset in offsets),
            capture_output=True, encoding="utf-8", errors="replace",
        )
        answers = done.stdout.splitlines()
        if len(answers) != len(offsets):
            raise Failure(f"{SYMBOLISER} cannot read {self.path}: {done.stderr.strip()}")
        return [[Frame(each["FunctionName"], each["FileName"], each["Line"])
                 for each in json.loads(line).get("Symbol", [])] for line in answers]
