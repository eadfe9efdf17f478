#include "emit/Location.h"

#include "emit/Barriers.h"

#include <bit>

using namespace llvm;

namespace facet {
namespace {

const char PointerTag = 0, RowTag = 0, StartTag = 0;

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

} // namespace

unsigned bytesOf(const Location &L) {
  return std::bit_ceil(L.Access->Type.bytes());
}

Align alignmentOf(const Location &L) {
  return Align(std::bit_floor(std::min(L.Access->Alignment, bytesOf(L))));
}

Type *elementOf(Points &At, const Location &L) {
  ValueType T = L.Access->Type;
  T.Bits = 8 * bytesOf(L);
  return At.F.typeOf(T);
}

Value *addressOf(Points &At, const Location &L, unsigned Lane,
                 Value *IsActive) {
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

bool isInTable(Points &At, const Location &L) {
  return !At.F.P.M.Arrays[L.Access->Id].Tables.empty();
}

bool mayBeWild(Points &At, const Location &L) {
  return L.IsFar || isInTable(At, L);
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

int64_t laneGapOf(Points &At, const Location &L) {
  Poly Step = At.splitLane(L.Offset).first;
  return !hasWideAtom(L) && Step.isConstant() &&
                 Step.constant() % bytesOf(L) == 0
             ? Step.constant() / bytesOf(L)
             : 0;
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

IRBuilder<> &loaderOf(Points &At, const Location &L) {
  return L.IsHoisted ? At.Before : At.F.B;
}

Location locate(Points &At, const Expr &Access, unsigned Member, Point P,
                std::vector<Value *> Atoms) {
  Location L{&Access, 0, std::move(Atoms)};
  auto OffsetAt = [&](Point Where) {
    Poly Sum;
    for (auto [Subscript, Stride] :
         zip_equal(Access.Subscripts, At.F.Arrays[Access.Id].Strides))
      Sum += At.place(Subscript, Member, Where) * Stride;
    return Sum;
  };
  L.Offset = OffsetAt(P);
  if (At.Kind == Version::Masked && P.Copy &&
      At.F.P.M.Arrays[Access.Id].Kind == Array::Memory) {
    constexpr int64_t Near = 1024;
    Poly Gap = L.Offset - OffsetAt({0, P.Vector, P.Shift});
    L.IsFar = !Gap.isConstant() || std::abs(Gap.constant()) > Near;
  }
  L.IsWide = hasWideAtom(L) || !At.splitLane(L.Offset).first.isZero();
  return L;
}

} // namespace facet
