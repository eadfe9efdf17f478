#ifndef FACET_SEARCH_CHOOSE_H
#define FACET_SEARCH_CHOOSE_H

#include "cost/Cost.h"

namespace facet {

struct Choice {
  Mapping How;
  double Cycles;
};

/// The cheapest legal mapping of a perfect nest.
Choice chooseMapping(const Profile &P, const Machine &Hw, bool MayPack);

} // namespace facet

#endif
