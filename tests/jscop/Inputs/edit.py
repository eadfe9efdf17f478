"""Edit the exported files in the current folder, and write each as NAME.jscop.new.

An argument is a Python statement that may use `file`, `statements`, `retime` and `strip_mine`.
"""

import json
import re
import sys
from pathlib import Path


def retime(statement, time):
    """Replace the part of the schedule between its last brackets."""
    statement["schedule"] = re.sub(r"\[[^[]*\] }$", f"[{time}] }}", statement["schedule"])


def strip_mine(statement):
    """The same order, in terms that need a loop nest of another shape."""
    first, *rest = re.search(r"\[([^[]*)\] }$", statement["schedule"])[1].split(", ")
    retime(statement, ", ".join([f"floor(({first})/3)", f"({first}) mod 3", *rest]))


paths = list(Path().glob("*.jscop"))
assert paths, "nothing was exported"
for path in paths:
    file = json.loads(path.read_text())
    statements = file["statements"]
    for change in sys.argv[1:]:
        exec(change)
    Path(f"{path}.new").write_text(json.dumps(file))
