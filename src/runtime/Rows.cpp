// One pass over the rows of tables, by address, shows whether any two overlap.
// Most programs allocate an array's rows in turn, so the list is a few sorted
// runs, which that pass merges. Any other list is sorted first.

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

struct Run {
  Row *Next, *End;
};
constexpr unsigned MostRuns = 16;

/// Cuts the list into rising runs, turning those that fall. Returns how many.
unsigned findRuns(Row *Rows, Word Count, Run *Runs) {
  unsigned Found = 0;
  for (Row *At = Rows, *End = Rows + Count; At != End;) {
    if (Found == MostRuns) {
      sort(Rows, Count);
      Runs[0] = {Rows, End};
      return 1;
    }
    Row *Start = At++;
    bool Falls = At != End && *At < *Start;
    while (At != End && (*At < At[-1]) == Falls)
      ++At;
    for (Row *Low = Start, *High = At - 1; Falls && Low < High; ++Low, --High) {
      Row Moved = *Low;
      *Low = *High;
      *High = Moved;
    }
    Runs[Found++] = {Start, At};
  }
  return Found;
}

} // namespace

/// Whether no byte that is written lies in two rows.
int areApart(Row *Rows, Word Count) {
  Run Runs[MostRuns];
  // The last byte of all rows so far, and of those that are written.
  long long Any = -__LONG_LONG_MAX__, Written = Any, Latest = 0;
  for (unsigned Left = findRuns(Rows, Count, Runs); Left;) {
    Run *Least = Runs;
    Row Rival{__LONG_LONG_MAX__, 0, 0, __LONG_LONG_MAX__};
    for (Run *Other = Runs + 1; Other != Runs + Left; ++Other)
      if (*Other->Next < *Least->Next) {
        Rival = *Least->Next;
        Least = Other;
      } else if (*Other->Next < Rival) {
        Rival = *Other->Next;
      }
    Row *R = Least->Next;
    for (; R != Least->End && !(Rival < *R); Latest = R++->Identity) {
      if (R->Identity && R->Identity == Latest)
        continue;
      if (R->First <= (R->IsWritten ? Any : Written))
        return 0;
      Any = R->Last > Any ? R->Last : Any;
      Written = R->IsWritten ? R->Last : Written;
    }
    Least->Next = R;
    if (R == Least->End)
      *Least = Runs[--Left];
  }
  return 1;
}

} // namespace facet
