#ifndef FACET_DETECT_ALIASES_H
#define FACET_DETECT_ALIASES_H

#include "detect/Clone.h"

namespace facet {

/// Whether the types of two accesses show that they touch different memory.
bool areApartByType(const Clone &C, const llvm::Instruction &A,
                    const llvm::Instruction &B);
/// Whether two pointers of the clone are known to lie in different objects.
bool areDistinctObjects(const Clone &C, llvm::Value *A, llvm::Value *B);

/// Whether anything but loads and stores may see the variable's address,
/// however many of those there are.
bool isSeenElsewhere(const llvm::Value &Variable);

/// The size of a local variable; 0 if it is not fixed, for any other value, and
/// for null.
uint64_t bytesOfLocal(const llvm::Value *V);
/// The size of a local variable that holds only a few cells; 0 for any other
/// value, and for null.
unsigned bytesOfSmallLocal(const llvm::Value *V);

/// Whether the access goes to a fixed place in a global, a stack slot or a
/// reference. Those stay readable while the function runs.
bool isAlwaysReadable(const Clone &C, llvm::Instruction &Access);

} // namespace facet

#endif
