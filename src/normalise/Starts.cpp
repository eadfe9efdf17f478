// A loop that starts at the greater of two bounds puts that choice into every
// subscript. Counting from the start, rather than from zero, moves it into the
// domain:
//
//   for n in 0 .. last - max(0, k - m): a[max(0, k - m) + n]
//     =>   for i in max(0, k - m) .. last: a[i]
//
// Legal because each run of the loop keeps its instances, and their order.

#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// { [outer counters] -> [start] }, if a subscript adds one to counter D.
std::optional<isl::map> startOf(const Expr &Cell, unsigned D) {
  if (Cell.Operands.empty() || Cell.IsNominal)
    return std::nullopt;
  unsigned Depth = Cell.Cells.domain_tuple_dim();
  for (unsigned N = 0; N < Cell.Subscripts.size(); ++N) {
    const Poly &P = Cell.Subscripts[N];
    int64_t Sign = P.coefficient(counter(D));
    if (std::abs(Sign) != 1 || !P.has(Symbol::Atom) || depthOf(P) != D ||
        Cell.Cells.n_basic_map() < 2 || Cell.Cells.wrap().involves_locals() ||
        !Cell.Cells.is_single_valued())
      continue;
    std::vector<Poly> First = firstCounters(D);
    First.resize(Depth);
    return toMap(First, universe(Cell.Cells.ctx(), "", D).space())
        .apply_range(callIsl(isl_map_reset_tuple_id, Cell.Cells, isl_dim_in))
        .apply_range(
            toMap({Poly(counter(N)) * Sign}, Cell.Cells.range().space()));
  }
  return std::nullopt;
}

/// { S[i] -> S[i'] }
isl::map shiftOf(const Statement &S, unsigned D, const isl::map &Start) {
  isl::space Space = S.Domain.space();
  std::vector<Poly> All = firstCounters(S.depth());
  isl::map Both = callIsl(isl_map_flat_range_product, toMap(All, Space),
                          toMap(firstCounters(D), Space).apply_range(Start));
  All[D] += counter(S.depth());
  return Both.apply_range(
      toMap(All, Both.range().space(), isl_set_get_tuple_name(S.Domain.get())));
}

/// False if something other than a plain subscript uses the counter.
bool shift(Statement &S, unsigned D, const isl::map &Start) {
  isl::map Shift = shiftOf(S, D, Start).intersect_domain(S.Domain);
  S.Domain = tidied(Shift.range());
  bool IsPlain =
      S.Domain.n_basic_set() == 1 && !S.hasEffects() && !S.setsErrno();
  auto UsesCounter = [&](const ExprRef &E) {
    return std::ranges::any_of(
        E->Subscripts, [&](const Poly &P) { return P.has(counter(D)); });
  };
  std::set<ExprRef> Shifted;
  Rewriter([&](const ExprRef &, const ExprRef &E) -> ExprRef {
    std::optional<std::vector<Poly>> Subscripts;
    if (IsPlain && E->Kind == Expr::Cell && UsesCounter(E))
      Subscripts = asFunction(Shift.reverse().apply_range(E->Cells));
    if (!Subscripts)
      return E;
    auto Cell = std::make_shared<Expr>(*E);
    Cell->Operands.clear();
    Cell->Subscripts = *Subscripts;
    Cell->Cells = makeCell(E->Id, E->Type, *Subscripts, S.Domain)->Cells;
    return *Shifted.insert(Cell).first;
  })(S);
  forEachNode({S.Target, S.Value}, [&](const ExprRef &E) {
    IsPlain &= Shifted.contains(E) || !UsesCounter(E);
  });
  return IsPlain;
}

void shiftLoop(Model &M, const Statement &In, unsigned D,
               const isl::map &Start) {
  std::vector<Statement> All = M.Statements;
  for (Statement &S : All)
    if (commonDepth(S, In) > D && !shift(S, D, Start))
      return;
  M.Statements = std::move(All);
}

} // namespace

void countFromStarts(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    for (unsigned D = 1; D < M.Statements[Id].depth(); ++D)
      for (const ExprRef &E : M.Statements[Id].accesses())
        if (std::optional<isl::map> Start = startOf(*E, D)) {
          shiftLoop(M, M.Statements[Id], D, *Start);
          break;
        }
}

} // namespace facet
