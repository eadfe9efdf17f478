#include "report/Record.h"

#include "detect/Region.h"
#include "emit/Runtime.h"
#include "support/Files.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

/// Front ends need not say where a loop ends, so its code counts too.
unsigned lastLineOf(const llvm::Loop &L, const DILocation &Start) {
  unsigned Last = Start.getLine();
  if (DebugLoc End = L.getLocRange().getEnd();
      End && End->getFile() == Start.getFile())
    Last = std::max(Last, End.getLine());
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (const DILocation *At = I.getDebugLoc();
          At && At->getInlinedAt() == Start.getInlinedAt() &&
          At->getFile() == Start.getFile())
        Last = std::max(Last, At->getLine());
  return Last;
}

/// The nest's loops, less those that come from a function that it calls.
json::Array loopsOf(const llvm::Loop &Nest, const DILocation &Place) {
  std::set<std::pair<unsigned, unsigned>> Lines;
  for (const llvm::Loop *L : Nest.getLoopsInPreorder())
    if (const DILocation *Start = placeOf(*L);
        Start && Start->getLine() && Start->getFile() == Place.getFile() &&
        Start->getScope()->getSubprogram() == Place.getScope()->getSubprogram())
      Lines.emplace(Start->getLine(), lastLineOf(*L, *Start));
  json::Array Loops;
  for (auto [First, Last] : Lines)
    Loops.push_back(json::Array{First, Last});
  return Loops;
}

json::Array textsOf(const std::vector<std::string> &Texts) {
  return json::Array(map_range(Texts, jsonText));
}

json::Value pictureOf(const Slice &S) {
  json::Array Points, Arrows, Sides;
  for (const Slice::Point &At : S.Points)
    Points.push_back(json::Array{At.Outer, At.Inner, At.Tile});
  for (auto [From, To] : S.Arrows)
    Arrows.push_back(json::Array{From, To});
  for (const auto &[Along, Length] : S.TileSides)
    Sides.push_back(json::Array{jsonText(Along), Length});
  return json::Object{{"outer", jsonText(S.OuterName)},
                      {"inner", jsonText(S.InnerName)},
                      {"points", std::move(Points)},
                      {"arrows", std::move(Arrows)},
                      {"tile_sides", std::move(Sides)}};
}

/// One line of JSON, or nothing if the nest has no place.
std::string recordOf(const Verdict &V) {
  const DILocation *Place = placeOf(*V.Nest);
  if (!Place)
    return "";
  SmallString<128> File = Place->getFilename();
  sys::path::make_absolute(Place->getDirectory(), File);
  json::Value Record = json::Object{
      {"file", jsonText(File)},
      {"line", Place->getLine()},
      {"column", Place->getColumn()},
      {"function", jsonText(Place->getScope()->getSubprogram()->getName())},
      {"loops", loopsOf(*V.Nest, *Place)},
      {"optimised", !V.Refused},
      {"reason", V.Refused ? json::Value(V.Refused->name()) : nullptr},
      {"message", jsonText(V.message())},
      {"steps", textsOf(V.Steps)},
      {"conditions", textsOf(V.Conditions)},
      {"plan", jsonText(V.PlanText)},
      {"listing", jsonText(V.Listing)},
      {"slices", json::Array(map_range(V.Slices, pictureOf))}};
  std::string Line;
  raw_string_ostream(Line) << Record << '\n';
  return Line;
}

} // namespace

void embedRecord(const Verdict &V) {
  Module &M = *V.Nest->getHeader()->getModule();
  std::string Line = recordOf(V), Code;
  if (Line.empty() || !M.getTargetTriple().isOSBinFormatELF())
    return;
  // IR has no way to ask for a section that is linked but never loaded.
  raw_string_ostream OS(Code);
  OS << ".pushsection .facet.verdicts,\"\",%progbits\n.ascii \"";
  OS.write_escaped(Line) << "\"\n.popsection";
  enableAssembly(M);
  M.appendModuleInlineAsm(Code);
}

void appendRecord(const Verdict &V, StringRef Path) {
  // One write, so that compilers which run side by side can share the file.
  std::string Line = recordOf(V);
  std::error_code Failure;
  raw_fd_ostream Out(Path, Failure, sys::fs::OF_Append);
  if (!Failure) {
    Out.SetUnbuffered();
    Out << Line;
    Failure = Out.error();
    Out.clear_error();
  }
  if (Failure)
    V.Nest->getHeader()->getContext().emitError("Facet cannot write '" + Path +
                                                "': " + Failure.message());
}

} // namespace facet
