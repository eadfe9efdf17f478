// A plan's steps as text, which docs/plans.md describes.
//
//   nest matmul loop 1
//   statement S0(i, j, k)
//   tile k by 256 as k1
//   unrollAndJam i by 6
//   vectorise j by 2 x 8

#ifndef FACET_PLAN_TEXT_H
#define FACET_PLAN_TEXT_H

#include "model/Vocabulary.h"
#include "plan/Plan.h"

#include <stdexcept>

namespace facet {

/// What is wrong with a plan file, and on which line, or 0 for all of it.
struct PlanFault : std::runtime_error {
  PlanFault(unsigned Line, const std::string &Problem)
      : std::runtime_error(Problem), Line(Line) {}
  unsigned Line;
};

/// A region: its function, and the numbers of its first and last outermost
/// loop among all loops of the function, from 1.
struct NestName {
  std::string Function;
  unsigned First, Last;
  /// Which of its versions for the values of flags, from 1.
  unsigned Case = 1;
};

/// The part of a plan file that is for one region.
struct PlanSection {
  NestName Nest;
  /// The line of its heading.
  unsigned Line;
  /// By their number; in lower case, and without comments or blank ones.
  std::map<unsigned, std::string> Lines;
};

/// The identifiers that stand for a model's parts. All are in lower case.
struct PlanNames {
  PlanNames(const Model &M, StmtId Statements, const Vocabulary &Words);

  /// For each statement.
  std::vector<std::vector<std::string>> Counters;
  /// The parameters that bound loops, and the user's arrays that are read.
  std::map<Symbol, std::string> Parameters;
  std::map<ArrayId, std::string> Arrays;
};

/// The plan's steps, as a section of a plan file.
std::string stepsText(const Plan &P, const NestName &Nest,
                      const Vocabulary &Words);

/// Cuts a file into its sections. Throws PlanFault.
std::vector<PlanSection> readSections(std::string_view Text);

/// Reads a section. Its declarations change the names. Throws PlanFault.
std::vector<PlanStep> readSteps(const PlanSection &Section, const Model &M,
                                PlanNames &Names, Variables &Vars);

std::string lowerCase(std::string Text);

} // namespace facet

#endif
