"""Kernels that tempt an optimiser to compute or to read what the source does not."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .affine import Affine, affine
from .builder import Builder
from .families import in_any_order, operand
from .tree import Language, Layout, Stir, Table, Value, formula
from .values import Values


@contextmanager
def each_point(b: Builder, v: Values) -> Iterator[tuple[Affine, Affine, Value]]:
    """Opens two loops, and gives their counters and a value: that of a cell, or a sum over a third loop."""
    n, m = b.size("n"), b.size("m")
    with ExitStack() as stack:
        i, j = in_any_order(b, stack, (0, n), (0, m))
        value: Value = operand(b, i, j)
        if b.chance(0.5):
            value = b.scalar()
            b.assign(value, "0")
            with b.loop(0, b.size("p")) as k:
                v.accumulate(value, operand(b, i, k), operand(b, k, j))
        yield i, j, value


def libm_under_conditions(b: Builder, v: Values) -> None:
    with each_point(b, v) as (i, j, x):
        cell, kind = b.output(2)[i, j], b.random.random()
        call, test = v.guarded_call(x)
        if kind < 0.3:
            b.assign(cell, formula("MERGE({0}, {1}, {2})", call, b.any_of("0.0#", cell), test))
        elif kind < 0.45:
            b.assign(cell, b.any_of(call, v.total_call(x)))
        else:
            with b.when(test if kind < 0.9 else v.affine_condition(i, j)):
                b.assign(cell, call, b.random.choice(["=", "+="]))
            if b.chance(0.3):
                with b.otherwise():
                    b.assign(cell, v.total_call(x))


def pairs_apart(b: Builder, v: Values) -> None:
    n, place, total = b.size("n"), b.input(1), b.scalar()
    with b.loop(0, n) as i:
        b.assign(total, "0")
        with b.loop(0, n) as j, b.when(f"{i} {b.random.choice(['!=', '!=', '<'])} {j}"):
            gap = formula("({0} - {1})", place[i], place[j])
            term = b.random.choice(["{0} / ({1} * {1})", "{0} / {1}", "{0} * log#(fabs#({1}))"])
            b.assign(total, formula(term, operand(b, j), gap), "+=")
        b.assign(b.output(1)[i], total)


def ties_of_zeros(b: Builder, v: Values) -> None:
    b.kernel.wants_zeros = True
    n, m = b.size("n"), b.size("m")
    pick = b.random.choice(["fmax#", "fmin#", "fmax#", "fmin#", "MAX", "MIN"])
    pick += b.random.choice(["({0}, {1})", "({1}, {0})"])
    if b.chance(0.5):
        with ExitStack() as stack:
            i, j = in_any_order(b, stack, (0, n), (0, m))
            whole = formula("CELL({0})", str(b.let_below(b.indices(affine(2))[j], affine(2))))
            other = b.any_of("0.0#", operand(b, j), operand(b, i, j), whole)
            b.assign(b.output(2)[i, j], formula(pick, operand(b, i, j), other))
        return
    best = b.scalar()
    with b.loop(0, n) as i:
        b.assign(best, b.any_of("0", operand(b, i)))
        with b.loop(0, m) as j:
            x = operand(b, i, j)
            b.assign(best, formula(pick, best, b.any_of(x, formula("({0} * 0.0#)", x))))
        b.assign(b.output(1)[i], best)


def constants_that_fold(b: Builder, v: Values) -> None:
    n, p, total = b.size("n"), b.size("p"), b.scalar()
    with ExitStack() as stack:
        band = stack.enter_context(b.exact_loop(0, b.random.choice([4, 8, 12, 16, 16, 32])))
        i = stack.enter_context(b.loop(0, n))
        constant = f"CELL({band}) * {b.random.choice(['0.1#', '0.37#', '0.013#'])}"
        b.assign(total, "0")
        with b.loop(0, p) as k:
            x = operand(b, i, k)
            term = b.any_of(
                formula("({0} + {1})", constant, x),
                formula("({0} * {1})", x, v.total_call(constant)),
                formula("({0} / (1 + {1}))", x, constant),
            )
            v.accumulate(total, term, operand(b, k, band))
        b.assign(b.output(2)[i, band], total)


def arrays_in_blocks(b: Builder, v: Values) -> None:
    """The blocks' arrays may share one stack slot."""
    n, m, grid = b.size("n"), b.size("m"), b.output(2)
    with b.loop(0, b.small_size("steps")):
        for _ in range(b.random.choice([1, 2, 2])):
            with b.scope(2) as (copy,):
                by_rows = b.chance(0.5)
                with b.exact_loop(0, n if by_rows else m) as i, b.exact_loop(0, m if by_rows else n) as j:
                    point = (i, j) if by_rows else (j, i)
                    b.assign(copy[point], v.unary(grid[point]))
                with ExitStack() as stack:
                    i, j = in_any_order(b, stack, (1, n), (0, m - 1))
                    b.assign(grid[i, j], v.binary(copy[i, j], b.any_of(copy[i - 1, j], copy[i, j + 1], grid[i, j])))


def table_of_rows(b: Builder, v: Values) -> None:
    """The table ends at an empty row long before the loop's bound, or has a hole between the rows that data picks."""
    b.widen_counters()
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    table = b.random.choice(list(Table))
    vectors = b.kernel.language == Language.CXX and table != Table.HOLED and b.chance(0.6)
    rows = b.input(2, b.random.choice([Layout.VECTORS, Layout.CHECKED_VECTORS]) if vectors else Layout.ROWS, table)
    with ExitStack() as stack:
        if table == Table.ENDED:
            b.choice("far", 10_000_000)
            i = row = stack.enter_context(b.exact_loop(0, n, until=rows))
        else:
            i = stack.enter_context(b.loop(0, n))
            count = b.small_size("kinds") + 1
            row = b.let_below(b.indices(count, table)[i], count)
        j, k = in_any_order(b, stack, (0, m), (0, p))
        v.accumulate(b.output(2)[i, j], rows[row, k], operand(b, k, j))


def shared_static(b: Builder, v: Values) -> None:
    n, m, shared = b.size("n"), b.size("m"), b.output(2, Layout.STATIC)
    with b.loop(0, b.small_size("steps")):
        b.add(Stir(shared))
        with ExitStack() as stack:
            i, j = in_any_order(b, stack, (0, n), (0, m))
            b.assign(shared[i, j], v.binary(shared[i, j], operand(b, i, j)))
        if b.chance(0.5):
            b.assign(b.output(1)[0], shared[0, 0], "+=")
    b.add(Stir(shared))
