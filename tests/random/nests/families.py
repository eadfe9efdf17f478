"""Kernels of the kinds that people write, each with many variations."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from .affine import ZERO, Affine, affine
from .builder import Builder
from .tree import Access, Array, Value, formula
from .values import Values


def in_any_order(b: Builder, stack: ExitStack, *ranges: tuple[Affine | int, Affine | int]) -> list[Affine]:
    """Opens a loop for each range, in random order, and gives the counters in the order of the ranges."""
    order = b.random.sample(range(len(ranges)), len(ranges))
    counters = {at: stack.enter_context(b.loop(*ranges[at])) for at in order}
    return [counters[at] for at in range(len(ranges))]


def operand(b: Builder, *counters: Affine) -> Access:
    """A cell of a new input, which may be stored transposed."""
    subscripts = b.random.sample(counters, len(counters)) if b.chance(0.4) else counters
    return b.input(len(counters))[tuple(subscripts)]


def reduce_into(b: Builder, v: Values, cell: Access, total: str | None) -> Value:
    """Starts a reduction in a scalar, or else in the cell itself, and gives whichever it is."""
    if total:
        b.assign(total, b.any_of("0", "0", cell))
    elif b.chance(0.7):
        b.assign(cell, b.any_of("0", v.unary(cell)))
    return total or cell


def finish(b: Builder, v: Values, cell: Access, total: Value) -> None:
    """Ends what reduce_into started."""
    if total != cell:
        b.assign(cell, b.any_of(total, total, v.unary(total), v.binary(total, cell)))
    elif b.chance(0.3):
        b.assign(cell, v.unary(cell))


def perfect_contraction(b: Builder, v: Values) -> None:
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    with ExitStack() as stack:
        if b.chance(0.25):
            h, i, j, k = in_any_order(b, stack, (0, b.small_size("batches")), (0, n), (0, m), (0, p))
            v.accumulate(b.output(3)[h, i, j], operand(b, h, i, k), operand(b, k, j))
            return
        i, j, k = in_any_order(b, stack, (0, n), (0, m), (0, p))
        x = operand(b, i, k)
        if b.chance(0.15):
            stack.enter_context(b.when(b.any_of(v.data_condition(x), v.affine_condition(k, j))))
        v.accumulate(b.output(2)[i, j], x, operand(b, k, j))


def chain_of_products(b: Builder, v: Values) -> None:
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    previous: Array | None = None
    for _ in range(b.random.choice([1, 1, 2])):
        c = b.output(2)
        with b.loop(0, n) as i, b.loop(*b.any_range((0, m), (0, m), (0, i + 1), (i, m))) as j:
            total = reduce_into(b, v, c[i, j], b.scalar() if b.chance(0.6) else None)
            with b.loop(*b.any_range((0, p), (0, p), (0, p), (0, (p, i + 1)), (j, p))) as k:
                v.accumulate(total, previous[i, k] if previous else operand(b, i, k), operand(b, k, j))
            finish(b, v, c[i, j], total)
            if b.chance(0.1):
                b.assign(c[j, i], c[i, j])
        previous = c


def product_by_rows(b: Builder, v: Values) -> None:
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    c = b.output(2)
    with b.loop(0, n) as i:
        if b.chance(0.35):
            b.clear_row(c[i, 0], m)
        elif b.chance(0.5):
            b.copy_row(c[i, 0], b.output(1)[0] if b.chance(0.5) else b.output(2)[i, 0], m)
        else:
            with b.loop(0, m) as j:
                b.assign(c[i, j], v.unary(c[i, j]))
        with b.loop(0, p) as k:
            factor: Value = operand(b, i, k)
            if b.chance(0.5):
                loaded, factor = factor, b.scalar()
                b.assign(factor, v.unary(loaded))
            with b.loop(0, m) as j:
                v.accumulate(c[i, j], factor, operand(b, k, j))


def matrix_and_vectors(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    a, x, y = b.input(2), b.input(1), b.output(1)
    width = b.small_size("width") if b.chance(0.3) else None
    with b.loop(0, n) as i:
        total = reduce_into(b, v, y[i], b.scalar() if b.chance(0.5) else None)
        with b.loop((0, i - width), (m, i + width + 1)) if width else b.loop(0, m) as j:
            v.accumulate(total, b.random.choice([a[i, j], a[j, i]]), x[j])
            if b.chance(0.3):
                v.accumulate(b.output(1)[j], a[i, j], x[i])
        finish(b, v, y[i], total)
        if b.chance(0.3):
            with b.loop(0, m) as j:
                v.accumulate(b.output(1)[j], a[i, j], y[i])


def convolution(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    taps = b.small_size("taps") if b.chance(0.6) else affine(b.random.choice([2, 3, 5]))
    spacing = b.random.choice([1, 1, 1, 2])
    image, out = b.input(2), b.output(2)
    with ExitStack() as stack:
        i, j = in_any_order(b, stack, (0, n), (0, m))
        total = reduce_into(b, v, out[i, j], b.scalar() if b.chance(0.7) else None)
        with b.loop(0, taps) as k:
            if b.chance(0.5):
                with b.loop(0, taps) as q:
                    v.accumulate(total, image[i * spacing + k, j * spacing + q], operand(b, k, q))
            else:
                v.accumulate(total, image[i, j * spacing + k], b.input(1)[b.random.choice([k, taps - 1 - k])])
        finish(b, v, out[i, j], total)


def stencil(b: Builder, v: Values) -> None:
    rank = b.random.choice([1, 2, 2, 2, 3])
    radius = b.random.choice([1, 1, 1, 2])
    interior = [(radius, b.size(name) - radius) for name in "nmp"[:rank]]
    offsets = [[b.random.randint(-radius, radius) for _ in interior] for _ in range(b.random.randint(2, 5))]

    def sweep(target: Array, source: Array, reads: Sequence[Sequence[int]]) -> None:
        with ExitStack() as stack:
            point = tuple(stack.enter_context(b.loop(*bounds)) for bounds in interior)
            cells = [source[tuple(index + step for index, step in zip(point, offset))] for offset in reads]
            b.assign(target[point], v.mean(cells) if len(cells) > 1 else cells[0])

    a = b.output(rank)
    with b.loop(0, b.small_size("steps")):
        if b.chance(0.3):
            sweep(a, a, offsets)
        else:
            other = b.output(rank)
            sweep(other, a, offsets)
            sweep(a, other, b.random.choice([offsets, [[0] * rank]]))


def substitution(b: Builder, v: Values) -> None:
    n = b.size("n")
    several, backwards = b.chance(0.6), b.chance(0.3)
    factors, x = b.input(2), b.output(2 if several else 1)
    with ExitStack() as stack:
        column = (stack.enter_context(b.loop(0, b.size("m"))),) if several else ()
        with b.loop(0, n, downwards=backwards) as i:
            cell = x[(i, *column)]
            total: Value = b.scalar() if b.chance(0.5) else cell
            if total != cell:
                b.assign(total, cell)
            with b.loop(i + 1, n) if backwards else b.loop(0, i) as k:
                b.assign(total, v.product(factors[i, k], x[(k, *column)]), "-=")
            b.assign(cell, v.quotient(total, factors[i, i]))


def elimination(b: Builder, v: Values) -> None:
    n, a = b.size("n"), b.output(2)
    with b.loop(0, n) as k:
        if b.chance(0.35):
            with b.loop(0, n) as i, b.loop(0, n) as j:
                b.assign(a[i, j], formula("MIN({0}, {1} + {2})", a[i, j], a[i, k], a[k, j]))
            return
        with b.loop(k + 1, n) as i:
            b.assign(a[i, k], damped(v, v.quotient(a[i, k], a[k, k])))
            with b.loop(k + 1, n) as j:
                b.assign(a[i, j], v.product(a[i, k], a[k, j]), "-=")


def factorisation(b: Builder, v: Values) -> None:
    n, a = b.size("n"), b.output(2)
    with b.loop(0, n) as i:
        with b.loop(0, i) as j:
            with b.loop(0, j) as k:
                b.assign(a[i, j], v.product(a[i, k], b.random.choice([a[j, k], a[k, j]])), "-=")
            b.assign(a[i, j], damped(v, v.quotient(a[i, j], a[j, j])))
        with b.loop(0, i) as k:
            b.assign(a[i, i], v.product(a[i, k], a[i, k]), "-=")
        if v.real:
            b.assign(a[i, i], formula("sqrt#(fabs#({0}))", a[i, i]))


def damped(v: Values, multiplier: Value) -> Value:
    """Keeps a factorisation of a random matrix from overflowing."""
    return formula("{0} * 0.125#", multiplier) if v.real else multiplier


def recurrence_in_scalars(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    x, y = b.input(2), b.output(2)
    last, older, by_rows = b.scalar(), b.scalar(), b.chance(0.6)
    with b.loop(0, n) as i:
        if b.chance(0.85):
            b.assign(last, "0")
            b.assign(older, b.any_of("0", operand(b, i)))
        with b.loop(0, m) as j:
            point = (i, j) if by_rows else (j, i)
            b.assign(y[point], v.binary(x[point], v.binary(last, older)))
            b.assign(older, last)
            b.assign(last, y[point])
        if b.chance(0.3):
            b.assign(b.output(1)[i], last)
    if b.chance(0.3):
        b.keep(last, older)


def recurrence_in_table(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    a = b.output(2)
    with ExitStack() as stack:
        i, j = in_any_order(b, stack, (1, n), (1, m - 1))
        near = [a[i - 1, j], a[i, j - 1], a[i - 1, j - 1], a[i - 1, j + 1]]
        value = operand(b, i, j) if b.chance(0.5) else b.any_of(a[i, j], v.binary(operand(b, i), operand(b, j)))
        for cell in b.random.sample(near, b.random.randint(1, 3)):
            value = v.binary(cell, value)
        b.assign(a[i, j], value)


def recurrence_in_rows(b: Builder, v: Values) -> None:
    """A table of which only one or two rows are kept."""
    n, m = b.size("n"), b.size("m")
    rows, left, total = [b.output(1) for _ in range(b.random.randint(1, 2))], b.scalar(), b.scalar()
    downwards = b.chance(0.2)
    b.assign(total, "0")
    with b.loop(0, n) as i:
        b.assign(left, b.any_of("0", operand(b, i), rows[0][ZERO]))
        for _ in range(b.random.choice([1, 1, 2])):
            if b.chance(0.4):
                b.assign(b.random.choice(rows)[b.random.choice([ZERO, m + 1])], operand(b, i))
            with b.loop(1, m + 1, downwards=downwards) as j:
                for row in b.random.sample(rows, b.random.randint(1, len(rows))):
                    value = b.any_of(operand(b, i, j), v.binary(operand(b, i), operand(b, j)))
                    near: list[Value] = [other[j + step] for other in rows for step in (-1, 0, 1)]
                    for cell in b.random.sample([left, left, *near], b.random.randint(2, 4)):
                        value = v.binary(cell, value)
                    b.assign(row[j], value)
                    if b.chance(0.5):
                        b.assign(left, b.any_of(row[j], b.random.choice(near)))
                if b.chance(0.2):
                    b.assign(total, rows[0][j], "+=")
        if len(rows) == 2 and b.chance(0.3):
            with b.exact_loop(0, m + 1) as j:
                b.assign(rows[0][j], rows[1][j])
    b.keep(total)


def work_space(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    row, y = b.output(1), b.output(2)
    with b.loop(0, n) as i:
        b.assign(row[0], operand(b, i))
        with b.loop(1, m) as j:
            b.assign(row[j], v.binary(operand(b, i, j), b.any_of(row[j - 1], row[0], y[i, j])))
        with b.loop(0, m, downwards=b.chance(0.5)) as j:
            b.assign(y[i, j], v.binary(row[j], b.any_of(y[i, j], row[m - 1 - j])))


def statistics(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    x, sums, overall = b.input(2), b.output(1), b.scalar()
    with b.loop(0, m) as j:
        total = reduce_into(b, v, sums[j], b.scalar() if b.chance(0.5) else None)
        with b.loop(0, n) as i:
            with ExitStack() as stack:
                if b.chance(0.3):
                    stack.enter_context(b.when(v.data_condition(x[i, j])))
                b.assign(total, v.unary(x[i, j]), "+=")
            if b.chance(0.4):
                b.assign(overall, formula(b.random.choice(["{0} + {1}", "MAX({0}, {1})"]), overall, x[i, j]))
        finish(b, v, sums[j], total)
    if b.chance(0.6):
        with ExitStack() as stack:
            i, j = in_any_order(b, stack, (0, n), (0, m))
            b.assign(b.output(2)[i, j], v.binary(x[i, j], b.any_of(sums[j], sums[j], overall)))
    b.keep(overall)


def pointwise(b: Builder, v: Values) -> None:
    n, m = b.size("n"), b.size("m")
    source = b.input(2)
    for _ in range(b.random.randint(1, 3)):
        target = b.output(2)
        with ExitStack() as stack:
            i, j = in_any_order(b, stack, (0, n), (0, m))
            x = source[b.random.choice([(i, j), (i, j), (j, i), (n - 1 - i, j), (i, m - 1 - j), (i, j * 2), (j, j)])]
            pointwise_statement(b, v, target[i, j], x)
        source = target


def pointwise_statement(b: Builder, v: Values, cell: Access, x: Access) -> None:
    i, j = cell.subscripts
    kind = b.random.random()
    if kind < 0.2 and v.real:
        # Some arguments are negative, which sets errno.
        b.assign(cell, formula(b.random.choice(["sqrt#({0} + 0.99#)", "sqrt#({0} + 1.5#)"]), x))
    elif kind < 0.2:
        with b.when(formula("{0} != 0", x)):
            b.assign(cell, x, b.random.choice(["/=", "%="]))
    elif kind < 0.5:
        with b.when(b.any_of(v.data_condition(x), v.affine_condition(i, j))):
            b.assign(cell, v.unary(x))
        if b.chance(0.5):
            with b.otherwise():
                b.assign(cell, v.binary(cell, v.of_counters(i + j * 2)))
    else:
        b.assign(cell, v.binary(x, b.random.choice([cell, operand(b, j), operand(b, i, j)])))
