// Tests of the counter cut a gang's loop into zones, in each of which they come out alike.
// DEFINE: %{how} = --facet-prefer-gangs --cases sound,shared
// RUN: %force -O3 -march=native %{how} | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 %{how} | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=GAINS %}

#include "Inputs/harness.h"

#define EACH(i, n) for (int i = 0; i < n; i++)

// The rows of the layers are as short as the zones, and without a layer there is not even a table.
// CHECK-DAG: sound: @absorb ran fast only
// CHECK-DAG: shared: @absorb ran original only
KERNEL void absorb(int n, int m, int w, float **p, float **v, float **layer, const float *a) {
  EACH(j, m) {
    // GAINS-DAG: :[[@LINE+1]]:5: remark: optimised: ran 8 iterations side by side
    EACH(i, n) {
      float d = 1.125f * (v[j][i + 2] - v[j][i + 1]) - 0.04f * (v[j][i + 3] - v[j][i]);
      if (i < w) {
        layer[j][i] = a[i] * layer[j][i] + d;
        d = d / a[i] + layer[j][i];
      }
      if (i >= n - w) {
        int h = n - 1 - i;
        layer[j][w + h] = a[h] * layer[j][w + h] + d;
        d = d / a[h] + layer[j][w + h];
      }
      p[j][i] += d * d * 0.5f;
    }
  }
}

// Each kind of comparison, of values that rise and fall.
// CHECK-DAG: sound: @ranges ran fast only
KERNEL void ranges(int n, int from, int to, double *out, double *inside, double *one, double *late) {
  EACH(i, n) {
    double x = out[i] * out[i];
    if ((unsigned)(i - from) < (unsigned)(to - from))
      inside[i - from] += x;
    if (3 * i == to + 1)
      one[i - (to + 1) / 3] = x;
    if (n - 2 * i <= from)
      late[n - 1 - i] -= x;
    out[i] = x + 1;
  }
}

// What no iteration of a zone sets is what the zone before has left.
// CHECK-DAG: sound: @handed_on ran fast only
KERNEL double handed_on(int n, int w, double *out, double *side) {
  double level = 3;
  EACH(i, n) {
    if (i < w) {
      level = side[i] * out[i];
      side[i] = 0;
    }
    out[i] += level;
  }
  return level;
}

// The twin: an iteration uses the value before it sets it.
// CHECK-DAG: sound: @delayed ran fast only
KERNEL void delayed(int n, int w, double *restrict out, double *restrict side) {
  double level = 3;
  EACH(i, n) {
    out[i] += level;
    if (i < w) {
      level = side[i];
      side[i] = 0;
    }
  }
}

// With no mode that sets it, the factor stays as it was.
// CHECK-DAG: sound: @modes ran fast only
KERNEL void modes(int n, int mode, float *out, float **first, float **second) {
  float factor = 2;
  EACH(i, n) {
    if (mode == 1)
      factor = first[0][i];
    if (mode == 2)
      factor = first[0][i] * second[0][i];
    out[i] = out[i] * factor + 1;
  }
}

// A store of the first zone turns the flag off, so the source never follows the null pointer.
// CHECK-DAG: sound: @flag_cleared ran fast only
// CHECK-DAG: shared: @flag_cleared ran original only
union {
  float reals[80];
  int words[80];
} settings;
KERNEL void flag_cleared(int n, float *out, float **extra) {
  EACH(i, n) {
    out[i] *= 0;
    out[i] = fabsf(out[i]);
    if (settings.words[3] && i > 5)
      extra[0][i] += 1;
  }
}

// CHECK-DAG: sound: @too_many ran original only
#define MARK(k) if (i == 2 * k + at) out[i + n] += k;
KERNEL void too_many(int n, int at, double *out) {
  EACH(i, n) {
    MARK(0) MARK(1) MARK(2) MARK(3) MARK(4) MARK(5) MARK(6) MARK(7) MARK(8)
    out[i] *= 3;
  }
}

SETUP static float **rows(int m, int n) {
  float **table = allocate(U64, m), *cells = floats(m * n);
  blockCount -= 2;
  blocks[blockCount] = blocks[blockCount + 1];
  blockCount++;
  EACH(j, m) table[j] = cells + j * n;
  return table;
}

SETUP static void sound(int n, int m, int p) {
  int w = MIN(p, n), from = MIN(m / 2, n);
  TRY(absorb(n, m, w, rows(m, n), rows(m, n + 3), rows(m, 2 * w), floats(w)));
  TRY(absorb(n, m, 0, rows(m, n), rows(m, n + 3), NULL, NULL));
  TRY(ranges(n, from, from + p, doubles(n), doubles(p), doubles(1), doubles(n)));
  TRY(ranges(n, -2, p, doubles(n), doubles(p + 2), doubles(1), doubles(n)));
  TRY(keepReal(handed_on(n, w, doubles(n), doubles(w))));
  TRY(keepReal(handed_on(n, 0, doubles(n), NULL)));
  TRY(delayed(n, w, doubles(n), doubles(w)));
  TRY(modes(n, 0, floats(n), NULL, NULL));
  TRY(modes(n, 1, floats(n), rows(1, n), NULL));
  TRY(modes(n, 2, floats(n), rows(1, n), rows(1, n)));
  settings.words[3] = 1;
  TRY(flag_cleared(n, floats(n), rows(1, n)));
  TRY(too_many(40, 1, doubles(80)));
}

SETUP static void shared(void) {
  float **p = NULL, **layer = NULL;
  // The layer's row starts one cell into the field's.
  TRY(p = rows(1, 40), layer = rows(1, 1), layer[0] = p[0] + 1, absorb(40, 1, 9, p, rows(1, 43), layer, floats(9)));
  TRY(settings.words[3] = 1, flag_cleared(40, settings.reals, NULL), keepCells(U32, settings.words, 80));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "sound"))
    withPositiveSizes(sound);
  else
    shared();
}
