// Finds every ordered pair of conflicting instances. Keeping all of them in
// order is the same as keeping the exact dataflow and each cell's last writer,
// and needs no lexicographic optimum, so it stays cheap on deep nests.

#include "analysis/Dependences.h"

#include <algorithm>

namespace facet {
namespace {

/// { S[i] -> A[e] } for each array that a statement reads.
using Footprint = std::map<ArrayId, isl::map>;

Footprint readsOf(const Model &M, const Statement &S) {
  Footprint Reads;
  for (const ExprRef &Read : S.reads()) {
    if (!M.isWritten(Read->Id))
      continue;
    // The cases of clamped subscripts multiply, and their hull is nearly as
    // tight.
    isl::map Cells = Read->Cells;
    if (!Read->Operands.empty() && Cells.n_basic_map() > 1)
      Cells = hullOf(Cells.intersect_domain(S.Domain).wrap()).unwrap();
    auto [It, IsNew] = Reads.try_emplace(Read->Id, Cells);
    if (!IsNew)
      It->second = It->second.unite(Cells);
  }
  for (auto &Entry : Reads)
    Entry.second = simplified(Entry.second);
  return Reads;
}

/// The pairs { A[i] -> B[j] } of Pairs in which A[i] runs first.
isl::map inSourceOrder(isl::map Pairs, const Statement &A, const Statement &B) {
  isl::map Result = isl::map::empty(Pairs.space());
  unsigned Common = commonDepth(A, B);
  for (unsigned D = 0; D < Common; ++D) {
    Result = Result.unite(
        callIsl(isl_map_order_lt, Pairs, isl_dim_in, D, isl_dim_out, D));
    Pairs = callIsl(isl_map_equate, Pairs, isl_dim_in, D, isl_dim_out, D);
  }
  return A.Order[Common] < B.Order[Common] ? Result.unite(Pairs) : Result;
}

} // namespace

Dependences findDependences(const Model &M) {
  std::vector<Footprint> Reads;
  std::vector<std::vector<ExprRef>> Cells;
  for (const Statement &S : M.Statements) {
    Reads.push_back(readsOf(M, S));
    Cells.push_back(S.reads());
  }

  // Planes of one array, and the borders of a grid, have no cell in common.
  std::map<StmtId, isl::set> Stored;
  auto StoredBy = [&](StmtId Id) -> const isl::set & {
    const Statement &S = M.Statements[Id];
    isl::set &All = Stored[Id];
    return All.is_null() ? All = S.Domain.apply(S.Target->Cells) : All;
  };

  Dependences Result;
  for (StmtId From = 0; From < M.Statements.size(); ++From)
    for (StmtId To = 0; To < M.Statements.size(); ++To) {
      const Statement &A = M.Statements[From], &B = M.Statements[To];
      isl::map Pairs;
      auto Meet = [&](const isl::map &First, const isl::map &Second) {
        isl::map More = First.apply_range(Second.reverse());
        Pairs = Pairs.is_null() ? More : Pairs.unite(More);
      };
      auto Reaches = [&](StmtId Reader, const Expr &Target) {
        return std::ranges::any_of(Cells[Reader], [&](const ExprRef &E) {
          return mayShareCells(M, *E, Target);
        });
      };
      if (mayShareCells(M, *A.Target, *B.Target) &&
          (From == To || !StoredBy(From).is_disjoint(StoredBy(To))))
        Meet(A.Target->Cells, B.Target->Cells);
      if (Reaches(To, *A.Target))
        Meet(A.Target->Cells, Reads[To].at(A.Target->Id));
      if (Reaches(From, *B.Target))
        Meet(Reads[From].at(B.Target->Id), B.Target->Cells);
      if (Pairs.is_null())
        continue;
      Pairs = simplified(Pairs).intersect_domain(A.Domain).intersect_range(
          B.Domain);
      Pairs = inSourceOrder(Pairs, A, B);
      if (!Pairs.is_empty())
        Result.push_back({From, To, simplified(Pairs)});
    }
  return Result;
}

} // namespace facet
