#include "depend/Dataflow.h"

#include <algorithm>
#include <climits>

namespace facet {
namespace {

/// Sink is { Reader[j] -> A[e] }, and Time the readers' timestamps.
Sources traceBack(const Model &M, ArrayId A, const isl::map &Sink,
                  isl::union_map Time) {
  isl::union_map Must = isl::union_map::empty(Sink.ctx()), May = Must;
  for (const Statement &S : M.Statements) {
    if (S.Target->Id != A)
      continue;
    isl::union_map &Writes = S.Target->isPlainCell() ? Must : May;
    Writes = Writes.unite(S.Target->Cells.intersect_domain(S.Domain));
    Time = Time.unite(toMap(S.timestamp(M.depth()), S.Domain.space()));
  }
  Sources Result;
  if (Must.is_empty() && May.is_empty())
    return Result;
  isl::union_access_info(Sink)
      .set_must_source(Must)
      .set_may_source(May)
      .set_schedule_map(Time)
      .compute_flow()
      .may_dependence()
      .foreach_map([&](const isl::map &Flow) {
        if (!Flow.is_empty())
          Result.Writers[std::stoul(Flow.domain_tuple_id().name().substr(1))] =
              simplified(Flow.reverse());
      });
  return Result;
}

} // namespace

bool Sources::operator==(const Sources &Other) const {
  return std::ranges::equal(
      Writers, Other.Writers, [](const auto &A, const auto &B) {
        return A.first == B.first && A.second.is_equal(B.second);
      });
}

Sources findSources(const Model &M, StmtId Reader, const Expr &Read) {
  const Statement &S = M.Statements[Reader];
  return traceBack(M, Read.Id, Read.Cells.intersect_domain(S.Domain),
                   toMap(S.timestamp(M.depth()), S.Domain.space()));
}

Sources findLastWriters(const Model &M, ArrayId A) {
  isl::set Cells =
      universe(M.Context.ctx(), arrayName(A), M.Arrays[A].Strides.size());
  std::vector<Poly> AfterAll(2 * M.depth() + 1, INT_MAX);
  return traceBack(M, A, Cells.identity(), toMap(AfterAll, Cells.space()));
}

} // namespace facet
