// The guard reads fields and entries of tables that the source may not, where it can show that they are there.
// RUN: %force -O3 -march=native --cases usual,missing | FileCheck %s

#include "Inputs/harness.h"

typedef struct {
  int columns, rows;
  const float *wet;
  float *height, *out;
} Sea;

// CHECK-DAG: usual: @flood ran fast only
// CHECK-DAG: missing: @flood ran original only
KERNEL void flood(const Sea *sea, float level) {
  for (int y = 0; y < sea->rows; y++)
    for (int x = 0; x < sea->columns; x++)
      if (sea->wet[y * sea->columns + x] > level)
        sea->out[y * sea->columns + x] = sea->height[y * sea->columns + x] * 2;
}

// The first row of the first window lies outside the image.
typedef struct {
  unsigned rows, columns;
  double **cells;
} Image;
// CHECK-DAG: usual: @dilate ran fast only
KERNEL void dilate(const Image *in, const Image *shape, Image *out) {
  int up = shape->rows / 2, left = shape->columns / 2;
  for (int i = 0; i < in->rows; i++)
    for (int j = 0; j < in->columns; j++) {
      double most = 0;
      for (int a = 0; a < shape->rows; a++)
        for (int b = 0; b < shape->columns; b++) {
          int y = i - up + a, x = j - left + b;
          if (y >= 0 && x >= 0 && y < in->rows && x < in->columns && shape->cells[a][b] > 0 && in->cells[y][x] > most)
            most = in->cells[y][x];
        }
      out->cells[i][j] = most;
    }
}

// CHECK-DAG: usual: @taps ran fast only
KERNEL void taps(int n, int m, int count, const int *down, double **in, double **out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      double sum = 0;
      for (int k = 0; k < count; k++)
        sum += in[y + down[k]][x];
      out[y][x] = sum;
    }
}

// The search may pick any row, though the table need hold only those that it does.
// CHECK-DAG: usual: @gather ran fast only
// CHECK-DAG: missing: @gather ran original only
KERNEL void gather(int n, int m, int k, const double *points, const double *centres, double **sums) {
  for (int i = 0; i < n; i++) {
    int best = 0;
    double least = 1e300;
    for (int c = 0; c < k; c++) {
      double far = 0;
      for (int j = 0; j < m; j++)
        far += (points[i * m + j] - centres[c * m + j]) * (points[i * m + j] - centres[c * m + j]);
      if (far < least)
        least = far, best = c;
    }
    for (int j = 0; j < m; j++)
      sums[best][j] += points[i * m + j];
  }
}

/// Bytes that end where their page does, and that no report covers.
SETUP static void *atEndOfPage(size_t count) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0, "mmap");
  return pages + page - count;
}

SETUP static double **tableOf(int rows, int columns) {
  double **table = atEndOfPage(rows * sizeof *table), *cells = doubles(rows * columns);
  for (int i = 0; i < rows; i++)
    table[i] = cells + i * columns;
  return table;
}

SETUP static Image *imageOf(int rows, int columns) {
  Image *image = atEndOfPage(sizeof *image);
  *image = (Image){rows, columns, tableOf(rows, columns)};
  return image;
}

SETUP static void runFlood(int n, int m, int isWhole) {
  Sea *sea = atEndOfPage(isWhole ? sizeof *sea : sizeof *sea - 2 * sizeof sea->out);
  sea->columns = m, sea->rows = n, sea->wet = floats(n * m);
  if (isWhole)
    sea->height = floats(n * m), sea->out = floats(n * m);
  flood(sea, isWhole ? 0 : 1);
}

SETUP static void runGather(int n, int m, int k, int rows) {
  double *centres = doubles(k * m);
  for (int c = rows; c < k; c++)
    centres[c * m] = 1000;
  gather(n, m, k, doubles(n * m), centres, tableOf(rows, m));
}

SETUP static void run(int n, int m, int p) {
  static const int down[] = {2, 0, 5, 3, 3};
  TRY(runFlood(n, m, 1));
  TRY(dilate(imageOf(n, m), imageOf(p % 5 + 2, 3), imageOf(n, m)));
  TRY(taps(n, m, 5, down, tableOf(n + 5, m), tableOf(n, m)));
  TRY(runGather(n, m, p + 1, p + 1));
}

SETUP int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual")) {
    withPositiveSizes(run);
  } else {
    TRY(runFlood(20, 30, 0));
    TRY(runGather(40, 9, 7, 4));
  }
}
