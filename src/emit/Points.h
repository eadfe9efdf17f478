#ifndef FACET_EMIT_POINTS_H
#define FACET_EMIT_POINTS_H

#include "analysis/MainTest.h"
#include "emit/Frame.h"

namespace facet {

/// One vector of lanes, in one copy.
struct Point {
  unsigned Copy = 0, Vector = 0;
  /// Lanes by which the vector is moved.
  int Shift = 0;
  auto operator<=>(const Point &) const = default;
};

/// Whether it has lanes. A null mask has none.
inline bool isWide(const llvm::Value *V) {
  return V && V->getType()->isVectorTy();
}

/// Whether the member's lanes may find different values for it.
bool variesByLane(const ExprRef &Value, const RegisterTile::Member &M);

/// The versions of a tile's code.
enum class Version {
  Full,   ///< Every point is active.
  Masked, ///< Any points may be.
  Scalar, ///< One lane of one copy, which loops of its own step through.
};

/// Indices and masks at the points of one version of a tile. A value that all
/// lanes share stays scalar, and one that all iterations share is computed
/// before the loops. A null mask is true.
class Points {
public:
  /// Ends the current block: what follows it counts as inside the loops.
  Points(Frame &F, const Node &Tile, const TileShape &Shape, Version Kind);

  Frame &F;
  const Node &Tile;
  const TileShape &Shape;
  const Version Kind;
  /// The lanes in a vector, or 1.
  const unsigned Length;
  /// In the order of their copies, then of their lanes.
  std::vector<Point> All;
  llvm::IRBuilder<> Before;
  /// Reals that are NaN wherever the paired mask is false.
  llvm::DenseSet<std::pair<llvm::Value *, llvm::Value *>> NaNOutside;

  /// Whether each point outside the mask either has a NaN for an operand, or
  /// has just the operands of a point inside. Cells finds out.
  bool SparesRepeatOthers = false;

  /// If set, this test is known to fail at every point.
  const MainTest *Failed = nullptr;

  /// These nodes run whatever their gate says; see Ungated.cpp.
  llvm::SmallPtrSet<const Expr *, 8> Ungated;

  /// If set, rare calls are left out, and this notes the lanes that needed one.
  llvm::AllocaInst *Missed = nullptr;

  bool isVarying(const llvm::Value *V) const;
  bool isVarying(const Poly &P) const;
  /// The builder for an operation on these values; null ones are skipped.
  llvm::IRBuilder<> &builderFor(llvm::ArrayRef<llvm::Value *> Operands);
  /// Emits a pure operation once for each list of operands and tag.
  llvm::Value *
  once(uintptr_t Tag, llvm::ArrayRef<llvm::Value *> Operands,
       llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> Emit);
  bool isDone(uintptr_t Tag, llvm::ArrayRef<llvm::Value *> Operands) const {
    return Done.contains({Tag, Operands.vec()});
  }

  /// Emits code that later code may go round, and so remembers none of its
  /// values.
  void forgetting(llvm::function_ref<void()> Emit);

  /// A member's polynomial at a point. Symbol::Lane then counts from the
  /// vector's first lane, if there are vectors.
  Poly place(const Poly &P, unsigned Member, Point At) const;
  /// What multiplies the lane, and the rest.
  std::pair<Poly, Poly> splitLane(const Poly &P) const;
  /// The value of a placed polynomial that has no lane.
  llvm::Value *scalar(const Poly &P);
  /// The value of a placed polynomial in each lane, as an integer of type T.
  llvm::Value *index(const Poly &P, llvm::Type *T,
                     llvm::ArrayRef<llvm::Value *> Atoms);

  llvm::Value *widen(llvm::Value *V);
  llvm::Value *lane(llvm::Value *V, unsigned N);
  llvm::Value *select(llvm::Value *Mask, llvm::Value *Then, llvm::Value *Else);
  /// The second mask may be poison where the first is false.
  llvm::Value *both(llvm::Value *First, llvm::Value *Second);
  llvm::Value *either(llvm::Value *First, llvm::Value *Second);
  llvm::Value *any(llvm::Value *Mask);
  /// A point's mask is mostly a test of its copy and one of its lanes, each of
  /// which other points share. Either is null if it has no such part.
  struct Factors {
    llvm::Value *OfCopy = nullptr, *OfLanes = nullptr;
  };
  Factors factorsOf(llvm::Value *Mask) const {
    return Factored.lookup_or(Mask, isWide(Mask) ? Factors{nullptr, Mask}
                                                 : Factors{Mask, nullptr});
  }
  /// The lanes in which two values have different bits.
  llvm::Value *differ(llvm::Value *One, llvm::Value *Other);

  /// Where the member runs in this iteration, and where in any.
  llvm::Value *active(unsigned Member, Point At);
  llvm::Value *reached(unsigned Member, Point At);
  llvm::Value *isAnyActive();
  /// Whether those two are the same for all members and iterations.
  bool hasSteadyMasks() const { return IsSteady; }

private:
  llvm::Value *maskOf(const Condition &C, Point At);
  llvm::Value *isNonNegative(const Poly &P);
  Poly offset(const Poly &P, Point At) const;

  bool IsSteady;
  unsigned LastBlockBefore;
  std::set<Symbol> Moving;
  std::map<Poly, llvm::Value *> Scalars, Tests;
  llvm::DenseMap<llvm::Value *, Factors> Factored;
  std::map<std::pair<uintptr_t, std::vector<llvm::Value *>>, llvm::Value *>
      Done;
};

} // namespace facet

#endif
