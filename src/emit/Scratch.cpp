#include "emit/Scratch.h"

#include "emit/Runtime.h"
#include "support/Refusal.h"

#include <bit>

using namespace llvm;

namespace facet {
namespace {

/// Up to this many bytes go on the stack; threads may have small ones.
constexpr uint64_t MostOnStack = 2048;

} // namespace

Value *allocate(Frame &F, Guard &G, Value *Bytes) {
  Value *Block =
      callRuntime(F.B, "scratch.take", F.B.getPtrTy(), F.asWord(Bytes));
  G.blame("there is no memory to be had");
  G.require(F.B.CreateIsNotNull(Block));
  G.branch();
  return Block;
}

void deallocate(Frame &F, Value *Block) {
  callRuntime(F.B, "scratch.give", F.B.getVoidTy(), Block);
}

Value *Scratch::layOut(const Node &N, Guard &G) {
  Value *Peak = F.B.getInt64(0);
  for (const Node &Child : N.Children)
    Peak = F.max(Peak, layOut(Child, G));
  for (const Buffer &Each : N.Buffers) {
    std::vector<Poly> &Strides = Shapes[&Each].Strides;
    Strides.resize(Each.Layout.size());
    Value *Size = F.B.getInt64(std::bit_ceil(F.P.M.Arrays[Each.Array].Unit));
    for (const Buffer::Dimension &D : reverse(Each.Layout)) {
      Strides[D.Subscript] = F.name(Size);
      Size = G.multiply(Size, F.max(F.valueOf(D.Extent), F.B.getInt64(1)));
    }
    Size = F.B.CreateAnd(G.add(Size, F.B.getInt64(CacheLine - 1)),
                         -int64_t(CacheLine));
    Shapes[&Each].Bytes = Size;
    if (const Array &A = F.P.M.Arrays[Each.Array];
        A.Kind == Array::Copy && !Each.isTransposed())
      makeOptional(Shapes[&Each], A.Base);
    Peak = G.add(Peak, Shapes[&Each].Bytes);
  }
  return Peak;
}

/// A working copy that no cache holds gains nothing. Its name then stands for
/// the array itself.
void Scratch::makeOptional(Shape &Copy, ArrayId Origin) {
  IRBuilder<> &B = F.B;
  uint64_t Most = std::min<uint64_t>(2 * F.Hw.SecondCache, Limit / 2);
  Copy.IsMade =
      Most ? B.CreateICmpULE(Copy.Bytes, B.getInt64(Most)) : B.getFalse();
  Copy.Bytes = Most ? B.CreateSelect(Copy.IsMade, Copy.Bytes, B.getInt64(0))
                    : B.getInt64(0);
  for (auto [Own, Its] : zip(Copy.Strides, F.Arrays[Origin].Strides))
    if (Own != Its)
      Own = F.name(B.CreateSelect(Copy.IsMade, F.valueOf(Own), F.valueOf(Its)));
}

Scratch::Scratch(Frame &F, Guard &G, Value *Threads, Value *Shared,
                 uint64_t Limit)
    : F(F), Limit(Limit), PerThread(layOut(F.P.Root, G)) {
  IRBuilder<> &B = F.B;
  Value *ForOne = G.add(PerThread, Shared);
  auto *Fixed =
      Shared == B.getInt64(0) ? dyn_cast<ConstantInt>(PerThread) : nullptr;
  if (Fixed && Fixed->isZero())
    return;
  if (Fixed && isa<Constant>(Threads) && Fixed->getZExtValue() <= MostOnStack) {
    F.Scratch = F.stackSlot(
        ArrayType::get(B.getInt8Ty(), Fixed->getZExtValue()), CacheLine);
    return;
  }
  if (Limit == 0 || (Fixed && Fixed->getZExtValue() > Limit))
    throw Refusal{Why::NeedsScratch};
  Type *Size = F.function().getDataLayout().getIntPtrType(B.getContext());
  Value *Total = G.add(G.multiply(PerThread, Threads), Shared);
  G.require(B.CreateICmpULE(ForOne, B.getInt64(Limit)));
  G.require(
      B.CreateICmpULE(Total, B.getInt64(maxIntN(Size->getIntegerBitWidth()))));
  G.branch();
  Block = allocate(F, G, Total);
  F.Scratch = Shared == B.getInt64(0) ? Block : B.CreatePtrAdd(Block, Shared);
}

void Scratch::open(const Buffer &Opened) {
  Frame::Storage &Where = F.Arrays[Opened.Array];
  const Shape &Own = Shapes.at(&Opened);
  Value *Origin =
      Own.IsMade ? F.Arrays[F.P.M.Arrays[Opened.Array].Base].Base : nullptr;
  Where = {Own.IsMade == F.B.getFalse() ? Origin : F.Scratch, Own.Strides};
  if (Own.IsMade == F.B.getFalse())
    return;
  for (const Buffer::Dimension &D : Opened.Layout)
    if (D.IsRelative) {
      Value *First =
          F.spanOf(rangesOf({{0, Opened.Touched}}, {{0, counter(D.Subscript)}},
                            F.P.M.Context))
              .First;
      Where.Base = F.B.CreatePtrAdd(
          Where.Base,
          F.B.CreateMul(First, F.valueOf(-Where.Strides[D.Subscript])));
    }
  if (F.P.M.Arrays[Opened.Array].Kind == Array::Ring)
    Where.Pitch = std::exchange(Where.Strides[0], Symbol{Symbol::Row});
  if (Origin)
    Where.Base = F.B.CreateSelect(Own.IsMade, Where.Base, Origin);
  F.Scratch = F.B.CreatePtrAdd(F.Scratch, Own.Bytes);
}

void Scratch::enterThread(Value *Number) {
  if (F.Scratch)
    F.Scratch = F.B.CreatePtrAdd(F.Scratch, F.B.CreateMul(Number, PerThread));
}

void Scratch::release() {
  if (Block)
    deallocate(F, Block);
}

} // namespace facet
