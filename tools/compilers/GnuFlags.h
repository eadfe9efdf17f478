#ifndef FACET_TOOLS_COMPILERS_GNUFLAGS_H
#define FACET_TOOLS_COMPILERS_GNUFLAGS_H

#include "Invocation.h"

namespace facet {

/// Replaces gfortran's flags by flang's, and drops those on which no result
/// depends. Returns those that asked for a check that flang lacks.
Arguments translateGnuFlags(Invocation &Call);

} // namespace facet

#endif
