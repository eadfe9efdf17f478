#ifndef FACET_EMIT_TRACE_H
#define FACET_EMIT_TRACE_H

#include "llvm/IR/BasicBlock.h"
#include "llvm/IR/ValueHandle.h"

namespace facet {

/// A block that runs when the guard turns a call away, and why it does.
struct Detour {
  std::string Cause;
  llvm::WeakVH Block;
};

/// Counts the entries of all these blocks, and prints the counts at exit.
/// The kind, if there is one, follows the nest's place there.
void addTrace(llvm::BasicBlock &Fast,
              llvm::ArrayRef<llvm::BasicBlock *> Original,
              const std::vector<Detour> &Detours, const llvm::DebugLoc &Place,
              llvm::StringRef Kind = "");

constexpr const char *TooSmall = "the loops are too short to gain";

} // namespace facet

#endif
