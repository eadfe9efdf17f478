#include "transform/Apply.h"

#include "transform/Stage.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace facet {
namespace {

/// Whether the loops give counter D one value, the same in all statements.
bool isFixed(const Site &S, unsigned D) {
  std::vector<Poly> Rows = S.fixedPositions(S.Parts[0].Stmt);
  std::vector<bool> IsShared(Rows.size(), true);
  for (const Part &P : S.Parts) {
    std::vector<Poly> Own = S.fixedPositions(P.Stmt);
    for (unsigned N = 0; N < Rows.size(); ++N)
      IsShared[N] = IsShared[N] && Own[N] == Rows[N];
  }
  // The outer counters are fixed already, so they count as constants.
  for (unsigned N = 0; N < Rows.size(); ++N)
    if (IsShared[N] && depthOf(Rows[N]) == D &&
        std::abs(Rows[N].coefficient(counter(D))) == 1)
      return true;
  return false;
}

class Grower {
public:
  Grower(Plan &P, Variables Vars) : P(P), Vars(Vars) {
    for (const PlanStep &Each : P.Steps)
      Waiting[Each.At].push_back(&Each);
  }

  void run(const Site &Root) {
    try {
      P.Root = branch(Root, {});
      for (const auto &Entry : Waiting)
        if (take<Primitive>(Entry.first))
          throw Illegal("no earlier step makes its place");
    } catch (Illegal &Fault) {
      Fault.Line = Line;
      throw;
    }
  }

private:
  static bool isStage(const Primitive &What) {
    return std::holds_alternative<step::StageRegisters>(What) ||
           std::holds_alternative<step::StageOperand>(What);
  }

  /// The next step at a place, if it is of this kind.
  template <typename Kind> const Kind *take(const TreePath &At) {
    std::deque<const PlanStep *> &Queue = Waiting[At];
    const Kind *Next = nullptr;
    if constexpr (std::is_same_v<Kind, Primitive>)
      Next = Queue.empty() ? nullptr : &Queue.front()->What;
    else
      Next = Queue.empty() ? nullptr : std::get_if<Kind>(&Queue.front()->What);
    if (Next) {
      Line = Queue.front()->Line;
      Queue.pop_front();
    }
    return Next;
  }

  /// All of one place: its loops, and then its pieces or its tile's buffers.
  Node branch(const Site &S, const TreePath &At) {
    Node Root = grow(S, At);
    if (const auto *How = take<step::StageRegisters>(At))
      stageRegisters(Root, *How);
    else if (endsInTile(Root))
      stageRegisters(Root, {canStageRegisters(Root)});
    while (const auto *How = take<step::StageOperand>(At))
      stageOperand(P.M, Root, How->Reader,
                   operandsOf(S.M->Statements.at(How->Reader)).at(How->Operand),
                   How->Scope, Vars);
    if (take<Primitive>(At))
      throw Illegal("its place is finished, or has been cut into pieces");
    return Root;
  }

  static bool endsInTile(const Node &N) {
    return N.Kind == Node::Repeat ? endsInTile(N.Children[0])
                                  : N.Kind == Node::Tile;
  }

  Node grow(const Site &S, const TreePath &At) {
    if (const auto *How = take<step::StageCopy>(At)) {
      rowOfCopy(S, *How);
      unsigned Own = Line;
      Node Body = branch(S, At);
      Line = Own;
      return stageCopy(S, *How, std::move(Body), P.M, Vars);
    }
    if (const auto *How = take<step::StageRing>(At)) {
      rowsInRing(S, *How);
      if (!Rings[S.Outer.back().Var].emplace(How->Array, Buffer()).second)
        throw Illegal("a later step gives the same array a buffer");
      unsigned Own = Line;
      Node Body = branch(S, At);
      Line = Own;
      Rings[S.Outer.back().Var][How->Array] = stageRing(S, *How, Body, P.M);
      return Body;
    }
    const std::deque<const PlanStep *> &Queue = Waiting[At];
    if (!Queue.empty() && !isStage(Queue.front()->What))
      return growLeaves(facet::apply(S, *take<Primitive>(At), P.M, Vars), At);
    if (std::optional<Node> Tile = closeTile(S))
      return std::move(*Tile);
    // If each statement is down to one instance, only their order is left.
    if (std::ranges::all_of(S.Parts,
                            [&](const Part &X) { return S.rank(X) == 0; }))
      if (step::Distribute Sorted{components(S, {})}; Sorted.Groups.size() > 1)
        return growLeaves(distribute(S, Sorted), At);
    return growLeaves(facet::apply(S, nextInSource(S, Vars), P.M, Vars), At);
  }

  Node growLeaves(Subtree Tree, const TreePath &At) {
    unsigned Next = 0, StepLine = Line;
    auto Walk = [&](auto &Self, Node &N) -> void {
      if (N.Kind != Node::Open) {
        for (Node &Child : N.Children)
          Self(Self, Child);
        if (N.Kind == Node::Repeat)
          for (const auto &Entry : std::exchange(Rings[N.Loop.Var], {}))
            N.Buffers.push_back(Entry.second);
      } else if (Tree.Open.size() == 1) {
        N = grow(Tree.Open[0], At);
      } else {
        TreePath Piece = At;
        Piece.push_back(Next);
        Line = StepLine;
        N = branch(Tree.Open[Next++], Piece);
      }
    };
    Walk(Walk, Tree.Root);
    return std::move(Tree.Root);
  }

  Plan &P;
  Variables Vars;
  std::map<TreePath, std::deque<const PlanStep *>> Waiting;
  /// For each loop that is still growing, by the arrays that they stand for.
  std::map<Symbol, std::map<ArrayId, Buffer>> Rings;
  /// The line of the last step on the way here.
  unsigned Line = 0;
};

} // namespace

Primitive nextInSource(const Site &S, Variables &Vars) {
  for (unsigned D = 0;; ++D) {
    bool IsEnd = S.statement(S.Parts[0]).depth() == D;
    std::map<unsigned, std::vector<StmtId>> ByOrder;
    for (const Part &P : S.Parts)
      ByOrder[S.statement(P).Order[D]].push_back(P.Stmt);
    if (ByOrder.size() > 1 || IsEnd) {
      if (S.Parts.size() == 1)
        throw Illegal("the loops do not name one instance of " +
                      statementName(S.Parts[0].Stmt));
      step::Distribute Apart;
      for (const auto &Entry : ByOrder)
        if (ByOrder.size() > 1)
          Apart.Groups.push_back(Entry.second);
        else
          for (StmtId Id : Entry.second)
            Apart.Groups.push_back({Id});
      return Apart;
    }
    Axis Counter;
    for (const Part &P : S.Parts)
      Counter[P.Stmt] = counter(D);
    if (!isFixed(S, D))
      return step::Permute{{Counter, Vars.fresh()}};
  }
}

Plan applySteps(Model M, Dependences D, std::vector<PlanStep> Steps,
                Variables Vars) {
  StmtId Count = M.Statements.size();
  Plan P{.M = std::move(M), .FirstFill = Count, .Steps = std::move(Steps)};
  Grower(P, Vars).run(rootOf(P.M, std::move(D)));
  stageTemporaries(P);
  return P;
}

} // namespace facet
