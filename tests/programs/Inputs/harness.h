// Arrays for test programs: filled with repeatable values, placed against an
// inaccessible page, and hashed after each call of a kernel.
//
//   TRY(scale(n, doubles(n * n)));
//
// calls the kernel twice, with its arrays first ending and then starting at an
// inaccessible page, and prints errno and a hash of the arrays each time.

#ifndef FACET_TESTS_HARNESS_H
#define FACET_TESTS_HARNESS_H

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/// Code under test. It keeps its name, so that the trace can be checked.
#ifdef __cplusplus
#define KERNEL extern "C" __attribute__((noinline))
#else
#define KERNEL __attribute__((noinline))
#endif

/// Code that no optimiser touches, and that gives no constant to a kernel.
#define SETUP __attribute__((noinline, optnone, unused))

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef enum { F64, F32, U8, U16, U32, U64 } Element;
typedef enum { AtEnd, AtStart } GuardSide;

typedef struct {
  Element type;
  size_t count;
  char *cells;
  /// The accessible pages around the cells; null for the caller's own storage.
  char *pages;
  size_t pageBytes;
} Block;

static const size_t elementBytes[] = {8, 4, 1, 2, 4, 8};
/// What errno holds before a call: no libm function or allocator sets this.
static const int untouchedErrno = EINTR;
/// What fills the pages around an array, so that a stray store of zero shows.
static const int slackByte = 0x5a;

static Block blocks[32];
static int blockCount;
static GuardSide guardSide;
static uint64_t randomState = 1;
static uint64_t digest;
static char sizesText[64];

SETUP static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "set-up failed: %s\n", what);
    exit(2);
  }
}

SETUP static uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15u;
  return x ^ x >> 29;
}

/// Reals lie in (-1, 1) and use their whole mantissa, so that a change of order
/// changes the result. One integer in eight is zero.
SETUP static void fill(Element type, void *cells, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = scramble(randomState += 0xd1342543de82ef95u);
    double real = (double)(int64_t)(bits | 1) * 0x1p-63;
    uint64_t whole = (bits >> 40 & 7) == 0 ? 0 : bits;
    switch (type) {
    case F64: ((double *)cells)[i] = real; break;
    case F32: ((float *)cells)[i] = (float)real; break;
    case U8: ((uint8_t *)cells)[i] = (uint8_t)whole; break;
    case U16: ((uint16_t *)cells)[i] = (uint16_t)whole; break;
    case U32: ((uint32_t *)cells)[i] = (uint32_t)whole; break;
    case U64: ((uint64_t *)cells)[i] = whole; break;
    }
  }
}

/// Fills storage that the caller owns, and has the next report cover it.
SETUP static void *adopt(Element type, void *cells, size_t count) {
  require(blockCount < COUNT(blocks), "too many arrays in one call");
  Block block = {type, count, (char *)cells, NULL, 0};
  blocks[blockCount++] = block;
  fill(type, cells, count);
  return cells;
}

/// A filled array that lives until the next report.
SETUP static void *allocate(Element type, size_t count) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t bytes = count * elementBytes[type];
  size_t pageBytes = (bytes + page - 1) / page * page;
  void *mapping = mmap(NULL, pageBytes + 2 * page, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, "mmap");
  char *pages = (char *)mapping + page;
  require(mprotect(pages, pageBytes, PROT_READ | PROT_WRITE) == 0, "mprotect");
  memset(pages, slackByte, pageBytes);
  char *cells = guardSide == AtEnd ? pages + pageBytes - bytes : pages;
  adopt(type, cells, count);
  blocks[blockCount - 1].pages = pages;
  blocks[blockCount - 1].pageBytes = pageBytes;
  return cells;
}

// These return void *, which C converts to a pointer to rows of any length.
SETUP static void *doubles(size_t count) { return allocate(F64, count); }
SETUP static void *floats(size_t count) { return allocate(F32, count); }
SETUP static void *bytes(size_t count) { return allocate(U8, count); }
SETUP static void *halves(size_t count) { return allocate(U16, count); }
SETUP static void *words(size_t count) { return allocate(U32, count); }

