// Numerical libraries keep sizes in their arrays of reals, and check them:
//
//   if (steps > (int)table[0]) fail();
//
// A gang's guard must make that test ahead of the source, where a conversion
// might raise a flag. So the number is taken from the bits of the cell. The
// original runs unless it is whole and positive, which converts without one.

#include "canonicalise/Passes.h"
#include "detect/Span.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

bool isLoadedSize(const Value *V) {
  const auto *Size = dyn_cast<FPToSIInst>(V);
  return Size && isa<LoadInst>(Size->getOperand(0)) &&
         (Size->getSrcTy()->isFloatTy() || Size->getSrcTy()->isDoubleTy()) &&
         Size->getType()->getIntegerBitWidth() >= 32;
}

void decode(FPToSIInst &Size, Clone &C) {
  constexpr unsigned MostPlaces = 30;
  auto *Load = cast<LoadInst>(Size.getOperand(0));
  const fltSemantics &Format = Load->getType()->getFltSemantics();
  unsigned Fraction = APFloat::semanticsPrecision(Format) - 1;
  IRBuilder<> B(Load);
  LoadInst *Cell =
      B.CreateAlignedLoad(B.getIntNTy(Load->getType()->getScalarSizeInBits()),
                          Load->getPointerOperand(), Load->getAlign());
  Cell->setAAMetadata(Load->getAAMetadata());
  B.SetInsertPoint(&Size);
  // The sign counts as the exponent's highest bit.
  Value *Bits = B.CreateZExt(Cell, B.getInt64Ty()),
        *Exponent =
            B.CreateSub(B.CreateLShr(Bits, Fraction),
                        B.getInt64(APFloat::semanticsMaxExponent(Format))),
        *Places = B.CreateAnd(Exponent, 63),
        *Digits = B.CreateShl(Bits, 63 - Fraction),
        *Whole = B.CreateLShr(B.CreateOr(Digits, minIntN(64)),
                              B.CreateSub(B.getInt64(63), Places)),
        *Rest = B.CreateShl(B.CreateShl(Digits, 1), Places);
  Size.replaceAllUsesWith(B.CreateZExtOrTrunc(Whole, Size.getType()));
  Value *IsOutOfRange = B.CreateICmpUGT(Exponent, B.getInt64(MostPlaces));
  SplitBlockAndInsertIfThen(B.CreateOr(IsOutOfRange, B.CreateIsNotNull(Rest)),
                            Size.getIterator(), false, nullptr, nullptr,
                            nullptr, C.fail());
  RecursivelyDeleteTriviallyDeadInstructions(&Size);
}

} // namespace

void decodeWholeReals(Clone &C) {
  SetVector<Value *> Tested;
  for (BasicBlock &Block : C.function())
    if (C.Loops.getLoopFor(&Block) &&
        any_of(successors(&Block),
               [&](const BasicBlock *To) { return isSideExit(C, To); }))
      Tested.insert(Block.getTerminator()->getOperand(0));
  for (unsigned N = 0; N < Tested.size(); ++N)
    if (auto *I = dyn_cast<Instruction>(Tested[N]);
        I && I->getType()->isIntegerTy() && !isa<LoadInst>(I))
      Tested.insert_range(I->operand_values());
  SmallVector<Value *> Sizes = filter_to_vector(Tested, isLoadedSize);
  for (Value *Size : Sizes)
    decode(*cast<FPToSIInst>(Size), C);
  if (!Sizes.empty())
    C.refresh();
}

} // namespace facet
