#include "detect/Language.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace facet {

Language languageOf(const Module &M) {
  if (const NamedMDNode *Makers = M.getNamedMetadata("llvm.ident"))
    for (const MDNode *Maker : Makers->operands()) {
      StringRef Text = cast<MDString>(Maker->getOperand(0))->getString();
      if (Text.contains("flang version"))
        return Language::Fortran;
      if (Text.contains("rustc version"))
        return Language::Rust;
    }
  return Language::C;
}

std::string sourceNameOf(StringRef Symbol, Language In) {
  // The body of an OpenMP region has a suffix, as in step_..omp_par.
  StringRef Name = Symbol.split("..omp").first.split(".omp").first;
  // flang puts a capital before each part of a name, as in _QMgridPstep.
  if (Name.starts_with("_Q"))
    return Name.substr(Name.find_last_of("PQ") + 1).str();
  if (In == Language::Fortran && Name.consume_back("_"))
    return Name.str();
  std::string Mangled = Name.str();
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Mangled.c_str()) || !Parts.isFunction())
    return demangle(Mangled);
  std::unique_ptr<char, decltype(&std::free)> Text(
      Parts.getFunctionName(nullptr, nullptr), std::free);
  return Text.get();
}

} // namespace facet
