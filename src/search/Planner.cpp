#include "search/Planner.h"

#include "search/Search.h"
#include "transform/Apply.h"

#include <algorithm>

namespace facet {
namespace {

/// Whether the steps keep two of the source's outermost loops together.
bool fusesNests(const Model &M, const Candidate &C) {
  std::vector<std::vector<StmtId>> Groups(1);
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    Groups[0].push_back(Id);
  if (const auto *Apart = C.Steps.empty()
                              ? nullptr
                              : std::get_if<step::Distribute>(&C.Steps[0].What))
    Groups = Apart->Groups;
  return std::ranges::any_of(Groups, [&](const std::vector<StmtId> &Group) {
    std::set<unsigned> Nests;
    for (StmtId Id : Group)
      if (M.Statements[Id].depth() > 0)
        Nests.insert(M.Statements[Id].Order[0]);
    return Nests.size() > 1;
  });
}

/// A size that is loaded again for a later nest gives an array two strides, of
/// which each access uses one. They are equal, so the guard would always fail.
bool hasTwinStrides(const Model &M) {
  std::map<ArrayId, std::set<unsigned>> Uses;
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses()) {
      const Array &A = M.Arrays[E->Id];
      unsigned Used = 0;
      for (unsigned D = A.tableRank(); A.IsStoredTo && D < A.Strides.size();
           ++D)
        if (!A.Strides[D].isConstant() && E->Subscripts[D].has(Symbol::Counter))
          Used |= 1U << D;
      if (Used)
        Uses[E->Id].insert(Used);
    }
  return std::ranges::any_of(Uses, [](const auto &Entry) {
    // The access with the most strides must share one with every other.
    unsigned Most = std::ranges::max(Entry.second, {}, std::popcount<unsigned>);
    return std::ranges::any_of(Entry.second,
                               [&](unsigned Used) { return !(Used & Most); });
  });
}

} // namespace

Plan bestPlan(const Model &M, const Dependences &D,
              const std::vector<Features> &Source, const Machine &Hw,
              const Options &Opts, bool IsRun) {
  Variables Vars;
  Candidate Best = search(M, D, Hw, Opts, Vars);
  if (IsRun && !fusesNests(M, Best))
    throw Refusal{Why::NoGain};
  Payoff Gain = payoffOf(M, Source, Best.Cost, Hw, Opts);
  Plan P = applySteps(M, D, std::move(Best.Steps), Vars);
  P.Thresholds = std::move(Gain.Thresholds);
  P.Race = std::move(Gain.Race);
  P.Cycles = Gain.Cycles;
  P.SourceCycles = Gain.SourceCycles;
  P.SourceWork = Gain.SourceWork;
  return P;
}

bool mayFuseNests(const Model &M) {
  if (hasTwinStrides(M))
    return false;
  std::map<ArrayId, unsigned> NestOf;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &S = M.Statements[Id];
    for (ArrayId A : streamedBy({&M, {{Id, S.Domain}}}))
      if (NestOf.try_emplace(A, S.Order[0]).first->second != S.Order[0])
        return true;
  }
  return false;
}

} // namespace facet
