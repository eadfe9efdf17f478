"""The compilations to report on, and how to repeat one without touching the user's build."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .nests import Nest, nest_from
from .toolchain import C, CXX, FORTRAN, Failure, Language, call, language_of, require_source, with_level

LAUNCHERS = {"ccache", "sccache", "distcc", "icecc"}
# Flags that write files or remarks, or that hide where the sources are.
DROPPED = re.compile(
    r"-(c|S|MM?D|MP|Wp,-M.*|R.*|-?save-temps.*|-coverage|ftest-coverage|ftime-trace.*|fstack-usage|gsplit-dwarf.*"
    r"|fsave-optimization-record.*|foptimization-record-.*|f(debug|file)-(prefix-map|compilation-dir)=.*"
    r"|-facet-(dot|export|record|print-[a-z]+)(=.*)?|(o|M[FJQT]).+)"
)
DROPPED_WITH_VALUE = {"-o", "-MF", "-MJ", "-MQ", "-MT", "--serialize-diagnostics"}


@dataclass(frozen=True)
class Unit:
    source: Path
    language: Language
    folder: Path
    flags: tuple[str, ...]
    is_from_build: bool = False


def harmless(flags: Sequence[str]) -> Iterator[str]:
    words = iter(flags)
    for word in words:
        if word in DROPPED_WITH_VALUE:
            next(words, None)
        elif word in ("-mllvm", "-Xclang", "-Xflang", "-Xlinker", "-Xassembler"):
            yield from (word, next(words, ""))
        elif word.startswith("-J") or word == "-module-dir":
            # Modules are read from there, but new ones go to a temporary folder.
            yield "-I" + (next(words, ".") if word in ("-J", "-module-dir") else word[2:])
        elif not DROPPED.fullmatch(word):
            yield word


def units_of_files(sources: Sequence[Path], flags: Sequence[str]) -> list[Unit]:
    kept = tuple(harmless(with_level(flags)))
    return [Unit(source.absolute(), require_source(source), Path.cwd(), kept) for source in sources]


def unit_of_entry(entry: object, base: Path, more: Sequence[str]) -> Unit | None:
    match entry:
        case {"directory": str(folder), "file": str(file), "arguments": [_, *_] as given}:
            words = [str(word) for word in given]
        case {"directory": str(folder), "file": str(file), "command": str(command)} if command.strip():
            words = shlex.split(command)
        case _:
            raise ValueError('it needs "directory", "file", and "command" or "arguments"')
    source = base / folder / file
    while len(words) > 1 and Path(words[0]).name in LAUNCHERS:
        del words[0]
    language = language_of(source)
    if not language:
        return None
    flags = [word for word in words[1:] if word != "--" and (base / folder / word).resolve() != source.resolve()]
    language = CXX if language is C and "++" in Path(words[0]).name else language
    return Unit(source, language, base / folder, tuple(harmless([*flags, *more])), is_from_build=True)


def units_of_build(build: Path, only: Sequence[Path], more: Sequence[str]) -> list[Unit]:
    path = build if build.is_file() else build / "compile_commands.json"
    if not path.is_file():
        raise Failure(f"there is no {path}; configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
                      "or run your build under bear")
    try:
        entries = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as fault:
        raise Failure(f"{path} is not JSON: {fault}") from fault
    if not isinstance(entries, list):
        raise Failure(f"{path} must hold a list of compilations")
    units = []
    for number, entry in enumerate(entries, 1):
        try:
            if unit := unit_of_entry(entry, path.absolute().parent, more):
                units.append(unit)
        except ValueError as fault:
            raise Failure(f"{path}: entry {number}: {fault}") from fault
    wanted = {source.resolve(): source for source in only}
    for missing in sorted(wanted.keys() - {unit.source.resolve() for unit in units}):
        raise Failure(f"{path} does not compile {wanted[missing]}")
    return [unit for unit in dict.fromkeys(units) if not only or unit.source.resolve() in wanted]


def prerequisites(rule: str) -> list[str]:
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " "))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words[1:]]


def compile_unit(unit: Unit, more: list[str]) -> None:
    """A build for GCC may have flags that clang lacks, which are left out."""
    try:
        call([unit.language.facet, *unit.flags, *more, unit.source], unit.folder)
    except Failure as failure:
        unknown = set(re.findall(r"error: unknown argument:? '(-[^']+)'", str(failure))) & set(unit.flags)
        if not unit.is_from_build or not unknown:
            raise
        compile_unit(replace(unit, flags=tuple(flag for flag in unit.flags if flag not in unknown)), more)


def nests_of(unit: Unit, modules: Path) -> list[Nest]:
    """Compiles as far as the optimiser, and leaves out the nests of system headers."""
    with TemporaryDirectory(prefix="facet-") as name:
        record, rule = Path(name, "record"), Path(name, "rule")
        record.touch()
        extra = ["-module-dir", str(modules)] if unit.language is FORTRAN else ["-MMD", "-MT", "x", "-MF", str(rule)]
        # -w would also lift a limit on the size of frames, and so change verdicts.
        extra.append("-w" if unit.language is FORTRAN else "-Wno-error")
        compile_unit(unit, [*extra, "-g", "-S", "-emit-llvm", f"--facet-record={record}", "-o", f"{name}/out.ll"])
        nests = [nest_from(json.loads(line)) for line in record.read_bytes().splitlines()]
        for nest in nests:
            nest.file = str((unit.folder / nest.file).resolve())
        if not rule.exists():
            return nests
        own = {str((unit.folder / file).resolve()) for file in prerequisites(rule.read_text("utf-8", "replace"))}
        # A generated source names other files in its #line directives.
        return [nest for nest in nests if nest.file in own or not is_header(Path(nest.file))]


def is_header(file: Path) -> bool:
    return file.suffix in ("", ".h", ".hh", ".hpp", ".hxx", ".tcc", ".ipp", ".inc", ".inl") or "include" in file.parts
