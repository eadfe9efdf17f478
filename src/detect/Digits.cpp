// Front ends and users take one counter apart in several ways:
//
//   k = t / (n * m); r = t - k * (n * m); j = r / m; i = r - j * m   clang
//   i = t % m; u = t / m; j = u % n; k = u / n                       flang
//
// Each such value is a field, t % High / Low, where High and Low are weights.
// Weights are told apart and ordered by their factors. That is a guess, which
// whoever relies on it checks against the ratios at run time.

#include "detect/Digits.h"

#include "detect/Chunks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

#include <algorithm>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned MostPlaces = 6, MostSteps = 8;
constexpr unsigned ConstantBits = 30;

/// A number times some values, each plus a constant.
struct Product {
  int64_t Number = 1;
  SmallVector<std::pair<const Value *, int64_t>, 4> Factors;

  bool operator==(const Product &) const = default;
  bool divides(const Product &Other) const {
    return Number > 0 && Other.Number % Number == 0 &&
           std::ranges::includes(Other.Factors, Factors);
  }
  Product operator*(Product Other) const {
    if (MulOverflow(Number, Other.Number, Other.Number))
      Other.Number = 0;
    append_range(Other.Factors, Factors);
    sort(Other.Factors);
    return Other;
  }
};

std::optional<int64_t> smallConstantOf(const Value *V) {
  const auto *Number = dyn_cast<ConstantInt>(V);
  if (!Number || !Number->getValue().isSignedIntN(ConstantBits + 1))
    return std::nullopt;
  return Number->getSExtValue();
}

Product factorsOf(const Value *V, unsigned Steps = MostSteps) {
  if (std::optional<int64_t> Number = smallConstantOf(V))
    return {*Number};
  const auto *I = dyn_cast<Instruction>(V);
  if (I && Steps > 0) {
    auto Operand = [&](unsigned N) {
      return factorsOf(I->getOperand(N), Steps - 1);
    };
    const APInt *Mask = nullptr;
    if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(I) ||
        (match(I, m_And(m_Value(), m_LowBitMask(Mask))) &&
         Mask->countr_one() > ConstantBits))
      return Operand(0);
    if (I->getOpcode() == Instruction::Mul)
      return Operand(0) * Operand(1);
    std::optional<int64_t> Number = isa<BinaryOperator>(I)
                                        ? smallConstantOf(I->getOperand(1))
                                        : std::nullopt;
    if (I->getOpcode() == Instruction::Shl && Number &&
        uint64_t(*Number) < ConstantBits)
      return Operand(0) * Product{int64_t(1) << *Number};
    // LLVM turns 3 * (n - 2) into 3 * n - 6.
    if (I->getOpcode() == Instruction::Add && Number)
      if (Product P = Operand(0);
          P.Factors.size() == 1 && P.Number > 0 && *Number % P.Number == 0) {
        P.Factors[0].second += *Number / P.Number;
        return P;
      }
  }
  return {1, {{V, 0}}};
}

Value *withoutCasts(Value *V) {
  while (isa<SExtInst, ZExtInst, TruncInst>(V))
    V = cast<User>(V)->getOperand(0);
  return V;
}

bool isQuotient(const Instruction &I) {
  return I.getType()->isIntegerTy() &&
         is_contained({Instruction::SDiv, Instruction::UDiv, Instruction::LShr},
                      I.getOpcode());
}

bool isSubscript(const Value &V, unsigned Steps = MostSteps / 2) {
  return Steps > 0 && any_of(V.users(), [&](const User *U) {
           return isa<GEPOperator>(U) ||
                  (isa<SExtInst, ZExtInst, AddOperator>(U) &&
                   isSubscript(*U, Steps - 1));
         });
}

/// Finds the fields of one counter. Until it has finished, places are numbered
/// as they are met.
class Reader {
public:
  Reader(Instruction &Counter, PHINode &Phi, const Loop &L,
         Invariance IsInvariant, Value *Trips)
      : L(L), IsInvariant(IsInvariant), Result{&Counter, &Phi} {
    if (Trips)
      Area = factorsOf(Trips);
    Known[&Counter] = Field{0, Top};
    Result.Parts.push_back({&Counter, {0, Top}});
  }

