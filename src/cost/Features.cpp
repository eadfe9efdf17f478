#include "cost/Features.h"

#include "analysis/MainTest.h"
#include "cost/Calls.h"
#include "support/Refusal.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace facet {
namespace {

/// In this file, variable n stands for axis n.
Symbol axisSymbol(unsigned Axis) { return {Symbol::Var, Axis}; }

AxisMask axesOf(const Poly &P) {
  AxisMask Mask = 0;
  for (Symbol S : P.symbols())
    if (S.Kind == Symbol::Var)
      Mask |= bit(S.Index);
  return Mask;
}

/// A snapshot's subscript counts from a loop's variable, which is no axis.
Poly alongAxes(const Poly &Subscript, const std::vector<Poly> &Counters) {
  return (Subscript - Subscript.termsWith(Symbol::Var)).at(Counters);
}

/// Short rows of a fixed length lie end to end, like the fields of records, so
/// the caches and the vector units see one long row.
std::vector<Poly> withRecordsFlat(const Array &A, const Expr &Cell) {
  constexpr int64_t LargestRecord = 128;
  std::vector<Poly> All = Cell.Subscripts;
  size_t Count = All.size();
  if (A.isScratch() || Count < A.tableRank() + 2 ||
      A.Strides[Count - 1] != Poly(A.Unit))
    return All;
  if (const Poly &Stride = A.Strides[Count - 2];
      Stride.isConstant() && std::abs(Stride.constant()) <= LargestRecord) {
    All[Count - 2] = All[Count - 2] * (Stride.constant() / A.Unit) + All.back();
    All.pop_back();
  }
  return All;
}

/// Cells that lie further apart than a filter's taps are in different fields or
/// levels of a grid, whose size happens to be constant.
bool isNear(const Features::ReferenceGroup &S,
            const std::vector<int64_t> &Offset) {
  constexpr int64_t FurthestTap = 16;
  return std::ranges::any_of(S.Offsets, [&](const std::vector<int64_t> &Other) {
    return std::ranges::equal(Offset, Other, [&](int64_t X, int64_t Y) {
      return std::abs(X - Y) <= FurthestTap * S.CellsEach;
    });
  });
}

class Extractor {
public:
  Extractor(const Workload &G, const std::vector<BandAxis> &Own)
      : G(G), Own(Own) {
    for (const BandAxis &A : Own)
      Axes.push_back(A.Position);
    for (const Loop &L : G.Outer)
      if (L.Step == 1)
        Axes.push_back(L.Position);
  }

  Features run() {
    P.Rank = Own.size();
    P.Runs = G.runs();
    P.Warm = G.Warm;
    P.IsBorder = G.statement(G.lead()).IsBorder;
    P.IsMinor = G.isMinor();
    P.IsWavefront = !Own.empty() && Own[0].IsWavefront;
    addAxes();
    for (unsigned N = 0; N < G.Parts.size(); ++N)
      addPart(N);
    std::set<ArrayId> Fleeting;
    for (Features::ReferenceGroup &S : P.Groups)
      if ((S.IsFleeting = isFleeting(S)))
        Fleeting.insert(S.Array);
    std::vector<Store> Body;
    Body.reserve(G.Parts.size());
    for (const Part &X : G.Parts)
      Body.push_back({G.statement(X).Target, G.statement(X).Value});
    if (std::optional<Triggers> Tests = triggersOf(Body, Fleeting)) {
      P.HasTriggers = true;
      P.FollowsState = Tests->FollowState;
    }
    P.GuardsMuch = mainTestOf(Body, Fleeting).has_value();
    findClashes();
    return std::move(P);
  }

private:
  void addAxes() {
    const Part &Lead = G.lead();
    std::vector<Poly> Earlier;
    for (const BandAxis &A : Own) {
      Features::Dimension D{G.extentOf(Lead, A.Position.at(Lead.Stmt), Earlier),
                            A.IsParallel, A.Level};
      Earlier.push_back(A.Position.at(Lead.Stmt));
      if (!A.IsParallel) {
        Site Along = G;
        for (const BandAxis &Other : Own)
          if (&Other != &A && !Other.IsParallel)
            Along.fix(Other.Position);
        D.Carries = !Along.isParallel(A.Position);
      }
      D.IsOutermost = A.Position.at(Lead.Stmt).termsWith(Symbol::Counter) ==
                      Poly(counter(0));
      P.Open |= D.Size.IsBounded ? 0 : bit(P.Axes.size());
      if (!D.Size.IsBounded)
        D.Parameters =
            parametersAlong(G.statement(Lead), A.Position.at(Lead.Stmt));
      P.Axes.push_back(D);
      P.WholeExtents.push_back(D.Size.Count);
    }
    P.Axes.resize(Axes.size(), {{1, true}});
    P.WholeExtents.resize(Axes.size(), 1);

    std::vector<Poly> Counters = countersOf(Lead);
    AxisMask Seen = 0;
    for (unsigned N = 0; N < G.Outer.size(); ++N) {
      const Loop &L = G.Outer[N];
      // A skewed tile counts as a tile of the innermost axis that it involves.
      AxisMask Mask = axesOf(L.Position.at(Lead.Stmt).at(Counters));
      AxisMask Inner = Mask & (bit(P.Rank) - 1);
      if (!Mask) {
        // A statement without loops has no axis at all.
        if (!Axes.empty())
          P.Outer.push_back({0, INT64_MAX});
        continue;
      }
      unsigned Axis = std::bit_width(Inner ? Inner : Mask) - 1;
      if (!(Seen & bit(Axis))) {
        P.WholeExtents[Axis] =
            std::max(P.WholeExtents[Axis], G.Levels[N].Count * L.Step);
        P.Open |= G.Levels[N].IsOpen ? bit(Axis) : 0;
        if (G.Levels[N].IsOpen)
          P.Axes[Axis].Parameters |=
              parametersAlong(G.statement(Lead), L.Position.at(Lead.Stmt));
      }
      Seen |= bit(Axis);
      P.Outer.push_back({Axis, L.Step});
    }
  }

