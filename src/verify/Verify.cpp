// The legality check. It trusts nothing that the scheduler computed: it finds
// the conflicting pairs of instances again, from the accesses and timestamps,
// and walks the plan with those that are still in the same iteration of every
// loop. Each node must keep their order or pass them on.
//
// Buffers change where values live, so a pair that conflicts on a temporary
// must stay within one lifetime of its buffer, and nothing may overwrite what a
// fill has copied while the copy is in use. A fill must compute just what its
// readers would have, and give each value a slot of its own.
//
// A read of a snapshot happens when that is taken. So it is left out of the
// order of its sequence, and the stores to its cell are checked against the
// snapshot's place in the loop instead.

#include "verify/Verify.h"

#include "verify/Copies.h"
#include "verify/Rings.h"

#include <algorithm>
#include <bit>

namespace facet {
namespace {

struct Conflict {
  StmtId First, Second;
  ArrayId Array;
  /// { First[i] -> Second[j] }
  isl::map Pairs;
};
using Conflicts = std::vector<Conflict>;

/// The emitter goes by an access's subscripts, and the checks by its cells. A
/// subscript that is not affine says nothing of the cells.
void checkCells(const Model &M, const Statement &S, const Expr &E) {
  constexpr const char *Fault = "an access's cells differ from its subscripts";
  const Array &A = M.Arrays[E.Id];
  require(E.Cells.range_tuple_dim() == E.Subscripts.size() &&
              E.Cells.range_tuple_id().name() == arrayName(E.Id),
          Fault);
  std::vector<Poly> Named, Dimensions;
  for (unsigned D = 0; D < E.Subscripts.size(); ++D)
    if (!E.Subscripts[D].has(Symbol::Atom)) {
      Named.push_back(E.Subscripts[D]);
      Dimensions.emplace_back(counter(D));
    }
  isl::map Cells =
      Named.size() == E.Subscripts.size()
          ? callIsl(isl_map_reset_tuple_id, E.Cells, isl_dim_out)
          : E.Cells.apply_range(toMap(Dimensions, E.Cells.range().space()));
  auto Covers = [&] {
    isl::map Wanted = toMap(Named, S.Domain.space());
    return isl_map_plain_is_equal(Wanted.get(), Cells.get()) == isl_bool_true ||
           Wanted.intersect_domain(S.Domain).is_subset(Cells);
  };
  require(Covers(), Fault);
  // An element may go on over several cells of the last dimension.
  if (int64_t More = E.Type.bytes() / A.Unit - 1;
      More > 0 && !Named.empty() && !E.Subscripts.back().has(Symbol::Atom)) {
    Named.back() += More;
    require(Covers(), Fault);
  }
}

Conflicts allConflicts(const Plan &P) {
  unsigned Depth = P.M.depth();
  struct Touches {
    isl::map Time;
    std::map<ArrayId, isl::map> Cells;
    /// Holds all its cells of each array.
    std::map<ArrayId, isl::set> Reach;
  };
  std::vector<Touches> All;
  for (StmtId Id = 0; Id < P.FirstFill; ++Id) {
    const Statement &S = P.M.Statements[Id];
    Touches &T =
        All.emplace_back(Touches{toMap(S.timestamp(Depth), S.Domain.space())});
    for (const ExprRef &E : S.accesses()) {
      if (!P.M.isWritten(E->Id))
        continue;
      isl::map &Cells = T.Cells[E->Id];
      // The cases of a clamped read would multiply. More cells are safe.
      isl::map Own =
          E != S.Target && !E->Operands.empty() && E->Cells.n_basic_map() > 1
              ? hullOf(E->Cells.intersect_domain(S.Domain).wrap()).unwrap()
              : isl::map(E->Cells);
      Cells = simplified(Cells.is_null() ? Own : Cells.unite(Own));
    }
    for (const auto &[Array, Cells] : T.Cells)
      T.Reach[Array] = hullOf(S.Domain.apply(Cells));
  }
  Conflicts Result;
  for (StmtId A = 0; A < All.size(); ++A)
    for (StmtId B = 0; B < All.size(); ++B) {
      const Statement &First = P.M.Statements[A], &Second = P.M.Statements[B];
      auto Add = [&](ArrayId Array, const isl::map &One,
                     const isl::map &Other) {
        if (A != B && All[A].Reach[Array].is_disjoint(All[B].Reach[Array]))
          return;
        isl::map Pairs = One.apply_range(Other.reverse())
                             .intersect(callIsl(isl_map_lex_lt_map, All[A].Time,
                                                All[B].Time))
                             .intersect_domain(First.Domain)
                             .intersect_range(Second.Domain);
        if (!Pairs.is_empty())
          Result.push_back({A, B, Array, Pairs});
      };
      if (ArrayId X = First.Target->Id; All[B].Cells.contains(X))
        Add(X, First.Target->Cells, All[B].Cells[X]);
      if (ArrayId X = Second.Target->Id; All[A].Cells.contains(X))
        Add(X, All[A].Cells[X], Second.Target->Cells);
    }
  return Result;
}

const Part *partOf(const std::vector<Part> &Parts, StmtId S) {
  auto It = std::ranges::find(Parts, S, &Part::Stmt);
  return It == Parts.end() ? nullptr : &*It;
}

/// The conflicts that go from an instance of From to one of To.
Conflicts across(const Conflicts &Open, const std::vector<Part> &From,
                 const std::vector<Part> &To) {
  Conflicts Result;
  for (Conflict C : Open) {
    const Part *A = partOf(From, C.First), *B = partOf(To, C.Second);
    if (!A || !B)
      continue;
    C.Pairs = C.Pairs.intersect_domain(A->Domain).intersect_range(B->Domain);
    if (!C.Pairs.is_empty())
      Result.push_back(std::move(C));
  }
  return Result;
}

/// Whether some pair's second instance lies on this side of its first.
bool goes(const Conflict &C, const Axis &A, int Side) {
  Poly Gap = distanceOn(C.Pairs, A.at(C.First), A.at(C.Second));
  return !whereNonNegative(C.Pairs.wrap(), Gap * Side - 1).is_empty();
}

bool crosses(const Conflict &C, const Axis &A) {
  return goes(C, A, -1) || goes(C, A, 1);
}

/// What a packed buffer holds, once its fill has run.
struct Contents {
  const Node::Packing *Packing = nullptr;
  ExprRef Value;
  /// { Fill[i] -> Packed[e] }
  Nullable<isl::map> Slots;
};

/// A read that must go to a snapshot.
struct SnappedRead {
  StmtId Reader;
  ExprRef Cell;
  ArrayId Array;
};

class Checker {
public:
  explicit Checker(const Plan &P) : P(P) {}

