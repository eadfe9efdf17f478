// Lattices and stencils list their neighbours in constant tables. A short loop
// over such a table is unrolled, so that its subscripts are no longer data:
//
//   for q < 9: f[y + dy[q]][x + dx[q]]   =>   f[y][x], f[y][x + 1], ...

#include "canonicalise/Evolution.h"
#include "canonicalise/Passes.h"
#include "canonicalise/Unroll.h"
#include "detect/Instructions.h"
#include "detect/Span.h"

#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

/// A cube's neighbours, and its centre.
constexpr unsigned MostDirections = 27, MostInstructions = 3000;

bool isTable(const Value *Array) {
  const auto *Table = dyn_cast<GlobalVariable>(Array);
  return Table && Table->isConstant() && Table->hasDefinitiveInitializer();
}

/// The loads from constant tables that the loop's addresses are computed from.
SmallVector<LoadInst *> offsetsOf(const Loop &L) {
  SmallSetVector<Value *, 32> Parts;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Value *Address = getLoadStorePointerOperand(&I))
        Parts.insert(Address);
  SmallVector<LoadInst *> Found;
  for (unsigned N = 0; N < Parts.size(); ++N) {
    auto *I = dyn_cast<Instruction>(Parts[N]);
    if (!I || !L.contains(I) || !I->getType()->isIntOrPtrTy())
      continue;
    if (!isa<LoadInst>(I))
      Parts.insert_range(I->operand_values());
    else if (isTable(arrayOf(*I)))
      Found.push_back(cast<LoadInst>(I));
  }
  return Found;
}

/// Its trips, if it walks through such a table from a fixed start; else 0.
unsigned directionsOf(const Loop &L, Clone &C) {
  if (!L.isInnermost() || L.isOutermost() || !L.getExitingBlock() ||
      L.getExitingBlock() != L.getLoopLatch() || !mayRepeat(L, C))
    return 0;
  LazyEvolution Evolution(C);
  auto Walks = [&](LoadInst *Load) {
    ScalarEvolution &Forms = Evolution();
    const auto *Place = dyn_cast<SCEVAddRecExpr>(
        Forms.removePointerBase(Forms.getSCEV(Load->getPointerOperand())));
    return Place && Place->getLoop() == &L &&
           all_of(Place->operands(), IsaPred<SCEVConstant>);
  };
  return any_of(offsetsOf(L), Walks) ? Evolution().getSmallConstantTripCount(&L)
                                     : 0;
}

bool unrollNext(Clone &C) {
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    unsigned Trips = directionsOf(*L, C);
    if (Trips < 2 || Trips > MostDirections)
      continue;
    size_t Size = C.function().getInstructionCount();
    for (BasicBlock *Block : L->blocks())
      Size += Trips * Block->size();
    if (Size > MostInstructions)
      continue;
    unrollInFull(*L, Trips, C);
    C.refresh();
    return true;
  }
  return false;
}

} // namespace

void unrollDirections(Clone &C) {
  while (unrollNext(C)) {
    foldIntegers(Spans(C).Blocks);
    for (BasicBlock &Block : C.function()) {
      for (Instruction &I : make_early_inc_range(Block))
        if (isa<LoadInst>(I) && I.use_empty() && isTable(arrayOf(I)))
          I.eraseFromParent();
      ConstantFoldTerminator(&Block);
    }
    C.refresh();
  }
}

} // namespace facet
