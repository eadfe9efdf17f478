// What isl has to work out before a loop or a tile can be emitted.

#ifndef FACET_EMIT_BOUNDS_H
#define FACET_EMIT_BOUNDS_H

#include "plan/Plan.h"

namespace facet {

/// The positions that some instances take, or a few more.
struct Range {
  struct Bound {
    Poly Numerator;
    int64_t Divisor;
    bool operator==(const Bound &) const = default;
  };
  /// There are none unless each of these is at least 0.
  std::vector<Poly> Conditions;
  std::vector<Bound> Lower, Upper;
  bool operator==(const Range &) const = default;
};

Range rangeOf(const isl::set &Domain, const Poly &Position,
              const isl::set &Context);
/// The different ranges of the parts along an axis.
std::vector<Range> rangesOf(const std::vector<Part> &Parts, const Axis &A,
                            const isl::set &Context);

/// A test on the variables, the lane and the copy.
struct Condition {
  /// It holds if all polynomials of some case are at least 0...
  std::vector<std::vector<Poly>> Cases;
  /// ...unless it needs divisions, and is given here instead.
  Nullable<isl::set> Irregular;

  bool isConvex() const { return Irregular.is_null() && Cases.size() == 1; }
  bool has(Symbol S) const;
};

/// Accesses whose subscripts, in a tile's terms, differ only by constants.
using Family = std::tuple<ArrayId, ValueType, std::vector<Poly>>;
Family familyOf(const Expr &Cell, const RegisterTile::Member &Of);

struct TileShape {
  /// For each loop of the tile.
  std::vector<std::vector<Range>> Ranges;
  /// For each member: which points it runs in the current iteration, and which
  /// in any iteration.
  std::vector<Condition> Active, Reached;
  /// Whether all members have the same, convex conditions.
  bool IsUniform = true;
  /// Families that the tile stores to, and those that may share a cell with
  /// another, so that each access must go to memory.
  std::set<Family> Written, Uncached;
  /// Conditional stores whose cells stay in registers.
  std::set<const Expr *> HeldTargets;
  /// Others that do, though the tile never reads them, as with the index of a
  /// minimum. A mask remembers where they were stored to.
  std::set<const Expr *> UnreadTargets;
  /// In a wavefront, a read of a member may find in lane n + shift what the
  /// tile keeps for its stores. That reaches this many copies further.
  std::map<std::pair<unsigned, const Expr *>, int> LaneShifts;
  int64_t Margin = 0;
  /// A row whose cells each lane of a wavefront hands to the next.
  struct Slide {
    /// The access that comes to a cell first.
    unsigned Member;
    const Expr *Front;
    /// The steps between two lanes, and the earlier steps whose cells are kept.
    int64_t Lag, Kept;
    bool IsWritten;
  };
  std::vector<Slide> Slides;
  /// For each of their accesses: its slide, and its steps behind the front.
  std::map<std::pair<unsigned, const Expr *>, std::pair<size_t, int64_t>>
      Sliding;
};

/// Adds the slides of a wavefront, among the families that are not uncached.
void findSlides(const RegisterTile &T, TileShape &Shape);

TileShape shapeOf(const Node &Tile, const Model &M);

} // namespace facet

#endif
