"""Compile each example of `facet explain`, and its fix."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

facet, table, share, *target = sys.argv[1:]
reasons = tomllib.loads(Path(share, "facet_command", "reasons.toml").read_text())
assert list(reasons) == re.findall(r"^FACET_REFUSAL\((\w+)", Path(table).read_text(), re.MULTILINE)


def verdicts(source, flags):
    Path("example.c").write_text(source)
    report = subprocess.check_output([facet, "report", "example.c", "--json", "--", "-O2", *target, *flags.split()])
    return [nest["reason"] or "optimised" for nest in json.loads(report)["nests"]]


faults = []
for name, entry in reasons.items():
    if name == "Bug":
        continue
    if name not in (found := verdicts(entry["example"], entry.get("flags", ""))):
        faults.append(f"{name}: the example gives {found}")
    if entry.keys() & {"fixed", "flags", "fixed_flags"}:
        found = verdicts(entry.get("fixed", entry["example"]), entry.get("fixed_flags", ""))
        if set(found) != {"optimised"}:
            faults.append(f"{name}: the fix gives {found}")
sys.exit("\n".join(faults) or 0)
