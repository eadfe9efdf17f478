// The lists of regular expressions that choose functions by name. All is
// inline, as the compilers use it too.

#ifndef FACET_SUPPORT_NAMEPATTERNS_H
#define FACET_SUPPORT_NAMEPATTERNS_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace facet {

/// The patterns of a list such as "^solve_, update$".
inline llvm::SmallVector<llvm::StringRef> patternsIn(llvm::StringRef List) {
  llvm::SmallVector<llvm::StringRef> Patterns;
  for (llvm::StringRef Item : llvm::split(List, ','))
    if (!Item.trim().empty())
      Patterns.push_back(Item.trim());
  return Patterns;
}

/// What is wrong with the first pattern that is not valid, if there is one.
inline std::optional<std::string> faultInPatterns(llvm::StringRef List) {
  for (llvm::StringRef Pattern : patternsIn(List))
    if (std::string Fault; !llvm::Regex(Pattern).isValid(Fault))
      return ("'" + Pattern + "' is not a regular expression (" + Fault + ")")
          .str();
  return std::nullopt;
}

} // namespace facet

#endif
