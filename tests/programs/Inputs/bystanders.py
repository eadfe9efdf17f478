"""Fail unless each function without a transformed nest has the same machine code with and without Facet.

Further arguments are compiler flags; those that start with --facet- go to Facet alone.
"""

from __future__ import annotations

import argparse
import difflib
import itertools
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from compare import SHOWN_DIFF_LINES, WRAPPERS, Failure, execute

COMPILERS = {".c": "clang-22", ".cpp": "clang++-22", ".f90": "flang-22"}
LANGUAGE_FLAGS = {".c": [], ".cpp": ["-std=c++20"], ".f90": ["-ffp-contract=off"]}
FUNCTION = re.compile(r"^\t\.type\t(\S+),@function$(.*?)^\.Lfunc_end", re.MULTILINE | re.DOTALL)
CONSTANT = re.compile(r"^(\.LCPI\d+_\d+):.*\n((?:\t\.(?:byte|short|long|quad|zero)\t.*\n)+)", re.MULTILINE)
OPTIMISED = re.compile(r"^--- !Passed$.*?^Function: +'?([^'\s]+)", re.MULTILINE | re.DOTALL)


@dataclass
class Tally:
    transformed: int
    same: int
    differences: list[str]


def functions_in(assembly: str) -> dict[str, list[str]]:
    """Each function's lines, with constants in place, and with its labels numbered as if it stood alone."""
    assembly = re.sub(r"[ \t]*#.*|\t\.loc\t.*", "", assembly)
    constants = {label: " ".join(data.split()) for label, data in CONSTANT.findall(assembly)}
    functions = {}
    for name, body in FUNCTION.findall(assembly):
        body = re.sub(r"\.LCPI\d+_\d+", lambda label: f"[{constants[label[0]]}]", body)
        labels: dict[str, int] = {}
        body = re.sub(
            r"\.L(?:BB|JTI|tmp|func_begin|exception)[\d_]+",
            lambda label: f".L{labels.setdefault(label[0], len(labels))}",
            body,
        )
        functions[name] = [line for line in body.splitlines() if line]
    return functions


def check(source: Path, facet: Path, flags: list[str]) -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "remarks.yaml")
        # Both builds keep a record, as that makes the compiler track lines.
        common = [*LANGUAGE_FLAGS[source.suffix], str(source), "-S", "-o", "-", "-foptimization-record-passes=facet"]
        common += [f"-foptimization-record-file={record}", *["-module-dir", folder] * (source.suffix == ".f90")]
        plain_flags = [flag for flag in flags if not flag.startswith("--facet-")]
        plain = functions_in(execute([COMPILERS[source.suffix], *plain_flags, *common]).stdout)
        found = functions_in(execute([str(facet / WRAPPERS[source.suffix]), *flags, *common]).stdout)
        transformed = set(OPTIMISED.findall(record.read_text()))
    if not plain:
        raise Failure(f"no function found in the assembly of {source}")
    # A nest that is inlined in several functions has one remark for them all.
    transformed |= {name for name in plain if f"{name}.facet" in found}
    transformed |= {name for name, lines in found.items() if any("facet.scout" in line for line in lines)}
    bystanders = plain.keys() - transformed
    differences = []
    for name in sorted(bystanders):
        diff = difflib.unified_diff(plain[name], found.get(name, []), "plain", "Facet", n=0, lineterm="")
        if lines := list(itertools.islice(diff, SHOWN_DIFF_LINES)):
            differences.append("\n".join([f"{source}: other code for {name}", *lines]))
    return Tally(len(transformed), len(bystanders) - len(differences), differences)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("paths", type=Path, nargs="+", help="source files, and folders of them")
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds facet-cc")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="take only one file in so many")
    options, flags = parser.parse_known_args()
    files = [file for path in options.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    sources = [file for file in files if file.suffix in COMPILERS][:: options.every]
    try:
        with ThreadPoolExecutor(options.jobs) as pool:
            tallies = list(pool.map(lambda source: check(source, options.bin, flags), sources))
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    differences = [difference for tally in tallies for difference in tally.differences]
    for difference in differences:
        print(difference, file=sys.stderr)
    print(
        f"{len(sources)} files: {sum(tally.transformed for tally in tallies)} functions are transformed, "
        f"{sum(tally.same for tally in tallies)} others are the same, and {len(differences)} differ"
    )
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
