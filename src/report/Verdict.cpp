#include "report/Verdict.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *PassName = "facet";

/// A success says most, then a real obstacle, then a lack of gain.
int weightOf(const Verdict &V) {
  if (!V.Refused)
    return 2 + V.Steps.size();
  return V.Refused->kind() != RefusalKind::Unprofitable;
}

} // namespace

void emitRemarks(const std::vector<Verdict> &Verdicts,
                 OptimizationRemarkEmitter &Remarks) {
  MapVector<std::tuple<const void *, unsigned, unsigned>, const Verdict *>
      Chosen;
  for (const Verdict &V : Verdicts) {
    const Verdict *&Best =
        V.Place
            ? Chosen[{V.Place->getFile(), V.Place.getLine(), V.Place.getCol()}]
            : Chosen[{V.Header, 0, 0}];
    if (!Best || weightOf(V) > weightOf(*Best))
      Best = &V;
  }
  SmallVector<const Verdict *> InOrder(make_second_range(Chosen));
  stable_sort(InOrder, [](const Verdict *A, const Verdict *B) {
    return (A->Place ? A->Place.getLine() : 0) <
           (B->Place ? B->Place.getLine() : 0);
  });
  for (const Verdict *V : InOrder)
    if (V->Refused)
      Remarks.emit([&] {
        return OptimizationRemarkMissed(PassName, V->Refused->name(), V->Place,
                                        V->Header)
               << "not optimised: " << V->Refused->explain();
      });
    else
      Remarks.emit([&] {
        return OptimizationRemark(PassName, "Optimised", V->Place, V->Header)
               << "optimised: " << join(V->Steps, ", ");
      });
}

} // namespace facet
