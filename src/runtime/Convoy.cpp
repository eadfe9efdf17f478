// Gives the members of a convoy their turns; see convoy/Route.h.
//
// The survey lists each member's *stretches*: the bytes that its first
// iteration may touch, and how far they move with each further one. A member
// may run an iteration once that touches nothing which an earlier member has
// yet to touch, unless both only read it. So every two accesses that conflict
// keep their order, whichever arrays the addresses belong to.
//
// Where one iteration is a plane that overflows the cache, a turn is a few of
// its rows.

#include "runtime/Convoy.h"

#include "runtime/System.h"

namespace facet {

void *take(Word Bytes) FACET_SYMBOL("scratch.take");
void give(void *Memory) FACET_SYMBOL("scratch.give");

} // namespace facet

namespace facet::convoy {

constexpr unsigned MostMembers = 48, MostStretches = 384, MostWatched = 256,
                   MostLinks = 4096;
/// Accesses to one array lie within so many steps of each other.
constexpr Word WidestStencil = 4;
/// A pass leaves room in the cache for what the last has brought in. But each
/// array comes from memory at full speed only in long runs.
constexpr Word PassesInCache = 2, LeastRun = 48 << 10;

/// From the first byte, to the one after the last.
struct Bytes {
  Word Low, High;

  bool meets(Bytes Other) const { return Low < Other.High && Other.Low < High; }
};

struct Stretch {
  Bytes First;
  /// From one iteration to the next, and within one from row to row.
  long Step, RowStep;
  Use Purpose;
  unsigned char Owner;
  /// Over all iterations.
  Bytes Whole;
  /// What its owner has yet to touch in its current iteration, and after that.
  Bytes Left[2];

