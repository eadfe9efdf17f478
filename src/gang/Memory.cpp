// In the last gang, the spare lanes repeat the last iteration: they load its
// cells, and so compute and store just what it does. That needs no mask. A
// large body has no other copy; a small one has a second for the gangs that are
// full.
//
// A private array holds its lanes side by side, so that byte n of the source's
// is at n times the lanes.

#include "gang/Memory.h"

#include "detect/Instructions.h"
#include "emit/Elementary.h"
#include "emit/Operations.h"
#include "emit/Prefetch.h"
#include "emit/Transposed.h"
#include "gang/Rehearsal.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace facet {

LaneMemory::LaneMemory(Frame &F, const Gang &G, ArrayRef<PrivateStorage> Arrays)
    : Walker(F, G, F.P.Root.Registers.lanes()), Arrays(Arrays) {
  Type *Piece = FixedVectorType::get(B.getInt8Ty(), Bundle::MostBytes);
  Zeros = F.stackSlot(Piece);
  Nowhere = F.stackSlot(Piece);
  B.CreateStore(Constant::getNullValue(Piece), Zeros);
}

Type *LaneMemory::vectorOf(Type *T) const {
  return FixedVectorType::get(T, Lanes);
}

void LaneMemory::start(Value *LastLane) {
  F.LastLane = LastLane;
  Values.clear();
  Offsets.clear();
  Fetched.clear();
  Value *Numbers = B.CreateStepVector(vectorOf(B.getInt32Ty())),
        *Limit =
            B.CreateVectorSplat(Lanes, B.CreateTrunc(LastLane, B.getInt32Ty()));
  IsOwn = B.CreateICmpSLE(Numbers, Limit);
  IsFull = LastLane == B.getInt64(Lanes - 1);
  Distances = B.CreateSelect(IsOwn, Numbers, Limit);
  for (Instruction *I : G.Accesses)
    if (Poly Step = G.addressOf(*I).Step; !Step.isZero())
      if (auto [It, IsNew] = Offsets.try_emplace(Step); IsNew)
        for (unsigned N : seq(Lanes))
          It->second.push_back(
              B.CreateMul(F.valueOf(Step),
                          N ? F.min(LastLane, B.getInt64(N)) : B.getInt64(0)));
}

Value *LaneMemory::wideOf(Value *V) {
  LaneShape Shape = G.Values.of(V);
  if (Shape.Kind != LaneShape::Linear)
    return valueOf(V);
  bool IsPointer = V->getType()->isPointerTy();
  Type *T = IsPointer ? B.getInt64Ty() : V->getType();
  auto Splat = [&](Value *X) {
    return B.CreateVectorSplat(Lanes, B.CreateTrunc(X, T));
  };
  Value *Moves = B.CreateMul(B.CreateZExtOrTrunc(Distances, vectorOf(T)),
                             Splat(F.valueOf(Shape.Step)));
  return IsPointer ? B.CreatePtrAdd(valueOf(V), Moves)
                   : B.CreateAdd(Splat(valueOf(V)), Moves);
}

const PrivateStorage &LaneMemory::storageOf(Instruction &Access) const {
  return Arrays[G.Arrays.find(G.Private.at(&Access)) - G.Arrays.begin()];
}

bool LaneMemory::isPicked(Instruction &Access) const {
  return G.Private.contains(&Access) &&
         G.addressOf(Access).Kind != LaneShape::Uniform;
}

Value *LaneMemory::pickedAddresses(Points &At, Instruction &Access) {
  const PrivateStorage &Own = storageOf(Access);
  Type *Narrow = vectorOf(B.getInt32Ty());
  Value *Places =
      numberOf(B, At.widen(wideOf(getLoadStorePointerOperand(&Access))),
               G.Private.at(&Access));
  Value *Bytes =
      B.CreateTrunc(B.CreateSub(Places, At.widen(Own.First)), Narrow);
  return B.CreatePtrAdd(
      Own.Wide,
      B.CreateAdd(B.CreateMul(Bytes, ConstantInt::get(Narrow, Lanes)),
                  B.CreateMul(B.CreateStepVector(Narrow),
                              ConstantInt::get(Narrow, bytesOf(Access)))));
}

Value *LaneMemory::privateAddress(Instruction &Access) {
  const PrivateStorage &Own = storageOf(Access);
  auto [Root, Offset] = rootOf(Access);
  Value *Distance =
      B.CreateSub(numberOf(B, valueOf(Root), G.Private.at(&Access)), Own.First);
  return B.CreatePtrAdd(
      B.CreatePtrAdd(Own.Wide, B.CreateMul(Distance, B.getInt64(Lanes))),
      B.getInt64(Offset * Lanes));
}

Align LaneMemory::alignmentOf(Instruction &Private) const {
  return Align(std::min(bytesOf(Private) * Lanes, CacheLine));
}

