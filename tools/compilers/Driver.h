#ifndef FACET_TOOLS_COMPILERS_DRIVER_H
#define FACET_TOOLS_COMPILERS_DRIVER_H

#include "Language.h"

namespace facet {

/// Replaces this process with the language's compiler, with the plugin loaded.
/// Returns an exit status only where it had more to do, or after an error.
int runCompiler(const Language &Lang, int Argc, char **Argv);

} // namespace facet

#endif
