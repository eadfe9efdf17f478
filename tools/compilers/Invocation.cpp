// Reads just enough of clang's and flang's command line to tell whether it
// links. Their own parser lives in libclang-cpp, which takes longer to load
// than all the rest of this program takes to run.

#include "Invocation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

bool isOneOf(StringRef Arg, std::initializer_list<StringRef> Choices) {
  return is_contained(Choices, Arg);
}

/// Whether the next argument is this option's value, as in `-Xlinker -E`.
bool takesValue(StringRef Option) {
  // clang-format off
  static constexpr StringRef Options[] = {
      "-A", "-B", "-D", "-F", "-I", "-J", "-L", "-T", "-U", "-e", "-l", "-o",
      "-u", "-x", "-z", "-MF", "-MJ", "-MQ", "-MT", "-Xanalyzer", "-Xassembler",
      "-Xclang", "-Xflang", "-Xlinker", "-Xopenmp-target", "-Xpreprocessor",
      "-arch", "-cxx-isystem", "-dumpdir", "-fintrinsic-modules-path",
      "-idirafter", "-imacros", "-include", "-include-pch", "-iprefix",
      "-iquote", "-isysroot", "-isystem", "-isystem-after", "-ivfsoverlay",
      "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-mllvm", "-mmlir",
      "-module", "-module-dir", "-resource-dir", "-rpath", "-serialize-diagnostics",
      "-soname", "-target", "-version-script",
      "-working-directory", "--config", "--define-macro",
      "--include", "--include-directory", "--language", "--output", "--param",
      "--serialize-diagnostics", "--std", "--sysroot"};
  // clang-format on
  return is_contained(Options, Option);
}

bool preventsFinalLink(StringRef Option) {
  return isOneOf(Option, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only",
                          "-emit-ast", "-extract-api", "-module-file-info",
                          "-verify-pch", "--analyze", "--assemble", "--compile",
                          "--dependencies", "--emit-static-lib", "--precompile",
                          "--preprocess", "--user-dependencies"}) ||
         Option.starts_with("-fmodule-header");
}

bool selectsTarget(StringRef Option) {
  return isOneOf(Option, {"-target", "-m16", "-m32", "-mx32"}) ||
         Option.starts_with("--target=") || Option.starts_with("--sysroot") ||
         Option.starts_with("--gcc-") || Option.starts_with("--config");
}

bool isLinkerInput(StringRef Option) {
  return Option.starts_with("-l") || Option.starts_with("-Wl,") ||
         Option == "-Xlinker";
}

/// A header is precompiled and never linked, even without -c. \p Type is the
/// -x option in force.
bool isHeader(StringRef File, StringRef Type) {
  if (Type != "none")
    return Type.contains("-header");
  return isOneOf(sys::path::extension(File),
                 {".h", ".H", ".hh", ".hpp", ".hxx"});
}

bool isAssemblyOrBinary(StringRef File, StringRef Type) {
  if (Type != "none")
    return Type.starts_with("assembler");
  return isOneOf(sys::path::extension(File), {".s", ".S", ".o", ".a", ".so"}) ||
         sys::path::filename(File).contains(".so.");
}

void noteOption(StringRef Option, Invocation &Call) {
  if (isOneOf(Option, {"-nostdlib", "-nodefaultlibs", "-nolibc"}))
    Call.DefaultLibraries = false;
  else if (isOneOf(Option, {"-ffreestanding", "-fhosted"}))
    Call.Freestanding = Option == "-ffreestanding";
  else if (Option == "-E")
    Call.Preprocesses = true;
  else if (selectsTarget(Option))
    Call.OtherTarget = true;
  else if (Option.starts_with("-Rpass") ||
           Option.starts_with("-fsave-optimization-record"))
    Call.AsksForRemarks = true;
  else if (isOneOf(Option, {"-S", "-emit-llvm"}) || Option.starts_with("-flto"))
    Call.OutputShowsNames = true;
}

} // namespace

std::vector<Argument> splitArguments(const Arguments &Args) {
  std::vector<Argument> Split;
  for (ArrayRef<std::string> Rest = Args; !Rest.empty();) {
    size_t Words = Rest.size() > 1 && takesValue(Rest.front()) ? 2 : 1;
    Split.push_back({Rest.take_front(Words)});
    Rest = Rest.drop_front(Words);
  }
  return Split;
}

std::optional<StringRef> Argument::valueFor(StringRef Name) const {
  StringRef Text = name();
  if (!Text.consume_front(Name))
    return std::nullopt;
  if (Words.size() == 1)
    return Text.empty() ? std::nullopt : std::optional(Text);
  return Text.empty() ? std::optional<StringRef>(Words[1]) : std::nullopt;
}

Invocation readInvocation(const Arguments &Args) {
  Invocation Call;
  Call.BypassesDriver =
      !Args.empty() && isOneOf(Args.front(), {"-cc1", "-cc1as", "-fc1"});

  bool HasLinkerInput = false, StopsEarly = false, OnlyFiles = false;
  StringRef Type = "none";
  for (size_t I = 0; I < Args.size(); ++I) {
    StringRef Arg = Args[I];
    bool LooksLikeOption = Arg.starts_with("-") && Arg != "-";
    if (OnlyFiles || !LooksLikeOption) {
      HasLinkerInput |= !Arg.empty() && !isHeader(Arg, Type);
      Call.CompilerArgs.push_back((LooksLikeOption ? "./" : "") + Arg.str());
      if (!isAssemblyOrBinary(Arg, Type))
        Call.Sources.push_back(Call.CompilerArgs.back());
      continue;
    }
    if (Arg == "--") { // Dropped, so that our libraries can come last.
      OnlyFiles = true;
      continue;
    }
    if (Arg.starts_with("--facet-")) {
      Call.FacetArgs.push_back(Arg.str());
      continue;
    }

    Call.CompilerArgs.push_back(Arg.str());
    noteOption(Arg, Call);
    HasLinkerInput |= isLinkerInput(Arg);
    StopsEarly |= preventsFinalLink(Arg);
    if (!takesValue(Arg)) {
      if (Arg.consume_front("-x") || Arg.consume_front("--language="))
        Type = Arg;
    } else if (++I == Args.size()) {
      StopsEarly = true; // The compiler will report the missing value.
    } else {
      Call.CompilerArgs.push_back(Args[I]);
      if (isOneOf(Arg, {"-x", "--language"}))
        Type = Args[I];
    }
  }
  for (Argument Each : splitArguments(Call.CompilerArgs))
    Call.Output = Each.valueFor("-o").value_or(Call.Output);
  Call.Links = HasLinkerInput && !StopsEarly;
  return Call;
}

} // namespace facet