/// Taking a value out of a vector costs more than a little arithmetic. A
/// subscript serves several arrays, and has often been loaded lane by lane.
Value *LaneMemory::inLane(Points &At, Value *V, unsigned N, unsigned Depth) {
  constexpr unsigned MostSteps = 4;
  auto *I = dyn_cast<Instruction>(V);
  auto Varies = [&](Value *Part) { return G.Values.varies(Part); };
  if (!Varies(V) || Depth == MostSteps ||
      count_if(I->operand_values(), Varies) != 1 ||
      !is_contained<unsigned>({Instruction::GetElementPtr, Instruction::SExt,
                               Instruction::ZExt, Instruction::Add,
                               Instruction::Mul, Instruction::Shl},
                              I->getOpcode()))
    return At.lane(wideOf(V), N);
  return copyOf(B, *I, map_to_vector(I->operand_values(), [&](Value *Part) {
                  return inLane(At, Part, N, Depth + 1);
                }));
}

Value *LaneMemory::addressIn(Points &At, Instruction &Access, unsigned N,
                             Value *Mask) {
  auto [Root, Offset] = rootOf(Access);
  Poly Step = G.addressOf(Access).Step;
  Value *Address = B.CreatePtrAdd(
      Step.isZero() ? inLane(At, Root, N)
                    : B.CreatePtrAdd(valueOf(Root), Offsets.at(Step)[N]),
      B.getInt64(Offset));
  return Mask ? B.CreateSelect(At.lane(Mask, N), Address,
                               isa<LoadInst>(Access) ? Zeros : Nowhere)
              : Address;
}

bool LaneMemory::isOneVector(Instruction &Access) const {
  return G.isContiguous(Access) &&
         (F.Hw.canMask(bytesOf(Access)) ||
          (IsFull && !G.Values.isMasked(Access.getParent())));
}

/// Some prefetchers take no notice of masked accesses. In an inner loop, a gang
/// touches so many lines that those of the next few are enough.
void LaneMemory::fetchAhead(Instruction &Access, Value *Address) {
  constexpr int64_t BytesAhead = 512, BytesAheadInLoop = 128;
  auto [Root, Offset] = rootOf(Access);
  if (G.HasFullCopy != IsFull ||
      !Fetched
           .insert({Access.getParent(), Root,
                    divideFloorSigned(Offset + CacheLine / 2, CacheLine)})
           .second)
    return;
  bool IsInLoop = G.C.Loops.getLoopFor(Access.getParent()) != &G.Values.L;
  prefetchLine(B, B.CreatePtrAdd(Address, B.getInt64(IsInLoop ? BytesAheadInLoop
                                                              : BytesAhead)));
}

Value *LaneMemory::loadAlone(Points &At, Instruction &I, Value *Mask) {
  Type *T = I.getType();
  if (isPicked(I))
    return B.CreateMaskedGather(vectorOf(T), pickedAddresses(At, I),
                                Align(bytesOf(I)), Mask,
                                Constant::getNullValue(vectorOf(T)));
  if (G.Private.contains(&I)) {
    Value *All =
        B.CreateAlignedLoad(vectorOf(T), privateAddress(I), alignmentOf(I));
    if (!Mask || !T->isFloatingPointTy())
      return All;
    // The other lanes may hold what scratch memory did, a signalling NaN too.
    All = fenced(At, At.select(Mask, All, ConstantFP::getQNaN(T)));
    At.NaNOutside.insert({All, Mask});
    return All;
  }
  Value *Address = valueOf(I.getOperand(0));
  if (G.addressOf(I).Step.isZero() && !isWide(Address))
    return B.CreateAlignedLoad(T, Address, Align(1));
  auto InLane = [&](unsigned N) {
    return B.CreateAlignedLoad(T, addressIn(At, I, N, Mask), Align(1));
  };
  if (isOneVector(I)) {
    fetchAhead(I, Address);
    if (IsFull && !Mask)
      return B.CreateAlignedLoad(vectorOf(T), Address, Align(1));
    if (IsFull)
      return B.CreateMaskedLoad(vectorOf(T), Address, Align(1), Mask,
                                Constant::getNullValue(vectorOf(T)));
    return B.CreateMaskedLoad(vectorOf(T), Address, Align(1),
                              Mask ? B.CreateAnd(Mask, IsOwn) : IsOwn,
                              B.CreateVectorSplat(Lanes, InLane(Lanes - 1)));
  }
  auto LaneByLane = [&] {
    Value *All = PoisonValue::get(vectorOf(T));
    for (unsigned N : seq(Lanes))
      All = B.CreateInsertElement(All, InLane(N), N);
    return All;
  };
  return G.Nearby.contains(&I) && F.Hw.canMask(bytesOf(I))
             ? loadNearby(At, I, Mask, LaneByLane)
             : LaneByLane();
}

