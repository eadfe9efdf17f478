// Splits a filter into its interior, where no edge of the image is in reach,
// and a few convex borders:
//
//   for j: b[j] = a[max(j - 1, 0)]   =>   for j >= 1: b[j] = a[j - 1]
//                                         for j < 1:  b[j] = a[max(j - 1, 0)]
//
// Likewise where tests cut a window off at the edges. Every instance stays
// in its place in the source's order, so this is always legal.

#include "normalise/Edges.h"
#include "normalise/Normalise.h"

#include <algorithm>

namespace facet {
namespace {

/// The search takes longer with each loop of each statement.
constexpr unsigned MostBorders = 6, MostLoopsOfStatements = 200;

/// The main case of an access whose subscripts choose among affine ones.
struct MainCase {
  isl::set Where;
  std::vector<Poly> Subscripts;
};

std::optional<MainCase> findMainCase(const isl::map &Cells,
                                     const isl::set &Domain) {
  if (Cells.wrap().involves_locals() || !Cells.is_single_valued())
    return std::nullopt;
  std::optional<MainCase> Best;
  auto Score = [&](const MainCase &C) {
    // A mirrored edge moves as many ways as the interior, but backwards.
    int64_t Forwards = 0;
    for (const Poly &P : C.Subscripts)
      for (Symbol X : P.symbols())
        Forwards += X.Kind == Symbol::Counter && P.coefficient(X) > 0;
    // A wall is one layer thick.
    int Pinned =
        rankOf(constraintsOf(hullOf(C.Where.intersect(Domain).affine_hull())));
    // What has wrapped round lies a period away.
    int64_t Shifted = 0, Away = 0;
    for (const Poly &P : C.Subscripts) {
      Shifted += std::ssize(P.termsWith(Symbol::Param).terms());
      Away += std::abs(P.constant());
    }
    return std::tuple(rankOf(C.Subscripts), Forwards, -Pinned, -Shifted, -Away);
  };
  Cells.as_pw_multi_aff().foreach_piece(
      [&](const isl::set &Where, const isl::multi_aff &Piece) {
        std::vector<std::vector<Poly>> Functions = piecesOf(Piece.as_map());
        if (Functions.empty() || Where.is_disjoint(Domain))
          return;
        // Where the cases meet, both give the same cell.
        MainCase C{Cells.intersect(Piece.as_map()).domain(), Functions[0]};
        // All cases meet where a period is 0.
        if (tidied(C.Where.intersect(Domain)).n_basic_set() > 1 &&
            Where.n_basic_set() == 1)
          C.Where = Where;
        if (!Best || Score(C) > Score(*Best))
          Best = C;
      });
  return Best;
}

/// Remembers them, as the statements of a body repeat each other's accesses.
class MainCases {
public:
  std::optional<MainCase> of(const Expr &E, const isl::set &Domain) {
    if (E.Kind != Expr::Cell || E.Operands.empty() || E.Cells.n_basic_map() < 2)
      return std::nullopt;
    isl::map Cells = callIsl(isl_map_reset_tuple_id, E.Cells, isl_dim_in);
    auto It = std::ranges::find_if(Known, [&](const auto &Entry) {
      return isl_map_plain_is_equal(Entry.first.get(), Cells.get()) ==
             isl_bool_true;
    });
    std::optional<MainCase> Main =
        It != Known.end()
            ? It->second
            : Known
                  .emplace_back(
                      Cells, findMainCase(Cells, callIsl(isl_set_reset_tuple_id,
                                                         Domain)))
                  .second;
    if (Main)
      Main->Where = callIsl(isl_set_set_tuple_name, Main->Where,
                            isl_set_get_tuple_name(Domain.get()));
    return Main;
  }

private:
  std::vector<std::pair<isl::map, std::optional<MainCase>>> Known;
};

/// The instances that the statement would have if nothing cut its window off.
std::optional<isl::set> wholeWindows(const isl::set &Domain, unsigned Depth,
                                     bool IsClamped) {
  isl::set Whole = Domain.space().universe_set();
  std::map<Symbol, std::set<bool>> Cut, Bounded;
  for (const Poly &C : constraintsOf(hullOf(Domain))) {
    std::vector<Symbol> Counters = C.termsWith(Symbol::Counter).symbols();
    bool Couples = !Counters.empty() && Counters[0].Index < Depth &&
                   Counters.back().Index >= Depth;
    if (!Counters.empty())
      (Couples ? Cut : Bounded)[Counters.back()].insert(
          C.coefficient(Counters.back()) > 0);
    if (!Couples)
      Whole = whereNonNegative(Whole, C);
  }
  // A triangle has no whole window, and a band may have few.
  if (Cut.empty() || std::ranges::any_of(Cut, [&](const auto &Entry) {
        return Bounded[Entry.first].size() < 2 ||
               (Entry.second.size() < 2 && !IsClamped);
      }))
    return std::nullopt;
  return Whole;
}

/// How many outer loops pick the cell that the statement stores to.
unsigned outputDepthOf(const Statement &S) {
  unsigned Depth = 0;
  for (const Poly &Subscript : S.Target->Subscripts)
    for (Symbol X : Subscript.termsWith(Symbol::Counter).symbols())
      Depth = std::max(Depth, X.Index + 1);
  return Depth;
}

/// The bounds on the first Depth counters within which no edge matters.
std::vector<Poly> interiorOf(const Statement &S, unsigned Depth,
                             const isl::set &Context, MainCases &Cases) {
  isl::set Plain = S.Domain;
  bool IsClamped = false;
  for (const ExprRef &E : S.accesses())
    if (std::optional<MainCase> Main = Cases.of(*E, S.Domain)) {
      Plain = tidied(Plain.intersect(Main->Where));
      IsClamped = true;
    }
  for (const Poly &C : boundsOfTests(S, Depth)) {
    Plain = whereNonNegative(Plain, C);
    IsClamped = true;
  }
  // A tile copes with the ends of one loop, whose borders may be most of it.
  std::optional<isl::set> Whole = S.depth() > Depth + !IsClamped
                                      ? wholeWindows(Plain, Depth, IsClamped)
                                      : std::nullopt;
  if (!Whole && !IsClamped)
    return {};
  isl::set Outer = withDepth(S.Domain, Depth);
  isl::set Inside = tidied(without(
      Outer,
      withDepth(without(Whole ? Whole->unite(S.Domain) : S.Domain, Plain),
                Depth)));
  if (Inside.n_basic_set() != 1 || Inside.involves_locals())
    return {};
  std::vector<Poly> Bounds = constraintsOf(hullOf(Inside));
  std::erase_if(Bounds, [&](const Poly &C) {
    return Outer.intersect_params(Context).is_subset(
        whereNonNegative(Outer, C));
  });
  // Where a whole row is one output, only a radius of 0 keeps it off the edges.
  if (std::ranges::none_of(Bounds, [](const Poly &C) {
        return std::ranges::any_of(C.symbols(), [&](Symbol X) {
          return X.Kind == Symbol::Counter || C.coefficient(X) > 0;
        });
      }))
    return {};
  // Bounds that involve no counter, such as n >= 5, are the last to be tested.
  std::ranges::stable_partition(
      Bounds, [](const Poly &C) { return C.has(Symbol::Counter); });
  return Bounds;
}

/// Whether the statements read only their own point of what they write. That
/// point may have several fields, and a store may wrap round at the edge.
bool arePointwise(const std::vector<Statement> &All, MainCases &Cases) {
  return std::ranges::all_of(All, [&](const Statement &Writer) {
    return std::ranges::all_of(All, [&](const Statement &S) {
      std::vector<ExprRef> Reads = S.reads();
      return (Writer.Target->Operands.empty() ||
              Cases.of(*Writer.Target, Writer.Domain)) &&
             std::ranges::all_of(Reads, [&](const ExprRef &E) {
               return E->Id != Writer.Target->Id ||
                      std::ranges::any_of(All, [&](const Statement &Own) {
                        return E->Operands.empty() && E->Id == Own.Target->Id &&
                               E->Subscripts == Own.Target->Subscripts;
                      });
             });
    });
  });
}

/// Whether each point touches only cells of the array that are its own.
bool staysAtPoint(const std::vector<Statement> &All, ArrayId A,
                  unsigned Depth) {
  return std::ranges::all_of(All, [&](const Statement &S) {
    return std::ranges::all_of(S.accesses(), [&](const ExprRef &E) {
      std::vector<Poly> Owner = E->Subscripts;
      Owner.resize(Depth);
      return E->Id != A || Owner == firstCounters(Depth);
    });
  });
}

/// Adds the statements, cut down to a piece. A border gets temporaries of its
/// own, but for those that are Shared with other statements.
void addPiece(Model &M, std::vector<Statement> All,
              const std::set<ArrayId> &Shared, const std::vector<Poly> &Bounds,
              unsigned Depth, bool IsBorder, MainCases &Cases) {
  std::map<ArrayId, ArrayId> Own;
  for (const Statement &S : All) {
    ArrayId A = S.Target->Id;
    if (IsBorder && M.Arrays[A].isScratch() && !Shared.contains(A) &&
        staysAtPoint(All, A, Depth) &&
        M.Arrays[A].LocalTo.value_or(Depth) >= Depth &&
        Own.emplace(A, M.Arrays.size()).second)
      M.Arrays.push_back(M.Arrays[A]);
  }
  for (Statement &S : All) {
    for (const Poly &C : Bounds)
      S.Domain = whereNonNegative(S.Domain, C);
    S.Domain = tidied(S.Domain);
    S.IsBorder |= IsBorder;
    S.Unit = 0;
    Rewriter([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind == Expr::Cell && Own.contains(E->Id))
        return inArray(*E, Own[E->Id]);
      std::optional<MainCase> Main =
          IsBorder ? std::nullopt : Cases.of(*E, S.Domain);
      if (!Main || !S.Domain.is_subset(Main->Where))
        return E;
      auto Plain = std::make_shared<Expr>(*E);
      Plain->Operands.clear();
      Plain->Subscripts = Main->Subscripts;
      Plain->Cells =
          makeCell(E->Id, E->Type, Main->Subscripts, S.Domain)->Cells;
      return Plain;
    })(S);
    settleTests(S, M);
    M.Statements.push_back(std::move(S));
  }
}

bool split(Model &M, const Statement &Main, MainCases &Cases) {
  unsigned Depth = outputDepthOf(Main);
  std::vector<Poly> Bounds = Depth && !Main.IsBorder
                                 ? interiorOf(Main, Depth, M.Context, Cases)
                                 : std::vector<Poly>();
  std::vector<Statement> Body, Others;
  for (const Statement &S : M.Statements)
    (commonDepth(S, Main) >= Depth ? Body : Others).push_back(S);
  if (Bounds.empty() || Bounds.size() > MostBorders ||
      !arePointwise(Body, Cases) ||
      std::ranges::count_if(
          Others, [&](const Statement &S) { return S.depth() >= Depth; }) +
              Body.size() * (Bounds.size() + 1) >
          MostLoopsOfStatements / std::max(M.depth(), 3U))
    return false;
  std::set<ArrayId> Shared;
  for (const Statement &S : Others)
    for (const ExprRef &E : S.accesses())
      Shared.insert(E->Id);
  M.Statements = std::move(Others);
  addPiece(M, Body, Shared, Bounds, Depth, false, Cases);
  for (; !Bounds.empty(); Bounds.pop_back()) {
    Bounds.back() = -Bounds.back() - 1;
    addPiece(M, Body, Shared, Bounds, Depth, true, Cases);
  }
  std::ranges::stable_sort(M.Statements, {}, &Statement::Order);
  M.compact();
  return true;
}

} // namespace

bool splitBorders(Model &M) {
  bool Changed = false;
  MainCases Cases;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    Changed |= split(M, Statement(M.Statements[Id]), Cases);
  return Changed;
}

} // namespace facet
