#ifndef FACET_ANALYSIS_MAINTEST_H
#define FACET_ANALYSIS_MAINTEST_H

#include "analysis/Triggers.h"

namespace facet {

/// The test on data that guards most of a body's work. It can be evaluated
/// before any statement has changed memory.
struct MainTest {
  ExprRef Condition;
  /// The first statement that has it, and those that hand it values.
  unsigned First;
  std::set<unsigned> Feeding;
  /// The arrays that it reads, and whether other statements write any.
  std::set<ArrayId> Inputs;
  bool ReadsOutput = false;
  /// For each statement, the nodes that are false wherever all of the test is.
  std::vector<std::set<const Expr *>> Copies;
};

/// Nothing unless that work costs a vector more than a branch that often goes
/// wrong. The fleeting arrays hand values on within one iteration.
std::optional<MainTest> mainTestOf(const std::vector<Store> &Body,
                                   const std::set<ArrayId> &Fleeting);

} // namespace facet

#endif
