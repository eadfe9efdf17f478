/* Hodgkin-Huxley cells, each advanced by fourth-order Runge-Kutta steps. */
#include "harness.h"

#include <math.h>

static void rates(const double *y, double current, double *dy) {
  double v = y[0], m = y[1], h = y[2], n = y[3];
  double am = 0.1 * (v + 40.01) / (1 - exp(-(v + 40.01) / 10)), bm = 4 * exp(-(v + 65) / 18);
  double ah = 0.07 * exp(-(v + 65) / 20), bh = 1 / (1 + exp(-(v + 35) / 10));
  double an = 0.01 * (v + 55.01) / (1 - exp(-(v + 55.01) / 10)), bn = 0.125 * exp(-(v + 65) / 80);
  dy[0] = current - 120 * m * m * m * h * (v - 50) - 36 * n * n * n * n * (v + 77) - 0.3 * (v + 54.4);
  dy[1] = am * (1 - m) - bm * m;
  dy[2] = ah * (1 - h) - bh * h;
  dy[3] = an * (1 - n) - bn * n;
}

KERNEL void advance(int cells, int steps, double dt, const double *current, double (*state)[4], double *peak) {
  for (int c = 0; c < cells; c++) {
    double *y = state[c], k[4][4], trial[4];
    y[0] = -65, y[1] = 0.05, y[2] = 0.6, y[3] = 0.32;
    peak[c] = y[0];
    for (int s = 0; s < steps; s++) {
      rates(y, 10 * current[c], k[0]);
      for (int stage = 1; stage < 4; stage++) {
        for (int i = 0; i < 4; i++)
          trial[i] = y[i] + (stage == 3 ? dt : dt / 2) * k[stage - 1][i];
        rates(trial, 10 * current[c], k[stage]);
      }
      for (int i = 0; i < 4; i++)
        y[i] += dt / 6 * (k[0][i] + 2 * k[1][i] + 2 * k[2][i] + k[3][i]);
      if (y[0] > peak[c])
        peak[c] = y[0];
    }
  }
}

void run(void) {
  int cells = extent(2000), steps = extent(200);
  double *current = doubles(cells), *state = doubles(4 * cells), *peak = doubles(cells);
  TIMED(advance(cells, steps, 0.01, current, (double (*)[4])state, peak));
}
