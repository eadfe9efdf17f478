#ifndef FACET_DETECT_OPERATIONS_H
#define FACET_DETECT_OPERATIONS_H

#include "model/Model.h"

#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/IR/Instruction.h"

namespace facet {

/// The attribute of a function that holds an opaque span.
constexpr const char *LoopMark = "facet-loop";
/// That of one which gives one part of a complex number.
constexpr const char *HalfMark = "facet-half";

/// What the clone calls with the condition of an exit that it no longer takes.
constexpr const char *AlarmName = "facet.alarm";
/// What the preamble calls to learn whether the byte at an address, and so many
/// after it, can be read.
constexpr const char *ProbeName = "facet.probe";
bool isAlarm(const llvm::Instruction &I);

/// Without the function that a direct call names.
llvm::User::op_range operandsOf(llvm::Instruction &I);

/// Every class but Call and Loop has a vector form that gives the same bits.
OpClass classOf(const llvm::Instruction &I);

/// Whether it can raise a floating-point exception other than inexact, if no
/// operand is a signalling NaN.
bool mayRaise(const llvm::Instruction &I);

/// The kind of reduction that a chain of such operations makes, if it may be
/// regrouped: always for integers, and for reals if the fast-math flags say so.
llvm::RecurKind reductionOf(const llvm::Instruction &I);

/// Whether it divides reals by a constant of few binary digits, from 1 to 2^12
/// in magnitude, other than a power of two.
bool hasShortDivisor(const llvm::Instruction &I);

/// Which of libm's functions it calls, if vectors can tell that one's results.
std::optional<Elementary> elementaryOf(const llvm::Instruction &I);

/// The back end takes the sine and the cosine of one angle from sincos, which
/// rounds otherwise at a few angles. This tells which of its results is meant.
std::optional<unsigned> partOfSincos(const llvm::Instruction &I);
/// Keeps a sine or cosine without a twin from finding one, when its function is
/// inlined or loads are merged.
void markLoneAngle(llvm::Instruction &I);

} // namespace facet

#endif
