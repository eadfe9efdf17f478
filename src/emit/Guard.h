#ifndef FACET_EMIT_GUARD_H
#define FACET_EMIT_GUARD_H

#include "emit/Frame.h"
#include "emit/Trace.h"

namespace facet {

struct Limits;

/// Arithmetic that remembers whether it has overflowed, and tests that leave
/// for the original loops.
class Guard {
public:
  /// Given a list of detours, each cause of failure gets a block of its own.
  Guard(Frame &F, llvm::BasicBlock *Fail, std::vector<Detour> *Detours)
      : F(F), Fail(Fail), Detours(Detours) {}
  Guard failingTo(llvm::BasicBlock *Other) const { return {F, Other, Detours}; }

  /// Says what a failure of the requirements that follow would mean.
  void blame(const llvm::Twine &Why) { Cause = Why.str(); }

  llvm::Value *add(llvm::Value *X, llvm::Value *Y);
  llvm::Value *multiply(llvm::Value *X, llvm::Value *Y);
  llvm::Value *valueOf(const Poly &Sum);
  /// Adds to what the next branch tests.
  void require(llvm::Value *Holds);
  /// Leaves unless all that was required holds and nothing has overflowed.
  void branch();

private:
  llvm::Value *checked(llvm::Intrinsic::ID Operation, llvm::Value *X,
                       llvm::Value *Y);

  Frame &F;
  llvm::BasicBlock *Fail;
  std::vector<Detour> *Detours;
  std::string Cause;
  std::vector<std::pair<std::string, std::vector<llvm::Value *>>> Pending;
};

struct SizeTests {
  /// The first and cheapest, and whether the plan is expected to gain.
  llvm::Value *IsLarge, *IsFavoured;
};
/// Tests that the work is large enough: to gain, or else to be raced.
SizeTests emitSizeTest(Frame &F, Guard &G);

/// Tests all that the model assumes: the parameters' and the integers' ranges,
/// the arrays' shapes, and that arrays do not overlap. Returns the bytes of
/// each written array that it has probed.
std::map<ArrayId, Limits> emitAssumptions(Frame &F, Guard &G,
                                          uint64_t ScratchLimit);

} // namespace facet

#endif
