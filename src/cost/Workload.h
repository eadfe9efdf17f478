#ifndef FACET_COST_WORKLOAD_H
#define FACET_COST_WORKLOAD_H

#include "transform/Site.h"

namespace facet {

/// How many positions an axis has, as far as the compiler can tell.
struct Extent {
  double Count;
  /// If false, Count is only a typical size.
  bool IsBounded;
  /// Whether it is known only to be about that small.
  bool IsShort = false;
};

/// A set of parameters, one bit each.
using ParameterMask = uint64_t;
constexpr ParameterMask AllParameters = ~ParameterMask(0);

/// The parameters on which the extent of a statement's position depends.
ParameterMask parametersAlong(const Statement &S, const Poly &Position);

/// A site, with how often it runs and what it finds in the cache.
struct Workload : Site {
  struct Trips {
    double Count;
    /// Whether the loop's length depends on the parameters.
    bool IsOpen;
  };
  /// One for each enclosing loop.
  std::vector<Trips> Levels;
  /// Arrays that earlier statements touch within the same iteration of this
  /// many enclosing loops.
  std::map<ArrayId, unsigned> Warm;
  /// The part of its typical extents that the site covers, once it is split.
  double Share = 1;
  /// How many of SolverSides are used up on it.
  size_t TimesBlocked = 0;
  /// The array whose written cells are in a dense copy, if any.
  std::optional<ArrayId> Copied;
  /// The arrays that are kept in rings, and their rows.
  std::map<ArrayId, int64_t> Rings;
  /// The temporaries whose layout a deeper statement has settled, and the array
  /// that is in a transposed copy, each with its contiguous subscript.
  std::map<ArrayId, unsigned> Layouts;

  /// A slanted axis or a band spans less where other positions are Fixed.
  Extent extentOf(const Part &P, const Poly &Position,
                  const std::vector<Poly> &Fixed = {}) const;
  /// The product of the extents of the lead's counters.
  double boxVolume() const;
  /// Whether some other statement has more loops than any of its own.
  bool isMinor() const;
  /// How often the enclosing loops run it.
  double runs() const;
  /// Whether its loops go over all of their arrays, or all of a working copy.
  bool hasWholePasses() const;
  /// The workload of a site that a primitive has made of this one.
  Workload narrowedTo(Site Inner) const;
};

/// How many independent ways the cell moves within the site.
unsigned freedomOf(const Site &G, const Part &P, const Expr &Cell);

/// The user's arrays of which each instance of some part touches a new cell.
std::set<ArrayId> streamedBy(const Site &G);

} // namespace facet

#endif
