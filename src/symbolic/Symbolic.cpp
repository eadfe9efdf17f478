// Integers as polynomials.
//
// Sums, products and truncations keep a value congruent to its polynomial
// modulo 2^bits, whatever overflows. Only an extension, a division or a
// comparison needs the two to be equal. Where nsw and nuw do not show that, the
// form records a need, which the guard checks over the iterations that use it:
//
//   zext(r * cols + c) in i32  =>  cols*r + c, needing 0 <= cols*r + c < 2^32

#include "symbolic/Symbolic.h"

#include "support/Refusal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Larger coefficients are hash constants rather than strides.
constexpr int64_t LargestFactor = int64_t(1) << 40;
constexpr unsigned MostSteps = 100000;
constexpr unsigned MostTerms = 64, HighestDegree = 6;
/// No loop finishes 2^47 iterations, so this leaves affine forms, which stay
/// under LargestAffine, seven bits of room.
constexpr double LargestCounter = 0x1p40;

double largestValueOf(const Value *V) {
  const auto *Widened = dyn_cast<ZExtInst>(V);
  return std::ldexp(1,
                    Widened ? bitsOf(Widened->getOperand(0)) : bitsOf(V) - 1);
}

bool varies(const Poly &P) {
  return P.has(Symbol::Counter) || P.has(Symbol::Atom);
}

double largestFactor(const Poly &P) {
  double Largest = 0;
  for (const auto &Term : P.terms())
    Largest = std::max(Largest, std::abs(static_cast<double>(Term.second)));
  return Largest;
}

/// A guess at the source's type, which decides only how often the guard passes.
bool isUsedAsUnsigned(Value *V, bool MayReshape) {
  SmallSetVector<Value *, 8> Reached;
  Reached.insert(V);
  bool IsUnsigned = false;
  for (unsigned N = 0; N < Reached.size(); ++N)
    for (User *U : Reached[N]->users()) {
      auto *Compare = dyn_cast<ICmpInst>(U);
      auto *Sum = dyn_cast<OverflowingBinaryOperator>(U);
      if (isa<SExtInst>(U) || (Compare && Compare->isSigned()) ||
          (Sum && Sum->hasNoSignedWrap()) || match(U, m_NNegZExt(m_Value())))
        return false;
      // LLVM makes one unsigned test of `x + shift >= 0 && x + shift < 64`.
      bool MayTestRange = N > 0 && Compare && bitsOf(V) >= 32 &&
                          isa<Constant>(Compare->getOperand(1));
      if (MayTestRange && Compare->isUnsigned() && MayReshape)
        return false;
      IsUnsigned |= isa<ZExtInst>(U) || (Compare && Compare->isUnsigned());
      if (Sum || isa<PHINode>(U))
        Reached.insert(U);
    }
  return IsUnsigned;
}

} // namespace

/// LLVM may write i - 1 as i + 2^32 - 1, if only 32 bits are used.
void Symbolic::wrapFactors(Poly &P, unsigned Bits) {
  if (P.isConstant())
    return;
  Poly Wrapped;
  for (const auto &[M, Factor] : P.terms())
    Wrapped += Poly(M, SignExtend64(Factor, Bits));
  P = Wrapped;
}

std::optional<Poly> Symbolic::product(const Poly &A, const Poly &B) {
  if ((varies(A) && varies(B)) || A.degree() + B.degree() > HighestDegree ||
      A.terms().size() * B.terms().size() > MostTerms ||
      largestFactor(A) * largestFactor(B) > LargestFactor)
    return std::nullopt;
  return A * B;
}

Form Symbolic::formOf(Value *V) {
  if (auto It = Forms.find(V); It != Forms.end())
    return It->second;
  auto *Phi = dyn_cast<PHINode>(V);
  Loop *L = Phi && C.Loops.isLoopHeader(Phi->getParent())
                ? C.Loops.getLoopFor(Phi->getParent())
                : nullptr;
  // An outer loop's step may be what this PHI travels, so that goes first.
  if (L && L->getLoopPreheader()) {
    formOf(Phi->getIncomingValueForBlock(L->getLoopPreheader()));
    if (auto It = Forms.find(V); It != Forms.end())
      return It->second;
  }
  if (++Steps > MostSteps)
    throw Refusal{Why::TooLarge,
                  "too many counters that depend on one another"};
  if (!C.isInvariant(V))
    InOrder.push_back(V);
  // While a PHI is worked out, the values that lead back to it see it as data.
  if (L)
    Forms[V] = leaf(V);
  Form F = compute(V);
  return Forms[V] = std::move(F);
}

