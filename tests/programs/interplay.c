// Forms of real code that meet in one nest, or occur in it twice.
// RUN: %force -O3 -march=native -g | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @two_behind_a_gate ran fast only
KERNEL void two_behind_a_gate(int n, int m, double *c, double *ends, const double *open) {
  for (int i = 0; i < n; i++) {
    double x = ends[2 * i], y = ends[2 * i + 1];
    if (open[i] > 0)
      for (int j = 0; j < m; j++)
        x = y = c[i * m + j] = c[i * m + j] * 2 + 1;
    ends[2 * i] = x * 3, ends[2 * i + 1] = y * 5;
  }
}

// No fast version can tell which way this moves.
KERNEL void chosen_move(int n, int m, double *a, double *b, double *restrict c) {
  for (int i = 0; i < n; i++) {
    double *row = (i < n / 2 ? a : b) + i * (m + 1);
    memmove(row + 1, row, m * sizeof *row);
    for (int j = 0; j < m; j++)
      c[i * m + j] += 1;
  }
}

// CHECK-DAG: @pointers_as_data ran fast only
KERNEL void pointers_as_data(int n, int m, char **table) {
  for (int i = 0; i < n; i++) {
    char *last = table[i * m];
    for (int j = 1; j < m; j++) {
      char *here = table[i * m + j];
      table[i * m + j] = last + 1;
      last = here;
    }
  }
}

// LLVM writes k + 1 as k | 1 on the even side.
// CHECK-DAG: @by_parity ran fast only
KERNEL void by_parity(long n, long m, double c[restrict][128], double *restrict even, const double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      long k = i + j;
      if (!(k & 1)) {
        even[j] = a[i * m + j];
        c[i][k + 1] = a[i * m + j] * (k + 1);
      } else {
        c[i][k + 1] = a[i * m + j] / 4;
      }
    }
}

__attribute__((noinline)) double power(double x, int k) { return pow(x, k); }

// libm's square is now and then not the product.
// CHECK-DAG: @power_in_a_call ran fast only
KERNEL void power_in_a_call(int n, int m, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i * m + j] = power(x[i * m + j], 2);
}

// CHECK-DAG: @power_by_a_flag ran fast only
KERNEL void power_by_a_flag(int n, int m, int whole, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = whole ? 0 : i; j < m; j++)
      y[i * m + j] = pow(x[i * m + j], whole ? 2.0 : i);
}

// CHECK-DAG: @local_in_turns ran fast only
KERNEL void local_in_turns(int steps, int n, int m, double *restrict x, double *restrict v, const double *w) {
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < n * m; k++)
      x[k] += w[t & 1] * (k / m);
    for (int k = 0; k < n * m; k++) {
      double own[64];
      for (int j = 0; j < m; j++)
        own[j] = j + k / m + t;
      for (int j = 0; j < m; j++)
        v[k] += own[m - 1 - j] * w[j];
    }
  }
}

// The pointer is null until the nest has stored to it.
KERNEL void stale_pointer(int n, int whole, int **slots, int **first, int *length, double a[][64]) {
  for (int i = 0; i < n; i++) {
    slots[i] = length;
    for (int j = whole ? 0 : i, m = **first; j < m; j++)
      a[i][j] += 1;
  }
}

// CHECK-DAG: @loaded_twice ran fast only
KERNEL void loaded_twice(int n, int flag, const long *offset, long *marks, double a[][128], double b[][128]) {
  for (int i = 0; i < n; i++) {
    long before = flag ? *offset : 0;
    marks[i] = i;
    for (int j = 0; j < 100; j++)
      a[i][j + before] += 1;
    long after = flag ? *offset : 0;
    for (int j = 0; j < 100; j++)
      b[i][j + after] += a[i][j];
  }
}

KERNEL void ends_on_a_remainder(int n, int m, double a[restrict][64], const double *b) {
  for (int r = 0; r < n; r++)
    for (int i = 0; (i + 1) % m != 0; i++)
      a[r][i] += b[i];
}

