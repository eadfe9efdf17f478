#include "emit/Memory.h"

#include "emit/Barriers.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace facet {
namespace {

const char OrderTag = 0, HalfTag = 0, FrozenTag = 0, FullTag = 0;

bool isReal(const Location &L) {
  return L.Access->Type.Kind == ValueType::Float;
}

Value *reversed(Points &At, Value *V) {
  if (!V || !V->getType()->isVectorTy())
    return V;
  return At.builderFor(V).CreateVectorReverse(V);
}

/// The same cells, with the lanes in the opposite order.
Location reversed(Points &At, Location L) {
  L.Offset = L.Offset.substitute(Symbol{Symbol::Lane},
                                 At.Length - 1 - Poly(Symbol{Symbol::Lane}));
  return L;
}

/// A test of whether a table of neighbours puts the lanes side by side, or null
/// if there is no such table.
Value *areInOrder(Points &At, const Location &L) {
  if (!L.Access->IsNearby || L.IsHoisted || count_if(L.Atoms, isWide) != 1 ||
      L.Access->Type.Bits != 8 * bytesOf(L))
    return nullptr;
  unsigned N = find_if(L.Atoms, isWide) - L.Atoms.begin();
  if (L.Offset.factorOf({Symbol::Atom, N}) != Poly(bytesOf(L)) ||
      L.Offset.has(Symbol::Lane))
    return nullptr;
  Value *All = L.Atoms[N];
  if (isa<SExtInst, ZExtInst>(All))
    All = cast<CastInst>(All)->getOperand(0);
  if (maxIntN(All->getType()->getScalarSizeInBits()) < At.Length)
    return nullptr;
  return At.once(
      reinterpret_cast<uintptr_t>(&OrderTag), All, [&](IRBuilder<> &B) {
        // Below half of its range, an atom neither wraps nor has a sign.
        Value *First = B.CreateExtractElement(All, uint64_t(0));
        Value *Limit = ConstantInt::get(
            First->getType(),
            maxIntN(First->getType()->getIntegerBitWidth()) - At.Length);
        Value *Counted = B.CreateAdd(B.CreateVectorSplat(At.Length, First),
                                     B.CreateStepVector(All->getType()));
        return B.CreateFreeze(
            B.CreateAnd(B.CreateICmpULE(First, Limit),
                        B.CreateAndReduce(B.CreateICmpEQ(All, Counted))));
      });
}

Value *loadEachLane(Points &At, const Location &From, Value *Mask) {
  Value *All = PoisonValue::get(
      FixedVectorType::get(At.F.typeOf(From.Access->Type), At.Length));
  for (unsigned N = 0; N < At.Length; ++N)
    All = loaderOf(At, From).CreateInsertElement(
        All, loadLane(At, From, N, Mask), N);
  return All;
}

bool walksRow(const RegisterTile &T) {
  return !T.Copies && !T.IsWavefront && T.Body.size() == 1 &&
         T.Loops.size() == 1 && T.Loops[0].Position == T.Lanes->Position;
}

/// The elements from one lane's cell to the next, if it pays to go through
/// those between them too; otherwise 0. A load of what another copy has just
/// stored there would stall.
unsigned shortGapOf(Points &At, const Location &L) {
  const RegisterTile &T = At.Tile.Registers;
  int64_t Gap = laneGapOf(At, L);
  return isWorthLoadingGaps(Gap, At.Length) &&
                 (L.IsHoisted || walksRow(T) ||
                  none_of(T.Body,
                          [&](const RegisterTile::Member &M) {
                            return M.Target->Id == L.Access->Id;
                          }))
             ? Gap
             : 0;
}

/// One of the whole vectors that cover lanes with gaps. The last overlaps the
/// one before, so as to end with the last lane.
struct Piece {
  Value *Address;
  /// For each of its cells: the lane that it is the first to hold, if any.
  SmallVector<int> Lanes;
};

std::vector<Piece> piecesOf(Points &At, const Location &L, unsigned Gap,
                            IRBuilder<> &B) {
  unsigned Length = At.Length, Last = (Length - 1) * (Gap - 1);
  Value *First = addressOf(At, L, 0);
  std::vector<Piece> Pieces;
  for (unsigned N = 0; N < Gap; ++N) {
    unsigned Start = std::min(N * Length, Last);
    Piece &P = Pieces.emplace_back(
        B.CreateConstGEP1_64(elementOf(At, L), First, Start));
    for (unsigned Cell = Start; Cell < Start + Length; ++Cell)
      P.Lanes.push_back(Cell >= N * Length && Cell % Gap == 0 ? int(Cell / Gap)
                                                              : PoisonMaskElem);
  }
  return Pieces;
}

/// The cells of a piece that belong to active lanes.
Value *spread(Points &At, Value *Mask, const Piece &P) {
  SmallVector<int> Picks = P.Lanes;
  std::ranges::replace(Picks, PoisonMaskElem, int(At.Length));
  Mask = At.widen(Mask ? Mask : At.F.B.getTrue());
  return At.builderFor(Mask).CreateShuffleVector(
      Mask, Constant::getNullValue(Mask->getType()), Picks);
}

/// Whether a mask may stand in for the gaps, and for spare lanes.
bool canMaskGaps(Points &At, const Location &L) {
  return At.F.Hw.hasCheapMasks() && At.F.Hw.canMask(bytesOf(L)) &&
         !isInTable(At, L);
}

Constant *spareLanesOf(const Location &L, Type *Wide) {
  return isReal(L) ? ConstantFP::getQNaN(Wide) : Constant::getNullValue(Wide);
}

/// Loads lanes that lie side by side. Even with no lane, a masked load from an
/// untouched page takes a hundred cycles, so such a point reads harmless bytes.
Value *loadRun(Points &At, const Location &From, Value *Mask) {
  IRBuilder<> &B = loaderOf(At, From);
  Type *Wide = FixedVectorType::get(elementOf(At, From), At.Length);
  Value *Address = addressOf(At, From, 0, At.any(Mask));
  auto Unless = [&](Value *Test) {
    return At.select(Test, Address,
                     Test ? At.F.C.harmlessAddress(isReal(From)) : nullptr);
  };
  auto [OfCopy, OfLanes] = At.factorsOf(Mask);
  Address = Unless(mayBeWild(At, From) ? At.any(Mask) : OfCopy);
  bool IsTooLong = At.Length * bytesOf(From) > Clone::HarmlessBytes;
  Value *Lanes = At.widen(IsTooLong ? Mask : OfLanes);
  auto Masked = [&] {
    return B.CreateMaskedLoad(Wide, Address, alignmentOf(From), Lanes,
                              spareLanesOf(From, Wide));
  };
  if (!Lanes)
    return B.CreateAlignedLoad(Wide, Address, alignmentOf(From));
  if (At.F.Hw.canMask(bytesOf(From)) || From.IsHoisted || IsTooLong)
    return Masked();
  // LLVM would go lane by lane, though most vectors have all lanes or none.
  Lanes = At.once(reinterpret_cast<uintptr_t>(&FrozenTag), Lanes,
                  [&](IRBuilder<> &B) { return B.CreateFreeze(Lanes); });
  Value *IsFull =
      At.once(reinterpret_cast<uintptr_t>(&FullTag), Lanes,
              [&](IRBuilder<> &B) { return B.CreateAndReduce(Lanes); });
  AllocaInst *Slot = At.F.variable(
      B.CreateAlignedLoad(Wide, Unless(IsFull), alignmentOf(From)));
  At.F.ifThen(B.CreateXor(At.any(Lanes), IsFull),
              [&] { B.CreateStore(Masked(), Slot); });
  return B.CreateLoad(Wide, Slot);
}

Value *loadWithGaps(Points &At, const Location &From, unsigned Gap,
                    Value *Mask) {
  IRBuilder<> &B = loaderOf(At, From);
  Type *Wide = FixedVectorType::get(elementOf(At, From), At.Length);
  SmallVector<Value *> Loaded;
  SmallVector<int> Picks(At.Length);
  for (const Piece &P : piecesOf(At, From, Gap, B)) {
    for (auto [Cell, Lane] : enumerate(P.Lanes))
      if (Lane != PoisonMaskElem)
        Picks[Lane] = Loaded.size() * At.Length + Cell;
    Loaded.push_back(
        Mask ? static_cast<Value *>(B.CreateMaskedLoad(
                   Wide, P.Address, alignmentOf(From), spread(At, Mask, P),
                   spareLanesOf(From, Wide)))
             : B.CreateAlignedLoad(Wide, P.Address, alignmentOf(From)));
  }
  if (Gap != 2 || Mask || At.Length * bytesOf(From) != 32)
    return sealed(B,
                  B.CreateShuffleVector(concatenateVectors(B, Loaded), Picks));
  // AVX2 is slow to cross the halves of two vectors. But one has the lanes at
  // its even places and the other at its odd ones, so a blend finds them all.
  // LLVM then sorts only the result of the arithmetic.
  SmallVector<int> Blend(At.Length);
  for (int &Pick : Picks) {
    Blend[Pick % At.Length] = Pick;
    Pick %= At.Length;
  }
  return B.CreateShuffleVector(
      sealed(B, B.CreateShuffleVector(Loaded[0], Loaded[1], Blend)), Picks);
}

void storeWithGaps(Points &At, const Location &To, Value *Content, unsigned Gap,
                   Value *Mask) {
  IRBuilder<> &B = At.F.B;
  Content = sealed(B, Content);
  for (const Piece &P : piecesOf(At, To, Gap, B))
    B.CreateMaskedStore(B.CreateShuffleVector(Content, P.Lanes), P.Address,
                        alignmentOf(To), spread(At, Mask, P));
}

/// At the end of a row, the active lanes come first. If they are half or more,
/// two halves that overlap store them, much faster than a mask does.
void storeByHalves(Points &At, Value *Content, Value *Address, Align Alignment,
                   Value *Mask, function_ref<void()> Otherwise) {
  IRBuilder<> &B = At.F.B;
  unsigned Half = At.Length / 2;
  auto [OfCopy, OfLanes] = At.factorsOf(Mask);
  // How far the second half starts in; negative if the mask is another.
  Value *Start = At.once(
      reinterpret_cast<uintptr_t>(&HalfTag), OfLanes, [&](IRBuilder<> &B) {
        Value *Bits = B.CreateZExt(
            B.CreateBitCast(B.CreateFreeze(OfLanes), B.getIntNTy(At.Length)),
            B.getInt64Ty());
        Value *Next = B.CreateAdd(Bits, B.getInt64(1));
        Value *Count =
            B.CreateBinaryIntrinsic(Intrinsic::cttz, Next, B.getFalse());
        return B.CreateSelect(B.CreateIsNull(B.CreateAnd(Bits, Next)),
                              B.CreateSub(Count, B.getInt64(Half)),
                              B.getInt64(-1));
      });
  At.F.ifThen(
      OfCopy ? B.CreateAnd(OfCopy, B.CreateIsNotNeg(Start))
             : B.CreateIsNotNeg(Start),
      [&] {
        Type *Element = Content->getType()->getScalarType();
        AllocaInst *Slot = At.F.park(B, Content);
        Value *First =
            B.CreateShuffleVector(Content, createSequentialMask(0, Half, 0));
        B.CreateAlignedStore(First, Address, Alignment);
        B.CreateAlignedStore(
            B.CreateAlignedLoad(First->getType(),
                                B.CreateGEP(Element, Slot, Start), Alignment),
            B.CreateGEP(Element, Address, Start), Alignment);
        B.CreateLifetimeEnd(Slot);
      },
      Otherwise);
}

} // namespace

