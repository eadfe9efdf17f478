// Meson links Fortran objects with the C compiler. It asks the Fortran compiler
// for the folders of its libraries, but does not know flang's runtime. Old
// versions link -lflang -lpgmath, which belong to an earlier compiler of that
// name, and new ones link nothing. So we name a folder of our own too. It has
// linker scripts of those names, which lead to the runtime, and a link that
// searches it gets them.

#include "SearchFolders.h"

#include "Process.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace facet {
namespace {

constexpr StringRef Scripts = "lib/facet/fortran";

} // namespace

void addFortranRuntime(Invocation &Call) {
  if (Call.Links && Call.DefaultLibraries &&
      is_contained(Call.CompilerArgs, "-L" + installedPath(Scripts)))
    Call.CompilerArgs.insert(Call.CompilerArgs.end(), {"-lflang", "-lpgmath"});
}

Expected<int> printSearchFolders(const std::string &Flang) {
  Expected<std::vector<Arguments>> Jobs = jobsOf(Flang, {"-lm"});
  if (!Jobs)
    return Jobs.takeError();
  outs() << "libraries: =" << installedPath(Scripts);
  for (const Arguments &Link : *Jobs)
    for (Argument Arg : splitArguments(Link))
      if (std::optional<StringRef> Folder = Arg.valueFor("-L"))
        outs() << ':' << *Folder;
  outs() << '\n';
  return 0;
}

} // namespace facet
