// Turns a mapping into nodes. A packed operand becomes a buffer, a statement
// that fills it, and a read of it in the tile:
//
//   for k: for q: lanes j: packed[q][k - k0][j - j0 - 8q] = b[k][j]
//
// Every slot that a tile can name lies in the buffer, so no access to it needs
// a mask.

#include "search/Lower.h"

#include "support/Refusal.h"

#include <algorithm>

namespace facet {
namespace {

/// The counters of statement S, given the loops around it and its tile.
std::vector<Poly> countersIn(const std::vector<Loop> &Loops,
                             const RegisterTile &T, StmtId S, unsigned Depth) {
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
  std::optional<std::vector<Poly>> Counters =
      solveCounters(Rows, Values, Depth);
  if (!Counters)
    throw Refusal{Why::Bug, "the loops do not determine an instance"};
  return *Counters;
}

RegisterTile::Spread spreadOf(const Loop &L) {
  return {L.Position, L.first(), static_cast<unsigned>(L.Step)};
}

/// Wraps Inside, which holds the parts of one iteration, in a loop.
Node repeat(std::vector<Part> Parts, const Loop &L, Node Inside) {
  Node N{Node::Repeat, std::move(Parts)};
  N.Loop = L;
  N.Children.push_back(std::move(Inside));
  return N;
}

class Lowering {
public:
  Lowering(Plan &P, const Schedule::Nest &Nest, std::vector<Loop> Outer,
           Variables &Vars)
      : P(P), Nest(Nest), How(Nest.How), Outer(std::move(Outer)), Vars(Vars) {
    for (const Profile::Stride &S : How.Loops) {
      Loop L{Nest.Axes[S.Axis].Position, Vars.fresh(), S.Size};
      L.IsSkewed = Nest.Axes[S.Axis].IsSkewed;
      // A packed block is cut into panels, which the fill and the tile share.
      if (Last.contains(S.Axis) && S.Axis == How.LaneAxis && !How.Packs.empty())
        L.Anchor = Loops[Last[S.Axis]].first();
      Last[S.Axis] = Loops.size();
      Loops.push_back(std::move(L));
    }
  }

  Node lower(const std::vector<Part> &Parts, unsigned Level) {
    Node Scope{Node::Sequence, Parts};
    for (const Mapping::Pack &Pack : How.Packs)
      if (Pack.Scope == Level)
        addPack(Scope, Pack);
    Node Inside = Level == How.FirstInTile
                      ? tile(Parts)
                      : repeat(Parts, Loops[Level],
                               lower(Loops[Level].enter(Parts), Level + 1));
    if (Scope.Children.empty())
      return Inside;
    Scope.Children.push_back(std::move(Inside));
    return Scope;
  }

private:
  Node tile(const std::vector<Part> &Parts) {
    Node N{Node::Tile, Parts};
    RegisterTile &T = N.Registers;
    T.Loops.assign(Loops.begin() + How.FirstInTile, Loops.end());
    T.VectorLength = How.VectorLength;
    T.IsWavefront = Nest.Facts.IsWavefront;
    if (How.LaneAxis)
      T.Lanes = spreadOf(Loops[Last[*How.LaneAxis]]);
    if (How.CopyAxis) {
      T.Copies = spreadOf(Loops[Last[*How.CopyAxis]]);
      T.AreCopiesIndependent =
          !T.IsWavefront && !Nest.Facts.Axes[*How.CopyAxis].Carries;
    }
    std::vector<Loop> All = Outer;
    All.insert(All.end(), Loops.begin(), Loops.end());
    for (const Part &X : Parts) {
      Statement S = P.M.Statements[X.Stmt];
      Rewriter([&](const ExprRef &Old, const ExprRef &E) {
        auto It = Slots.find({X.Stmt, Old});
        return It == Slots.end() ? E : It->second;
      })(S);
      T.Body.push_back(
          {S.Target, S.Value, countersIn(All, T, X.Stmt, S.depth())});
    }
    return N;
  }

  /// The innermost loop along the axis outside loop number Scope, if any.
  const Loop *loopAround(unsigned Axis, unsigned Scope) const {
    for (unsigned L = Scope; L-- > 0;)
      if (How.Loops[L].Axis == Axis)
        return &Loops[L];
    return nullptr;
  }

  /// Whether a stream of the operand is contiguous along the axis.
  bool isReadAlong(const Mapping::Pack &Pack, unsigned Axis) const {
    AxisMask Varies = Nest.Facts.Nodes[Pack.Node].Varies;
    return std::ranges::any_of(
        Nest.Facts.Streams, [&](const Profile::Stream &S) {
          return S.Varies == Varies && !S.IsWritten && S.isContiguous(Axis);
        });
  }

