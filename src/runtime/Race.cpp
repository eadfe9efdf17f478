// Times a few calls of a nest's two versions for each class of sizes, and keeps
// the faster. They give the same bits, so only the speed depends on the
// outcome. For the same reason threads need no lock: a lost update costs one
// more trial.
//
// A program's first calls are unlike its later ones, and any few may be
// disturbed. So a close race has several heats, ever further apart, and the
// version that leads over all of them runs in between.
//
// Times and sizes are logarithms in fixed point, as floating point would raise
// the program's flags, and a 32-bit target would call a library to divide.

#include "runtime/Race.h"

#include "runtime/System.h"

namespace facet::race {

struct Class {
  unsigned short Tag;
  /// For the original and the fast version in this heat: the calls timed, and
  /// the least time for each instance.
  unsigned char Runs[2];
  short Best[2];
  /// The heats that are over, and the sum of the fast version's leads in them.
  short Heats, Lead;
  /// The calls until the next heat.
  int Rest;
};
static_assert(sizeof(Class) * Classes == TableBytes);

struct Ticket {
  /// Null unless this call is timed.
  Class *Of;
  /// Set by the fast version, once its guard has let the call in.
  alignas(PassedAt) bool HasPassed;
  bool IsFast;
  short Size, Unbeatable;
  unsigned long long Start;
};
static_assert(sizeof(Ticket) <= TicketBytes &&
              __builtin_offsetof(Ticket, HasPassed) == PassedAt);

Choice enter(Class *Table, Ticket *T, const Word *Extents, int Rank,
             int IsFastFavoured, int Unbeatable) FACET_SYMBOL("race.enter");
void finish(const Ticket *T) FACET_SYMBOL("race.finish");

namespace {

/// In Runs.
constexpr unsigned char Winner = 255;
/// From a million cycles on, a trial is costly, but one is reliable.
constexpr int LongCall = 20 * Doubling;
/// The calls in a turn, and those that the guard may turn away before a class
/// gives up.
constexpr int Turn = 3, MostTurnedAway = 32;
/// The fast version must gain 2%. A gap of 30% needs no second long trial.
constexpr int Margin = Doubling / 32, ClearGap = Doubling * 3 / 8;
/// Under 4,000 cycles it must gain 10%, to repay asking who has won.
constexpr int ShortCall = 12 * Doubling, ShortMargin = Doubling / 7;
/// Each rest is four times as long as the one before.
constexpr int MostHeats = 5, FirstRest = 64;
/// Within four times of what the original cannot reach.
constexpr int Nearly = 2 * Doubling;

template <typename Field> Field get(const Field &F) {
  return __atomic_load_n(&F, __ATOMIC_RELAXED);
}
template <typename Field> void set(Field &F, int Value) {
  __atomic_store_n(&F, Field(Value), __ATOMIC_RELAXED);
}

/// Linear between powers of two.
[[gnu::always_inline]] int logarithm(unsigned long long N) {
  N += N == 0;
  int Zeros = __builtin_clzll(N);
  return (62 - Zeros) * Doubling + int((N << Zeros) >> 55);
}

/// The CPU's cycle counter, which takes no system call to read.
[[gnu::always_inline]] unsigned long long ticks() {
#ifdef __aarch64__
  unsigned long long Count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(Count));
  return Count;
#else
  return __builtin_ia32_rdtsc();
#endif
}

/// What turns the logarithm of ticks into that of cycles, roughly.
int cyclesEachTick() {
#ifdef __aarch64__
  unsigned long long Hertz = 0;
  asm("mrs %0, cntfrq_el0" : "=r"(Hertz));
  return logarithm(3'000'000'000) - logarithm(Hertz);
#else
  return 0;
#endif
}

/// Null if other classes have taken its places.
Class *find(Class *Table, unsigned Key) {
  constexpr unsigned Places = 4;
  unsigned short Tag = (Key >> 8) | 1;
  for (unsigned Step = 0; Step < Places; ++Step) {
    Class &C = Table[((Key >> 24) + Step) % Classes];
    if (!get(C.Tag))
      set(C.Tag, Tag);
    if (get(C.Tag) == Tag)
      return &C;
  }
  return nullptr;
}

void endHeat(Class &C, int Gap, int Time) {
  bool IsShort = Time < ShortCall;
  int Heats = get(C.Heats) + 1,
      Lead = get(C.Lead) + Gap - (IsShort ? ShortMargin : Margin);
  if (Heats >= MostHeats || Lead > Doubling || -Lead > Doubling ||
      (IsShort && Lead <= 0))
    return set(C.Runs[Lead > 0], Winner);
  set(C.Heats, Heats);
  set(C.Lead, Lead);
  set(C.Rest, FirstRest << 2 * (Heats - 1));
  set(C.Runs[false], 0);
  set(C.Runs[true], 0);
}

} // namespace

/// Unbeatable is a time for each instance that the original cannot reach.
Choice enter(Class *Table, Ticket *T, const Word *Extents, int Rank,
             int IsFastFavoured, int Unbeatable) {
  // An earlier version of the nest is timing the original, or its guard has
  // turned this call away.
  if (T->Of && !T->IsFast)
    return Choice::OnTrial;
  if (T->Of)
    finish(T);
  T->Of = nullptr;
  unsigned Key = 0;
  int Size = 0;
  for (int N = 0; N < Rank; ++N) {
    int Length = logarithm(Extents[N]);
    Size += Length;
    // Each doubling of an extent has four classes.
    Key = (Key + unsigned(Length) / (Doubling / 4) + 1) * 0x9E3779B1;
  }
  Class *C = find(Table, Key);
  if (!C)
    return IsFastFavoured ? Choice::Fast : Choice::Unlikely;
  if (get(C->Runs[true]) == Winner)
    return Choice::Fast;
  if (get(C->Runs[false]) == Winner)
    return Choice::Lost;
  if (int Rest = get(C->Rest); Rest > 0) {
    set(C->Rest, Rest - 1);
    return get(C->Lead) > 0 ? Choice::Fast : Choice::Behind;
  }
  // The two take turns of a few calls, so that each finds its own cache. A long
  // call against the odds may lose much, so it waits until there have been
  // many. So does one against a fast version that is nearly unbeatable.
  bool IsFirst = !get(C->Heats),
       Favourite = IsFirst ? IsFastFavoured : get(C->Lead) > 0;
  int Best = get(C->Best[Favourite]);
  int Start = !IsFirst || Best + Size <= LongCall ? 1
              : !Favourite                        ? 4
              : Best < Unbeatable + Nearly        ? 16
                                                  : 1;
  bool IsFast =
      get(C->Runs[Favourite]) / Turn < Start + get(C->Runs[!Favourite]) / Turn
          ? Favourite
          : !Favourite;
  *T = {C, false, IsFast, short(Size), short(Unbeatable), ticks()};
  return IsFast                  ? Choice::Fast
         : Favourite || !IsFirst ? Choice::OnTrial
                                 : Choice::Unlikely;
}

void finish(const Ticket *T) {
  int Time = logarithm(ticks() - T->Start) + cyclesEachTick();
  Class &C = *T->Of;
  int Own = get(C.Runs[T->IsFast]), Other = get(C.Runs[!T->IsFast]);
  if (Own == Winner || Other == Winner)
    return;
  if (T->IsFast && !T->HasPassed) {
    // A later heat may never end, so the earlier ones decide.
    if (get(C.Heats))
      return set(C.Runs[get(C.Lead) > 0], Winner);
    // These are counted in place of a time, until there is one.
    if (Own == 0)
      set(C.Best[true], get(C.Best[true]) + 1);
    if (Own == 0 && get(C.Best[true]) >= MostTurnedAway)
      set(C.Runs[false], Winner);
    return;
  }
  if (Own == 0 || Time - T->Size < get(C.Best[T->IsFast]))
    set(C.Best[T->IsFast], Time - T->Size);
  set(C.Runs[T->IsFast], ++Own);

  int Gap = get(C.Best[false]) - get(C.Best[true]);
  int Trials = Time < LongCall                     ? 2 * Turn
               : Gap > ClearGap || -Gap > ClearGap ? 1
                                                   : Turn;
  if (T->IsFast && Time - T->Size < T->Unbeatable)
    set(C.Runs[true], Winner);
  else if (Own >= Trials && Other >= Trials)
    endHeat(C, Gap, Time);
}

} // namespace facet::race
