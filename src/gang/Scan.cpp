// One subscript mostly serves several arrays and fields, so the scan keeps the
// bounds of the subscripts, and scales them afterwards.

#include "gang/Scan.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr int64_t LargestFactor = 1 << 20;

/// An address as Base + Scale * Index + Offset. Without a base, the index is
/// the address itself.
struct Scaled {
  Value *Index, *Base = nullptr;
  int64_t Scale = 1, Offset = 0;
};

bool isModest(const APInt &N) { return N.abs().ule(LargestFactor); }

Scaled scaledFrom(Value *Root, const Clone &C) {
  auto *Address = dyn_cast<GetElementPtrInst>(Root);
  SmallMapVector<Value *, APInt, 4> Terms;
  APInt Fixed(64, 0);
  if (!Address || !C.isInvariant(Address->getPointerOperand()) ||
      !Address->isInBounds() ||
      Address->getDataLayout().getIndexSizeInBits(0) != 64 ||
      !Address->collectOffset(Address->getDataLayout(), 64, Terms, Fixed) ||
      Terms.size() != 1 || !isModest(Terms.front().second) || !isModest(Fixed))
    return {Root};
  Scaled S{Terms.front().first, Address->getPointerOperand(),
           Terms.front().second.getSExtValue(), Fixed.getSExtValue()};
  // Where the source makes the access, none of these steps overflows.
  const APInt *N = nullptr;
  for (Value *X = nullptr;
       std::abs(S.Scale) <= LargestFactor &&
       std::abs(S.Offset) <= LargestFactor && !C.isInvariant(S.Index);
       S.Index = X)
    if (match(S.Index, m_NSWAdd(m_Value(X), m_APInt(N))) && isModest(*N))
      S.Offset += S.Scale * N->getSExtValue();
    else if (match(S.Index, m_NSWMul(m_Value(X), m_APInt(N))) && isModest(*N))
      S.Scale *= N->getSExtValue();
    else if (match(S.Index, m_NSWShl(m_Value(X), m_APInt(N))) && N->ult(20))
      S.Scale *= int64_t(1) << N->getZExtValue();
    else if (!match(S.Index, m_SExt(m_Value(X))))
      break;
  return S.Scale && S.Index->getType()->getIntegerBitWidth() <= 64
             ? S
             : Scaled{Root};
}

} // namespace

const Value *subscriptOf(const Stretch &S, const Clone &C) {
  return scaledFrom(S.Root, C).Index;
}

void scanStretches(Frame &F, const Gang &G, Rehearsal::Visitor Each) {
  IRBuilder<> &B = F.B;
  auto Load = [&](AllocaInst *Slot) {
    return B.CreateLoad(Slot->getAllocatedType(), Slot);
  };
  Rehearsal Pass(F, G, std::mem_fn(&Stretch::IsScanned));
  // The least and the greatest of each index, where a block uses it.
  DenseMap<std::pair<BasicBlock *, Value *>,
           std::pair<AllocaInst *, AllocaInst *>>
      Bounds;
  for (const auto &[Block, Stretches] : Pass.stretches())
    for (const Stretch &S : Stretches) {
      Scaled Form = scaledFrom(S.Root, G.C);
      unsigned Bits =
          Form.Base ? Form.Index->getType()->getIntegerBitWidth() : 64;
      if (auto [It, IsNew] = Bounds.try_emplace({Block, Form.Index}); IsNew)
        It->second = {F.variable(B.getInt(APInt::getSignedMaxValue(Bits))),
                      F.variable(B.getInt(APInt::getSignedMinValue(Bits)))};
    }

  auto Note = [&](const Stretch &S, BasicBlock &Block, Value *At) {
    Scaled Form = scaledFrom(S.Root, G.C);
    Value *Index = Form.Base ? B.CreateFreeze(Pass.scalarOf(Form.Index))
                             : B.CreateSub(At, B.getInt64(S.Offset));
    auto [Least, Most] = Bounds.at({&Block, Form.Index});
    B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::smin, Load(Least), Index),
                  Least);
    B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::smax, Load(Most), Index),
                  Most);
  };
  Symbol Iteration{Symbol::Var};
  F.repeat(
      Iteration, B.getInt64(0),
      B.CreateSub(F.valueOf(Gang::count()), B.getInt64(1)), 1,
      [&] { Pass.run(F.valueOf(Iteration), Note); }, true);

  for (const auto &[Block, Stretches] : Pass.stretches())
    for (const Stretch &S : Stretches) {
      Scaled Form = scaledFrom(S.Root, G.C);
      auto [Least, Most] = Bounds.at({Block, Form.Index});
      // An index that the source does not use may be anything.
      int64_t Far = (int64_t(1) << 61) / std::abs(Form.Scale);
      F.ifThen(B.CreateICmpSLE(Load(Least), Load(Most)), [&] {
        for (AllocaInst *End : {Least, Most}) {
          Value *Index = F.max(
              F.min(B.CreateSExt(Load(End), B.getInt64Ty()), B.getInt64(Far)),
              B.getInt64(-Far));
          Value *At = B.CreateAdd(B.CreateMul(Index, B.getInt64(Form.Scale)),
                                  B.getInt64(Form.Offset + S.Offset));
          Each(S, *Block,
               Form.Base ? B.CreateAdd(numberOf(B, Form.Base, S.Object), At)
                         : At);
        }
      });
    }
}

} // namespace facet
