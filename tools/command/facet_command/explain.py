"""Say what a reason for leaving a nest alone means, with an example and its fix."""

import argparse
import difflib
import re
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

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


def reasons() -> dict[str, Reason]:
    with Path(__file__).with_name("reasons.toml").open("rb") as file:
        return {name: Reason(**entry) for name, entry in tomllib.load(file).items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reason", nargs="?", metavar="REASON", help="as in a report; without one, list them all")


def code(text: str, flags: str) -> str:
    return textwrap.indent((f"// Compiled with {flags}\n" if flags else "") + text.rstrip(), "    ")


def describe(name: str, reason: Reason) -> str:
    parts = [name, textwrap.fill(reason.meaning, 100)]
    if reason.example:
        parts.append(code(reason.example, reason.flags))
    parts.append(textwrap.fill("Fix: " + reason.fix, 100))
    if reason.fixed:
        parts.append(code(reason.fixed, reason.fixed_flags))
    return "\n\n".join(parts)


def run(options: argparse.Namespace) -> int:
    known = reasons()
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
