// A gang's input may be its output, if each iteration reads only its own cells, and in the source's order.
// DEFINE: %{cases} = --cases apart,same,shifted
// RUN: %force -O3 -march=native --facet-prefer-gangs %{cases} | FileCheck %s
// RUN: %force -O2 --facet-prefer-gangs %{cases} | FileCheck %s

#include "Inputs/harness.h"

#define CALLED static __attribute__((noinline))
#define EACH(i, n) for (int i = 0; i < n; i++)
enum { Longest = 64 };

double roots[Longest + 1], front[Longest], back[Longest];

CALLED void stage(int half, int run, const double *from, double *to) {
  EACH(g, half / run) EACH(k, run) {
    double a = from[g * run + k], b = from[half + g * run + k], w = roots[1 + g];
    to[2 * g * run + k] = (a + b * w) / (2 + w * w) + a * a * b;
    to[2 * g * run + run + k] = (a - b) * w / (3 + a * a) - b * b * a;
  }
}

/// Its check of the table is an exit that reals decide.
CALLED void transform(int steps) {
  if (steps > (int)roots[0]) {
    puts("the table is too short");
    exit(0);
  }
  for (int s = 0; s < steps; s += 2) {
    stage(1 << (steps - 1), 1 << s, front, back);
    stage(1 << (steps - 1), 2 << s, back, front);
  }
}

#define LOAD(j) EACH(k, 1 << steps) front[k] = in[k * pitch + j]
#define STORE(j) EACH(k, 1 << steps) out[k * pitch + j] = front[k]

// CHECK-DAG: apart: @pencils ran fast only
// CHECK-DAG: same: @pencils ran fast only
// CHECK-DAG: shifted: @pencils ran original only
KERNEL void pencils(int n, int steps, long pitch, const double *in, double *out) {
  EACH(j, n) {
    LOAD(j);
    transform(steps);
    STORE(j);
  }
}

// The gang loads the first cell once, so it must not change in between.
// CHECK-DAG: apart: @reloads ran fast only
// CHECK-DAG: same: @reloads ran original only
KERNEL void reloads(int n, int steps, long pitch, const double *in, double *out, double *change) {
  EACH(j, n) {
    double before = in[j];
    LOAD(j);
    transform(steps);
    STORE(j);
    change[j] = in[j] - before;
  }
}

// The gang drops the first store, which the load would see.
// CHECK-DAG: apart: @overwrites ran fast only
// CHECK-DAG: same: @overwrites ran original only
KERNEL void overwrites(int n, int steps, const double *in, double *out) {
  EACH(j, n) {
    EACH(k, 1 << steps) front[k] = roots[k + 1] * j;
    transform(steps);
    out[j] = front[0];
    out[j] = front[0] + in[j];
  }
}

// It also drops a store of what the cell seems to hold already.
// CHECK-DAG: apart: @restores ran fast only
// CHECK-DAG: same: @restores ran original only
KERNEL void restores(int n, int steps, double *in, double *out) {
  EACH(j, n) {
    double before = in[j];
    EACH(k, 1 << steps) front[k] = roots[k + 1] * before;
    transform(steps);
    out[j] = front[0];
    in[j] = before;
  }
}

// With that store, all trace of the array would go.
KERNEL void spares(int n, int steps, double *in, double *out) {
  EACH(j, n) {
    EACH(k, 1 << steps) front[k] = roots[k + 1] * j;
    transform(steps);
    double before = in[j];
    out[j] = front[0];
    in[j] = before;
  }
}

// Neighbouring loads become one, ahead of the stores between them.
// CHECK-DAG: apart: @pairs ran fast only
// CHECK-DAG: same: @pairs ran original only
KERNEL void pairs(int n, int steps, const double (*in)[2], double (*out)[2]) {
  EACH(j, n) {
    EACH(k, 1 << steps) front[k] = roots[k + 1] * j;
    transform(steps);
    out[j][1] = front[0] + in[j][0];
    out[j][0] = front[1] + in[j][1];
  }
}

// The move would become a copy that starts at the wrong end.
// CHECK-DAG: apart: @moves ran fast only
// CHECK-DAG: same: @moves ran original only
KERNEL void moves(int n, int steps, long pitch, const double *in, double *out) {
  EACH(j, n) {
    memmove(out + j * pitch + 1, in + j * pitch, (pitch - 1) * sizeof *in);
    EACH(k, 1 << steps) front[k] = roots[k + 1] * j;
    transform(steps);
    out[j * pitch] = front[1];
  }
}

CALLED void gather(int count, const int *parts, double *sum) {
  EACH(k, count) *sum = *sum / 3 + front[k / *parts];
}

// Until the first store, the divisor may be zero.
// CHECK-DAG: apart: @divides ran fast only
// CHECK-DAG: same: @divides ran original only
KERNEL void divides(int n, int steps, const int *parts, int *marks, double *out) {
  EACH(j, n) {
    marks[j] = 2;
    EACH(k, 1 << steps) front[k] = roots[k + 1] * j;
    transform(steps);
    gather(1 << steps, parts, out + j);
  }
}

/// How far the output lies from the input, if they share an array.
static int isShared, shift;

SETUP static double *outputOf(double *in, int count) { return isShared ? in + shift : doubles(count); }

SETUP static void run(int n, int m, int p) {
  int steps = 2 + 2 * (m % 3), count = (n << steps) + 1;
  double *in;
  fill(F64, roots, COUNT(roots));
  roots[0] = 6;
  TRY(in = doubles(count), pencils(n, steps, n, in, outputOf(in, count)), keepCells(F64, back, Longest));
  if (shift)
    return;
  TRY(in = doubles(count), reloads(n, steps, n, in, outputOf(in, count), doubles(n)));
  TRY(in = doubles(n), overwrites(n, steps, in, outputOf(in, n)));
  TRY(in = doubles(n), restores(n, steps, in, outputOf(in, n)));
  TRY(in = doubles(n), spares(n, steps, in, outputOf(in, n)));
  int *parts;
  TRY(parts = words(n), *parts = isShared ? 0 : 3, divides(n, steps, parts, isShared ? parts : words(n), doubles(n)));
  TRY(in = doubles(2 * n), pairs(n, steps, (void *)in, (void *)outputOf(in, 2 * n)));
  TRY(in = doubles(n * (p + 2)), moves(n, steps, p + 2, in, outputOf(in, n * (p + 2))));
}

SETUP int main(int argc, char **argv) {
  isShared = !isCase(argc, argv, "apart");
  shift = isCase(argc, argv, "shifted");
  if (shift)
    withSizes(run, 21, 1, 1);
  else
    withPositiveSizes(run);
}
