// In `ccache facet-cc ARGS`, the cache knows of facet-cc, the arguments and the
// preprocessed source. It does not know which clang we run, which plugin we
// load, or that the plugin writes files. So we end the preprocessed source with
//   # 1 "/usr/bin/facet-cc"
//   /* a digest of clang and the plugin */
// The digest is new each time if the compilation must not be skipped.
//
// ccache's direct and depend modes answer without running the preprocessor, so
// they would never see the digest. Both stand down when an included file
// mentions __TIME__, and the first line names such a file: this program.

#include "Caches.h"

#include "Process.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <cstdlib>
#include <random>
#include <unistd.h>

using namespace llvm;

namespace facet {
namespace {

/// 0 for the first process, and for one that is hidden from us.
int parentOf(int Process) {
  auto Status =
      MemoryBuffer::getFileAsStream("/proc/" + Twine(Process) + "/status");
  int Parent = 0;
  if (Status)
    (*Status)->getBuffer().split("\nPPid:").second.ltrim().consumeInteger(
        10, Parent);
  return Parent;
}

} // namespace

void bypassCachesBeneath() {
  setenv("CCACHE_DISABLE", "1", /*overwrite=*/1);
  setenv("SCCACHE_RECACHE", "1", /*overwrite=*/1);
}

bool isBehindCache() {
  for (int Process = getppid(); Process > 0; Process = parentOf(Process)) {
    SmallString<128> Program;
    if (sys::fs::real_path("/proc/" + Twine(Process) + "/exe", Program))
      continue;
    StringRef Name = sys::path::filename(Program);
    if (Name.starts_with("ccache") || Name.starts_with("sccache"))
      return true;
  }
  return false;
}

Arguments argumentsForCache(const Invocation &Call) {
  // The depend mode reads the included files from the rule for make.
  if (none_of(Call.CompilerArgs, [](StringRef Arg) {
        return Arg == "-MD" || Arg == "-MMD" || Arg.starts_with("-Wp,-M");
      }))
    return {};
  return {"--start-no-unused-arguments", "-Xclang",
          "-fdepfile-entry=" + thisProgram(), "--end-no-unused-arguments"};
}

Expected<int> preprocessForCache(const std::string &Clang,
                                 const Arguments &Args, const Invocation &Call,
                                 const std::string &Plugin,
                                 const PluginOptions &Options) {
  Expected<int> Status = runToEnd(Clang, Args);
  if (!Status || *Status)
    return Status;
  auto Code = MemoryBuffer::getFile(Plugin);
  if (!Code)
    return createFileError(Plugin, Code.getError());

  StringRef Output = Call.Output.empty() ? "-" : StringRef(Call.Output);
  std::error_code Failure;
  raw_fd_ostream OS(Output, Failure, sys::fs::OF_Append);
  if (Failure)
    return createFileError(Output, Failure);
  OS << "# 1 \"";
  OS.write_escaped(thisProgram()) << "\"\n/* As with __TIME__, look again: ";
  OS << xxh3_64bits(identityOf(Clang)) << ' '
     << xxh3_64bits((*Code)->getBuffer());
  if (Options.usesOtherFiles()) {
    std::random_device Random;
    OS << ' ' << Random() << ' ' << Random();
  }
  OS << " */\n";
  return 0;
}

} // namespace facet
