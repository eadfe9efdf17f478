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

/// The lanes in a vector along the axis: as many as its widest values allow.
unsigned vectorLengthOf(const Profile &P, unsigned Lane, const Machine &Hw);

} // namespace facet

#endif