/// The spare lanes of the last gang do not count up, and so fail the test.
Value *LaneMemory::loadNearby(Points &At, Instruction &I, Value *Mask,
                              function_ref<Value *()> LaneByLane) {
  constexpr unsigned Odds = 10;
  Type *Long = vectorOf(B.getInt64Ty()), *Wide = vectorOf(I.getType());
  // Arrays with the same subscripts then share one test.
  Value *Base = I.getOperand(0), *All = Constant::getNullValue(Long);
  for (; G.Values.of(Base).Kind != LaneShape::Uniform;
       Base = cast<User>(Base)->getOperand(0)) {
    auto *Step = cast<GetElementPtrInst>(Base);
    uint64_t Size =
        I.getDataLayout().getTypeAllocSize(Step->getSourceElementType());
    All = B.CreateAdd(
        All, B.CreateMul(B.CreateSExtOrTrunc(
                             At.widen(wideOf(Step->getOperand(1))), Long),
                         ConstantInt::get(Long, Size)));
  }
  All = B.CreateFreeze(All);
  Value *First = B.CreateExtractElement(All, uint64_t(0));
  Value *Counted = B.CreateAdd(B.CreateVectorSplat(Lanes, First),
                               B.CreateMul(B.CreateStepVector(Long),
                                           ConstantInt::get(Long, bytesOf(I))));
  AllocaInst *Slot = F.Variables.emplace_back(F.stackSlot(Wide));
  F.seldom(
      B.CreateOrReduce(B.CreateICmpNE(All, Counted)), Odds,
      [&] { At.forgetting([&] { B.CreateStore(LaneByLane(), Slot); }); },
      [&] {
        Value *Address = B.CreatePtrAdd(valueOf(Base), First);
        fetchAhead(I, Address);
        B.CreateStore(Mask ? static_cast<Value *>(B.CreateMaskedLoad(
                                 Wide, Address, Align(1), At.widen(Mask),
                                 Constant::getNullValue(Wide)))
                           : B.CreateAlignedLoad(Wide, Address, Align(1)),
                      Slot);
      });
  return B.CreateLoad(Wide, Slot);
}

void LaneMemory::load(Points &At, Instruction &I, Value *Mask) {
  const Bundle *Own = G.bundleOf(I, Lanes);
  if (!Own) {
    Value *Result = loadAlone(At, I, Mask);
    Values[&I] = Result;
    return;
  }
  if (Values.contains(&I))
    return;
  unsigned Side = Own->Members.size();
  std::vector<Value *> Rows;
  for (unsigned R : seq(Side)) {
    SmallVector<Value *> Pieces;
    for (unsigned N = R; N < Lanes; N += Side)
      Pieces.push_back(B.CreateAlignedLoad(
          FixedVectorType::get(I.getType(), Side),
          addressIn(At, *Own->Members[0], N, Mask), Align(1)));
    Rows.push_back(joined(B, Pieces));
  }
  transposeSquares(B, Rows, Lanes);
  for (auto [Member, Row] : zip(Own->Members, Rows))
    Values[Member] = Row;
}

void LaneMemory::storeAlone(Points &At, Instruction &I, Value *Mask) {
  Value *Content = At.widen(wideOf(I.getOperand(0)));
  if (isPicked(I)) {
    B.CreateMaskedScatter(Content, pickedAddresses(At, I), Align(bytesOf(I)),
                          Mask);
    return;
  }
  if (G.Private.contains(&I)) {
    Value *Place = privateAddress(I);
    if (Mask)
      Content = B.CreateSelect(
          Mask, Content,
          B.CreateAlignedLoad(Content->getType(), Place, alignmentOf(I)));
    B.CreateAlignedStore(Content, Place, alignmentOf(I));
    return;
  }
  if (!isOneVector(I)) {
    for (unsigned N : seq(Lanes))
      B.CreateAlignedStore(B.CreateExtractElement(Content, N),
                           addressIn(At, I, N, Mask), Align(1));
    return;
  }
  Value *Address = valueOf(I.getOperand(1)),
        *Own = Mask ? B.CreateAnd(Mask, IsOwn) : IsOwn;
  fetchAhead(I, Address);
  if (IsFull && !Mask) {
    B.CreateAlignedStore(Content, Address, Align(1));
    return;
  }
  F.ifThen(
      F.Hw.hasCheapMasks() ? static_cast<Value *>(B.getFalse())
                           : B.CreateAndReduce(Own),
      [&] { B.CreateAlignedStore(Content, Address, Align(1)); },
      [&] { B.CreateMaskedStore(Content, Address, Align(1), Own); });
}

void LaneMemory::store(Points &At, Instruction &I, Value *Mask) {
  const Bundle *Own = G.bundleOf(I, Lanes);
  if (!Own)
    return storeAlone(At, I, Mask);
  if (Own->Place != &I)
    return;
  unsigned Side = Own->Members.size();
  std::vector<Value *> Rows;
  for (Instruction *Member : Own->Members)
    Rows.push_back(At.widen(wideOf(Member->getOperand(0))));
  transposeSquares(B, Rows, Lanes);
  for (unsigned N : seq(Lanes))
    B.CreateAlignedStore(
        B.CreateShuffleVector(Rows[N % Side],
                              createSequentialMask(N / Side * Side, Side, 0)),
        addressIn(At, *Own->Members[0], N, Mask), Align(1));
}

} // namespace facet
