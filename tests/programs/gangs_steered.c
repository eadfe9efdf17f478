// A gang takes over no nest whose code the user has chosen, and a forced loop is a gang whatever it costs.
// DEFINE: %{cc} = %facet-cc -O2 -march=native -c %s -o %t.o -Rpass=facet
// DEFINE: %{all} = %{cc} --facet-process-unprofitable
// DEFINE: %{nest} = FileCheck %s --check-prefix=NEST --implicit-check-not=remark:
// RUN: %{all} 2>&1 | FileCheck %s --check-prefix=GANG
// RUN: echo 'nest cells loop 2' > %t.plan
// RUN: %{all} --facet-plan=%t.plan 2>&1 | %{nest}
// RUN: %{all} --facet-plan=%t.plan --facet-prefer-gangs 2>&1 | %{nest}
// RUN: %{all} --facet-parallel 2>&1 | %{nest}
// RUN: %{cc} -DRECORDS 2>&1 | count 0
// RUN: %{cc} -DRECORDS -DFORCE='__attribute__((annotate("facet-force")))' 2>&1 | FileCheck %s --check-prefix=FORCED

#define EACH(i, n) for (int i = 0; i < n; i++)
#define FOUR(F, n) F(4 * (n)) F(4 * (n) + 1) F(4 * (n) + 2) F(4 * (n) + 3)
#define SIXTEEN(F, n) FOUR(F, 4 * (n)) FOUR(F, 4 * (n) + 1) FOUR(F, 4 * (n) + 2) FOUR(F, 4 * (n) + 3)
// More statements than a model holds.
#define MANY(F) SIXTEEN(F, 0) SIXTEEN(F, 1) SIXTEEN(F, 2) SIXTEEN(F, 3) SIXTEEN(F, 4)
#define SCALE(f) out[e][f] *= scale[f];

#ifndef FORCE
#define FORCE
#endif

#ifdef RECORDS
FORCE void records(int count, double (*restrict out)[80], const double *scale) {
  // FORCED: :[[#@LINE+1]]:3: remark: {{.*}}side by side
  EACH(e, count) { MANY(SCALE) }
}
#else
void cells(int count, int n, double (*restrict a)[16][16], double (*restrict b)[16][16], double (*restrict out)[80],
           const double *scale) {
  // GANG: :[[#@LINE+1]]:3: remark: {{.*}}side by side
  EACH(e, count) {
    // NEST: :[[#@LINE+1]]:5: remark: optimised
    EACH(i, n) EACH(j, n) a[e][j][i] += b[e][j][i];
    MANY(SCALE)
  }
}
#endif
