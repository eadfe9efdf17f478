#ifndef FACET_CANONICALISE_HOISTER_H
#define FACET_CANONICALISE_HOISTER_H

#include "detect/Span.h"
#include "support/Options.h"

#include <map>

namespace facet {

/// Moves values into a clone's preamble. A load that is replaced stays in the
/// body until the hoister ends, to show where the source reads it.
class Hoister {
public:
  /// The arm of a branch on an invariant, and its condition; null for always.
  struct Scope {
    llvm::BasicBlock *First = nullptr;
    llvm::Value *When = nullptr;
  };

  Hoister(Clone &C, const Spans &Body, const Options &Opts,
          llvm::ArrayRef<llvm::Value *> Fixed);
  ~Hoister();
  Hoister(const Hoister &) = delete;
  Hoister &operator=(const Hoister &) = delete;

  /// Hoists all that is safe to compute wherever the source goes.
  void settle();
  /// The same, with the loads whose page the preamble can show to be mapped.
  void settleNearby();
  /// The same, with any load whose page the kernel says is mapped.
  void settleProbed();
  /// Hoists just such loads, from these blocks.
  void tryNearby(llvm::ArrayRef<llvm::BasicBlock *> Blocks);
  /// Hoists the instruction if it is invariant. With a scope, the source is
  /// known to run it there, so it may be one that can trap.
  void tryHoist(llvm::Instruction &I, std::optional<Scope> Certain);
  /// Makes the preamble require this side of a branch on an invariant.
  void assumeTaken(llvm::BranchInst &Branch, unsigned Side);

  /// Whether it is one of the values that decide loops and addresses.
  bool steers(llvm::Instruction &I) const { return Steering.contains(&I); }
  /// Whether it is a load that should move, and has not.
  bool isPending(llvm::Instruction &I) const;
  /// Whether it is a load whose value the preamble supplies.
  bool isReplaced(llvm::Instruction &I) const { return Replaced.contains(&I); }

private:
  using Place = std::pair<llvm::Value *, int64_t>;
  struct Loaded {
    llvm::Value *Content;
    /// Null while only the caller has loaded it.
    llvm::LoadInst *Load = nullptr;
    llvm::BasicBlock *Within = nullptr;
  };

  bool mergeInputs();
  void findSteeringLoads();
  Place placeOf(llvm::Value *Address) const;
  void hoistLoad(llvm::LoadInst &Load, std::optional<Scope> Certain);
  bool requireNearby(llvm::LoadInst &Load);
  bool requireProbed(llvm::LoadInst &Load);
  /// Whether its bytes can be read, which they can if IsKnown holds.
  llvm::Value *probe(llvm::LoadInst &Load, llvm::Value *IsKnown);
  llvm::LoadInst *copyToPreamble(llvm::LoadInst &Load);
  llvm::Instruction *twinOf(llvm::Instruction &I);
  void collapse(llvm::PHINode &Phi);
  void foldBranch(llvm::BasicBlock &Block);

  Clone &C;
  const Spans &Body;
  /// Whether there is a kernel to ask.
  const bool MayProbe;
  bool IsSettled = false, TakesNearby = false, Probes = false;
  unsigned ProbesMade = 0;
  llvm::SmallPtrSet<llvm::Value *, 32> Steering;
  llvm::SmallSetVector<llvm::Instruction *, 16> Replaced;
  llvm::DenseSet<Place> StoredTo;
  llvm::DenseMap<std::pair<Place, llvm::Type *>, Loaded> Known;
  /// The preamble's arithmetic, by its operands.
  std::map<std::vector<llvm::Value *>, std::vector<llvm::Instruction *>> Twins;
};

} // namespace facet

#endif
