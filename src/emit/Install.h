#ifndef FACET_EMIT_INSTALL_H
#define FACET_EMIT_INSTALL_H

#include "emit/Emit.h"

namespace facet {

/// A region's fast version for one machine, and one case of its flags.
struct Variant {
  std::unique_ptr<Clone> Copy;
  FastVersion Fast;
  /// The level of x86-64 that it needs, or 0 if it runs wherever the source
  /// does.
  unsigned Level;
};

/// A region whose fast versions are complete.
struct Replacement {
  Region Original;
  llvm::DebugLoc Place;
  /// The highest level first. All take the same arguments.
  std::vector<Variant> Variants;
  /// Once it is installed: the block that chooses between them and the source.
  llvm::BasicBlock *Entry = nullptr;

  const Clone &copy() const { return *Variants.front().Copy; }
};

/// Makes the function try each fast version before its original loops. This is
/// the first change to the function, and cannot fail.
void install(llvm::Function &Fn, llvm::MutableArrayRef<Replacement> All,
             const Options &Opts);

/// The linker keeps one copy of an inline function, and should keep only that
/// copy's fast versions. Nothing else may then come to call them.
void placeBeside(llvm::Function &Source,
                 llvm::ArrayRef<llvm::Function *> Generated);

/// A second run leaves alone the loops that are the fallback of a fast version,
/// or in a convoy.
void markFallback(llvm::Loop &L);
bool isFallback(const llvm::Loop &L);

} // namespace facet

#endif
