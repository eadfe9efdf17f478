// A system's MPI comes with an mpi.mod that only gfortran can read. The same
// constants and routines are declared in mpif.h, which is plain Fortran, so a
// module for flang is made from that, once, and kept in the user's cache. Its
// variables lie in common blocks, so there is no object to link.

#include "MpiModule.h"

#include "Process.h"
#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

/// gfortran compresses its modules with gzip.
bool isGfortrans(const Twine &Module) {
  auto Start = MemoryBuffer::getFileSlice(Module, 2, 0);
  return Start && (*Start)->getBuffer() == "\x1f\x8b";
}

/// Compilers that run side by side each rename a whole folder into place.
Error makeModule(const std::string &Flang, StringRef HeaderFolder,
                 const std::string &Folder) {
  auto CannotWrite = [&](std::error_code Reason) {
    return createStringError("cannot keep a module for MPI in '" + Folder +
                             "' (" + Reason.message() +
                             "); set XDG_CACHE_HOME to a writable folder");
  };
  SmallString<128> Absolute(Folder), Draft;
  std::error_code Reason = sys::fs::make_absolute(Absolute);
  if (Reason ||
      (Reason = sys::fs::create_directories(sys::path::parent_path(Folder))) ||
      (Reason = sys::fs::createUniqueDirectory(Absolute, Draft)))
    return CannotWrite(Reason);
  scope_exit Cleanup([&] { std::ignore = sys::fs::remove_directories(Draft); });

  // Open MPI's header includes the interfaces of the deprecated MPI_SIZEOF,
  // with kinds that flang lacks. An empty file beside a copy takes their place.
  if ((Reason =
           sys::fs::copy_file(HeaderFolder + "/mpif.h", Draft + "/mpif.h")))
    return CannotWrite(Reason);
  std::string Source = (Draft + "/mpi.f90").str();
  if (Error Failure = writeText((Draft + "/mpif-sizeof.h").str(), ""))
    return Failure;
  if (Error Failure = writeText(
          Source, "module mpi\nimplicit none\ninclude 'mpif.h'\nend module\n"))
    return Failure;
  if (Error Failure =
          outputOf(Flang, {"-fsyntax-only", "-I", HeaderFolder.str(),
                           "-module-dir", Draft.c_str(), Source})
              .takeError())
    return Failure;
  Reason = sys::fs::rename(Draft, Folder);
  if (Reason && !sys::fs::exists(Folder + "/mpi.mod"))
    return CannotWrite(Reason);
  return Error::success();
}

} // namespace

Error provideMpiModule(const std::string &Flang, Invocation &Call) {
  if (!Call.mayCompile())
    return Error::success();
  std::optional<Argument> WithModule, WithHeader;
  for (Argument Arg : splitArguments(Call.CompilerArgs))
    if (std::optional<StringRef> Folder = Arg.valueFor("-I")) {
      if (!WithModule && sys::fs::exists(*Folder + "/mpi.mod"))
        WithModule = Arg;
      if (!WithHeader && sys::fs::exists(*Folder + "/mpif.h"))
        WithHeader = Arg;
    }
  if (!WithModule || !WithHeader ||
      !isGfortrans(*WithModule->valueFor("-I") + "/mpi.mod"))
    return Error::success();

  StringRef Headers = *WithHeader->valueFor("-I");
  std::optional<std::string> Folder = inUsersCache(
      "mpi", identityOf(Flang) + identityOf((Headers + "/mpif.h").str()));
  if (!Folder)
    return createStringError("there is no place to keep a module for MPI; set "
                             "XDG_CACHE_HOME to a writable folder");
  if (!sys::fs::exists(*Folder + "/mpi.mod"))
    if (Error Failure = makeModule(Flang, Headers, *Folder))
      return Failure;
  Arguments &Args = Call.CompilerArgs;
  const std::string *First =
      std::min(WithModule->Words.data(), WithHeader->Words.data());
  Args.insert(Args.begin() + (First - Args.data()), "-I" + *Folder);
  return Error::success();
}

} // namespace facet
