// A plugin works only in the major version of LLVM that it was built for, and
// asking a compiler for its version takes as long as compiling a small file.
// So a compiler of the installation that Facet was built against is never
// asked, and any other is asked once: a stamp in the user's cache records that
// this very file passed.

#include "Toolchain.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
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

/// Far above the tens of milliseconds that an answer takes.
constexpr unsigned SecondsToAnswer = 60;

std::string majorVersion() { return std::to_string(LLVM_VERSION_MAJOR); }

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

bool belongsToOurLLVM(StringRef Path, const Language &Lang) {
  SmallString<128> Real;
  return !sys::fs::real_path(Path, Real) &&
         sys::path::filename(Real).starts_with(Lang.Family) &&
         sys::fs::equivalent(sys::path::parent_path(Real), FACET_LLVM_BIN);
}

/// The file whose existence says that this compiler, as it is now, has passed.
std::optional<std::string> stampOf(StringRef Path, const Language &Lang) {
  SmallString<128> Stamp;
  sys::fs::file_status Status;
  if (!sys::path::cache_directory(Stamp) || sys::fs::status(Path, Status))
    return std::nullopt;
  std::string Identity;
  raw_string_ostream(Identity)
      << Lang.Family << majorVersion() << ' ' << Path << ' '
      << Status.getUniqueID().getFile() << ' ' << Status.getSize() << ' '
      << Status.getLastModificationTime().time_since_epoch().count();
  sys::path::append(Stamp, "facet",
                    "compiler-" + utohexstr(xxh3_64bits(Identity)));
  return std::string(Stamp);
}

/// A stamp that can't be written only costs time.
void writeStamp(StringRef Stamp) {
  std::error_code Ignored =
      sys::fs::create_directories(sys::path::parent_path(Stamp));
  raw_fd_ostream Empty(Stamp, Ignored);
}

/// What the compiler prints for --version; nothing if it fails.
Expected<std::string> askVersion(StringRef Path) {
  SmallString<128> Answer;
  if (std::error_code Reason =
          sys::fs::createTemporaryFile("facet-version", "txt", Answer))
    return createStringError("cannot make a temporary file (" +
                             Reason.message() +
                             "); set TMPDIR to a writable folder");
  FileRemover Remover(Answer);

  // The empty name is /dev/null. Our own input may be the source to compile.
  std::optional<StringRef> Streams[] = {"", Answer.str(), ""};
  setenv(AskingVariable, "1", /*overwrite=*/1);
  int Status = sys::ExecuteAndWait(Path, {Path, "--version"}, std::nullopt,
                                   Streams, SecondsToAnswer);
  unsetenv(AskingVariable);
  auto Text = MemoryBuffer::getFile(Answer);
  return Status == 0 && Text ? (*Text)->getBuffer().str() : "";
}

Error checkVersion(const Compiler &Tool, const Language &Lang) {
  if (belongsToOurLLVM(Tool.Path, Lang))
    return Error::success();
  std::optional<std::string> Stamp = stampOf(Tool.Path, Lang);
  if (Stamp && sys::fs::exists(*Stamp))
    return Error::success();

  Expected<std::string> Answer = askVersion(Tool.Path);
  if (!Answer)
    return Answer.takeError();
  StringRef Banner = StringRef(*Answer).split('\n').first.trim();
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

Expected<std::string> findPlugin(const char *Argv0) {
  static int InThisProgram;
  std::string Self = sys::fs::getMainExecutable(Argv0, &InThisProgram);
  SmallString<128> Plugin(sys::path::parent_path(sys::path::parent_path(Self)));
  sys::path::append(Plugin, "lib", "Facet.so");
  if (!sys::fs::is_regular_file(Plugin))
    return createStringError("the plugin '" + Plugin +
                             "' is missing; run scripts/build, and keep bin/ "
                             "and lib/ side by side");
  return std::string(Plugin);
}

} // namespace facet
