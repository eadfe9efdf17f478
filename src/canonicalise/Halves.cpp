// A structure of two integers, such as a grid's sizes, is passed in one 64-bit
// word. That word is no size, so its low half becomes a number of its own:
//
//   trunc(word), word & 0x7fffffff   =>   low, low & 0x7fffffff

#include "canonicalise/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned Half = 32;

bool takesLowHalf(User *U) {
  const APInt *N = nullptr;
  if (auto *Cut = dyn_cast<TruncInst>(U))
    return Cut->getType()->isIntegerTy(Half) && !Cut->getNoWrapKind();
  return (match(U, m_And(m_Value(), m_APInt(N))) && N->isIntN(Half)) ||
         (match(U, m_Shl(m_Value(), m_APInt(N))) && *N == Half);
}

bool takesHighHalf(User *U) {
  return match(U, m_Shr(m_Value(), m_SpecificInt(Half))) ||
         match(U, m_c_ICmp(m_Value(), m_CheckedInt([](const APInt &N) {
                             return N.getSignificantBits() > Half;
                           })));
}

void splitWord(Value &Word, BasicBlock::iterator At) {
  if (!Word.getType()->isIntegerTy(2 * Half) ||
      none_of(Word.users(), takesLowHalf) || !all_of(Word.users(), [](User *U) {
        return takesLowHalf(U) || takesHighHalf(U);
      }))
    return;
  SmallVector<User *> Users(Word.users());
  erase_if(Users, std::not_fn(takesLowHalf));
  IRBuilder<> B(At->getParent(), At);
  Value *Low = B.CreateFreeze(B.CreateTrunc(&Word, B.getIntNTy(Half)));
  for (User *U : Users) {
    if (isa<TruncInst>(U)) {
      U->replaceAllUsesWith(Low);
      continue;
    }
    // Only a mask of all its bits reads it without a sign.
    bool IsUnsigned = match(U, m_And(m_Value(), m_SpecificInt(UINT32_MAX)));
    U->replaceUsesOfWith(&Word,
                         B.CreateIntCast(Low, Word.getType(), !IsUnsigned));
    cast<Instruction>(U)->dropPoisonGeneratingFlags();
  }
}

} // namespace

void splitWords(Clone &C) {
  for (Argument &Word : C.function().args())
    splitWord(Word, C.function().getEntryBlock().getFirstInsertionPt());
}

} // namespace facet
