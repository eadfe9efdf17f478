#include "plan/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace facet {
namespace {

/// An identifier like the word, that nothing else has taken.
std::string claim(const std::string &Word, std::set<std::string> &Taken) {
  std::string Stem = lowerCase(Word);
  std::ranges::replace_if(Stem, [](char C) { return !llvm::isAlnum(C); }, '_');
  if (Stem.empty() || llvm::isDigit(Stem[0]))
    Stem = "_" + Stem;
  std::string Name = Stem;
  for (unsigned N = 1; !Taken.insert(Name).second; ++N)
    Name = Stem + std::to_string(N);
  return Name;
}

class Printer {
public:
  Printer(const Plan &P, const Vocabulary &Words)
      : P(P), Names(P.M, P.FirstFill, Words) {
    for (const std::vector<std::string> &Own : Names.Counters)
      Taken.insert(Own.begin(), Own.end());
    for (const auto &Entry : Names.Parameters)
      Taken.insert(Entry.second);
  }

  std::string run() {
    for (const PlanStep &Each : P.Steps) {
      At = &Each.At;
      std::string Place;
      for (unsigned Piece : Each.At)
        Place += (Place.empty() ? "" : ".") + std::to_string(Piece + 1);
      std::string Text =
          std::visit([&](const auto &X) { return text(X); }, Each.What);
      Lines.push_back(std::string(2 * Each.At.size(), ' ') +
                      (Place.empty() ? "" : Place + ": ") + Text);
    }
    std::string Text;
    for (StmtId Id = 0; Id < P.FirstFill; ++Id) {
      const Array &Stored = P.M.Arrays[P.M.Statements[Id].Target->Id];
      std::set<std::string> None;
      Text += "statement " + statementName(Id) + "(" +
              llvm::join(Names.Counters[Id], ", ") + ")  # stores " +
              (Stored.Kind == Array::Memory ? claim(Stored.Name, None)
                                            : "a scalar") +
              "\n";
    }
    if (!Names.Parameters.empty())
      Text += "parameters " +
              llvm::join(llvm::make_second_range(Names.Parameters), ", ") +
              "\n";
    if (!Names.Arrays.empty())
      Text += "arrays " +
              llvm::join(llvm::make_second_range(Names.Arrays), ", ") + "\n";
    for (const std::string &Line : Lines)
      Text += Line + "\n";
    return Text;
  }

private:
  /// A loop gets a name when a later step first speaks of it.
  std::string nameOf(Symbol Var) {
    Made &Maker = Loops.at(Var);
    if (Maker.Name.empty()) {
      Maker.Name = claim(Maker.Stem, Taken);
      Lines[Maker.Line].insert(Lines[Maker.Line].size() - Maker.Tail,
                               " as " + Maker.Name);
    }
    return Maker.Name;
  }

  std::string sum(const Poly &Value, StmtId S = 0) {
    return Value.str([&](Symbol X) {
      if (X.Kind == Symbol::Counter)
        return Names.Counters[S][X.Index];
      if (X.Kind == Symbol::Var)
        return nameOf(X);
      return Names.Parameters.contains(X) ? Names.Parameters[X] : X.name();
    });
  }

  std::string test(const Poly &Margin, StmtId S = 0) {
    Poly Above, Below;
    for (const auto &[M, Factor] : Margin.terms())
      (Factor > 0 ? Above : Below) += Poly(M, std::abs(Factor));
    return Below.constant() > 0 ? sum(Below - 1, S) + " < " + sum(Above, S)
                                : sum(Below, S) + " <= " + sum(Above, S);
  }

  std::string axis(const Axis &A) {
    for (const Slant &Each : Slants)
      if (std::ranges::includes(*Each.Along, A) &&
          Each.At->size() <= At->size() &&
          std::equal(Each.At->begin(), Each.At->end(), At->begin()))
        return Each.Name;
    std::set<std::string> Different;
    std::vector<std::string> Each;
    for (const auto &[Stmt, Position] : A)
      Each.push_back(statementName(Stmt) + ": " +
                     *Different.insert(sum(Position, Stmt)).first);
    return Different.size() == 1 ? *Different.begin()
                                 : "(" + llvm::join(Each, ", ") + ")";
  }

  std::string stemOf(const Axis &A) const {
    for (const auto &[Stmt, Position] : A)
      if (std::optional<unsigned> Depth = depthOf(Position))
        return Names.Counters[Stmt][*Depth];
    return "step";
  }

  /// Tail is what follows it on its line.
  std::string loop(const Loop &L, const std::string &Size,
                   const std::string &Tail = "") {
    Loops[L.Var] = {Lines.size(), Tail.size(), stemOf(L.Position)};
    return axis(L.Position) + (Size == "1" ? "" : " by " + Size) +
           (L.Anchor ? " from " + sum(*L.Anchor) : "") + Tail;
  }
  std::string loop(const Loop &L) { return loop(L, std::to_string(L.Step)); }

  std::string text(const step::Distribute &X) {
    std::vector<std::string> Groups;
    Groups.reserve(X.Groups.size());
    for (const std::vector<StmtId> &Group : X.Groups)
      Groups.push_back(llvm::join(llvm::map_range(Group, statementName), " "));
    return "distribute " + llvm::join(Groups, " | ");
  }
  std::string text(const step::Fuse &X) { return "fuse " + loop(X.Shared); }
  std::string text(const step::Permute &X) { return "permute " + loop(X.Next); }
  std::string text(const step::Tile &X) { return "tile " + loop(X.Tiles); }
  std::string text(const step::Version &X) { return "version " + test(X.Test); }
  std::string text(const step::SplitAt &X) {
    return "splitIndexSet at " + axis(X.Gap);
  }
  std::string text(const step::UnrollAndJam &X) {
    return "unrollAndJam " + loop(X.Copies);
  }
  std::string text(const step::StageRegisters &X) {
    return "stage " + std::to_string(X.Loops) + " loops in registers";
  }

