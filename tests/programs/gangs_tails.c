// What must keep the order of the iterations follows a gang's vectors, lane by lane.
// DEFINE: %{how} = --facet-prefer-gangs --cases sound,shared
// RUN: %force -O3 -march=native %{how} | FileCheck %s
// RUN: %force -O2 -fno-strict-aliasing %{how} | FileCheck %s
// RUN: %facet-cc -O2 -march=native --facet-prefer-gangs --facet-process-unprofitable -Rpass=facet -c %s -o %t 2>&1 \
// RUN:   | grep -c 'iterations side by side' | grep -x 8

#include "Inputs/harness.h"

#define EACH(i, n) for (int i = 0; i < n; i++)

// Neighbouring edges add to the same nodes.
// CHECK-DAG: sound: @scatter ran fast only
// CHECK-DAG: shared: @scatter ran original only
KERNEL void scatter(int n, const int (*ends)[2], const double (*at)[3], double (*force)[3]) {
  EACH(e, n) {
    int a = ends[e][0], b = ends[e][1];
    double x = at[a][0] - at[b][0], y = at[a][1] - at[b][1], z = at[a][2] - at[b][2], pull = 1 / (1 + x * x + y * y + z * z);
    force[a][0] -= pull * x, force[a][1] -= pull * y, force[a][2] -= pull * z;
    force[b][0] += pull * x, force[b][1] += pull * y, force[b][2] += pull * z;
  }
}

// The guard cannot find these cells, and trusts restrict.
// CHECK-DAG: sound: @deposit ran fast only
KERNEL void deposit(int n, const float *restrict x, float *restrict grid) {
  EACH(p, n) {
    float place = 4 + 3 * x[p];
    int cell = (int)place;
    grid[cell] += 1 - (place - cell), grid[cell + 1] += place - cell;
  }
}

// CHECK-DAG: sound: @profile ran fast only
// CHECK-DAG: shared: @profile ran original only
KERNEL void profile(int n, int m, const double *a, double *sums) {
  EACH(j, n) {
    double left = 1;
    EACH(k, m) {
      left = left / 2 + a[j * m + k];
      if (left > 0)
        sums[k] += left / 3;
    }
  }
}

// CHECK-DAG: sound: @compact ran fast only
KERNEL int compact(int n, const double *restrict a, double *restrict kept) {
  int count = 0;
  EACH(j, n) if (a[j] / 3 > 0.1) kept[count++] = 1 / a[j];
  return count;
}

// The sum passes through the inner loop and round a branch.
// CHECK-DAG: sound: @nested ran fast only
KERNEL double nested(int n, int m, const double *a, double *restrict running) {
  double sum = 0;
  EACH(j, n) {
    double left = a[j];
    if (left > -0.5)
      EACH(k, m) {
        left = left / 3 + a[k * n + j];
        if (left > 0)
          sum = sum * 0.75 + sqrt(left);
      }
    running[j] = sum;
  }
  return sum;
}

// CHECK-DAG: sound: @faces ran fast only
KERNEL void faces(int n, const double *u, double *change) {
  EACH(j, n) {
    double flux = (u[j + 1] - u[j]) / (3 + u[j]);
    change[j] -= flux, change[j + 1] += flux / 3;
  }
}

// The division is chosen by the tail, though it takes nothing from it.
// CHECK-DAG: sound: @chosen ran fast only
KERNEL double chosen(int n, const double *a) {
  double level = 0;
  EACH(j, n) level = level < a[j] ? 1 / (2 + a[j]) : -0.5;
  return level;
}

// Fields are loaded and stored together only where nothing between them needs the cell.
// CHECK-DAG: sound: @fields ran fast only
KERNEL void fields(int n, int f, float (*r)[6]) {
  EACH(j, n) {
    r[j][0] = r[j][2] / 3;
    float first = r[j][f];
    r[j][1] = first + r[j][3];
    r[j][5 - f] = first / 7;
    r[j][2] = r[j][4] * first, r[j][3] = r[j][5] - first, r[j][4] = 1, r[j][5] = first;
  }
}

SETUP static void *below(int count, int limit) {
  unsigned *all = words(count);
  EACH(k, count) all[k] %= limit;
  return all;
}

SETUP static void sound(int n, int m, int p) {
  TRY(scatter(n, below(2 * n, p), doubles(3 * p), doubles(3 * p)));
  TRY(deposit(n, floats(n), floats(9)));
  TRY(profile(n, m, doubles(n * m), doubles(m)));
  TRY(keepBits(compact(n, doubles(n), doubles(n))));
  TRY(keepReal(nested(n, m, doubles(n * m), doubles(n))));
  TRY(faces(n, doubles(n + 1), doubles(n + 1)));
  TRY(keepReal(chosen(n, doubles(n))));
  EACH(f, 6) TRY(fields(n, f, floats(6 * n)));
}

SETUP int main(int argc, char **argv) {
  enum { N = 21, M = 6 };
  if (isCase(argc, argv, "sound"))
    withPositiveSizes(sound);
  if (isCase(argc, argv, "shared")) {
    double(*nodes)[3], *field;
    TRY(nodes = doubles(6 * M), scatter(N, below(2 * N, M), nodes, nodes + M - 1));
    TRY(field = doubles(N * M), profile(N, M, field, field + (N - 1) * M));
  }
}
