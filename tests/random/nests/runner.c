// Calls the kernels of a random program as standard input says, so that it is
// compiled once for all programs. A call reads
//
//   LABEL ENTRY PALETTE  SIZES size...  ARRAYS array...
//
// where the capitals before a list give its length, and an array is
//
//   ELEMENT CELLS  HOST OFFSET  ROWS LENGTH TABLE  LIMIT
//
// An array with a HOST other than -1 lies OFFSET cells into that one, which has
// room for it. With ROWS other than -1, the kernel gets a table of rows of that
// LENGTH. Indices are below LIMIT. Each call is made twice, with all memory
// first ending and then starting at an inaccessible page, and prints one line.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { Most = 128, SlackByte = 0x5a };
typedef enum { F64, F32, U8, U16, U32, U64, Index } Element;
typedef enum { PlainTable, Ended, Holed } Table;
typedef enum { PlainData, Zeros, Extremes } Palette;

static const char *const elementNames[] = {"F64", "F32", "U8",    "U16",
                                           "U32", "U64", "INDEX", NULL};
static const size_t elementBytes[] = {8, 4, 1, 2, 4, 8, sizeof(int)};
static const char *const tableNames[] = {"plain", "ended", "holed", NULL};
static const char *const paletteNames[] = {"plain", "zeros", "extremes", NULL};

typedef struct {
  Element element;
  long cells, host, offset, rows, length, limit;
  Table table;
  char *start;
  /// What the kernel gets: the cells, or their table.
  void *given;
} Array;

typedef struct {
  char *pages, *start;
  size_t pageBytes, bytes;
} Mapping;

static Array arrays[Most];
static Mapping mappings[2 * Most];
static int arrayCount, mappingCount;
static size_t page;
static uint64_t randomState;
/// Two hashes of the results: one takes -0 for +0, and the other is of the signs
/// of zeros alone.
static uint64_t values, signs;

static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "runner: bad %s\n", what);
    exit(2);
  }
}

static long readNumber(void) {
  long number;
  require(scanf("%ld", &number) == 1, "number");
  return number;
}

static int readWord(const char *const *words) {
  char word[16];
  require(scanf("%15s", word) == 1, "word");
  int at = 0;
  while (words[at] && strcmp(words[at], word) != 0)
    at++;
  require(words[at] != NULL, word);
  return at;
}

static uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15u;
  return x ^ x >> 29;
}

static uint64_t randomBits(void) {
  return scramble(randomState += 0xd1342543de82ef95u);
}

/// All NaNs count as one value. This raises no flag, as kernels call it.
void note(double value) {
  const uint64_t sign = 1ull << 63, infinity = 0x7ffull << 52;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  if ((bits & ~sign) == 0) {
    signs = scramble(signs + (bits >> 63) + 1);
    bits = 0;
  }
  values = scramble(values + ((bits & ~sign) > infinity ? sign : bits) + 1);
}

long rowsOf(void *table) {
  int at = 0;
  while (arrays[at].given != table)
    at++;
  return arrays[at].rows;
}

