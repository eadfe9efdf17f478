#ifndef FACET_TOOLS_COMPILERS_ARGUMENTS_H
#define FACET_TOOLS_COMPILERS_ARGUMENTS_H

#include <string>
#include <vector>

namespace facet {

/// A command line, without the program's name.
using Arguments = std::vector<std::string>;

} // namespace facet

#endif