  /// The axes along which the operand varies within its scope, in the order of
  /// the buffer's dimensions: the last is the one that its fill runs along.
  std::vector<unsigned> keysOf(const Mapping::Pack &Pack) const {
    AxisMask Varies = Nest.Facts.Nodes[Pack.Node].Varies;
    std::vector<unsigned> Keys;
    auto Add = [&](unsigned Axis) {
      const Loop *Around = loopAround(Axis, Pack.Scope);
      std::erase(Keys, Axis);
      if ((Varies & bit(Axis)) && (!Around || Around->Step > 1))
        Keys.push_back(Axis);
    };
    for (const Profile::Stride &L : How.Loops)
      Add(L.Axis);
    if (How.CopyAxis && isReadAlong(Pack, *How.CopyAxis))
      Add(*How.CopyAxis);
    Add(*How.LaneAxis);
    return Keys;
  }

  /// The operand as a function of the keys and of the variables outside.
  ExprRef fillValue(const Mapping::Pack &Pack, StmtId Reader,
                    const std::vector<unsigned> &Keys,
                    const isl::space &Space) const {
    std::vector<Poly> Rows, Values;
    for (const Loop &L : Outer)
      if (L.Step == 1 && !L.Last) {
        Rows.push_back(L.Position.at(Reader));
        Values.push_back(L.first());
      }
    for (unsigned Axis = 0; Axis < Nest.Axes.size(); ++Axis) {
      const Loop *Around = loopAround(Axis, Pack.Scope);
      unsigned Key = std::ranges::find(Keys, Axis) - Keys.begin();
      Rows.push_back(Nest.Axes[Axis].Position.at(Reader));
      // Lanes stand in for the fill's counters while the reader's are solved.
      Values.push_back(Key < Keys.size() ? Poly(Symbol{Symbol::Lane, Key})
                       : Around          ? Around->first()
                                         : Poly());
    }
    std::vector<Poly> Counters =
        solveCounters(Rows, Values, P.M.Statements[Reader].depth()).value();
    for (Poly &C : Counters)
      C = C.substitute([](Symbol S) {
        return Poly(S.Kind == Symbol::Lane ? counter(S.Index) : S);
      });
    return moveTo(Nest.Facts.Nodes[Pack.Node].Node, Counters, Space);
  }

