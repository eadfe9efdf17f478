// A nest that is inlined many times into one function gets a fast version each
// time. Those that come out the same are compiled once, and share their races.

#include "emit/Repeats.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace facet {
namespace {

struct Generated {
  Function *Code;
  GlobalVariable *Races;
  /// Profiles must still tell different nests apart.
  unsigned Line, Size;
};

bool isRepeat(const Generated &Later, const Generated &First) {
  if (Later.Line != First.Line || Later.Size != First.Size ||
      !Later.Races != !First.Races)
    return false;
  SmallVector<Use *> Uses;
  if (Later.Races)
    append_range(Uses, make_pointer_range(Later.Races->uses()));
  for (Use *U : Uses)
    U->set(First.Races);
  GlobalNumberState Numbers;
  if (FunctionComparator(Later.Code, First.Code, &Numbers).compare() == 0)
    return true;
  for (Use *U : Uses)
    U->set(Later.Races);
  return false;
}

} // namespace

void mergeRepeats(SmallVector<Replacement, 0> Installed) {
  std::vector<Generated> All, Kept;
  for (const Replacement &R : Installed)
    for (const Variant &V : R.Variants)
      if (Function *Code = &V.Copy->function(); V.Fast.Functions.size() == 1)
        All.push_back({Code, V.Fast.Races, R.Place ? R.Place.getLine() : 0,
                       Code->getInstructionCount()});
  Installed.clear();
  for (const Generated &Later : All) {
    auto First =
        find_if(Kept, [&](const Generated &G) { return isRepeat(Later, G); });
    if (First == Kept.end()) {
      Kept.push_back(Later);
      continue;
    }
    Later.Code->replaceAllUsesWith(First->Code);
    Later.Code->eraseFromParent();
    if (Later.Races)
      Later.Races->eraseFromParent();
  }
}

} // namespace facet
