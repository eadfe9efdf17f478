// Any range of one counter that stands for several loops, as a thread of OpenMP or of a pool gets it.
// RUN: %force -O3 -march=native -fopenmp --cases ranges,shared | FileCheck %s
// RUN: %force -O2 -g -fopenmp --facet-max-x86-level=1 --cases ranges,shared | FileCheck %s
// RUN: %force -O2 -march=native -fwrapv -fno-strict-aliasing -fopenmp --cases ranges,shared | FileCheck %s
// RUN: %trace -O3 -march=native -fopenmp --facet-race=false --cases usual | FileCheck %s --check-prefix=USUAL
// RUN: %facet-cc -O2 -c %s -o %t.o -fopenmp --facet-process-unprofitable --facet-print-plan --facet-max-x86-level=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

// A loop that is refused stays as it was.
// RUN: %facet-cc -O3 -march=x86-64-v3 -DREFUSED -fopenmp -c %s -o %t.o -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: %facet-cc -O3 -march=x86-64-v3 -DREFUSED -fopenmp -S %s -o %t.facet.s
// RUN: %clang -O3 -march=x86-64-v3 -DREFUSED -fopenmp -S %s -o %t.plain.s
// RUN: diff %t.plain.s %t.facet.s
// RUN: %facet-cc -O2 -fno-strict-aliasing -DREFUSED -fopenmp -S %s -o %t.facet.s
// RUN: %clang -O2 -fno-strict-aliasing -DREFUSED -fopenmp -S %s -o %t.plain.s
// RUN: diff %t.plain.s %t.facet.s

#ifdef REFUSED
double visit(int j, int i);

// REFUSED: :[[@LINE+3]]:{{.*}} it calls visit
double calls(int h, int w) {
  double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (int j = 0; j < h; j++)
    for (int i = 0; i < w; i++)
      sum += visit(j, i);
  return sum;
}
#else

#include "Inputs/harness.h"

#define AT(k, j, i) (((k) * m + (j)) * n + (i))

// PLAN-LABEL: plan for from_inside
// PLAN: S0[i0, i1, i2] :
// PLAN: nest from_inside loop 1
// CHECK-DAG: ranges: @from_inside ran fast
KERNEL void from_inside(int first, int end, int n, int m, int p, double *out, const double *in) {
  for (int at = first; at < end; at++) {
    int i = at % n, j = at / n % m, k = at / (n * m);
    out[at] = in[(i * m + j) * p + k] + j;
  }
}

// The order of the sum's terms shows.
// CHECK-DAG: ranges: @from_outside ran fast
KERNEL double from_outside(long first, long end, int n, int m, double *out, const double *in) {
  double sum = 0;
  for (long at = first; at < end; at++) {
    long k = at / (n * m), rest = at - k * (n * m), j = rest / n, i = rest - j * n;
    sum += in[AT(k, j, i)] * k;
    out[at] = i > 0 ? in[at - 1] : j;
  }
  return sum;
}

// CHECK-DAG: ranges: @per_channel ran fast
// USUAL-DAG: usual: @per_channel ran fast
KERNEL void per_channel(int count, int area, float *out, const float *bias) {
  for (int at = 0; at < count; at++)
    out[at] += bias[at / area];
}

// There is no quotient for the outermost loop.
// CHECK-DAG: ranges: @by_remainders ran fast
KERNEL void by_remainders(int count, int n, int m, float *out, const float *bias) {
  for (int at = 0; at < count; at++)
    out[at] = at % n == 0 ? 0 : out[at] * bias[at / n % m];
}

// The rows of the result have a length that is a difference.
// CHECK-DAG: ranges: @flat_window ran fast
KERNEL void flat_window(int planes, int side, int k, float *out, const float *in, const float *weights) {
  int kept = side - k + 1;
  for (int o = 0; o < planes; o++)
    for (int y = 0; y < kept; y++)
      for (int x = 0; x < kept; x++) {
        float sum = 0;
        for (int j = 0; j < k * k; j++)
          sum += weights[o * k * k + j] * in[(y + j / k) * side + x + j % k];
        out[(o * kept + y) * kept + x] = sum;
      }
}

// CHECK-DAG: ranges: @fixed_rows ran fast
KERNEL void fixed_rows(unsigned first, unsigned end, float *out, const float *in) {
  for (unsigned at = first; at < end; at++)
    out[at] = in[at % 24] * in[at / 24];
}

// Below zero, quotients and remainders are no digits.
// CHECK-DAG: ranges: @from_below ran original only
KERNEL void from_below(int first, int end, int n, double *out) {
  for (int at = first; at < end; at++)
    out[at] = at / n * 0.5 + at % n;
}

