// An array of work space that each iteration fills before it reads orders them
// all. Each gets its own, and the last to write a cell copies it out:
//
//   for i: { t[:] = f(i); use(t) }
//   =>  for i: { own[i][:] = f(i); use(own[i]); if i is the last: t[:] =
//   own[i][:] }
//
// Legal because every read sees a write of its own iteration. It is kept only
// if it makes a loop parallel. Storage shrinks again once the schedule is
// known.
//
// Sweeps that use the same work space in turn pass no value to one another, so
// each such web of statements is taken on its own.

#include "analysis/Dataflow.h"
#include "analysis/Dependences.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// The statements between which an array's values flow.
struct Web {
  std::set<StmtId> Users;
  /// How many outer loops use the array afresh in each iteration.
  unsigned Depth;
  bool IsRead = false;

  void join(const Web &Other) {
    Users.insert(Other.Users.begin(), Other.Users.end());
    Depth = std::min(Depth, Other.Depth);
    IsRead |= Other.IsRead;
  }
};

/// One web for each statement that touches the array, if it can be work space.
std::vector<Web> usersOf(const Model &M, ArrayId A) {
  const Array &Of = M.Arrays[A];
  if (Of.Kind != Array::Memory || Of.Strides.empty() || !Of.Tables.empty())
    return {};
  std::vector<Web> All;
  ExprRef First;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &S = M.Statements[Id];
    Web Own{{}, S.depth()};
    for (const ExprRef &E : S.accesses()) {
      if (E->Id != A)
        continue;
      if (!E->isPlainCell() || E->Type.bytes() != Of.Unit ||
          (First ? E->Type != First->Type : E != S.Target))
        return {};
      First = E;
      Own.Users = {Id};
      for (const Poly &Subscript : E->Subscripts)
        for (Symbol X : Subscript.symbols())
          if (X.Kind == Symbol::Counter)
            Own.Depth = std::min(Own.Depth, X.Index);
    }
    if (!Own.Users.empty())
      All.push_back(Own);
  }
  return std::ranges::any_of(All, &Web::Depth) ? All : std::vector<Web>();
}

std::vector<Web> websOf(const Model &M, ArrayId A) {
  std::vector<Web> Webs = usersOf(M, A);
  auto WebOf = [&](StmtId Id) {
    return std::ranges::find_if(
        Webs, [&](const Web &W) { return W.Users.contains(Id); });
  };
  auto Join = [&](StmtId One, StmtId Other) {
    auto Into = WebOf(One), From = WebOf(Other);
    Into->Depth = std::min(Into->Depth,
                           commonDepth(M.Statements[One], M.Statements[Other]));
    if (Into != From) {
      Into->join(*From);
      Webs.erase(From);
    }
  };
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    for (const ExprRef &E : M.Statements[Id].reads()) {
      if (E->Id != A || std::ranges::none_of(Webs, &Web::Depth))
        continue;
      Sources Seen = findSources(M, Id, *E);
      for (const auto &[Writer, Flow] : Seen.Writers) {
        Join(Id, Writer);
        for (unsigned D = 0; D < WebOf(Id)->Depth; ++D)
          if (!distanceOf(Flow, counter(D), counter(D)).isZero())
            WebOf(Id)->Depth = D;
      }
      WebOf(Id)->IsRead = true;
      if (!Seen.feed(M.Statements[Id].Domain))
        WebOf(Id)->Depth = 0;
    }
  // A store that nothing reads would still order the loop that it is in.
  for (const Web &Idle : std::vector(Webs))
    for (const Web &Other : Webs) {
      StmtId Id = *Idle.Users.begin(), Near = *Other.Users.begin();
      if (!Idle.IsRead && Other.IsRead && Other.Depth &&
          std::min(Idle.Depth,
                   commonDepth(M.Statements[Id], M.Statements[Near])) >=
              Other.Depth) {
        Join(Near, Id);
        break;
      }
    }
  std::erase_if(Webs, [](const Web &W) { return !W.IsRead || !W.Depth; });
  return Webs;
}

