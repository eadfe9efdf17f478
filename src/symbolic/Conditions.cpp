// The half of Symbolic that speaks isl: polynomials as piecewise affine
// functions, and conditions as sets.

#include "symbolic/Symbolic.h"

#include "support/Refusal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned MostPieces = 24;

isl::set compare(CmpInst::Predicate Test, const isl::pw_aff &A,
                 const isl::pw_aff &B) {
  if (Test == CmpInst::ICMP_EQ || Test == CmpInst::ICMP_NE)
    return Test == CmpInst::ICMP_EQ ? A.eq_set(B) : A.ne_set(B);
  if (ICmpInst::isLT(Test) || ICmpInst::isLE(Test))
    return ICmpInst::isLT(Test) ? A.lt_set(B) : A.le_set(B);
  return ICmpInst::isGT(Test) ? A.gt_set(B) : A.ge_set(B);
}

/// Splits "a and b", "a or b" and "not a". The second operand may stay null.
bool matchLogic(Value *V, Value *&A, Value *&B) {
  return match(V, m_LogicalOp(m_Value(A), m_Value(B))) ||
         match(V, m_Not(m_Value(A))) || match(V, m_Freeze(m_Value(A)));
}

} // namespace

isl::pw_aff Symbolic::toIsl(const Poly &P, const isl::space &Space) {
  Poly InAtoms = P.termsWith(Symbol::Atom);
  isl::pw_aff Sum = toAff(P - InAtoms, Space);
  for (Symbol S : InAtoms.symbols()) {
    Atom A = atom(S);
    isl::pw_aff Left = toIsl(A.Left, Space), Right = toIsl(A.Right, Space);
    int64_t Divisor = A.Right.constant();
    isl::pw_aff Value;
    switch (A.Kind) {
    case Atom::Min:
      Value = Left.min(Right);
      break;
    case Atom::Max:
      Value = Left.max(Right);
      break;
    case Atom::Capped:
      Value = Left.ge_set(toIsl(0, Space))
                  .indicator_function()
                  .cond(Left.min(Right), Right);
      break;
    case Atom::Floor:
      Value = Left.scale_down(Divisor).floor();
      break;
    case Atom::RoundDown:
      Value = Left.scale_down(Divisor).floor().scale(Divisor);
      break;
    case Atom::Trunc:
      Value = Left.tdiv_q(Right);
      break;
    case Atom::Mod:
      Value = Left.mod(Divisor);
      break;
    case Atom::Rem:
      Value = Left.tdiv_r(Right);
      break;
    case Atom::Select:
      Value = setOf(A.Condition, Space).indicator_function().cond(Left, Right);
      break;
    case Atom::Wrap:
      // So nested, each case is convex whatever the period's sign.
      Value = Left.lt_set(Right).indicator_function().cond(
          Left, Left.lt_set(Right.scale(2))
                    .indicator_function()
                    .cond(Left.sub(Right), Left.sub(Right.scale(2))));
      break;
    case Atom::Data:
    case Atom::Pairs:
      throw Refusal{Why::Bug, "data reached isl"};
    }
    Sum = Sum.add(Value.scale(InAtoms.coefficient(S)));
    if (Sum.n_piece() > MostPieces)
      throw Refusal{Why::TooLarge, "too many cases in a subscript or bound"};
  }
  return Sum;
}

/// The bytes from one invariant pointer to another, as a multiple of Step.
Poly Symbolic::distance(Value *From, Value *To, int64_t Step,
                        std::set<Need> &Needs) {
  auto [It, IsNew] = Distances.try_emplace({From, To, Step});
  if (IsNew) {
    IRBuilder<> Builder(C.preambleEnd());
    Value *Bytes =
        Builder.CreateSub(Builder.CreatePtrToInt(To, Builder.getInt64Ty()),
                          Builder.CreatePtrToInt(From, Builder.getInt64Ty()));
    It->second = {parameter(Bytes),
                  parameter(Builder.CreateSDiv(Bytes, Builder.getInt64(Step)))};
  }
  auto [Bytes, Steps] = It->second;
  boundParameters(Bytes, Needs);
  Needs.insert({Bytes - Steps * Step, 0, 0});
  return Steps * Step;
}

