"""Reads the command line, and hands it to a subcommand."""

import argparse
import signal
import sys

from . import compare, doctor, explain, profile, report
from .toolchain import Failure, version


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    parser = argparse.ArgumentParser(
        prog="facet",
        description="See what the Facet loop optimiser does to your code, and why.",
        epilog="To compile, use facet-cc, facet-c++ or facet-fortran; facet-cc --facet-help lists their options.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in report, profile, explain, compare, doctor:
        name, summary = module.__name__.rpartition(".")[2], module.__doc__ or ""
        command = commands.add_parser(name, help=summary.partition("\n")[0], description=summary, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)

    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    if words and words[0] in commands.choices:
        options = commands.choices[words[0]].parse_known_intermixed_args(words[1:split])
    else:
        options = parser.parse_known_args(words[:split])
    given, unknown = options
    if unknown:
        parser.error(f"unknown argument {unknown[0]}; flags for the compiler, or a command, go after --")
    given.flags = words[split + 1:]
    try:
        if "run" in given:
            return int(given.run(given))
        print(version() if given.version else parser.format_help().rstrip())
        return 0 if given.version else 2
    except (Failure, OSError) as failure:
        print(f"facet: error: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
