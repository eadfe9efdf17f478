// Bounds, strides and bases that are loaded through chains of pointers.
// RUN: %force -O3 -march=native --cases usual,empty,overwritten | FileCheck %s
// RUN: %force -O2 -fno-strict-aliasing --cases usual,empty | FileCheck %s --check-prefix=LOOSE
// RUN: %force -O2 --facet-invariant-load-hoisting=false --cases usual | FileCheck %s --check-prefix=OFF --allow-empty

// OFF-NOT: @{{through_fields|deep_chain}} ran

#include "Inputs/harness.h"

typedef struct {
  int width, height;
  uint8_t *pixels;
} Plane;
typedef struct Job {
  Plane *source, *target;
  struct Job *next;
} Job;

// CHECK-DAG: usual: @through_fields ran fast only
// CHECK-DAG: overwritten: @through_fields ran original only
// LOOSE-DAG: usual: @through_fields ran fast only
KERNEL void through_fields(const Job *job) {
  for (int x = 0; x < job->source->width; x++)
    for (int y = 0; y < job->source->height; y++)
      job->target->pixels[y * job->target->width + x] = job->source->pixels[y * job->source->width + x] & 3;
}

// CHECK-DAG: usual: @deep_chain ran fast only
KERNEL void deep_chain(int n, int m, uint8_t *out, const Job *job) {
  for (int x = 0; x < m; x++)
    for (int y = 0; y < n; y++)
      out[y * m + x] += job->next->next->next->next->next->source->pixels[y * m + x];
}

// The job is null unless it is used.
// CHECK-DAG: usual: @optional ran fast only
KERNEL void optional(int n, int m, uint8_t *out, const Job *job, int use, int also) {
  for (int x = 0; x < m; x++)
    for (int y = 0; y < n; y++) {
      out[y * m + x] += 1;
      if (use > also)
        out[y * m + x] ^= job->source->pixels[y * m + x];
    }
}

int rows, columns;
uint8_t *image;

// CHECK-DAG: usual: @through_globals ran fast only
KERNEL void through_globals(void) {
  for (int x = 0; x < columns; x++)
    for (int y = 1; y < rows; y++)
      image[y * columns + x] += image[(y - 1) * columns + x];
}

SETUP static Job *jobOf(int n, int m) {
  static Plane source, target;
  static Job job = {&source, &target, &job};
  source = (Plane){m, n, bytes(n * m)};
  target = (Plane){m, n, bytes(n * m)};
  return &job;
}

SETUP static void trial(int n, int m, int p) {
  TRY(through_fields(jobOf(n, m)));
  TRY(deep_chain(n, m, bytes(n * m), jobOf(n, m)));
  TRY(optional(n, m, bytes(n * m), jobOf(n, m), 1, 0));
  TRY(optional(n, m, bytes(n * m), NULL, 0, 0));
  TRY(rows = n, columns = m, image = bytes(n * m), through_globals());
}

/// The first store cuts the width to 3 or less.
SETUP static void overwriteWidth(void) {
  Job *job = jobOf(1, 4);
  job->target->pixels = (uint8_t *)&job->source->width;
  job->source->pixels[0] = 1;
  through_fields(job);
  keepBits(job->source->width);
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual")) {
    withSizes(trial, 2, 3, 0);
    withSizes(trial, 37, 70, 0);
  } else if (isCase(argc, argv, "empty")) {
    // With no work to do, the source follows none of these pointers.
    TRY(through_fields(&(Job){&(Plane){5, 0}}));
    TRY(deep_chain(0, 5, NULL, NULL));
    TRY(deep_chain(5, 0, NULL, NULL));
  } else {
    TRY(overwriteWidth());
  }
}