Value *loadLane(Points &At, const Location &From, unsigned Lane, Value *Mask) {
  Value *IsActive = At.lane(Mask, Lane);
  Value *Address =
      At.select(IsActive, addressOf(At, From, Lane, IsActive),
                Mask ? At.F.C.harmlessAddress(isReal(From)) : nullptr);
  IRBuilder<> &B = loaderOf(At, From);
  return B.CreateTrunc(
      B.CreateAlignedLoad(elementOf(At, From), Address, alignmentOf(From)),
      At.F.typeOf(From.Access->Type));
}

Value *load(Points &At, const Location &From, Value *Mask) {
  if (isReversed(At, From))
    return reversed(At, load(At, reversed(At, From), reversed(At, Mask)));
  IRBuilder<> &B = loaderOf(At, From);
  Type *Element = elementOf(At, From);
  Type *Wide = FixedVectorType::get(Element, At.Length);
  Align Alignment = alignmentOf(From);
  Value *Loaded = nullptr;
  if (!From.IsWide) {
    Value *Address = addressOf(At, From, 0, At.any(Mask));
    if (Mask)
      Address = At.select(At.any(Mask), Address,
                          At.F.C.harmlessAddress(isReal(From)));
    Loaded = B.CreateAlignedLoad(Element, Address, Alignment);
  } else if (isContiguous(At, From)) {
    Loaded = loadRun(At, From, Mask);
  } else if (unsigned Gap =
                 Mask && !canMaskGaps(At, From) ? 0 : shortGapOf(At, From)) {
    Loaded = loadWithGaps(At, From, Gap, Mask);
  } else if (Value *InOrder = Mask ? nullptr : areInOrder(At, From)) {
    AllocaInst *Slot = At.F.Variables.emplace_back(At.F.stackSlot(Wide));
    Value *First = addressOf(At, From, 0);
    BasicBlock *Testing = B.GetInsertBlock();
    At.F.ifThen(
        InOrder,
        [&] {
          B.CreateStore(B.CreateAlignedLoad(Wide, First, Alignment), Slot);
        },
        [&] {
          At.forgetting(
              [&] { B.CreateStore(loadEachLane(At, From, nullptr), Slot); });
        });
    Testing->getTerminator()->setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(B.getContext()).createLikelyBranchWeights());
    Loaded = B.CreateLoad(Wide, Slot);
  } else {
    Loaded = loadEachLane(At, From, Mask);
  }
  if (Mask && isReal(From) && (From.IsWide || At.any(Mask) == Mask))
    At.NaNOutside.insert({Loaded, Mask});
  return B.CreateTrunc(Loaded, Loaded->getType()->getWithNewType(
                                   At.F.typeOf(From.Access->Type)));
}

