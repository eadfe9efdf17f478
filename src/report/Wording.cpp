// Spells the side table's values and operations as C would.

#include "report/Wording.h"

#include "detect/Operations.h"
#include "lift/SourceNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

StringRef operatorOf(const Instruction &I) {
  if (const auto *Test = dyn_cast<CmpInst>(&I)) {
    StringRef Name = CmpInst::getPredicateName(Test->getPredicate());
    return StringSwitch<StringRef>(Name.take_back(2))
        .Case("eq", "==")
        .Case("ne", "!=")
        .Case("lt", "<")
        .Case("le", "<=")
        .Case("gt", ">")
        .Case("ge", ">=")
        .Default("");
  }
  return StringSwitch<StringRef>(I.getOpcodeName())
      .EndsWith("add", "+")
      .EndsWith("sub", "-")
      .EndsWith("mul", "*")
      .EndsWith("div", "/")
      .EndsWith("rem", "%")
      .EndsWith("shr", ">>")
      .Case("shl", "<<")
      .Case("and", "&")
      .Case("or", "|")
      .Case("xor", "^")
      .Default("");
}

std::string patternOf(const Instruction &I) {
  if (StringRef Sign = operatorOf(I); !Sign.empty())
    return ("(@0 " + Sign + " @1)").str();
  if (isa<CastInst, FreezeInst>(I))
    return "@0";
  if (isa<UnaryOperator>(I))
    return "-@0";
  if (isa<SelectInst>(I))
    return "(@0 ? @1 : @2)";
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  std::string Text = I.getOpcodeName();
  if (Callee && Callee->getIntrinsicID() == Intrinsic::fmuladd)
    return "(@0 * @1 + @2)";
  if (Callee && Callee->isIntrinsic())
    Text = Intrinsic::getBaseName(Callee->getIntrinsicID()).split('.').second;
  else if (isAlarm(I))
    Text = "leave_if";
  else if (Callee)
    Text = StringRef(demangle(Callee->getName())).split('(').first;
  Text += "(";
  for (unsigned N = 0; N < (Call ? Call->arg_size() : I.getNumOperands()); ++N)
    Text += (N ? ", @" : "@") + std::to_string(N);
  return Text + ")";
}

std::string wordFor(Value *V, const Clone &C, const Twine &Otherwise) {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return toString(Number->getValue(), 10, Number->getBitWidth() > 1);
  if (auto *Number = dyn_cast<ConstantFP>(V)) {
    SmallString<16> Digits;
    Number->getValueAPF().toString(Digits, 7);
    return std::string(Digits);
  }
  std::string Name = sourceNameOf(V, C);
  return Name.empty() ? Otherwise.str() : Name;
}

} // namespace

Vocabulary vocabularyOf(const Region &R, const Clone &C,
                        const SideTable &Table) {
  Vocabulary Words{.Counters = counterNamesOf(R)};
  for (auto [N, V] : enumerate(Table.Parameters))
    Words.Parameters.push_back(wordFor(V, C, "size" + Twine(N)));
  for (auto [N, V] : enumerate(Table.Inputs))
    Words.Inputs.push_back(wordFor(V, C, "value" + Twine(N)));
  for (const Instruction *I : Table.Operations)
    Words.Operations.push_back(patternOf(*I));
  return Words;
}

} // namespace facet
