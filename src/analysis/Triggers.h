#ifndef FACET_ANALYSIS_TRIGGERS_H
#define FACET_ANALYSIS_TRIGGERS_H

#include "model/Model.h"

namespace facet {

/// The vectors in a block of iterations that is tried at once.
constexpr unsigned VectorsInSieve = 4;
/// The most cells from one iteration's operand to the next's, as in a
/// structure.
constexpr int64_t MostFieldsInSieve = 4;

struct Store {
  ExprRef Target, Value;
};

/// Whether it may be given other operands than the source's, or be left out.
bool isHarmless(const Expr &E);

/// What decides whether an iteration of a loop's body does anything. It can be
/// evaluated ahead, and no fault or exception comes of that.
struct Triggers {
  /// For each statement, the test without which it changes nothing, and the
  /// outcome that lets it. A minimum or a maximum has none: its value tells.
  struct Test {
    ExprRef Condition;
    bool Outcome = true;
  };
  std::map<unsigned, Test> Of;
  /// The statements that hand a value on to those tests.
  std::set<unsigned> Feeding;
  /// Whether the tests read what the body writes, as with a running maximum.
  bool FollowState = false;
};

/// Nothing if some statement always has an effect. The fleeting arrays hand
/// values on within one iteration.
std::optional<Triggers> triggersOf(const std::vector<Store> &Body,
                                   const std::set<ArrayId> &Fleeting);

} // namespace facet

#endif
