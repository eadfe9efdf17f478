// What the calls in a nest do, beyond what their own attributes say.

#ifndef FACET_DETECT_CALLEES_H
#define FACET_DETECT_CALLEES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"

namespace facet {

/// What the call may touch, by its attributes or those of all its targets.
/// Nothing unless it is sure to return, and its targets are known.
std::optional<llvm::MemoryEffects> effectsOf(const llvm::CallInst &Call);

/// The blocks from which the function can return. Edges to others, as where it
/// reports an error and stops, are side exits of a nest that calls it.
llvm::SmallSetVector<llvm::BasicBlock *, 8> returningBlocks(llvm::Function &Fn);

/// Whether it calls a small function of the same file, whose copy in the nest
/// would compute the same, and hold only what a nest can.
bool isInlinable(const llvm::Instruction &I);

/// The same for a gang, which takes large functions too, with their nests and
/// local arrays.
bool isInlinableInGang(const llvm::Instruction &I,
                       const llvm::TargetLibraryInfo &Libraries);

/// The C library's function that it calls, or NotLibFunc.
llvm::LibFunc libraryFunctionOf(const llvm::Instruction &I,
                                const llvm::TargetLibraryInfo &Libraries);

/// For _FORTIFY_SOURCE's __memset_chk and its kin, the fill that they check.
std::optional<llvm::Intrinsic::ID>
checkedFillOf(const llvm::Instruction &I,
              const llvm::TargetLibraryInfo &Libraries);

/// Whether it makes or ends the storage of a local array, or of a temporary
/// that the compiler has made. A program may count its own calls of malloc.
bool managesLocal(const llvm::Instruction &I,
                  const llvm::TargetLibraryInfo &Libraries);

} // namespace facet

#endif
