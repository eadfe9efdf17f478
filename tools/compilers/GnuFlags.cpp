// A flag of gfortran's is translated, or dropped if no result depends on it, or
// dropped with a warning if it asks for a check. Any other is left to flang,
// which stops and names it: -ff2c, -finit-local-zero or -frecord-marker=8 would
// give another program if they were ignored.

#include "GnuFlags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace facet {
namespace {

// In these lists, a final * stands for any text.

/// flang does this anyway.
constexpr StringRef Implied =
    "-std=legacy -std=gnu -std=f2023 -fall-intrinsics "
    "-fallow-argument-mismatch "
    "-fallow-invalid-boz -fallow-leading-underscore -falign-commons "
    "-fautomatic -fcoarray=none -fcoarray=single -fcray-pointer -fdollar-ok "
    "-fdec-include -fdec-intrinsic-ints -fdec-math -fdec-static "
    "-fdec-structure -ffree-line-length-* -fmax-array-constructor=* "
    "-fmax-identifier-length=* -fno-f2c -fno-range-check -frange-check "
    "-fno-second-underscore -fpad-source -fprotect-parens -frecord-marker=4 "
    "-frecursive -fsign-zero -fno-bounds-check -fcheck=no-* -fno-math-errno "
    "-fno-strict-aliasing -fno-finite-math-only -fno-unsafe-math-optimizations "
    "-fno-stack-protector -mfpmath=sse -mieee-fp -static-libgfortran "
    "-static-libquadmath -traditional-cpp";

/// These steer or permit optimisations, which flang is free to do without.
constexpr StringRef Hints =
    "--param* -faggressive-* -fno-aggressive-* -falign-functions* "
    "-falign-loops* -fassociative-math -fblas-matmul-limit=* "
    "-fcx-fortran-rules -fcx-limited-range -fdata-sections "
    "-fexpensive-optimizations -fexternal-blas -ffinite-math-only "
    "-ffrontend-* -fno-frontend-* -ffunction-sections -fgraphite* -finline* "
    "-fno-inline* -fipa-* -fno-ipa-* -floop-block -floop-nest-optimize "
    "-floop-strip-mine -fmax-stack-var-size=* -fno-optimize-sibling-calls "
    "-fno-plt -fno-protect-parens -fno-semantic-interposition "
    "-fno-trapping-math -fpeel-loops -fprefetch-loop-arrays -fstrict-aliasing "
    "-ftree-loop-* -fno-tree-loop-* -funroll-all-loops "
    "-funsafe-math-optimizations -fvect-cost-model=* -fvisibility=* "
    "-fwhole-file -fwhole-program -pipe";

/// These shape messages and debugging aids. Meson gives -Minform.
constexpr StringRef Messages =
    "-fasynchronous-unwind-tables -fbacktrace -fno-backtrace "
    "-fdebug-prefix-map=* -fdiagnostics-show-* -fno-diagnostics-show-* "
    "-fdump-core -fexceptions -ffile-prefix-map=* -ffpe-summary=* "
    "-fmax-errors=* -fmessage-length=* -fopt-info* -frecord-gcc-switches "
    "-grecord-gcc-switches -mno-omit-leaf-frame-pointer -Minform=* -W "
    "-Wfatal-errors -Wno-error*";

/// GCC's warnings, after -W or -Wno-. flang has its own, and rejects these.
constexpr StringRef Warnings =
    "aliasing align-commons all ampersand argument-mismatch array-bounds* "
    "array-temporaries c-binding-type character-truncation compare-reals "
    "conversion conversion-extra cpp date-time deprecated* do-subscript extra "
    "format* frontend-loop-interchange function-elimination "
    "implicit-interface implicit-procedure integer-division intrinsic-shadow "
    "intrinsics-std line-truncation lto-type-mismatch maybe-uninitialized "
    "missing-include-dirs overflow overwrite-recursive pedantic "
    "real-q-constant realloc-lhs realloc-lhs-all return-type shadow "
    "strict-overflow* surprising tabs target-lifetime trampolines "
    "undefined-do-loop underflow uninitialized unreachable-code unused "
    "unused-but-set-* unused-dummy-argument unused-function unused-label "
    "unused-parameter unused-value use-without-only zerotrip";

constexpr StringRef Checks =
    "-fbounds-check -fcheck=* -fcheck-array-temporaries -fcf-protection* "
    "-ffpe-trap=* -finit-real=nan -finit-real=snan -finit-real=inf "
    "-finit-real=-inf -fsanitize=* -fsignaling-nans -fstack-check* "
    "-fstack-clash-protection -fstack-protector* -ftrapv -pedantic-errors "
    "-Werror=*";

/// libtool gives the linker's flags bare to a compiler that it doesn't know.
constexpr StringRef LinkerFlags =
    "--allow-shlib-undefined --as-needed --no-as-needed --build-id* "
    "--disable-new-dtags --enable-new-dtags --export-dynamic --gc-sections "
    "--hash-style=* --no-undefined --sort-common --version-script=* "
    "--whole-archive --no-whole-archive -Bsymbolic* -soname -version-script -z";

/// x86's extensions, after -m or -mno-. LLVM has the same names for them.
constexpr StringRef Extensions = "avx avx2 avx512* avxvnni bmi bmi2 f16c fma "
                                 "fma4 lzcnt popcnt sse sse2 sse3 sse4.1 "
                                 "sse4.2 sse4a ssse3";

bool isIn(StringRef List, StringRef Flag) {
  return any_of(split(List, ' '), [&](StringRef Entry) {
    return Entry.consume_back("*") ? Flag.starts_with(Entry) : Flag == Entry;
  });
}

/// Whether this is \p Prefix, perhaps "no-", and then an entry of the list.
bool isSwitchIn(StringRef List, StringRef Prefix, StringRef Flag) {
  if (!Flag.consume_front(Prefix))
    return false;
  Flag.consume_front("no-");
  return isIn(List, Flag);
}

/// Says whether the language is fixed-form, and gives flang's name for it.
std::optional<Arguments> translateLanguage(StringRef Language, bool &IsFixed) {
  if (!Language.consume_front("f77"))
    return std::nullopt;
  IsFixed = true;
  return Arguments{"-x", ("f95" + Language).str()};
}

/// What flang gets in place of an argument, if it has other words for it. It
/// warns of flags for a step that does not run, so those are left out.
std::optional<Arguments> translate(Argument Arg, const Invocation &Call) {
  StringRef Flag = Arg.name();
  if (isIn(Implied, Flag) || isIn(Hints, Flag) || isIn(Messages, Flag) ||
      isSwitchIn(Warnings, "-W", Flag))
    return Arguments();
  if (isIn("-std=f95 -std=f2003 -std=f2008 -std=f2008ts", Flag))
    return Arguments{"-std=f2018"};
  if (Flag == "-s")
    return Call.Links ? Arguments{"-Wl,-s"} : Arguments();
  if (isIn(LinkerFlags, Flag)) {
    Arguments Words;
    for (const std::string &Word : Arg.Words)
      Words.insert(Words.end(), {"-Xlinker", Word});
    return Words;
  }
  // flang takes -g3, but then writes no debug information.
  if (Flag == "-g3" || Flag.consume_front("-ggdb"))
    return Arguments{Flag == "0" || Flag == "1" ? "-g" + Flag.str() : "-g"};
  if (Flag.consume_front("-Wp,"))
    return Arguments(split(Flag, ',').begin(), split(Flag, ',').end());
  if (isSwitchIn(Extensions, "-m", Flag)) {
    Flag.consume_front("-m");
    std::string Sign = Flag.consume_front("no-") ? "-" : "+";
    return Call.mayCompile() ? Arguments{"-Xflang", "-target-feature",
                                         "-Xflang", Sign + Flag.str()}
                             : Arguments();
  }
  for (StringRef Name : {"-isystem", "-iquote", "-idirafter"})
    if (std::optional<StringRef> Folder = Arg.valueFor(Name))
      return Arguments{"-I", Folder->str()};
  // Meson and fpm give this to a compiler that they don't know.
  if (Flag == "-module" && Arg.Words.size() == 2)
    return Arguments{"-module-dir", Arg.Words[1]};
  return std::nullopt;
}

/// LLVM can add the stack protector, but only in the optimiser.
std::optional<Arguments> translateProtector(StringRef Flag,
                                            const Invocation &Call) {
  StringRef Level = "-O0", Last;
  for (Argument Arg : splitArguments(Call.CompilerArgs))
    if (Arg.name().starts_with("-O"))
      Level = Arg.name();
    else if (isSwitchIn("stack-protector*", "-f", Arg.name()))
      Last = Arg.name();
  if (Flag != Last || !Call.mayCompile())
    return Arguments();
  std::string Attribute = StringSwitch<std::string>(Flag)
                              .Case("-fstack-protector", "ssp")
                              .Case("-fstack-protector-strong", "sspstrong")
                              .Case("-fstack-protector-all", "sspreq")
                              .Default("");
  if (Level == "-O0" || Attribute.empty())
    return std::nullopt;
  return Arguments{"-Xflang", "-mllvm", "-Xflang",
                   "-force-attribute=" + Attribute};
}

} // namespace

Arguments translateGnuFlags(Invocation &Call) {
  Arguments Translated, LostChecks;
  bool IsFixed = false;
  for (Argument Arg : splitArguments(Call.CompilerArgs)) {
    std::optional<Arguments> Words;
    if (std::optional<StringRef> Language = Arg.valueFor("-x"))
      Words = translateLanguage(*Language, IsFixed);
    else if (Arg.name().starts_with("-fstack-protector"))
      Words = translateProtector(Arg.name(), Call);
    else
      Words = translate(Arg, Call);

    if (Words)
      append_range(Translated, *Words);
    else if (!isIn(Checks, Arg.name()))
      append_range(Translated, Arg.Words);
    else if (!is_contained(LostChecks, Arg.name()))
      LostChecks.emplace_back(Arg.name());
  }
  // First, so that the user's own -ffree-form wins.
  if (IsFixed)
    Translated.insert(Translated.begin(), "-ffixed-form");
  Call.CompilerArgs = std::move(Translated);
  return LostChecks;
}

} // namespace facet
