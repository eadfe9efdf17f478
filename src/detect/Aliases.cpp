#include "detect/Aliases.h"

#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {

bool areApartByType(const Clone &C, const Instruction &A,
                    const Instruction &B) {
  if (!isa<LoadInst, StoreInst>(A) || !isa<LoadInst, StoreInst>(B))
    return false;
  SimpleAAQueryInfo Query(C.analyses().getResult<AAManager>(C.original()));
  return TypeBasedAAResult(false).alias(MemoryLocation::get(&A),
                                        MemoryLocation::get(&B), Query,
                                        nullptr) == AliasResult::NoAlias;
}

bool areDistinctObjects(const Clone &C, Value *A, Value *B) {
  A = A ? C.originalOf(getUnderlyingObject(A)) : nullptr;
  B = B ? C.originalOf(getUnderlyingObject(B)) : nullptr;
  return A && B &&
         C.analyses().getResult<AAManager>(C.original()).isNoAlias(A, B);
}

} // namespace facet
