#ifndef FACET_GANG_TAIL_H
#define FACET_GANG_TAIL_H

#include "gang/Shapes.h"

#include "llvm/ADT/DenseSet.h"

namespace facet {

/// The rows of a table are one array: the table, and the loads that lead from
/// it.
using Owner = std::pair<const llvm::Value *, unsigned>;
Owner ownerOf(const llvm::Value *Object, const Clone &C);

/// The part of a gang's body that must keep the order of the iterations.
class Tail {
public:
  /// Refuses a body of which the rest would have to wait for it.
  Tail(Clone &C, const Shapes &Values);

  /// What the lanes write to the log in one block: a code of so many bytes
  /// each, and the values that the tail takes from them.
  static constexpr unsigned CodeBytes = 4;
  struct Entry {
    llvm::SmallSetVector<llvm::Value *, 8> Inputs;
    /// In all, for one lane.
    unsigned Bytes = CodeBytes;
  };
  llvm::MapVector<llvm::BasicBlock *, Entry> Entries;

  bool has(const llvm::Value *V) const { return Serial.contains(V); }
  /// Whether the object lies in an array that the iterations share.
  bool owns(const llvm::Value *Object) const {
    return Shared.contains(ownerOf(Object, C));
  }

private:
  void seedChains();
  void add(llvm::Instruction &I);
  void share(llvm::Instruction &Access);
  void addEntries(llvm::Instruction &I);
  Entry &entryOf(llvm::BasicBlock *Block, const llvm::Instruction &Cause);
  void addInput(Entry &To, llvm::Value *V);

  Clone &C;
  const Shapes &Values;
  llvm::SmallPtrSet<const llvm::Value *, 16> Serial;
  llvm::DenseSet<Owner> Shared;
  /// What has been added, but not yet followed.
  std::vector<llvm::Instruction *> Pending;
  std::vector<llvm::Instruction *> Accesses;
};

} // namespace facet

#endif