/// Compares offsets from one base, which the guard keeps from wrapping.
std::optional<Symbolic::Comparison>
Symbolic::addressComparison(ICmpInst &Compare) {
  Form Left = formOf(Compare.getOperand(0)),
       Right = formOf(Compare.getOperand(1));
  Poly Gap = Left.Value - Right.Value;
  if (!Left.Base || !Right.Base || Compare.isSigned() || hasData(Gap))
    return std::nullopt;
  // An iterator runs from one pointer to another.
  if (Left.Base != Right.Base) {
    if (!C.isInvariant(Left.Base) || !C.isInvariant(Right.Base) ||
        !Gap.has(Symbol::Counter))
      return std::nullopt;
    auto [Moving, End] = Left.Value.has(Symbol::Counter)
                             ? std::tie(Left, Right)
                             : std::tie(Right, Left);
    End.Value += distance(Moving.Base, End.Base, Gap.content(), End.Needs);
    End.Base = Moving.Base;
  }
  unsigned Bits = C.function().getDataLayout().getPointerSizeInBits();
  // Their order is that of the offsets unless an address passes zero.
  if (!Compare.isEquality() && C.Purpose == ToOptimise) {
    if (!C.isInvariant(Left.Base) || hasData(Left.Value))
      return std::nullopt;
    IRBuilder<> Builder(C.preambleEnd());
    Value *Number = Builder.CreatePtrToInt(Left.Base, Builder.getInt64Ty());
    for (const Poly &Offset : {Left.Value, Right.Value}) {
      boundParameters(Offset, Left.Needs);
      Left.Needs.insert({Offset + parameter(Number), 0,
                         Bits < 64 ? int64_t(maxUIntN(Bits)) : INT64_MAX});
    }
  }
  Left.Value = linearise(Left.Value - Right.Value, Left.Needs);
  Right.Value = 0;
  Left.Needs.insert({Left.Value, minIntN(Bits - 1), maxIntN(Bits - 1)});
  return Left.Value.isAffine() ? std::optional(Comparison{Left, Right, false})
                               : std::nullopt;
}

/// LLVM may end a loop when a running index reaches its last value. Whatever it
/// started from then cancels.
std::optional<Symbolic::Comparison> Symbolic::gapComparison(ICmpInst &Compare) {
  if (!Compare.isEquality() || !C.MayReshape)
    return std::nullopt;
  Form Left = formOf(Compare.getOperand(0)),
       Right = formOf(Compare.getOperand(1));
  Form Gap{Left.Value - Right.Value};
  Gap.addNeeds(Left);
  Gap.addNeeds(Right);
  if (!hasData(Left.Value) || hasData(Gap.Value) || !Gap.Value.isAffine() ||
      magnitude(Gap.Value) > LargestAffine)
    return std::nullopt;
  unsigned Bits = Compare.getOperand(0)->getType()->getIntegerBitWidth();
  boundParameters(Gap.Value, Gap.Needs);
  Gap.Needs.insert({Gap.Value, minIntN(Bits), maxIntN(Bits)});
  return Comparison{Gap, Form(), false};
}

/// In "0 <= x && x < size", LLVM extends x with zeros. A negative x then counts
/// as large, as it does in its own width.
std::optional<Symbolic::Comparison>
Symbolic::widenedComparison(ICmpInst &Compare) {
  constexpr int64_t Largest = (1 << 30) - 1;
  bool IsLeft = !C.isInvariant(Compare.getOperand(0));
  Value *Wide = Compare.getOperand(!IsLeft), *Size = Compare.getOperand(IsLeft),
        *X = nullptr;
  if (!C.MayReshape || !Compare.isUnsigned() || C.isInvariant(Wide) ||
      isa<Constant>(Compare.getOperand(0)) || !C.isInvariant(Size) ||
      !(match(Wide,
              m_And(m_Value(X), m_CombineOr(m_SpecificInt(INT32_MAX),
                                            m_SpecificInt(UINT32_MAX)))) ||
        (match(Wide, m_ZExt(m_Value(X))) && X->getType()->isIntegerTy(32))))
    return std::nullopt;
  Form Place = formOf(X);
  wrapFactors(Place.Value, 32);
  std::optional<Form> Limit = affine(Size, true);
  if (!Limit || !Place.Value.isAffine() || Place.Value.has(Symbol::Atom) ||
      magnitude(Place.Value) > LargestAffine ||
      none_of(Place.Value.terms(), [](const auto &T) { return T.second < 0; }))
    return std::nullopt;
  boundParameters(Place.Value, Place.Needs);
  Place.Needs.insert({Place.Value, -Largest, Largest});
  Limit->Needs.insert({Limit->Value, 0, Largest});
  return IsLeft ? Comparison{Place, *Limit, true}
                : Comparison{*Limit, Place, true};
}

