#include "emit/Points.h"

using namespace llvm;

namespace facet {
namespace {

constexpr Symbol Lane{Symbol::Lane}, Copy{Symbol::Copy};

/// Tags for Points::once. Other callers use addresses, which are larger.
enum Tag : uintptr_t {
  Splat,
  Select,
  Or,
  Any,
  Add,
  Multiply,
  Truncate,
  Extract = 128
};

Constant *laneNumbers(Type *Element, unsigned Length, int64_t Step) {
  SmallVector<Constant *> Numbers;
  for (unsigned N = 0; N < Length; ++N)
    Numbers.push_back(ConstantInt::get(Element, N * Step, true, true));
  return ConstantVector::get(Numbers);
}

} // namespace

bool variesByLane(const ExprRef &Value, const RegisterTile::Member &M) {
  bool Varies = false;
  forEachNode({Value}, [&](const ExprRef &E) {
    Varies |= any_of(E->Subscripts, [&](const Poly &P) {
      return P.at(M.Counters).has(Symbol::Lane);
    });
  });
  return Varies;
}

Points::Points(Frame &F, const Node &Tile, const TileShape &Shape, Version Kind)
    : F(F), Tile(Tile), Shape(Shape), Kind(Kind),
      Length(Kind == Version::Scalar ? 1 : Tile.Registers.VectorLength),
      Before(F.B.getContext()), IsSteady(Shape.IsUniform) {
  const RegisterTile &T = Tile.Registers;
  for (unsigned C = 0; C < (Kind == Version::Scalar ? 1 : T.copies()); ++C)
    for (unsigned V = 0; V < (Kind == Version::Scalar ? 1 : T.lanes() / Length);
         ++V)
      All.push_back({C, V});
  for (const Loop &L : T.Loops) {
    Moving.insert(L.Var);
    IsSteady = IsSteady && !Shape.Active[0].has(L.Var);
  }
  if (Kind == Version::Scalar) {
    Moving.insert({Lane, Copy});
    IsSteady = false;
  }
  BasicBlock *Inside = F.newBlock("tile");
  LastBlockBefore = Inside->getNumber() - 1;
  Before.SetInsertPoint(F.B.CreateBr(Inside));
  F.B.SetInsertPoint(Inside);
}

bool Points::isVarying(const Value *V) const {
  const auto *I = dyn_cast_or_null<Instruction>(V);
  return I && I->getParent()->getNumber() > LastBlockBefore;
}

bool Points::isVarying(const Poly &P) const {
  return any_of(P.symbols(), [&](Symbol S) { return Moving.contains(S); });
}

IRBuilder<> &Points::builderFor(ArrayRef<Value *> Operands) {
  return any_of(Operands, [&](Value *V) { return isVarying(V); }) ? F.B
                                                                  : Before;
}

Value *Points::once(uintptr_t Tag, ArrayRef<Value *> Operands,
                    function_ref<Value *(IRBuilder<> &)> Emit) {
  Value *&Result = Done[{Tag, Operands.vec()}];
  if (!Result)
    Result = Emit(builderFor(Operands));
  return Result;
}

void Points::forgetting(function_ref<void()> Emit) {
  std::tuple Known(Scalars, Tests, Done, NaNOutside);
  Emit();
  std::tie(Scalars, Tests, Done, NaNOutside) = std::move(Known);
}

Poly Points::offset(const Poly &P, Point At) const {
  if (Kind == Version::Scalar)
    return P;
  return P.substitute(Copy, At.Copy)
      .substitute(Lane, Length == 1
                            ? Poly(At.Vector)
                            : Poly(Lane) + At.Vector * Length + At.Shift);
}

Poly Points::place(const Poly &P, unsigned Member, Point At) const {
  return offset(P.at(Tile.Registers.Body[Member].Counters), At);
}

std::pair<Poly, Poly> Points::splitLane(const Poly &P) const {
  if (Length == 1)
    return {0, P};
  return {P.factorOf(Lane), P.substitute(Lane, 0)};
}

Value *Points::scalar(const Poly &P) {
  if (auto It = Scalars.find(P); It != Scalars.end())
    return It->second;
  std::vector<Symbol> Symbols = P.symbols();
  auto Var = find_if(Symbols, [&](Symbol S) { return Moving.contains(S); });
  if (Var == Symbols.end())
    return Scalars[P] = F.valueOf(P, Before);
  Poly Factor = P.factorOf(*Var), Rest = P.substitute(*Var, 0);
  if (!Rest.isZero())
    return Scalars[P] = F.B.CreateAdd(scalar(Rest), scalar(Factor * *Var));
  Value *Count = F.Symbols.at(*Var);
  return Scalars[P] =
             Factor == Poly(1) ? Count : F.B.CreateMul(Count, scalar(Factor));
}

Value *Points::index(const Poly &P, Type *T, ArrayRef<Value *> Atoms) {
  auto Narrow = [&](Value *V) {
    return once(Truncate, {V, PoisonValue::get(T)}, [&](IRBuilder<> &B) {
      return B.CreateTrunc(V, V->getType()->getWithNewType(T));
    });
  };
  auto Combine = [&](Tag Operation, Value *X, Value *Y) {
    if (X->getType() != Y->getType()) {
      X = widen(X);
      Y = widen(Y);
    }
    return once(Operation, {X, Y}, [&](IRBuilder<> &B) {
      return Operation == Add ? B.CreateAdd(X, Y) : B.CreateMul(X, Y);
    });
  };
  auto [Step, Rest] = splitLane(P - P.termsWith(Symbol::Atom));
  Value *Sum = Narrow(scalar(Rest));
  if (!Step.isZero())
    Sum = Combine(
        Add, Sum,
        Combine(Multiply, Narrow(scalar(Step)), laneNumbers(T, Length, 1)));
  for (auto [N, Atom] : enumerate(Atoms)) {
    Poly Factor = P.factorOf({Symbol::Atom, static_cast<unsigned>(N)});
    Sum = Combine(Add, Sum,
                  Combine(Multiply, Narrow(Atom), Narrow(scalar(Factor))));
  }
  return Sum;
}

Value *Points::widen(Value *V) {
  if (!V || Length == 1 || V->getType()->isVectorTy())
    return V;
  return once(Splat, V,
              [&](IRBuilder<> &B) { return B.CreateVectorSplat(Length, V); });
}

Value *Points::lane(Value *V, unsigned N) {
  if (!V || !V->getType()->isVectorTy())
    return V;
  if (auto [OfCopy, OfLanes] = factorsOf(V); OfCopy)
    return both(OfCopy, lane(OfLanes, N));
  return once(Extract + N, V,
              [&](IRBuilder<> &B) { return B.CreateExtractElement(V, N); });
}

Value *Points::select(Value *Mask, Value *Then, Value *Else) {
  if (!Mask || !Else)
    return Then;
  if (Mask->getType()->isVectorTy() || Then->getType() != Else->getType()) {
    Then = widen(Then);
    Else = widen(Else);
  }
  return once(Select, {Mask, Then, Else},
              [&](IRBuilder<> &B) { return B.CreateSelect(Mask, Then, Else); });
}

Value *Points::both(Value *First, Value *Second) {
  return Second ? select(First, Second, F.B.getFalse()) : First;
}

Value *Points::either(Value *First, Value *Second) {
  if (!First || !Second)
    return nullptr;
  if (First == Second || First == F.B.getFalse())
    return Second;
  if (First->getType() != Second->getType()) {
    First = widen(First);
    Second = widen(Second);
  }
  return once(Or, {First, Second},
              [&](IRBuilder<> &B) { return B.CreateOr(First, Second); });
}

Value *Points::differ(Value *One, Value *Other) {
  auto Bits = [&](Value *V) {
    V = widen(V);
    Type *T = V->getType();
    if (T->isFPOrFPVectorTy())
      V = F.B.CreateBitCast(
          V, T->getWithNewType(F.B.getIntNTy(T->getScalarSizeInBits())));
    return F.B.CreateFreeze(V);
  };
  return F.B.CreateICmpNE(Bits(One), Bits(Other));
}

Value *Points::any(Value *Mask) {
  if (!Mask || !Mask->getType()->isVectorTy())
    return Mask;
  if (auto [OfCopy, OfLanes] = factorsOf(Mask); OfCopy)
    return both(OfCopy, any(OfLanes));
  return once(Any, Mask,
              [&](IRBuilder<> &B) { return B.CreateOrReduce(Mask); });
}

Value *Points::isNonNegative(const Poly &P) {
  if (auto It = Tests.find(P); It != Tests.end())
    return It->second;
  auto [Step, Rest] = splitLane(P);
  Value *Start = scalar(Rest);
  IRBuilder<> &B = builderFor(Start);
  if (Step.isZero())
    return Tests[P] = B.CreateIsNotNeg(Start);
  // Clamped, the sum fits lanes as narrow as the data's.
  int64_t Reach = std::abs(Step.constant()) * Length;
  Type *Element = B.getIntNTy(
      Reach < (1 << 14) ? std::clamp(F.Hw.VectorBits / Length, 16U, 64U) : 64);
  Start = B.CreateBinaryIntrinsic(Intrinsic::smin, Start, B.getInt64(Reach));
  Start = B.CreateBinaryIntrinsic(Intrinsic::smax, Start, B.getInt64(-Reach));
  return Tests[P] = B.CreateICmpSGE(
             B.CreateVectorSplat(Length, B.CreateTrunc(Start, Element)),
             laneNumbers(Element, Length, -Step.constant()));
}

Value *Points::maskOf(const Condition &C, Point At) {
  if (C.Irregular.is_null()) {
    Value *Mask = F.B.getFalse();
    for (const std::vector<Poly> &Case : C.Cases) {
      // Those that do not change go first, so that they combine outside.
      Factors Own;
      for (bool Varying : {false, true})
        for (const Poly &P : Case)
          if (isVarying(P) == Varying) {
            Value *Test = isNonNegative(offset(P, At));
            Value *&Part = isWide(Test) ? Own.OfLanes : Own.OfCopy;
            Part = both(Part, Test);
          }
      Value *All = both(Own.OfCopy, Own.OfLanes);
      if (Own.OfCopy && Own.OfLanes && isa<SelectInst>(All) &&
          All != Own.OfLanes)
        Factored[All] = Own;
      Mask = either(Mask, All);
    }
    return Mask;
  }
  bool Varying = any_of(Moving, [&](Symbol S) { return C.has(S); });
  SmallVector<Value *> Key{F.B.getInt32(At.Copy), F.B.getInt32(At.Vector)};
  return once(reinterpret_cast<uintptr_t>(&C), Key, [&](IRBuilder<> &) {
    IRBuilderBase::InsertPointGuard Restore(F.B);
    if (!Varying)
      F.B.restoreIP(Before.saveIP());
    isl::set Anything = anyParameters(C.Irregular.ctx());
    if (Kind == Version::Scalar)
      return F.holds(C.Irregular, Anything);
    F.Symbols[Copy] = F.B.getInt64(At.Copy);
    Value *Mask =
        PoisonValue::get(FixedVectorType::get(F.B.getInt1Ty(), Length));
    for (unsigned N = 0; N < Length; ++N) {
      F.Symbols[Lane] = F.B.getInt64(At.Vector * Length + N);
      Value *Holds = F.holds(C.Irregular, Anything);
      Mask = Length == 1 ? Holds : F.B.CreateInsertElement(Mask, Holds, N);
    }
    return Mask;
  });
}

Value *Points::active(unsigned Member, Point At) {
  // A scalar point of a uniform tile has been tested as a whole.
  if (Kind == Version::Full || (Kind == Version::Scalar && Shape.IsUniform))
    return nullptr;
  return maskOf(Shape.Active[Member], At);
}

Value *Points::isAnyActive() {
  // What has factors is cheaper as a scalar, and all else as a vector.
  Value *Scalar = F.B.getFalse(), *Wide = F.B.getFalse();
  for (unsigned Member : seq<unsigned>(IsSteady ? 1 : Shape.Active.size()))
    for (Point P : All)
      if (Value *Mask = active(Member, P); factorsOf(Mask).OfCopy)
        Scalar = either(Scalar, any(Mask));
      else
        Wide = either(Wide, Mask);
  return Wide ? F.B.CreateOr(Scalar, any(Wide)) : F.B.getTrue();
}

Value *Points::reached(unsigned Member, Point At) {
  if (Kind == Version::Full || IsSteady)
    return active(Member, At);
  return maskOf(Shape.Reached[Member], At);
}

} // namespace facet
