// Buffers change where values live, so nothing may overwrite what a fill has
// copied while the copy is in use. A fill must compute just what its readers
// would have, and give each value a slot of its own.
//
// A read of a snapshot happens when that is taken. So it is left out of the
// order of its sequence, and the stores to its cell are checked against the
// snapshot's place in the loop instead.

#include "verify/Buffers.h"

#include <algorithm>
#include <bit>

namespace facet {

void BufferChecker::open(const Buffer &B, const std::vector<Part> &Parts,
                         const std::set<Symbol> &Enclosing) {
  Buffers[B.Array] = &B;
  Around[B.Array] = Enclosing;
  Filled.erase(B.Array);
  checkLayout(B);
  if (P.M.Arrays[B.Array].Kind == Array::Temporary)
    checkTouched(B, Parts);
}

void BufferChecker::checkTouched(const Buffer &B,
                                 const std::vector<Part> &Parts) const {
  for (const Part &X : Parts)
    for (const ExprRef &E : P.M.Statements[X.Stmt].accesses())
      if (E->Id == B.Array) {
        require(X.Domain.apply(E->Cells).is_subset(B.Touched),
                "a buffer misses a cell");
        checkSlot(X, *E);
      }
}

/// Subscripts that count from a least value must span less than the extent.
void BufferChecker::checkLayout(const Buffer &B) const {
  for (unsigned D = 0; D < P.M.Arrays[B.Array].Strides.size(); ++D)
    require(std::ranges::count(B.Layout, D, &Buffer::Dimension::Subscript) == 1,
            "a buffer lacks a dimension");
  isl::map Pairs = callIsl(isl_map_from_domain_and_range, B.Touched, B.Touched);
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

void BufferChecker::checkPacking(const Node &Fill, const Node &Scope) const {
  const Part &Filling = Fill.Parts.at(0);
  std::vector<ExprRef> Copied = P.M.Statements[Filling.Stmt].reads();
  for (const auto &[Stmt, Value] : Fill.Fills->Readers) {
    const Part *Reader = partOf(Scope.Parts, Stmt);
    require(Reader, "a buffer is filled for nobody");
    isl::map Key = toMap(Fill.Fills->Keys, Reader->Domain.space(),
                         statementName(Filling.Stmt))
                       .intersect_domain(Reader->Domain);
    require(Key.range().is_equal(Filling.Domain), "a fill has the wrong cells");
    Statement Source{.Target = P.M.Statements[Filling.Stmt].Target,
                     .Value = Value};
    for (const ExprRef &A : Source.reads())
      require(std::ranges::any_of(Copied,
                                  [&](const ExprRef &B) {
                                    return A->Id == B->Id &&
                                           Key.apply_range(B->Cells).is_equal(
                                               A->Cells.intersect_domain(
                                                   Reader->Domain));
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
}

ArrayId BufferChecker::beginFill(const Node &Fill, const Node &Scope) {
  ArrayId Array = P.M.Statements[Fill.Parts.at(0).Stmt].Target->Id;
  if (Fill.Fills->Piece)
    require(P.M.Arrays[Array].Kind == Array::Snapshot &&
                Buffers.contains(Array) && !Filled.contains(Array),
            "a snapshot has no buffer of its own");
  else
    checkPacking(Fill, Scope);
  Filled.erase(Array);
  return Array;
}

void BufferChecker::endFill(const Node &Fill) {
  const Statement &S = P.M.Statements[Fill.Parts[0].Stmt];
  Filled[S.Target->Id].Packing = &*Fill.Fills;
  Filled[S.Target->Id].Value = S.Value;
}

void BufferChecker::checkSnapshots(const Node &Scope, unsigned Piece,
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
void BufferChecker::checkEveryStep(const Node &Fill, const Node &Steps,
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
void BufferChecker::checkMoment(const Part &Reader, const Expr &Cell,
                                const Poly &Moment, const Node &Steps,
                                const Node &Scope,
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
      require(whereNonNegative(Pairs.wrap(), IsStoreFirst ? -Ahead : Ahead - 1)
                  .is_empty(),
              "a snapshot is taken at the wrong time");
    }
}

/// The snapshot from number First on that replaces an access, if any.
const BufferChecker::SnappedRead *
BufferChecker::snapshotOf(StmtId S, const ExprRef &E, size_t First) const {
  for (size_t N = First; N < Snapped.size(); ++N)
    if (Snapped[N].Reader == S && E != P.M.Statements[S].Target &&
        isSameCell(*Snapped[N].Cell, *E))
      return &Snapped[N];
  return nullptr;
}

bool BufferChecker::isThroughSnapshots(const Conflict &C, size_t First) const {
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

void BufferChecker::checkBody(const Part &X, const RegisterTile::Member &Member,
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
ExprRef BufferChecker::checkRead(const Part &X, const Expr &Slot,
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
void BufferChecker::checkSameValue(const Contents &Held,
                                   const ExprRef &Replaced, const Expr &Slot,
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
                !A.SetsErrno && !A.IsAlarm && !A.IsNominal &&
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
void BufferChecker::checkPlaced(const Part &X, const Expr &Cell) const {
  const Buffer &B = *Buffers.at(Cell.Id);
  for (const Buffer::Dimension &D : B.Layout)
    require(
        !D.IsRelative ||
            X.Domain
                .apply(toMap({Cell.Subscripts[D.Subscript]}, X.Domain.space()))
                .is_subset(B.Touched.apply(
                    toMap({counter(D.Subscript)}, B.Touched.space()))),
        "a buffer misses a cell");
}

/// { S[i] -> Packed[e] }, whichever iteration of the buffer's own loops runs
/// i.
isl::map BufferChecker::slotsOf(const Part &X, const Expr &Cell) const {
  return projectOut(Cell.Cells.intersect_domain(X.Domain).wrap(),
                    [&](Symbol S) {
                      return S.Kind == Symbol::Var &&
                             !Around.at(Cell.Id).contains(S);
                    })
      .unwrap();
}

/// Subscripts that count from 0 must stay below the extent.
void BufferChecker::checkSlot(const Part &X, const Expr &Cell) const {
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

} // namespace facet