void store(Points &At, const Location &To, Value *Content, Value *Mask) {
  if (isReversed(At, To))
    return store(At, reversed(At, To), reversed(At, Content),
                 reversed(At, Mask));
  IRBuilder<> &B = At.F.B;
  Align Alignment = alignmentOf(To);
  Content = At.widen(Content);
  Content = B.CreateZExt(Content,
                         Content->getType()->getWithNewType(elementOf(At, To)));
  bool IsPartial = Mask && Mask->getType()->isVectorTy();
  Value *Test = Mask ? At.any(Mask) : B.getTrue();
  if (At.Length == 1 || isContiguous(At, To)) {
    Value *Address = addressOf(At, To, 0, At.any(Mask));
    auto [OfCopy, OfLanes] = At.factorsOf(Mask);
    if (IsPartial && At.F.Hw.hasCheapMasks() && !mayBeWild(At, To))
      Test = OfCopy ? OfCopy : B.getTrue();
    auto Masked = [&] {
      At.F.ifThen(Test, [&] {
        B.CreateMaskedStore(Content, Address, Alignment, OfLanes);
      });
    };
    if (!IsPartial)
      At.F.ifThen(Test,
                  [&] { B.CreateAlignedStore(Content, Address, Alignment); });
    else if (At.F.Hw.hasCheapMasks() || At.Kind == Version::Full)
      Masked();
    else
      storeByHalves(At, Content, Address, Alignment, Mask, Masked);
  } else if (unsigned Gap = canMaskGaps(At, To) ? shortGapOf(At, To) : 0) {
    storeWithGaps(At, To, Content, Gap, Mask);
  } else if (IsPartial) {
    B.CreateMaskedScatter(Content, addressesOf(At, To, Mask), Alignment, Mask);
  } else {
    SmallVector<Value *> Addresses;
    for (unsigned N = 0; N < At.Length; ++N)
      Addresses.push_back(addressOf(At, To, N, Mask));
    At.F.ifThen(Test, [&] {
      for (auto [N, Address] : enumerate(Addresses))
        B.CreateAlignedStore(B.CreateExtractElement(Content, N), Address,
                             Alignment);
    });
  }
}

} // namespace facet
