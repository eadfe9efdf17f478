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

Named globalOf(const GlobalVariable &Global) {
  SmallVector<DIGlobalVariableExpression *> Variables;
  Global.getDebugInfo(Variables);
  if (Variables.empty())
    return {demangle(Global.getName()), nullptr, true};
  const DIGlobalVariable *First = Variables[0]->getVariable();
  return {First->getName().str(), First->getType(), true};
}

Named nameOf(Value *V, const Clone &C, unsigned Steps) {
  if (auto *Formal = dyn_cast<Argument>(V);
      !Formal || Formal->getParent() == &C.function())
    if (Value *Original = C.originalOf(V))
      V = Original;
  if (auto *Global = dyn_cast<GlobalVariable>(V))
    return globalOf(*Global);
  if (std::optional<Named> Variable = variableOf(V, C.Scope))
    return *Variable;
  if (isa<Argument, AllocaInst>(V))
    return {V->getName().split('.').first.str()};
  if (Steps == MostSteps)
    return {};
  if (isa<CastInst, FreezeInst, GEPOperator>(V))
    return {nameOf(cast<User>(V)->getOperand(0), C, Steps + 1).Text};
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return {};
  const DataLayout &Layout = Load->getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Load->getPointerOperandType()), 0);
  Named From =
      nameOf(Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                 Layout, Offset, true),
             C, Steps + 1);
  auto *Pointer = dyn_cast_or_null<DIDerivedType>(withoutQualifiers(From.Type));
  if (From.IsAddress && Pointer)
    return {From.Text, Pointer};
  if (!From.IsAddress)
    From.Type = Pointer ? Pointer->getBaseType() : nullptr;
  bool IsArrow = Pointer && Pointer->getTag() == dwarf::DW_TAG_pointer_type;
  return memberOf(From, IsArrow ? "->" : ".", Offset.getSExtValue() * 8);
}

} // namespace

std::string sourceNameOf(Value *V, const Clone &C) {
  return nameOf(V, C, 0).Text;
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