// The row's length is a product only in more bits than it has.
// CHECK-DAG: ranges: @wrapped_weight ran original only
KERNEL void wrapped_weight(unsigned first, unsigned end, unsigned n, unsigned m, double *out) {
  for (unsigned at = first; at < end; at++)
    out[at] = at / (n * m) * 1000.0 + at / n % m * 10.0 + at % n;
}

// CHECK-DAG: shared: @stencil ran fast
// USUAL-DAG: usual: @stencil ran fast
KERNEL void stencil(int n, int m, int p, double *out, const double *in) {
#pragma omp parallel for collapse(3) num_threads(3)
  for (int k = 1; k < p - 1; k++)
    for (int j = m - 2; j > 0; j--)
      for (int i = 1; i < n - 1; i++)
        out[AT(k, j, i)] = in[AT(k - 1, j, i)] + in[AT(k, j + 1, i)] - in[AT(k, j, i + 1)];
}

// CHECK-DAG: shared: @in_chunks ran fast
KERNEL uint32_t in_chunks(size_t n, size_t m, size_t p, const uint32_t *in) {
  uint32_t sum = 0;
#pragma omp parallel for collapse(4) schedule(dynamic, 700) reduction(+ : sum) num_threads(2)
  for (size_t c = 0; c < 3; c++)
    for (size_t k = 0; k < p; k++)
      for (size_t j = 0; j < m; j += 2)
        for (size_t i = 0; i < n; i++)
          sum += in[AT(k, j, i)] * (c + j);
  return sum;
}

// The shared sizes are loaded again after each call.
// CHECK-DAG: shared: @with_libm ran fast
KERNEL void with_libm(int n, int m, int p, double *out, const double *in) {
#pragma omp parallel for collapse(3) num_threads(3)
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        out[AT(k, j, i)] = exp(in[AT(k, j, i)]);
}

// The interior has plain subscripts.
// PLAN-LABEL: plan for periodic.omp_outlined
// PLAN: = f({{[^,]*}}[i1 + p{{[0-9]+}} + 1], {{[^,]*}}[i0 + p{{[0-9]+}} - 1]
// CHECK-DAG: shared: @periodic ran fast
KERNEL void periodic(int n, int m, double *out, const double *in) {
#pragma omp parallel for collapse(2) num_threads(3)
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[j * n + i] = in[j * n + (i + 1) % n] - in[(j + m - 1) % m * n + i];
}

// CHECK-DAG: shared: @powers_of_two ran fast
// USUAL-DAG: usual: @powers_of_two ran fast
KERNEL void powers_of_two(float *out, const float *in) {
#pragma omp parallel for collapse(3) num_threads(3)
  for (size_t k = 0; k < 16; k++)
    for (size_t j = 0; j < 32; j++)
      for (size_t i = 0; i < 64; i++)
        out[(k * 32 + j) * 64 + i] = in[(k * 33 + j) * 65 + i] + in[(k * 33 + j + 1) * 65 + i + 1];
}

SETUP static void ranges(int n, int m, int p) {
  int all = n * m * p;
  for (int part = 0; part < 4; part++) {
    int first = part * all / 7, end = all - part * all / 9;
    TRY(from_inside(first, end, n, m, p, doubles(all), doubles(all)));
    TRY(keepReal(from_outside(first, end, n, m, doubles(all), doubles(all))));
    TRY(per_channel(end, n * m, floats(end), floats(p)));
    TRY(by_remainders(end, n, m, floats(end), floats(m)));
    TRY(flat_window(p, n + part, part + 1, floats(p * n * n), floats((n + part) * (n + part)), floats(p * 16)));
    TRY(fixed_rows(first, end, floats(end), floats(24 + end / 24)));
    TRY(from_below(-end - 1, -first, n, (double *)doubles(all + 1) + all + 1));
    TRY(wrapped_weight(first, end, 2 * n, 0x80000000u + m, doubles(end)));
  }
}

SETUP static void shared(int n, int m, int p) {
  int all = n * m * p;
  TRY(stencil(n, m, p, doubles(all), doubles(all)));
  TRY(keepBits(in_chunks(n, m, p, words(all))));
  TRY(with_libm(n, m, p, doubles(all), doubles(all)));
  TRY(periodic(n, m, doubles(n * m), doubles(n * m)));
  TRY(powers_of_two(floats(16 * 32 * 64), floats(16 * 33 * 65)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "ranges"))
    withPositiveSizes(ranges);
  if (isCase(argc, argv, "shared"))
    withAllSizes(shared);
  if (isCase(argc, argv, "usual")) {
    withSizes(ranges, 100, 50, 40);
    withSizes(shared, 100, 50, 40);
  }
}
#endif
