// What every fast version starts and ends with, whatever its loops.

#ifndef FACET_EMIT_FINISH_H
#define FACET_EMIT_FINISH_H

#include "emit/Emit.h"
#include "emit/Guard.h"
#include "emit/Threads.h"

namespace facet {

/// The functions that serve a version take their names from its own.
void nameForLevel(Clone &C, const Machine &Hw);

/// Leaves for the original loops if the call's size, or its race, says so.
void admitCall(Frame &F, Guard &G, FastVersion &Result);

/// Puts the code from Start on in the place of the clone's body, and readies it
/// for LLVM's later passes.
void finishVersion(Frame &F, Clone &C, llvm::BasicBlock &Start,
                   llvm::ArrayRef<TeamCode> Teams, const llvm::DebugLoc &Place,
                   FastVersion &Result);

} // namespace facet

#endif
