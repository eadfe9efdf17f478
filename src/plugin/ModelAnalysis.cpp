#include "facet/ModelAnalysis.h"

#include "plugin/Finder.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether two iterations of the loop at this depth touch a common cell, one of
/// them to write it.
bool carries(ArrayRef<const Scop::Statement *> Inside, unsigned Depth) {
  // { [the loops' counters] -> Array[e] }
  isl::union_map Reads = isl::union_map::empty(Inside[0]->Domain.ctx()),
                 Writes = Reads;
  for (const Scop::Statement *S : Inside)
    for (const Scop::Access &A : S->Accesses) {
      isl::union_map &Into = A.Kind == Scop::Access::Read ? Reads : Writes;
      Into = Into.unite(A.Cells.intersect_domain(S->Domain).apply_domain(
          toMap(firstCounters(Depth + 1), S->Domain.space())));
    }
  return !Writes.apply_range(Reads.unite(Writes).reverse())
              .every_map([&](isl::map Pairs) {
                Pairs = sharingOuter(Pairs, Depth);
                return Pairs.is_subset(callIsl(isl_map_equate, Pairs,
                                               isl_dim_in, Depth, isl_dim_out,
                                               Depth));
              });
}

bool isParallel(const Loop &L, const Region &R, const Description &D) {
  auto IsInRegion = [&](const Loop *Each) {
    return Each && all_of(Each->blocks(),
                          [&](BasicBlock *B) { return R.Blocks.contains(B); });
  };
  if (!IsInRegion(&L))
    return false;
  unsigned Depth = 0;
  for (const Loop *Outer = L.getParentLoop(); IsInRegion(Outer);
       Outer = Outer->getParentLoop())
    ++Depth;
  SmallVector<const Scop::Statement *> Inside;
  for (auto [S, Block] : zip(D.Model.Statements, D.Blocks))
    if (L.contains(Block))
      Inside.push_back(&S);
  // A loop that ends on data lies within one statement, and has no counter.
  return !Inside.empty() && all_of(Inside, [&](const Scop::Statement *S) {
    return S->Domain.tuple_dim() > Depth;
  }) && !carries(Inside, Depth);
}

ModelRegion publish(const Region &R, const Description &D,
                    const LoopInfo &Loops) {
  const Scop &S = D.Model;
  ParameterNames Named(S);
  ModelRegion Result{R.entry(), R.exit()};
  for (auto [Each, Block] : zip(S.Statements, D.Blocks)) {
    ModelStatement &Out = Result.Statements.emplace_back(ModelStatement{
        isl_set_get_tuple_name(Each.Domain.get()), Block,
        toString(Named(Each.Domain)), toString(Named(scheduleOf(Each)))});
    for (const Scop::Access &A : Each.Accesses)
      Out.Accesses.push_back({ModelAccess::Kinds(A.Kind),
                              A.Cells.range_tuple_id().name(),
                              toString(Named(A.Cells)), A.IsScalar});
  }
  ScopDependences All = dependencesOf(S);
  Result.Flow = toString(All.Flow);
  Result.Anti = toString(All.Anti);
  Result.Output = toString(All.Output);
  Result.Assumed = toString(Named(S.Assumed));
  Result.Invalid = toString(Named(S.Invalid));
  for (const auto &[One, Other] : S.Apart)
    Result.Apart.emplace_back(isl_set_get_tuple_name(One.get()),
                              isl_set_get_tuple_name(Other.get()));
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (isParallel(*L, R, D))
      Result.ParallelLoops.push_back(L->getHeader());
  return Result;
}

} // namespace

AnalysisKey ModelAnalysis::Key;

FunctionModel ModelAnalysis::run(Function &Fn,
                                 FunctionAnalysisManager &Analyses) {
  FunctionModel Result;
  if (Fn.isDeclaration())
    return Result;
  DenseMap<const BasicBlock *, ModelRegion> ByEntry;
  for (const Finding &F :
       findModels(Fn, Analyses, Options{.ProcessUnprofitable = true},
                  [&](const Finding &, const Region &R, const Description &D) {
                    ByEntry[R.entry()] =
                        publish(R, D, Analyses.getResult<LoopAnalysis>(Fn));
                  }))
    if (!F.Refused)
      Result.Regions.push_back(std::move(ByEntry[F.Entry]));
  return Result;
}

const ModelRegion *FunctionModel::parallelIn(const Loop &L) const {
  for (const ModelRegion &R : Regions)
    if (is_contained(R.ParallelLoops, L.getHeader()))
      return &R;
  return nullptr;
}

} // namespace facet
