#include "plugin/UserPlans.h"

#include "detect/Boxes.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace facet {
namespace {

unsigned numberOf(const llvm::Loop &L, const LoopInfo &Loops) {
  unsigned Number = 1;
  for (const BasicBlock &Block : *L.getHeader()->getParent()) {
    if (&Block == L.getHeader())
      break;
    Number +=
        Loops.isLoopHeader(&Block) && !isBoxing(*Loops.getLoopFor(&Block));
  }
  return Number;
}

} // namespace

NestName nameOf(const Region &R, unsigned Case, const LoopInfo &Loops) {
  return {R.entry()->getParent()->getName().str(),
          numberOf(*R.Loops.front(), Loops), numberOf(*R.Loops.back(), Loops),
          Case + 1};
}

void UserPlans::load(const Options &Opts, LLVMContext &Context) {
  if (Path == Opts.PlanFile)
    return;
  Path = Opts.PlanFile;
  try {
    auto Buffer = MemoryBuffer::getFile(Path);
    if (!Buffer)
      throw PlanFault(0, Buffer.getError().message());
    Sections = readSections((*Buffer)->getBuffer());
  } catch (const PlanFault &Fault) {
    report(Fault, Context);
  }
}

const PlanSection *UserPlans::sectionFor(const Region &R, unsigned Case,
                                         const LoopInfo &Loops) const {
  if (Sections.empty())
    return nullptr;
  NestName Own = nameOf(R, Case, Loops);
  std::set<unsigned> Inside;
  for (const llvm::Loop *Outermost : R.Loops)
    for (const llvm::Loop *L : Outermost->getLoopsInPreorder())
      Inside.insert(numberOf(*L, Loops));
  auto Ours = make_filter_range(Sections, [&](const PlanSection &S) {
    return S.Nest.Function == lowerCase(Own.Function) &&
           Inside.contains(S.Nest.First) &&
           (S.Nest.Case == Own.Case || S.Nest.First != Own.First ||
            S.Nest.Last != Own.Last);
  });
  for (const PlanSection &S : Ours)
    if (S.Nest.First == Own.First && S.Nest.Last == Own.Last)
      return &S;
  if (!Ours.empty())
    throw Refusal{Why::TurnedOff, "the plan for a part of it in " + Path};
  return nullptr;
}

bool UserPlans::mentions(const Function &Fn) const {
  return any_of(Sections, [&](const PlanSection &S) {
    return Fn.getName().equals_insensitive(S.Nest.Function);
  });
}

void UserPlans::report(const PlanFault &Fault, LLVMContext &Context) const {
  Context.emitError(Path +
                    (Fault.Line ? ":" + std::to_string(Fault.Line) : "") +
                    ": " + Fault.what());
}

void UserPlans::finish(const Function &Fn) const {
  for (const PlanSection &S : Sections)
    if (!Fn.isDeclaration() &&
        Fn.getName().equals_insensitive(S.Nest.Function) &&
        !Settled.contains(&S))
      report(
          {S.Line, "this plan is not used, as " + Fn.getName().str() +
                       " has no such nest that Facet can transform; "
                       "-Rpass-missed=facet says why, and --facet-print-plan "
                       "lists the nests"},
          Fn.getContext());
}

} // namespace facet
