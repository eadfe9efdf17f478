// A verdict names arrays as the source does.
//
// DEFINE: %{cc} = %facet-c++ %target -O2 -Rpass=facet -fno-caret-diagnostics -c %s -o %t.o
// RUN: %{cc} -g 2>&1 | FileCheck %s --check-prefixes=CHECK,DEBUG
// RUN: %{cc} 2>&1 | FileCheck %s

#define NEST for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)

// CHECK: remark: {{.*}} target does not overlap source [
void arguments(long n, double *target, const double *source) {
  NEST target[j * n + i] += source[j * n + i];
}

namespace physics {
extern double field[1000][1000];
}
// CHECK: remark: {{.*}} physics::field does not overlap source [
void global(long n, const double *source) {
  NEST physics::field[j][i] += source[j * n + i];
}

struct Grid {
  long size;
  struct { double *old, *next; } cells;
  void step(long n);
};
// DEBUG: remark: {{.*}} grid->cells.next does not overlap grid->cells.old [
void fields(long n, Grid *grid) {
  NEST grid->cells.next[j * n + i] += grid->cells.old[j * n + i];
}

// DEBUG: remark: {{.*}} cells.next does not overlap cells.old [
void Grid::step(long n) { NEST cells.next[j * n + i] += cells.old[j * n + i]; }

struct Library { double *_M_start; };
// DEBUG: remark: {{.*}} left does not overlap right [
void containers(long n, Library &left, Library &right) {
  NEST left._M_start[j * n + i] += right._M_start[j * n + i];
}
