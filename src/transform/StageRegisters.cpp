// Closes an open leaf into a register tile, and moves loops into it.
//   for k: tile { c[i][j] += ... }   =>   tile { load c; for k: ...; store c }
// The order of the instances stays. The emitter works out a tile's masks from
// its first loop alone, so the others must have steady bounds.

#include "transform/Stage.h"

#include <algorithm>

namespace facet {
namespace {

bool fitsTile(const Loop &L, const RegisterTile &T) {
  return !L.isOnThreads() &&
         (L.Step == 1 || (T.Copies && T.Copies->First == L.first()) ||
          (T.Lanes && T.Lanes->First == L.first() && !T.IsWavefront));
}

/// Each lane and copy must run an instance of its own.
void checkSpread(const RegisterTile &T, const RegisterTile::Member &M,
                 StmtId Id) {
  auto Names = [&](const std::vector<Poly> &All, Symbol::Kinds Offset) {
    return std::ranges::any_of(
        All, [&](const Poly &P) { return P.at(M.Counters).has(Offset); });
  };
  std::vector<Poly> Counters = firstCounters(M.Counters.size());
  if ((T.Lanes && !Names(Counters, Symbol::Lane)) ||
      (T.Copies && !Names(Counters, Symbol::Copy)))
    throw Illegal(statementName(Id) +
                  " does not move along the lanes or the copies");
  if (T.Lanes && M.Target->Operands.empty() && !M.Target->IsNominal &&
      !Names(M.Target->Subscripts, Symbol::Lane))
    throw Illegal("all lanes of " + statementName(Id) + " store to one cell");
}

/// Whether no constraint ties the loop to the points or the other loops of a
/// tile.
bool hasSteadyBounds(const std::vector<Part> &Parts, const Loop &L,
                     const RegisterTile &T) {
  for (unsigned N = 0; N < Parts.size(); ++N)
    for (const Poly &C : constraintsOf(hullOf(Parts[N].Domain))) {
      Poly Moving = C.termsWith(Symbol::Counter).at(T.Body[N].Counters);
      if (Moving.has(L.Var) &&
          (Moving.has(Symbol::Lane) || Moving.has(Symbol::Copy) ||
           std::ranges::any_of(T.Loops, [&](const Loop &Other) {
             return Moving.has(Other.Var);
           })))
        return false;
    }
  return true;
}

} // namespace

std::optional<std::vector<Poly>> countersIn(const std::vector<Loop> &Loops,
                                            const RegisterTile &T, StmtId S,
                                            unsigned Depth) {
  std::vector<Poly> Rows, Values;
  for (const Loop &L : Loops)
    if (L.Step == 1 && !L.Last) {
      Rows.push_back(L.Position.at(S));
      Values.push_back(L.first());
    }
  for (const auto &[Along, Offset] :
       {std::pair(&T.Lanes, Symbol::Lane), std::pair(&T.Copies, Symbol::Copy)})
    if (*Along) {
      Rows.push_back((*Along)->Position.at(S));
      Values.push_back((*Along)->First + Symbol{Offset});
    }
  if (auto Counters = solveCounters(Rows, Values, Depth))
    return Counters;
  // An outer position with gaps, such as 2i, must give way to an inner one.
  std::ranges::reverse(Rows);
  std::ranges::reverse(Values);
  return solveCounters(Rows, Values, Depth);
}

std::optional<Node> closeTile(const Site &S) {
  Node N{Node::Tile, S.Parts};
  RegisterTile &T = N.Registers = S.Registers;
  for (const Part &P : S.Parts) {
    const Statement &Own = S.statement(P);
    auto Counters = countersIn(S.Outer, T, P.Stmt, Own.depth());
    if (!Counters)
      return std::nullopt;
    T.Body.push_back({Own.Target, Own.Value, std::move(*Counters)});
    checkSpread(T, T.Body.back(), P.Stmt);
  }
  Site InOneCopy = S;
  if (T.Copies) {
    T.AreCopiesIndependent = !T.IsWavefront && S.isParallel(T.Copies->Position);
    if (!T.AreCopiesIndependent)
      InOneCopy.fix(T.Copies->Position);
  }
  if (T.IsWavefront)
    InOneCopy.forbid(T.Lanes->Position, 1,
                     "the lanes of its wavefront would share a dependence");
  if (std::ranges::any_of(InOneCopy.Edges,
                          [](const Dependence &D) { return D.From >= D.To; }))
    return std::nullopt;
  for (auto *Along : {&T.Lanes, &T.Copies})
    if (*Along)
      (*Along)->Position = S.restrict((*Along)->Position);
  return N;
}

bool canStageRegisters(const Node &Branch) {
  if (Branch.Kind != Node::Repeat)
    return false;
  const Node &Child = Branch.Children[0];
  return Child.Kind == Node::Tile
             ? Branch.Buffers.empty() && Child.Registers.Loops.empty() &&
                   fitsTile(Branch.Loop, Child.Registers)
             : canStageRegisters(Child);
}

void stageRegisters(Node &Branch, const step::StageRegisters &How) {
  std::vector<Node *> Chain{&Branch};
  while (Chain.back()->Kind == Node::Repeat)
    Chain.push_back(&Chain.back()->Children[0]);
  if (Chain.back()->Kind != Node::Tile ||
      !Chain.back()->Registers.Loops.empty())
    throw Illegal("it must come straight after the loops of one tile");
  if (How.Loops >= Chain.size())
    throw Illegal("its place has only " + std::to_string(Chain.size() - 1) +
                  " loops of its own");
  Node &First = *Chain[Chain.size() - 1 - How.Loops];
  Node Tile{Node::Tile, First.Parts};
  RegisterTile &T = Tile.Registers = Chain.back()->Registers;
  for (const Node *N = &First; N->Kind == Node::Repeat; N = &N->Children[0]) {
    if (!N->Buffers.empty())
      throw Illegal("a tile cannot hold a loop that has a ring");
    if (!fitsTile(N->Loop, T) || (N != &First && N->Loop.Step != 1))
      throw Illegal("a tile cannot hold loops over blocks, or on threads");
    if (N != &First && !hasSteadyBounds(First.Parts, N->Loop, T))
      throw Illegal("only the first loop of a tile may have changing bounds");
    T.Loops.push_back(N->Loop);
  }
  if (T.IsWavefront && (!T.Copies || T.Loops.size() != 1 ||
                        T.Loops[0].first() != T.Copies->First))
    throw Illegal("a wavefront's last loop must be unrolled and jammed");
  First = std::move(Tile);
}

} // namespace facet
