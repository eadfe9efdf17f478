// Lets a build that was written for Polly keep its flags. docs/from-polly.md
// has the table.

#include "PollyFlags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

/// Switches for what Facet does wherever it pays.
constexpr StringRef AlwaysOn[] = {"polly",
                                  "polly-2nd-level-tiling",
                                  "polly-allow-nonaffine-branches",
                                  "polly-allow-nonaffine-loops",
                                  "polly-delinearize",
                                  "polly-pattern-matching-based-opts",
                                  "polly-register-tiling",
                                  "polly-tiling",
                                  "polly-use-llvm-names",
                                  "polly-vectorizer"};

/// An argument that a run of words passes on to LLVM, or to the front end.
struct Passed {
  StringRef Text;
  size_t Words;
};

/// Reads `Option X` and `Option=X`, also with -Xclang or -Xflang before each
/// word.
std::optional<Passed> passedBy(StringRef Option, ArrayRef<std::string> Args) {
  if (Args.empty())
    return std::nullopt;
  if (Args.size() >= 4 && (Args[0] == "-Xclang" || Args[0] == "-Xflang") &&
      Args[1] == Option && Args[2] == Args[0])
    return Passed{Args[3], 4};
  if (Args.size() >= 2 && Args[0] == Option)
    return Passed{Args[1], 2};
  if (StringRef Rest = Args[0];
      Rest.consume_front(Option) && Rest.consume_front("="))
    return Passed{Rest, 1};
  return std::nullopt;
}

bool isPollyFlag(StringRef Text) {
  StringRef Name = Text.split('=').first.ltrim('-');
  return Text.starts_with("-") &&
         (Name == "polly" || Name.starts_with("polly-"));
}

/// The number of words with which the arguments start to load Polly's plugin.
size_t wordsLoadingPolly(ArrayRef<std::string> Args) {
  for (StringRef Option : {"-load", "-fplugin", "-fpass-plugin"})
    if (std::optional<Passed> File = passedBy(Option, Args);
        File && sys::path::filename(File->Text).starts_with("LLVMPolly."))
      return File->Words;
  return 0;
}

/// Under LTO the linker would run Polly. Its flags come as `-mllvm X`,
/// `-mllvm=X` or `-plugin-opt=X`, after -Xlinker or in a list after -Wl.
size_t wordsForLinkersPolly(ArrayRef<std::string> Args) {
  auto [Name, Value] = StringRef(Args[0]).split('=');
  Name = Name.ltrim('-');
  if (Name != "mllvm" && Name != "plugin-opt")
    return 0;
  if (Value.empty())
    return Args.size() > 1 && isPollyFlag(Args[1]) ? 2 : 0;
  return isPollyFlag(Value);
}

Arguments withoutLinkersPolly(ArrayRef<std::string> Words) {
  Arguments Kept;
  while (!Words.empty())
    if (size_t Count = wordsForLinkersPolly(Words))
      Words = Words.drop_front(Count);
    else
      Kept.push_back(Words.consume_front());
  return Kept;
}

/// Copies the run of arguments for the linker with which Args starts, less
/// Polly's. Returns false if there is no such run.
bool copyLinkerArguments(ArrayRef<std::string> &Args, Arguments &Kept) {
  Arguments Words;
  ArrayRef<std::string> Rest = Args;
  while (!Rest.empty())
    if (StringRef List = Rest[0]; List.consume_front("-Wl,")) {
      for (StringRef Word : split(List, ','))
        Words.push_back(Word.str());
      Rest = Rest.drop_front();
    } else if (Rest.size() > 1 && Rest[0] == "-Xlinker") {
      Words.push_back(Rest[1]);
      Rest = Rest.drop_front(2);
    } else {
      break;
    }
  Arguments Others = withoutLinkersPolly(Words);
  if (Others.size() == Words.size())
    append_range(Kept, Args.drop_back(Rest.size()));
  else
    for (const std::string &Word : Others)
      Kept.insert(Kept.end(), {"-Xlinker", Word});
  Args = Rest;
  return !Words.empty();
}

std::string withOurRemarks(StringRef Arg) {
  auto [Option, Pattern] = Arg.split('=');
  if (Option.starts_with("-Rpass") && Pattern.starts_with("polly") &&
      !Pattern.contains('|'))
    return (Option + "=facet").str();
  return Arg.str();
}

} // namespace

Arguments takePollyFlags(Arguments &Args) {
  Arguments Kept, Flags;
  for (ArrayRef<std::string> Rest = Args; !Rest.empty();) {
    std::optional<Passed> Flag = passedBy("-mllvm", Rest);
    if (Flag && isPollyFlag(Flag->Text)) {
      Flags.push_back(Flag->Text.ltrim('-').str());
      Rest = Rest.drop_front(Flag->Words);
      // LLVM also takes a flag's value from the next argument.
      if (std::optional<Passed> Value = passedBy("-mllvm", Rest);
          Value && !Value->Text.starts_with("-") && !Flag->Text.contains('=')) {
        Flags.back() += ("=" + Value->Text).str();
        Rest = Rest.drop_front(Value->Words);
      }
    } else if (size_t Words = wordsLoadingPolly(Rest)) {
      Rest = Rest.drop_front(Words);
    } else if (!copyLinkerArguments(Rest, Kept)) {
      Kept.push_back(withOurRemarks(Rest.consume_front()));
    }
  }
  Args = std::move(Kept);
  return Flags;
}

Arguments translatePollyFlags(const Arguments &Flags, PluginOptions &Options) {
  Arguments Untranslated;
  std::map<StringRef, std::string> Lists;
  for (StringRef Flag : Flags) {
    auto [Name, Given] = Flag.split('=');
    Name = StringSwitch<StringRef>(Name)
               .Case("polly-export-jscop", "polly-export")
               .Case("polly-import-jscop", "polly-import")
               .Case("polly-dot-only", "polly-dot")
               .Default(Name);
    std::string Value = Given.str();
    if (Name.ends_with("-func") || Name == "polly-tile-sizes")
      // Polly adds up what a repeated list holds.
      Value = Lists[Name] += (Lists[Name].empty() ? "" : ",") + Value;
    else if (!Name.starts_with("polly-import-jscop-"))
      Value = Given.lower();

    bool IsUnderstood = false;
    if (is_contained(AlwaysOn, Name))
      IsUnderstood = Value != "false" && Value != "0" && Value != "none";
    else if (Name == "polly-parallel-force" && Value.empty())
      IsUnderstood = !errorToBool(Options.set("--facet-parallel"));
    else
      IsUnderstood =
          !errorToBool(Options.set(("--facet-" + Name.substr(strlen("polly-")) +
                                    (Value.empty() ? "" : "=") + Value)
                                       .str()));
    if (std::string Spelled = "-" + Flag.str();
        !IsUnderstood && !is_contained(Untranslated, Spelled))
      Untranslated.push_back(Spelled);
  }
  return Untranslated;
}

} // namespace facet
