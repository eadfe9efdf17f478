// What a nest that runs on a draft needs: copies, and a way back to the flags
// that it started with. A nest whose drafts are dropped tries ever more seldom.
// A tile that tries to do without its gates counts as a draft too.

#include "runtime/Draft.h"

#include "runtime/FloatState.h"

namespace facet::draft {

struct History {
  /// The drafts that were dropped in a row, and the calls that are yet to make
  /// none. Between threads, a lost update costs one more try.
  unsigned Dropped, Waits;
};
static_assert(sizeof(History) == HistoryBytes &&
              sizeof(FloatState) <= StateBytes);

Choice begin(History *Past, FloatState *Start) FACET_SYMBOL("draft.begin");
int beginExact(History *Past, FloatState *Start) FACET_SYMBOL("draft.exact");
void end(History *Past, const FloatState *Start, int IsDropped)
    FACET_SYMBOL("draft.end");
void copy(char *To, const char *From, Word Bytes) FACET_SYMBOL("draft.copy");

Choice begin(History *Past, FloatState *Start) {
  if (unsigned Waits = __atomic_load_n(&Past->Waits, __ATOMIC_RELAXED)) {
    __atomic_store_n(&Past->Waits, Waits - 1, __ATOMIC_RELAXED);
    return Choice::Waiting;
  }
  *Start = FloatState::current();
  return Start->hasTraps() ? Choice::Trapping : Choice::Go;
}

/// For a draft that also relies on x + 0 being x.
int beginExact(History *Past, FloatState *Start) {
  return begin(Past, Start) == Choice::Go && !Start->flushes();
}

void end(History *Past, const FloatState *Start, int IsDropped) {
  constexpr unsigned MostDropped = 10;
  unsigned Dropped = __atomic_load_n(&Past->Dropped, __ATOMIC_RELAXED);
  if (IsDropped) {
    Start->install();
    // None after the first, then 3, 15, 63 and so on.
    __atomic_store_n(&Past->Waits, (1U << 2 * Dropped) - 1, __ATOMIC_RELAXED);
  }
  // Threads share the line, so it is written only if it changes.
  if (unsigned Now = IsDropped ? Dropped + (Dropped < MostDropped) : 0;
      Now != Dropped)
    __atomic_store_n(&Past->Dropped, Now, __ATOMIC_RELAXED);
}

void copy(char *To, const char *From, Word Bytes) {
  constexpr Word Line = 64;
  Word Done = 0;
  for (; Done + Line <= Bytes; Done += Line)
    __builtin_memcpy_inline(To + Done, From + Done, Line);
  for (; Done < Bytes; ++Done)
    To[Done] = From[Done];
}

} // namespace facet::draft