std::optional<Symbolic::Comparison> Symbolic::comparison(ICmpInst &Compare) {
  Value *A = Compare.getOperand(0), *B = Compare.getOperand(1);
  if (A->getType()->isPointerTy())
    return addressComparison(Compare);
  if (!A->getType()->isIntegerTy() || A->getType()->isIntegerTy(1))
    return std::nullopt;
  if (std::optional<Comparison> Signs = signComparison(Compare))
    return Signs;
  bool AreUnsigned = formOf(A).IsUnsigned && formOf(B).IsUnsigned;
  // LLVM turns "0 <= x && x < n" into one unsigned comparison.
  Loop *L = C.Loops.getLoopFor(Compare.getParent());
  bool IsLeft = !C.isInvariant(A) || isa<ConstantInt>(B);
  Form Tested = formOf(IsLeft ? A : B);
  auto *Branch = dyn_cast<BranchInst>(Compare.getParent()->getTerminator());
  bool EndsLoop = L && L->isLoopExiting(Compare.getParent()) &&
                  (!Branch || Branch->isUnconditional() ||
                   is_contained(leavesOf(Branch->getCondition()), &Compare));
  if (std::optional<Comparison> Sides =
          L && !EndsLoop ? widenedComparison(Compare) : std::nullopt)
    return Sides;
  bool IsRangeTest = L && !EndsLoop && C.isInvariant(IsLeft ? B : A) &&
                     !Tested.IsUnsigned &&
                     (Tested.Value.has(Symbol::Param) ||
                      any_of(Tested.Value.terms(),
                             [](const auto &Term) { return Term.second < 0; }));
  bool Wraps = Compare.isUnsigned() && !Compare.hasSameSign() && !AreUnsigned &&
               (isa<ConstantInt>(B) || IsRangeTest);
  bool AsSigned =
      Compare.isSigned() || Wraps ||
      ((Compare.isEquality() || Compare.hasSameSign()) && !AreUnsigned);
  std::optional<Form> Left = affine(A, AsSigned), Right = affine(B, AsSigned);
  if (std::optional<Comparison> Apart =
          Left && Right ? std::nullopt : gapComparison(Compare))
    return Apart;
  if (!Left || !Right)
    return Wraps ? std::nullopt : steppedComparison(Compare, AsSigned);
  if (Form &Limit = IsLeft ? *Right : *Left; Wraps && !isa<ConstantInt>(B))
    Limit.Needs.insert({Limit.Value, 0});
  return Comparison{*Left, *Right, Wraps};
}

bool Symbolic::isZeroOnEdge(const Poly &P, BasicBlock *From, BasicBlock *To,
                            std::set<Need> &Needs) {
  while (From->getSingleSuccessor() && From->getSinglePredecessor())
    To = std::exchange(From, From->getSinglePredecessor());
  auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
  if (!Branch || From->getUniqueSuccessor() ||
      !isa<ICmpInst>(Branch->getCondition()))
    return false;
  auto *Compare = cast<ICmpInst>(Branch->getCondition());
  std::optional<Comparison> Sides = comparison(*Compare);
  if (!Sides || Sides->WrapsBelowZero)
    return false;
  CmpInst::Predicate Test = Branch->getSuccessor(0) == To
                                ? Compare->getPredicate()
                                : Compare->getInversePredicate();
  Poly Zero = Sides->Left.Value - Sides->Right.Value;
  if (Test != CmpInst::ICMP_EQ) {
    // A counter that is at most 0 is 0.
    Zero = (ICmpInst::isLT(Test) || ICmpInst::isLE(Test) ? Zero : -Zero) +
           CmpInst::isStrictPredicate(Test);
    if (Test == CmpInst::ICMP_NE || Zero.terms().size() != 1 ||
        !Zero.has(Symbol::Counter) || Zero.terms().begin()->second != 1)
      return false;
  }
  for (Symbol S : Zero.symbols())
    if (int64_t Sign = Zero.coefficient(S);
        std::abs(Sign) == 1 &&
        P.substitute(S, Poly(S) - Zero * Sign).isZero()) {
      addNeedsOf(Compare, Needs);
      return true;
    }
  return false;
}

