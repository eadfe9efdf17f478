#ifndef FACET_SEARCH_SEARCH_H
#define FACET_SEARCH_SEARCH_H

#include "search/Recipe.h"

namespace facet {

/// The steps that the cost model expects to be fastest.
Candidate search(const Model &M, const Dependences &D, const Machine &Hw,
                 const Options &Opts, Variables &Vars);

} // namespace facet

#endif
