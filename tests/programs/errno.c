// Calls that set errno: after the nest it holds what the original leaves there.
// RUN: %force --cases clean,faulty -O3 -march=native | FileCheck %s
// RUN: %force --cases clean,faulty -O2 | FileCheck %s

#include "Inputs/harness.h"

#define MAP(name, Type, function)                                              \
  KERNEL void name(int n, int m, Type *b, const Type *a) {                     \
    for (int j = 0; j < m; j++)                                                \
      for (int i = 0; i < n; i++)                                              \
        b[i * m + j] = function(a[i * m + j]);                                 \
  }

// CHECK-DAG: clean: @roots ran fast
// CHECK-DAG: faulty: @roots ran fast
MAP(roots, double, sqrt)
// CHECK-DAG: clean: @exponentials ran fast
// CHECK-DAG: faulty: @exponentials ran fast
MAP(exponentials, double, exp)
// CHECK-DAG: clean: @logarithms ran fast
MAP(logarithms, double, log)

// A lane that the condition turns off must not set errno.
// CHECK-DAG: clean: @roots_of_positives ran fast
KERNEL void roots_of_positives(int n, int m, float *b, const float *a,
                               const float *keys) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (keys[i * m + j] > 0)
        b[i * m + j] = sqrtf(a[i * m + j]);
}

// Nor may a lane past the end of a row, whatever value stands in for its input.
// CHECK-DAG: clean: @shifted_roots ran fast
KERNEL void shifted_roots(int n, int m, double *sums, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += sqrt(a[i * m + j] - 1.5);
}

/// Values between 2 and 4, on which none of the functions fails.
SETUP static double *safe(int count) {
  double *a = doubles(count);
  for (int i = 0; i < count; i++)
    a[i] += 3;
  return a;
}

SETUP static double *with(double *a, int at, double value) {
  a[at] = value;
  return a;
}

// The comparison of outputs would also pass if neither program set errno.
#define EXPECT_ERRNO(code, ...)                                                \
  TRY(__VA_ARGS__, require(errno == (code), "errno after " #__VA_ARGS__))

SETUP static void clean(int n, int m, int p) {
  int cells = n * m;
  float *a;
  EXPECT_ERRNO(untouchedErrno, roots(n, m, doubles(cells), safe(cells)));
  EXPECT_ERRNO(untouchedErrno,
               roots(n, m, doubles(cells), with(safe(cells), 0, -0.0)));
  EXPECT_ERRNO(untouchedErrno,
               roots(n, m, doubles(cells), with(safe(cells), 0, -NAN)));
  EXPECT_ERRNO(untouchedErrno, exponentials(n, m, doubles(cells), safe(cells)));
  EXPECT_ERRNO(untouchedErrno, logarithms(n, m, doubles(cells), safe(cells)));
  EXPECT_ERRNO(untouchedErrno, a = floats(cells),
               roots_of_positives(n, m, floats(cells), a, a));
  EXPECT_ERRNO(untouchedErrno, shifted_roots(n, m, doubles(m), safe(cells)));
}

SETUP static void faulty(int n, int m, int p) {
  int cells = n * m;
  const int places[] = {0, cells / 2, cells - 1};
  for (int which = 0; which < COUNT(places); which++) {
    int at = places[which];
    EXPECT_ERRNO(EDOM, roots(n, m, doubles(cells), with(safe(cells), at, -1)));
    EXPECT_ERRNO(EDOM,
                 shifted_roots(n, m, doubles(m), with(safe(cells), at, 1)));
    EXPECT_ERRNO(ERANGE, exponentials(n, m, doubles(cells),
                                      with(safe(cells), at, 1000)));
    EXPECT_ERRNO(EDOM,
                 logarithms(n, m, doubles(cells), with(safe(cells), at, -1)));
  }
  if (n == 1 || m == 1)
    return;
  // log fails in two ways, and the later failure wins. Walking by rows would
  // meet these two cells in the opposite order.
  int earlier = (n - 1) * m, later = m - 1;
  EXPECT_ERRNO(ERANGE,
               logarithms(n, m, doubles(cells),
                          with(with(safe(cells), earlier, -1), later, 0)));
  EXPECT_ERRNO(EDOM,
               logarithms(n, m, doubles(cells),
                          with(with(safe(cells), earlier, 0), later, -1)));
}

int main(int argc, char **argv) {
  withPositiveSizes(isCase(argc, argv, "faulty") ? faulty : clean);
}
