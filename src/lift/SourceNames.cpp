// Recovers the user's names from debug information, or failing that from the
// names of arguments and variables. What is loaded from a structure is named by
// its path, less the members that belong to a library.

#include "lift/SourceNames.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostSteps = 8;
constexpr uint64_t LargestRecord = 512;

struct Named {
  std::string Text;
  const DIType *Type = nullptr;
  /// Whether the value is the address of what is named, rather than its value.
  bool IsAddress = false;
};

const DIType *withoutQualifiers(const DIType *Type) {
  while (isa_and_nonnull<DIDerivedType>(Type) &&
         Type->getTag() != dwarf::DW_TAG_pointer_type &&
         Type->getTag() != dwarf::DW_TAG_reference_type)
    Type = cast<DIDerivedType>(Type)->getBaseType();
  return Type;
}

/// The innermost member that holds this bit of the object.
Named memberOf(Named Object, StringRef Separator, uint64_t Bit) {
  bool IsHidden = false;
  while (auto *Record = dyn_cast_or_null<DICompositeType>(
             withoutQualifiers(std::exchange(Object.Type, nullptr)))) {
    const DIDerivedType *Found = nullptr;
    for (const DINode *Element : Record->getElements())
      if (auto *Member = dyn_cast<DIDerivedType>(Element);
          Member && !Member->isStaticMember() &&
          is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance},
                       Member->getTag()) &&
          Member->getOffsetInBits() <= Bit)
        Found = Member;
    if (!Found)
      break;
    IsHidden |= Found->getName().starts_with("_M_") ||
                Found->getName().starts_with("__");
    if (!IsHidden && !Found->getName().empty()) {
      Object.Text = Object.Text == "this" ? "" : Object.Text + Separator.str();
      Object.Text += Found->getName();
      Separator = ".";
    }
    Bit -= Found->getOffsetInBits();
    Object.Type = Found->getBaseType();
    if (!isa_and_nonnull<DICompositeType>(withoutQualifiers(Object.Type)))
      break;
  }
  return {Object.Text, Object.Type};
}

/// Inlining gives a value several variables. Those of the nest's own function
/// come first.
std::optional<Named> variableOf(Value *V, const DISubprogram *Scope) {
  SmallVector<DbgVariableRecord *> Records;
  if (!isa<Constant>(V))
    findDbgUsers(V, Records);
  erase_if(Records, [](DbgVariableRecord *R) {
    StringRef Name = R->getVariable()->getName();
    return Name.empty() || Name.starts_with("__") || R->hasArgList() ||
           any_of(R->getExpression()->expr_ops(), [](auto Op) {
             return !is_contained<uint64_t>({dwarf::DW_OP_LLVM_fragment,
                                             dwarf::DW_OP_LLVM_convert,
                                             dwarf::DW_OP_stack_value},
                                            Op.getOp());
           });
  });
  if (Records.empty())
    return std::nullopt;
  // A pointer that a loop swaps goes by the name that it has at the loop's top.
  auto *Phi = dyn_cast<PHINode>(V);
  DbgVariableRecord *Best =
      *std::ranges::min_element(Records, {}, [&](DbgVariableRecord *R) {
        const DILocalVariable *X = R->getVariable();
        return std::tuple(X->getScope()->getSubprogram() != Scope,
                          bool(R->getDebugLoc().getInlinedAt()),
                          Phi && R->getParent() != Phi->getParent(),
                          X->getLine(), X->getName());
      });
  Named Whole{
      Best->getVariable()->getName().str(), Best->getVariable()->getType(),
      Best->isDbgDeclare() || (Best->isDbgAssign() && Best->getAddress() == V)};
  if (Whole.IsAddress ||
      !isa_and_nonnull<DICompositeType>(withoutQualifiers(Whole.Type)))
    return Whole;
  auto Piece = Best->getExpression()->getFragmentInfo();
  return memberOf(Whole, ".", Piece ? Piece->OffsetInBits : 0);
}

