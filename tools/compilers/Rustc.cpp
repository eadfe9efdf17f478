// facet-rustc, for Cargo's RUSTC_WRAPPER:
//   facet-rustc RUSTC --facet-trace ARGS  =>  RUSTC ARGS -Zllvm-plugins=PLUGIN

#include "PluginOptions.h"
#include "Process.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Program.h"

#include <cstdlib>

using namespace llvm;

namespace facet {
namespace {

int printHelp() {
  outs() << "Facet " FACET_VERSION " (plugin " << PluginDigest << ")\n\n"
         << "Usage: RUSTC_WRAPPER=facet-rustc cargo build --release\n"
         << "       facet-rustc RUSTC [--facet-OPTION...] ARGUMENT...\n\n"
         << "Runs rustc with Facet's loop optimiser, which works at opt-level "
            "2 and 3.\n"
         << "-Cremark=facet -Cdebuginfo=1 shows its verdicts. Cargo takes "
            "flags from RUSTFLAGS.\n\nOptions:\n";
  PluginOptions::printHelp(outs());
  return 0;
}

/// Whether the last word on the level is -O, or -C opt-level with 2 or 3.
bool optimises(const Arguments &Args) {
  bool Optimises = false;
  for (StringRef Arg : Args) {
    Arg.consume_front("-C") || Arg.consume_front("--codegen=");
    if (Arg == "-O")
      Optimises = true;
    else if (Arg.consume_front("opt-level=") || Arg.consume_front("opt_level="))
      Optimises = Arg == "2" || Arg == "3";
  }
  return Optimises;
}

/// The value of a line "Name: value" of `rustc -vV`.
StringRef field(StringRef Version, StringRef Name) {
  return Version.split(("\n" + Name + ": ").str()).second.split('\n').first;
}

/// Only a nightly rustc loads plugins, unless it is told that it builds itself.
/// Crates must still find that they can use no unstable feature.
void allowPlugins(StringRef Version, Arguments &Args) {
  if (std::getenv("RUSTC_BOOTSTRAP") ||
      field(Version, "release").ends_with("-nightly"))
    return;
  setenv("RUSTC_BOOTSTRAP", "1", /*overwrite=*/1);
  Args.emplace_back("-Zallow-features=");
}

Expected<int> run(const Arguments &Given) {
  if (is_contained(Given, "--facet-help"))
    return printHelp();
  std::optional<std::string> Rustc;
  if (!Given.empty() && !Given.front().empty())
    Rustc = findProgram(Given.front());
  if (!Rustc)
    return createStringError("the first argument must name rustc; with Cargo, "
                             "set RUSTC_WRAPPER=facet-rustc");

  PluginOptions Options;
  Arguments Args;
  for (StringRef Arg : drop_begin(Given))
    if (!Arg.starts_with("--facet-"))
      Args.emplace_back(Arg);
    else if (Error Failure = Options.set(Arg))
      return Failure;

  // Cargo builds again when this answer changes, and not for a new wrapper.
  if (!Args.empty() && Args.back() == "-vV") {
    Expected<int> Status = runToEnd(*Rustc, Args);
    if (Status && *Status == 0)
      outs() << "facet: " << PluginDigest << '\n';
    return Status;
  }
  if (!optimises(Args))
    return execute(*Rustc, Args);

  // rustup picks the toolchain by the folder, so no answer can be kept.
  Expected<std::string> Version = outputOf(*Rustc, {"-vV"});
  if (!Version)
    return Version.takeError();
  StringRef LLVM = field(*Version, "LLVM version");
  if (!LLVM.starts_with(std::to_string(LLVM_VERSION_MAJOR) + "."))
    return createStringError("Facet needs a rustc with LLVM " +
                             Twine(LLVM_VERSION_MAJOR) +
                             ", such as 1.95, but '" + *Rustc + "' has " +
                             (LLVM.empty() ? "none" : LLVM));
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  if (StringRef(*Plugin).find_first_of(" \t\n,") != StringRef::npos)
    return createStringError(
        "rustc cannot load '" + *Plugin +
        "'; move Facet to a path without blanks or commas");

  allowPlugins(*Version, Args);
  Args.push_back("-Zllvm-plugins=" + *Plugin);
  std::string Words;
  raw_string_ostream OS(Words);
  for (const std::string &Option : Options.spellForPlugin())
    sys::printArg(OS << ' ', Option, /*Quote=*/true);
  setenv("FACET_RUSTC_OPTIONS", Words.c_str(), /*overwrite=*/1);
  return execute(*Rustc, Args);
}

} // namespace
} // namespace facet

int main(int Argc, char **Argv) {
  return facet::exitStatus("facet-rustc", facet::run({Argv + 1, Argv + Argc}));
}
