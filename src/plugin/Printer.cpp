#include "plugin/Printer.h"

#include "detect/Steering.h"
#include "plugin/Finder.h"

using namespace llvm;

namespace facet {
namespace {

std::string textOf(const Scop &S, const std::string &Name,
                   const Options &Opts) {
  auto Title = [&](const char *What) {
    return (Twine("Printing analysis 'Facet - ") + What + "' for region: '" +
            Name + "' in function '" + S.Function + "':\n")
        .str();
  };
  std::string Text;
  if (Opts.PrintScops || Opts.PrintInstructions)
    Text += Title("Create polyhedral description of Scops") +
            modelText(S, Opts.PrintInstructions);
  if (Opts.PrintDeps)
    Text += Title("Calculate dependences") + dependencesText(S);
  if (Opts.PrintAst)
    Text += Title("Generate an AST from the SCoP") + loopsText(S);
  return Text;
}

} // namespace

void printModels(Function &Fn, FunctionAnalysisManager &Analyses,
                 const Options &Opts) {
  if (Fn.isDeclaration() ||
      !(Opts.PrintScops || Opts.PrintInstructions || Opts.PrintDetect ||
        Opts.PrintDeps || Opts.PrintAst) ||
      isTurnedOff(Fn, Opts))
    return;
  DenseMap<const BasicBlock *, std::string> Texts;
  std::vector<Finding> Found =
      findModels(Fn, Analyses, Opts,
                 [&](const Finding &F, const Region &, const Description &D) {
                   Texts[F.Entry] = textOf(D.Model, F.Name, Opts);
                 });
  if (Opts.PrintDetect) {
    outs() << "Detected Scops in Function " << Fn.getName() << "\n";
    for (const Finding &F : Found)
      if (F.Refused)
        outs() << "Refused Region: " << F.Name << ": " << F.Refused->explain()
               << "\n";
      else
        outs() << "Valid Region for Scop: " << F.Name << "\n";
    outs() << "\n";
  }
  for (const Finding &F : Found)
    if (!F.Refused)
      outs() << Texts[F.Entry];
  outs().flush();
}

} // namespace facet