/// A COMMON block has a variable for each member. This takes the one that holds
/// the offset, and counts that from there.
Named globalOf(const GlobalVariable &Global, int64_t &Offset) {
  SmallVector<DIGlobalVariableExpression *> Variables;
  Global.getDebugInfo(Variables);
  Named Found{demangle(Global.getName()), nullptr, true};
  std::optional<int64_t> Start;
  for (const DIGlobalVariableExpression *Each : Variables)
    if (int64_t Own = 0; Each->getExpression()->extractIfOffset(Own) &&
                         Own <= std::max<int64_t>(Offset, 0) && Own > Start) {
      Start = Own;
      Found = {Each->getVariable()->getName().str(),
               Each->getVariable()->getType(), true};
    }
  Offset -= Start.value_or(0);
  return Found;
}

/// The member at this offset from an address.
Named contentOf(Named From, int64_t Offset) {
  auto *Pointer = dyn_cast_or_null<DIDerivedType>(withoutQualifiers(From.Type));
  if (From.IsAddress && Pointer)
    return {From.Text, Pointer};
  if (!From.IsAddress)
    From.Type = Pointer ? Pointer->getBaseType() : nullptr;
  bool IsArrow = Pointer && Pointer->getTag() == dwarf::DW_TAG_pointer_type;
  return memberOf(From, IsArrow ? "->" : ".", Offset * 8);
}

Named nameOf(Value *V, const Clone &C, unsigned Steps, int64_t &Offset) {
  if (auto *Formal = dyn_cast<Argument>(V);
      !Formal || Formal->getParent() == &C.function())
    if (Value *Original = C.originalOf(V))
      V = Original;
  if (auto *Global = dyn_cast<GlobalVariable>(V))
    return globalOf(*Global, Offset);
  if (std::optional<Named> Variable = variableOf(V, C.Scope))
    return *Variable;
  if (isa<Argument, AllocaInst>(V))
    return {V->getName().split('.').first.str()};
  if (Steps == MostSteps)
    return {};
  if (isa<CastInst, FreezeInst, GEPOperator>(V))
    return {nameOf(cast<User>(V)->getOperand(0), C, Steps + 1, Offset).Text};
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return {};
  const DataLayout &Layout = Load->getDataLayout();
  APInt Bytes(Layout.getIndexTypeSizeInBits(Load->getPointerOperandType()), 0);
  Value *Object = Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      Layout, Bytes, true);
  int64_t Within = Bytes.getSExtValue();
  Named From = nameOf(Object, C, Steps + 1, Within);
  return contentOf(From, Within);
}

} // namespace

std::string sourceNameOf(Value *V, const Clone &C) {
  int64_t Offset = 0;
  return nameOf(V, C, 0, Offset).Text;
}

std::string sourceNameOf(Value *Base, const Clone &C, int64_t Offset) {
  Named Whole = nameOf(Base, C, 0, Offset);
  const DIType *Type = withoutQualifiers(Whole.Type);
  if (const auto *Pointer = dyn_cast_or_null<DIDerivedType>(Type))
    Type =
        Whole.IsAddress ? nullptr : withoutQualifiers(Pointer->getBaseType());
  // A field of the first of many small records does not name them all.
  uint64_t Bytes = Type ? Type->getSizeInBits() / 8 : 0;
  return Bytes > LargestRecord && uint64_t(Offset) < Bytes
             ? contentOf(Whole, Offset).Text
             : Whole.Text;
}

std::map<unsigned, std::string> counterNamesOf(const Region &R) {
  std::map<unsigned, std::string> Names;
  for (Loop *Outermost : R.Loops)
    for (Loop *L : Outermost->getLoopsInPreorder())
      for (PHINode &Phi : L->getHeader()->phis())
        if (DebugLoc Place = placeOf(*L); Place && Phi.getType()->isIntegerTy())
          if (std::optional<Named> Variable = variableOf(&Phi, nullptr))
            Names.try_emplace(Place.getLine(), Variable->Text);
  return Names;
}

} // namespace facet
