// -MD for flang. A rule names the object and the modules that a source makes,
// and the files and modules that it reads:
//   grid.mod grid.o: grid.F90 limits.h kinds.mod
// flang's front end lists the files, and gives the statements in one spelling,
// from which the modules' names are read.

#include "MakeRules.h"

#include "Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <map>
#include <set>

using namespace llvm;

namespace facet {
namespace {

using Files = SetVector<std::string, Arguments, std::set<std::string>>;

struct Rule {
  Files Made, Read;
};

std::string quotedForMake(StringRef File) {
  std::string Quoted;
  for (char Letter : sys::path::remove_leading_dotslash(File)) {
    if (Letter == '$')
      Quoted += '$';
    else if (StringRef(" \t#:").contains(Letter))
      Quoted += '\\';
    Quoted += Letter;
  }
  return Quoted;
}

std::string withExtension(StringRef File, StringRef Extension) {
  SmallString<128> Path(File);
  sys::path::replace_extension(Path, Extension);
  return std::string(Path);
}

/// The path of the module's file in the first of the folders that has it.
std::optional<std::string> findModule(const Twine &Name,
                                      ArrayRef<StringRef> Folders) {
  for (StringRef Folder : Folders) {
    SmallString<128> Path(Folder);
    sys::path::append(Path, Name + ".mod");
    if (sys::fs::exists(Path))
      return quotedForMake(Path);
  }
  return std::nullopt;
}

/// A name counts only if its file exists, which leaves out intrinsic modules
/// and `module procedure`.
void addModules(StringRef Statements, const Arguments &FrontEnd, Rule &Found) {
  StringRef Output = ".";
  SmallVector<StringRef> Folders{"."};
  for (Argument Arg : splitArguments(FrontEnd))
    if (std::optional<StringRef> Folder = Arg.valueFor("-I"))
      Folders.push_back(*Folder);
    else
      Output = Arg.valueFor("-module-dir").value_or(Output);
  Folders.push_back(Output);
  auto Makes = [&](const Twine &Name) {
    if (std::optional<std::string> File = findModule(Name, Output))
      Found.Made.insert(*File);
  };
  auto Reads = [&](const Twine &Name) {
    if (std::optional<std::string> File = findModule(Name, Folders);
        File && !Found.Made.contains(*File))
      Found.Read.insert(*File);
  };

  std::string Text = Statements.str(), Name = "([a-z0-9_$]+)";
  erase(Text, ' '); // Fixed form has no blanks to go by.
  replace(Text, ';', '\n');
  Regex Module("^[0-9]*module" + Name + "$"),
      Use("^[0-9]*use(,non_intrinsic)?(::)?" + Name + "(,|$)"),
      Submodule("^[0-9]*submodule\\(" + Name + "(:" + Name + ")?\\)" + Name);
  for (StringRef Line : split(Text, '\n'))
    if (SmallVector<StringRef> Parts; Module.match(Line, &Parts)) {
      Makes(Parts[1]);
    } else if (Use.match(Line, &Parts)) {
      Reads(Parts[3]);
    } else if (Submodule.match(Line, &Parts)) {
      Reads(Parts[1] + (Parts[3].empty() ? "" : "-") + Parts[3]);
      Makes(Parts[1] + "-" + Parts[4]);
    }
}

/// \p FrontEnd has the arguments of `flang -fc1` for one source.
Expected<Rule> findRule(const std::string &Flang, const Arguments &FrontEnd) {
  auto Ask = [&](const Arguments &Action) {
    Arguments Args = FrontEnd;
    append_range(Args, Action);
    return outputOf(Flang, Args);
  };
  Expected<std::string> Origins = Ask({"-fdebug-dump-provenance"});
  if (!Origins)
    return Origins.takeError();
  Rule Found;
  for (StringRef Line : split(*Origins, '\n'))
    if (StringRef File = Line.split(" bytes) -> file ").second; !File.empty())
      Found.Read.insert(quotedForMake(File.rsplit(" replaces [").first));

  Expected<std::string> Statements =
      Ask({"-E", "-fno-reformat", "-fpreprocess-include-lines", "-o", "-"});
  if (!Statements)
    return Statements.takeError();
  addModules(*Statements, FrontEnd, Found);
  return Found;
}

void printRule(raw_ostream &OS, const Rule &Found, bool PhonyTargets) {
  OS << join(Found.Made, " ") << ": " << join(Found.Read, " \\\n ") << '\n';
  if (PhonyTargets)
    for (const std::string &File : drop_begin(Found.Read))
      OS << File << ":\n";
}

/// The front end's arguments for each source, less the action and the output.
Expected<std::vector<Arguments>> frontEndJobs(const std::string &Flang,
                                              const Invocation &Call) {
  Arguments Args{"-fsyntax-only"};
  for (Argument Arg : splitArguments(Call.CompilerArgs))
    if (!Arg.valueFor("-o") && Arg.name() != "-E")
      append_range(Args, Arg.Words);
  Expected<std::vector<Arguments>> Jobs = jobsOf(Flang, Args);
  if (!Jobs)
    return Jobs;
  erase_if(*Jobs, [](const Arguments &Job) { return Job.front() != "-fc1"; });
  for (Arguments &Job : *Jobs)
    erase(Job, "-fsyntax-only");
  return Jobs;
}

} // namespace

std::optional<RuleRequest> takeRuleRequest(Invocation &Call) {
  RuleRequest Request;
  bool IsAsked = false;
  Arguments Kept;
  for (Argument Arg : splitArguments(Call.CompilerArgs))
    if (Arg.name() == "-M" || Arg.name() == "-MM")
      IsAsked = Request.Only = true;
    else if (Arg.name() == "-MD" || Arg.name() == "-MMD")
      IsAsked = true;
    else if (Arg.name() == "-MP")
      Request.PhonyTargets = true;
    else if (std::optional<StringRef> File = Arg.valueFor("-MF"))
      Request.File = *File;
    else if (std::optional<StringRef> Target = Arg.valueFor("-MT"))
      Request.Targets.emplace_back(*Target);
    else if (std::optional<StringRef> Plain = Arg.valueFor("-MQ"))
      Request.Targets.push_back(quotedForMake(*Plain));
    else
      append_range(Kept, Arg.Words);
  if (!IsAsked)
    return std::nullopt;

  Call.CompilerArgs.clear();
  // As in gfortran, -M still writes the modules, which later sources need.
  if (Request.Only)
    Call.CompilerArgs.emplace_back("-fsyntax-only");
  for (Argument Arg : splitArguments(Kept))
    if (!Request.Only ||
        (!Arg.valueFor("-o") && Arg.name() != "-c" && Arg.name() != "-E"))
      append_range(Call.CompilerArgs, Arg.Words);
  if (Request.Only && Request.File.empty())
    Request.File = Call.Output.empty() ? "-" : Call.Output;
  return Request;
}

Error writeMakeRules(const std::string &Flang, const Invocation &Call,
                     const RuleRequest &Request) {
  if (is_contained(Call.CompilerArgs, "-###"))
    return Error::success();
  Expected<std::vector<Arguments>> Jobs = frontEndJobs(Flang, Call);
  if (!Jobs)
    return Jobs.takeError();
  std::map<std::string, std::string> Texts;
  for (const Arguments &Job : *Jobs) {
    Expected<Rule> Found = findRule(Flang, Job);
    if (!Found)
      return Found.takeError();
    std::string Object =
        Call.Output.empty() || Request.Only
            ? withExtension(sys::path::filename(Job.back()), "o")
            : Call.Output;
    Found->Made.insert_range(Request.Targets);
    if (Request.Targets.empty())
      Found->Made.insert(quotedForMake(Object));
    raw_string_ostream OS(
        Texts[Request.File.empty() ? withExtension(Object, "d")
                                   : Request.File]);
    printRule(OS, *Found, Request.PhonyTargets);
  }
  for (const auto &[File, Text] : Texts)
    if (Error Failure = writeText(File, Text))
      return Failure;
  return Error::success();
}

} // namespace facet
