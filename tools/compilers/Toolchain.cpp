// A plugin works only in the major version of LLVM that it was built for, and
// asking a compiler for its version takes as long as compiling a small file.
// So a compiler of the installation that Facet was built against is never
// asked, and any other is asked once: a stamp in the user's cache records that
// this very file passed.

#include "Toolchain.h"

#include "Process.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"

#include <cstdlib>

using namespace llvm;

namespace facet {
namespace {

/// Set while a compiler is asked for its version. If that compiler leads back
/// to us, this ends the recursion.
constexpr const char *AskingVariable = "FACET_ASKING_VERSION";

std::string majorVersion() { return std::to_string(LLVM_VERSION_MAJOR); }

bool belongsToOurLLVM(StringRef Path, const Language &Lang) {
  SmallString<128> Real;
  return !sys::fs::real_path(Path, Real) &&
         sys::path::filename(Real).starts_with(Lang.Family) &&
         sys::fs::equivalent(sys::path::parent_path(Real), FACET_LLVM_BIN);
}

/// The file whose existence says that this compiler, as it is now, has passed.
std::optional<std::string> stampOf(StringRef Path, const Language &Lang) {
  return inUsersCache("compiler",
                      Lang.Family + majorVersion() + identityOf(Path));
}

/// A stamp that can't be written only costs time.
void writeStamp(StringRef Stamp) {
  std::error_code Ignored =
      sys::fs::create_directories(sys::path::parent_path(Stamp));
  raw_fd_ostream Empty(Stamp, Ignored);
}

Error checkVersion(const Compiler &Tool, const Language &Lang) {
  if (belongsToOurLLVM(Tool.Path, Lang))
    return Error::success();
  std::optional<std::string> Stamp = stampOf(Tool.Path, Lang);
  if (Stamp && sys::fs::exists(*Stamp))
    return Error::success();

  setenv(AskingVariable, "1", /*overwrite=*/1);
  Expected<std::string> Answer = outputOf(Tool.Path, {"--version"});
  unsetenv(AskingVariable);
  if (!Answer)
    return Answer.takeError();
  // A wrapper may print warnings of its own first.
  SmallVector<StringRef> Lines(split(*Answer, '\n'));
  auto *Named =
      find_if(Lines, [](StringRef Line) { return Line.contains(" version "); });
  StringRef Banner = (Named == Lines.end() ? Lines.front() : *Named).trim();
  if (Banner.contains(Lang.Family + (" version " + majorVersion()) + ".")) {
    if (Stamp)
      writeStamp(*Stamp);
    return Error::success();
  }

  std::string Found =
      Banner.empty() ? "reports no version" : ("is '" + Banner + "'").str();
  return createStringError(
      "Facet needs " + Twine(Lang.Family) + " " + majorVersion() + ", but '" +
      Tool.Path + "' " + Found + "; set " + Lang.Override + " to the path of " +
      defaultCompilerName(Lang) + (Tool.Overridden ? ", or unset it" : ""));
}

} // namespace

std::optional<std::string> findProgram(StringRef Name) {
  // Without a PATH, look where execvp would.
  SmallVector<StringRef> Folders;
  if (!sys::Process::GetEnv("PATH"))
    Folders = {"/bin", "/usr/bin"};
  ErrorOr<std::string> Path = sys::findProgramByName(Name, Folders);
  if (!Path || !sys::fs::can_execute(*Path))
    return std::nullopt;
  return *Path;
}

std::string identityOf(StringRef File) {
  sys::fs::file_status Status;
  if (sys::fs::status(File, Status))
    return File.str();
  return (File + " " + Twine(Status.getSize()) + " " +
          Twine(Status.getLastModificationTime().time_since_epoch().count()))
      .str();
}

std::optional<std::string> inUsersCache(StringRef Kind, StringRef Key) {
  SmallString<128> Path;
  if (!sys::path::cache_directory(Path))
    return std::nullopt;
  sys::path::append(Path, "facet", Kind + "-" + utohexstr(xxh3_64bits(Key)));
  return std::string(Path);
}

std::string defaultCompilerName(const Language &Lang) {
  return Lang.Compiler + ("-" + majorVersion());
}

Expected<Compiler> findCompiler(const Language &Lang) {
  if (sys::Process::GetEnv(AskingVariable))
    return createStringError("the underlying compiler is Facet itself; set " +
                             Twine(Lang.Override) + " to the path of " +
                             defaultCompilerName(Lang));

  std::string Name = sys::Process::GetEnv(Lang.Override).value_or("");
  bool Overridden = !Name.empty();
  if (!Overridden)
    Name = defaultCompilerName(Lang);

  std::optional<std::string> Path = findProgram(Name);
  if (!Path && Overridden)
    return createStringError(Twine(Lang.Override) + " names '" + Name +
                             "', which is not a program; set it to the path "
                             "of " +
                             defaultCompilerName(Lang) + ", or unset it");
  if (!Path)
    return createStringError("cannot find " + Name +
                             " on PATH; install it (apt install " +
                             Lang.Family + "-" + majorVersion() + ") or set " +
                             Lang.Override + " to its path");

  Compiler Tool{*Path, Overridden};
  if (Error Failure = checkVersion(Tool, Lang))
    return Failure;
  return Tool;
}

std::string thisProgram() {
  static int InThisProgram;
  return sys::fs::getMainExecutable("", &InThisProgram);
}

std::string installedPath(StringRef Relative) {
  std::string Self = thisProgram();
  return (sys::path::parent_path(sys::path::parent_path(Self)) + "/" + Relative)
      .str();
}

Expected<std::string> findPlugin() {
  std::string Plugin = installedPath("lib/Facet.so");
  if (!sys::fs::is_regular_file(Plugin))
    return createStringError("the plugin '" + Plugin +
                             "' is missing; run scripts/build, and keep bin/ "
                             "and lib/ side by side");
  return Plugin;
}

} // namespace facet