  std::optional<Digits> read(ArrayRef<Instruction *> Divisions) {
    for (Instruction *I : Divisions)
      fieldOf(I);
    if (Weights.size() < 2)
      return std::nullopt;
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block)
        if (isa<BinaryOperator>(I) && !fieldOf(&I))
          readMiddleBits(I);
    renumber();
    return std::move(Result);
  }

private:
  using Field = Digits::Field;
  static constexpr unsigned Top = ~0U;

  Value *numberLike(int64_t N) const {
    return ConstantInt::get(Type::getInt64Ty(L.getHeader()->getContext()), N);
  }

  /// What a division, or the shift or mask that stands for one, divides by.
  Value *divisorOf(const Instruction &I) const {
    Value *By = I.getOperand(1);
    if (!isa<Constant>(By))
      return I.isIntDivRem() && IsInvariant(By) ? By : nullptr;
    int64_t N = smallConstantOf(By).value_or(-1);
    if (I.getOpcode() == Instruction::LShr)
      N = N > 0 && N < ConstantBits ? 1 << N : 0;
    else if (I.getOpcode() == Instruction::And)
      N = isMask_64(N) ? N + 1 : 0;
    else if (!I.isIntDivRem())
      N = 0;
    return N > 1 ? numberLike(N) : nullptr;
  }

  /// Whether a remainder that has no quotient is the place in a row. It may
  /// also wrap round an edge, or pick a colour or a bit.
  bool picksColumn(Instruction &I, Field F) const {
    Value *Divisor = divisorOf(I);
    if (F.High != Top ||
        (Area && !(Weights[F.Low] * factorsOf(Divisor)).divides(*Area)))
      return false;
    if (std::optional<int64_t> N = smallConstantOf(Divisor))
      return !isPowerOf2_64(*N) && L.isInnermost() && isSubscript(I);
    if (F.Low > 0)
      return true;
    ICmpInst *Test = L.getLatchCmpInst();
    Product Bound = Test ? factorsOf(Test->getOperand(1)) : Product(),
            Period = factorsOf(Divisor);
    bool GoesOnceRound = Bound.Number == Period.Number &&
                         equal(make_first_range(Bound.Factors),
                               make_first_range(Period.Factors));
    return !GoesOnceRound && (Result.Counter == Result.Phi || L.isInnermost());
  }

  /// The place at which the divisor cuts the field in two.
  std::optional<unsigned> placeOf(Field F, Value *Divisor, bool MayAdd) {
    Product Weight = Weights[F.Low] * factorsOf(Divisor);
    if (Weight.Number <= 0 || Weight == Weights[F.Low] ||
        (F.High != Top &&
         (Weight == Weights[F.High] || !Weight.divides(Weights[F.High]))))
      return std::nullopt;
    unsigned Place = find(Weights, Weight) - Weights.begin();
    if (Place == Weights.size()) {
      if (!MayAdd || !admits(Weight, smallConstantOf(Divisor)))
        return std::nullopt;
      Weights.push_back(Weight);
    }
    Result.Ratios.push_back({F.Low, Place, Divisor});
    return Place;
  }

  bool admits(const Product &Weight, std::optional<int64_t> Divisor) const {
    return Weights.size() < MostPlaces &&
           all_of(
               Weights,
               [&](const Product &Other) {
                 return Other.divides(Weight) || Weight.divides(Other);
               }) &&
           (!Divisor || !Area ||
            (*Divisor >= ShortestGridRow && Weight != *Area &&
             Weight.divides(*Area)));
  }

  std::optional<Field> fieldOf(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !I->getType()->isIntegerTy() ||
        I->getType()->getIntegerBitWidth() > 64 || !L.contains(I))
      return std::nullopt;
    if (auto It = Known.find(I); It != Known.end())
      return It->second;
    std::optional<Field> F = isa<SExtInst, ZExtInst, TruncInst>(I)
                                 ? readCast(*I)
                             : !isa<BinaryOperator>(I) ? std::nullopt
                             : divisorOf(*I)           ? readDivision(*I)
                                                       : readDifference(*I);
    if (F)
      Result.Parts.push_back({I, *F});
    return Known[I] = F;
  }

  void limit(Field F, const Value *Through, bool IsSigned) {
    Result.Limits.push_back(
        {F, Through->getType()->getIntegerBitWidth() - IsSigned});
  }

  std::optional<Field> readCast(Instruction &I) {
    std::optional<Field> F = fieldOf(I.getOperand(0));
    if (F && !isa<ZExtInst>(I))
      limit(*F, isa<TruncInst>(I) ? &I : I.getOperand(0), isa<SExtInst>(I));
    return F;
  }

  std::optional<Field> readDivision(Instruction &I) {
    std::optional<Field> F = fieldOf(I.getOperand(0));
    std::optional<unsigned> Cut =
        F ? placeOf(*F, divisorOf(I), isQuotient(I) || picksColumn(I, *F))
          : std::nullopt;
    if (!F || !Cut)
      return std::nullopt;
    limit(*F, &I,
          I.getOpcode() == Instruction::SDiv ||
              I.getOpcode() == Instruction::SRem);
    return isQuotient(I) ? Field{*Cut, F->High} : Field{F->Low, *Cut};
  }

  /// A field less its upper places, each of those times its weight.
  std::optional<Field> readDifference(Instruction &I) {
    Value *Whole = nullptr, *Upper = nullptr, *Divisor = nullptr;
    const APInt *N = nullptr;
    if (match(&I, m_c_Add(m_Value(Whole), m_Mul(m_Value(Upper), m_APInt(N)))) &&
        N->isNegative() && N->isSignedIntN(ConstantBits))
      Divisor = numberLike(-N->getSExtValue());
    else if (match(&I,
                   m_Sub(m_Value(Whole), m_Shl(m_Value(Upper), m_APInt(N)))) &&
             N->ult(ConstantBits))
      Divisor = numberLike(1 << N->getZExtValue());
    else if (!match(&I, m_Sub(m_Value(Whole),
                              m_Mul(m_Value(Upper), m_Value(Divisor)))))
      return std::nullopt;
    if (IsInvariant(Upper))
      std::swap(Upper, Divisor);
    std::optional<Field> F = fieldOf(Whole), Less = fieldOf(Upper);
    if (!F || !Less || Less->High != F->High || !IsInvariant(Divisor) ||
        Weights[F->Low] * factorsOf(Divisor) != Weights[Less->Low] ||
        !placeOf(*F, Divisor, false))
      return std::nullopt;
    return Field{F->Low, Less->Low};
  }

  /// LLVM merges x / 64 % 32 * 64 into one mask.
  void readMiddleBits(Instruction &I) {
    const APInt *Mask = nullptr;
    unsigned First = 0, Length = 0;
    std::optional<Field> F = fieldOf(I.getOperand(0));
    if (!F || !match(&I, m_And(m_Value(), m_APInt(Mask))) ||
        !Mask->isShiftedMask(First, Length) || First >= ConstantBits)
      return;
    std::optional<unsigned> Low = placeOf(*F, numberLike(1 << First), false),
                            High = F->High;
    if (First + Length < ConstantBits)
      High = placeOf(*F, numberLike(1 << (First + Length)), false);
    else
      Result.Limits.push_back({*F, First + Length});
    if (Low && High)
      Result.Parts.push_back({&I, {*Low, *High}, First});
  }

  void renumber() {
    Result.Places = Weights.size();
    Result.HasWholeRows = Area && all_of(Weights, [&](const Product &Weight) {
                            return Weight.divides(*Area);
                          });
    auto Renumber = [&](unsigned &Place) {
      Place = Place == Top ? Result.Places
                           : count_if(Weights, [&](const Product &Other) {
                               return Other.divides(Weights[Place]);
                             }) - 1;
    };
    auto RenumberBoth = [&](auto &Span) {
      Renumber(Span.Low);
      Renumber(Span.High);
    };
    for_each(Result.Ratios, RenumberBoth);
    for (Digits::Part &P : Result.Parts)
      RenumberBoth(P.Of);
    for (Digits::Limit &X : Result.Limits)
      RenumberBoth(X.Of);
  }

  const Loop &L;
  Invariance IsInvariant;
  std::optional<Product> Area;
  SmallVector<Product, 4> Weights{Product()};
  DenseMap<Instruction *, std::optional<Field>> Known;
  Digits Result;
};

