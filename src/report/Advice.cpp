// support/Refusals.def speaks of C in general. These tables say where another
// language, or a known callee, needs other words.

#include "report/Advice.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace facet {
namespace {

struct OwnAdvice {
  Why Reason;
  /// Null where C's will do.
  const char *Fortran, *Rust;
};

constexpr OwnAdvice ByLanguage[] = {
    {Why::OpaqueCall,
     "define the procedure in this file, so that it is inlined, or move the "
     "call out of the loops",
     "mark the function #[inline], or move the call out of the loops"},
    {Why::UnknownType,
     "Facet handles real(4), real(8) and integers of up to 8 bytes",
     "Facet handles f32, f64 and integers of up to 64 bits"},
    {Why::UnknownBase, "index one array, rather than following pointers",
     nullptr},
    {Why::UnknownExtent,
     "pass the arrays as arguments that are neither pointers nor targets",
     "pass the arrays as slices, each an argument of its own"},
    {Why::UnstableZero, "write the comparison out with merge",
     "write the comparison out, as in if x > y { x } else { y }"},
};

struct KnownCallee {
  const char *Pattern;
  /// Null keeps the callee's own.
  const char *Name;
  const char *Advice;
};

constexpr const char *MoveOutput = "move the input or output out of the loops";
constexpr const char *MoveAllocation = "allocate once, outside the loops";

/// Nobody can inline these, or declare them free of effects.
constexpr KnownCallee Callees[] = {
    {"^_FortranAio", "a READ, WRITE or PRINT statement's library", MoveOutput},
    {"^(__)?(f?(printf|puts|putc|putchar|scanf|getc)|fwrite|fread|fflush)"
     "(_chk)?$|^std::.*(basic_)?[io]stream",
     nullptr, MoveOutput},
    {"^_FortranA(Allocatable|Pointer)", "an allocation", MoveAllocation},
    {"^(malloc|calloc|realloc|free|aligned_alloc)$|^operator (new|delete)",
     nullptr, MoveAllocation},
    {"^llvm\\.stack(save|restore)", "for a local array of variable size",
     MoveAllocation},
    {"^_FortranAAssign", "the library's assignment of arrays",
     "write the assignment as loops"},
    {"^__kmpc_|^omp_", "the OpenMP runtime", ""},
    {"^P?MPI_|^mpi_", nullptr, ""},
    {"^inline assembly$", nullptr, ""},
    {"^a function pointer$", nullptr,
     "call the function by its name, so that it can be inlined"},
};

struct TypeName {
  StringRef InIR;
  const char *C, *Fortran, *Rust;
};

constexpr TypeName Types[] = {
    {"x86_fp80", "long double", "real(10)", "f80"},
    {"fp128", "_Float128", "real(16)", "f128"},
    {"half", "_Float16", "real(2)", "f16"},
    {"bfloat", "__bf16", "real(3)", "bf16"},
    {"i128", "__int128", "integer(16)", "i128"},
    {"i1", "bool", "logical", "bool"},
};

std::string typeIn(Language Spoken, StringRef InIR) {
  for (const TypeName &T : Types)
    if (T.InIR == InIR)
      return Spoken == Language::C         ? T.C
             : Spoken == Language::Fortran ? T.Fortran
                                           : T.Rust;
  if (InIR.starts_with("<"))
    return "vector";
  if (unsigned Bits = 0;
      InIR.starts_with("i") && !InIR.drop_front().getAsInteger(10, Bits))
    return std::to_string(Bits) + "-bit integer";
  return InIR.starts_with("ptr") ? "pointer to another address space"
                                 : "structure";
}

/// Gives the callee its name in the source. Returns the advice, if it has any
/// of its own.
const char *nameCallee(Language Spoken, std::string &Callee) {
  if (Spoken == Language::Fortran && (Callee == "malloc" || Callee == "free")) {
    Callee += " for an array or a temporary";
    return "allocate outside the loops, and write array expressions as loops";
  }
  for (const KnownCallee &Known : Callees)
    if (Regex(Known.Pattern).match(Callee)) {
      Callee = Known.Name ? Known.Name : sourceNameOf(Callee, Spoken);
      return Known.Advice;
    }
  if (StringRef Name = Callee; Name.consume_front("_FortranA")) {
    Callee = "the library's " + Name.str();
    return "write that intrinsic out as loops";
  }
  Callee = sourceNameOf(Callee, Spoken);
  return nullptr;
}

} // namespace

std::string explainIn(Language Spoken, Refusal R) {
  const char *Advice = nullptr;
  if (R.Reason == Why::UnknownType)
    R.Detail = typeIn(Spoken, R.Detail);
  if (R.Reason == Why::OpaqueCall)
    Advice = nameCallee(Spoken, R.Detail);
  for (const OwnAdvice &Own : ByLanguage)
    if (!Advice && Own.Reason == R.Reason && Spoken != Language::C)
      Advice = Spoken == Language::Fortran ? Own.Fortran : Own.Rust;
  return R.explain(Advice);
}

} // namespace facet
