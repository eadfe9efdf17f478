#ifndef FACET_TOOLS_COMPILERS_CACHES_H
#define FACET_TOOLS_COMPILERS_CACHES_H

#include "Invocation.h"
#include "PluginOptions.h"

namespace facet {

/// Makes a cache between us and the compiler run the compiler.
void bypassCachesBeneath();

/// Whether ccache or sccache started us, perhaps through a script.
bool isBehindCache();

/// What clang needs besides, when a cache is in front.
Arguments argumentsForCache(const Invocation &Call);

/// Runs `clang -E`, and adds to its output what else the object depends on.
llvm::Expected<int> preprocessForCache(const std::string &Clang,
                                       const Arguments &Args,
                                       const Invocation &Call,
                                       const std::string &Plugin,
                                       const PluginOptions &Options);

} // namespace facet

#endif
