// Most calls pass separate arrays, so the guard compares ranges of addresses
// first. Where two meet, it describes the blocks to runtime/Blocks.cpp.

#include "emit/Blocks.h"

#include "emit/Runtime.h"
#include "runtime/Blocks.h"

#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace facet {
namespace {

bool mayHaveGaps(const Array &A) {
  return any_of(A.Strides,
                [&](const Poly &Stride) { return Stride != Poly(A.Unit); });
}

std::vector<Value *> describe(Frame &F, Guard &G, ArrayId Id, const Block &Of) {
  IRBuilder<> &B = F.B;
  const Array &A = F.P.M.Arrays[Id];
  Value *Base = B.CreatePtrToInt(F.Arrays[Id].Base, B.getInt64Ty());
  Limits Box{Base, G.add(Base, B.getInt64(A.Unit - 1))};
  for (auto [Stride, Index] : zip(A.Strides, Of.Subscripts))
    addTerm(F, G, Box, Stride, Index);
  // The corners of a triangle's box need not be addresses.
  unsigned Bits = F.function().getDataLayout().getPointerSizeInBits();
  for (Value *End : {Box.Least, Box.Most})
    G.require(B.CreateICmpULT(End, B.getInt64(maxUIntN(std::min(Bits, 63U)))));
  std::vector<Value *> Words{Of.Bytes.Least, Of.Bytes.Most, Box.Least,
                             B.getInt64(A.Unit)};
  for (auto [Stride, Index] : zip(A.Strides, Of.Subscripts)) {
    Words.push_back(B.CreateBinaryIntrinsic(Intrinsic::abs, G.valueOf(Stride),
                                            B.getFalse()));
    Words.push_back(B.CreateSub(Index.Most, Index.Least));
  }
  Words.resize(blocks::Words, B.getInt64(0));
  return Words;
}

} // namespace

bool mayAlternate(const Model &M, ArrayId First, ArrayId Second) {
  const Array &X = M.Arrays[First], &Y = M.Arrays[Second];
  auto Suits = [](const Array &A) {
    return !A.Strides.empty() && A.Strides.size() <= blocks::MostDimensions;
  };
  // A draft copies all bytes of a range.
  return !M.hasAlarms() && Suits(X) && Suits(Y) &&
         (mayHaveGaps(X) || mayHaveGaps(Y));
}

void requireBlocksApart(Frame &F, Guard &G,
                        const std::map<ArrayId, Block> &Blocks,
                        ArrayRef<BlockPair> Pairs) {
  IRBuilder<> &B = F.B;
  auto Blame = [&](const BlockPair &Pair) {
    G.blame(F.P.M.Arrays[Pair.First].Name + " overlaps " +
            F.P.M.Arrays[Pair.Second].Name);
  };
  SmallVector<Value *> Apart;
  SmallVector<uint16_t> Numbers;
  for (auto [First, Second, AreOne] : Pairs) {
    Apart.push_back(B.CreateOr(
        areApart(F, Blocks.at(First).Bytes, Blocks.at(Second).Bytes), AreOne));
    for (ArrayId Id : {First, Second})
      Numbers.push_back(std::distance(Blocks.begin(), Blocks.find(Id)));
  }
  G.branch();
  BasicBlock *Meeting = F.newBlock("meeting"), *Passed = F.newBlock("passed");
  B.CreateCondBr(B.CreateAnd(Apart), Passed, Meeting,
                 MDBuilder(B.getContext()).createLikelyBranchWeights());

  B.SetInsertPoint(Meeting);
  Blame(Pairs.front());
  Type *Word = B.getIntPtrTy(F.function().getDataLayout());
  Value *All = F.stackSlot(ArrayType::get(Word, Blocks.size() * blocks::Words));
  unsigned Next = 0;
  for (const auto &[Id, Each] : Blocks)
    for (Value *V : describe(F, G, Id, Each))
      B.CreateStore(F.asWord(V), B.CreateConstGEP1_32(Word, All, Next++));
  G.branch();
  Constant *List = ConstantDataArray::get(B.getContext(), Numbers);
  Value *Listed = F.stackSlot(List->getType());
  B.CreateStore(List, Listed);
  Value *Found = callRuntime(B, "blocks.overlap", B.getInt32Ty(),
                             {All, Listed, B.getInt32(Pairs.size())});
  for (auto [N, Pair] : enumerate(Pairs)) {
    Blame(Pair);
    G.require(B.CreateICmpNE(Found, B.getInt32(N)));
  }
  G.branch();
  B.CreateBr(Passed);
  B.SetInsertPoint(Passed);
}

} // namespace facet
