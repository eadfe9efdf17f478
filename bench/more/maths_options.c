/* Black and Scholes's price of each option, in one loop. */
#include "harness.h"
#include <math.h>

static double normal(double x) {
  double k = 1 / (1 + 0.2316419 * fabs(x));
  double tail = 0.39894228 * exp(-0.5 * x * x) * k * (0.3193815 + k * (-0.3565638 + k * (1.781478 + k * (-1.821256 + k * 1.330274))));
  return x < 0 ? tail : 1 - tail;
}

KERNEL void price(int n, double *call, const double *spot, const double *strike, const double *years, double rate, double spread) {
  for (int i = 0; i < n; i++) {
    double s = 2 + spot[i], k = 2 + strike[i], t = 2 + years[i], width = spread * sqrt(t);
    double d = (log(s / k) + (rate + spread * spread / 2) * t) / width;
    call[i] = s * normal(d) - k * exp(-rate * t) * normal(d - width);
  }
}

void run(void) {
  int n = extent(20000), calls = extent(50);
  double *call = doubles(n), *spot = doubles(n), *strike = doubles(n), *years = doubles(n);
  start_clock();
  for (int at = 0; at < calls; at++)
    price(n, call, spot, strike, years, 0.02, 0.3);
  stop_clock();
}