bool Symbolic::hasDivision(const Poly &P) {
  return any_of(P.symbols(), [&](Symbol S) {
    if (S.Kind != Symbol::Atom)
      return false;
    Atom A = atom(S);
    if (A.isDivision() || hasData(S))
      return true;
    return hasDivision(A.Left) || hasDivision(A.Right) ||
           (A.Condition && !isAffine(A.Condition, false));
  });
}

std::optional<Form> Symbolic::oddnessTest(Value *Condition) {
  auto *Trunc = dyn_cast<TruncInst>(Condition);
  return Trunc && !C.isInvariant(Trunc) ? affine(Trunc->getOperand(0), true)
                                        : std::nullopt;
}

bool Symbolic::isAffine(Value *Condition, bool AllowDivisions) {
  if (C.isInvariant(Condition))
    return true;
  std::pair Key(Condition, AllowDivisions);
  if (auto It = AffineConditions.find(Key); It != AffineConditions.end())
    return It->second;
  bool Result = false;
  Value *A = nullptr, *B = nullptr;
  if (auto *Compare = dyn_cast<ICmpInst>(Condition)) {
    std::optional<Comparison> Sides = comparison(*Compare);
    Result = Sides && (AllowDivisions || (!hasDivision(Sides->Left.Value) &&
                                          !hasDivision(Sides->Right.Value)));
  } else if (matchLogic(Condition, A, B)) {
    Result = isAffine(A, AllowDivisions) && (!B || isAffine(B, AllowDivisions));
  } else {
    Result = AllowDivisions && oddnessTest(Condition);
  }
  return AffineConditions[Key] = Result;
}

std::optional<Symbol> Symbolic::edgeCounterOf(Value *Condition) {
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  std::optional<Comparison> Sides =
      Compare && !C.isInvariant(Compare) ? comparison(*Compare) : std::nullopt;
  Poly Gap = Sides ? Sides->Left.Value - Sides->Right.Value : 0;
  Poly Moving = Gap.termsWith(Symbol::Counter);
  return !Gap.has(Symbol::Atom) && Moving.terms().size() == 1 &&
                 Moving.content() == 1
             ? std::optional(deepestCounterOf(Gap))
             : std::nullopt;
}

SmallVector<Value *> Symbolic::leavesOf(Value *Condition) {
  SmallSetVector<Value *, 8> Parts;
  SmallVector<Value *> Leaves;
  Parts.insert(Condition);
  for (unsigned N = 0; N < Parts.size(); ++N)
    if (Value *A = nullptr, *B = nullptr; matchLogic(Parts[N], A, B))
      Parts.insert_range(ArrayRef{A, B ? B : A});
    else
      Leaves.push_back(Parts[N]);
  return Leaves;
}

void Symbolic::addNeedsOf(Value *Condition, std::set<Need> &Needs) {
  for (Value *Leaf : leavesOf(Condition))
    if (auto *Compare = dyn_cast<ICmpInst>(Leaf)) {
      if (std::optional<Comparison> Sides = comparison(*Compare)) {
        Needs.merge(Sides->Left.Needs);
        Needs.merge(Sides->Right.Needs);
      }
    } else if (std::optional<Form> Number = oddnessTest(Leaf)) {
      Needs.merge(Number->Needs);
    }
}

