#include "transform/Follow.h"

#include "transform/Apply.h"

namespace facet {
namespace {

/// One pair of the dependence, and what its two instances do.
std::string describe(const Dependence &D, const Model &M,
                     const PlanNames &Names) {
  isl::point Sample = D.Pairs.wrap().lexmin().sample_point();
  isl::multi_val Values = Sample.multi_val();
  auto Instance = [&](StmtId Id, unsigned First) {
    std::string Text = statementName(Id);
    for (unsigned N = 0; N < Names.Counters[Id].size(); ++N)
      Text += (N ? ", " : " at ") + Names.Counters[Id][N] + " = " +
              toString(Values.at(First + N));
    return Text;
  };
  const Statement &From = M.Statements[D.From], &To = M.Statements[D.To];
  std::string Early = Instance(D.From, 0), Late = Instance(D.To, From.depth());
  isl::map Pair = isl::set(Sample).unwrap();
  std::vector<ExprRef> Later = To.reads();
  Later.push_back(To.Target);
  for (const ExprRef &A : From.accesses())
    for (const ExprRef &B : Later) {
      if (A->Id != B->Id || (A != From.Target && B != To.Target) ||
          Pair.is_disjoint(A->Cells.apply_range(B->Cells.reverse())))
        continue;
      std::string What = M.Arrays[A->Id].Kind != Array::Memory
                             ? "a scalar"
                             : "a cell of " + (Names.Arrays.contains(A->Id)
                                                   ? Names.Arrays.at(A->Id)
                                                   : M.Arrays[A->Id].Name);
      return Early + (A == From.Target ? " writes " : " reads ") + What +
             " that " + Late +
             (B == To.Target ? " then overwrites" : " then reads");
    }
  return Early + " must run before " + Late;
}

} // namespace

Plan follow(const PlanSection &Section, const Model &M, const Dependences &D,
            const Vocabulary &Words) {
  PlanNames Names(M, M.Statements.size(), Words);
  Variables Vars;
  std::vector<PlanStep> Steps = readSteps(Section, M, Names, Vars);
  try {
    return applySteps(M, D, std::move(Steps), Vars);
  } catch (const Illegal &Fault) {
    if (!Fault.Line)
      throw;
    throw PlanFault(
        Fault.Line,
        "'" + Section.Lines.at(Fault.Line) + "' is illegal, as " +
            Fault.what() +
            (Fault.Broken ? ": " + describe(*Fault.Broken, M, Names) : ""));
  }
}

} // namespace facet
