// Tells from the addresses of one iteration whether those of a gang are
// independent.
//
// A stretch is a place in the body that touches memory. Its addresses move by a
// known step from each iteration to the next, and within one they are summed up
// as a window that repeats with a period, between a least and a greatest:
//
//   for k: a[k][j][0..4]      window 40 bytes, period a row of a, step 40
//
// Two stretches meet in a gang only if their bounds do, and their windows do
// modulo the greatest common divisor of their periods.

#include "runtime/Gang.h"

#include "runtime/System.h"

namespace facet::gang {

using Wide = long long;

struct alignas(16) Stretch {
  /// End is 0 until there is an access.
  Wide First, End, Step;
  /// The window, the first access, which lies in it, and the latest.
  Wide Low, High, Anchor, Latest;
  /// 0 while all accesses lie in the window itself.
  Word Period;
  /// Twice the number of its object, and 1 if it stores.
  unsigned Kind;
  /// The iterations that may have it: the first, and how many follow.
  unsigned From, More;
};
static_assert(sizeof(Stretch) == StretchBytes);

int isDue(unsigned *Failures) FACET_SYMBOL("gang.due");
Stretch *append(Stretch *S, Word Address, Word Bytes, long Step, unsigned Kind,
                unsigned From, unsigned More) FACET_SYMBOL("gang.append");
void note(Stretch *S, Word Address, Word Bytes, long Step, unsigned Kind)
    FACET_SYMBOL("gang.note");
int areApart(Stretch *All, Stretch *End, Wide Iterations, unsigned Lanes)
    FACET_SYMBOL("gang.apart");
int findGap(Stretch *All, Stretch *End, Wide From, Wide To, Wide *Gap)
    FACET_SYMBOL("gang.gap");
int touch(Cell *Cells, Word Count, Touch How) FACET_SYMBOL("gang.touch");

namespace {

/// With these limits, no sum below overflows.
constexpr Wide LastAddress = 1LL << 60, LargestFactor = 1LL << 30;

Wide magnitude(Wide X) { return X < 0 ? -X : X; }
Wide least(Wide X, Wide Y) { return X < Y ? X : Y; }
Wide most(Wide X, Wide Y) { return X < Y ? Y : X; }

bool isAbsurd(Wide At, Wide End) {
  return At < 0 || End <= At || End > LastAddress;
}

/// Of two addresses' distance, which fits a word: a 32-bit target would call a
/// library to divide anything wider.
Wide residue(Wide Distance, Word Period) {
  Word Rest = Word(magnitude(Distance)) % Period;
  return Wide(Distance < 0 && Rest ? Period - Rest : Rest);
}

/// The same, between minus and plus half the period.
Wide nearest(Wide Distance, Word Period) {
  Wide Rest = Period ? residue(Distance, Period) : Distance;
  return Period && Rest > Wide(Period / 2) ? Rest - Wide(Period) : Rest;
}

Word commonDivisor(Word X, Word Y) {
  while (Y && X != Y) {
    Word Rest = X % Y;
    X = Y;
    Y = Rest;
  }
  return X;
}

/// Whether A's bounds meet B's, if B moves by anything from Down to Up.
bool mayMeet(const Stretch &A, const Stretch &B, Wide Down, Wide Up) {
  return A.First < B.End + Up && B.First + Down < A.End;
}

/// For a store and another stretch with one step. Different objects must not
/// meet in the same iteration either, as the body has been simplified on that
/// ground.
bool meetInGang(const Stretch &A, const Stretch &B, Wide Lanes) {
  Wide Step = magnitude(A.Step), Reach = (Lanes - 1) * Step;
  if (!mayMeet(A, B, -Reach, Reach))
    return false;
  bool IsOneObject = A.Kind / 2 == B.Kind / 2 || B.Kind / 2 == AnyOutput;
  if (IsOneObject && most(A.End, B.End) - least(A.First, B.First) <= Step)
    return false;
  Word Period = commonDivisor(A.Period, B.Period);
  Wide Gap = nearest(B.Low - A.Low, Period), Own = A.High - A.Low,
       Other = B.High - B.Low;
  if (IsOneObject && Wide(Period) >= Lanes * Step &&
      most(Own, Gap + Other) - least(0, Gap) <= Step)
    return false;
  if (Reach > LargestFactor)
    return true;
  for (Wide Shift = -Reach; Shift <= Reach; Shift += Step) {
    if ((Shift == 0 && IsOneObject) || !mayMeet(A, B, Shift, Shift))
      continue;
    Wide Start = Period ? residue(Gap + Shift, Period) : 0;
    if (Start < Own || Start + Other > Wide(Period))
      return true;
  }
  return false;
}

/// For two whose bounds over all iterations meet.
bool meet(const Stretch &A, const Stretch &B, Wide Lanes) {
  return A.Step != B.Step || !A.Step || meetInGang(A, B, Lanes);
}

constexpr unsigned AtOnce = 4;
using Several [[gnu::vector_size(AtOnce * sizeof(Wide)), gnu::aligned(8),
                gnu::may_alias]] = Wide;

/// After a list: those of each stretch over all its iterations, and then some
/// that are empty.
struct Bounds {
  Bounds(Stretch *All, Stretch *End)
      : Least(__builtin_bit_cast(Wide *, End)),
        Beyond(Least + (End - All) + AtOnce) {}
  Wide *Least, *Beyond;
};

} // namespace

/// A guard that keeps failing is tried ever more seldom. A success sets the
/// count to zero.
int isDue(unsigned *Failures) {
  constexpr unsigned Patience = 8;
  unsigned Count = __atomic_load_n(Failures, __ATOMIC_RELAXED) + 1;
  __atomic_store_n(Failures, Count, __ATOMIC_RELAXED);
  return Count <= Patience || (Count & (Count - 1)) == 0;
}

/// Starts a stretch, whatever is in its place. The address is what it would be
/// in iteration 0. Returns the place after it.
Stretch *append(Stretch *S, Word Address, Word Bytes, long Step, unsigned Kind,
                unsigned From, unsigned More) {
  Word Beyond = Address + Bytes;
  Wide At = Wide(Address), End = Wide(Beyond);
  if (isAbsurd(At, End))
    // That fails whatever else there is.
    *S = {1, LastAddress, LargestFactor + 1};
  else
    *S = {At, End, Step, At, End, At, At, 0, Kind, From, More};
  return S + 1;
}

void note(Stretch *S, Word Address, Word Bytes, long Step, unsigned Kind) {
  Word Beyond = Address + Bytes;
  Wide At = Wide(Address), End = Wide(Beyond);
  if (!S->End || isAbsurd(At, End)) {
    append(S, Address, Bytes, Step, Kind, 0, LargestFactor);
    return;
  }
  S->First = least(S->First, At);
  S->End = most(S->End, End);
  Wide Moved = magnitude(At - S->Latest);
  S->Latest = At;
  if (Moved == Wide(S->Period))
    return;
  Wide Start = S->Low + nearest(At - S->Low, S->Period),
       Low = least(S->Low, Start), High = most(S->High, Start + Wide(Bytes));
  if (High - Low <= magnitude(Step)) {
    S->Low = Low;
    S->High = High;
  } else {
    S->Period = commonDivisor(S->Period, Word(magnitude(At - S->Anchor)));
  }
}

/// A private array is one stretch that stores, with no step.
int areApart(Stretch *All, Stretch *End, Wide Iterations, unsigned Lanes) {
  if (Iterations > LargestFactor)
    return 0;
  auto Count = Word(End - All);
  auto [Least, Beyond] = Bounds(All, End);
  for (Word N = 0; N < Count; ++N) {
    const Stretch &S = All[N];
    if (S.Step > LargestFactor || S.Step < -LargestFactor)
      return 0;
    Wide Near = S.Step * S.From,
         Far = S.Step * least(Wide(S.From) + S.More, Iterations - 1);
    Least[N] = S.First + least(Near, Far);
    Beyond[N] = S.End + most(Near, Far);
  }
  for (Word N = Count; N < Count + AtOnce; ++N)
    Least[N] = 4 * LastAddress, Beyond[N] = 0;
  for (Word N = 0; N < Count; ++N) {
    const Stretch &A = All[N];
    if (A.Kind % 2 == 0)
      continue;
    // Most pairs lie far apart, which one branch should tell for several.
    for (Word Group = 0; Group < Count; Group += AtOnce) {
      Several Signs =
          (Least[N] - *__builtin_bit_cast(Several *, Beyond + Group)) &
          (*__builtin_bit_cast(Several *, Least + Group) - Beyond[N]);
      using Flags [[clang::ext_vector_type(AtOnce)]] = bool;
      unsigned Close =
          __builtin_bit_cast(unsigned char,
                             __builtin_convertvector(Signs < 0, Flags)) %
          (1U << AtOnce);
      for (; Close; Close &= Close - 1) {
        Word M = Group + __builtin_ctz(Close);
        if (const Stretch &B = All[M];
            B.End && (M > N || B.Kind % 2 == 0 || (M == N && A.Step)) &&
            meet(A, B, least(Lanes, Iterations)))
          return 0;
      }
    }
  }
  return 1;
}

/// After areApart: whether no store touches the bytes from From up to To. If
/// so, gives the bounds of all such bytes round them.
int findGap(Stretch *All, Stretch *End, Wide From, Wide To, Wide *Gap) {
  Bounds Whole(All, End);
  Wide Low = 0, High = LastAddress;
  for (Word N = 0; All + N != End; ++N)
    if (All[N].Kind % 2 && Whole.Beyond[N] <= From)
      Low = most(Low, Whole.Beyond[N]);
    else if (All[N].Kind % 2)
      High = least(High, Whole.Least[N]);
  Gap[0] = Low;
  Gap[1] = High;
  return !isAbsurd(From, To) && To <= High;
}

/// False if an iteration might see what another has left in these cells.
int touch(Cell *Cells, Word Count, Touch How) {
  bool IsSound = true;
  for (Cell *C = Cells; C != Cells + Count; ++C) {
    Cell Before = *C;
    IsSound &= How == Touch::Read          ? true
               : How == Touch::Write       ? Before != Cell::ReadFirst
               : How == Touch::MaskedWrite ? Before == Cell::Written
                                           : Before != Cell::Untouched;
    *C = How == Touch::Write         ? Cell::Written
         : Before == Cell::Untouched ? Cell::ReadFirst
                                     : Before;
  }
  return IsSound;
}

} // namespace facet::gang
