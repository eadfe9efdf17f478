// What the generated code and Draft.cpp agree on.

#ifndef FACET_RUNTIME_DRAFT_H
#define FACET_RUNTIME_DRAFT_H

namespace facet::draft {

/// A nest has a history, of zeros at first. A call keeps the state of its
/// flags.
constexpr unsigned HistoryBytes = 8, StateBytes = 16;

/// Whether to make a draft, or why not.
enum class Choice : int { Go, Waiting, Trapping };

} // namespace facet::draft

#endif
