#include "polly/Source.h"

#include "canonicalise/Canonicalise.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {

Source::Source(const Region &R, FunctionAnalysisManager &Analyses,
               const Options &Opts, const InstructionSet &Fixed, isl::ctx Ctx)
    : R(R), C(R, Analyses, ToDescribe),
      L(prepared(Opts, Fixed), Opts, Table, Ctx) {
  for (BasicBlock *Block : R.Blocks) {
    Originals.try_emplace(C.copyOf(Block), Block);
    for (Instruction &I : *Block) {
      Value *Copy = C.copyOf(&I);
      if (!Copy)
        continue;
      Originals.try_emplace(Copy, &I);
      if (!isa<LoadInst>(I) || accessesOf(I).empty())
        continue;
      if (Opts.InvariantLoadHoisting && canMove(I))
        Invariant.insert(&I);
      else if (C.isInvariant(Copy))
        Misjudged.insert(&I);
    }
  }
}

Clone &Source::prepared(const Options &Opts, const InstructionSet &Fixed) {
  SmallVector<Value *> Copies;
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      if (isa<LoadInst>(I)) {
        Loads[&I] = C.copyOf(&I);
        if (Fixed.contains(&I))
          Copies.push_back(C.copyOf(&I));
      }
  prepareToDescribe(C, Opts, Copies);
  return C;
}

/// Whether it always loads one cell, which the region does not write, under a
/// condition that the parameters decide.
bool Source::canMove(const Instruction &Load) {
  Instruction *Copy = accessesOf(Load)[0];
  if (!C.isInvariant(getLoadStorePointerOperand(Copy)) ||
      (L.Branches.around(Copy->getParent()) &&
       !isSafeToSpeculativelyExecute(&Load)))
    return false;
  auto AllCells = [&](Instruction *Access) {
    return L.Blocks.find(Access->getParent())
        ->Iterations.apply(L.Placed.at(Access).Cells);
  };
  isl::set Cell = AllCells(Copy);
  return none_of(L.Accesses[L.Placed.at(Copy).Array], [&](Instruction *Other) {
    return isa<StoreInst>(Other) && !AllCells(Other).is_disjoint(Cell);
  });
}

SmallVector<Instruction *, 2> Source::accessesOf(const Instruction &I) const {
  auto *Copy = dyn_cast_or_null<Instruction>(
      isa<LoadInst>(I) ? static_cast<Value *>(Loads.lookup(&I)) : C.copyOf(&I));
  if (!Copy || !L.Placed.contains(Copy) || isa<PHINode>(I))
    return {};
  if (isa<MemTransferInst>(I))
    return {cast<Instruction>(Copy->getOperand(0)), Copy};
  return {Copy};
}

isl::map Source::cellsOf(const Instruction &Access, unsigned Depth) {
  isl::map Cells = L.Placed.at(&Access).Cells;
  const Domains::Block &Block = *L.Blocks.find(Access.getParent());
  unsigned Inner = Cells.domain_tuple_dim() - Depth;
  if (Inner || L.Branches.around(Block.Source))
    Cells = Cells.intersect_domain(Block.Iterations);
  return simplified(
      callIsl(isl_map_project_out, Cells, isl_dim_in, Depth, Inner));
}

bool Source::isInvariantLoad(const Value *V) const {
  return isa<LoadInst>(V) && Invariant.contains(cast<LoadInst>(V));
}

bool Source::isDerived(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !R.Blocks.contains(const_cast<BasicBlock *>(I->getParent())))
    return !isa<Argument, Instruction>(V) || V->getType()->isIntOrPtrTy();
  if (!I->getType()->isIntOrPtrTy() || I->mayReadOrWriteMemory())
    return isInvariantLoad(I);
  Value *Copy = C.copyOf(I);
  if (!Copy || C.isInvariant(Copy))
    return true;
  if (L.Branches.around(cast<Instruction>(Copy)->getParent()))
    return false;
  if (I->getType()->isIntegerTy(1))
    return L.Values.isAffine(Copy, true);
  Form F = L.Values.formOf(Copy);
  return !L.Values.hasData(F.Value) && (F.Base || I->getType()->isIntegerTy());
}

Value *Source::originalOf(Value *V) const {
  Value *Outside = isa<BasicBlock>(V) ? nullptr : C.originalOf(V);
  return Outside ? Outside : Originals.lookup(V);
}

} // namespace facet
