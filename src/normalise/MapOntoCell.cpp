// Moves an accumulator into the array cell that receives it.
//
//   s = 0; for k: s += a[i][k] * b[k][j]; c[i][j] = s
//   c[i][j] = 0; for k: c[i][j] += a[i][k] * b[k][j]
//
// Legal if every read still sees the value that it saw before, and every cell
// ends with the same one. Copies between the scalar and the cell disappear, so
// the comparison looks through them.

#include "analysis/Dataflow.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// Copies that feed copies more often than this form a cycle.
constexpr unsigned LongestChain = 4;

bool touches(const Statement &S, ArrayId A) {
  return std::ranges::any_of(S.accesses(),
                             [&](const ExprRef &E) { return E->Id == A; });
}

/// Replaces writers that are copies with the writers that those copies see.
std::optional<Sources> throughCopies(Sources Seen,
                                     const std::map<StmtId, Sources> &Copies) {
  for (unsigned Round = 0; Round < LongestChain; ++Round) {
    Sources Next;
    bool SawCopy = false;
    auto Add = [&](StmtId Writer, const isl::map &Pairs) {
      if (Pairs.is_empty())
        return;
      auto [It, IsNew] = Next.Writers.try_emplace(Writer, Pairs);
      if (!IsNew)
        It->second = It->second.unite(Pairs);
    };
    for (const auto &[Writer, Pairs] : Seen.Writers) {
      auto Copy = Copies.find(Writer);
      if (Copy == Copies.end()) {
        Add(Writer, Pairs);
        continue;
      }
      SawCopy = true;
      for (const auto &[Earlier, Step] : Copy->second.Writers)
        Add(Earlier, Pairs.apply_range(Step));
    }
    if (!SawCopy)
      return Next;
    Seen = std::move(Next);
  }
  return std::nullopt;
}

bool tryCell(Model &M, ArrayId Scalar, const Expr &Cell) {
  Model New = M;
  std::map<StmtId, Sources> Copies;
  struct Read {
    StmtId Reader;
    ExprRef Before, After;
  };
  std::vector<Read> Reads;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    Statement &S = New.Statements[Id];
    Rewriter Move([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind != Expr::Cell || E->Id != Scalar)
        return E;
      auto Moved = std::make_shared<Expr>(
          *makeCell(Cell.Id, Cell.Type, Cell.Subscripts, S.Domain));
      Moved->Alignment = Cell.Alignment;
      return Moved;
    });
    const Statement &Old = M.Statements[Id];
    Move(S);
    if (isSameCell(*S.Target, *S.Value)) {
      Copies[Id] = findSources(M, Id, *Old.Value);
      S.Domain = isl::set::empty(S.Domain.space());
      continue;
    }
    for (const ExprRef &E : Old.reads())
      if (E->Id == Scalar || mayShareCells(M, *E, Cell))
        Reads.push_back({Id, E, Move(E)});
  }
  // The reads beside the scalar's are the likeliest to change.
  std::ranges::stable_partition(Reads, [&](const Read &R) {
    return touches(M.Statements[R.Reader], Scalar);
  });
  for (const Read &R : Reads)
    if (throughCopies(findSources(M, R.Reader, *R.Before), Copies) !=
        findSources(New, R.Reader, *R.After))
      return false;
  if (throughCopies(findLastWriters(M, Cell.Id, &Cell), Copies) !=
      findLastWriters(New, Cell.Id, &Cell))
    return false;
  New.compact();
  M = std::move(New);
  return true;
}

} // namespace

bool mapOntoCell(Model &M, ArrayId Scalar) {
  std::vector<const Statement *> Users;
  ValueType Type;
  for (const Statement &S : M.Statements) {
    if (touches(S, Scalar))
      Users.push_back(&S);
    if (S.Target->Id == Scalar)
      Type = S.Target->Type;
  }
  // A scalar that lives within one iteration is better off in a register.
  // Unless an inner loop reads it, and it is stored as it is.
  bool IsStored = std::ranges::any_of(Users, [&](const Statement *S) {
    return S->Value->Kind == Expr::Cell && S->Value->Id == Scalar &&
           S->depth() > 1 && rankOf(S->Target->Subscripts) == S->depth();
  });
  unsigned Common = M.depth(), Deepest = 0;
  for (const Statement *S : Users) {
    Common = std::min(Common, commonDepth(*Users[0], *S));
    if (S->Target->Id == Scalar || IsStored)
      Deepest = std::max(Deepest, S->depth());
  }
  if (Deepest <= Common)
    return false;

  std::vector<ExprRef> Candidates;
  for (const Statement *S : Users) {
    const ExprRef &Cell = S->Target;
    auto IsOuter = [&](const Poly &P) {
      return std::ranges::none_of(P.symbols(), [&](Symbol X) {
        return X.Kind == Symbol::Counter && X.Index >= Common;
      });
    };
    if (M.Arrays[Cell->Id].isUsersArray() && Cell->isPlainCell() &&
        Cell->Type == Type && M.Arrays[Cell->Id].Unit == Type.bytes() &&
        std::ranges::all_of(Cell->Subscripts, IsOuter) &&
        (!Common || rankOf(Cell->Subscripts) || !S->Domain.is_singleton()))
      Candidates.push_back(Cell);
  }
  // Of s[q][p] and s[p][q], take the one that the inner loop walks along.
  std::ranges::stable_partition(Candidates, [&](const ExprRef &Cell) {
    return Common && Cell->Subscripts.back().has(counter(Common - 1));
  });
  return std::ranges::any_of(Candidates, [&](const ExprRef &Cell) {
    return tryCell(M, Scalar, *Cell);
  });
}

} // namespace facet
