#ifndef FACET_GANG_MEMORY_H
#define FACET_GANG_MEMORY_H

#include "emit/Points.h"
#include "gang/Checks.h"
#include "gang/Walker.h"

namespace facet {

/// Emits the loads and stores of a gang's vectors.
class LaneMemory : public Walker {
protected:
  LaneMemory(Frame &F, const Gang &G, llvm::ArrayRef<PrivateStorage> Arrays);

  /// At the start of each gang, given the last lane with an iteration of its
  /// own.
  void start(llvm::Value *LastLane);
  llvm::Value *wideOf(llvm::Value *V) override;
  void load(Points &At, llvm::Instruction &I, llvm::Value *Mask);
  void store(Points &At, llvm::Instruction &I, llvm::Value *Mask);

  llvm::ArrayRef<PrivateStorage> Arrays;

private:
  llvm::Type *vectorOf(llvm::Type *T) const;
  const PrivateStorage &storageOf(llvm::Instruction &Access) const;
  /// Whether the lanes choose their own cells of a local array.
  bool isPicked(llvm::Instruction &Access) const;
  /// The addresses of those cells.
  llvm::Value *pickedAddresses(Points &At, llvm::Instruction &Access);
  llvm::Value *privateAddress(llvm::Instruction &Access);
  llvm::Align alignmentOf(llvm::Instruction &Private) const;
  /// Part of an address that data picks, in lane N.
  llvm::Value *inLane(Points &At, llvm::Value *V, unsigned N,
                      unsigned Depth = 0);
  /// That of lane N; a harmless one if the lane is outside the mask.
  llvm::Value *addressIn(Points &At, llvm::Instruction &Access, unsigned N,
                         llvm::Value *Mask);
  bool isOneVector(llvm::Instruction &Access) const;
  void fetchAhead(llvm::Instruction &Access, llvm::Value *Address);
  llvm::Value *loadAlone(Points &At, llvm::Instruction &I, llvm::Value *Mask);
  llvm::Value *loadNearby(Points &At, llvm::Instruction &I, llvm::Value *Mask,
                          llvm::function_ref<llvm::Value *()> LaneByLane);
  void storeAlone(Points &At, llvm::Instruction &I, llvm::Value *Mask);

  /// In the current gang: the lanes with an iteration of their own, and how
  /// many iterations each is ahead of the first.
  llvm::Value *IsOwn = nullptr, *Distances = nullptr;
  /// Whether that is known to be all of them.
  bool IsFull = false;
  /// Those distances, times each step of an address.
  std::map<Poly, llvm::SmallVector<llvm::Value *>> Offsets;
  /// The lines that each block has asked for, from their roots.
  llvm::DenseSet<std::tuple<llvm::BasicBlock *, llvm::Value *, int64_t>>
      Fetched;
  /// Where the lanes outside a mask load, and where they store.
  llvm::Value *Zeros, *Nowhere;
};

} // namespace facet

#endif