  Word pace() const { return Step < 0 ? -Word(Step) : Step; }
  Bytes at(Word Trip) const {
    return {First.Low + Trip * Step, First.High + Trip * Step};
  }
  /// That iteration, without so many rows at its start and at its end.
  Bytes at(Word Trip, Word Before, Word After) const {
    return {at(Trip).Low + Before * RowStep, at(Trip).High - After * RowStep};
  }
  /// So many iterations from that one on.
  Bytes over(Word Trip, Word Count) const {
    Bytes Start = at(Trip), End = at(Trip + Count - 1);
    return Step < 0 ? Bytes{End.Low, Start.High} : Bytes{Start.Low, End.High};
  }
  /// Whether the two sweep the same bytes at about the same time.
  bool keepsUpWith(const Stretch &Other) const {
    Word Gap = First.Low < Other.First.Low ? Other.First.Low - First.Low
                                           : First.Low - Other.First.Low;
    return Step == Other.Step && Gap / WidestStencil <= pace();
  }
};

struct Member {
  /// Its iterations, and the rows of each; 1 unless turns are of rows.
  Word Trips, Rows;
  /// Where it goes on.
  Word Trip, Row;
  /// The most that it runs in a turn, and the passes from one to the next.
  Word Share, Period;
  /// Where its stretches start, and its links end.
  unsigned FirstStretch, LastLink;
};

/// The later stretch must stay behind the earlier.
struct Link {
  unsigned short Earlier, Later;
};

struct State {
  /// Stretches from Kept on belong to the member that is being surveyed.
  unsigned Members, Kept, Stretches, Watches;
  unsigned Start, Position;
  bool IsFull;
  Word Pass;
  Member Crew[MostMembers];
  Stretch All[MostStretches];
  /// What decides the way through the members, and their addresses.
  Bytes Watched[MostWatched];
  Link Links[MostLinks];
};

State *open() FACET_SYMBOL("convoy.open");
int watch(State *S, Word Address, Word Size) FACET_SYMBOL("convoy.watch");
void note(State *S, Word Low, Word Size, long Step, long RowStep,
          unsigned Purpose) FACET_SYMBOL("convoy.note");
int admit(State *S, Word Trips, Word Rows) FACET_SYMBOL("convoy.admit");
State *close(State *S, unsigned Start, Word Near, Word Far)
    FACET_SYMBOL("convoy.close");
Word turn(State *S) FACET_SYMBOL("convoy.turn");
unsigned next(State *S) FACET_SYMBOL("convoy.next");

namespace {

Word least(Word A, Word B) { return A < B ? A : B; }
Word most(Word A, Word B) { return A < B ? B : A; }
Word divideUp(Word A, Word B) { return (A + B - 1) / B; }

/// The bytes that the members bring in, and that they find again.
struct Traffic {
  Word Fresh = 0, Saved = 0;
  /// The bytes of the largest array that is found again.
  Word Largest = 0;
  /// The members up to the last that finds any, and the longest of those.
  unsigned Members = 0, Longest = 0;
};

Traffic trafficOf(const State &S) {
  Traffic T;
  Word Fresh = 0;
  for (unsigned N = 0; N < S.Kept; ++N) {
    const Stretch &Own = S.All[N];
    unsigned Twin = N;
    while (Twin > 0 && !S.All[Twin - 1].keepsUpWith(Own))
      --Twin;
    const Member &By = S.Crew[Own.Owner], &Longest = S.Crew[T.Longest];
    Word Size = By.Trips * least(Own.pace(), Own.First.High - Own.First.Low);
    if (Twin == 0) {
      Fresh += Size;
    } else if (Size > 0 && S.All[Twin - 1].Owner != Own.Owner) {
      T.Saved += Size;
      T.Largest = most(T.Largest, Size);
      T.Members = Own.Owner + 1;
      if (By.Trips * By.Rows > Longest.Trips * Longest.Rows)
        T.Longest = Own.Owner;
    }
    if (Own.Owner < T.Members)
      T.Fresh = Fresh;
  }
  return T;
}

/// Gives each member its share of the passes, in which the longest runs so many
/// iterations, or else takes so many turns for one. Loops whose bounds differ
/// only at the edges get the same share.
void pace(State &S, Word Length, Word Trips, Word Turns) {
  for (unsigned N = 0; N < S.Members; ++N) {
    Member &M = S.Crew[N];
    Word Longer = most((M.Trips + Length / 2) / Length, 1),
         Shorter = most((Length + M.Trips / 2) / M.Trips, 1),
         Share = divideUp(Trips * Longer, Shorter);
    if (Turns == 1 || Share > 1)
      M.Rows = 1;
    M.Share = divideUp(M.Rows > 1 ? M.Rows : Share, Turns);
    M.Period = M.Rows > 1 || M.Trips == 1 ? 1 : most(Turns / Share, 1);
  }
}

/// Drops the last members that find nothing in the cache, and paces the rest.
/// Returns whether that saves enough traffic.
bool plan(State &S, Word Near, Word Far) {
  Traffic T = trafficOf(S);
  const Member &Longest = S.Crew[T.Longest];
  if (Near == 0) {
    if (S.Members > 1)
      pace(S, Longest.Trips, 1, least(Longest.Trips % 4 * 2 + 1, Longest.Rows));
    return S.Members > 1;
  }
  // The last cache is shared, so only half of it is sure to keep the arrays.
  if (T.Fresh / 4 < Near || T.Fresh < Far / 2 || T.Saved < T.Fresh / 4)
    return false;
  S.Members = T.Members;
  Word Room = most(Near / PassesInCache, T.Fresh / T.Largest * LeastRun),
       Each = T.Fresh / Longest.Trips + 1;
  bool ByRows = Each > Room && Longest.Rows > 1;
  pace(S, Longest.Trips, most(Room / Each, 1),
       ByRows ? least(divideUp(Each, Room), Longest.Rows) : 1);
  return ByRows || Each <= Far / WidestStencil;
}

/// A member that sweeps the same array as an earlier one follows as closely as
/// it may. Those whose links find no room are left out.
void link(State &S) {
  unsigned Links = 0, First = 0, End = 0;
  for (unsigned M = 0; M < S.Members; ++M, First = End) {
    while (End < S.Kept && S.All[End].Owner == M)
      ++End;
    bool Follows = false;
    // Where both only read, one link keeps them together.
    for (int Reads = 0; Reads < 2; ++Reads)
      for (unsigned Earlier = First; Earlier-- > 0;)
        for (unsigned Later = First; Later < End; ++Later) {
          const Stretch &A = S.All[Earlier], &B = S.All[Later];
          if (!A.Whole.meets(B.Whole))
            continue;
          bool IsTwin = A.Step != 0 && A.keepsUpWith(B);
          if (Reads ? Follows || !IsTwin
                    : A.Purpose != Write && B.Purpose != Write)
            continue;
          if (Links == MostLinks) {
            S.Members = M;
            return;
          }
          S.Links[Links].Earlier = Earlier;
          S.Links[Links++].Later = Later;
          Follows |= IsTwin;
        }
    Member &Own = S.Crew[M];
    Own.LastLink = Links;
    if (Follows) {
      Own.Share *= 2;
      Own.Period = 1;
    }
  }
}

/// How many of the next iterations or rows, up to a count, surely keep clear of
/// the bytes.
Word stepsClearOf(Bytes Busy, const Stretch &Own, const Member &By,
                  Word Count) {
  Bytes Now = Own.at(By.Trip, By.Row, By.Rows - By.Row - 1);
  if (Now.meets(Busy))
    return 0;
  long Step = By.Rows > 1 ? Own.RowStep : Own.Step;
  bool IsAbove = Now.High <= Busy.Low;
  if (Step == 0 || IsAbove != (Step > 0))
    return Count;
  Word Gap = IsAbove ? Busy.Low - Now.High : Now.Low - Busy.High,
       Pace = IsAbove ? Step : -Word(Step);
  return Gap >= (Count - 1) * Pace ? Count : Gap / Pace + 1;
}

/// Notes what is left of a member's stretches.
void update(State &S, unsigned Number) {
  const Member &M = S.Crew[Number];
  for (unsigned N = M.FirstStretch; N < S.Kept && S.All[N].Owner == Number;
       ++N) {
    Stretch &Own = S.All[N];
    Own.Left[0] = M.Trip < M.Trips ? Own.at(M.Trip, M.Row, 0) : Bytes();
    Own.Left[1] = M.Trip + 1 < M.Trips
                      ? Own.over(M.Trip + 1, M.Trips - M.Trip - 1)
                      : Bytes();
  }
}

/// Whether the newest member can stop and resume between its rows.
bool mayTakeRows(const State &S) {
  for (unsigned N = S.Kept; N < S.Stretches; ++N) {
    const Stretch &Own = S.All[N];
    if (Own.RowStep < 0)
      return false;
    for (unsigned W = S.Kept; Own.Purpose == RepeatedRead && W < S.Stretches;
         ++W)
      if (S.All[W].Purpose == Write && S.All[W].Whole.meets(Own.Whole))
        return false;
  }
  return true;
}

} // namespace

/// Null if there is no memory.
State *open() {
  auto *S = static_cast<State *>(take(sizeof(State)));
  if (S) {
    S->Members = S->Kept = S->Stretches = S->Watches = S->Position = 0;
    S->IsFull = false;
    S->Pass = 0;
  }
  return S;
}

/// Whether the bytes hold what they will when the members so far have run. No
/// further member may write them.
int watch(State *S, Word Address, Word Size) {
  Bytes Own{Address, Address + Size};
  for (unsigned N = 0; N < S->Kept; ++N)
    if (S->All[N].Purpose == Write && S->All[N].Whole.meets(Own))
      return false;
  if (S->Watches == MostWatched)
    return false;
  S->Watched[S->Watches++] = Own;
  return true;
}

/// Adds a stretch to the next member. Its size is that of all rows.
void note(State *S, Word Low, Word Size, long Step, long RowStep,
          unsigned Purpose) {
  S->IsFull |= S->Stretches == MostStretches || Low + Size < Low;
  if (S->IsFull || Size == 0)
    return;
  Stretch &New = S->All[S->Stretches];
  New.First = {Low, Low + Size};
  New.Step = Step;
  New.RowStep = RowStep;
  New.Purpose = Use(Purpose);
  New.Owner = S->Members;
  for (unsigned N = S->Kept; N < S->Stretches; ++N)
    if (Stretch &Old = S->All[N]; Old.Purpose == New.Purpose &&
                                  Old.RowStep == RowStep &&
                                  Old.keepsUpWith(New)) {
      Old.First = {least(Old.First.Low, Low), most(Old.First.High, Low + Size)};
      return;
    }
  ++S->Stretches;
}

/// Whether the next member can join, with the stretches that have been noted.
int admit(State *S, Word Trips, Word Rows) {
  constexpr Word MostTrips = Word(-1) >> 8;
  if (S->IsFull || S->Members == MostMembers || Trips == 0 || Trips > MostTrips)
    return false;
  for (unsigned N = S->Kept; N < S->Stretches; ++N) {
    Stretch &Own = S->All[N];
    Word Way = 0;
    Own.Whole = Own.First;
    if (__builtin_mul_overflow(Own.pace(), Trips - 1, &Way) ||
        (Own.Step < 0
             ? __builtin_sub_overflow(Own.First.Low, Way, &Own.Whole.Low)
             : __builtin_add_overflow(Own.First.High, Way, &Own.Whole.High)))
      return false;
    for (unsigned W = 0; Own.Purpose == Write && W < S->Watches; ++W)
      if (Own.Whole.meets(S->Watched[W]))
        return false;
  }
  Member &New = S->Crew[S->Members++];
  New.Trips = Trips;
  New.Rows =
      Rows > 1 && Rows <= MostTrips / Trips && mayTakeRows(*S) ? Rows : 1;
  New.Trip = New.Row = 0;
  New.FirstStretch = S->Kept;
  S->Kept = S->Stretches;
  update(*S, S->Members - 1);
  return true;
}

/// Ends the survey. Null unless a convoy pays, with caches of these sizes. With
/// none, it always does, and the sizes pick among the kinds of turn.
State *close(State *S, unsigned Start, Word Near, Word Far) {
  if (!plan(*S, Near, Far)) {
    give(S);
    return nullptr;
  }
  link(*S);
  S->Start = Start;
  return S;
}

/// What the next member is to run now.
Word turn(State *S) {
  Member &Own = S->Crew[S->Position];
  if (Own.Trip == Own.Trips || (Own.Period > 1 && S->Pass % Own.Period != 0))
    return 0;
  bool ByRows = Own.Rows > 1;
  Word Count =
      least(Own.Share, ByRows ? Own.Rows - Own.Row : Own.Trips - Own.Trip);
  for (unsigned N = S->Position ? S->Crew[S->Position - 1].LastLink : 0;
       N < Own.LastLink; ++N) {
    const Stretch &Earlier = S->All[S->Links[N].Earlier],
                  &Later = S->All[S->Links[N].Later];
    // Most links are slack.
    Bytes Reach = ByRows
                      ? Later.at(Own.Trip, Own.Row, Own.Rows - Own.Row - Count)
                      : Later.over(Own.Trip, Count);
    for (Bytes Busy : Earlier.Left)
      if (Count > 0 && Reach.meets(Busy))
        Count = stepsClearOf(Busy, Later, Own, Count);
    if (Count == 0)
      return 0;
  }
  Word Turn = Count << CountShift | (Own.Trip > 0 ? Resumes : 0) |
              (ByRows ? CountsRows : 0) | (Own.Row > 0 ? ResumesRows : 0);
  if (!ByRows) {
    Own.Trip += Count;
  } else if (Own.Row += Count; Own.Row == Own.Rows) {
    Own.Row = 0;
    ++Own.Trip;
  }
  update(*S, S->Position);
  return Turn;
}

unsigned next(State *S) {
  if (++S->Position < S->Members)
    return Onward;
  S->Position = 0;
  ++S->Pass;
  for (unsigned N = 0; N < S->Members; ++N)
    if (S->Crew[N].Trip < S->Crew[N].Trips)
      return Again + S->Start;
  give(S);
  return Finished;
}

} // namespace facet::convoy