/// The PHI that the value counts along with, else null.
PHINode *phiOf(Value *V, const Loop &L, Invariance IsInvariant) {
  if (Value *A = nullptr, *B = nullptr; match(V, m_Add(m_Value(A), m_Value(B))))
    V = IsInvariant(A) ? B : IsInvariant(B) ? A : V;
  auto *Phi = dyn_cast<PHINode>(withoutCasts(V));
  return Phi && countsUp(*Phi, L) ? Phi : nullptr;
}

bool hasColumn(const Digits &D) {
  return any_of(D.Parts,
                [&](const Digits::Part &P) { return P.Of.High < D.Places; });
}

} // namespace

bool countsUp(const PHINode &Phi, const Loop &L) {
  return Phi.getParent() == L.getHeader() && L.getLoopLatch() &&
         match(Phi.getIncomingValueForBlock(L.getLoopLatch()),
               m_Add(m_Specific(&Phi), m_One()));
}

bool Digits::hasParameters() const {
  return any_of(Ratios,
                [](const Ratio &R) { return !isa<Constant>(R.Divisor); });
}

SmallVector<Value *> Digits::weights(IRBuilder<> &B) const {
  SmallVector<Value *> Weights(Places);
  Weights[0] = B.getInt64(1);
  for (const Ratio &R : Ratios)
    if (!Weights[R.High])
      Weights[R.High] =
          B.CreateMul(Weights[R.Low], B.CreateZExt(R.Divisor, B.getInt64Ty()));
  return Weights;
}

