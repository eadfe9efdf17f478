// Finds the least and greatest value of a subscript that is data, by computing
// it ahead for each iteration of the loops that it depends on.

#include "emit/Limits.h"
#include "emit/Operations.h"

using namespace llvm;

namespace facet {
namespace {

Value *evaluate(Frame &F, const ExprRef &Root,
                const std::vector<Poly> &Counters) {
  IRBuilder<> &B = F.B;
  DenseMap<const Expr *, Value *> Known;
  forEachNode({Root}, [&](const ExprRef &E) {
    SmallVector<Value *> Operands;
    for (const ExprRef &Operand : E->Operands)
      Operands.push_back(Known.at(Operand.get()));
    auto Number = [&](const Poly &P) {
      return F.valueOf(P.at(Counters).substitute([&](Symbol S) {
        return S.Kind == Symbol::Atom ? F.name(Operands[S.Index]) : S;
      }));
    };
    Value *&Result = Known[E.get()];
    if (E->Kind == Expr::Input) {
      Result = F.Table.Inputs[E->Id];
    } else if (E->Kind == Expr::Index) {
      Result =
          B.CreateTrunc(Number(E->Subscripts[0]), B.getIntNTy(E->Type.Bits));
      if (E->Type.Kind == ValueType::Pointer)
        Result = B.CreatePtrAdd(F.Table.Inputs[E->Id], Result);
    } else if (E->Kind == Expr::Op) {
      Result = copyOf(B, *F.Table.Operations[E->Id], Operands);
    } else {
      const Array &A = F.P.M.Arrays[E->Id];
      Value *Address = F.Arrays[E->Id].Base;
      unsigned D = 0;
      auto Advance = [&](unsigned Rank) {
        for (; Rank > 0; --Rank, ++D)
          Address =
              B.CreatePtrAdd(Address, Number(E->Subscripts[D] * A.Strides[D]));
      };
      for (const Array::Lookup &Table : A.Tables) {
        if (!Table.RowStart.isZero()) {
          Poly Row = F.name(Number(E->Subscripts[D++]));
          Address =
              B.CreatePtrAdd(Address, F.valueOf(Table.RowStart.at({Row})));
          continue;
        }
        Advance(Table.Rank);
        Address = B.CreateAlignedLoad(
            B.getPtrTy(), B.CreatePtrAdd(Address, B.getInt64(Table.Offset)),
            Align(1));
      }
      Advance(A.Strides.size() - D);
      if (E->When)
        Address = B.CreateSelect(B.CreateFreeze(Known.at(E->When.get())),
                                 Address, F.C.harmlessAddress());
      Result = B.CreateAlignedLoad(F.typeOf(E->Type), Address, Align(1));
    }
  });
  return B.CreateSExt(B.CreateFreeze(Known.at(Root.get())), B.getInt64Ty());
}

} // namespace

std::vector<Poly> evaluate(Frame &F, const Visit &V,
                           const std::vector<Poly> &Point) {
  if (V.Value->Kind != Expr::Cell)
    return {F.name(evaluate(F, V.Value, Point))};
  std::vector<Poly> Row = V.Value->Subscripts;
  for (Poly &Subscript : Row)
    Subscript = Subscript.at(Point).substitute([&](Symbol S) {
      return S.Kind == Symbol::Atom
                 ? F.name(evaluate(F, V.Value->Operands[S.Index], Point))
                 : S;
    });
  return Row;
}

void emitScan(Frame &F, Guard &G, unsigned Number) {
  IRBuilder<> &B = F.B;
  const Scan &S = F.P.M.Scans[Number];
  // Only then is the model known to say what the source reads.
  G.branch();
  std::vector<Poly> Used = countersUsedBy(S.Value, S.Domain.tuple_dim());
  AllocaInst *Least = F.variable(B.getInt64(INT64_MAX)),
             *Most = F.variable(B.getInt64(INT64_MIN));
  auto Load = [&](AllocaInst *Slot) {
    return B.CreateLoad(B.getInt64Ty(), Slot);
  };
  F.forEachPoint(simplified(S.Domain.apply(toMap(Used, S.Domain.space()))),
                 2 * F.P.M.Scans.size(), [&](const std::vector<Poly> &Point) {
                   Value *V = evaluate(F, S.Value, Point);
                   B.CreateStore(F.min(Load(Least), V), Least);
                   B.CreateStore(F.max(Load(Most), V), Most);
                 });
  Value *Low = F.Symbols[{Symbol::Var, 2 * Number}] = Load(Least);
  Value *High = F.Symbols[{Symbol::Var, 2 * Number + 1}] = Load(Most);
  G.require(B.CreateICmpSGE(Low, B.getInt64(-LargestParameter)));
  G.require(B.CreateICmpSLE(Low, High));
  G.require(B.CreateICmpSLE(High, B.getInt64(LargestParameter)));
  G.branch();
}

} // namespace facet
