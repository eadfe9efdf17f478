// RUN: %hazard | %verdicts
// CHECK: @columns forced: fast only; threads: fast only.

/* Hazard: no thread can be started, here because the address space has no room
 * for its stack, as under "ulimit -v" or a container's limit on tasks. The nest
 * must run on the caller's thread, and leave errno alone. */
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 600 };

static double A[N][N], B[N][N];
KERNEL void columns(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) B[i][j] = B[i - 1][j] * 0.5 + A[i][j];
}
/* Leaves a mebibyte, which is less than a thread's usual stack. */
HARNESS static int limit_address_space(void) {
  unsigned long pages;
  FILE *f = fopen("/proc/self/statm", "r");
  if (!f || fscanf(f, "%lu", &pages) != 1) return -1;
  fclose(f);
  rlim_t most = pages * sysconf(_SC_PAGESIZE) + (1 << 20);
  return setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7;
  puts("start");
  if (limit_address_space()) return 2;
  errno = 0;
  columns(n);
  int after = errno;
  printf("errno %d, %a\n", after, B[N - 1][N - 1]);
}