std::optional<Digits> digitsOf(const Loop &L, Invariance IsInvariant,
                               Value *Trips) {
  SmallVector<Instruction *> Divisions;
  for (BasicBlock *Block : L.blocks())
    copy_if(make_pointer_range(*Block), std::back_inserter(Divisions),
            [](Instruction *I) {
              return isQuotient(*I) ||
                     (I->isIntDivRem() && I->getType()->isIntegerTy());
            });
  // The first divisor rules out those that do not fit with it.
  std::ranges::stable_sort(Divisions, {}, [](Instruction *I) {
    return std::pair(!isQuotient(*I), isa<Constant>(I->getOperand(1)));
  });
  SmallSetVector<Value *, 4> Counters;
  for (Instruction *I : Divisions)
    if (Value *V = withoutCasts(I->getOperand(0)); phiOf(V, L, IsInvariant))
      Counters.insert(V);
  // Remainders of several neighbours wrap round an edge.
  if (Counters.size() > 1)
    erase_if(Divisions, [](Instruction *I) { return !isQuotient(*I); });
  for (Value *Counter : Counters)
    if (std::optional<Digits> D =
            Reader(*cast<Instruction>(Counter), *phiOf(Counter, L, IsInvariant),
                   L, IsInvariant, Trips)
                .read(Divisions))
      return D;
  return std::nullopt;
}

std::optional<Digits> anyDigitsOf(const Loop &L) {
  return digitsOf(L, [&](const Value *V) { return L.isLoopInvariant(V); });
}

std::optional<Digits> wholeDigitsOf(const Loop &L) {
  ICmpInst *Test = L.getLatchCmpInst();
  return Test ? digitsOf(
                    L, [&](const Value *V) { return L.isLoopInvariant(V); },
                    Test->getOperand(1))
              : std::nullopt;
}

bool isCollapsed(const Loop &L) {
  std::optional<Digits> D = anyDigitsOf(L);
  if (!D || D->hasParameters() || !hasColumn(*D))
    return D && D->hasParameters();
  // Elsewhere, a power of two rather picks bits, and a small divisor fields.
  auto IsRow = [&](const Digits::Ratio &R) {
    int64_t N = cast<ConstantInt>(R.Divisor)->getSExtValue();
    return !isPowerOf2_64(N) && (N >= ShortestGridRow || L.isInnermost());
  };
  return any_of(D->Ratios, IsRow) || wholeDigitsOf(L) ||
         sharesOutLoops(*L.getHeader()->getParent());
}

} // namespace facet
