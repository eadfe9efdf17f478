#ifndef FACET_POLLY_NAMES_H
#define FACET_POLLY_NAMES_H

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Value.h"

namespace facet {

/// Spells a function's values as its IR does, and makes identifiers of them.
class Names {
public:
  explicit Names(const llvm::Function &Fn);

  /// Such as "%for.body", "%5" or "@table".
  std::string operand(const llvm::Value &V);
  std::string text(const llvm::Value &V);
  /// Such as "for_body", "5" or "table".
  std::string word(const llvm::Value &V);
  /// A word for the parameter with this number, which isl can read as one.
  std::string parameter(const llvm::Value *V, unsigned Number);
  /// The name, with a suffix if it has been given out before.
  std::string unique(std::string Name);
  /// Makes every name free again.
  void reset() { Taken.clear(); }

private:
  llvm::ModuleSlotTracker Slots;
  llvm::StringSet<> Taken;
};

/// Tells a block's statements apart: "", "_b", ..., "_z", "_27" and so on.
std::string suffixOf(unsigned Number);

} // namespace facet

#endif