  std::vector<Poly> countersOf(const Part &X) const {
    std::vector<Poly> Rows, Values;
    for (unsigned A = 0; A < Axes.size(); ++A) {
      Rows.push_back(Axes[A].at(X.Stmt));
      Values.emplace_back(axisSymbol(A));
    }
    auto Counters = solveCounters(Rows, Values, G.statement(X).depth());
    if (!Counters)
      throw Refusal{Why::Bug, "the axes do not determine an instance"};
    return *Counters;
  }

  /// As in `score[a[i]][b[j]]`.
  static bool isByPairs(const Expr &Cell) {
    return Cell.Subscripts.size() == 2 && Cell.Operands.size() == 2 &&
           std::ranges::all_of(Cell.Subscripts,
                               [](const Poly &X) {
                                 return X.has(Symbol::Atom) &&
                                        !X.has(Symbol::Counter);
                               }) &&
           std::ranges::all_of(Cell.Operands, [](const ExprRef &Atom) {
             bool IsOfList = true;
             forEachNode({Atom}, [&](const ExprRef &E) {
               IsOfList &= E->Subscripts.size() <= 1;
             });
             return IsOfList;
           });
  }

  void addPart(unsigned N) {
    const Part &X = G.Parts[N];
    const Statement &S = G.statement(X);
    std::vector<Poly> Counters = countersOf(X);

    isl::set Hull = hullOf(X.Domain);
    std::set<Poly> Bounds;
    for (const Poly &C : constraintsOf(Hull)) {
      // The enclosing loops' variables are constants here.
      Poly Moving = C.termsWith(Symbol::Counter).at(Counters);
      AxisMask Mask = axesOf(Moving) & (bit(P.Rank) - 1);
      if (Mask)
        Bounds.insert(Moving + C.constant());
      for (unsigned A = 0; A < P.Rank && std::popcount(Mask) > 1; ++A)
        P.Axes[A].IsRectangular &= !(Mask & bit(A));
    }
    if (N == 0)
      FirstBounds = Bounds;
    P.IsRagged |= X.Domain.n_basic_set() > 1;
    if (Bounds != FirstBounds)
      for (unsigned A = 0; A < P.Rank; ++A)
        P.Axes[A].IsRectangular = false;

    std::map<const Expr *, unsigned> Index;
    std::vector<double> Delay(P.Nodes.size(), -1);
    auto Add = [&](const ExprRef &E, bool IsTarget) {
      Features::Work W{N, E};
      double After = -1;
      std::vector<ExprRef> Operands = E->Operands;
      if (E->When)
        Operands.push_back(E->When);
      for (const ExprRef &Operand : Operands) {
        unsigned I = W.Operands.emplace_back(Index.at(Operand.get()));
        W.Varies |= P.Nodes[I].Varies;
        W.IsSteady &= P.Nodes[I].IsSteady;
        W.HasCell |= P.Nodes[I].HasCell;
        After = std::max(After, Delay[I]);
      }
      if (std::optional<unsigned> Twin = IsTarget ? std::nullopt : twinOf(W)) {
        Index[E.get()] = *Twin;
        return;
      }
      for (unsigned I : W.Operands)
        P.Nodes[I].IsHandedOn |= P.Nodes[I].Part != N;
      AxisMask Jumps = 0;
      bool IsByData = false;
      for (unsigned I : W.Operands | std::views::take(E->Operands.size())) {
        Jumps |= P.Nodes[I].Varies;
        IsByData |= P.Nodes[I].HasCell && !E->IsNearby && !Origins[I].HasReals;
        // A neighbour's number is tested before it is widened.
        P.Nodes[I].HasCell &= !E->IsNearby || P.Nodes[I].Group;
      }
      for (const Poly &Subscript : E->Subscripts)
        W.Varies |= axesOf(alongAxes(Subscript, Counters));
      W.IsSteady &= (!E->When || E->Kind == Expr::Op) && !E->SetsErrno &&
                    !E->IsAlarm && !E->IsNominal && E->Class != OpClass::Loop;
      if ((E->SetsErrno && E->Class == OpClass::Call) ||
          E->Class == OpClass::Loop)
        W.Varies = ~AxisMask(0);
      if (E->Kind == Expr::Cell) {
        W.HasCell = true;
        W.Group = groupOf(N, E, Counters, Jumps, IsTarget);
        for (unsigned D = 0; !IsByData && D < E->Subscripts.size(); ++D)
          for (Symbol A : E->Subscripts[D].symbols())
            if (A.Kind == Symbol::Atom)
              P.Groups[*W.Group].Drifts[std::min<size_t>(
                  D, P.Groups[*W.Group].Drifts.size() - 1)] |=
                  driftOf(W.Operands[A.Index]);
        P.Groups[*W.Group].IsByPairs |= IsByData && isByPairs(*E);
        if (E->When)
          P.Groups[*W.Group].Tested |= P.Nodes[W.Operands.back()].Varies;
        if (IsTarget || isOverwritten(X, *E)) {
          W.IsSteady = false;
          After = std::max(After, 0.0);
        }
      }
      W.IsRoot = IsTarget;
      Origins.push_back(originOf(W));
      Delay.push_back(After < 0 ? After : After + latencyOf(*E));
      Index[E.get()] = P.Nodes.size();
      P.Nodes.push_back(std::move(W));
    };
    std::vector<ExprRef> Roots = S.Target->Operands;
    Roots.insert(Roots.end(), {S.Target->When, S.Value});
    forEachNode(Roots, [&](const ExprRef &E) { Add(E, false); });
    unsigned Value = Index.at(S.Value.get());
    Add(S.Target, true);
    P.Nodes.back().Operands.push_back(Value);
    P.Nodes[Value].IsHandedOn |= P.Nodes[Value].Part != N;
    P.Latency = std::max(P.Latency, Delay[Value]);
  }