Form Symbolic::compute(Value *V) {
  if (auto *Number = dyn_cast<ConstantInt>(V)) {
    int64_t N = Number->getSExtValue();
    if (N < -LargestFactor || N > LargestFactor)
      return makeAtom({Atom::Data, V, true}, {});
    return {N, nullptr, true, N >= 0};
  }
  if (auto It = C.Known.find(V); It != C.Known.end())
    return {It->second, nullptr, true, true};
  if (Value *Twin = C.Same.lookup(V))
    if (std::optional<Form> F = exact(Twin, true))
      return {F->Value, nullptr, true, false, F->Needs};
  std::optional<Form> F;
  if (V->getType()->isIntegerTy(1))
    F = std::nullopt;
  else if (isa<BitCastInst>(V) && V->getType()->isPointerTy())
    F = formOf(cast<BitCastInst>(V)->getOperand(0));
  else if (auto *Gep = dyn_cast<GEPOperator>(V))
    F = address(*Gep);
  else if (auto *Phi = dyn_cast<PHINode>(V))
    F = merge(*Phi);
  else if (auto *Binary = dyn_cast<BinaryOperator>(V))
    F = arithmetic(*Binary);
  else if (auto *Cast = dyn_cast<CastInst>(V))
    F = conversion(*Cast);
  else if (auto *I = dyn_cast<Instruction>(V))
    F = choice(*I);
  if (F && F->Value.terms().size() <= MostTerms &&
      F->Needs.size() <= MostTerms &&
      largestFactor(F->Value) <= LargestFactor &&
      !(C.isInvariant(V) && varies(F->Value)))
    return *F;
  return leaf(V);
}

Form Symbolic::leaf(Value *V) {
  if (V->getType()->isPointerTy())
    return {0, C.isInvariant(V) || isa<LoadInst>(V) ? V : nullptr};
  if (int64_t Bytes = C.Multiples.lookup(V))
    return {Poly(inElements(parameter(V), Bytes)) * Bytes, nullptr, true};
  if (C.isInvariant(V) && !isa<Constant, ZExtInst>(V) && bitsOf(V) > 1 &&
      bitsOf(V) < 64 && isUsedAsUnsigned(V, C.MayReshape)) {
    IRBuilder<> Builder(C.preambleEnd());
    return {parameter(Builder.CreateZExt(V, Builder.getInt64Ty())), nullptr,
            false, true};
  }
  bool NonNegative = isa<ZExtInst>(V);
  Form F = C.isInvariant(V) ? Form{parameter(V), nullptr, true}
                            : makeAtom({Atom::Data, V, true}, {});
  F.IsUnsigned = NonNegative;
  return F;
}

Symbol Symbolic::parameter(Value *V) {
  auto Same = find_if(Parameters, [&](Value *Known) {
    auto *A = dyn_cast<CastInst>(Known), *B = dyn_cast<CastInst>(V);
    return Known == V || (A && B && A->isIdenticalTo(B));
  });
  unsigned Index = Same - Parameters.begin();
  if (Same == Parameters.end())
    Parameters.push_back(V);
  return {Symbol::Param, Index};
}

Form Symbolic::makeAtom(Atom A, std::set<Need> Needs) {
  bool IsSigned = A.IsSigned;
  if (A.Condition)
    addNeedsOf(A.Condition, Needs);
  auto Same = find_if(Atoms, [&](const Atom &Known) {
    return Known.Source == A.Source && Known.Kind == A.Kind;
  });
  unsigned Index = Same - Atoms.begin();
  if (Same == Atoms.end())
    Atoms.push_back(std::move(A));
  else
    *Same = std::move(A);
  return {Symbol{Symbol::Atom, Index}, nullptr, IsSigned, !IsSigned,
          std::move(Needs)};
}

bool Symbolic::hasAtom(const Poly &P, Atom::Kinds Kind) const {
  return any_of(P.symbols(), [&](Symbol S) {
    return S.Kind == Symbol::Atom && atom(S).Kind == Kind;
  });
}

bool Symbolic::hasData(const Poly &P) const {
  return hasAtom(P, Atom::Data) || hasAtom(P, Atom::Pairs);
}

bool Symbolic::isKnown(Value *V) {
  Form F = formOf(V);
  return !hasData(F.Value) && (F.Base || !V->getType()->isPointerTy());
}