  void check(const Node &N, const std::vector<Part> &Expected,
             const Conflicts &Open, std::set<ArrayId> Stored) {
    require(std::ranges::equal(N.Parts, Expected,
                               [](const Part &A, const Part &B) {
                                 return A.Stmt == B.Stmt &&
                                        A.Domain.is_equal(B.Domain);
                               }),
            "a node has the wrong instances");
    for (const Buffer &B : N.Buffers) {
      Stored.insert(B.Array);
      Buffers[B.Array] = &B;
      Around[B.Array] = Enclosing;
      Filled.erase(B.Array);
      checkLayout(B);
      if (P.M.Arrays[B.Array].Kind == Array::Temporary)
        checkTouched(B, N.Parts);
    }
    if (N.Kind == Node::Repeat) {
      checkLoop(N.Loop, Open, Stored);
      if (N.Loop.IsPipelined) {
        require(N.Children.at(0).Kind == Node::Repeat,
                "a pipeline has no steps");
        for (const Conflict &C : Open)
          require(!goes(C, N.Children[0].Loop.Position, -1),
                  "a pipeline's stage looks ahead");
      }
      std::vector<Part> Inside = N.Loop.enter(N.Parts);
      std::set<Symbol> Outside = Enclosing;
      Enclosing.insert({N.Loop.Var, N.Loop.Last.value_or(N.Loop.Var)});
      check(N.Children.at(0), Inside, across(Open, Inside, Inside), Stored);
      Enclosing = std::move(Outside);
    } else if (N.Kind == Node::Sequence) {
      checkSequence(N, Open, Stored);
    } else {
      require(N.Kind == Node::Tile, "a leaf is still open");
      checkTile(N, Open, Stored);
    }
  }

private:
  /// Whether the array has no storage that outlives the current node.
  bool isUnstored(ArrayId A, const std::set<ArrayId> &Stored) const {
    return P.M.Arrays[A].isScratch() && !Stored.contains(A);
  }

