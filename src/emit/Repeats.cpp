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
  SmallVector<GlobalVariable *, 2> State;
  /// Profiles must still tell different nests apart.
  unsigned Line, Size;
};

bool isRepeat(const Generated &Later, const Generated &First) {
  if (Later.Line != First.Line || Later.Size != First.Size ||
      Later.State.size() != First.State.size())
    return false;
  SmallVector<std::pair<Use *, GlobalVariable *>> Uses;
  for (auto [Own, Shared] : zip(Later.State, First.State))
    for (Use &U : make_early_inc_range(Own->uses())) {
      Uses.emplace_back(&U, Own);
      U.set(Shared);
    }
  GlobalNumberState Numbers;
  if (FunctionComparator(Later.Code, First.Code, &Numbers).compare() == 0)
    return true;
  for (auto [U, Own] : Uses)
    U->set(Own);
  return false;
}

} // namespace

void mergeRepeats(SmallVector<Replacement, 0> Installed) {
  std::vector<Generated> All, Kept;
  for (const Replacement &R : Installed)
    for (const Variant &V : R.Variants)
      if (Function *Code = &V.Copy->function(); V.Fast.Functions.size() == 1)
        All.push_back({Code, V.Fast.State, R.Place ? R.Place.getLine() : 0,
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
    for (GlobalVariable *Own : Later.State)
      Own->eraseFromParent();
  }
}

} // namespace facet
