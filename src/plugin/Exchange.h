// Exports a function's regions as JSCoP files, and imports their schedules.

#ifndef FACET_PLUGIN_EXCHANGE_H
#define FACET_PLUGIN_EXCHANGE_H

#include "plugin/Builder.h"

namespace facet {

class Exchange {
public:
  explicit Exchange(Builder &Versions) : Versions(Versions) {}

  /// Exports or imports the region, unless a larger one has been. Returns
  /// whether an edited file has decided its code.
  bool decide(const Region &R);

private:
  Builder &Versions;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> Exchanged;
};

} // namespace facet

#endif
