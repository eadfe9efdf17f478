// The squared distance between every point of one set and every point of
// another, written as in a textbook.
//
//   facet-cc -O3 -march=native -Rpass=facet distances.c -o distances
//   ./distances result.bin
//
// Prints the best time of three in milliseconds, and writes the result's bytes.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline))
void distances(int n, int m, int d, double out[n][m], double a[n][d],
               double b[m][d]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < d; k++) {
        double step = a[i][k] - b[j][k];
        sum += step * step;
      }
      out[i][j] = sum;
    }
}

static void *random_doubles(size_t count) {
  double *data = malloc(count * sizeof *data);
  if (!data) {
    perror("malloc");
    exit(1);
  }
  for (size_t i = 0; i < count; i++)
    data[i] = rand() / (double)RAND_MAX;
  return data;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s RESULT-FILE\n", argv[0]);
    return 2;
  }

  // Volatile, so that the sizes are unknown to the compiler, as they usually are.
  volatile int sizes[] = {1000, 1100, 500};
  int n = sizes[0], m = sizes[1], d = sizes[2];
  size_t cells = (size_t)n * m;
  void *a = random_doubles((size_t)n * d), *b = random_doubles((size_t)m * d);
  void *out = random_doubles(cells);

  double best = 0;
  for (int run = 0; run < 3; run++) {
    double start = milliseconds();
    distances(n, m, d, out, a, b);
    double time = milliseconds() - start;
    if (run == 0 || time < best)
      best = time;
  }
  printf("%.3f\n", best);

  FILE *file = fopen(argv[1], "wb");
  if (!file || fwrite(out, sizeof(double), cells, file) != cells || fclose(file)) {
    perror(argv[1]);
    return 1;
  }
  free(a);
  free(b);
  free(out);
}