__attribute__((noinline)) double optional_power(double x, const double *k) { return pow(x, k ? *k : 2.0); }

// CHECK-DAG: @power_left_out ran fast only
KERNEL void power_left_out(int n, int m, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i * m + j] = optional_power(x[i * m + j], NULL);
}

__attribute__((noinline)) double at_least(double x, double least) { return fmax(x, least); }
__attribute__((noinline)) double grown(double x, int years) { return x * __builtin_powi(1.1, years); }

// Which zero is the greater, and how a power is rounded, depend on what is constant.
// CHECK-DAG: @constants_in_calls ran fast only
KERNEL void constants_in_calls(int n, int m, double *restrict y, double *restrict z, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      y[i * m + j] = at_least(x[i * m + j] * 0, 0);
      z[i * m + j] = grown(x[i * m + j], 23);
    }
}

// The indices are wild until the nest has stored them.
KERNEL void own_indices(int n, int **orders, double **rows, double *restrict y) {
  int *first = orders[0];
  for (int t = 0; t < n; t++) {
    for (int j = 0; j < n; j++)
      orders[t][j] = n - 1 - j;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        y[k] += rows[first[j]][k];
  }
}

// CHECK-DAG: @move_between_rows ran original only
KERNEL void move_between_rows(int n, int to, int from, double **rows) {
  double *target = rows[to], *source = rows[from];
  for (int t = 0; t < n; t++) {
    memmove(target + 1, source, (n - 1) * sizeof *target);
    for (int j = 0; j < n; j++)
      rows[t][j] += 1;
  }
}

SETUP static void useRows(int n) {
  int *orders[64], *cells = allocate(U32, n * n);
  double *rows[64], *all = doubles(n * n);
  for (int at = 0; at < n; at++)
    orders[at] = cells + at * n, rows[at] = all + at * n;
  own_indices(n, orders, rows, doubles(n));
  move_between_rows(n, 3, 3, rows);
}

SETUP static void shiftPointers(int n, int m) {
  static char pool[4096], *table[64 * 64];
  for (int at = 0; at < n * m; at++)
    table[at] = pool + at;
  pointers_as_data(n, m, table);
  for (int at = 0; at < n * m; at++)
    keepBits(table[at] - pool);
}

SETUP static void followStale(int n, int m) {
  int *slots[64] = {0};
  stale_pointer(n, 1, slots, slots, &m, (void *)doubles(n * 64));
}

SETUP static void loadTwice(int n) {
  long offset = 3, marks[64];
  loaded_twice(n, 1, &offset, marks, (void *)doubles(n * 128), (void *)doubles(n * 128));
}

SETUP static void trial(int n, int m, int many) {
  TRY(two_behind_a_gate(n, m, doubles(n * m), doubles(2 * n), doubles(n)));
  TRY(chosen_move(n, m, doubles(n * (m + 1)), doubles(n * (m + 1)), doubles(n * m)));
  TRY(shiftPointers(n, m));
  TRY(by_parity(n, m, (void *)doubles(n * 128), doubles(m), doubles(n * m)));
  TRY(power_in_a_call(many, many, doubles(many * many), doubles(many * many)));
  TRY(power_by_a_flag(many, many, 1, doubles(many * many), doubles(many * many)));
  TRY(local_in_turns(4, 1, m, doubles(m), doubles(m), doubles(m)));
  TRY(power_left_out(many, many, doubles(many * many), doubles(many * many)));
  TRY(constants_in_calls(n, m, doubles(n * m), doubles(n * m), doubles(n * m)));
  TRY(useRows(n));
  TRY(followStale(n, m));
  TRY(loadTwice(n));
  TRY(ends_on_a_remainder(n, m, (void *)doubles(n * 64), doubles(m)));
}

int main(void) { withSizes(trial, 37, 21, 200); }
