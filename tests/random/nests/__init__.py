"""Differential testing of Facet on random loop nests.

    families, freeform   choose what a kernel computes, through
    builder              which chooses how its loops and arrays are spelt, giving a
    tree                 of loops and statements over `affine` expressions;
    calls                chooses sizes and strides, and finds how large each array must be;
    render, program      write the C;
    trial, command       build it with and without Facet, compare, and report.

No program has undefined behaviour. Subscripts are never negative by construction, `calls` allocates up to
their largest values, integer data is unsigned, no divisor is zero, and no real is converted to an integer.
"""
