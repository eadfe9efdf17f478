#ifndef FACET_SUPPORT_OPTIONS_H
#define FACET_SUPPORT_OPTIONS_H

namespace facet {

/// How a basic block is cut into statements; see lift/Partition.cpp.
enum Granularity : unsigned {
  PerBlock,
  PerStore,
  ScalarIndependent,
  OperandTree,
  PerInstruction
};
constexpr const char *GranularityNames[] = {"bb", "store", "scalar-indep",
                                            "operand-tree", "instruction"};

/// What the user asked for. Options.def describes each field.
struct Options {
#define FACET_OPTION(TYPE, FIELD, NAME, DEFAULT, HELP) TYPE FIELD = DEFAULT;
#include "support/Options.def"
#undef FACET_OPTION
};

} // namespace facet

#endif
