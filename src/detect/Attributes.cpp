#include "detect/Attributes.h"

using namespace llvm;

namespace facet {
namespace {

bool isAboutBehaviour(Attribute::AttrKind Kind) {
  return is_contained({Attribute::AllocKind,
                       Attribute::AllocSize,
                       Attribute::AlwaysInline,
                       Attribute::Builtin,
                       Attribute::Convergent,
                       Attribute::InlineHint,
                       Attribute::JumpTable,
                       Attribute::Memory,
                       Attribute::MustProgress,
                       Attribute::NoBuiltin,
                       Attribute::NoCallback,
                       Attribute::NoCfCheck,
                       Attribute::NoCreateUndefOrPoison,
                       Attribute::NoDuplicate,
                       Attribute::NoFree,
                       Attribute::NoRecurse,
                       Attribute::NoReturn,
                       Attribute::NoSync,
                       Attribute::ReturnsTwice,
                       Attribute::Speculatable,
                       Attribute::WillReturn},
                      Kind);
}

/// Hooks and conventions of the source's own entry. The limit on the frame is
/// held by emit/FrameSize.cpp.
bool isAboutEntry(StringRef Name) {
  return any_of(
      ArrayRef({"_ZGV", "aarch64_in", "aarch64_new", "aarch64_out", "alloc-",
                "dontcall-", "fentry-call", "fmv-features",
                "instrument-function", "interrupt", "modular-format",
                "no_callee_saved", "patchable-function", "warn-stack-size"}),
      [&](StringRef Start) { return Name.starts_with(Start); });
}

} // namespace

void inheritAttributes(const Function &From, Function &To) {
  for (Attribute A : From.getAttributes().getFnAttrs())
    if (A.isStringAttribute() ? !isAboutEntry(A.getKindAsString())
                              : !isAboutBehaviour(A.getKindAsEnum()))
      To.addFnAttr(A);
  To.addFnAttr(Attribute::NoInline);
  To.addFnAttr(Attribute::NoUnwind);
}

} // namespace facet
