#ifndef FACET_MODEL_VOCABULARY_H
#define FACET_MODEL_VOCABULARY_H

#include "model/Model.h"

namespace facet {

/// The user's words for what a model numbers.
struct Vocabulary {
  std::vector<std::string> Parameters, Inputs;
  /// Each operation, with @0, @1 and so on for its operands.
  std::vector<std::string> Operations;
  /// By the line of their loop.
  std::map<unsigned, std::string> Counters;

  /// The counter of a statement's loop, or a letter that stands for it.
  std::string counterOf(const Statement &S, unsigned Depth) const {
    auto It = Counters.find(Depth < S.Lines.size() ? S.Lines[Depth] : 0);
    return It == Counters.end() ? std::string(1, char('i' + Depth))
                                : It->second;
  }
};

} // namespace facet

#endif
