#include "plugin/Exchange.h"

#include "normalise/Normalise.h"
#include "polly/Jscop.h"
#include "search/Given.h"
#include "support/Files.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

/// The file has been imported without fault once, for another machine.
Plan reimport(Work &W, isl::ctx Isl, StringRef Path) {
  Model M = normaliseScalars(liftCopy(W, Isl));
  try {
    if (auto When = importJscop(Path, M, Spelling(W.R, *W.Copy, W.Table, M)))
      return planAsGiven(M, *When, W.Hw, W.Opts);
  } catch (const JscopFault &) {
    throw Refusal{Why::OverBudget};
  }
  throw Refusal{Why::NoGain};
}

} // namespace

bool Exchange::decide(const Region &R) {
  if (any_of(R.Blocks, [&](BasicBlock *B) { return Exchanged.contains(B); }))
    return false;
  const Options &Opts = Versions.Opts;
  IslContext Isl(Opts.Budget);
  Work W = Versions.start(R, Opts);
  W.IsExchanged = true;
  std::optional<Model> M;
  if (refusalFrom(Isl, [&] { M = normaliseScalars(liftCopy(W, Isl.get())); }))
    return false;
  Exchanged.insert_range(R.Blocks);

  // A schedule with many divisions costs more than any of Facet's own.
  Isl.renew(Opts.Budget * 4UL);
  LLVMContext &Context = R.entry()->getContext();
  SmallString<128> Path(Opts.JscopFolder);
  std::optional<Plan> P;
  std::optional<Refusal> Refused = refusalFrom(Isl, [&] {
    Spelling Names(R, *W.Copy, W.Table, *M);
    sys::path::append(Path, Names.FileName);
    if (Opts.Export)
      writeFile(Path, exportJscop(*M, Names), Context);
    Path += Opts.JscopSuffix.empty() ? "" : "." + Opts.JscopSuffix;
    try {
      if (auto When = Opts.Import ? importJscop(Path, *M, Names) : std::nullopt)
        Versions.replace(W, P.emplace(planAsGiven(*M, *When, W.Hw, Opts)),
                         [&](Work &Other, isl::ctx In) {
                           return reimport(Other, In, Path);
                         });
    } catch (const JscopFault &Fault) {
      if (Isl.isSpent())
        throw Refusal{Why::OverBudget};
      Context.emitError(Path + ": " + Fault.Field +
                        (Fault.Field.empty() ? "" : " ") + Fault.Problem);
    }
  });
  if (Refused)
    Context.emitError(Path + ": cannot be used, as " + Refused->explain());
  if (Refused || !P)
    return false;
  Versions.count(*R.Loops.front());
  Versions.claim(Versions.Replacements.back());
  Versions.addVerdicts(W, *P, Isl, std::string(Path));
  return true;
}

} // namespace facet
