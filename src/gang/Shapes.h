#ifndef FACET_GANG_SHAPES_H
#define FACET_GANG_SHAPES_H

#include "lift/Lift.h"

namespace facet {

/// How a value differs among the iterations of a gang, at one step of the body.
struct LaneShape {
  enum Kinds : uint8_t {
    Uniform, ///< Not at all, and the guard can compute it.
    Linear,  ///< By Step from each iteration to the next, modulo its width.
    Varying  ///< In any way.
  };
  Kinds Kind = Uniform;
  Poly Step;
  /// Whether it does not wrap as a signed number, and so may be extended.
  bool IsExact = true;

  bool operator==(const LaneShape &) const = default;
};

/// An operation that gives Of, shifted left, as long as that fits so many bits
/// and ends in so many zeros. LLVM spells an extension in several such ways.
struct Extension {
  llvm::Value *Of;
  unsigned Bits;
  bool IsSigned;
  unsigned Zeros = 0, Shift = 0;
};
std::optional<Extension> extensionOf(const llvm::Instruction &I);

std::vector<llvm::LoadInst *> loadsOfPreamble(const Clone &C);

/// The shapes of the values of a loop's body, and the blocks on which its
/// iterations may disagree.
class Shapes {
public:
  using Tests = llvm::SmallPtrSet<const llvm::Value *, 8>;
  /// Adds the invariants that steps name to the table's parameters. Those of
  /// the comparisons that are of linear values become cuts.
  Shapes(const Clone &C, llvm::Loop &L, SideTable &Table,
         const Tests &MayCut = {});

  const Clone &C;
  llvm::Loop &L;
  /// The body, each block after those that lead to it.
  std::vector<llvm::BasicBlock *> Blocks;
  /// The loop's PHIs that count, those that later iterations must wait for, and
  /// those whose value serves only if no iteration sets another.
  llvm::SmallSetVector<llvm::PHINode *, 4> Counters, Carried, Kept;
  /// The tests of the counters that cut the loop into zones. Each shape holds
  /// within a zone, where they are uniform.
  Tests Cuts;
  /// The blocks and values that may be different in each zone.
  llvm::SmallPtrSet<const llvm::Value *, 16> ByZone;

  LaneShape of(const llvm::Value *V) const { return Found.lookup(V); }
  bool varies(const llvm::Value *V) const {
    return of(V).Kind == LaneShape::Varying;
  }
  /// Whether some iterations may run the block while others do not.
  bool isMasked(const llvm::BasicBlock *Block) const {
    return Deciders.contains(Block);
  }
  /// Whether they may leave this inner loop at different times.
  bool diverges(const llvm::Loop *Inner) const {
    return Divergent.contains(Inner);
  }
  /// Whether all iterations that run Above, which dominates the block, agree
  /// on running it.
  bool agreeBetween(const llvm::BasicBlock *Above,
                    const llvm::BasicBlock *Block) const;
  /// Whether it is an extension that is linear only as long as its operand does
  /// not wrap. The guard checks that.
  bool mayWrap(const llvm::Instruction &I) const;
  /// Whether the types or the objects show that two accesses never meet.
  bool areApart(llvm::Instruction &A, llvm::Instruction &B) const;
  /// Whether they show that of the load and each store.
  bool isNeverStored(llvm::LoadInst &Load) const;
  /// The stores that a rehearsal must find to miss the preamble's loads, before
  /// it goes on to what might trap.
  std::vector<llvm::StoreInst *> threats() const;
  /// Its shape away from the edges of a grid, where each test on the counters
  /// comes out the same in all lanes. That is only a guess.
  LaneShape usually(llvm::Value *V);

private:
  Poly parameter(llvm::Value *Invariant);
  void classifyPhis();
  bool isOnlyKept(llvm::PHINode &Phi) const;
  LaneShape infer(llvm::Instruction &I);
  bool canCut(const llvm::Instruction &Test) const;
  LaneShape merge(const llvm::Instruction &Choice) const;
  LaneShape linear(llvm::Instruction &I,
                   llvm::function_ref<LaneShape(llvm::Value *)> Of);
  bool followsSource() const;
  bool isHarmless(llvm::Instruction &I) const;
  bool isKnownAhead(llvm::Instruction &I) const;
  void split(llvm::BasicBlock &Decider, llvm::BasicBlock *Join);

  SideTable &Table;
  /// All but those to local arrays, and those of them that may overwrite what
  /// the preamble has loaded.
  std::vector<llvm::StoreInst *> Stores, Threats;
  bool MaySetErrno = false;
  llvm::DenseMap<const llvm::Value *, LaneShape> Found, Usual;
  /// For each masked block, the varying branches that it lies behind.
  llvm::DenseMap<const llvm::BasicBlock *,
                 llvm::SmallPtrSet<const llvm::BasicBlock *, 4>>
      Deciders;
  llvm::SmallPtrSet<const llvm::Loop *, 4> Divergent;
  /// The blocks that iterations may enter by different edges, or at different
  /// times.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> Joins;
};

/// The condition of a branch within one iteration, or null.
llvm::Value *testOf(const llvm::Instruction &I, const Shapes &Values);

} // namespace facet

#endif
