// Takes the bulk of a tile out of its serial loop. The bulk reads cells that
// later steps overwrite, so each step leaves a snapshot of them behind.
//
//   for k in K: for i, j: a[i][j] -= f[i][k] * a[k][j]
//     =>
//   for k in K: { old[k][j] = a[k][j]; for i in K, j: ... }
//   for i before K, j, k in K: a[i][j] -= f[i][k] * old[k][j]
//   for i after K, ...
//
// Legal if the only dependences that the new order reverses are from such
// reads, and if for each read either the start or the end of its step comes
// after all earlier stores to its cell and before all later ones.

#include "transform/Stage.h"

#include <algorithm>

namespace facet {
namespace {

using Parts = std::vector<Part>;

/// The pairs of a dependence that go from one piece to another.
std::optional<Dependence> across(const Dependence &D, const Parts &From,
                                 const Parts &To) {
  auto A = std::ranges::find(From, D.From, &Part::Stmt);
  auto B = std::ranges::find(To, D.To, &Part::Stmt);
  if (A == From.end() || B == To.end())
    return std::nullopt;
  isl::map Pairs =
      D.Pairs.intersect_domain(A->Domain).intersect_range(B->Domain);
  return Pairs.is_empty() ? std::nullopt
                          : std::optional(Dependence{D.From, D.To, Pairs});
}

/// Those of its pairs in which these accesses meet.
std::optional<Dependence> through(const Dependence &D, const Expr &First,
                                  const Expr &Second) {
  if (First.Id != Second.Id)
    return std::nullopt;
  isl::map Pairs =
      D.Pairs.intersect(First.Cells.apply_range(Second.Cells.reverse()));
  return Pairs.is_empty() ? std::nullopt
                          : std::optional(Dependence{D.From, D.To, Pairs});
}

class Photographer {
public:
  Photographer(const Site &S, const step::StageSnapshots &How, Model &Whole,
               Variables &Vars)
      : S(S), Steps{S.restrict(How.Steps.Position), How.Steps.Var},
        Whole(Whole), Vars(Vars) {
    for (const Loop &L : S.Outer)
      if (L.Step > 1 && !L.Last &&
          std::ranges::includes(L.Position, Steps.Position))
        Block = &L;
    if (!Block)
      throw Illegal("a tile along its loop must enclose it");
    if (S.Registers.Lanes || S.Registers.Copies)
      throw Illegal("it must come before the lanes and the copies");
    S.forbid(Steps.Position, -1, "its loop would run against a dependence");
    Axis Across = S.restrict(How.Across);
    Pieces.resize(3);
    for (const Part &P : S.Parts) {
      const Poly &Position = Across[P.Stmt];
      unsigned N = 0;
      for (const isl::set &Domain :
           {between(P.Domain, Block->first(), Position, Block->last()),
            whereNonNegative(P.Domain, Block->first() - 1 - Position),
            whereNonNegative(P.Domain, Position - Block->last() - 1)}) {
        if (!Domain.is_empty())
          Pieces[N].push_back({P.Stmt, tidied(Domain)});
        ++N;
      }
    }
    bool HasMiddle = !Pieces[0].empty();
    std::erase_if(Pieces, [](const Parts &Piece) { return Piece.empty(); });
    if (!HasMiddle || Pieces.size() == 1)
      throw Illegal(
          "it must leave instances both within its block and outside");
  }

  Subtree run() {
    Result = inLoop(S.only(Pieces[0]), Steps);
    Node Root{Node::Sequence, S.Parts};
    for (unsigned N = 1; N < Pieces.size(); ++N) {
      Site Bulk = S.only(Pieces[N]);
      auto Staged = std::make_shared<Model>(*S.M);
      for (const auto &[Reader, Cell] : overtakenReads(N))
        addSnapshot(Root, N, *std::ranges::find(Pieces[N], Reader, &Part::Stmt),
                    Cell, Staged->Statements[Reader]);
      Staged->Arrays = Whole.Arrays;
      Bulk.M = Staged.get();
      Bulk.Staged = std::move(Staged);
      Root.Children.push_back({Node::Open, Pieces[N]});
      Result.Open.push_back(std::move(Bulk));
    }
    Root.Children.insert(Root.Children.begin(), std::move(Result.Root));
    Result.Root = std::move(Root);
    return std::move(Result);
  }

private:
  static constexpr const char *Reversed =
      "its bulk would run against a dependence";

