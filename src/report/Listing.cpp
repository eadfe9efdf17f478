// Prints a plan with the bounds and masks that the emitter uses. A register
// tile's copies and lanes appear as two short innermost loops.

#include "report/Listing.h"

#include "emit/Bounds.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace facet {
namespace {

/// Operands may be shared, so a value written out as a tree may be vast.
constexpr size_t LongestValue = 400;

std::string extreme(const char *Which, std::vector<std::string> Items) {
  std::ranges::sort(Items);
  Items.erase(std::ranges::unique(Items).begin(), Items.end());
  return Items.size() == 1 ? Items[0]
                           : Which + ("(" + llvm::join(Items, ", ") + ")");
}

class Lister {
public:
  Lister(const Plan &P, const Vocabulary &Words) : P(P), Words(Words) {}

  std::string run() {
    print(P.Root, 0);
    return Out;
  }

private:
  void line(unsigned Level, const std::string &Text) {
    Out += std::string(2 * Level, ' ') + Text + "\n";
  }

  std::string text(const Poly &Sum,
                   const std::vector<std::string> &Atoms = {}) const {
    return Sum.str([&](Symbol S) {
      if (S.Kind == Symbol::Param)
        return Words.Parameters.at(S.Index);
      if (S.Kind == Symbol::Atom)
        return Atoms.at(S.Index);
      return Variables.contains(S) ? Variables.at(S) : S.name();
    });
  }

  std::string bound(const char *Rounding, const Poly &Numerator,
                    int64_t Divisor) const {
    if (Numerator.content() % Divisor == 0)
      return text(Numerator.exactQuotient(Divisor));
    return Rounding +
           ("(" + text(Numerator) + ", " + std::to_string(Divisor) + ")");
  }

  std::string nameFor(const Loop &L, StmtId S) {
    std::optional<unsigned> Depth = depthOf(L.Position.at(S));
    std::string Stem = S >= P.FirstFill ? "x"
                       : Depth ? Words.counterOf(P.M.Statements[S], *Depth)
                               : "step";
    return Stem + std::to_string(++Uses[Stem]);
  }

  std::string header(const Loop &L, const std::vector<Part> &Parts) {
    StmtId Deepest = std::ranges::max_element(Parts, {}, [&](const Part &X) {
                       return P.M.Statements[X.Stmt].depth();
                     })->Stmt;
    std::string Var = Variables[L.Var] = nameFor(L, Deepest);
    std::vector<std::string> Firsts, Lasts;
    for (const Range &R : rangesOf(Parts, L.Position, P.M.Context)) {
      auto Ends = [&](const std::vector<Range::Bound> &Bounds,
                      const char *Rounding) {
        std::vector<std::string> Texts;
        Texts.reserve(Bounds.size());
        for (const Range::Bound &B : Bounds)
          Texts.push_back(L.Anchor ? bound("floord",
                                           B.Numerator - *L.Anchor * B.Divisor,
                                           B.Divisor * L.Step)
                                   : bound(Rounding, B.Numerator, B.Divisor));
        return Texts;
      };
      Firsts.push_back(extreme("max", Ends(R.Lower, "ceild")));
      Lasts.push_back(extreme("min", Ends(R.Upper, "floord")));
    }
    std::string Advance =
        L.Anchor || L.Step == 1 ? "++" : " += " + std::to_string(L.Step);
    if (L.Last)
      Advance = " = " + (Variables[*L.Last] = Var + "_last") + " + 1";
    return "for (" + Var + " = " + extreme("min", Firsts) + "; " + Var +
           " <= " + extreme("max", Lasts) + "; " + Var + Advance + ")";
  }

  std::string arrayOf(ArrayId A) const {
    std::string Name = P.M.Arrays[A].Name;
    std::ranges::replace(Name, ' ', '_');
    return Name;
  }

