#ifndef FACET_DETECT_DIGITS_H
#define FACET_DETECT_DIGITS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace facet {

/// A smaller constant stride is rather the size of a record or a pattern.
constexpr int64_t ShortestGridRow = 8;

/// A counter that stands for several, read as a number with one digit for each.
/// Place 0 is that of the innermost loop, and has the weight 1.
struct Digits {
  /// The number that the places from Low to before High make.
  struct Field {
    unsigned Low, High;
  };
  /// A value of the loop that is a field, shifted to the left.
  struct Part {
    llvm::Instruction *Value;
    Field Of;
    unsigned Shift = 0;
  };
  /// The weight of place High is that of place Low times the divisor.
  struct Ratio {
    unsigned Low, High;
    llvm::Value *Divisor;
  };
  /// A field that passes through so many bits.
  struct Limit {
    Field Of;
    unsigned Bits;
  };

  /// The counter is the PHI, perhaps in another type and with an offset.
  llvm::Instruction *Counter;
  llvm::PHINode *Phi;
  unsigned Places = 0;
  /// Whether all weights are seen to divide the loop's trips.
  bool HasWholeRows = false;
  /// The parts are what they seem only if the ratios and limits hold.
  llvm::SmallVector<Part> Parts;
  llvm::SmallVector<Ratio> Ratios;
  llvm::SmallVector<Limit> Limits;

  bool hasParameters() const;
  /// In 64 bits, each from the first ratio that gives it.
  llvm::SmallVector<llvm::Value *> weights(llvm::IRBuilder<> &B) const;
};

using Invariance = llvm::function_ref<bool(const llvm::Value *)>;

/// Given the loop's trips, a constant divisor makes a place only if it is as
/// long as a row, and is seen to divide them.
std::optional<Digits> digitsOf(const llvm::Loop &L, Invariance IsInvariant,
                               llvm::Value *Trips = nullptr);

/// The same for a loop of the source: with all constants, and with those that
/// divide its bound.
std::optional<Digits> anyDigitsOf(const llvm::Loop &L);
std::optional<Digits> wholeDigitsOf(const llvm::Loop &L);

/// Whether the loop takes its counter apart into a row and a column.
bool isCollapsed(const llvm::Loop &L);

bool countsUp(const llvm::PHINode &Phi, const llvm::Loop &L);

} // namespace facet

#endif