isl::set Symbolic::setOf(Value *Condition, const isl::space &Space) {
  isl::set All = Space.universe_set();
  if (auto *Fixed = dyn_cast<ConstantInt>(Condition))
    return Fixed->isOne() ? All : isl::set::empty(Space);
  Value *A = nullptr, *B = nullptr;
  if (auto *Compare = dyn_cast<ICmpInst>(Condition)) {
    if (std::optional<Comparison> Sides = comparison(*Compare)) {
      isl::pw_aff Left = toIsl(Sides->Left.Value, Space);
      isl::pw_aff Right = toIsl(Sides->Right.Value, Space);
      isl::set Result = compare(Compare->getPredicate(), Left, Right);
      if (!Sides->WrapsBelowZero)
        return Result;
      // Where the signs differ, the unsigned order is the reverse.
      isl::pw_aff Zero = toIsl(0, Space);
      isl::set Differ = (C.isInvariant(Compare->getOperand(0)) &&
                                 !isa<ConstantInt>(Compare->getOperand(1))
                             ? Right
                             : Left)
                            .lt_set(Zero);
      if (auto *Limit = dyn_cast<ConstantInt>(Compare->getOperand(1));
          Limit && Limit->isNegative())
        Differ = Left.ge_set(Zero);
      return simplified(without(Result, Differ).unite(without(Differ, Result)));
    }
  } else if (matchLogic(Condition, A, B)) {
    isl::set First = setOf(A, Space);
    if (!B)
      return isa<FreezeInst>(Condition) ? First : without(All, First);
    isl::set Second = setOf(B, Space);
    isl::set Result =
        simplified(match(Condition, m_LogicalAnd()) ? First.intersect(Second)
                                                    : First.unite(Second));
    if (Result.n_basic_set() > MostPieces)
      throw Refusal{Why::TooLarge, "too many cases in a condition"};
    return Result;
  }
  if (std::optional<Form> Number = oddnessTest(Condition))
    return toIsl(Number->Value, Space).mod(2).eq_set(toIsl(1, Space));
  return whereNonNegative(All, Poly(parameter(Condition)) - 1);
}

void Symbolic::addImplied(Value *Condition, bool Truth,
                          std::vector<Poly> &Tests, std::set<Need> &Needs) {
  Value *A = nullptr, *B = nullptr;
  if (matchLogic(Condition, A, B)) {
    if (!B)
      return addImplied(A, isa<FreezeInst>(Condition) == Truth, Tests, Needs);
    if (match(Condition, m_LogicalAnd()) == Truth && Tests.size() < MostPieces)
      for (Value *Part : {A, B})
        addImplied(Part, Truth, Tests, Needs);
    return;
  }
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare || Compare->isEquality())
    return;
  CmpInst::Predicate Test =
      Truth ? Compare->getPredicate() : Compare->getInversePredicate();
  Value *Low = Compare->getOperand(0), *High = Compare->getOperand(1);
  if (ICmpInst::isGT(Test) || ICmpInst::isGE(Test))
    std::swap(Low, High);
  // LLVM tests several signs at once, by that of their union.
  SmallVector<Value *> Highs{High};
  bool TestsSign = Test == CmpInst::ICMP_SGT || Test == CmpInst::ICMP_SLT
                       ? match(Low, m_AllOnes())
                       : Compare->isSigned() && match(Low, m_Zero());
  if (TestsSign && match(High, m_Or(m_Value(A), m_Value(B))))
    Highs = {A, B};
  for (Value *Each : Highs) {
    std::optional<Form> Left = exact(Low, true), Right = exact(Each, true);
    if (!Left || !Right || Left->Value.has(Symbol::Atom) ||
        Right->Value.has(Symbol::Atom) ||
        (Compare->isUnsigned() && !C.isInvariant(Each)))
      continue;
    Needs.merge(Left->Needs);
    Needs.merge(Right->Needs);
    Tests.push_back(Right->Value - Left->Value -
                    CmpInst::isStrictPredicate(Test));
    if (Compare->isUnsigned()) {
      Needs.insert({Right->Value, 0});
      Tests.push_back(Left->Value);
    }
  }
}

bool Symbolic::assume(Value *Condition, bool Truth, std::set<Need> &Needs) {
  Value *A = nullptr, *B = nullptr;
  if (matchLogic(Condition, A, B)) {
    if (!B)
      return assume(A, isa<FreezeInst>(Condition) == Truth, Needs);
    return match(Condition, m_LogicalAnd()) == Truth &&
           assume(A, Truth, Needs) && assume(B, Truth, Needs);
  }
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare || Compare->isEquality())
    return false;
  CmpInst::Predicate Test =
      Truth ? Compare->getPredicate() : Compare->getInversePredicate();
  std::optional<Form> Low = exact(Compare->getOperand(0), Compare->isSigned()),
                      High = exact(Compare->getOperand(1), Compare->isSigned());
  if (!Low || !High || hasData(Low->Value) || hasData(High->Value))
    return false;
  if (ICmpInst::isGT(Test) || ICmpInst::isGE(Test))
    std::swap(Low, High);
  Needs.merge(Low->Needs);
  Needs.merge(High->Needs);
  boundParameters(High->Value - Low->Value, Needs);
  Needs.insert({High->Value - Low->Value, CmpInst::isStrictPredicate(Test)});
  return true;
}

} // namespace facet