/// Finals are the array's last writers. Adds what copies their cells out to the
/// list.
void privatise(Model &M, ArrayId A, const Web &W, const Sources &Finals,
               std::vector<Statement> &Added) {
  unsigned Depth = W.Depth;
  unsigned Rank = Depth + M.Arrays[A].Strides.size();
  isl::set Last = isl::set::empty(universe(M.Context.ctx(), "", Rank).space());
  std::optional<Statement> Writes;
  for (const auto &[Writer, Pairs] : Finals.Writers) {
    if (!W.Users.contains(Writer))
      continue;
    Writes = M.Statements[Writer];
    std::vector<Poly> Place = firstCounters(Depth);
    std::ranges::copy(Writes->Target->Subscripts, std::back_inserter(Place));
    Last =
        Last.unite(Pairs.range().apply(toMap(Place, Writes->Domain.space())));
  }
  Last = tidied(Last);
  if (Last.involves_locals())
    return;
  if (!Writes) {
    giveEachItsOwn(M, A, Depth, W.Users);
    return;
  }
  Statement &Out = *Writes;

  unsigned Alignment = Out.Target->Alignment, End = 0;
  for (const Statement &S : M.Statements) {
    if (commonDepth(S, Out) >= Depth)
      End = std::max(End, S.Order[Depth] + 1);
    for (const ExprRef &E : S.accesses())
      if (E->Id == A)
        Alignment = std::min(Alignment, E->Alignment);
  }
  ArrayId Own = giveEachItsOwn(M, A, Depth, W.Users);

  ValueType Type = Out.Target->Type;
  std::vector<Poly> All = firstCounters(Rank);
  auto Cell = std::make_shared<Expr>(
      *makeCell(A, Type, {All.begin() + Depth, All.end()}, Last));
  Cell->Alignment = Alignment;
  Out.Domain = Last;
  Out.Target = Cell;
  Out.Value = makeCell(Own, Type, All, Last);
  Out.Order.resize(Depth);
  Out.Order.push_back(End + Added.size());
  Out.Order.resize(Rank + 1);
  Out.Lines.resize(Rank);
  Out.Unit = 0;
  Added.push_back(Out);
}

bool isParallel(const Model &M, const Dependences &All, const Statement &In,
                unsigned Depth) {
  return std::ranges::all_of(All, [&](const Dependence &D) {
    if (commonDepth(M.Statements[D.From], In) <= Depth ||
        commonDepth(M.Statements[D.To], In) <= Depth)
      return true;
    isl::map Pairs = sharingOuter(D.Pairs, Depth);
    return Pairs.is_empty() ||
           distanceOf(Pairs, counter(Depth), counter(Depth)).isZero();
  });
}

/// The webs of one array.
struct WorkSpace {
  ArrayId Array;
  std::vector<Web> Webs;
  Sources Finals;
};

/// Returns the model in which each web is private, and drops from the list
/// those that are then in no parallel loop.
Model withPrivate(Model M, std::vector<WorkSpace> &All) {
  std::vector<Statement> Added;
  std::vector<Statement> Before = M.Statements;
  for (const WorkSpace &Each : All)
    for (const Web &W : Each.Webs)
      privatise(M, Each.Array, W, Each.Finals, Added);
  std::ranges::copy(Added, std::back_inserter(M.Statements));
  std::ranges::stable_sort(M.Statements, {}, &Statement::Order);
  M.compact();
  Dependences Edges = findDependences(M);
  for (WorkSpace &Each : All)
    std::erase_if(Each.Webs, [&](const Web &W) {
      for (unsigned D = W.Depth; D-- > 0;)
        if (isParallel(M, Edges, Before[*W.Users.begin()], D))
          return false;
      return true;
    });
  return M;
}

} // namespace

unsigned freshDepthOf(const Model &M, ArrayId A, unsigned Known) {
  std::vector<Web> Users = usersOf(M, A);
  unsigned Depth =
      Users.empty() ? 0 : std::ranges::min(Users, {}, &Web::Depth).Depth;
  if (Depth <= Known)
    return Known;
  std::set<StmtId> Fed;
  for (const Web &W : websOf(M, A)) {
    Depth = std::min(Depth, W.Depth);
    Fed.insert(W.Users.begin(), W.Users.end());
  }
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    if (!Fed.contains(Id) &&
        std::ranges::count(M.Statements[Id].reads(), A, &Expr::Id))
      return Known;
  return std::max(Depth, Known);
}

void privatiseRows(Model &M) {
  std::vector<WorkSpace> All;
  for (ArrayId A = 0; A < M.Arrays.size(); ++A)
    if (std::vector<Web> Webs = websOf(M, A); !Webs.empty())
      All.push_back(
          {A, std::move(Webs),
           M.Arrays[A].IsDeadAfter ? Sources() : findLastWriters(M, A)});
  auto Count = [&] {
    size_t Sum = 0;
    for (const WorkSpace &Each : All)
      Sum += Each.Webs.size();
    return Sum;
  };
  while (size_t Before = Count())
    if (Model New = withPrivate(M, All); Count() == Before) {
      M = std::move(New);
      return;
    }
}

} // namespace facet
