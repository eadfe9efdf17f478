#include <stdio.h>

void kernel(long n, double a[][100], double b[][100], double *x);

int main(void) {
  static double a[100][100], b[100][100], x[100];
  for (int i = 0; i < 10000; i++)
    a[i / 100][i % 100] = i % 13 * 0.3, b[i / 100][i % 100] = i % 7 * 0.1;
  kernel(5, a, b, x);
  kernel(77, a, b, x);
  for (int i = 0; i < 10000; i++)
    printf("%a %a %a\n", a[i / 100][i % 100], b[i / 100][i % 100], x[i % 100]);
}
