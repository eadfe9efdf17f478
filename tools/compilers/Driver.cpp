// Turns a call of facet-cc into a call of clang:
//   facet-cc --facet-parallel ARGS  =>  clang-22 PLUGIN OPTIONS ARGS
// The compiler replaces this process, so its streams, signals and exit status
// are the caller's. Only where something must be added to its output does it
// run as a child.

#include "Driver.h"

#include "Caches.h"
#include "GnuFlags.h"
#include "Invocation.h"
#include "MakeRules.h"
#include "MpiModule.h"
#include "PluginOptions.h"
#include "PollyFlags.h"
#include "Process.h"
#include "ResponseFiles.h"
#include "SearchFolders.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace facet {

namespace {

void printHelp(const Language &Lang) {
  outs() << "Facet " FACET_VERSION " (plugin " << PluginDigest << ")\n\n"
         << "Usage: " << Lang.Command << " [--facet-OPTION...] ARGUMENT...\n\n"
         << "Runs " << defaultCompilerName(Lang) << ", or the compiler in "
         << Lang.Override << ", with Facet's loop optimiser,\n"
         << "which works at -O2 and -O3. -Rpass=facet shows what it did, and\n"
         << "-Rpass-missed=facet what it left alone.\n\nOptions:\n";
  PluginOptions::printHelp(outs());
}

/// The arguments that load the plugin and set its options.
Arguments pluginArguments(const Language &Lang, const std::string &Plugin,
                          const Invocation &Call,
                          const PluginOptions &Options) {
  Arguments Args{"-fpass-plugin=" + Plugin};
  // A plain -mllvm would also reach the assembler, which has no plugin and
  // rejects its options.
  const char *ToFrontEnd = Lang.IsFlang ? "-Xflang" : "-Xclang";
  for (const std::string &Option : Options.spellForPlugin())
    Args.insert(Args.end(), {ToFrontEnd, "-mllvm", ToFrontEnd, Option});
  if (Lang.IsFlang)
    return Args;

  // Facet speaks in the IR's names, which clang otherwise drops. Remarks ask
  // for them only where that leaves the output as it is.
  if ((Call.AsksForRemarks && !Call.OutputShowsNames) ||
      any_of(ArrayRef({"print-scops", "print-instructions", "print-detect",
                       "print-deps", "print-ast", "dot", "export", "import",
                       "trace"}),
             [&](StringRef Name) { return Options.isOn(Name); }))
    Args.emplace_back("-fno-discard-value-names");
  // A ccache between us and clang hashes a plugin only if -load names it.
  Args.insert(Args.begin(), {"--start-no-unused-arguments", "-Xclang", "-load",
                             "-Xclang", Plugin});
  Args.emplace_back("--end-no-unused-arguments");
  return Args;
}

/// Before version 2.34, glibc keeps threads in libpthread. Many builds give
/// CFLAGS to compilations only, so a link can't know whether its objects use
/// threads. The linker records the library only if some object calls it.
bool offersThreadLibrary(const Invocation &Call, const PluginOptions &Options,
                         const Compiler &Tool) {
  if (!Call.Links || !Call.DefaultLibraries)
    return false;
  if (Call.OtherTarget || Tool.Overridden)
    return Options.isOn("parallel");
  return !FACET_LIBC_HAS_THREADS;
}

/// Runs flang on a command line that may have been written for gfortran.
Expected<int> runFortran(const Language &Lang, const std::string &Flang,
                         Arguments Args, Invocation Call) {
  if (is_contained(Call.CompilerArgs, "--print-search-dirs") ||
      is_contained(Call.CompilerArgs, "-print-search-dirs"))
    return printSearchFolders(Flang);

  Arguments LostChecks = translateGnuFlags(Call);
  if (!LostChecks.empty() && Call.mayCompile() &&
      !is_contained(Call.CompilerArgs, "-w"))
    WithColor::warning(errs(), Lang.Command)
        << "flang lacks the checks of " << join(LostChecks, " ")
        << ", so none is made\n";
  if (Error Failure = provideMpiModule(Flang, Call))
    return Failure;
  std::optional<RuleRequest> Rules = takeRuleRequest(Call);

  append_range(Args, Call.CompilerArgs);
  Expected<Arguments> Fitted = fitCommandLine(std::move(Args));
  if (!Fitted)
    return Fitted.takeError();
  if (!Rules)
    return execute(Flang, std::move(*Fitted));
  Expected<int> Status = runToEnd(Flang, *Fitted);
  if (Status && *Status == 0)
    if (Error Failure = writeMakeRules(Flang, Call, *Rules))
      return Failure;
  return Status;
}

Expected<int> run(const Language &Lang, const Arguments &Given) {
  Expected<Arguments> Expanded = expandResponseFiles(Given);
  if (!Expanded)
    return Expanded.takeError();
  Arguments PollyFlags = takePollyFlags(*Expanded);
  Invocation Call = readInvocation(*Expanded);
  if (is_contained(Call.FacetArgs, "--facet-help")) {
    printHelp(Lang);
    return 0;
  }

  PluginOptions Options;
  if (Arguments Ignored = translatePollyFlags(PollyFlags, Options);
      !Ignored.empty() && Call.mayCompile() &&
      !is_contained(Call.CompilerArgs, "-w"))
    WithColor::warning(errs(), Lang.Command)
        << "Facet runs in place of Polly, and ignores " << join(Ignored, " ")
        << '\n';
  if (Call.Freestanding) // There may be no malloc.
    cantFail(Options.set("--facet-scratch-limit=0"));
  for (const std::string &Arg : Call.FacetArgs)
    if (Error Failure = Options.set(Arg))
      return Failure;

  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  Expected<Compiler> Tool = findCompiler(Lang);
  if (!Tool)
    return Tool.takeError();
  if (Call.BypassesDriver)
    return execute(Tool->Path, Given);

  if (Options.usesOtherFiles())
    bypassCachesBeneath();
  if (offersThreadLibrary(Call, Options, *Tool))
    Call.CompilerArgs.emplace_back(
        "-Wl,--push-state,--as-needed,-lpthread,--pop-state");

  // flang has no way to mark an argument as one that may go unused.
  Arguments Args;
  if (!Lang.IsFlang || Call.mayCompile())
    Args = pluginArguments(Lang, *Plugin, Call, Options);
  if (Lang.IsFlang)
    return runFortran(Lang, Tool->Path, std::move(Args), std::move(Call));

  addFortranRuntime(Call);
  bool ForCache = Call.mayCompile() && isBehindCache();
  if (ForCache)
    append_range(Args, argumentsForCache(Call));
  append_range(Args, Call.CompilerArgs);
  Expected<Arguments> Fitted = fitCommandLine(std::move(Args));
  if (!Fitted)
    return Fitted.takeError();
  if (ForCache && Call.Preprocesses)
    return preprocessForCache(Tool->Path, *Fitted, Call, *Plugin, Options);
  return execute(Tool->Path, std::move(*Fitted));
}

} // namespace

int runCompiler(const Language &Lang, int Argc, char **Argv) {
  return exitStatus(Lang.Command, run(Lang, Arguments(Argv + 1, Argv + Argc)));
}

} // namespace facet
