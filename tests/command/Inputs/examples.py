"""Compile each example of `facet explain`, and its fix, in each language."""

import json
import re
import subprocess
import sys
from pathlib import Path

facet, table, share, *target = sys.argv[1:]
sys.path.insert(0, share)
from facet_command.explain import reasons  # noqa: E402

assert list(reasons(False)) == re.findall(r"^FACET_REFUSAL\((\w+)", Path(table).read_text(), re.MULTILINE)


def verdicts(file: str, source: str, flags: str) -> list[str]:
    Path(file).write_text(source)
    report = subprocess.check_output([facet, "report", file, "--json", "--", "-O2", *target, *flags.split()])
    return [nest["reason"] or "optimised" for nest in json.loads(report)["nests"]]


faults = []
for file in "example.c", "example.f90":
    for name, reason in reasons(file.endswith("f90")).items():
        if not reason.example:
            continue
        if name not in (found := verdicts(file, reason.example, reason.flags)):
            faults.append(f"{name}: {file} gives {found}")
        if reason.fixed or reason.flags or reason.fixed_flags:
            found = verdicts(file, reason.fixed or reason.example, reason.fixed_flags)
            if set(found) != {"optimised"}:
                faults.append(f"{name}: the fix of {file} gives {found}")
sys.exit("\n".join(faults) or 0)
