#ifndef FACET_DETECT_INSTRUCTIONS_H
#define FACET_DETECT_INSTRUCTIONS_H

#include "support/Refusal.h"

#include "llvm/IR/Instructions.h"

namespace facet {

/// Rust's loops and subscripts are inlined from its standard library. Gives the
/// place that calls such code, and any other place as it is.
llvm::DebugLoc inUsersCode(llvm::DebugLoc Place);

enum class CallKind {
  Marker,    ///< A hint with no effect, which the fast version drops.
  Pure,      ///< Its result depends on its arguments alone.
  SetsErrno, ///< A libm function that is pure but for errno.
  Fill,      ///< memset, memcpy or memmove.
  Opaque,
};

/// Metadata that ends a statement after its instruction.
constexpr const char *SplitMark = "polly_split_after";
/// Metadata on a load that stands for later ones too, and on the accesses to an
/// object that has lost a store.
constexpr const char *MergedMark = "facet.merged";

CallKind classify(const llvm::CallInst &Call);

/// The bytes that a load or a store touches.
unsigned bytesOf(const llvm::Instruction &Access);
/// The pointer that a load's or a store's address is computed from.
const llvm::Value *arrayOf(const llvm::Instruction &Access);
/// All that a pointer may be computed from, through PHIs and selects.
llvm::SmallVector<const llvm::Value *> basesOf(const llvm::Value *Pointer);
/// That of an access; null if there are several.
llvm::Value *objectOf(const llvm::Instruction &Access);

/// Whether it calls the compiler's run-time library to multiply or divide.
bool isComplexArithmetic(const llvm::CallInst &Call);
/// A complex number, as the calling conventions pass it.
bool isPair(const llvm::Type *T);
/// Whether it makes or uses a pair of reals, and the refusal for one that does.
bool hasPair(const llvm::Instruction &I);
Refusal pairRefusal(const llvm::Instruction &I);

/// Whether it is a small constant's remainder, as of a circular shift by its
/// extent.
bool isShortShift(const llvm::Value *V);

/// Why a nest cannot contain this instruction, if it cannot.
std::optional<Refusal> screen(const llvm::Instruction &I);

Refusal refusalAt(const llvm::Instruction &I, Why Reason,
                  std::string Detail = "");

/// Whether it is the max(n, 1) with which LLVM counts the trips of a loop whose
/// test comes last, and serves only such tests.
bool isTripClamp(const llvm::Value *V);

/// Whether it is the min(n - 1, 1) that is left of a clamped neighbour, where
/// LLVM has peeled the first iteration.
bool isPeeledClamp(const llvm::Value *V);

} // namespace facet

#endif
