#ifndef FACET_TOOLS_COMPILERS_PLUGINOPTIONS_H
#define FACET_TOOLS_COMPILERS_PLUGINOPTIONS_H

#include "Arguments.h"

#include "llvm/Support/Error.h"

#include <map>

namespace facet {

/// The values that a command line gives to the options of Options.def.
class PluginOptions {
public:
  /// Checks and records one --facet-NAME[=VALUE], over any earlier value.
  llvm::Error set(llvm::StringRef Arg);

  /// Whether the command line turns this switch on.
  bool isOn(llvm::StringRef Name) const;

  /// Whether the plugin reads or writes files of which a cache knows nothing.
  bool usesOtherFiles() const;

  /// One -facet-NAME[=VALUE] for each option that was set.
  Arguments spellForPlugin() const;

  static void printHelp(llvm::raw_ostream &OS);

private:
  /// By name. A switch that is on has the empty value.
  std::map<llvm::StringRef, std::string> Values;
};

} // namespace facet

#endif
