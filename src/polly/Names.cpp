#include "polly/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace facet {

Names::Names(const Function &Fn) : Slots(Fn.getParent(), false) {
  Slots.incorporateFunction(Fn);
}

std::string Names::operand(const Value &V) {
  std::string Text;
  raw_string_ostream Out(Text);
  V.printAsOperand(Out, false, Slots);
  return Text;
}

std::string Names::text(const Value &V) {
  std::string Text;
  raw_string_ostream Out(Text);
  V.print(Out, Slots);
  return Text;
}

std::string Names::word(const Value &V) {
  std::string Word =
      V.hasName() ? V.getName().str() : StringRef(operand(V)).ltrim("%@").str();
  std::ranges::replace_if(Word, [](char C) { return !isAlnum(C); }, '_');
  return Word;
}

std::string Names::parameter(const Value *V, unsigned Number) {
  static const Regex Reserved(
      "^([0-9].*|[ioec][0-9]+|p_[0-9]+|min|max|mod|floor|ceil|floord|ceild|"
      "and|or|not|exists|implies|rat|true|false|infty|infinity|nan)?$",
      Regex::IgnoreCase);
  std::string Word = V ? word(*V) : "";
  return unique(Reserved.match(Word) ? "p_" + std::to_string(Number) : Word);
}

std::string suffixOf(unsigned Number) {
  return Number == 0   ? ""
         : Number < 26 ? std::string{'_', char('a' + Number)}
                       : "_" + std::to_string(Number + 1);
}

std::string Names::unique(std::string Name) {
  while (!Taken.insert(Name).second)
    Name += '_';
  return Name;
}

} // namespace facet
