#include <stdio.h>
typedef void Product(long n, double *c, const double *a, const double *b);
Product product, multiply;
enum { N = 200 };
double a[N * N], b[N * N], c[N * N], d[N * N];
int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i] = i / N, b[i] = i % N;
  product(N, c, a, b);
  multiply(N, d, a, b);
  for (int i = 0; i < N * N; i++)
    if (c[i] != N * a[i] * b[i] || d[i] != c[i])
      return 1;
  puts("right");
}