double Symbolic::magnitude(const Poly &P) const {
  double Sum = 0;
  for (const auto &[M, Factor] : P.terms()) {
    double Term = std::abs(static_cast<double>(Factor));
    for (Symbol S : M)
      if (S.Kind == Symbol::Counter)
        Term *= LargestCounter;
      else if (S.Kind == Symbol::Param)
        Term *= std::min<double>(LargestParameter,
                                 largestValueOf(Parameters[S.Index]));
      else if (atom(S).Kind == Atom::Data)
        Term *= std::ldexp(1, bitsOf(atom(S).Source));
      else if (atom(S).Kind == Atom::Pairs)
        Term *= std::pow(magnitude(atom(S).Left), 2);
      else
        Term *= std::max(magnitude(atom(S).Left), magnitude(atom(S).Right));
    Sum += Term;
  }
  return Sum;
}

std::optional<Form> Symbolic::exact(Value *V, bool AsSigned) {
  if (!V->getType()->isIntegerTy() || bitsOf(V) == 1)
    return std::nullopt;
  Form F = formOf(V);
  if (AsSigned ? F.IsSigned : F.IsUnsigned)
    return F;
  unsigned Bits = bitsOf(V);
  if (F.Value.isConstant() && Bits < 64) {
    APInt N(Bits, F.Value.constant(), true, true);
    F.Value = AsSigned ? N.getSExtValue() : N.getZExtValue();
    F.IsSigned = F.IsUnsigned = false;
  } else {
    bool Fits = F.IsSigned || magnitude(F.Value) < std::ldexp(1, Bits - 1);
    boundParameters(F.Value, F.Needs);
    Need N{F.Value, AsSigned ? minIntN(Bits) : 0};
    if (!Fits)
      N.Max = AsSigned || Bits == 64 ? maxIntN(Bits) : maxUIntN(Bits);
    if (!AsSigned || !Fits) {
      if (hasAtom(F.Value, Atom::Data))
        return std::nullopt;
      F.Needs.insert(N);
    }
    F.IsSigned = Fits || Bits == 64;
  }
  (AsSigned ? F.IsSigned : F.IsUnsigned) = true;
  return F;
}

std::optional<Form> Symbolic::affine(Value *V, bool AsSigned) {
  std::optional<Form> F = exact(V, AsSigned);
  if (!F || hasData(F->Value))
    return std::nullopt;
  F->Value = linearise(F->Value, F->Needs);
  if (!F->Value.isAffine() || magnitude(F->Value) > LargestAffine)
    return std::nullopt;
  return F;
}

void Symbolic::boundParameters(const Poly &P, std::set<Need> &Needs) const {
  for (Symbol S : P.symbols())
    if (S.Kind == Symbol::Param &&
        largestValueOf(Parameters[S.Index]) > LargestParameter)
      Needs.insert({S, -LargestParameter, LargestParameter});
}

Poly Symbolic::linearise(const Poly &P, std::set<Need> &Needs) {
  boundParameters(P, Needs);
  Poly Result;
  for (const auto &[M, Factor] : P.terms()) {
    Poly Term(M, 1);
    if (M.size() > 1 && !varies(Term)) {
      Needs.insert({Term, -LargestParameter, LargestParameter});
      auto It = Derived.find({M, 1});
      if (It == Derived.end())
        It = Derived.insert({{M, 1}, parameter(materialise(Term))}).first;
      Term = It->second;
    }
    Result += Term * Factor;
  }
  return Result;
}

Value *Symbolic::materialise(const Poly &P) {
  IRBuilder<> Builder(C.preambleEnd());
  Value *Sum = Builder.getInt64(0);
  for (const auto &[M, Factor] : P.terms()) {
    Value *Term = Builder.getInt64(Factor);
    for (Symbol S : M) {
      Value *V = Parameters[S.Index];
      Term = Builder.CreateMul(
          Term, Builder.CreateIntCast(V, Builder.getInt64Ty(), bitsOf(V) > 1));
    }
    Sum = Builder.CreateAdd(Sum, Term);
  }
  return Sum;
}

