// The primitives: the only code that changes a schedule tree. Each takes the
// site of an open leaf and returns the subtree that replaces it, or throws
// Illegal. An open leaf runs in the source's order, so a tree is a legal
// schedule after every step.

#ifndef FACET_TRANSFORM_PRIMITIVES_H
#define FACET_TRANSFORM_PRIMITIVES_H

#include "transform/Site.h"

namespace facet {

/// What replaces an open leaf.
struct Subtree {
  Node Root;
  /// The site of each of its own open leaves, in order.
  std::vector<Site> Open;
};

/// Runs each group of statements to its end before the next.
Subtree distribute(const Site &S, const step::Distribute &How);
/// Runs statements of several loops in one, each as late as it has to be.
Subtree fuse(const Site &S, const step::Fuse &How);
/// Makes the loop along an axis the next one in.
Subtree permute(const Site &S, const step::Permute &How);
/// Makes a slanted axis, along which later steps may tile.
Subtree skew(const Site &S, const step::Skew &How);
/// Adds a loop over blocks of an axis.
Subtree tile(const Site &S, const step::Tile &How);
/// Cuts the domains into pieces, and runs one after another.
Subtree splitIndexSet(const Site &S, const step::SplitAt &How);
Subtree splitIndexSet(const Site &S, const step::SplitOff &How);
/// Makes two copies of the leaf, of which a test at run time picks one.
Subtree version(const Site &S, const step::Version &How);
/// Adds a loop over blocks of an axis, each of which runs in vector lanes.
Subtree vectorise(const Site &S, const step::Vectorise &How);
/// Adds a loop over blocks of an axis, each of which is unrolled innermost.
Subtree unrollAndJam(const Site &S, const step::UnrollAndJam &How);
/// Adds a loop whose iterations threads share.
Subtree parallelise(const Site &S, const step::Parallelise &How);

/// Applies any primitive that works on an open leaf: one of the above, or
/// stageSnapshots, which adds to the model of all of the plan.
Subtree apply(const Site &S, const Primitive &What, Model &Whole,
              Variables &Vars);

// What the primitives are built from.

/// The site as an open leaf.
Subtree leafOf(Site S);
/// The site in a new loop, along which no dependence may go backwards.
Subtree inLoop(const Site &S, Loop L);
/// The pieces of the site in this order, which no dependence may contradict.
Subtree inSequence(const Site &S, std::vector<std::vector<Part>> Pieces);
/// The register tile's view of a loop over blocks.
RegisterTile::Spread spreadOf(const Loop &L);

} // namespace facet

#endif
