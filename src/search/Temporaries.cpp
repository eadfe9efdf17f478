#include "search/Temporaries.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// A temporary with one subscript that has no bound.
struct OpenRow {
  /// The first and the last group that touch it.
  unsigned First, Last;
  /// That subscript, in each statement that touches it.
  Axis Along;
  double BytesEach;
};

std::vector<OpenRow>
openRowsOf(const Workload &G, const std::vector<std::vector<StmtId>> &Groups) {
  std::vector<OpenRow> Rows;
  std::set<ArrayId> Seen;
  for (const Part &Writer : G.Parts) {
    const Expr &Target = *G.statement(Writer).Target;
    if (!G.M->Arrays[Target.Id].isScratch() || !Seen.insert(Target.Id).second)
      continue;
    OpenRow Row{~0U, 0, {}, double(Target.Type.bytes())};
    std::map<StmtId, ExprRef> Uses;
    for (unsigned N = 0; N < Groups.size(); ++N)
      for (StmtId Id : Groups[N])
        for (const ExprRef &E : G.M->Statements[Id].accesses())
          if (E->Id == Target.Id) {
            Uses.emplace(Id, E);
            Row.First = std::min(Row.First, N);
            Row.Last = N;
          }
    for (unsigned D = 0; Row.First < Row.Last && D < Target.Subscripts.size();
         ++D)
      if (Extent Length = G.extentOf(Writer, Target.Subscripts[D]);
          Length.IsBounded || !Row.Along.empty())
        Row.BytesEach *= Length.Count;
      else
        for (const auto &[Id, E] : Uses)
          Row.Along[Id] = E->Subscripts[D];
    if (!Row.Along.empty() &&
        std::ranges::none_of(Row.Along, [](const auto &X) {
          return X.second.has(Symbol::Atom);
        }))
      Rows.push_back(std::move(Row));
  }
  return Rows;
}

/// As the two parts of a complex product do. Apart, each would load them all.
bool sumSameOperands(const Statement &A, const Statement &B) {
  auto OperandsOf = [](const Statement &S) {
    std::set<std::pair<ArrayId, std::vector<Poly>>> Cells;
    bool Sums = false;
    for (const ExprRef &E : S.reads())
      if (isSameCell(*E, *S.Target))
        Sums = true;
      else
        Cells.emplace(E->Id, E->Subscripts);
    return Sums && Cells.size() > 1 ? Cells : decltype(Cells)();
  };
  return &A != &B && A.depth() > 2 && A.depth() == B.depth() &&
         commonDepth(A, B) == A.depth() && A.IsBorder == B.IsBorder &&
         !OperandsOf(A).empty() && OperandsOf(A) == OperandsOf(B) &&
         callIsl(isl_set_reset_tuple_id, A.Domain)
             .is_equal(callIsl(isl_set_reset_tuple_id, B.Domain));
}

/// The most cells of a temporary that any statement of the site writes.
double cellsIn(const Workload &G, ArrayId Temporary) {
  double Most = 0;
  for (const Part &Writer : G.Parts) {
    const Expr &Target = *G.statement(Writer).Target;
    if (Target.Id != Temporary)
      continue;
    double Cells = 1;
    unsigned Unbounded = 0;
    for (const Poly &Subscript : Target.Subscripts) {
      Extent E = G.extentOf(Writer, Subscript);
      Cells *= E.Count;
      Unbounded += !E.IsBounded;
    }
    // One row is a small share of the data, and strips can bound it.
    Most = std::max<double>(Most, Unbounded > 1 ? INFINITY : Cells);
  }
  return Most;
}

} // namespace

