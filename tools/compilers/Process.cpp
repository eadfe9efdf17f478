#include "Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

using namespace llvm;

namespace facet {
namespace {

Expected<int> runWith(StringRef Program, const Arguments &Args,
                      ArrayRef<std::optional<StringRef>> Streams) {
  SmallVector<StringRef> Words{Program};
  append_range(Words, Args);
  std::string Reason;
  int Status =
      sys::ExecuteAndWait(Program, Words, std::nullopt, Streams,
                          /*SecondsToWait=*/0, /*MemoryLimit=*/0, &Reason);
  if (Status < 0)
    return createStringError("'" + Program + "' failed: " + Reason);
  return Status;
}

} // namespace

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

Expected<int> runToEnd(const std::string &Program, const Arguments &Args) {
  return runWith(Program, Args, {});
}

Expected<std::string> outputOf(StringRef Program, const Arguments &Args) {
  SmallString<128> File;
  if (std::error_code Reason =
          sys::fs::createTemporaryFile("facet", "txt", File))
    return createStringError("cannot make a temporary file (" +
                             Reason.message() +
                             "); set TMPDIR to a writable folder");
  FileRemover Remover(File);

  // The empty name is /dev/null.
  Expected<int> Status = runWith(Program, Args, {"", File.str(), File.str()});
  if (!Status)
    return Status.takeError();
  auto Text = MemoryBuffer::getFile(File);
  if (!Text)
    return createFileError(File, Text.getError());
  if (*Status)
    return createStringError("'" + Program + "' failed:\n" +
                             (*Text)->getBuffer().rtrim());
  return (*Text)->getBuffer().str();
}

Expected<std::vector<Arguments>> jobsOf(StringRef Compiler, Arguments Args) {
  Args.insert(Args.begin(), "-###");
  Expected<std::string> Text = outputOf(Compiler, Args);
  if (!Text)
    return Text.takeError();
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  std::vector<Arguments> Jobs;
  for (StringRef Line : split(*Text, '\n'))
    if (Line.starts_with(" \"")) {
      SmallVector<const char *> Words;
      cl::TokenizeGNUCommandLine(Line, Saver, Words);
      Jobs.emplace_back(Words.begin() + 1, Words.end());
    }
  return Jobs;
}

Error writeText(StringRef File, StringRef Text) {
  return writeToOutput(File, [&](raw_ostream &OS) {
    OS << Text;
    return Error::success();
  });
}

int exitStatus(StringRef Command, Expected<int> Result) {
  if (Result)
    return *Result;
  WithColor::error(errs(), Command) << toString(Result.takeError()) << '\n';
  return 1;
}

} // namespace facet
