#include "canonicalise/Canonicalise.h"

#include "canonicalise/Passes.h"

#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace facet {
namespace {

void lowerSwitches(Clone &C) {
  Function &Fn = C.function();
  if (any_of(Fn, [](BasicBlock &B) {
        return isa<SwitchInst>(B.getTerminator());
      })) {
    LowerSwitchPass().run(Fn, C.analyses());
    C.analyses().clear(Fn, Fn.getName());
  }
  C.refresh();
}

} // namespace

void canonicalise(Clone &C, const Options &Opts, ArrayRef<Value *> Fixed) {
  lowerSwitches(C);
  if (C.Purpose == Clone::ToDescribe) {
    specialise(C, Opts, Fixed);
    reloadRows(C);
    expandFills(C);
    return;
  }
  splitPairs(C);
  unrollPeriods(C);
  specialise(C, Opts);
  reloadRows(C);
  expandFills(C);
  flattenBranches(C, Opts);
}

} // namespace facet
