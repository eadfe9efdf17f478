"""The lit suite. Run it through the build folder: `lit build/tests/driver/errors.test`."""

import glob
import os
import re
import shlex
import shutil

import lit.formats

config = globals()["config"]  # lit provides it.

config.name = "Facet"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "random", "unit"]
config.test_source_root = os.path.join(config.facet_source_dir, "tests")
config.test_exec_root = os.path.join(config.facet_build_dir, "tests")

# FileCheck, not and split-file. conda-forge keeps them in libexec.
test_tools = os.path.join(os.path.dirname(config.llvm_tools_dir), "libexec", "llvm")
config.environment["PATH"] = os.pathsep.join([config.llvm_tools_dir, test_tools, config.environment["PATH"]])
# Keep the compilers' stamps out of the user's home.
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

bin_dir = os.path.join(config.facet_build_dir, "bin")
plugin = os.path.join(config.facet_build_dir, "lib", "Facet.so")

# Applied in order, so a name comes before any name that is its prefix.
commands = {
    "%facet-cc": [os.path.join(bin_dir, "facet-cc")],
    "%facet-c++": [os.path.join(bin_dir, "facet-c++")],
    "%facet-fortran": [os.path.join(bin_dir, "facet-fortran")],
    "%facet": [os.path.join(bin_dir, "facet")],
    "%clangxx": ["clang++-22"],
    "%clang": ["clang-22"],
    "%flang": ["flang-22"],
    "%opt": ["opt-22", f"-load-pass-plugin={plugin}"],
    "%plugin": [plugin],
    "%bin": [bin_dir],
    "%build": [config.facet_build_dir],
    "%source": [config.facet_source_dir],
    "%python": [config.python],
    "%libllvm": [os.path.join(config.llvm_library_dir, "libLLVM.so")],
    "%libisl": [config.isl_library.split(";")[0]],
}
config.substitutions += [(re.escape(name), shlex.join(words)) for name, words in commands.items()]

# scripts/test installs all of these with apt. conda-forge has only some.
found = {tool: bool(shutil.which(tool)) for tool in ("chromium", "gcc", "qemu-aarch64", "qemu-x86_64")}
found["debian"] = config.llvm_tools_dir.startswith("/usr/lib/llvm-")
# That Fortran programs link; they always compile.
found["fortran"] = bool(glob.glob(f"{config.llvm_library_dir}/**/libflang_rt.runtime.*", recursive=True))
config.available_features |= {feature for feature in found if found[feature]}
