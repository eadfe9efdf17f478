// A Fortran pointer to an array has a descriptor, with a stride in bytes for
// each dimension. Nearly always the first is that of a plain array, which
// vectors need. So that stride becomes a constant, behind a side exit:
//
//   p.base + i * s   =>   if (s != 8) fail; p.base + i * 8
//
// In its version for contiguous arguments, flang adds up the other strides and
// shifts the sum, to count elements. Each of them is required to be whole.

#include "canonicalise/Descriptors.h"

#include "canonicalise/Passes.h"
#include "detect/Assignments.h"
#include "detect/Language.h"
#include "detect/Origins.h"
#include "detect/Uses.h"
#include "symbolic/Symbolic.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

using descriptor::offsetOf;

constexpr unsigned MostDimensions = 7;
constexpr unsigned MostAddresses = 200;

/// How far the loaded integer lies after the start of a descriptor, whose base
/// address is loaded too.
std::optional<int64_t> fieldOffsetOf(const Value &V) {
  const auto *Load =
      dyn_cast<LoadInst>(isa<FreezeInst>(V) ? cast<User>(V).getOperand(0) : &V);
  if (!Load || !V.getType()->isIntegerTy(64) ||
      Load->getDataLayout().getPointerSizeInBits() != 64 ||
      languageOf(*Load->getModule()) != Language::Fortran)
    return std::nullopt;
  const DataLayout &Layout = Load->getDataLayout();
  int64_t Own = 0;
  SmallVector<const Value *> Addresses{
      GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Own, Layout)};
  std::optional<int64_t> Nearest;
  for (unsigned N = 0; N < Addresses.size() && N < MostAddresses; ++N)
    for (const User *U : Addresses[N]->users()) {
      if (const auto *Step = dyn_cast<GEPOperator>(U);
          Step && Step->hasAllConstantIndices())
        Addresses.push_back(Step);
      if (!isa<LoadInst>(U) || !U->getType()->isPointerTy())
        continue;
      int64_t Start = 0;
      GetPointerBaseWithConstantOffset(Addresses[N], Start, Layout);
      if (int64_t Offset = Own - Start;
          Offset >= offsetOf(descriptor::LowerBound, 0) &&
          Offset < offsetOf(descriptor::LowerBound, MostDimensions))
        Nearest = std::min(Offset, Nearest.value_or(Offset));
    }
  return Nearest;
}

/// The bytes that are accessed at each step of the stride: one number, or the
/// two parts of a complex one. Nothing if the stride has other uses.
std::optional<int64_t> elementSizeAt(Value &Stride, const DataLayout &Layout) {
  SmallSetVector<std::pair<Value *, int64_t>, 16> Work;
  Work.insert({&Stride, 0});
  int64_t Reach = 0, Each = 0;
  for (unsigned N = 0; N < Work.size(); ++N)
    for (auto [V, Offset] = Work[N]; User *U : V->users()) {
      auto *Step = dyn_cast<GetElementPtrInst>(U);
      APInt Fixed(64, 0);
      if (N == MostAddresses ||
          (V == &Stride && !Step && !isa<MulOperator, AddOperator>(U)))
        return std::nullopt;
      if (Step && Step->accumulateConstantOffset(Layout, Fixed)) {
        Work.insert({U, Offset + Fixed.getSExtValue()});
      } else if (Step ? V->getType()->isPointerTy() ||
                            Step->getSourceElementType()->isIntegerTy(8)
                      : isa<AddOperator>(U) || V == &Stride ||
                            (isa<MulOperator>(U) &&
                             is_contained(Stride.users(), V) &&
                             isa<AddOperator>(V))) {
        Work.insert({U, Offset});
      } else if (getLoadStorePointerOperand(U) == V) {
        Each = Layout.getTypeStoreSize(getLoadStoreType(U));
        Reach = std::max(Reach, Offset + Each);
      }
    }
  return Each && (Reach == Each || Reach == 2 * Each) ? std::optional(Reach)
                                                      : std::nullopt;
}

/// The size of an element, if flang's test for a contiguous array is made here.
std::optional<int64_t> sizeTestedFor(Value &Stride) {
  const APInt *Size = nullptr;
  for (User *Test : Stride.users())
    if (!Test->use_empty() &&
        match(Test, m_SpecificICmp(CmpInst::ICMP_EQ, m_Specific(&Stride),
                                   m_Power2(Size))))
      return Size->getSExtValue();
  return std::nullopt;
}

/// The constant that the source has found the value equal to, if only that
/// leads to the block.
Constant *testedValueOf(Value &V, BasicBlock *Block,
                        const DominatorTree &Dominators) {
  for (User *Test : V.users()) {
    Constant *Known = nullptr;
    if (!match(Test, m_SpecificICmp(CmpInst::ICMP_EQ, m_Specific(&V),
                                    m_ImmConstant(Known))))
      continue;
    for (Value *All :
         computedFrom(*Test, [](User *U) { return match(U, m_LogicalAnd()); }))
      for (User *U : All->users())
        if (auto *Branch = dyn_cast<BranchInst>(U);
            Branch &&
            Dominators.dominates({Branch->getParent(), Branch->getSuccessor(0)},
                                 Block))
          return Known;
  }
  return nullptr;
}

} // namespace

