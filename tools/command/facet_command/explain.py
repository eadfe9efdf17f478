"""Say what a reason for leaving a nest alone means, with an example and its fix."""

import argparse
import difflib
import re
import textwrap
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .toolchain import Failure, printable


@dataclass
class Reason:
    meaning: str
    fix: str
    example: str = ""
    flags: str = ""
    # What the example and its flags become, where a change gets it optimised.
    fixed: str = ""
    fixed_flags: str = ""


def reasons(is_fortran: bool) -> dict[str, Reason]:
    def load(name: str) -> dict[str, Any]:
        return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))

    known = {name: Reason(**entry) for name, entry in load("reasons.toml").items()}
    if not is_fortran:
        return known
    own = load("reasons-fortran.toml")
    # A fix for C that has not been tried in Fortran is not shown.
    return {name: replace(reason, **{"example": own["usual"], "fixed": "", **own[name]}) if name in own
            else Reason(reason.meaning, "" if reason.example else reason.fix) for name, reason in known.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reason", nargs="?", metavar="REASON", help="as in a report; without one, list them all")
    parser.add_argument("--fortran", action="store_true", help="show the example and the fix in Fortran")


def code(text: str, flags: str) -> str:
    return textwrap.indent((f"(compiled with {flags})\n" if flags else "") + text.rstrip(), "    ")


def describe(name: str, reason: Reason) -> str:
    parts = [name, textwrap.fill(reason.meaning, 100)]
    if reason.example:
        parts.append(code(reason.example, reason.flags))
    if reason.fix:
        parts.append(textwrap.fill("Fix: " + reason.fix, 100))
    if reason.fixed:
        parts.append(code(reason.fixed, reason.fixed_flags))
    return "\n\n".join(parts)


def run(options: argparse.Namespace) -> int:
    known = reasons(options.fortran)
    if options.reason is None:
        for name, reason in known.items():
            print(f"{name:20}{reason.meaning.partition('. ')[0].rstrip('.')}")
        return 0
    names = {name.lower(): name for name in known}
    wanted = re.sub(r"[\W_]", "", options.reason).lower()
    if wanted not in names:
        near = difflib.get_close_matches(wanted, names, 1)
        hint = f"did you mean {names[near[0]]}?" if near else "facet explain lists them"
        raise Failure(f"there is no reason '{printable(options.reason)}'; {hint}")
    print(describe(names[wanted], known[names[wanted]]))
    return 0
