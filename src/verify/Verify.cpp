// The legality check. It trusts nothing that the scheduler computed: it finds
// the conflicting pairs of instances again, from the accesses and timestamps,
// and walks the plan with those that are still in the same iteration of every
// loop. Each node must keep their order or pass them on.
//
// A pair that conflicts on a temporary must also stay within one lifetime of
// its buffer.

#include "verify/Verify.h"

#include "verify/Buffers.h"
#include "verify/Copies.h"
#include "verify/Rings.h"

#include <algorithm>

namespace facet {
namespace {

class Checker {
public:
  explicit Checker(const Plan &P) : P(P), Buffers(P) {}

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
      Buffers.open(B, N.Parts, Enclosing);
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

  void checkSequence(const Node &N, const Conflicts &Open,
                     const std::set<ArrayId> &Stored) {
    std::map<StmtId, isl::set> Left;
    for (const Part &X : N.Parts)
      Left[X.Stmt] = X.Domain;
    std::vector<const Node *> Earlier;
    for (const Node &Child : N.Children) {
      if (Child.Fills) {
        ArrayId Array = Buffers.beginFill(Child, N);
        check(Child, Child.Parts, {}, {Array});
        Buffers.endFill(Child);
        continue;
      }
      size_t Inherited = Buffers.snapshots();
      Buffers.checkSnapshots(N, &Child - N.Children.data(), Open);
      for (const Part &X : Child.Parts) {
        require(Left.contains(X.Stmt) && X.Domain.is_subset(Left[X.Stmt]),
                "an instance runs twice");
        Left[X.Stmt] = Left[X.Stmt].subtract(X.Domain);
      }
      for (const Node *Before : Earlier) {
        for (const Conflict &C : across(Open, Child.Parts, Before->Parts))
          require(Buffers.isThroughSnapshots(C, Inherited) ||
                      onlyOrdersTerms(P.M, C),
                  "a sequence reverses a dependence");
        for (const Conflict &C : Open)
          require(!isUnstored(C.Array, Stored) ||
                      across({C}, Before->Parts, Child.Parts).empty(),
                  "a value outlives its buffer");
      }
      Earlier.push_back(&Child);
      check(Child, Child.Parts, across(Open, Child.Parts, Child.Parts), Stored);
      Buffers.forgetSnapshots(Inherited);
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
      Buffers.checkBody(Parts[I], Member, Stored);
    }
  }

  const Plan &P;
  /// The variables of the loops around the current node.
  std::set<Symbol> Enclosing;
  BufferChecker Buffers;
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
