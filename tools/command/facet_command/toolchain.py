"""The compilers beside this command, and those that they stand for."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BIN = Path(__file__).resolve().parents[3] / "bin"


class Failure(Exception):
    """Ends the command with a sentence for the user."""


@dataclass(frozen=True)
class Language:
    command: str
    override: str
    default: str
    suffixes: str

    @property
    def facet(self) -> str:
        return str(BIN / self.command)

    @property
    def plain(self) -> str:
        return os.environ.get(self.override) or self.default


C = Language("facet-cc", "FACET_CC", "clang-22", ".c .i")
CXX = Language("facet-c++", "FACET_CXX", "clang++-22", ".cc .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ii")
FORTRAN = Language(
    "facet-fortran", "FACET_FC", "flang-22", ".f .for .f90 .f95 .f03 .f08 .F .FOR .F90 .F95 .F03 .F08"
)
# Each can link the objects of those before it.
LANGUAGES = [C, CXX, FORTRAN]


def language_of(source: Path) -> Language | None:
    return next((language for language in LANGUAGES if source.suffix in language.suffixes.split()), None)


def require_source(source: Path) -> Language:
    if source.is_dir():
        raise Failure(f"{source} is a folder; name source files, or report on a build folder with -p")
    if not source.exists():
        raise Failure(f"there is no file {source}")
    language = language_of(source)
    if not language:
        raise Failure(f"{source} is not named like a C, C++ or Fortran source; for a header, name a file that uses it")
    return language


def level_of(flags: Sequence[str]) -> str | None:
    return next((flag for flag in reversed(flags) if re.fullmatch(r"-O(\d*|s|z|g|fast)", flag)), None)


def optimises(flags: Sequence[str]) -> bool:
    return level_of(flags) not in (None, "-O", "-O0", "-O1", "-Os", "-Oz", "-Og")


def with_level(flags: Sequence[str]) -> list[str]:
    """Without any -O flag, a compiler would give Facet nothing to do."""
    return [*flags] if level_of(flags) else ["-O3", *flags]


def call(command: Sequence[str | Path], folder: Path | None = None) -> str:
    """What the command says on both streams, which is the failure's text if it fails."""
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        encoding="utf-8", errors="replace",
    )
    if done.returncode:
        raise Failure(done.stdout.strip() or f"{command[0]} ended with status {done.returncode}")
    return done.stdout


def version() -> str:
    return call([C.facet, "--facet-help"]).partition("\n")[0]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Users' text must not steer their terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text.expandtabs(4))