  std::string value(const ExprRef &Root,
                    const std::vector<Poly> &Counters) const {
    std::map<const Expr *, std::string> Texts;
    forEachNode({Root}, [&](const ExprRef &E) {
      std::vector<std::string> Operands;
      Operands.reserve(E->Operands.size());
      for (const ExprRef &Operand : E->Operands)
        Operands.push_back(Texts[Operand.get()]);
      std::string &Text = Texts[E.get()];
      if (E->Kind == Expr::Input) {
        Text = Words.Inputs.at(E->Id);
      } else if (E->Kind == Expr::Index) {
        Text = "(" + text(E->Subscripts[0].at(Counters), Operands) + ")";
      } else if (E->Kind == Expr::Op) {
        Text = apply(*E, Operands);
      } else {
        Text = arrayOf(E->Id);
        if (!P.InRegisters.contains(E->Id) && !E->IsNominal)
          for (const Poly &Subscript : E->Subscripts)
            Text += "[" + text(Subscript.at(Counters), Operands) + "]";
      }
      if (Text.size() > LongestValue)
        Text = "(...)";
    });
    const std::string &Text = Texts[Root.get()];
    return Text.starts_with('(') && Text.ends_with(')')
               ? Text.substr(1, Text.size() - 2)
               : Text;
  }

  std::string apply(const Expr &Op,
                    const std::vector<std::string> &Operands) const {
    if (Op.Class == OpClass::Loop)
      return "inner_loop(" + llvm::join(Operands, ", ") + ")";
    std::istringstream Pattern(Words.Operations.at(Op.Id));
    std::string Text;
    for (std::string Piece; std::getline(Pattern, Piece, '@');) {
      Text += Piece;
      if (size_t N = 0; Pattern >> N)
        Text += N < Operands.size() ? Operands[N] : "_";
    }
    return Text;
  }

  std::string test(const Condition &C) const {
    if (!C.Irregular.is_null())
      return "on_stride";
    std::vector<std::string> Cases;
    for (const std::vector<Poly> &Case : C.Cases) {
      std::vector<std::string> All;
      for (const Poly &Margin : Case) {
        Poly Above, Below;
        for (const auto &[M, Factor] : Margin.terms())
          (Factor > 0 ? Above : Below) += Poly(M, std::abs(Factor));
        All.push_back(Below.constant() > 0
                          ? text(Below - 1) + " < " + text(Above)
                          : text(Below) + " <= " + text(Above));
      }
      Cases.push_back(llvm::join(All, " && "));
    }
    return llvm::join(Cases, " || ");
  }

  void printTile(const Node &N, unsigned Level) {
    const RegisterTile &T = N.Registers;
    std::vector<std::pair<std::string, const char *>> Headers;
    Headers.reserve(T.Loops.size() + 2);
    for (const Loop &L : T.Loops)
      Headers.emplace_back(header(L, N.Parts), "");
    if (T.Copies)
      Headers.emplace_back("for (copy = 0; copy < " +
                               std::to_string(T.copies()) + "; copy++)",
                           " // unrolled");
    if (T.Lanes)
      Headers.emplace_back("for (lane = 0; lane < " +
                               std::to_string(T.lanes()) + "; lane++)",
                           " // at once, in vectors");
    bool NeedsBraces = T.Body.size() > 1 && !Headers.empty();
    for (const auto &Each : Headers)
      line(Level++, Each.first +
                        (NeedsBraces && &Each == &Headers.back() ? " {" : "") +
                        Each.second);
    TileShape Shape = shapeOf(N, P.M);
    for (unsigned I = 0; I < T.Body.size(); ++I) {
      const RegisterTile::Member &M = T.Body[I];
      unsigned Inner = Level;
      if (std::string Mask = test(Shape.Active[I]); !Mask.empty())
        line(Inner++, "if (" + Mask + ")");
      if (M.Target->When)
        line(Inner++, "if (" + value(M.Target->When, M.Counters) + ")");
      line(Inner, value(M.Target, M.Counters) + " = " +
                      value(M.Value, M.Counters) + ";");
    }
    if (NeedsBraces)
      line(Level - 1, "}");
  }

  void print(const Node &N, unsigned Level) {
    for (const Buffer &B : N.Buffers)
      line(Level, "scratch " + arrayOf(B.Array) + ";");
    if (N.Kind == Node::Tile)
      return printTile(N, Level);
    bool IsLoop = N.Kind == Node::Repeat;
    if (IsLoop)
      line(Level, header(N.Loop, N.Parts) +
                      (N.Loop.isOnThreads() ? " { // on threads" : " {"));
    for (const Node &Child : N.Children)
      print(Child, Level + IsLoop);
    if (IsLoop)
      line(Level, "}");
  }

  const Plan &P;
  const Vocabulary &Words;
  std::map<Symbol, std::string> Variables;
  std::map<std::string, unsigned> Uses;
  std::string Out;
};

} // namespace

std::string listingOf(const Plan &P, const Vocabulary &Words) {
  return Lister(P, Words).run();
}

} // namespace facet