  void checkLoop(const Loop &L, const Conflicts &Open,
                 const std::set<ArrayId> &Stored) const {
    for (const Conflict &C : Open) {
      require(!goes(C, L.Position, -1), "a loop reverses a dependence");
      if (L.Last)
        require(!goes(C, L.Position, 1), "threads share a dependence");
      else if (isUnstored(C.Array, Stored))
        require(!goes(C, L.Position, 1), "a value outlives its buffer");
    }
  }

  void checkTouched(const Buffer &B, const std::vector<Part> &Parts) const {
    for (const Part &X : Parts)
      for (const ExprRef &E : P.M.Statements[X.Stmt].accesses())
        if (E->Id == B.Array) {
          require(X.Domain.apply(E->Cells).is_subset(B.Touched),
                  "a buffer misses a cell");
          checkSlot(X, *E);
        }
  }

  /// Subscripts that count from a least value must span less than the extent.
  void checkLayout(const Buffer &B) const {
    for (unsigned D = 0; D < P.M.Arrays[B.Array].Strides.size(); ++D)
      require(std::ranges::count(B.Layout, D, &Buffer::Dimension::Subscript) ==
                  1,
              "a buffer lacks a dimension");
    isl::map Pairs =
        callIsl(isl_map_from_domain_and_range, B.Touched, B.Touched);
    for (const Buffer::Dimension &D : B.Layout) {
      if (P.M.Arrays[B.Array].Kind == Array::Ring && !D.IsRelative)
        continue;
      isl::set Both = Pairs.wrap();
      Poly Gap = distanceOn(Pairs, counter(D.Subscript), counter(D.Subscript));
      require(Both.is_subset(isl::pw_aff(toAff(Gap, Both.space()))
                                 .lt_set(D.Extent.insert_domain(Both.space()))),
              "a buffer is too small");
    }
  }

  void checkFill(const Node &Fill, const Node &Scope) {
    const Part &Filling = Fill.Parts.at(0);
    std::vector<ExprRef> Copied = P.M.Statements[Filling.Stmt].reads();
    for (const auto &[Stmt, Value] : Fill.Fills->Readers) {
      const Part *Reader = partOf(Scope.Parts, Stmt);
      require(Reader, "a buffer is filled for nobody");
      isl::map Key = toMap(Fill.Fills->Keys, Reader->Domain.space(),
                           statementName(Filling.Stmt))
                         .intersect_domain(Reader->Domain);
      require(Key.range().is_equal(Filling.Domain),
              "a fill has the wrong cells");
      Statement Source{.Target = P.M.Statements[Filling.Stmt].Target,
                       .Value = Value};
      require(
          std::ranges::equal(Source.reads(), Copied,
                             [&](const ExprRef &A, const ExprRef &B) {
                               return Key.apply_range(B->Cells).is_equal(
                                   A->Cells.intersect_domain(Reader->Domain));
                             }),
          "a fill copies the wrong cells");
    }
    for (const Part &X : Scope.Parts)
      for (const ExprRef &E : Copied) {
        const ExprRef &Target = P.M.Statements[X.Stmt].Target;
        require(Target->Id != E->Id ||
                    X.Domain.apply(Target->Cells)
                        .is_disjoint(Filling.Domain.apply(E->Cells)),
                "a packed operand is overwritten");
      }
    ArrayId Packed = P.M.Statements[Filling.Stmt].Target->Id;
    require(std::ranges::count(Scope.Buffers, Packed, &Buffer::Array) == 1,
            "a fill has no buffer beside it");
    Filled.erase(Packed);
    check(Fill, Fill.Parts, {}, {Packed});
    Filled[Packed].Packing = &*Fill.Fills;
    Filled[Packed].Value = P.M.Statements[Filling.Stmt].Value;
  }

  void checkSnapshotFill(const Node &Fill) {
    ArrayId Array = P.M.Statements[Fill.Parts.at(0).Stmt].Target->Id;
    require(P.M.Arrays[Array].Kind == Array::Snapshot &&
                Buffers.contains(Array) && !Filled.contains(Array),
            "a snapshot has no buffer of its own");
    check(Fill, Fill.Parts, {}, {Array});
    Filled[Array].Packing = &*Fill.Fills;
    Filled[Array].Value = P.M.Statements[Fill.Parts[0].Stmt].Value;
  }

