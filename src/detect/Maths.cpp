#include "detect/Maths.h"

#include "detect/Language.h"

using namespace llvm;

namespace facet {
namespace {

/// Each also stands for its version for floats.
constexpr StringRef OfLibm[] = {
    "cabs",   "cacos", "cacosh", "carg", "casin",      "casinh",  "catan",
    "catanh", "ccos",  "ccosh",  "cexp", "clog",       "cpow",    "cproj",
    "csin",   "csinh", "csqrt",  "ctan", "ctanh",      "drem",    "erfc",
    "exp10",  "j0",    "j1",     "jn",   "llrint",     "llround", "lrint",
    "lround", "y0",    "y1",     "yn",   "significand"};

/// Each also stands for all its kinds, as in Exponent8_4.
constexpr StringRef OfFortran[] = {
    "ErfcScaled", "Exponent", "Fraction", "RRSpacing", "Scale", "SetExponent",
    "Spacing",    "cpowi",    "cpowk",    "zpowi",     "zpowk"};

/// Empty if the program has a function of that name itself.
StringRef libraryNameOf(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && !Call.isNoBuiltin()
             ? Callee->getName()
             : "";
}

} // namespace

bool isLibraryMaths(const CallInst &Call) {
  StringRef Name = libraryNameOf(Call);
  if (Name.empty() || any_of(Call.args(), [](const Value *V) {
        return V->getType()->isPointerTy();
      }))
    return false;
  if (Name.consume_front("_FortranA"))
    return is_contained(OfFortran, Name.rtrim("0123456789_"));
  Name.consume_back("f");
  // The C library's header says that they throw nothing; a user's own would
  // not. flang says nothing.
  return is_contained(OfLibm, Name) && !Call.arg_empty() &&
         (Call.doesNotThrow() ||
          languageOf(*Call.getModule()) == Language::Fortran);
}

bool isCheckedRemainder(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && is_contained({"_FortranAModReal4", "_FortranAModReal8",
                               "_FortranAModuloReal4", "_FortranAModuloReal8"},
                              libraryNameOf(*Call));
}

} // namespace facet