  /// What a node is computed from, short of the subscripts of its cells.
  struct Origin {
    bool HasReals;
    AxisMask Counters;
  };

  Origin originOf(const Features::Work &W) const {
    Origin Own{W.Node->Type.Kind == ValueType::Float,
               W.Node->Kind == Expr::Index ? W.Varies : 0};
    for (unsigned I : W.Operands)
      if (W.Node->Kind == Expr::Op)
        Own = {Own.HasReals || Origins[I].HasReals,
               Own.Counters | Origins[I].Counters};
    return Own;
  }

  /// A subscript that comes from reals is a place on a grid. It follows the
  /// counters in it, and the data only nudges it.
  AxisMask driftOf(unsigned Atom) const {
    const Origin &Of = Origins[Atom];
    return Of.HasReals && Of.Counters ? Of.Counters : P.Nodes[Atom].Varies;
  }

  /// An earlier node that has the same value at every point.
  std::optional<unsigned> twinOf(const Features::Work &Later) {
    const Expr &E = *Later.Node;
    for (unsigned I = 0; I < P.Nodes.size(); ++I) {
      const Features::Work &W = P.Nodes[I];
      if (W.IsSteady && W.Operands == Later.Operands &&
          (E.Kind == Expr::Cell
               ? isSameCell(*W.Node, E)
               : W.Node->Kind == E.Kind && W.Node->Id == E.Id &&
                     W.Node->Type == E.Type &&
                     W.Node->Subscripts == E.Subscripts) &&
          haveSamePoints(W.Part, Later.Part))
        return I;
    }
    return std::nullopt;
  }