std::vector<std::pair<StmtId, StmtId>> tiesOf(const Workload &G) {
  std::vector<std::pair<StmtId, StmtId>> Ties;
  for (const Part &Writer : G.Parts) {
    const Statement &W = G.statement(Writer);
    for (const Part &Other : G.Parts)
      if (G.rank(Writer) > 0 &&
          ((W.Unit && W.Unit == G.statement(Other).Unit) ||
           sumSameOperands(W, G.statement(Other))))
        Ties.emplace_back(Writer.Stmt, Other.Stmt);
    if (!G.M->Arrays[W.Target->Id].isScratch() || G.rank(Writer) == 0)
      continue;
    std::optional<double> Cells;
    bool IsFleeting =
        W.Target->Subscripts.size() == W.depth() &&
        std::ranges::none_of(G.M->Statements, [&](const Statement &S) {
          return (S.depth() > W.depth() ||
                  (S.depth() == W.depth() && commonDepth(S, W) < W.depth())) &&
                 std::ranges::count(S.accesses(), W.Target->Id, &Expr::Id);
        });
    for (const Part &Reader : G.Parts) {
      const Statement &R = G.statement(Reader);
      if (&Reader == &Writer ||
          !std::ranges::count(R.reads(), W.Target->Id, &Expr::Id))
        continue;
      // A tie across an inner loop would hold that in place too.
      bool Stays =
          IsFleeting && std::ranges::none_of(G.Parts, [&](const Part &X) {
            const Statement &S = G.statement(X);
            return S.depth() > W.depth() && W.Order < S.Order &&
                   S.Order < R.Order;
          });
      if (!Cells && !Stays)
        Cells = cellsIn(G, W.Target->Id);
      if (Stays || *Cells > SmallTemporary)
        Ties.emplace_back(Writer.Stmt, Reader.Stmt);
    }
  }
  return Ties;
}

void addLayouts(const Estimate &Done, std::map<ArrayId, unsigned> &Layouts) {
  for (const NestCost &Nest : Done.Nests)
    for (const Features::ReferenceGroup &G : Nest.Facts.Groups)
      for (unsigned D = 0; Nest.How.LaneAxis && D < G.Steps.size(); ++D)
        if (G.IsScratch && !G.IsFleeting && !Nest.Facts.IsWavefront &&
            G.Steps[D][*Nest.How.LaneAxis])
          Layouts.try_emplace(G.Array, D);
}

std::optional<SharedStrip>
boundingStripOf(const Workload &G,
                const std::vector<std::vector<StmtId>> &Groups,
                const Machine &Hw, const Options &Opts, Variables &Vars) {
  std::vector<OpenRow> Rows = openRowsOf(G, Groups);
  for (const OpenRow &Row : Rows) {
    // Take in each row whose lifetime overlaps the strip's.
    SharedStrip Result{Row.First, Row.Last};
    std::vector<const OpenRow *> Inside;
    for (size_t Round = 0; Round < Rows.size(); ++Round)
      for (const OpenRow &Other : Rows)
        if (Other.First <= Result.Last && Other.Last >= Result.First &&
            std::ranges::count(Inside, &Other) == 0) {
          Inside.push_back(&Other);
          Result.First = std::min(Result.First, Other.First);
          Result.Last = std::max(Result.Last, Other.Last);
        }
    double Bytes = 0;
    Axis Along = Row.Along;
    for (const OpenRow *Each : Inside) {
      Bytes += Each->BytesEach;
      Along.insert(Each->Along.begin(), Each->Along.end());
    }
    std::vector<StmtId> All;
    for (unsigned N = Result.First; N <= Result.Last; ++N)
      All.insert(All.end(), Groups[N].begin(), Groups[N].end());
    // A bystander in the same source loop goes along.
    auto [Known, Position] = *Row.Along.begin();
    for (StmtId Id : All)
      if (commonDepth(G.M->Statements[Id], G.M->Statements[Known]) >
          depthOf(Position).value_or(0))
        Along.try_emplace(Id, Position);
    Result.Strips = {Along, Vars.fresh(), scratchStripOf(Bytes, Hw, Opts)};
    try {
      if (Result.Strips.Step) {
        Result.Strips = tile(G.only(All), {Result.Strips}).Root.Loop;
        return Result;
      }
    } catch (const Illegal &) {
      // The whole row is live at once.
      continue;
    }
  }
  return std::nullopt;
}

} // namespace facet