std::optional<Form> Symbolic::arithmetic(BinaryOperator &I) {
  // The distance between two addresses is a size, but they are not.
  if (Value *To = nullptr, *From = nullptr;
      match(&I, m_Sub(m_PtrToIntOrAddr(m_Value(To)),
                      m_PtrToIntOrAddr(m_Value(From)))) &&
      bitsOf(&I) <= I.getDataLayout().getPointerSizeInBits()) {
    Form Left = formOf(To), Right = formOf(From);
    Left.addNeeds(Right);
    if (Left.Base && Left.Base == Right.Base)
      return Form{.Value = Left.Value - Right.Value, .Needs = Left.Needs};
  }
  if (any_of(I.operands(), IsaPred<PtrToIntInst, PtrToAddrInst>))
    return std::nullopt;
  Form F = formOf(I.getOperand(0));
  Form Right = formOf(I.getOperand(1));
  auto *Number = dyn_cast<ConstantInt>(I.getOperand(1));
  bool Disjoint = match(&I, m_DisjointOr(m_Value(), m_Value()));
  std::optional<Poly> Result;
  if (I.getOpcode() == Instruction::Add || Disjoint)
    Result = F.Value + Right.Value;
  else if (I.getOpcode() == Instruction::Sub)
    Result = F.Value - Right.Value;
  else if (I.getOpcode() == Instruction::Mul)
    Result = IsQuadratic && varies(F.Value) && varies(Right.Value)
                 ? square(F.Value, Right.Value, F.Needs)
                 : product(F.Value, Right.Value);
  else if (I.getOpcode() == Instruction::Shl && Number &&
           Number->getValue().ult(std::min(bitsOf(&I) - 1, 31U)))
    Result = product(F.Value, int64_t(1) << Number->getZExtValue());
  else if (I.getOpcode() == Instruction::Shl && !Number && C.MayReshape &&
           !C.isInvariant(&I) && C.isInvariant(I.getOperand(1)))
    Result = product(F.Value, (Right = powerOfTwo(I.getOperand(1))).Value);
  else if (match(&I, m_Not(m_Value())))
    return Form{-F.Value - 1, nullptr, F.IsSigned, false, F.Needs};
  else
    return division(I);
  if (!Result)
    return std::nullopt;
  F.Value = *Result;
  F.IsSigned &= Right.IsSigned && (Disjoint || I.hasNoSignedWrap());
  F.IsUnsigned &= Right.IsUnsigned && (Disjoint || I.hasNoUnsignedWrap());
  F.addNeeds(Right);
  return F;
}

std::optional<Form> Symbolic::conversion(CastInst &I) {
  Value *From = I.getOperand(0);
  if (auto *Trunc = dyn_cast<TruncInst>(&I)) {
    Form F = formOf(From);
    F.IsSigned &= Trunc->hasNoSignedWrap();
    F.IsUnsigned &= Trunc->hasNoUnsignedWrap();
    if (!F.IsSigned && !F.IsUnsigned && bitsOf(&I) >= 32)
      wrapFactors(F.Value, bitsOf(&I));
    // Dropping the high bits of an invariant may well be what the user means.
    if (C.isInvariant(&I) && bitsOf(&I) < 32)
      return std::nullopt;
    return F;
  }
  if (!isa<SExtInst, ZExtInst>(I))
    return std::nullopt;
  if (bitsOf(From) == 1) {
    // LLVM keeps a static variable that is only ever 0 or 1 in one bit.
    if (C.MayReshape && isa<ZExtInst>(I) && isa<LoadInst, Argument>(From) &&
        C.isInvariant(From))
      return Form{parameter(From), nullptr, true, true};
    if (C.isInvariant(&I) || !isAffine(From, true))
      return std::nullopt;
    return makeAtom(
        {Atom::Select, &I, true, isa<SExtInst>(I) ? -1 : 1, 0, From}, {});
  }
  // Small unsigned invariants often have their top bit set.
  if (C.isInvariant(&I) && bitsOf(From) < 32 && !formOf(From).IsUnsigned)
    return std::nullopt;
  bool NonNegative = isa<ZExtInst>(I) && I.hasNonNeg();
  // If only 32 bits of a counter are used, LLVM may zero-extend its start, -r.
  if (isa<ZExtInst>(I) && !NonNegative && C.MayReshape && C.isInvariant(&I) &&
      bitsOf(From) == 32 && !formOf(From).Value.isConstant() &&
      all_of(formOf(From).Value.terms(),
             [](const auto &Term) { return Term.second < 0; }))
    if (std::optional<Form> F = exact(From, true)) {
      F->Needs.insert({F->Value, INT32_MIN, -1});
      F->Value += int64_t(1) << 32;
      F->IsSigned = F->IsUnsigned = true;
      return F;
    }
  std::optional<Form> F = exact(
      From, isa<SExtInst>(I) || (NonNegative && !formOf(From).IsUnsigned));
  // A negative number times two or more would wrap, if read as unsigned.
  if (auto *Product = dyn_cast<MulOperator>(From); !F && Product &&
                                                   Product->hasNoSignedWrap() &&
                                                   Product->hasNoUnsignedWrap())
    for (Value *Side : Product->operand_values())
      if (auto Row = C.isInvariant(Side) ? affine(Side, true) : std::nullopt;
          Row && (F = exact(From, true))) {
        F->addNeeds(*Row);
        F->Needs.insert({Row->Value, 2});
      }
  if (F) {
    F->IsUnsigned = isa<ZExtInst>(I) || (F->IsUnsigned && F->IsSigned);
    F->IsSigned = true;
  }
  return F;
}