  bool haveSamePoints(unsigned First, unsigned Second) {
    const Part &X = G.Parts[First], &Y = G.Parts[Second];
    auto [It, IsNew] = SamePoints.try_emplace({First, Second}, true);
    if (IsNew && First != Second)
      It->second = std::ranges::all_of(Axes,
                                       [&](const Axis &A) {
                                         return A.at(X.Stmt) == A.at(Y.Stmt);
                                       }) &&
                   G.statement(X).depth() == G.statement(Y).depth() &&
                   callIsl(isl_set_reset_tuple_id, X.Domain)
                       .is_equal(callIsl(isl_set_reset_tuple_id, Y.Domain));
    return It->second;
  }

  bool isOverwritten(const Part &Reader, const Expr &Cell) const {
    return std::ranges::any_of(G.Parts, [&](const Part &X) {
      const Expr &Target = *G.statement(X).Target;
      return Target.Id == Cell.Id &&
             (isSameCell(Target, Cell) ||
              !X.Domain.apply(Target.Cells)
                   .is_disjoint(Reader.Domain.apply(Cell.Cells)));
    });
  }

  unsigned groupOf(unsigned Part, const ExprRef &E,
                   const std::vector<Poly> &Counters, AxisMask Jumps,
                   bool IsTarget) {
    const Array &A = G.M->Arrays[E->Id];
    std::vector<Poly> Shape;
    std::vector<int64_t> Offset;
    std::vector<Poly> Subscripts =
        G.Layouts.contains(E->Id) ? E->Subscripts : withRecordsFlat(A, *E);
    for (const Poly &Subscript : Subscripts) {
      Shape.push_back(alongAxes(Subscript, Counters));
      Offset.push_back(Shape.back().constant());
      Shape.back() -= Offset.back();
    }
    auto [First, End] = GroupIndex.equal_range({E->Id, Shape});
    auto It = std::find_if(First, End, [&](const auto &Entry) {
      return isNear(P.Groups[Entry.second], Offset);
    });
    if (It == End) {
      It = GroupIndex.emplace(std::pair(E->Id, Shape), P.Groups.size());
      Features::ReferenceGroup S{E->Id, E->Type.bytes(),
                                 A.Kind == Array::Temporary};
      S.Row = Subscripts.size() < E->Subscripts.size()
                  ? Subscripts.size() - 1
                  : A.contiguousDimension();
      if (G.Layouts.contains(E->Id))
        S.Row = G.Layouts.at(E->Id);
      // A column that the panel only reads stays in the array.
      S.IsDense =
          G.Copied == E->Id && (axesOf(Shape[*S.Row]) & (bit(P.Rank) - 1));
      if (G.Rings.contains(E->Id))
        S.MostRows = G.Rings.at(E->Id);
      S.CellsEach = E->Type.bytes() / A.Unit;
      S.Varies = S.Jumps = Jumps;
      S.Drifts.resize(Shape.size());
      for (const Poly &Subscript : Shape) {
        S.Varies |= axesOf(Subscript);
        std::vector<int64_t> &Steps = S.Steps.emplace_back();
        for (unsigned Axis = 0; Axis < Axes.size(); ++Axis)
          Steps.push_back(Subscript.coefficient(axisSymbol(Axis)));
      }
      P.Groups.push_back(std::move(S));
      Members.emplace_back();
    }
    Features::ReferenceGroup &S = P.Groups[It->second];
    (IsTarget ? S.IsWritten : S.IsRead) = true;
    S.IsPredicated |=
        E->When && (IsTarget || !P.IsWavefront || !G.M->isWritten(E->Id));
    auto ReadsIt = [&](const facet::Part &X) {
      return std::ranges::count(G.statement(X).reads(), E->Id, &Expr::Id) > 0;
    };
    S.IsOutOfReach |=
        E->When &&
        (!IsTarget || (!isReadBeforeStore(G.statement(G.Parts[Part])) &&
                       std::ranges::any_of(G.Parts, ReadsIt)));
    // Each read through tables finds another neighbour.
    S.IsNearby = E->IsNearby;
    while (!S.Offsets.insert(Offset).second && E->IsNearby)
      ++Offset[std::ranges::find_if(
                   Subscripts,
                   [](const Poly &X) { return X.has(Symbol::Atom); }) -
               Subscripts.begin()];
    Members[It->second].push_back({Part, E, IsTarget});
    return It->second;
  }

