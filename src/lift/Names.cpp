#include "lift/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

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

std::string Names::unique(std::string Name) {
  while (!Taken.insert(Name).second)
    Name += '_';
  return Name;
}

} // namespace facet
