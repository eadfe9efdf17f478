"""Differential testing of Facet on random loop nests.

    families, freeform,  choose what a kernel computes, through
    hazards, forms,
    blend, bodies
    builder              which chooses how its loops and arrays are spelt, giving a
    tree                 of loops and statements over `affine` expressions;
    calls                chooses sizes and strides, and finds how large each array must be;
    render_*, program    write the kernels in C, C++ or Fortran, and their calls as text for
    runner.c             which is compiled once, and linked into each program;
    trial, command       build it with and without Facet, compare, and report.

No program has undefined behaviour. Subscripts are never negative by construction, `calls` allocates up to
their largest values, integer data is unsigned, no integer divisor is zero, and no real is converted to an integer.
"""