  /// Checks the snapshots that the first child of a sequence takes for a later
  /// one, and notes the reads that they replace.
  void checkSnapshots(const Node &Scope, unsigned Piece,
                      const Conflicts &Open) {
    const Node &Steps = Scope.Children[0];
    if (Piece == 0 || Steps.Kind != Node::Repeat ||
        Steps.Children[0].Kind != Node::Sequence)
      return;
    const std::vector<Node> &Body = Steps.Children[0].Children;
    auto IsFill = [](const Node &N) { return N.Fills.has_value(); };
    for (auto It = Body.begin(); It != Body.end(); ++It) {
      if (!It->Fills || It->Fills->Piece != Piece)
        continue;
      bool IsEarly = std::all_of(Body.begin(), It, IsFill);
      require(IsEarly || std::all_of(It, Body.end(), IsFill),
              "a snapshot is taken in the middle of a step");
      const auto &[Stmt, Cell] = It->Fills->Readers.at(0);
      const Part *Reader = partOf(Scope.Children[Piece].Parts, Stmt);
      require(Reader && Cell->isPlainCell(), "a buffer is filled for nobody");
      ArrayId Array = P.M.Statements[It->Parts[0].Stmt].Target->Id;
      require(std::ranges::count(Scope.Buffers, Array, &Buffer::Array) == 1,
              "a snapshot has no buffer of its own");
      checkEveryStep(*It, Steps, *Reader);
      checkMoment(*Reader, *Cell, It->Fills->Keys[0] + !IsEarly, Steps, Scope,
                  Open);
      Snapped.push_back({Stmt, Cell, Array});
    }
  }

  /// The fill runs once for each key of the reader, in the step that it names.
  static void checkEveryStep(const Node &Fill, const Node &Steps,
                             const Part &Reader) {
    const Part &Filling = Fill.Parts[0];
    const Loop &L = Steps.Loop;
    isl::set Keys = Reader.Domain.apply(toMap(
        Fill.Fills->Keys, Reader.Domain.space(), statementName(Filling.Stmt)));
    require(L.Step == 1 && !L.isOnThreads() &&
                Filling.Domain.is_equal(
                    between(Keys, L.first(), counter(0), L.first())),
            "a fill has the wrong cells");
    isl::set Missed = Keys.apply(toMap({counter(0)}, Keys.space()));
    for (const Part &X : Steps.Parts)
      Missed = Missed.subtract(
          X.Domain.apply(toMap({L.Position.at(X.Stmt)}, X.Domain.space())));
    require(Missed.is_empty(), "a snapshot misses a step");
  }

  /// The stores to a cell that come before its read are just those that the
  /// loop makes before the step Moment.
  void checkMoment(const Part &Reader, const Expr &Cell, const Poly &Moment,
                   const Node &Steps, const Node &Scope,
                   const Conflicts &Open) const {
    for (bool IsStoreFirst : {false, true})
      for (const Conflict &C : IsStoreFirst
                                   ? across(Open, Scope.Parts, {Reader})
                                   : across(Open, {Reader}, Scope.Parts)) {
        StmtId Writer = IsStoreFirst ? C.First : C.Second;
        const Expr &Target = *P.M.Statements[Writer].Target;
        if (Target.Id != Cell.Id)
          continue;
        // { Writer[i] -> Reader[j] }
        isl::map Pairs =
            (IsStoreFirst ? C.Pairs : C.Pairs.reverse())
                .intersect(Target.Cells.apply_range(Cell.Cells.reverse()));
        if (Pairs.is_empty())
          continue;
        const Part *InLoop = partOf(Steps.Parts, Writer);
        require(InLoop && Pairs.domain().is_subset(InLoop->Domain),
                "a snapshot misses a store");
        Poly Ahead = distanceOn(Pairs, Steps.Loop.Position.at(Writer), Moment);
        require(
            whereNonNegative(Pairs.wrap(), IsStoreFirst ? -Ahead : Ahead - 1)
                .is_empty(),
            "a snapshot is taken at the wrong time");
      }
  }