  /// The piece's reads of cells that an earlier piece now overwrites first.
  std::vector<std::pair<StmtId, ExprRef>> overtakenReads(unsigned Piece) const {
    std::vector<std::pair<StmtId, ExprRef>> Reads;
    for (const Dependence &All : S.Edges)
      for (unsigned Earlier = 0; Earlier < Piece; ++Earlier) {
        std::optional<Dependence> D =
            across(All, Pieces[Piece], Pieces[Earlier]);
        if (!D)
          continue;
        const Statement &From = S.M->Statements[D->From],
                        &To = S.M->Statements[D->To];
        for (const ExprRef &E : To.accesses())
          if (std::optional<Dependence> Stores = through(*D, *From.Target, *E))
            throw Illegal(Reversed, Stores);
        for (const ExprRef &E : From.reads())
          if (std::optional<Dependence> Read = through(*D, *E, *To.Target)) {
            if (!E->isPlainCell() || S.M->Arrays[E->Id].isScratch())
              throw Illegal(Reversed, Read);
            if (std::ranges::none_of(Reads, [&](const auto &Known) {
                  return Known.first == D->From &&
                         isSameCell(*Known.second, *E);
                }))
              Reads.emplace_back(D->From, E);
          }
      }
    return Reads;
  }

  /// Whether the read needs its cell as it is at the end of its step.
  bool isTakenLate(const Part &Reader, const Expr &Cell) const {
    std::optional<Dependence> InStep[2];
    for (const Dependence &All : S.Edges)
      for (bool IsStoreFirst : {false, true})
        for (const Parts &Writers : Pieces) {
          std::optional<Dependence> D = IsStoreFirst
                                            ? across(All, Writers, {Reader})
                                            : across(All, {Reader}, Writers);
          if (D)
            D = IsStoreFirst
                    ? through(*D, *S.M->Statements[D->From].Target, Cell)
                    : through(*D, Cell, *S.M->Statements[D->To].Target);
          if (!D)
            continue;
          if (&Writers != &Pieces[0])
            throw Illegal("the bulk stores to a cell of its snapshot", D);
          Poly Gap = distanceOn(D->Pairs, Steps.Position.at(D->From),
                                Steps.Position.at(D->To));
          D->Pairs = between(D->Pairs.wrap(), 0, Gap, 0).unwrap();
          if (!D->Pairs.is_empty())
            InStep[IsStoreFirst] = D;
        }
    if (InStep[false] && InStep[true])
      throw Illegal(
          "a step stores to a cell both before and after the bulk reads it",
          InStep[false]);
    return InStep[true].has_value();
  }

  /// The step, and then the subscripts that tell the cells of one step apart.
  std::vector<Poly> keysOf(StmtId Reader, const Expr &Cell) const {
    std::vector<Poly> Rows = S.fixedPositions(Reader), Keys;
    auto Add = [&](const Poly &Key) {
      unsigned Rank = rankOf(Rows);
      Rows.push_back(Key);
      if (rankOf(Rows) > Rank || Keys.empty())
        Keys.push_back(Key);
    };
    Add(Steps.Position.at(Reader));
    std::ranges::for_each(Cell.Subscripts, Add);
    return Keys;
  }

  /// The cell as a function of the keys.
  ExprRef fillValue(StmtId Reader, const ExprRef &Cell,
                    const std::vector<Poly> &Keys,
                    const isl::space &Space) const {
    std::vector<Loop> Loops = S.Outer;
    // Atoms stand in for the fill's counters while the reader's are solved.
    for (unsigned K = 0; K < Keys.size(); ++K)
      Loops.push_back({{{Reader, Keys[K]}}, {Symbol::Atom, K}});
    unsigned Depth = S.M->Statements[Reader].depth();
    for (unsigned D = 0; D < Depth; ++D)
      Loops.push_back({{{Reader, counter(D)}}, {Symbol::Lane}});
    std::vector<Loop> Independent;
    std::vector<Poly> Rows;
    for (const Loop &L : Loops) {
      Rows.push_back(L.Position.at(Reader));
      if (L.Step == 1 && !L.Last && rankOf(Rows) == Rows.size())
        Independent.push_back(L);
      else
        Rows.pop_back();
    }
    auto Counters = countersIn(Independent, {}, Reader, Depth);
    if (!Counters)
      throw Illegal("the cells of its snapshot lie apart");
    for (Poly &C : *Counters)
      C = C.substitute([](Symbol X) {
        return X.Kind == Symbol::Atom   ? Poly(counter(X.Index))
               : X.Kind == Symbol::Lane ? Poly()
                                        : Poly(X);
      });
    return moveTo(Cell, *Counters, Space);
  }

