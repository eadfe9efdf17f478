// Reals and searches pick the cells that these load, so the guard runs the gangs dry to see that no store hits one.
// DEFINE: %{how} = --facet-prefer-gangs --cases sound,shared
// RUN: %force -O3 -march=native %{how} | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 %{how} | FileCheck %s

#include "Inputs/harness.h"

#define EACH(i, n) for (int i = 0; i < n; i++)

// CHECK-DAG: sound: @interpolate ran fast only
// CHECK-DAG: shared: @interpolate ran original only
KERNEL void interpolate(int n, int m, const double *x, const double *table, double *y) {
  EACH(i, n) {
    double place = fabs(x[i]) * m;
    int k = (int)place;
    y[i] = table[k] + (place - k) * (table[k + 1] - table[k]);
  }
}

// Lanes that fail the test have wild addresses.
// CHECK-DAG: sound: @within ran fast only
// CHECK-DAG: shared: @within ran original only
KERNEL void within(int n, int m, const float *x, const float *table, float *y) {
  EACH(i, n) {
    float place = x[i] * 1e6f;
    if (place >= 0 && place < 5e5f)
      y[i] += table[(int)(place * 1.9e-6f * m)];
  }
}

// One picked cell picks the next.
// CHECK-DAG: sound: @twice ran fast only
// CHECK-DAG: shared: @twice ran original only
KERNEL void twice(int n, int m, const double *x, const double *first, const double *second, double *y) {
  EACH(i, n) y[i] = 0.5 * second[(int)(fabs(first[(int)(fabs(x[i]) * m)]) * m)];
}

// CHECK-DAG: sound: @bisect ran fast only
// CHECK-DAG: shared: @bisect ran original only
KERNEL void bisect(int n, int m, const double *x, const double *knots, double *y) {
  EACH(i, n) {
    int low = 0, high = m;
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (knots[middle] > x[i])
        high = middle;
      else
        low = middle;
    }
    y[i] = (x[i] - knots[low]) * (knots[high] - x[i]);
  }
}

// The work array is private to each lane, and still counts as stored to.
// CHECK-DAG: sound: @through_work ran fast only
// CHECK-DAG: shared: @through_work ran original only
KERNEL void through_work(int n, int m, const double *x, const double *table, double *work, double *y) {
  EACH(i, n) {
    EACH(k, m) work[k] = x[i] * k;
    double sum = table[(int)(fabs(x[i]) * m)];
    EACH(k, m) sum += work[m - 1 - k] * k;
    y[i] = sum;
  }
}

// A dry run would miss the store that picks the cell.
// CHECK-NOT: @after_store ran fast
KERNEL void after_store(int n, int m, double *x, const double *table, double *y, double *z) {
  EACH(i, n) {
    x[2 * i + 1] *= 0.5;
    z[i] = 1;
    y[i] = table[(int)(fabs(x[2 * i + 1]) * m)];
  }
}

SETUP static void sound(int n, int m, int p) {
  TRY(interpolate(n, m, doubles(n), doubles(m + 1), doubles(n)));
  // The table lies just before the output, and just after it.
  double *both = NULL;
  TRY(both = doubles(m + 1 + n), interpolate(n, m, doubles(n), both, both + m + 1));
  TRY(both = doubles(m + 1 + n), interpolate(n, m, doubles(n), both + n, both));
  TRY(within(n, m, floats(n), floats(m), floats(n)));
  TRY(twice(n, m, doubles(n), doubles(m), doubles(m), doubles(n)));
  TRY(bisect(n, m, doubles(n), doubles(m + 1), doubles(n)));
  TRY(through_work(n, m, doubles(n), doubles(m), doubles(m), doubles(n)));
  TRY(after_store(n, m, doubles(2 * n), doubles(m), doubles(n), doubles(n)));
}

SETUP static void shared(void) {
  double *a = NULL;
  float *b = NULL;
  // Only the second cell of the table's last pair is an output.
  TRY(a = doubles(202), interpolate(200, 2, doubles(200), a, a + 2));
  TRY(a = doubles(200), interpolate(200, 9, doubles(200), a + 190, a));
  TRY(b = floats(200), within(200, 9, floats(200), b + 100, b));
  TRY(a = doubles(200), twice(200, 9, doubles(200), a, doubles(9), a));
  TRY(a = doubles(200), twice(200, 9, doubles(200), doubles(9), a + 50, a));
  TRY(a = doubles(200), bisect(200, 9, doubles(200), a + 3, a));
  TRY(a = doubles(9), through_work(200, 9, doubles(200), a, a, doubles(200)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "sound"))
    withPositiveSizes(sound);
  else
    shared();
}