  bool isFleeting(const Features::ReferenceGroup &S) const {
    AxisMask All = bit(P.Rank) - 1;
    if (!S.IsScratch || (S.Varies & All) != All)
      return false;
    for (StmtId Id = 0; Id < G.M->Statements.size(); ++Id)
      if (std::ranges::count(G.Parts, Id, &Part::Stmt) == 0 &&
          std::ranges::count(G.M->Statements[Id].accesses(), S.Array,
                             &Expr::Id))
        return false;
    return true;
  }

  void findClashes() {
    Site Clashing{G.M, G.Parts};
    for (unsigned A = 0; A < Members.size(); ++A)
      for (unsigned B = 0; B < Members.size(); ++B) {
        if (A == B || P.Groups[A].Array != P.Groups[B].Array)
          continue;
        for (const Member &Store : Members[A])
          for (const Member &Other : Members[B]) {
            if (!Store.IsTarget)
              continue;
            const Part &X = G.Parts[Store.Part], &Y = G.Parts[Other.Part];
            isl::map Pairs =
                Store.Cell->Cells.intersect_domain(X.Domain).apply_range(
                    Other.Cell->Cells.intersect_domain(Y.Domain).reverse());
            if (!Pairs.is_empty())
              Clashing.Edges.push_back({X.Stmt, Y.Stmt, Pairs});
          }
      }
    P.Clashes = [Clashing, Own = Own,
                 Known = std::map<AxisMask, bool>()](AxisMask Inside) mutable {
      if (Clashing.Edges.empty())
        return false;
      auto [It, IsNew] = Known.try_emplace(Inside);
      if (IsNew) {
        Site Rest = Clashing;
        for (unsigned A = 0; A < Own.size(); ++A)
          if (!(Inside & bit(A)))
            Rest.fix(Own[A].Position);
        It->second = !Rest.Edges.empty();
      }
      return It->second;
    };
  }

  struct Member {
    unsigned Part;
    ExprRef Cell;
    bool IsTarget;
  };

  const Workload &G;
  const std::vector<BandAxis> &Own;
  std::vector<Axis> Axes;
  /// For each node.
  std::vector<Origin> Origins;
  std::set<Poly> FirstBounds;
  std::map<std::pair<unsigned, unsigned>, bool> SamePoints;
  std::multimap<std::pair<ArrayId, std::vector<Poly>>, unsigned> GroupIndex;
  std::vector<std::vector<Member>> Members;
  Features P;
};

} // namespace

bool Features::ReferenceGroup::isContiguous(unsigned Axis,
                                            int Direction) const {
  if (!(Varies & bit(Axis)) || (Jumps & bit(Axis)))
    return false;
  // A temporary gets the layout that suits its main user.
  if (IsScratch)
    return std::ranges::count_if(Steps, [&](auto &S) { return S[Axis]; }) ==
               1 &&
           (!Row || Steps[*Row][Axis]);
  for (unsigned D = 0; D < Steps.size(); ++D)
    if (Steps[D][Axis] != (D == Row ? Direction * CellsEach : 0))
      return false;
  return true;
}

int64_t Features::ReferenceGroup::lag() const {
  auto Moving = std::ranges::find_if(Steps, [](auto &By) { return By[1]; });
  int64_t Lag =
      Jumps || Moving == Steps.end() ? 0 : -(*Moving)[0] / (*Moving)[1];
  return Lag > 0 && std::ranges::all_of(
                        Steps, [&](auto &By) { return By[0] == -Lag * By[1]; })
             ? Lag
             : 0;
}

double Features::iterations() const {
  double Count = Runs;
  for (unsigned A = 0; A < Rank; ++A)
    Count *= Axes[A].Size.Count;
  return Count;
}

Features resized(Features P, const Resize &To) {
  P.IsWarm = To.IsWarm;
  for (unsigned A = 0; To.Size && A < P.Axes.size(); ++A) {
    if (!P.Axes[A].Parameters || (P.Axes[A].Parameters & ~To.Which))
      continue;
    double Size = *To.Size;
    double &Inside = P.Axes[A].Size.Count;
    P.Runs *= Inside / P.WholeExtents[A];
    Inside = std::min(Inside, Size);
    P.WholeExtents[A] = Size;
    P.Runs *= Size / Inside;
  }
  return P;
}

Features featuresOf(const Workload &G, const std::vector<BandAxis> &Axes) {
  return Extractor(G, Axes).run();
}

} // namespace facet