static char *fenced(size_t bytes, int atEnd) {
  size_t pageBytes = (bytes + page - 1) / page * page;
  char *all = mmap(NULL, pageBytes + 2 * page, PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(all != MAP_FAILED, "mmap");
  char *pages = all + page, *start = atEnd ? pages + pageBytes - bytes : pages;
  require(mprotect(pages, pageBytes, PROT_READ | PROT_WRITE) == 0, "mprotect");
  memset(atEnd ? pages : pages + bytes, SlackByte, pageBytes - bytes);
  mappings[mappingCount++] = (Mapping){pages, start, pageBytes, bytes};
  return start;
}

/// Unmaps all memory, and tells whether the bytes around the arrays were intact.
static int release(void) {
  int intact = 1;
  while (mappingCount) {
    Mapping m = mappings[--mappingCount];
    const char *slack = m.start == m.pages ? m.start + m.bytes : m.pages;
    for (size_t at = 0; at < m.pageBytes - m.bytes; at++)
      intact &= slack[at] == SlackByte;
    munmap(m.pages - page, m.pageBytes + 2 * page);
  }
  return intact;
}

/// Plain reals lie in (-1, 1) and use their whole mantissa, so that a change of
/// order changes the result.
static double realFrom(uint64_t bits, Palette palette, double extreme) {
  double real = (double)(int64_t)(bits | 1) * 0x1p-63;
  if (palette == Zeros && (bits >> 20 & 1))
    return copysign(0, real);
  if (palette == Extremes && (bits >> 20 & 63) == 0)
    return bits >> 30 & 1 ? real * extreme : real / extreme;
  return real;
}

static void fill(const Array *a, Palette palette) {
  long limit = a->limit > 0 ? a->limit : 1;
  long beyondHole = a->table == Holed ? limit + page / sizeof(void *) : 0;
  for (long i = 0; i < a->cells; i++) {
    uint64_t bits = randomBits();
    uint64_t whole = bits >> 40 & (palette == Zeros ? 1 : 7) ? bits : 0;
    switch (a->element) {
    case F64: ((double *)a->start)[i] = realFrom(bits, palette, 1e200); break;
    case F32: ((float *)a->start)[i] = realFrom(bits, palette, 1e25); break;
    case Index:
      ((int *)a->start)[i] = (bits >> 8) % limit + (bits & 1) * beyondHole;
      break;
    default: {
      size_t size = elementBytes[a->element];
      memcpy(a->start + i * size, &whole, size);
    }
    }
  }
}

static void hash(const Array *a) {
  size_t size = elementBytes[a->element];
  for (long i = 0; i < a->cells; i++)
    if (a->element == F64) {
      note(((double *)a->start)[i]);
    } else if (a->element == F32) {
      note(((float *)a->start)[i]);
    } else {
      uint64_t bits = 0;
      memcpy(&bits, a->start + i * size, size);
      values = scramble(values + bits + 1);
    }
}

/// The rows lie in the array's cells, but not in order.
static char **tableOf(const Array *a, int atEnd) {
  long hole = page / sizeof(char *), rows = a->rows;
  char **table;
  if (a->table == Holed) {
    long side = (rows + hole - 1) / hole * hole;
    char **all = (char **)fenced((2 * side + hole) * sizeof *all, atEnd);
    require(mprotect(all + side, page, PROT_NONE) == 0, "mprotect");
    table = all + side - rows;
  } else {
    table = (char **)fenced((rows + (a->table == Ended)) * sizeof *table, atEnd);
  }
  for (long row = 0; row < rows; row++) {
    long other = randomBits() % (row + 1);
    table[row] = table[other];
    table[other] = a->start + row * a->length * elementBytes[a->element];
  }
  if (a->table == Ended)
    table[rows] = NULL;
  if (a->table == Holed)
    memcpy(table + rows + hole, table, rows * sizeof *table);
  return table;
}

typedef void Entry(const long *sizes, void **arrays);

static void call(const char *label, Entry *entry, const long *sizes,
                 Palette palette, int atEnd) {
  // The data depends on this call alone, so that it can be repeated alone.
  randomState = atEnd;
  for (const char *letter = label; *letter; letter++)
    randomState = scramble(randomState + *letter);
  values = signs = 0;
  for (Array *a = arrays; a < arrays + arrayCount; a++)
    if (a->host < 0) {
      a->start = fenced(a->cells * elementBytes[a->element], atEnd);
      fill(a, palette);
    }
  void *given[Most];
  for (Array *a = arrays; a < arrays + arrayCount; a++) {
    if (a->host >= 0)
      a->start = arrays[a->host].start + a->offset * elementBytes[a->element];
    a->given = a->rows < 0 ? a->start : (void *)tableOf(a, atEnd);
    given[a - arrays] = a->given;
  }

  // No function of libm and no allocator sets this.
  errno = EINTR;
  // Some fast code waits for the inexact flag, which real programs soon raise.
  volatile float third = 1;
  third = third / 3;
  feclearexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  entry(sizes, given);
  int error = errno, raised = fetestexcept(FE_ALL_EXCEPT);

  for (Array *a = arrays; a < arrays + arrayCount; a++)
    hash(a);
  printf("%s,%s: values=%016llx signs=%016llx errno=%d invalid=%d "
         "divide-by-zero=%d overflow=%d underflow=%d strays=%d\n",
         label, atEnd ? "at-end" : "at-start", (unsigned long long)values,
         (unsigned long long)signs, error, !!(raised & FE_INVALID),
         !!(raised & FE_DIVBYZERO), !!(raised & FE_OVERFLOW),
         !!(raised & FE_UNDERFLOW), !release());
  fflush(stdout);
}

int main(void) {
  page = sysconf(_SC_PAGESIZE);
  char label[256], name[256];
  while (scanf("%255s %255s", label, name) == 2) {
    Entry *entry = (Entry *)dlsym(RTLD_DEFAULT, name);
    require(entry != NULL, name);
    Palette palette = readWord(paletteNames);
    long sizes[Most], sizeCount = readNumber();
    require(sizeCount <= Most, "count of sizes");
    for (long at = 0; at < sizeCount; at++)
      sizes[at] = readNumber();
    arrayCount = readNumber();
    require(arrayCount <= Most, "count of arrays");
    for (Array *a = arrays; a < arrays + arrayCount; a++) {
      a->element = readWord(elementNames);
      a->cells = readNumber();
      a->host = readNumber();
      a->offset = readNumber();
      a->rows = readNumber();
      a->length = readNumber();
      a->table = readWord(tableNames);
      a->limit = readNumber();
    }
    call(label, entry, sizes, palette, 1);
    call(label, entry, sizes, palette, 0);
  }
}
