#ifndef FACET_EMIT_REPEATER_H
#define FACET_EMIT_REPEATER_H

#include "llvm/IR/IRBuilder.h"

namespace facet {

/// Repeats a pure computation in another place.
class Repeater {
public:
  /// Known gives what stands for a value there, or null if it must be computed.
  Repeater(llvm::IRBuilder<> &B,
           std::function<llvm::Value *(llvm::Value *)> Known)
      : B(B), Known(std::move(Known)) {}

  /// Null if it reads the program's memory or might trap.
  llvm::Value *operator()(llvm::Value *V);

private:
  llvm::IRBuilder<> &B;
  std::function<llvm::Value *(llvm::Value *)> Known;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Done;
};

} // namespace facet

#endif
