#ifndef FACET_GANG_STRETCHES_H
#define FACET_GANG_STRETCHES_H

#include "gang/Gang.h"

namespace facet {

/// The access's address as one that others share, and a constant.
std::pair<llvm::Value *, int64_t> rootOf(llvm::Instruction &Access);

/// Neighbouring bytes that a block loads, or stores, at fixed offsets from one
/// address.
struct Stretch {
  llvm::Value *Root, *Object;
  int64_t Offset, Bytes;
  bool IsStore, IsPrivate, IsScanned;
};

/// Those of a block of the body or of the preamble, the loads first. A load of
/// what the block stores has none, unless it comes first and is private, and
/// nor has an access whose address is data or that is in the tail, unless it is
/// scanned.
std::vector<Stretch> stretchesOf(const Gang &G, llvm::BasicBlock &Block);

} // namespace facet

#endif
