#include "ResponseFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"

#include <sys/mman.h>

using namespace llvm;

namespace facet {
namespace {

void writeQuoted(raw_ostream &OS, StringRef Arg) {
  OS << '"';
  for (char C : Arg) {
    if (C == '"' || C == '\\')
      OS << '\\';
    OS << C;
  }
  OS << "\"\n";
}

Error cannotHoldArguments(std::error_code Reason) {
  return createStringError("cannot make a response file in memory (" +
                           Reason.message() + "); pass fewer arguments");
}

} // namespace

Expected<Arguments> expandResponseFiles(const Arguments &Args) {
  SmallVector<const char *> Argv;
  for (const std::string &Arg : Args)
    Argv.push_back(Arg.c_str());

  BumpPtrAllocator Storage;
  cl::ExpansionContext Context(Storage,
                               is_contained(Args, "--rsp-quoting=windows")
                                   ? cl::TokenizeWindowsCommandLine
                                   : cl::TokenizeGNUCommandLine);
  if (Error Failure = Context.expandResponseFiles(Argv))
    return Failure;
  return Arguments(Argv.begin(), Argv.end());
}

Expected<Arguments> fitCommandLine(Arguments Args) {
  SmallVector<StringRef> Words(Args.begin(), Args.end());
  if (sys::commandLineFitsWithinSystemLimits("", Words))
    return Args;

  // Nothing of ours runs after the exec, so nothing could delete a real file.
  int File = memfd_create("facet-arguments", 0);
  if (File < 0)
    return cannotHoldArguments(errnoAsErrorCode());
  raw_fd_ostream OS(File, /*shouldClose=*/false);
  for (StringRef Word : Words)
    writeQuoted(OS, Word);
  OS.flush();
  if (std::error_code Reason = OS.error()) {
    OS.clear_error();
    return cannotHoldArguments(Reason);
  }
  return Arguments{"@/proc/self/fd/" + std::to_string(File)};
}

} // namespace facet
