#include "analysis/Dataflow.h"

#include <isl/flow.h>

#include <algorithm>
#include <memory>

namespace facet {
namespace {

/// In isl's code: twice the loops that both share, plus one if the first comes
/// earlier in the text.
int levelBefore(void *First, void *Second) {
  const auto &A = *static_cast<const Statement *>(First),
             &B = *static_cast<const Statement *>(Second);
  unsigned Common = commonDepth(A, B);
  return 2 * Common + (A.Order[Common] < B.Order[Common]);
}

/// Sink is { Reader[j] -> A[e] }. isl's lower interface takes the source's
/// order as it is, and so needs no timestamps, which would triple the
/// dimensions.
Sources traceBack(const Model &M, ArrayId A, const Expr *Near, isl::map Sink,
                  const Statement &Reader) {
  std::vector<std::pair<const Statement *, isl::map>> Writes;
  for (const Statement &S : M.Statements)
    if (S.Target->Id == A && (!Near || mayShareCells(M, *S.Target, *Near))) {
      Writes.emplace_back(&S, S.Target->Cells.intersect_domain(S.Domain));
      Sink = callIsl(isl_map_align_params, Sink, Writes.back().second.space());
    }
  if (Writes.empty())
    return {};
  isl_access_info *Question =
      isl_access_info_alloc(Sink.copy(), const_cast<Statement *>(&Reader),
                            levelBefore, Writes.size());
  for (const auto &[S, Cells] : Writes)
    Question = isl_access_info_add_source(
        Question,
        isl_map_align_params(Cells.copy(), isl_map_get_space(Sink.get())),
        S->Target->isPlainCell(), const_cast<Statement *>(S));
  std::unique_ptr<isl_flow, decltype(&isl_flow_free)> Answer(
      isl_access_info_compute_flow(Question), isl_flow_free);

  using Flows = std::vector<std::pair<const Statement *, isl::map>>;
  Flows Found;
  auto Keep = [](isl_map *Pairs, int, void *Writer, void *Into) {
    if (!Pairs)
      return isl_stat_error;
    static_cast<Flows *>(Into)->emplace_back(
        static_cast<const Statement *>(Writer), isl::manage(Pairs));
    return isl_stat_ok;
  };
  if (!Answer || isl_flow_foreach(Answer.get(), Keep, &Found) != isl_stat_ok)
    isl::exception::throw_last_error(Sink.ctx());
  Sources Result;
  for (const auto &[Writer, Pairs] : Found) {
    if (Pairs.is_empty())
      continue;
    auto [It, IsNew] = Result.Writers.try_emplace(Writer - M.Statements.data(),
                                                  Pairs.reverse());
    It->second =
        simplified(IsNew ? It->second : It->second.unite(Pairs.reverse()));
  }
  return Result;
}

/// The commonest case needs no search: the last store before the read, in the
/// text, sets its cell in the same iteration.
std::optional<Sources> justWritten(const Model &M, const Statement &Reader,
                                   const Expr &Read) {
  const Statement *Last = nullptr;
  unsigned Shared = 0;
  for (const Statement &S : M.Statements)
    if (S.Target->Id == Read.Id) {
      Shared = std::max(Shared, commonDepth(S, Reader));
      if (S.Order < Reader.Order && (!Last || Last->Order < S.Order))
        Last = &S;
    }
  if (!Last || Last->depth() != Shared ||
      commonDepth(*Last, Reader) != Shared || !Read.isPlainCell() ||
      !Last->Target->isPlainCell() || !isSameCell(*Last->Target, Read))
    return std::nullopt;
  StmtId Writer = Last - M.Statements.data();
  isl::map Flow =
      toMap(firstCounters(Shared), Reader.Domain.space(), statementName(Writer))
          .intersect_domain(Reader.Domain);
  if (Flow.is_empty() || !Flow.range().is_subset(Last->Domain))
    return std::nullopt;
  return Sources{{{Writer, Flow}}};
}

} // namespace

bool Sources::operator==(const Sources &Other) const {
  return std::ranges::equal(
      Writers, Other.Writers, [](const auto &A, const auto &B) {
        return A.first == B.first && A.second.is_equal(B.second);
      });
}

bool Sources::feed(isl::set Readers) const {
  for (const auto &[Writer, Flow] : Writers)
    Readers = without(Readers, Flow.domain());
  return Readers.is_empty();
}

isl::map touchesOf(const Statement &Writer, const Statement &Other,
                   const Expr &Access, unsigned Depth) {
  return sharingOuter(
      Writer.Target->Cells.intersect_domain(Writer.Domain)
          .apply_range(Access.Cells.intersect_domain(Other.Domain).reverse()),
      Depth);
}

Sources findSources(const Model &M, StmtId Reader, const Expr &Read) {
  const Statement &S = M.Statements[Reader];
  if (std::optional<Sources> Near = justWritten(M, S, Read))
    return std::move(*Near);
  return traceBack(M, Read.Id, &Read, Read.Cells.intersect_domain(S.Domain), S);
}

Sources findLastWriters(const Model &M, ArrayId A, const Expr *Near) {
  isl::set Cells =
      universe(M.Context.ctx(), arrayName(A), M.Arrays[A].Strides.size());
  return traceBack(M, A, Near, Cells.identity(), Statement{.Order = {~0U}});
}

} // namespace facet
