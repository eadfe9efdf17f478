#ifndef FACET_TOOLS_COMPILERS_POLLYFLAGS_H
#define FACET_TOOLS_COMPILERS_POLLYFLAGS_H

#include "PluginOptions.h"

namespace facet {

/// Takes out of a command line all that would load or run Polly, and returns
/// Polly's flags, each as polly-NAME[=VALUE]. Requests for its remarks become
/// requests for Facet's.
Arguments takePollyFlags(Arguments &Args);

/// Sets the options that mean the same, and returns the flags that have none.
Arguments translatePollyFlags(const Arguments &Flags, PluginOptions &Options);

} // namespace facet

#endif