  std::string text(const step::StageSnapshots &X) {
    return "stage snapshots along " +
           loop(X.Steps, "1", " across " + axis(X.Across));
  }

  std::string text(const step::StageCopy &X) {
    return (X.IsTransposed ? "stage transposed copy of " : "stage copy of ") +
           Names.Arrays.at(X.Array);
  }

  std::string text(const step::StageRing &X) {
    return "stage ring of " + Names.Arrays.at(X.Array);
  }

  std::string text(const step::Skew &X) {
    std::string Positions = axis(X.Slanted);
    Slants.push_back(
        {At, &X.Slanted, claim(stemOf(X.Slanted) + "_skewed", Taken)});
    return "skew " + Slants.back().Name + " = " + Positions;
  }

  std::string text(const step::SplitOff &X) {
    std::vector<std::string> Each;
    for (const auto &[Stmt, Tests] : X.Tests) {
      std::vector<std::string> All;
      for (const Poly &Margin : Tests)
        All.push_back(test(Margin, Stmt));
      Each.push_back(statementName(Stmt) + ": " +
                     (All.empty() ? "always" : llvm::join(All, " and ")));
    }
    return (X.GoesFirst ? "splitIndexSet first (" : "splitIndexSet last (") +
           llvm::join(Each, ", ") + ")";
  }

  std::string text(const step::Vectorise &X) {
    return "vectorise " + loop(X.Lanes,
                               std::to_string(X.Lanes.Step / X.VectorLength) +
                                   " x " + std::to_string(X.VectorLength),
                               X.IsWavefront ? " wavefront" : "");
  }

  std::string text(const step::Parallelise &X) {
    std::string Tail;
    if (X.Main && X.LeastInstances)
      Tail = " when " + statementName(*X.Main) +
             " >= " + std::to_string(X.LeastInstances);
    if (X.Advance)
      Tail = " pipeline " +
             loop(*X.Advance, std::to_string(X.Advance->Step), Tail);
    else if (X.Shares.LongestShare)
      Tail = " upto " + std::to_string(X.Shares.LongestShare) + Tail;
    return "parallelise " + loop(X.Shares, std::to_string(X.Shares.Step), Tail);
  }

  std::string text(const step::StageOperand &X) {
    const Statement &S = P.M.Statements[X.Reader];
    ExprRef Operand = operandsOf(S)[X.Operand];
    std::vector<ExprRef> Reads = S.reads();
    bool IsFirstRead =
        Operand->Kind == Expr::Cell && Names.Arrays.contains(Operand->Id) &&
        *std::ranges::find(Reads, Operand->Id, &Expr::Id) == Operand;
    return "stage " +
           (IsFirstRead ? Names.Arrays[Operand->Id]
                        : std::to_string(X.Operand + 1)) +
           " of " + statementName(X.Reader) + " in " + nameOf(X.Scope);
  }

  /// Where a loop's name goes: on which line, and how far from its end.
  struct Made {
    size_t Line, Tail;
    std::string Stem, Name;
  };
  struct Slant {
    const TreePath *At;
    const Axis *Along;
    std::string Name;
  };

  const Plan &P;
  PlanNames Names;
  const TreePath *At = nullptr;
  std::set<std::string> Taken;
  std::map<Symbol, Made> Loops;
  std::vector<Slant> Slants;
  std::vector<std::string> Lines;
};

} // namespace

std::string lowerCase(std::string Text) {
  for (char &C : Text)
    C = llvm::toLower(C);
  return Text;
}

PlanNames::PlanNames(const Model &M, StmtId Statements,
                     const Vocabulary &Words) {
  std::set<std::string> InSums, OfArrays;
  for (StmtId Id = 0; Id < Statements; ++Id) {
    const Statement &S = M.Statements[Id];
    std::set<std::string> Own;
    std::vector<std::string> &Names = Counters.emplace_back();
    for (unsigned D = 0; D < S.depth(); ++D)
      Names.push_back(claim(Words.counterOf(S, D), Own));
    InSums.merge(Own);
    for (Symbol P : parametersOf(S.Domain))
      Parameters.try_emplace(P);
    for (const ExprRef &E : S.reads())
      if (M.Arrays[E->Id].Kind == Array::Memory)
        Arrays.try_emplace(E->Id);
  }
  for (auto &[P, Name] : Parameters)
    Name = claim(P.Index < Words.Parameters.size() ? Words.Parameters[P.Index]
                                                   : P.name(),
                 InSums);
  for (auto &[A, Name] : Arrays)
    Name = claim(M.Arrays[A].Name, OfArrays);
}

std::string stepsText(const Plan &P, const NestName &Nest,
                      const Vocabulary &Words) {
  return "nest " + Nest.Function + " loop " + std::to_string(Nest.First) +
         (Nest.Last == Nest.First ? "" : " to " + std::to_string(Nest.Last)) +
         (Nest.Case == 1 ? "" : " case " + std::to_string(Nest.Case)) + "\n" +
         Printer(P, Words).run();
}

} // namespace facet
