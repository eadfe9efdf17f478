#ifndef FACET_MAP_CHOOSE_H
#define FACET_MAP_CHOOSE_H

#include "map/Cost.h"

namespace facet {

struct Choice {
  Mapping How;
  double Cycles;
};

/// The cheapest legal mapping of a perfect nest.
Choice chooseMapping(const Profile &P, const Machine &Hw, bool MayPack);

/// The cycles that the nest takes without Facet, with LLVM's vectoriser.
double sourceCycles(const Model &M, const Dependences &D, const Machine &Hw);

} // namespace facet

#endif