void fixTestedStrides(const Region &R, Clone &C) {
  const auto &Dominators =
      C.analyses().getResult<DominatorTreeAnalysis>(C.original());
  for (auto [A, Formal] : zip_first(C.arguments(), C.function().args()))
    if (!A.IsEntryValue && fieldOffsetOf(*A.Original))
      if (Constant *Known = testedValueOf(*A.Original, R.entry(), Dominators))
        Formal.replaceUsesWithIf(Known, [](Use &) { return true; });
}

bool isDescriptorField(const Instruction &I) {
  return fieldOffsetOf(I).has_value();
}

std::vector<Poly> describedStrides(Value &Base, ArrayRef<Poly> Offsets,
                                   const Symbolic &Values, const Clone &C) {
  auto Descriptor = originOf(Base, C);
  if (!Descriptor || languageOf(*C.function().getParent()) != Language::Fortran)
    return {};
  std::map<int64_t, Poly> Fields;
  for (const Poly &Offset : Offsets)
    for (Symbol Parameter : Offset.symbols())
      if (auto Origin = Parameter.Kind == Symbol::Param
                            ? originOf(*Values.parameters()[Parameter.Index], C)
                            : std::nullopt;
          Origin && Origin->first == Descriptor->first)
        Fields[Origin->second - Descriptor->second] = Parameter;
  // An allocatable array's strides are products of its extents.
  std::vector<Poly> Strides;
  Poly Product = 1;
  for (unsigned D = 0; D < MostDimensions; ++D) {
    if (Poly Own = Fields[offsetOf(descriptor::Stride, D)]; !Own.isZero())
      Strides.push_back(Own);
    else if (!Product.isConstant() &&
             !Fields[offsetOf(descriptor::LowerBound, D)].isZero())
      Strides.push_back(Product);
    Product = Product * Fields[offsetOf(descriptor::Extent, D)];
  }
  return Strides;
}

void assumeWholeStrides(Clone &C) {
  constexpr uint64_t LargestShift = 5;
  if (languageOf(*C.function().getParent()) != Language::Fortran)
    return;
  Symbolic Values(C);
  SmallVector<std::pair<Value *, uint64_t>> Offsets;
  for (Instruction &I : instructions(C.function())) {
    Value *Bytes = nullptr;
    uint64_t Shift = 0;
    if (I.getType()->isIntegerTy(64) && !C.isInvariant(&I) &&
        match(&I, m_AShr(m_Value(Bytes), m_ConstantInt(Shift))) &&
        Shift <= LargestShift)
      Offsets.emplace_back(Bytes, Shift);
  }
  MapVector<Value *, int64_t> Strides;
  auto IsParameter = [](Symbol S) { return S.Kind == Symbol::Param; };
  for (auto [Bytes, Shift] : Offsets)
    for (Poly Sum = Values.formOf(Bytes).Value;
         const auto &[M, Factor] : Sum.terms())
      if (Factor % (1 << Shift) && count_if(M, IsParameter) == 1)
        if (Value *V = Values.parameters()[find_if(M, IsParameter)->Index];
            fieldOffsetOf(isa<Argument>(V) && C.originalOf(V) ? *C.originalOf(V)
                                                              : *V))
          Strides[V] = std::max<int64_t>(Strides[V], 1 << Shift);
  for (auto [Stride, Bytes] : Strides) {
    IRBuilder<> B(C.preambleEnd());
    C.require(B.CreateIsNull(B.CreateAnd(Stride, Bytes - 1)), true);
    C.Multiples[Stride] = Bytes;
  }
  if (!Strides.empty())
    C.refresh();
}

void assumeUnitStrides(Clone &C) {
  Function &Fn = C.function();
  SmallVector<std::pair<Value *, int64_t>> Strides;
  auto Add = [&](Value &Own, const Value *Source) {
    if (!Source || fieldOffsetOf(*Source) != offsetOf(descriptor::Stride, 0))
      return;
    std::optional<int64_t> Bytes = sizeTestedFor(Own);
    // Where flang has tested it before, this is its version for one case.
    if (!Bytes &&
        none_of(Source->users(), IsaPred<ICmpInst, AShrOperator, FreezeInst>))
      Bytes = elementSizeAt(Own, Fn.getDataLayout());
    if (Bytes)
      Strides.emplace_back(&Own, *Bytes);
  };
  for (Argument &Formal : Fn.args())
    Add(Formal, C.originalOf(&Formal));
  for (Instruction &I : instructions(Fn))
    if (!C.isInvariant(&I))
      Add(I, &I);
  for (auto [Stride, Bytes] : Strides) {
    Constant *Unit = ConstantInt::get(Stride->getType(), Bytes);
    Stride->replaceUsesWithIf(Unit, [](Use &) { return true; });
    auto *Load = dyn_cast<Instruction>(Stride);
    Instruction *After = Load ? Load->getNextNode() : C.preambleEnd();
    Value *Differs = IRBuilder<>(After).CreateICmpNE(Stride, Unit);
    if (Load)
      SplitBlockAndInsertIfThen(Differs, After->getIterator(), false, nullptr,
                                nullptr, nullptr, C.fail());
    else
      C.require(Differs, false);
  }
  if (!Strides.empty())
    C.refresh();
}

} // namespace facet