  /// The snapshot from number First on that replaces an access, if any.
  const SnappedRead *snapshotOf(StmtId S, const ExprRef &E,
                                size_t First = 0) const {
    for (size_t N = First; N < Snapped.size(); ++N)
      if (Snapped[N].Reader == S && E != P.M.Statements[S].Target &&
          isSameCell(*Snapped[N].Cell, *E))
        return &Snapped[N];
    return nullptr;
  }

  /// Whether the first statement's only accesses in a conflict are reads that
  /// snapshots replace.
  bool isThroughSnapshots(const Conflict &C, size_t First) const {
    const Statement &From = P.M.Statements[C.First],
                    &To = P.M.Statements[C.Second];
    for (const ExprRef &A : From.accesses())
      for (const ExprRef &B : To.accesses())
        if (A->Id == B->Id && (A == From.Target || B == To.Target) &&
            !snapshotOf(C.First, A, First) &&
            !C.Pairs.is_disjoint(A->Cells.apply_range(B->Cells.reverse())))
          return false;
    return true;
  }

  void checkSequence(const Node &N, const Conflicts &Open,
                     const std::set<ArrayId> &Stored) {
    std::map<StmtId, isl::set> Left;
    for (const Part &X : N.Parts)
      Left[X.Stmt] = X.Domain;
    std::vector<const Node *> Earlier;
    for (const Node &Child : N.Children) {
      if (Child.Fills) {
        if (Child.Fills->Piece)
          checkSnapshotFill(Child);
        else
          checkFill(Child, N);
        continue;
      }
      size_t Inherited = Snapped.size();
      checkSnapshots(N, &Child - N.Children.data(), Open);
      for (const Part &X : Child.Parts) {
        require(Left.contains(X.Stmt) && X.Domain.is_subset(Left[X.Stmt]),
                "an instance runs twice");
        Left[X.Stmt] = Left[X.Stmt].subtract(X.Domain);
      }
      for (const Node *Before : Earlier) {
        for (const Conflict &C : across(Open, Child.Parts, Before->Parts))
          require(isThroughSnapshots(C, Inherited),
                  "a sequence reverses a dependence");
        for (const Conflict &C : Open)
          require(!isUnstored(C.Array, Stored) ||
                      across({C}, Before->Parts, Child.Parts).empty(),
                  "a value outlives its buffer");
      }
      Earlier.push_back(&Child);
      check(Child, Child.Parts, across(Open, Child.Parts, Child.Parts), Stored);
      Snapped.resize(Inherited);
    }
    for (const auto &Entry : Left)
      require(Entry.second.is_empty(), "an instance never runs");
  }

  void checkTile(const Node &N, Conflicts Open,
                 const std::set<ArrayId> &Stored) {
    const RegisterTile &T = N.Registers;
    if (T.Lanes && !T.IsWavefront)
      for (const Conflict &C : Open)
        require(!crosses(C, T.Lanes->Position), "lanes share a dependence");
    std::vector<Part> Parts = N.Parts;
    for (const Loop &L : T.Loops) {
      checkLoop(L, Open, Stored);
      Parts = L.enter(Parts);
      Open = across(Open, Parts, Parts);
    }
    for (Conflict C : Open) {
      if (T.Copies) {
        const Axis &A = T.Copies->Position;
        require(!goes(C, A, -1), "copies reverse a dependence");
        require(!goes(C, A, 1) ||
                    !(T.AreCopiesIndependent || isUnstored(C.Array, Stored)),
                "independent copies share a dependence");
        Poly Gap = distanceOn(C.Pairs, A.at(C.First), A.at(C.Second));
        C.Pairs = between(C.Pairs.wrap(), 0, Gap, 0).unwrap();
      }
      require(!T.IsWavefront || !crosses(C, T.Lanes->Position),
              "a wavefront has a dependence along it");
      require(partOf(Parts, C.First) < partOf(Parts, C.Second) ||
                  C.Pairs.is_empty(),
              "a tile's statements are out of order");
    }
    for (unsigned I = 0; I < Parts.size(); ++I) {
      for (const auto *Along : {&T.Lanes, &T.Copies})
        require(!*Along || Parts[I].Domain.is_subset(between(
                               Parts[I].Domain, (*Along)->First,
                               (*Along)->Position.at(Parts[I].Stmt),
                               (*Along)->First + ((*Along)->Count - 1))),
                "an instance lies outside its tile");
      const RegisterTile::Member &Member = T.Body.at(I);
      require(!T.Lanes || !Member.Target->Operands.empty() ||
                  Member.Target->IsNominal ||
                  std::ranges::any_of(
                      Member.Target->Subscripts,
                      [&](const Poly &X) {
                        return X.at(Member.Counters).has(Symbol::Lane);
                      }),
              "all lanes store to one cell");
      isl::set Point = T.atLaneAndCopy(Parts[I]), Named = Point;
      const std::vector<Poly> &Counters = Member.Counters;
      for (unsigned D = 0; D < Point.tuple_dim(); ++D)
        Named = between(Named, Counters.at(D), counter(D), Counters[D]);
      require(Point.is_subset(Named),
              "a point of a tile runs the wrong instance");
      checkBody(Parts[I], Member, Stored);
    }
  }

