// Turns a call of facet-cc into a call of clang:
//   facet-cc --facet-parallel ARGS  =>  clang-22 PLUGIN OPTIONS ARGS RUNTIME
// The compiler replaces this process, so its streams, signals and exit status
// are the caller's.

#include "Driver.h"

#include "Invocation.h"
#include "PluginOptions.h"
#include "PollyFlags.h"
#include "ResponseFiles.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

using namespace llvm;

namespace facet {

/// Identifies the plugin that was built with this program.
extern const char PluginDigest[];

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

/// Many builds give CFLAGS to compilations only, so a link can't know whether
/// its objects use threads. It is offered libgomp wherever that is sure to
/// exist, and the linker records it only if some object calls it.
bool offersOpenMPRuntime(const Invocation &Call, const PluginOptions &Options,
                         const Compiler &Tool) {
  if (!Call.Links || !Call.DefaultLibraries || Call.OpenMP)
    return false;
  return Options.isOn("parallel") ||
         (FACET_HAVE_LIBGOMP && !Call.OtherTarget && !Tool.Overridden);
}

/// Returns only if the program could not be started.
Error execute(const std::string &Program, Arguments Args) {
  Args.insert(Args.begin(), Program);
  std::vector<char *> Argv;
  Argv.reserve(Args.size() + 1);
  for (std::string &Arg : Args)
    Argv.push_back(Arg.data());
  Argv.push_back(nullptr);
  execv(Program.c_str(), Argv.data());
  std::string Reason = sys::StrError();
  return createStringError("cannot run '" + Program + "' (" + Reason +
                           "); reinstall it");
}

Error run(const Language &Lang, const char *Argv0, const Arguments &Given) {
  Expected<Arguments> Expanded = expandResponseFiles(Given);
  if (!Expanded)
    return Expanded.takeError();
  Arguments PollyFlags = takePollyFlags(*Expanded);
  Invocation Call = readInvocation(*Expanded);
  if (is_contained(Call.FacetArgs, "--facet-help")) {
    printHelp(Lang);
    return Error::success();
  }

  PluginOptions Options;
  if (Arguments Ignored = translatePollyFlags(PollyFlags, Options);
      !Ignored.empty() && Call.MayCompile &&
      !is_contained(Call.CompilerArgs, "-w"))
    WithColor::warning(errs(), Lang.Command)
        << "Facet runs in place of Polly, and ignores " << join(Ignored, " ")
        << '\n';
  if (Call.Freestanding) // There may be no malloc.
    cantFail(Options.set("--facet-scratch-limit=0"));
  for (const std::string &Arg : Call.FacetArgs)
    if (Error Failure = Options.set(Arg))
      return Failure;

  Expected<std::string> Plugin = findPlugin(Argv0);
  if (!Plugin)
    return Plugin.takeError();
  Expected<Compiler> Tool = findCompiler(Lang);
  if (!Tool)
    return Tool.takeError();
  if (Call.BypassesDriver)
    return execute(Tool->Path, Given);

  // A ccache beneath us knows nothing of the files that these read and write.
  if (Options.isOn("import") || Options.isOn("export") || Options.isOn("dot"))
    setenv("CCACHE_DISABLE", "1", /*overwrite=*/1);

  // flang has no way to mark an argument as one that may go unused.
  Arguments Args;
  if (!Lang.IsFlang || Call.MayCompile)
    Args = pluginArguments(Lang, *Plugin, Call, Options);
  append_range(Args, Call.CompilerArgs);
  if (offersOpenMPRuntime(Call, Options, *Tool))
    Args.emplace_back("-Wl,--push-state,--as-needed,-lgomp,--pop-state");

  Expected<Arguments> Fitted = fitCommandLine(std::move(Args));
  if (!Fitted)
    return Fitted.takeError();
  return execute(Tool->Path, std::move(*Fitted));
}

} // namespace

int runCompiler(const Language &Lang, int Argc, char **Argv) {
  if (Error Failure = run(Lang, Argv[0], Arguments(Argv + 1, Argv + Argc))) {
    WithColor::error(errs(), Lang.Command)
        << toString(std::move(Failure)) << '\n';
    return 1;
  }
  return 0;
}

} // namespace facet
