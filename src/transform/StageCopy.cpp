// Runs a site on a dense copy of the cells that it writes.
//
//   for k: for i, j in J: a[i][j] -= f[k][j] * a[i][k]
//     =>
//   copy[:][J] = a[:][J]
//   for k: for i, j in J: copy[i][j] -= f[k][j] * a[i][k]
//   a[:][J] = copy[:][J]
//
// An access that may meet the copy's cells adds all of its own, so each goes
// wholly to the array or wholly to the copy. Legal if conditional accesses add
// no cells, as the source then touches every cell that is copied, and writes
// every one that is copied back.
//
// A transposed copy lays the rows of a strip side by side, so that vectors can
// run across problems that each lie along one row. It takes all accesses.

#include "transform/Stage.h"

#include <algorithm>

namespace facet {
namespace {

constexpr const char *OnlyUnderCondition =
    "some cells of its array are reached only under a condition";

struct Footprint {
  isl::set In, Out;
  /// The access with the least alignment.
  ExprRef Sample;
};

/// The fields of records fill each other's gaps, even in a union of boxes.
isl::set joined(const isl::set &Cells) {
  isl::set Filled = callIsl(isl_set_remove_divs, Cells);
  return tidied(Cells.involves_locals() && Filled.is_subset(Cells) ? Filled
                                                                   : Cells);
}

Footprint footprintOf(const Site &S, const step::StageCopy &How) {
  ArrayId Id = How.Array;
  const Array &A = S.M->Arrays[Id];
  if (A.Kind != Array::Memory || !A.Tables.empty() ||
      A.contiguousDimension() != A.Strides.size() - 1)
    throw Illegal("its array must be one block of contiguous rows");
  if (S.Registers.Lanes || S.Registers.Copies)
    throw Illegal("it must come before the lanes and the copies");
  Footprint Print;
  std::vector<isl::set> Read, MayRead, MayWrite;
  for (const Part &X : S.Parts)
    for (const ExprRef &E : S.statement(X).accesses()) {
      if (E->Id != Id)
        continue;
      if (!E->Operands.empty() || E->IsNominal || E->Type.bytes() != A.Unit ||
          (Print.Sample && Print.Sample->Type != E->Type))
        throw Illegal("its array is reached by data, or as two types");
      if (!Print.Sample || E->Alignment < Print.Sample->Alignment)
        Print.Sample = E;
      isl::set Cells = X.Domain.apply(E->Cells);
      if (E->When)
        (E == S.statement(X).Target ? MayWrite : MayRead).push_back(Cells);
      else if (E != S.statement(X).Target)
        Read.push_back(Cells);
      else
        Print.Out = Print.Out.is_null() ? Cells : Print.Out.unite(Cells);
    }
  if (Print.Out.is_null())
    throw Illegal(MayWrite.empty() ? "its place does not write to its array"
                                   : OnlyUnderCondition);
  Print.In = Print.Out = joined(Print.Out);
  auto Meets = [&](const isl::set &Cells) {
    return How.IsTransposed || !Cells.is_disjoint(Print.In);
  };
  while (true) {
    auto Next = std::ranges::find_if(Read, Meets);
    if (Next == Read.end())
      break;
    if (!Next->is_subset(Print.In))
      Print.In = joined(Print.In.unite(*Next));
    Read.erase(Next);
  }
  if (std::ranges::any_of(MayRead,
                          [&](const isl::set &Cells) {
                            return Meets(Cells) && !Cells.is_subset(Print.In);
                          }) ||
      std::ranges::any_of(MayWrite, [&](const isl::set &Cells) {
        return !Cells.is_subset(Print.Out);
      }))
    throw Illegal(OnlyUnderCondition);
  if (Print.In.involves_locals() || Print.Out.involves_locals())
    throw Illegal("the cells of its copy lie apart");
  return Print;
}

void redirect(Node &N, const Model &M, const isl::set &Copied, ArrayId Copy) {
  ArrayId Origin = M.Arrays[Copy].Base;
  for (const Buffer &B : N.Buffers)
    if (M.Arrays[B.Array].Kind == Array::Copy &&
        M.Arrays[B.Array].Base == Origin)
      throw Illegal("a later step copies the same array");
  for (Node &Child : N.Children)
    redirect(Child, M, Copied, Copy);
  for (unsigned I = 0; I < N.Registers.Body.size(); ++I) {
    Rewriter Move([&](const ExprRef &, const ExprRef &E) {
      return E->Kind == Expr::Cell && E->Id == Origin &&
                     !N.Parts[I].Domain.apply(E->Cells).is_disjoint(Copied)
                 ? inArray(*E, Copy)
                 : E;
    });
    RegisterTile::Member &Member = N.Registers.Body[I];
    Member.Target = Move(Member.Target);
    Member.Value = Move(Member.Value);
  }
}

Node transfer(Model &M, const isl::set &Cells, const Expr &Sample, ArrayId From,
              ArrayId To, Variables &Vars) {
  StmtId Id = M.Statements.size();
  isl::set Domain =
      callIsl(isl_set_set_tuple_name, Cells, statementName(Id).c_str());
  Expr Cell =
      *makeCell(From, Sample.Type, firstCounters(Cells.tuple_dim()), Domain);
  Cell.Alignment = Sample.Alignment;
  M.Statements.push_back({Domain, std::vector<unsigned>(Cells.tuple_dim() + 1),
                          inArray(Cell, To), inArray(Cell, From)});
  Node N = plainLoops({Id, Domain}, M.Statements[Id], {}, Vars);
  N.Fills.emplace();
  return N;
}

} // namespace

unsigned rowOfCopy(const Site &S, const step::StageCopy &How) {
  unsigned Last = footprintOf(S, How).In.tuple_dim() - 1;
  if (!How.IsTransposed)
    return Last;
  auto Strip = std::ranges::find_if(S.Outer.rbegin(), S.Outer.rend(),
                                    [](const Loop &L) { return L.Step > 1; });
  for (const Part &X : S.Parts)
    if (const Expr &Target = *S.statement(X).Target;
        Target.Id == How.Array && Strip != S.Outer.rend())
      for (unsigned D = 0; D < Last; ++D)
        if (Poly Shift = Target.Subscripts[D] - Strip->Position.at(X.Stmt);
            !Shift.has(Symbol::Counter))
          return D;
  throw Illegal("a tile around it must cut a strip of its array's rows");
}

Node stageCopy(const Site &S, const step::StageCopy &How, Node Body,
               Model &Whole, Variables &Vars) {
  auto [In, Out, Sample] = footprintOf(S, How);
  unsigned Row = rowOfCopy(S, How);
  ArrayId Copy = Whole.Arrays.size();
  unsigned Rank = In.tuple_dim();
  Whole.Arrays.push_back({"copy" + std::to_string(Copy), Array::Copy,
                          Sample->Type.bytes(), std::vector<Poly>(Rank),
                          How.Array});
  redirect(Body, Whole, In, Copy);

  // Pieces that end at different parameters have no bounded hull.
  isl::set Hull = hullOf(In);
  Buffer B{Copy, callIsl(isl_set_set_tuple_name,
                         isl_set_is_bounded(Hull.get()) ? Hull : In,
                         arrayName(Copy).c_str())};
  for (unsigned D = 0; D < Rank; ++D)
    B.Layout.push_back({D, widestSpan(B.Touched, D), true});
  std::rotate(B.Layout.begin() + Row, B.Layout.begin() + Row + 1,
              B.Layout.end());
  return {Node::Sequence,
          S.Parts,
          {B},
          {transfer(Whole, In, *Sample, How.Array, Copy, Vars), std::move(Body),
           transfer(Whole, Out, *Sample, Copy, How.Array, Vars)}};
}

} // namespace facet
