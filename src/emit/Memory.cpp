#include "emit/Memory.h"

#include "cost/Cost.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"

#include <bit>

using namespace llvm;

namespace facet {
namespace {

const char PointerTag = 0, RowTag = 0, StartTag = 0, OrderTag = 0, HalfTag = 0;

unsigned bytesOf(const Location &L) {
  return std::bit_ceil(L.Access->Type.bytes());
}

Align alignmentOf(const Location &L) {
  return Align(std::bit_floor(std::min(L.Access->Alignment, bytesOf(L))));
}

/// Scalars of odd widths are kept in whole bytes.
Type *elementOf(Points &At, const Location &L) {
  ValueType T = L.Access->Type;
  T.Bits = 8 * bytesOf(L);
  return At.F.typeOf(T);
}

Value *advance(Points &At, Value *Pointer, Value *Bytes) {
  if (auto *Fixed = dyn_cast<Constant>(Bytes);
      Fixed && Fixed->isNullValue() && !Bytes->getType()->isVectorTy())
    return Pointer;
  return At.once(
      reinterpret_cast<uintptr_t>(&PointerTag), {Pointer, Bytes},
      [&](IRBuilder<> &B) { return B.CreatePtrAdd(Pointer, Bytes); });
}

/// Without this, LLVM's strength reduction finds each row by adding to the
/// last, in every iteration.
Value *opaque(Points &At, Value *Pointer) {
  if (At.isVarying(Pointer))
    return Pointer;
  return At.once(reinterpret_cast<uintptr_t>(&PointerTag), Pointer,
                 [&](IRBuilder<> &B) { return opaqueCopyOf(B, Pointer); });
}

bool isReal(const Location &L) {
  return L.Access->Type.Kind == ValueType::Float;
}

/// One lane's address: a row that is fixed in the loops, plus an offset that
/// the rows share, plus a constant. The back end needs few registers for that.
Value *advance(Points &At, Value *Base, const Poly &Bytes,
               ArrayRef<Value *> Atoms, unsigned Lane) {
  Poly InAtoms = Bytes.termsWith(Symbol::Atom);
  auto [Step, Offset] = At.splitLane(Bytes - InAtoms);
  Offset += Step * Lane;
  Poly Row, Moving;
  for (const auto &[M, Factor] : Offset.terms())
    if (!M.empty())
      (At.isVarying(Poly(M, 1)) ? Moving : Row) += Poly(M, Factor);
  Value *Address = advance(At, Base, At.scalar(Row));
  if (!InAtoms.isZero())
    Address =
        advance(At, Address,
                At.lane(At.index(InAtoms, At.F.B.getInt64Ty(), Atoms), Lane));
  if (!Moving.isZero() && !Row.isZero() && At.All.size() * At.Length > 1)
    Address = opaque(At, Address);
  return advance(At, advance(At, Address, At.scalar(Moving)),
                 At.F.B.getInt64(Offset.constant()));
}

/// The bytes before one lane's row of a packed triangle, or of a ring.
Value *startOfRow(Points &At, const Location &L, const Array::Lookup &Table,
                  const Poly &Number, unsigned Lane) {
  Type *Word = At.F.B.getInt64Ty();
  auto [Step, First] = At.splitLane(Number);
  Value *Row = At.lane(At.index(First + Step * Lane, Word, L.Atoms), Lane);
  Value *Each =
      Table.Period
          ? At.scalar(At.F.Arrays[L.Access->Id].Pitch)
          : At.index(
                Table.RowStart.factorOf(counter(0)).at({Symbol{Symbol::Atom}}),
                Word, Row);
  // Without a period, all bits stay.
  Value *Mask = At.F.B.getInt64(Table.Period - 1);
  return At.once(reinterpret_cast<uintptr_t>(&StartTag), {Row, Each, Mask},
                 [&](IRBuilder<> &B) {
                   return B.CreateMul(B.CreateAnd(Row, Mask), Each);
                 });
}

/// Unless the lane IsActive, no table is read, and the address means nothing.
Value *addressOf(Points &At, const Location &L, unsigned Lane,
                 Value *IsActive = nullptr) {
  const Array &A = At.F.P.M.Arrays[L.Access->Id];
  Value *Base = At.F.Arrays[L.Access->Id].Base;
  Poly Rest = L.Offset;
  Symbol Stride{Symbol::Row};
  for (const Array::Lookup &Table : A.Tables) {
    if (Table.Period || !Table.RowStart.isZero()) {
      Base = advance(At, Base,
                     startOfRow(At, L, Table, Rest.factorOf(Stride), Lane));
      Rest = Rest.substitute(Stride, 0);
      continue;
    }
    Poly Offset = Table.Offset;
    for (unsigned N = 0; N < Table.Rank; ++N, ++Stride.Index) {
      Offset += Rest.factorOf(Stride) * A.Strides[Stride.Index];
      Rest = Rest.substitute(Stride, 0);
    }
    Value *Entry = At.select(IsActive, advance(At, Base, Offset, L.Atoms, Lane),
                             IsActive ? At.F.C.harmlessAddress() : nullptr);
    auto Load = [&](IRBuilder<> &B) {
      return B.CreateAlignedLoad(B.getPtrTy(), Entry, Align(1));
    };
    // Point by point, there may turn out to be no point at all.
    Base = At.Kind == Version::Scalar
               ? Load(At.F.B)
               : At.once(reinterpret_cast<uintptr_t>(&RowTag), Entry, Load);
  }
  return advance(At, Base, Rest, L.Atoms, Lane);
}

/// If so, a vector with no active lane has a wild address. A masked access to
/// it is safe, but takes hundreds of cycles.
bool isInTable(Points &At, const Location &L) {
  return !At.F.P.M.Arrays[L.Access->Id].Tables.empty();
}

Value *addressesOf(Points &At, const Location &L, Value *Mask) {
  IRBuilder<> &B = At.F.B;
  if (!isInTable(At, L))
    return advance(At, At.F.Arrays[L.Access->Id].Base,
                   At.widen(At.index(L.Offset, B.getInt64Ty(), L.Atoms)));
  Value *All = PoisonValue::get(FixedVectorType::get(B.getPtrTy(), At.Length));
  for (unsigned N = 0; N < At.Length; ++N)
    All = B.CreateInsertElement(All, addressOf(At, L, N, At.lane(Mask, N)), N);
  return All;
}

bool hasWideAtom(const Location &L) {
  return any_of(L.Atoms, [](Value *V) { return V->getType()->isVectorTy(); });
}

bool isContiguous(Points &At, const Location &L) {
  return !hasWideAtom(L) && At.splitLane(L.Offset).first == Poly(bytesOf(L));
}

bool isReversed(Points &At, const Location &L) {
  return !hasWideAtom(L) && -At.splitLane(L.Offset).first == Poly(bytesOf(L));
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

IRBuilder<> &loaderOf(Points &At, const Location &L) {
  return L.IsHoisted ? At.Before : At.F.B;
}

/// A test of whether a table of neighbours puts the lanes side by side, or null
/// if there is no such table.
Value *areInOrder(Points &At, const Location &L) {
  auto IsWide = [](Value *V) { return V->getType()->isVectorTy(); };
  if (!L.Access->IsNearby || L.IsHoisted || count_if(L.Atoms, IsWide) != 1 ||
      L.Access->Type.Bits != 8 * bytesOf(L))
    return nullptr;
  unsigned N = find_if(L.Atoms, IsWide) - L.Atoms.begin();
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

/// How many fields each lane has, if they lie side by side with no gap and one
/// wide access suits them; otherwise 0.
unsigned fieldsOf(Points &At, const Location &L) {
  Poly Step = At.splitLane(L.Offset).first;
  return Step.isConstant() && Step.constant() % bytesOf(L) == 0
             ? interleavedFields(Step.constant() / bytesOf(L), bytesOf(L),
                                 At.Length)
             : 0;
}

/// The elements from one lane's cell to the next, if it pays to load those
/// between them too; otherwise 0. A recent store there would stall the load.
unsigned shortGapOf(Points &At, const Location &L) {
  Poly Step = At.splitLane(L.Offset).first;
  return !hasWideAtom(L) && Step.isConstant() &&
                 Step.constant() % bytesOf(L) == 0 &&
                 isWorthLoadingGaps(Step.constant() / bytesOf(L), At.Length) &&
                 none_of(At.Tile.Registers.Body,
                         [&](const RegisterTile::Member &M) {
                           return M.Target->Id == L.Access->Id;
                         })
             ? Step.constant() / bytesOf(L)
             : 0;
}

/// The last load overlaps the one before, so as to end with the last lane.
Value *loadWithGaps(Points &At, const Location &From, unsigned Gap) {
  IRBuilder<> &B = loaderOf(At, From);
  Type *Element = elementOf(At, From);
  unsigned Length = At.Length, Last = (Length - 1) * (Gap - 1);
  Value *First = addressOf(At, From, 0);
  SmallVector<Value *> Pieces;
  for (unsigned N = 0; N < Gap; ++N)
    Pieces.push_back(B.CreateAlignedLoad(
        FixedVectorType::get(Element, Length),
        B.CreateConstGEP1_64(Element, First, std::min(N * Length, Last)),
        alignmentOf(From)));
  SmallVector<int> Picks = createStrideMask(0, Gap, Length);
  for (int &Pick : Picks)
    Pick += Pick >= int((Gap - 1) * Length) ? Gap - 1 : 0;
  return B.CreateShuffleVector(concatenateVectors(B, Pieces), Picks);
}

/// At the end of a row, the active lanes come first. If they are half or more,
/// two halves that overlap store them, much faster than a mask does.
void storeByHalves(Points &At, Value *Content, Value *Address, Align Alignment,
                   Value *Mask, function_ref<void()> Otherwise) {
  IRBuilder<> &B = At.F.B;
  unsigned Half = At.Length / 2;
  // How far the second half starts in; negative if the mask is another.
  Value *Start =
      At.once(reinterpret_cast<uintptr_t>(&HalfTag), Mask, [&](IRBuilder<> &B) {
        Value *Bits = B.CreateZExt(
            B.CreateBitCast(B.CreateFreeze(Mask), B.getIntNTy(At.Length)),
            B.getInt64Ty());
        Value *Next = B.CreateAdd(Bits, B.getInt64(1));
        Value *Count =
            B.CreateBinaryIntrinsic(Intrinsic::cttz, Next, B.getFalse());
        return B.CreateSelect(B.CreateIsNull(B.CreateAnd(Bits, Next)),
                              B.CreateSub(Count, B.getInt64(Half)),
                              B.getInt64(-1));
      });
  At.F.ifThen(
      B.CreateIsNotNeg(Start),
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

/// Transposes each square of Rows.size() elements that the vectors hold side by
/// side. Squares fill 128 bits, within which every target interleaves cheaply.
void transposeSquares(IRBuilder<> &B, std::vector<Value *> &Rows,
                      unsigned Length) {
  unsigned Side = Rows.size();
  for (unsigned Stage = 1; Stage < Side; Stage *= 2) {
    std::vector<Value *> Next;
    for (unsigned R = 0; R < Side; ++R) {
      SmallVector<int> Mask;
      for (unsigned N = 0; N < Length; ++N)
        Mask.push_back(N / Side * Side + R % 2 * Side / 2 + N % Side / 2 +
                       N % 2 * Length);
      Next.push_back(
          B.CreateShuffleVector(Rows[R / 2], Rows[R / 2 + Side / 2], Mask));
    }
    Rows = std::move(Next);
  }
}

} // namespace

Value *opaqueCopyOf(IRBuilder<> &B, Value *Pointer) {
  auto *Type = FunctionType::get(B.getPtrTy(), B.getPtrTy(), false);
  CallInst *Same =
      B.CreateCall(InlineAsm::get(Type, "", "=r,0", false), Pointer);
  Same->setDoesNotAccessMemory();
  Same->setDoesNotThrow();
  Same->addFnAttr(Attribute::WillReturn);
  return Same;
}

Location locate(Points &At, const Expr &Access, unsigned Member, Point P,
                std::vector<Value *> Atoms) {
  Location L{&Access, 0, std::move(Atoms)};
  for (auto [Subscript, Stride] :
       zip_equal(Access.Subscripts, At.F.Arrays[Access.Id].Strides))
    L.Offset += At.place(Subscript, Member, P) * Stride;
  L.IsWide = hasWideAtom(L) || !At.splitLane(L.Offset).first.isZero();
  return L;
}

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
    Value *Address = addressOf(At, From, 0, At.any(Mask));
    if (Mask && isInTable(At, From))
      Address = At.select(At.any(Mask), Address, At.F.C.harmlessAddress());
    Loaded = Mask ? static_cast<Value *>(B.CreateMaskedLoad(
                        Wide, Address, Alignment, At.widen(Mask),
                        isReal(From) ? ConstantFP::getQNaN(Wide)
                                     : Constant::getNullValue(Wide)))
                  : B.CreateAlignedLoad(Wide, Address, Alignment);
  } else if (unsigned Gap = Mask ? 0 : shortGapOf(At, From)) {
    Loaded = loadWithGaps(At, From, Gap);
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
    if (IsPartial && At.F.Hw.hasCheapMasks() && !isInTable(At, To))
      Test = B.getTrue();
    auto Masked = [&] {
      At.F.ifThen(Test, [&] {
        B.CreateMaskedStore(Content, Address, Alignment, Mask);
      });
    };
    if (!IsPartial)
      At.F.ifThen(Test,
                  [&] { B.CreateAlignedStore(Content, Address, Alignment); });
    else if (At.F.Hw.hasCheapMasks() || At.Kind == Version::Full)
      Masked();
    else
      storeByHalves(At, Content, Address, Alignment, Mask, Masked);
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

unsigned blockLength(Points &At, const Location &L) {
  if (!L.IsWide || !L.Atoms.empty() || isContiguous(At, L) ||
      isReversed(At, L) || L.Access->Type.Bits != 8 * bytesOf(L))
    return 1;
  unsigned Fields = fieldsOf(At, L);
  return Fields ? Fields : transposedRun(bytesOf(L), At.Length);
}

std::vector<Value *> loadBlock(Points &At, const Location &First) {
  IRBuilder<> &B = loaderOf(At, First);
  unsigned Side = blockLength(At, First);
  Type *Piece = FixedVectorType::get(elementOf(At, First), Side);
  std::vector<Value *> Rows;
  if (fieldsOf(At, First)) {
    Value *All = B.CreateAlignedLoad(
        FixedVectorType::get(elementOf(At, First), Side * At.Length),
        addressOf(At, First, 0), alignmentOf(First));
    for (unsigned R = 0; R < Side; ++R)
      Rows.push_back(
          B.CreateShuffleVector(All, createStrideMask(R, Side, At.Length)));
    return Rows;
  }
  for (unsigned R = 0; R < Side; ++R) {
    SmallVector<Value *> Pieces;
    for (unsigned N = R; N < At.Length; N += Side)
      Pieces.push_back(B.CreateAlignedLoad(Piece, addressOf(At, First, N),
                                           alignmentOf(First)));
    Rows.push_back(Pieces.size() == 1 ? Pieces[0]
                                      : concatenateVectors(B, Pieces));
  }
  transposeSquares(B, Rows, At.Length);
  return Rows;
}

void storeBlock(Points &At, const Location &First,
                std::vector<Value *> Contents) {
  IRBuilder<> &B = At.F.B;
  unsigned Side = Contents.size();
  for (Value *&V : Contents)
    V = At.widen(V);
  if (fieldsOf(At, First)) {
    B.CreateAlignedStore(
        B.CreateShuffleVector(concatenateVectors(B, Contents),
                              createInterleaveMask(At.Length, Side)),
        addressOf(At, First, 0), alignmentOf(First));
    return;
  }
  transposeSquares(B, Contents, At.Length);
  for (unsigned N = 0; N < At.Length; ++N)
    B.CreateAlignedStore(
        B.CreateShuffleVector(Contents[N % Side],
                              createSequentialMask(N / Side * Side, Side, 0)),
        addressOf(At, First, N), alignmentOf(First));
}

} // namespace facet