std::optional<Form> Symbolic::choice(Instruction &I) {
  if (isa<FreezeInst>(I) && !C.isInvariant(&I)) {
    // Flags promise nothing about a value that may have been poison.
    Form F = formOf(I.getOperand(0));
    F.IsSigned = F.IsUnsigned = false;
    return F;
  }
  // Both arms of a flattened branch may have stepped the same counter.
  if (isa<SelectInst>(I) && !C.isInvariant(&I)) {
    Form One = formOf(I.getOperand(1)), Other = formOf(I.getOperand(2));
    if (One.Value == Other.Value && One.Base == Other.Base &&
        (One.Base || I.getType()->isIntegerTy())) {
      One.IsSigned &= Other.IsSigned;
      One.IsUnsigned &= Other.IsUnsigned;
      One.addNeeds(Other);
      return One;
    }
  }
  if (C.isInvariant(&I) || !I.getType()->isIntegerTy())
    return std::nullopt;
  Atom A{Atom::Select, &I, true};
  Value *Left = nullptr, *Right = nullptr;
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    A.Kind = Extreme->isMin() ? Atom::Min : Atom::Max;
    A.IsSigned = Extreme->isSigned();
    Left = Extreme->getLHS();
    Right = Extreme->getRHS();
    // Under a test for the first row, LLVM clamps i - 1 as if it had no sign.
    if (Extreme->getIntrinsicID() == Intrinsic::umin &&
        !formOf(Left).IsUnsigned && formOf(Left).Value.constant() < 0 &&
        C.isInvariant(Right))
      A.Kind = Atom::Capped, A.IsSigned = true;
  } else if (match(&I, m_Intrinsic<Intrinsic::usub_sat>(m_Value(Left),
                                                        m_Value(Right)))) {
    A.Kind = Atom::Max;
    A.IsSigned = false;
  } else if (!match(&I, m_Select(m_Value(A.Condition), m_Value(Left),
                                 m_Value(Right))) ||
             !isAffine(A.Condition, true)) {
    return std::nullopt;
  }
  std::optional<Form> First = affine(Left, A.IsSigned),
                      Second = affine(Right, A.IsSigned);
  if (!First || !Second)
    return std::nullopt;
  First->addNeeds(*Second);
  A.Left = First->Value;
  A.Right = Second->Value;
  if (isa<SaturatingInst>(I))
    A.Left -= std::exchange(A.Right, 0);
  if (A.Kind == Atom::Capped)
    First->Needs.insert({A.Right, 0});
  return makeAtom(A, First->Needs);
}

std::optional<Form> Symbolic::offsetOf(GEPOperator &Gep) {
  const DataLayout &Layout = C.function().getDataLayout();
  unsigned Bits = Layout.getIndexTypeSizeInBits(Gep.getType());
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Fixed(Bits, 0);
  if (!Gep.collectOffset(Layout, Bits, Indices, Fixed) ||
      Fixed.abs().ugt(LargestFactor))
    return std::nullopt;
  Form F{Fixed.getSExtValue()};
  for (auto &[Index, Scale] : Indices) {
    if (Scale.abs().ugt(LargestFactor) || bitsOf(Index) > Bits)
      return std::nullopt;
    // Addresses wrap at 64 bits just as the polynomial's evaluation does.
    std::optional<Form> Term =
        bitsOf(Index) == 64 ? formOf(Index) : exact(Index, true);
    if (!Term)
      Term = makeAtom({Atom::Data, Index, true}, {});
    std::optional<Poly> Bytes = product(Term->Value, Scale.getSExtValue());
    if (!Bytes)
      return std::nullopt;
    F.Value += *Bytes;
    F.addNeeds(*Term);
  }
  return F;
}

std::optional<Form> Symbolic::address(GEPOperator &Gep) {
  Form F = formOf(Gep.getPointerOperand());
  std::optional<Form> Offset = offsetOf(Gep);
  if (!F.Base || !Offset)
    return std::nullopt;
  F.Value += Offset->Value;
  F.addNeeds(*Offset);
  return F;
}

} // namespace facet
