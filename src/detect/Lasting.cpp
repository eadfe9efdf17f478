// LLVM loads an array's address again after whatever might have changed it: a
// store of bytes, a fill, or a call of libm, for errno. A nest that is passed
// both values would take them for two arrays, and find that they overlap.

#include "detect/Lasting.h"

#include "detect/Instructions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostBlocksBack = 80;

/// Whether a write that may touch the pointer is surely meant for other things.
bool isUnlikelyToChange(const LoadInst &Load, const Instruction &Write) {
  if (!Load.getType()->isPointerTy() || Write.isVolatile() || Write.isAtomic())
    return false;
  const Value *To = nullptr;
  if (const auto *Fill = dyn_cast<MemSetInst>(&Write))
    To = Fill->getRawDest();
  else if (const auto *Call = dyn_cast<CallInst>(&Write))
    return classify(*Call) == CallKind::SetsErrno;
  else if (isa<StoreInst>(Write) &&
           (getLoadStoreType(&Write)->isFloatingPointTy() ||
            bytesOf(Write) < bytesOf(Load)))
    To = getLoadStorePointerOperand(&Write);
  return To && getUnderlyingObject(To) !=
                   getUnderlyingObject(Load.getPointerOperand());
}

} // namespace

Lasting lastingOf(LoadInst &Load, const Region &R, AAResults &Aliases) {
  if (!Load.isSimple() || Load.getPointerAddressSpace() != 0)
    return Lasting::No;
  MemoryLocation Place = MemoryLocation::get(&Load);
  Lasting How = Lasting::Surely;
  SmallSetVector<BasicBlock *, 16> Between;
  for (BasicBlock *Before : predecessors(R.entry()))
    if (!R.loopsBackFrom(Before))
      Between.insert(Before);
  for (unsigned N = 0; N < Between.size(); ++N) {
    BasicBlock *Block = Between[N];
    bool IsOwn = Block == Load.getParent();
    if (N == MostBlocksBack)
      return Lasting::No;
    for (Instruction &I :
         make_range(IsOwn ? Load.getIterator() : Block->begin(), Block->end()))
      if (I.mayWriteToMemory() && isModSet(Aliases.getModRefInfo(&I, Place))) {
        if (!isUnlikelyToChange(Load, I))
          return Lasting::No;
        How = Lasting::Likely;
      }
    if (!IsOwn)
      Between.insert_range(predecessors(Block));
  }
  return How;
}

} // namespace facet
