#include "plan/Plan.h"

#include <algorithm>

namespace facet {
namespace {

std::string describe(const Axis &A) {
  std::string Text;
  for (const auto &[Stmt, Position] : A)
    Text += (Text.empty() ? "" : ", ") + statementName(Stmt) + ": " +
            Position.str();
  return "(" + Text + ")";
}

std::string describe(const Loop &L) {
  std::string Text = (L.IsPipelined ? "pipeline "
                      : L.Last      ? "threads "
                                    : "for ") +
                     L.Var.name() + " along " + describe(L.Position);
  return L.Step == 1 ? Text : Text + " by " + std::to_string(L.Step);
}

void print(const Plan &P, const Node &N, std::string Indent, std::string &Out) {
  auto Line = [&](const std::string &Text) { Out += Indent + Text + "\n"; };
  for (const Buffer &B : N.Buffers) {
    std::string Text = "buffer " + P.M.Arrays[B.Array].Name;
    for (const Buffer::Dimension &D : B.Layout) {
      isl::val Most = D.Extent.max_val();
      Text += "[" + (Most.is_int() ? toString(Most) : "*") + "]";
    }
    Line(Text);
  }
  if (N.Kind == Node::Repeat) {
    Line(describe(N.Loop));
    Indent += "  ";
  }
  for (const Node &Child : N.Children)
    print(P, Child, Indent, Out);
  if (N.Kind != Node::Tile)
    return;
  const RegisterTile &T = N.Registers;
  std::string Text = T.IsWavefront ? "wavefront tile" : "tile";
  if (T.Lanes)
    Text += ", " + std::to_string(T.lanes() / T.VectorLength) + " x " +
            std::to_string(T.VectorLength) + " lanes along " +
            describe(T.Lanes->Position);
  if (T.Copies)
    Text += ", " + std::to_string(T.copies()) + " copies along " +
            describe(T.Copies->Position);
  Line(Text);
  Indent += "  ";
  for (const Loop &L : T.Loops) {
    Line(describe(L));
    Indent += "  ";
  }
  for (unsigned I = 0; I < T.Body.size(); ++I)
    Line(statementName(N.Parts[I].Stmt) + ": " +
         toString(P.M, *T.Body[I].Target) + " = " +
         toString(P.M, *T.Body[I].Value));
}

} // namespace

std::vector<ExprRef> operandsOf(const Statement &S) {
  std::vector<ExprRef> Roots = S.Target->Operands, All;
  Roots.insert(Roots.end(), {S.Target->When, S.Value});
  forEachNode(Roots, [&](const ExprRef &E) { All.push_back(E); });
  return All;
}

std::vector<Part> partsOf(const Model &M) {
  std::vector<Part> Parts;
  Parts.reserve(M.Statements.size());
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    Parts.push_back({Id, M.Statements[Id].Domain});
  return Parts;
}

Part Loop::enter(const Part &P) const {
  return {P.Stmt, between(P.Domain, first(), Position.at(P.Stmt), last())};
}

std::vector<Part> Loop::enter(const std::vector<Part> &Parts) const {
  std::vector<Part> Inside;
  Inside.reserve(Parts.size());
  for (const Part &P : Parts)
    Inside.push_back(enter(P));
  return Inside;
}

isl::set RegisterTile::atLaneAndCopy(const Part &InIteration) const {
  isl::set Point = InIteration.Domain;
  for (const auto &[Along, Offset] :
       {std::pair(&Lanes, Symbol::Lane), std::pair(&Copies, Symbol::Copy)})
    if (*Along) {
      Poly Here = (*Along)->First + Symbol{Offset};
      Point =
          between(Point, Here, (*Along)->Position.at(InIteration.Stmt), Here);
    }
  return Point;
}

bool isReadBeforeStore(const Statement &S) {
  Expr Always = *S.Target;
  Always.When = nullptr;
  return S.Target->When &&
         std::ranges::any_of(S.reads(), [&](const ExprRef &E) {
           return isSameCell(*E, Always);
         });
}

unsigned transposedRun(unsigned Bytes, unsigned VectorLength) {
  return std::min(16 / Bytes, VectorLength);
}

unsigned interleavedFields(int64_t Gap, unsigned Bytes, unsigned VectorLength) {
  // Four fields of a word each transpose as well.
  return Gap == 2 || Gap == 3 ||
                 (Gap == 4 && transposedRun(Bytes, VectorLength) > 4)
             ? Gap
             : 0;
}

std::string toString(const Plan &P) {
  std::string Text = "cycles " + std::to_string(int64_t(P.Cycles)) +
                     ", in the source " +
                     std::to_string(int64_t(P.SourceCycles)) + "\n";
  for (const Plan::Threshold &T : P.Thresholds)
    Text += "worth it from " + std::to_string(T.Work.LeastInstances) +
            " points of " + statementName(T.Work.Main.Stmt) + "\n";
  if (P.Race)
    Text += "raced from " + std::to_string(P.Race->Work.LeastInstances) +
            (P.Race->IsOutsider ? " points, against the odds\n" : " points\n");
  print(P, P.Root, "", Text);
  return Text;
}

} // namespace facet
