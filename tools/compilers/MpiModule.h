#ifndef FACET_TOOLS_COMPILERS_MPIMODULE_H
#define FACET_TOOLS_COMPILERS_MPIMODULE_H

#include "Invocation.h"

#include "llvm/Support/Error.h"

namespace facet {

/// If `use mpi` would find gfortran's module, puts one for flang before it.
llvm::Error provideMpiModule(const std::string &Flang, Invocation &Call);

} // namespace facet

#endif