/// Makes every store to an allocated array fault, even one of the same value.
SETUP static void *readOnly(void *cells) {
  int at = 0;
  while (at < blockCount && blocks[at].cells != cells)
    at++;
  require(at < blockCount, "readOnly needs an allocated array");
  require(mprotect(blocks[at].pages, blocks[at].pageBytes, PROT_READ) == 0,
          "mprotect");
  return cells;
}

/// Adds a value, usually a kernel's result, to the next report.
SETUP static void keepBits(uint64_t bits) {
  digest = scramble(digest + bits + 1);
}

/// All NaNs count as one value: their payload and sign are not promised.
SETUP static void keepReal(double value) {
  uint64_t bits = UINT64_MAX;
  if (value == value)
    memcpy(&bits, &value, sizeof bits);
  keepBits(bits);
}

SETUP static void keepCells(Element type, const void *cells, size_t count) {
  for (size_t i = 0; i < count; i++) {
    switch (type) {
    case F64: keepReal(((const double *)cells)[i]); break;
    case F32: keepReal(((const float *)cells)[i]); break;
    case U8: keepBits(((const uint8_t *)cells)[i]); break;
    case U16: keepBits(((const uint16_t *)cells)[i]); break;
    case U32: keepBits(((const uint32_t *)cells)[i]); break;
    case U64: keepBits(((const uint64_t *)cells)[i]); break;
    }
  }
}

SETUP static int isSlack(const char *from, const char *to) {
  return from == to ||
         (*from == slackByte && !memcmp(from, from + 1, to - from - 1));
}

/// Unmaps a block, and tells whether the bytes around its cells were intact.
SETUP static int release(const Block *block) {
  if (!block->pages)
    return 1;
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  const char *end = block->cells + block->count * elementBytes[block->type];
  int intact = isSlack(block->pages, block->cells) &&
               isSlack(end, block->pages + block->pageBytes);
  munmap(block->pages - page, block->pageBytes + 2 * page);
  return intact;
}

/// Prints one line for all that happened since the last one, and frees arrays.
SETUP static void report(const char *label) {
  int error = errno, intact = 1;
  for (int at = 0; at < blockCount; at++) {
    keepCells(blocks[at].type, blocks[at].cells, blocks[at].count);
    intact &= release(&blocks[at]);
  }
  printf("%s%s: hash %016llx, errno %d%s\n", label, sizesText,
         (unsigned long long)digest, error,
         intact ? "" : ", stored outside an array");
  fflush(stdout);
  blockCount = 0;
  digest = 0;
}

#define TRY_AT(side, label, ...)                                               \
  do {                                                                         \
    guardSide = side;                                                          \
    errno = untouchedErrno;                                                    \
    __VA_ARGS__;                                                               \
    report(label);                                                             \
  } while (0)

#define TRY(...)                                                               \
  do {                                                                         \
    TRY_AT(AtEnd, #__VA_ARGS__, __VA_ARGS__);                                  \
    TRY_AT(AtStart, #__VA_ARGS__, __VA_ARGS__);                                \
  } while (0)

typedef void Trial(int n, int m, int p);

SETUP static void withSizes(Trial *trial, int n, int m, int p) {
  snprintf(sizesText, sizeof sizesText, " at %d x %d x %d", n, m, p);
  trial(n, m, p);
  sizesText[0] = 0;
}

SETUP static void withPositiveSizes(Trial *trial) {
  static const int sizes[][3] = {{1, 1, 1},   {2, 3, 1},    {1, 9, 4},
                                 {9, 1, 5},   {7, 8, 9},    {16, 16, 16},
                                 {33, 17, 6}, {15, 65, 31}, {70, 47, 66}};
  for (int at = 0; at < COUNT(sizes); at++)
    withSizes(trial, sizes[at][0], sizes[at][1], sizes[at][2]);
}

/// Each way for one or more of the sizes to be zero.
SETUP static void withEmptySizes(Trial *trial) {
  for (int kept = 0; kept < 7; kept++)
    withSizes(trial, kept & 1 ? 9 : 0, kept & 2 ? 17 : 0, kept & 4 ? 5 : 0);
}

SETUP static void withAllSizes(Trial *trial) {
  withEmptySizes(trial);
  withPositiveSizes(trial);
}

/// Whether the program was asked to run the case of this name.
SETUP static int isCase(int argc, char **argv, const char *name) {
  return argc > 1 && strcmp(argv[1], name) == 0;
}

#endif