  /// The member is its statement, but for reads of what has been packed for it.
  void checkBody(const Part &X, const RegisterTile::Member &Member,
                 const std::set<ArrayId> &Stored) {
    const Statement &S = P.M.Statements[X.Stmt];
    if (P.M.Arrays[S.Target->Id].Kind >= Array::Packed) {
      checkSlot(X, *S.Target);
      checkPlaced(X, *S.Target);
      Filled[S.Target->Id].Slots = slotsOf(X, *S.Target);
      require(S.Target->isPlainCell() &&
                  Filled[S.Target->Id].Slots.is_injective(),
              "two values share a slot");
    }
    std::set<std::pair<const Expr *, const Expr *>> Seen;
    auto Match = [&](auto &Self, const ExprRef &Source,
                     const ExprRef &Ours) -> void {
      if ((Source == Ours && (!Source || Snapped.empty())) ||
          !Seen.emplace(Source.get(), Ours.get()).second)
        return;
      require(Source && Ours, "a tile computes the wrong value");
      const SnappedRead *Snapshot = snapshotOf(X.Stmt, Source);
      if (Source != Ours && Ours->Kind == Expr::Cell &&
          P.M.Arrays[Ours->Id].Kind >= Array::Packed) {
        ExprRef Replaced = checkRead(X, *Ours, Member.Counters, Stored);
        if (P.M.Arrays[Ours->Id].Kind == Array::Packed)
          return Self(Self, Source, Replaced);
        require(Snapshot && Snapshot->Array == Ours->Id,
                "a tile reads a buffer that was not filled for it");
        return;
      }
      require(!Snapshot, "a tile reads a cell instead of its snapshot");
      require(Source->Kind == Ours->Kind && Source->Type == Ours->Type &&
                  Source->Id == Ours->Id &&
                  Source->Subscripts == Ours->Subscripts &&
                  Source->Operands.size() == Ours->Operands.size(),
              "a tile computes the wrong value");
      Self(Self, Source->When, Ours->When);
      for (unsigned N = 0; N < Source->Operands.size(); ++N)
        Self(Self, Source->Operands[N], Ours->Operands[N]);
    };
    Match(Match, S.Target, Member.Target);
    Match(Match, S.Value, Member.Value);
  }

  /// Checks a read of a filled buffer, and returns the node that it stands for.
  ExprRef checkRead(const Part &X, const Expr &Slot,
                    const std::vector<Poly> &Counters,
                    const std::set<ArrayId> &Stored) {
    const Contents &Held = Filled[Slot.Id];
    ExprRef Replaced;
    if (Stored.contains(Slot.Id) && Held.Packing)
      for (const auto &[Stmt, Value] : Held.Packing->Readers)
        if (Stmt == X.Stmt && !Replaced)
          Replaced = Value;
    require(Replaced != nullptr,
            "a tile reads a buffer that was not filled for it");
    checkSameValue(Held, Replaced, Slot, Counters);
    checkCells(P.M, {X.Domain}, Slot);
    checkSlot(X, Slot);
    isl::map Key = toMap(Held.Packing->Keys, X.Domain.space());
    require(slotsOf(X, Slot).is_subset(Key.apply_range(
                callIsl(isl_map_reset_tuple_id, Held.Slots, isl_dim_in))),
            "a tile reads the wrong slot of a buffer");
    return Replaced;
  }

