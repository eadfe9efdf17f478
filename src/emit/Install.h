#ifndef FACET_EMIT_INSTALL_H
#define FACET_EMIT_INSTALL_H

#include "emit/Emit.h"

namespace facet {

/// A region whose fast version is complete.
struct Replacement {
  Region Original;
  std::unique_ptr<Clone> Copy;
  FastVersion Fast;
  llvm::DebugLoc Place;
};

/// Makes the function try each fast version before its original loops. This is
/// the first change to the function, and cannot fail.
void install(llvm::Function &Fn, std::vector<Replacement> &All,
             const Options &Opts);

/// Whether the loop is the fallback of a fast version already.
bool isFallback(const llvm::Loop &L);

} // namespace facet

#endif
