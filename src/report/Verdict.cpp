#include "report/Verdict.h"

#include "detect/Region.h"
#include "report/Advice.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *PassName = "facet";

/// LLVM copies a nest for the sizes at which parts of it are empty. The copy
/// with the most of the source's stores is the one that matters. Among equals,
/// a success says most, then a real obstacle, then a lack of gain.
std::pair<size_t, size_t> weightOf(const Verdict &V) {
  std::set<unsigned> Lines;
  for (const BasicBlock *Block : V.Nest->blocks())
    for (const Instruction &I : *Block)
      if (I.mayWriteToMemory() && I.getDebugLoc() && I.getDebugLoc().getLine())
        Lines.insert(I.getDebugLoc().getLine());
  return {Lines.size(), V.Refused
                            ? V.Refused->kind() != RefusalKind::Unprofitable
                            : 2 + V.Steps.size()};
}

} // namespace

std::string Verdict::message() const {
  if (Refused)
    return "not optimised: " +
           explainIn(languageOf(*Nest->getHeader()->getModule()), *Refused);
  return "optimised: " + join(Steps, ", ") +
         (Conditions.empty() ? "" : "; runs when ") +
         join(Conditions, ", and ");
}

std::vector<const Verdict *> chooseVerdicts(const std::vector<Verdict> &All) {
  MapVector<std::tuple<const void *, unsigned, unsigned>, const Verdict *>
      Chosen;
  std::vector<const Verdict *> Result;
  for (const Verdict &V : All) {
    if (V.Refused && V.Refused->kind() == RefusalKind::Bug) {
      Result.push_back(&V);
      continue;
    }
    DebugLoc Place = placeOf(*V.Nest);
    const Verdict *&Best =
        Place ? Chosen[{Place->getFile(), Place.getLine(), Place.getCol()}]
              : Chosen[{V.Nest, 0, 0}];
    if (!Best || weightOf(V) > weightOf(*Best))
      Best = &V;
  }
  auto InOrder = Chosen.takeVector();
  stable_sort(InOrder, [](const auto &A, const auto &B) {
    return std::get<1>(A.first) < std::get<1>(B.first);
  });
  append_range(Result, make_second_range(InOrder));
  return Result;
}

void emitRemark(const Verdict &V, OptimizationRemarkEmitter &Remarks) {
  if (V.Refused)
    Remarks.emit([&] {
      return OptimizationRemarkMissed(PassName, V.Refused->name(),
                                      placeOf(*V.Nest), V.Nest->getHeader())
             << V.message();
    });
  else
    Remarks.emit([&] {
      return OptimizationRemark(PassName, "Optimised", placeOf(*V.Nest),
                                V.Nest->getHeader())
             << V.message();
    });
  Remarks.emit([&] {
    return OptimizationRemarkAnalysis(PassName, "Analysis", placeOf(*V.Nest),
                                      V.Nest->getHeader())
           << (V.Refused ? std::string("the reason is ") + V.Refused->name() +
                               "; see facet explain " + V.Refused->name()
                         : join(V.Estimates, "; "));
  });
}

void remarkNoGang(const llvm::Loop &L, const Refusal &Refused,
                  OptimizationRemarkEmitter &Remarks) {
  Remarks.emit([&] {
    return OptimizationRemarkAnalysis(PassName, "NoGang", placeOf(L),
                                      L.getHeader())
           << "its iterations do not run side by side, as " +
                  explainIn(languageOf(*L.getHeader()->getModule()), Refused);
  });
}

} // namespace facet
