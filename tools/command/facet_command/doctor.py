"""Compile and run a sample loop in each language, and say what is missing.

The status is 1 if C or C++ does not work. Fortran and threads are optional.
"""

import argparse
import shutil
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

from .toolchain import BIN, C, CXX, FORTRAN, Failure, Language, call, version

C_SAMPLE = """
#include <stdio.h>
enum { N = 200 };
static double a[N][N], b[N][N], c[N][N];
__attribute__((noinline)) static void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
int main(int argc, char **argv) {
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = 2, b[i / N][i % N] = 3;
  product(N + 1 - argc);
  puts(c[7][9] == 6 * N ? "right" : "wrong");
}
"""
FORTRAN_SAMPLE = """
program sample
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: n, i, j, k
  n = 200 + command_argument_count()
  allocate(a(n, n), source=2d0)
  allocate(b(n, n), source=3d0)
  allocate(c(n, n), source=0d0)
  do i = 1, n
    do j = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
  if (all(c == 6 * n)) print '(a)', 'right'
end program
"""
# The title, the language, the flags, and whether Facet is of no use without it.
CHECKS: list[tuple[str, Language, list[str], bool]] = [
    ("C", C, [], True),
    ("C++", CXX, [], True),
    ("Fortran", FORTRAN, [], False),
    ("Threads", C, ["--facet-parallel"], False),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def check(language: Language, flags: list[str], folder: Path) -> None:
    source = folder / ("sample.f90" if language is FORTRAN else "sample.cpp" if language is CXX else "sample.c")
    source.write_text(FORTRAN_SAMPLE if language is FORTRAN else C_SAMPLE, "utf-8")
    call([language.facet, "-O2", "--facet-trace", *flags, source, "-o", folder / "sample"], folder)
    said = call([folder / "sample"])
    if "right" not in said:
        raise Failure("the sample computed a wrong result; please report this")
    if ": fast 1," not in said:
        raise Failure("the sample was not optimised; Facet needs x86 with SSE2, or AArch64")


def run(options: argparse.Namespace) -> int:
    print(version())
    is_sound = True
    with TemporaryDirectory(prefix="facet-") as folder:
        for title, language, flags, is_needed in CHECKS:
            try:
                check(language, flags, Path(folder))
                print(f"ok       {title}: the sample was optimised, and its result is right")
            except (Failure, OSError) as failure:
                is_sound &= not is_needed
                print(f"missing  {title}:\n{textwrap.indent(str(failure), ' ' * 9)}")
    if Path(shutil.which(C.command) or "").resolve() != Path(C.facet).resolve():
        print(f"note     for builds to find this {C.command}, put {BIN} first on PATH")
    return 0 if is_sound else 1
