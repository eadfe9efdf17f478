// What the random kernels in C and C++ are written with.

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MOD(a, b) ((a) % (b))
#define MERGE(yes, no, test) ((test) ? (yes) : (no))

#ifdef __cplusplus
#define EXPORTED extern "C"
#else
#define EXPORTED
#endif

#define KERNEL EXPORTED __attribute__((noinline))
#define ENTRY EXPORTED __attribute__((noinline, optnone))
#define HELPER __attribute__((noinline, unused)) static

/// In runner.c.
EXPORTED void note(double value);
EXPORTED long rowsOf(void *table);

#ifdef __cplusplus
/// Converts to a pointer of any type, as void * does in C.
struct ANY {
  explicit ANY(void *address) : address(address) {}
  template <class T> operator T *() const { return static_cast<T *>(address); }
  void *address;
};

template <class T, int Rank> struct View {
  T *cells;
  long lengths[Rank];

  template <class... Index> T &operator()(Index... index) const {
    long at = 0, axis = 0;
    ((at = at * lengths[axis++] + long(index)), ...);
    return cells[at];
  }
};
#else
#define ANY(address) address
#endif

#ifdef USES_VECTORS
#include <stdexcept>
#include <vector>

template <class T> using Rows = std::vector<std::vector<T>>;

/// A copy of one of the runner's tables, which is copied back at the end.
template <class T> struct RowsOf : Rows<T> {
  __attribute__((noinline, optnone)) RowsOf(void *table, long length, bool ended)
      : table(static_cast<T **>(table)), count(rowsOf(table)) {
    this->resize(count + ended);
    for (long row = 0; row < count; row++)
      (*this)[row].assign(this->table[row], this->table[row] + length);
  }
  __attribute__((noinline, optnone)) ~RowsOf() {
    for (long row = 0; row < count; row++)
      memcpy(table[row], (*this)[row].data(), (*this)[row].size() * sizeof(T));
  }
  T **table;
  long count;
};

#define CALL(...)                                                              \
  try {                                                                        \
    __VA_ARGS__;                                                               \
  } catch (const std::out_of_range &) {                                        \
    note(-1);                                                                  \
  }
#else
#define CALL(...) __VA_ARGS__
#endif
