#include "report/Verdict.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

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
  for (const Verdict *V : make_second_range(Chosen))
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
