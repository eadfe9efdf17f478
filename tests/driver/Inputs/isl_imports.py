"""Usage: isl_imports.py PLUGIN LIBLLVM LIBISL

Fails if the plugin could end up with functions from two copies of isl.
"""

import subprocess
import sys


def isl_symbols(library, which):
    command = ["llvm-nm", "--dynamic", "--just-symbol-name", which, library]
    names = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return {name.partition("@")[0] for name in names if name.startswith("isl_")}


def main(plugin, *libraries):
    imports = isl_symbols(plugin, "--undefined-only")
    if not imports:
        sys.exit(f"{plugin} imports nothing from isl")
    faults = []
    for library in libraries:
        # An LLVM without Polly has no isl, and then there is nothing to mix.
        if defined := isl_symbols(library, "--defined-only"):
            faults += [f"{name} is not in {library}" for name in sorted(imports - defined)]
    if faults:
        sys.exit("\n".join(faults))


main(*sys.argv[1:])