  /// The fill of the slot that a point reads computes the node that it
  /// replaces.
  static void checkSameValue(const Contents &Held, const ExprRef &Replaced,
                             const Expr &Slot,
                             const std::vector<Poly> &Counters) {
    constexpr const char *Fault = "a fill computes the wrong value";
    require(Slot.isPlainCell() && Slot.Type == Replaced->Type, Fault);
    std::vector<Poly> InFill;
    InFill.reserve(Held.Packing->Keys.size());
    for (const Poly &Key : Held.Packing->Keys)
      InFill.push_back(Key.at(Counters));
    std::set<std::pair<const Expr *, const Expr *>> Seen;
    auto Match = [&](auto &Self, const Expr &A, const Expr &B) -> void {
      if (!Seen.emplace(&A, &B).second)
        return;
      require(A.Kind == B.Kind && A.Id == B.Id && A.Type == B.Type &&
                  !A.When == !B.When && (!A.When || A.Kind == Expr::Op) &&
                  !A.SetsErrno && !A.IsNominal &&
                  A.Operands.size() == B.Operands.size() &&
                  std::ranges::equal(A.Subscripts, B.Subscripts,
                                     [&](const Poly &X, const Poly &Y) {
                                       return X.at(Counters) == Y.at(InFill);
                                     }),
              Fault);
      if (A.When)
        Self(Self, *A.When, *B.When);
      for (unsigned N = 0; N < A.Operands.size(); ++N)
        Self(Self, *A.Operands[N], *B.Operands[N]);
    };
    Match(Match, *Replaced, *Held.Value);
  }

  /// A fill's subscripts that count from a least value lie among those from
  /// which that value is taken.
  void checkPlaced(const Part &X, const Expr &Cell) const {
    const Buffer &B = *Buffers.at(Cell.Id);
    for (const Buffer::Dimension &D : B.Layout)
      require(!D.IsRelative ||
                  X.Domain
                      .apply(toMap({Cell.Subscripts[D.Subscript]},
                                   X.Domain.space()))
                      .is_subset(B.Touched.apply(
                          toMap({counter(D.Subscript)}, B.Touched.space()))),
              "a buffer misses a cell");
  }

  /// { S[i] -> Packed[e] }, whichever iteration of the buffer's own loops runs
  /// i.
  isl::map slotsOf(const Part &X, const Expr &Cell) const {
    return projectOut(Cell.Cells.intersect_domain(X.Domain).wrap(),
                      [&](Symbol S) {
                        return S.Kind == Symbol::Var &&
                               !Around.at(Cell.Id).contains(S);
                      })
        .unwrap();
  }

  /// Subscripts that count from 0 must stay below the extent.
  void checkSlot(const Part &X, const Expr &Cell) const {
    require(Cell.Type.bytes() <= std::bit_ceil(P.M.Arrays[Cell.Id].Unit),
            "two values share a slot");
    for (const Buffer::Dimension &D : Buffers.at(Cell.Id)->Layout) {
      if (D.IsRelative)
        continue;
      isl::pw_aff Index = toAff(Cell.Subscripts[D.Subscript], X.Domain.space());
      require(X.Domain.is_subset(whereNonNegative(
                  Index.lt_set(D.Extent.insert_domain(X.Domain.space())),
                  Cell.Subscripts[D.Subscript])),
              "a buffer is too small");
    }
  }

  const Plan &P;
  /// The variables of the loops around the current node, and around each
  /// buffer.
  std::set<Symbol> Enclosing;
  std::map<ArrayId, std::set<Symbol>> Around;
  std::map<ArrayId, const Buffer *> Buffers;
  std::map<ArrayId, Contents> Filled;
  std::vector<SnappedRead> Snapped;
};

} // namespace

void verify(const Plan &P) {
  for (const Statement &S : P.M.Statements)
    for (const ExprRef &E : S.accesses())
      if (!E->IsNominal && P.M.isWritten(E->Id))
        checkCells(P.M, S, *E);
  std::vector<Part> All;
  All.reserve(P.FirstFill);
  for (StmtId Id = 0; Id < P.FirstFill; ++Id)
    All.push_back({Id, P.M.Statements[Id].Domain});
  Node Root = P.Root;
  undoRings(Root, P.M);
  for (const Node &Move : undoCopies(Root, P.M))
    Checker(P).check(Move, Move.Parts, {}, {});
  Checker(P).check(Root, All, allConflicts(P), {});
}

} // namespace facet
