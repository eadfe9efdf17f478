// A gang runs the iterations of one loop side by side, each in a lane, with the
// whole body as it is written: its calls, inner loops, branches and work
// arrays. It serves the bodies that are too large or irregular for a model.
//
//   for j:                            for j in steps of 8:
//     for i: t[i] = f(a[j][i])   =>     for i: t'[i][0:8] = f(a[j:j+8][i])
//     solve(t, a[j])                    solve(t', a[j:j+8])
//
// Legal if the iterations of a gang share no cell that one of them writes, but
// for arrays that each fills before reading them, and those of the tail. Data
// picks no other cell that is stored to, unless a local one, so the guard
// learns all that from the addresses of one iteration.

#ifndef FACET_GANG_GANG_H
#define FACET_GANG_GANG_H

#include "emit/Emit.h"
#include "gang/Bundles.h"
#include "gang/Tail.h"

namespace facet {

/// An array that all iterations use in the same way. Each lane gets its own,
/// interleaved cell by cell.
struct PrivateArray {
  /// The type of its cells.
  llvm::Type *Cell;
  /// Whether nothing outside an iteration sees it.
  /// If so, the lanes may also pick different cells.
  bool IsLocal, IsPicked = false;
  /// The block, outside the inner loops, that comes before all its accesses.
  llvm::BasicBlock *Home = nullptr;
};

struct Gang {
  /// Refuses a clone whose loop cannot run as a gang.
  explicit Gang(Clone &C);

  Clone &C;
  /// Parameter 0 is the number of iterations.
  SideTable Table;
  Shapes Values;
  Tail Serial;
  /// By their objects.
  llvm::MapVector<llvm::Value *, PrivateArray> Arrays;
  /// The loads and stores, and for those that go to private arrays the objects.
  std::vector<llvm::Instruction *> Accesses;
  llvm::DenseMap<const llvm::Instruction *, llvm::Value *> Private;
  /// The accesses that the guard must find in every iteration, as their
  /// addresses are data or they belong to the tail.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Scanned;
  /// The loads whose addresses only a dry run can tell, and all that it
  /// computes.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Watched;
  llvm::SmallPtrSet<const llvm::Value *, 8> Dry;
  /// The loads whose lanes probably lie side by side, which each gang tests.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Nearby;
  llvm::DenseMap<const llvm::Instruction *, Bundle> Bundles;
  /// Each operation of the body, without operands.
  llvm::DenseMap<const llvm::Instruction *, Expr> Operations;

  /// Whether full gangs get a copy of the body, apart from the last one's.
  bool HasFullCopy = false;

  static Poly count() { return Symbol{Symbol::Param}; }
  LaneShape addressOf(const llvm::Instruction &Access) const {
    return Values.of(getLoadStorePointerOperand(&Access));
  }
  Owner ownerOf(const llvm::Value *Object) const {
    return facet::ownerOf(Object, C);
  }
  bool isStoredTo(const llvm::Value *Object) const;
  /// Whether an iteration may store to the cells that it loads from this
  /// object, under another name.
  bool mayBeOutput(const llvm::Value *Object) const;
  /// Whether the lanes' cells lie side by side.
  bool isContiguous(const llvm::Instruction &Access) const;
  /// Null if it has none that so many lanes can transpose.
  const Bundle *bundleOf(const llvm::Instruction &Access, unsigned Lanes) const;
};

/// What the cost model expects of a gang, in cycles.
struct GangEstimate {
  unsigned Lanes;
  /// For one iteration.
  double Source, Own;
  /// For the checks of one call.
  double SetUp;
  /// Whether a race is to check all this.
  bool MayRace = false;

  /// The iterations of a call at which gangs are compared.
  static constexpr double UsualCount = 128;

  /// Over a call of this many iterations, and the fewest that gain clearly.
  double gainAt(double Count) const;
  int64_t leastCount() const;
  /// The fewest that may gain, if the checks are much cheaper than expected.
  int64_t leastRacedCount() const;
  /// Over a long call. The shorter an iteration, the more such a call has.
  double gainWhenLong() const;
};

/// For the headers of some of the clone's loops: how much faster they run
/// anyway than scalar code, by LLVM's vectors or a fast version of their own.
using Speeds = llvm::DenseMap<const llvm::Value *, double>;

/// That of a loop in vectors, roughly.
inline double vectorSpeed(const Machine &Hw) {
  return 0.6 * Hw.VectorBits / 64;
}

/// With the best number of lanes.
GangEstimate estimateGang(const Gang &G, const Machine &Hw,
                          const Speeds &Anyway);

/// One statement for each iteration, in one tile, with the sizes that pay.
Plan planGang(const Gang &G, const GangEstimate &Cost, const Options &Opts,
              isl::ctx Isl);

/// Replaces the clone's body with the guard and the gangs.
FastVersion emitGang(const Gang &G, const Plan &P, const Machine &Hw,
                     const Options &Opts, const llvm::DebugLoc &Place);

} // namespace facet

#endif