  void checkStepsCover(const isl::set &Fill) const {
    isl::set Needed = Fill.apply(toMap({counter(0)}, Fill.space()));
    for (const Part &P : Pieces[0])
      Needed = Needed.subtract(
          P.Domain.apply(toMap({Steps.Position.at(P.Stmt)}, P.Domain.space())));
    if (!Needed.is_empty())
      throw Illegal("the bulk has steps that its loop lacks");
  }

  void addSnapshot(Node &Scope, unsigned Piece, const Part &Reader,
                   const ExprRef &Cell, Statement &Staged) {
    bool IsLate = isTakenLate(Reader, *Cell);
    StmtId Fill = Whole.Statements.size();
    ArrayId Id = Whole.Arrays.size();
    std::vector<Poly> Keys = keysOf(Reader.Stmt, *Cell);
    isl::set Domain = simplified(Reader.Domain.apply(
        toMap(Keys, Reader.Domain.space(), statementName(Fill))));
    checkStepsCover(Domain);

    std::vector<Poly> Written = firstCounters(Keys.size()), Read = Keys,
                      Placed = Written;
    Written[0] -= Block->first();
    Read[0] -= Block->first();
    Placed[0] = 0;
    Buffer B{
        Id, hullOf(Domain.apply(toMap(Placed, Domain.space(), arrayName(Id))))};
    B.Layout.push_back({0, toAff(Block->Step, Whole.Context.space()), false});
    for (unsigned K = 1; K < Keys.size(); ++K)
      B.Layout.push_back({K, widestSpan(B.Touched, K), true});
    Scope.Buffers.push_back(std::move(B));

    Statement Filling{Domain, std::vector<unsigned>(Keys.size() + 1),
                      makeCell(Id, Cell->Type, Written, Domain),
                      fillValue(Reader.Stmt, Cell, Keys, Domain.space())};
    Whole.Arrays.push_back({"snapshot" + std::to_string(Id), Array::Snapshot,
                            Cell->Type.bytes(),
                            std::vector<Poly>(Keys.size())});
    Whole.Statements.push_back(Filling);
    ExprRef Slot = makeCell(Id, Cell->Type, Read, Staged.Domain);
    Rewriter([&](const ExprRef &Old, const ExprRef &E) {
      return Old != Staged.Target && isSameCell(*Old, *Cell)
                 ? std::make_shared<Expr>(*Slot)
                 : E;
    })(Staged);

    Loop Step{{{Fill, counter(0)}}, Steps.Var};
    Node Filler =
        plainLoops(Step.enter(Part{Fill, Domain}), Filling, {Step}, Vars);
    Filler.Fills = {{{Reader.Stmt, Cell}}, Keys, Piece};
    Node &Body = Result.Root.Children[0];
    if (Body.Kind == Node::Open)
      Body = {.Parts = Body.Parts, .Children = {Body}};
    Body.Children.insert(IsLate ? Body.Children.end() : Body.Children.begin(),
                         std::move(Filler));
  }

  const Site &S;
  Loop Steps;
  /// The enclosing loop over blocks of steps.
  const Loop *Block = nullptr;
  /// What stays in the loop, and then the bulk on either side of it.
  std::vector<Parts> Pieces;
  Subtree Result;
  Model &Whole;
  Variables &Vars;
};

} // namespace

Node plainLoops(const Part &Filling, const Statement &Fill,
                std::vector<Loop> Loops, Variables &Vars) {
  Node N{Node::Tile, {Filling}};
  if (unsigned Depth = Loops.size(); Depth < Fill.depth()) {
    Loops.push_back({{{Filling.Stmt, counter(Depth)}}, Vars.fresh()});
    if (Loops.size() < Fill.depth()) {
      N.Kind = Node::Repeat;
      N.Loop = Loops.back();
      N.Children.push_back(
          plainLoops(N.Loop.enter(Filling), Fill, Loops, Vars));
      return N;
    }
    N.Registers.Loops = {Loops.back()};
  }
  N.Registers.Body = {
      {Fill.Target, Fill.Value,
       countersIn(Loops, {}, Filling.Stmt, Fill.depth()).value()}};
  return N;
}

Subtree stageSnapshots(const Site &S, const step::StageSnapshots &How,
                       Model &Whole, Variables &Vars) {
  return Photographer(S, How, Whole, Vars).run();
}

} // namespace facet
