/* What the hazards share. Harness functions are not optimised, so they behave alike in every build. */
#pragma once
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))

/* Prints a hash of the bytes, errno and the flags, and clears those two. */
HARNESS static void report(const char *tag, const void *data, size_t bytes) {
  int error = errno, raised = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  uint64_t hash = 1;
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3u;
  printf("%s %016llx errno %d flags %#x\n", tag, (unsigned long long)hash, error, raised);
  fflush(stdout);
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
}

/* Bytes that end exactly at an inaccessible page. */
HARNESS static void *fenced(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), body = (bytes + page - 1) / page * page;
  char *p = (char *)mmap(NULL, body + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (p == MAP_FAILED || mprotect(p, body, PROT_READ | PROT_WRITE)) _exit(2);
  return p + body - bytes;
}
