// Sorts the rows of tables by address. One pass then shows whether any two
// overlap.

#include "runtime/System.h"

namespace facet {

/// emit/Rows.cpp fills these in.
struct Row {
  long long First, Last, IsWritten;
  /// Entries with the same number, other than 0, are one row listed again.
  long long Identity;

  bool operator<(const Row &Other) const {
    return First != Other.First ? First < Other.First
                                : Identity < Other.Identity;
  }
};

int areApart(Row *Rows, Word Count) FACET_SYMBOL("rows.apart");

namespace {

/// Puts Moved into the heap of the first Count rows, at or below Hole.
void sink(Row *Rows, Word Count, Word Hole, Row Moved) {
  for (Word Child = 2 * Hole + 1; Child < Count; Child = 2 * Hole + 1) {
    Child += Child + 1 < Count && Rows[Child] < Rows[Child + 1];
    if (!(Moved < Rows[Child]))
      break;
    Rows[Hole] = Rows[Child];
    Hole = Child;
  }
  Rows[Hole] = Moved;
}

void sort(Row *Rows, Word Count) {
  for (Word N = Count / 2; N-- > 0;)
    sink(Rows, Count, N, Rows[N]);
  while (Count-- > 1) {
    Row Moved = Rows[Count];
    Rows[Count] = Rows[0];
    sink(Rows, Count, 0, Moved);
  }
}

} // namespace

/// Whether no byte that is written lies in two rows.
int areApart(Row *Rows, Word Count) {
  sort(Rows, Count);
  // The last byte of all rows so far, and of those that are written.
  long long Any = -__LONG_LONG_MAX__, Written = Any;
  for (Word N = 0; N < Count; ++N) {
    const Row &R = Rows[N];
    if (N && R.Identity && R.Identity == Rows[N - 1].Identity)
      continue;
    if (R.First <= (R.IsWritten ? Any : Written))
      return 0;
    Any = R.Last > Any ? R.Last : Any;
    Written = R.IsWritten ? R.Last : Written;
  }
  return 1;
}

} // namespace facet
