#include "report/Graph.h"

#include "polly/Names.h"
#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

/// A quoted label, broken into lines. Graphviz reads backslashes and HTML
/// entities even between quotes.
std::string labelOf(StringRef Text) {
  constexpr size_t Width = 60;
  std::string Label = "\"";
  size_t Column = 0;
  for (char C : json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text))
    if (C == '\n' || (++Column > Width && C == ' ')) {
      Label += "\\l";
      Column = 0;
    } else if (C == '&') {
      Label += "&amp;";
    } else {
      Label += C == '"' || C == '\\' ? std::string{'\\', C} : std::string{C};
    }
  return Label + "\\l\"";
}

class Grapher {
public:
  Grapher(const Function &Fn, const std::vector<Verdict> &Verdicts)
      : Fn(Fn), Verdicts(Verdicts), Named(Fn) {
    for (const BasicBlock &Block : Fn)
      Number.try_emplace(&Block, Number.size());
  }

  std::string run() {
    Out << "digraph {\nlabel=" << labelOf(demangle(Fn.getName()))
        << "; labelloc=t;\nnode [shape=box, style=filled, fillcolor=white];\n";
    printInside(nullptr);
    for (const BasicBlock &Block : Fn)
      for (const BasicBlock *Next : successors(&Block))
        Out << 'b' << Number[&Block] << " -> b" << Number[Next] << ";\n";
    return Text + "}\n";
  }

private:
  /// The innermost nest with a verdict that holds the block, Except aside.
  const Verdict *around(const BasicBlock *Block, const Verdict *Except) const {
    const Verdict *Found = nullptr;
    for (const Verdict &V : Verdicts)
      if (&V != Except && V.Nest->contains(Block) &&
          (!Found || Found->Nest->contains(V.Nest)))
        Found = &V;
    return Found;
  }

  void printBlock(const BasicBlock &Block) {
    std::set<unsigned> Lines;
    for (const Instruction &I : Block)
      if (DebugLoc At = I.getDebugLoc();
          At && At.getLine() && !At.getInlinedAt())
        Lines.insert(At.getLine());
    std::string Label = Named.operand(Block);
    if (!Lines.empty())
      Label += "\nline " + utostr(*Lines.begin());
    if (Lines.size() > 1)
      Label += " to " + utostr(*Lines.rbegin());
    Out << 'b' << Number[&Block] << " [label=" << labelOf(Label) << "];\n";
  }

  void printInside(const Verdict *Parent) {
    for (const BasicBlock &Block : Fn)
      if (around(&Block, nullptr) == Parent)
        printBlock(Block);
    for (const Verdict &V : Verdicts)
      if (around(V.Nest->getHeader(), &V) == Parent) {
        Out << "subgraph cluster_" << Number[V.Nest->getHeader()]
            << " {\nlabel=" << labelOf(V.message())
            << "; style=filled; fillcolor=\""
            << (V.Refused ? "#fde0d0" : "#d5f0d5") << "\";\n";
        printInside(&V);
        Out << "}\n";
      }
  }

  const Function &Fn;
  const std::vector<Verdict> &Verdicts;
  Names Named;
  DenseMap<const BasicBlock *, unsigned> Number;
  std::string Text;
  raw_string_ostream Out{Text};
};

} // namespace

void writeGraph(const Function &Fn, const std::vector<Verdict> &Verdicts) {
  writeFile(inFileName(sys::path::stem(Fn.getParent()->getSourceFileName())) +
                "." + inFileName(Fn.getName()) + ".dot",
            Grapher(Fn, Verdicts).run(), Fn.getContext());
}

} // namespace facet
