// Tables that are filled in one or two rows run as wavefronts, whose lanes hand the cells on.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=3 | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=WAVES %}

#include "Inputs/harness.h"

#include <fenv.h>

#define EACH(i, n) for (int i = 0; i < n; i++)

// CHECK-DAG: @one_row ran fast only
KERNEL void one_row(int n, int m, const char *a, const char *b, unsigned *row) {
  // WAVES-DAG: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  EACH(i, n) {
    unsigned corner = row[0];
    row[0] = i;
    EACH(j, m) {
      unsigned above = row[j + 1];
      row[j + 1] = MIN(MIN(above, row[j]) + 1, corner + ((a[i] ^ b[j]) & 1));
      corner = above;
    }
  }
}

// CHECK-DAG: @swapped ran fast
KERNEL int swapped(int n, int m, const char *a, const char *b, unsigned *before, unsigned *now) {
  // WAVES-DAG: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  EACH(i, n) {
    now[0] = i;
    EACH(j, m) now[j + 1] = MIN(MIN(now[j], before[j + 1]) + 1, before[j] + ((a[i] ^ b[j]) & 1));
    unsigned *other = before;
    before = now;
    now = other;
  }
  return before[m];
}

// Which cells of the last row are read depends on the data.
// CHECK-DAG: @copied ran fast only
KERNEL void copied(int n, int m, const char *a, const char *b, unsigned *before, unsigned *now) {
  // WAVES-DAG: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  EACH(i, n) {
    now[0] = 0;
    EACH(j, m) now[j + 1] = (a[i] ^ b[j]) & 1 ? before[j] + 1 : MAX(now[j], before[j + 1]);
    memcpy(before, now, (m + 1) * sizeof *now);
  }
}

// CHECK-DAG: @by_parity ran fast
KERNEL void by_parity(int n, int m, const double *a, const double *b, double rows[2][m + 1]) {
  // WAVES-DAG: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  EACH(i, n) {
    rows[i % 2][0] = 9;
    EACH(j, m)
    rows[i % 2][j + 1] = fabs(a[i] - b[j]) + 0.3 * (rows[i % 2][j] + rows[1 - i % 2][j] + rows[1 - i % 2][j + 1]);
  }
}

typedef struct {
  short score, gap;
} Column;

// Fields of one record, a table of pairs, and the best score of all.
// CHECK-DAG: @aligned ran fast only
KERNEL int aligned(int n, int m, const unsigned char *a, const unsigned char *b, const signed char pairs[8][8], Column *row) {
  int best = 0;
  // WAVES-DAG: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  EACH(i, n) {
    int corner = 0, left = 0, gap = 0;
    EACH(j, m) {
      int above = row[j].score, down = MAX(row[j].gap - 1, above - 9);
      gap = MAX(gap - 1, left - 9);
      left = MAX(MAX(corner + pairs[a[i] % 8][b[j] % 8], 0), MAX(gap, down));
      corner = above;
      row[j].score = left;
      row[j].gap = down;
      best = MAX(best, left);
    }
  }
  return best;
}

// Downwards, with cells on both sides.
// CHECK-DAG: @relaxed ran fast only
KERNEL void relaxed(int n, int m, float *u, const float *source) {
  // WAVES-DAG: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  EACH(sweep, n)
  for (int j = m; j > 0; j--)
    u[j] = 0.4f * (u[j - 1] + u[j + 1]) + source[j - 1];
}

// Only one row divides by zero, and the next overwrites its quotients unread.
// CHECK-DAG: @overwritten ran fast only
KERNEL void overwritten(int n, int m, const double *divisors, double *row, double *last) {
  EACH(i, n) EACH(j, m) {
    row[j + 1] = 0.5 * (row[j] + row[j + 1]);
    last[j] = row[j + 1] / (divisors[i] + (j != 300));
  }
}

SETUP static void trial(int n, int m, int unused) {
  TRY(one_row(n, m, bytes(n), bytes(m), words(m + 1)));
  TRY(keepBits(swapped(n, m, bytes(n), bytes(m), words(m + 1), words(m + 1))));
  TRY(copied(n, m, bytes(n), bytes(m), words(m + 1), words(m + 1)));
  TRY(by_parity(n, m, doubles(n), doubles(m), doubles(2 * m + 2)));
  TRY(keepBits(aligned(n, m, bytes(n), bytes(m), bytes(64), halves(2 * m))));
  TRY(relaxed(n, m, floats(m + 2), floats(m)));
  double *divisors;
  TRY(divisors = doubles(n), divisors[MIN(3, n - 1)] = 0, feclearexcept(FE_ALL_EXCEPT),
      overwritten(n, m, divisors, doubles(m + 1), doubles(m)), keepBits(fetestexcept(FE_DIVBYZERO)));
}

int main(void) {
  withPositiveSizes(trial);
  for (int m = 90; m < 130; m++)
    withSizes(trial, 64 + m % 3, m, 0);
  withSizes(trial, 131, 700, 0);
}
