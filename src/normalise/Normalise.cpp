// A scalar that every iteration reuses orders them all, though no value passes
// between them. Each scalar is mapped onto a cell, reloaded or recomputed if
// that is possible. Otherwise it is expanded: it gets a cell for each iteration
// of the loops that do not carry it. Its storage shrinks again once the
// schedule is known (transform/StageTemporaries.cpp).

#include "normalise/Normalise.h"

#include "analysis/Dataflow.h"
#include "analysis/Positions.h"
#include "normalise/Steps.h"
#include "support/Refusal.h"

#include <algorithm>

namespace facet {
namespace {

constexpr unsigned MostStatements = 64;
/// Each round follows one more link of a chain of carried scalars.
constexpr unsigned MostRounds = 8;

/// Whether nothing after the nest sees the array.
bool isOwn(const Model &M, ArrayId A) {
  return M.Arrays[A].Kind == Array::Temporary;
}

void drop(Statement &S) { S.Domain = isl::set::empty(S.Domain.space()); }

void removeUnread(Model &M) {
  std::set<ArrayId> Needed;
  auto Matters = [&](const Statement &S) {
    return !isOwn(M, S.Target->Id) || S.hasEffects() ||
           Needed.contains(S.Target->Id);
  };
  for (size_t Before = ~size_t(0); Before != Needed.size();) {
    Before = Needed.size();
    for (const Statement &S : M.Statements)
      if (Matters(S))
        for (const ExprRef &E : S.reads())
          Needed.insert(E->Id);
  }
  std::erase_if(M.Statements, [&](const Statement &S) { return !Matters(S); });
  M.compact();
}

/// Drops a store of the value that its cell is sure to hold already.
void removeRepeatedStores(Model &M) {
  for (StmtId Id = M.Statements.size(); Id-- > 0;) {
    Statement &S = M.Statements[Id];
    if (S.Target->isPlainCell() && S.Value->isPlainCell() &&
        S.Target->Id == S.Value->Id &&
        S.Target->Cells.intersect_domain(S.Domain).is_subset(S.Value->Cells))
      drop(S);
    auto StoresSame = [&](const Statement &Other) {
      return &Other != &S && Other.Value->Kind == Expr::Input &&
             Other.Value->Id == S.Value->Id &&
             isSameCell(*Other.Target, *S.Target);
    };
    if (S.Value->Kind != Expr::Input ||
        std::ranges::none_of(M.Statements, StoresSame))
      continue;
    isl::set Left = S.Domain;
    for (const auto &[Writer, Flow] : findSources(M, Id, *S.Target).Writers) {
      if (!StoresSame(M.Statements[Writer])) {
        Left = S.Domain;
        break;
      }
      Left = Left.subtract(Flow.domain());
    }
    if (Left.is_empty())
      drop(S);
  }
  M.compact();
}

/// The reader's value, then those of all statements that use the scalar. A read
/// that could not be forwarded is tried again only when one of these changes.
using Attempt = std::pair<ArrayId, std::vector<ExprRef>>;

Attempt attemptOn(const Model &M, StmtId Reader, ArrayId Scalar) {
  Attempt Result{Scalar, {M.Statements[Reader].Value}};
  for (const Statement &S : M.Statements)
    if (std::ranges::count(S.accesses(), Scalar, &Expr::Id))
      Result.second.push_back(S.Value);
  return Result;
}

/// LLVM hands a cell on from the last iteration, which this one overwrites
/// before the reader. So it is loaded at the start of the body.
bool forwardEarlier(Model &M, StmtId Reader, const ExprRef &Read) {
  const Statement &S = M.Statements[Reader];
  bool IsHandedOn = false;
  for (const Statement &Other : M.Statements)
    if (Other.Target->Id == Read->Id && commonDepth(S, Other) == S.depth()) {
      if (Other.Order <= S.Order || !Other.Value->isPlainCell() ||
          !M.isWritten(Other.Value->Id))
        return false;
      IsHandedOn = true;
    }
  if (!IsHandedOn || S.depth() < 2 || !Read->isPlainCell() ||
      !M.Arrays[Read->Id].isScalar())
    return false;
  Model Trial = M;
  StmtId Load = computeAhead(Trial, Reader, Read, 0);
  if (!forwardRead(Trial, Load, ExprRef(Trial.Statements[Load].Value)))
    return false;
  M = std::move(Trial);
  return true;
}

bool forwardReads(Model &M, std::set<Attempt> &Tried, bool MayAddArrays) {
  bool Changed = false;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    for (const ExprRef &Read : M.Statements[Id].reads())
      if (isOwn(M, Read->Id) && M.Statements.size() < 2 * MostStatements &&
          Tried.insert(attemptOn(M, Id, Read->Id)).second) {
        size_t Before = M.Statements.size();
        Changed |= forwardRead(M, Id, Read) ||
                   (MayAddArrays && forwardEarlier(M, Id, Read));
        if (M.Statements.size() != Before)
          break;
      }
  return Changed;
}

/// The same cells as these counters name, in the order of the user's arrays.
std::vector<Poly> alongArrays(const Model &M, const Statement &Main,
                              const std::vector<Poly> &Counters) {
  std::vector<Poly> Positions = naturalPositions(M, Main);
  std::erase_if(Positions, [&](const Poly &P) {
    return std::ranges::any_of(P.symbols(), [&](Symbol X) {
      return !std::ranges::count(Counters, Poly(X));
    });
  });
  return Positions.size() == Counters.size() ? Positions : Counters;
}

void expand(Model &M, ArrayId Scalar) {
  std::vector<StmtId> Users;
  std::map<StmtId, std::vector<isl::map>> Flows;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    std::vector<ExprRef> Reads = M.Statements[Id].reads();
    auto Read = std::ranges::find(Reads, Scalar, &Expr::Id);
    if (Read != Reads.end())
      for (const auto &[Writer, Flow] : findSources(M, Id, **Read).Writers)
        Flows[Writer].push_back(Flow);
    if (Read != Reads.end() || M.Statements[Id].Target->Id == Scalar)
      Users.push_back(Id);
  }
  unsigned Common = M.depth();
  for (StmtId Id : Users) {
    Statement &S = M.Statements[Id];
    Common = std::min(Common, commonDepth(M.Statements[Users[0]], S));
    // Of a value that is used after the loops, only the last is needed.
    if (S.Target->Id == Scalar && !S.hasEffects() && Flows[Id].size() <= 1) {
      isl::set Read = Flows[Id].empty() ? isl::set::empty(S.Domain.space())
                                        : simplified(Flows[Id][0].range());
      if (Read.is_empty() ||
          (Flows[Id][0].domain_tuple_dim() == 0 && Read.n_basic_set() == 1 &&
           !Read.involves_locals()))
        S.Domain = Read;
    }
  }
  std::vector<Poly> Subscripts;
  for (unsigned D = 0; D < Common; ++D)
    if (std::ranges::all_of(Flows, [&](const auto &Entry) {
          return std::ranges::all_of(Entry.second, [&](const isl::map &Flow) {
            return distanceOf(Flow, counter(D), counter(D)).isZero();
          });
        }))
      Subscripts.emplace_back(counter(D));
  StmtId Deepest = std::ranges::max(
      Users, {}, [&](StmtId Id) { return M.Statements[Id].depth(); });
  Subscripts = alongArrays(M, M.Statements[Deepest], Subscripts);
  M.Arrays[Scalar].Strides.resize(Subscripts.size());
  for (StmtId Id : Users) {
    Statement &S = M.Statements[Id];
    Rewriter([&](const ExprRef &, const ExprRef &E) {
      return E->Kind == Expr::Cell && E->Id == Scalar
                 ? makeCell(Scalar, E->Type, Subscripts, S.Domain)
                 : E;
    })(S);
  }
}

void expandFrom(Model &M, ArrayId First) {
  for (ArrayId A = First; A < M.Arrays.size(); ++A)
    if (M.Arrays[A].isScalar() && M.isWritten(A))
      expand(M, A);
  M.compact();
}

Model takeSteps(Model M, bool MayAddArrays) {
  if (MayAddArrays) {
    countFromStarts(M);
    ownVariables(M);
    postponePivotColumns(M);
  }
  privatiseLocals(M);
  removeUnread(M);
  do {
    for (ArrayId A = 0; A < M.Arrays.size(); ++A)
      if (M.Arrays[A].isScalar() && M.isWritten(A))
        mapOntoCell(M, A);
    std::set<Attempt> Tried;
    for (unsigned Round = 0;
         Round < MostRounds && forwardReads(M, Tried, MayAddArrays); ++Round)
      removeUnread(M);
  } while (MayAddArrays && sinkResults(M));
  removeRepeatedStores(M);
  if (MayAddArrays) {
    splitHandovers(M);
    splitReductions(M);
    splitOffTerms(M);
  }
  if (M.Statements.size() > MostStatements)
    throw Refusal{Why::TooLarge, "more than " + std::to_string(MostStatements) +
                                     " statements"};
  expandFrom(M, 0);
  if (MayAddArrays) {
    ArrayId FirstNew = M.Arrays.size();
    splitAtChains(M);
    expandFrom(M, FirstNew);
    privatiseRows(M);
  }
  guessNeighbours(M);
  if (M.Statements.empty())
    throw Refusal{Why::NoEffect};
  for (Statement &S : M.Statements)
    S.Pinned = rankOf(constraintsOf(hullOf(S.Domain.affine_hull())));
  return M;
}

} // namespace

Model normalise(Model M) { return takeSteps(std::move(M), true); }

Model normaliseScalars(Model M) { return takeSteps(std::move(M), false); }

} // namespace facet
