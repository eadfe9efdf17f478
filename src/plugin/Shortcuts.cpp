// Most of the time that Facet adds to a build is LLVM's, on the fast versions.
// They skip the passes that take long there and gain nothing.

#include "plugin/Shortcuts.h"

#include "emit/Emit.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/OptBisect.h"

using namespace llvm;

namespace facet {
namespace {

/// These passes take long over register tiles. The first would also pair up the
/// copies of a float, and x86 computes such a pair with two more lanes, which
/// may raise exceptions.
bool isWorthRunning(StringRef Pass, Any Unit) {
  const auto *const *L = any_cast<const llvm::Loop *>(&Unit);
  const auto *const *Whole = any_cast<const Function *>(&Unit);
  const Function *Fn = L       ? (*L)->getHeader()->getParent()
                       : Whole ? *Whole
                               : nullptr;
  return !Fn || !Fn->hasFnAttribute(FastMark) ||
         !is_contained({"SLPVectorizerPass", "LoopLoadEliminationPass",
                        "LoopDeletionPass"},
                       Pass);
}

/// The back end's passes ask only this gate, and name the function in text. Its
/// second scheduler is quadratic in a block, and a CPU that runs out of order
/// does the same work again.
class BackEndGate : public OptPassGate {
public:
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Pass, StringRef Unit) const override {
    return Pass != "post-RA-sched" || !Unit.contains(".facet");
  }
};

} // namespace

void skipOptimiserPasses(PassInstrumentationCallbacks &Hooks) {
  Hooks.registerShouldRunOptionalPassCallback(isWorthRunning);
}

void skipBackEndPasses(Module &M) {
  static BackEndGate Gate;
  // The user's own gate, as of -opt-bisect-limit, stays.
  if (M.getTargetTriple().isX86() &&
      !M.getContext().getOptPassGate().isEnabled())
    M.getContext().setOptPassGate(Gate);
}

} // namespace facet