  void addPack(Node &Scope, const Mapping::Pack &Pack) {
    const Profile::Work &W = Nest.Facts.Nodes[Pack.Node];
    const Part &Reader = Scope.Parts[W.Part];
    std::vector<unsigned> Keys = keysOf(Pack);
    bool HasPanels = Keys.back() == How.LaneAxis;
    StmtId Fill = P.M.Statements.size();
    ArrayId Packed = P.M.Arrays.size();
    ValueType Type = W.Node->Type;

    std::vector<Poly> KeyPositions;
    KeyPositions.reserve(Keys.size());
    for (unsigned Axis : Keys)
      KeyPositions.push_back(Nest.Axes[Axis].Position.at(Reader.Stmt));
    isl::set Domain = simplified(Reader.Domain.apply(
        toMap(KeyPositions, Reader.Domain.space(), statementName(Fill))));

    // The fill's loops: its lanes follow the last key. If the source runs along
    // the key before that instead, copies of it make blocks to transpose.
    unsigned Length = std::max(How.VectorLength, 2U), Inner = Keys.size() - 1;
    bool Transposes =
        HasPanels && Inner > 0 && isReadAlong(Pack, Keys[Inner - 1]);
    bool IsAcrossCopies =
        !HasPanels && Inner > 0 && Keys[Inner] == How.CopyAxis;
    std::vector<Loop> FillLoops;
    FillLoops.reserve(Keys.size());
    for (unsigned K = 0; K < Keys.size(); ++K)
      FillLoops.push_back({{{Fill, counter(K)}}, Vars.fresh()});
    RegisterTile T{.VectorLength = Length};
    FillLoops[Inner].Step = HasPanels ? How.lanes()
                            : IsAcrossCopies
                                ? (How.Copies + Length - 1) / Length * Length
                                : Length;
    if (HasPanels)
      FillLoops[Inner].Anchor = Loops[Last[*How.LaneAxis]].Anchor;
    T.Lanes = spreadOf(FillLoops[Inner]);
    if (Transposes) {
      FillLoops[Inner - 1].Step =
          std::max(transposedRun(Type.bytes(), Length), 4U);
      T.Copies = spreadOf(FillLoops[Inner - 1]);
    }

    Buffer B{Packed};
    std::vector<Poly> Written, Read;
    auto AddDimension = [&](const Poly &InFill, const Poly &InReader,
                            const isl::pw_aff &Extent, bool IsRelative) {
      B.Layout.push_back(
          {static_cast<unsigned>(Written.size()), Extent, IsRelative});
      Written.push_back(InFill);
      Read.push_back(InReader);
    };
    auto Fixed = [&](int64_t N) {
      return isl::pw_aff(toAff(N, P.M.Context.space()));
    };
    const Loop &Panel = Loops[Last[*How.LaneAxis]];
    if (HasPanels)
      AddDimension(
          FillLoops[Inner].Var, Panel.Var,
          Fixed(loopAround(*How.LaneAxis, Pack.Scope)->Step / Panel.Step),
          false);
    for (unsigned K = 0; K < Keys.size(); ++K) {
      // Tiles that start inside a dimension may reach past its end.
      int64_t Slack =
          std::max(FillLoops[K].Step, Loops[Last[Keys[K]]].Step) - 1;
      const Loop *Around = loopAround(Keys[K], Pack.Scope);
      if (Around == &Loops[Last[Keys[K]]])
        Slack = FillLoops[K].Step - 1;
      if (HasPanels && K == Inner)
        AddDimension(counter(K) - FillLoops[K].first(),
                     KeyPositions[K] - Panel.first(), Fixed(Panel.Step), false);
      else if (Around)
        AddDimension(
            counter(K) - Around->first(), KeyPositions[K] - Around->first(),
            Fixed(Around->Step + Slack + (K == Inner && Slack)), false);
      else
        AddDimension(counter(K), KeyPositions[K],
                     widestSpan(Domain, K).add_constant(Slack), true);
    }
    std::vector<Poly> Placed = Written;
    for (const Buffer::Dimension &D : B.Layout)
      if (!D.IsRelative)
        Placed[D.Subscript] = 0;
    B.Touched = Domain.apply(toMap(Placed, Domain.space(), arrayName(Packed)));

    P.M.Arrays.push_back({"packed" + std::to_string(Packed), Array::Packed,
                          Type.bytes(), std::vector<Poly>(Written.size())});
    P.M.Statements.push_back(
        {Domain, std::vector<unsigned>(Keys.size() + 1),
         makeCell(Packed, Type, Written, Domain),
         fillValue(Pack, Reader.Stmt, Keys, Domain.space())});
    Node::Packing Packing{{{Reader.Stmt, W.Node}}, KeyPositions};
    for (const auto &[Twin, Cell] : W.Twins)
      Packing.Readers.emplace_back(Scope.Parts[Twin].Stmt, Cell);
    for (const auto &Use : Packing.Readers)
      Slots[Use] =
          makeCell(Packed, Type, Read, P.M.Statements[Use.first].Domain);

    if (Transposes || IsAcrossCopies)
      std::rotate(FillLoops.begin(), FillLoops.end() - 1, FillLoops.end());
    const Statement &S = P.M.Statements.back();
    T.Body = {{S.Target, S.Value, countersIn(FillLoops, T, Fill, Keys.size())}};
    T.Loops = {FillLoops.back()};
    Node Filler = fillNodes({{Fill, Domain}}, FillLoops, 0, T);
    Filler.Fills = std::move(Packing);
    Scope.Children.push_back(std::move(Filler));
    Scope.Buffers.push_back(std::move(B));
  }

  static Node fillNodes(const std::vector<Part> &Parts,
                        const std::vector<Loop> &Loops, unsigned Level,
                        const RegisterTile &T) {
    if (Level + 1 < Loops.size())
      return repeat(Parts, Loops[Level],
                    fillNodes(Loops[Level].enter(Parts), Loops, Level + 1, T));
    Node N{Node::Tile, Parts};
    N.Registers = T;
    return N;
  }

  Plan &P;
  const Schedule::Nest &Nest;
  const Mapping &How;
  std::vector<Loop> Outer, Loops;
  Variables &Vars;
  /// The number of the innermost loop along each axis.
  std::map<unsigned, unsigned> Last;
  /// The packed cell that replaces a node of a statement.
  std::map<std::pair<StmtId, ExprRef>, ExprRef> Slots;
};

} // namespace

Node lowerNest(Plan &P, const Schedule::Nest &Nest,
               const std::vector<Part> &Parts, std::vector<Loop> Outer,
               Variables &Vars) {
  return Lowering(P, Nest, std::move(Outer), Vars).lower(Parts, 0);
}

} // namespace facet
