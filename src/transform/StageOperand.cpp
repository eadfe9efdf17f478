// Packs an operand: it becomes a buffer, a statement that fills it, and a read
// of it in the tile.
//
//   for k: for q: lanes j: packed[q][k - k0][j - j0 - 8q] = b[k][j]
//
// Legal if the operand has no effects, and nothing in the buffer's scope stores
// to the cells that it reads. Every slot that a tile can name lies in the
// buffer, so no access to it needs a mask.

#include "transform/Stage.h"

#include <algorithm>
#include <bit>

namespace facet {
namespace {

class Packer {
public:
  Packer(Model &M, Node &Branch, StmtId Reader, ExprRef Operand, Symbol Inside,
         Variables &Vars)
      : M(M), Reader(Reader), Operand(std::move(Operand)), Vars(Vars) {
    findScope(Branch, Inside);
    Member = std::ranges::find(Tile->Parts, Reader, &Part::Stmt) -
             Tile->Parts.begin();
    if (Member == Tile->Parts.size() || !Tile->Registers.Lanes)
      throw Illegal("its operand must be read by a vectorised tile here");
    // The node that was named may have gone into an earlier buffer.
    Readers = findReaders();
    if (Readers.empty())
      throw Illegal("the tile does not read its operand, or no longer does");
    std::tie(this->Reader, this->Operand) = Readers[0];
    Member = std::ranges::find(Tile->Parts, this->Reader, &Part::Stmt) -
             Tile->Parts.begin();
    checkOperand();
    findKeys();
  }

  void run() {
    StmtId Fill = M.Statements.size();
    ArrayId Packed = M.Arrays.size();
    ValueType Type = Operand->Type;
    Node::Packing Packing{Readers};
    for (const Key &K : Keys)
      Packing.Keys.push_back(K.Own->Position.at(Reader));
    const isl::set &Reading = Scope->Parts[Member].Domain;
    isl::set Domain = simplified(Reading.apply(
        toMap(Packing.Keys, Reading.space(), statementName(Fill))));

    RegisterTile T = planFill(Fill);
    Buffer B{Packed};
    auto [Written, Read] = layOut(B, reachOf(Domain), Packing.Keys);
    M.Arrays.push_back({"packed" + std::to_string(Packed), Array::Packed,
                        Type.bytes(), std::vector<Poly>(Written.size())});
    M.Statements.push_back({Domain, std::vector<unsigned>(Keys.size() + 1),
                            makeCell(Packed, Type, Written, Domain),
                            fillValue(Domain.space())});
    for (unsigned N = 0; N < Tile->Parts.size(); ++N) {
      StmtId Id = Tile->Parts[N].Stmt;
      ExprRef Slot = makeCell(Packed, Type, Read, M.Statements[Id].Domain);
      Rewriter Replace([&](const ExprRef &Old, const ExprRef &E) {
        return std::ranges::count(Packing.Readers, std::pair(Id, Old)) ? Slot
                                                                       : E;
      });
      RegisterTile::Member &Body = Tile->Registers.Body[N];
      Body.Value = Replace(Body.Value);
      Body.Target = Replace(Body.Target);
    }

    if (T.Copies || isAcrossCopies())
      std::rotate(FillLoops.begin(), FillLoops.end() - 1, FillLoops.end());
    const Statement &S = M.Statements.back();
    T.Body = {{S.Target, S.Value,
               countersIn(FillLoops, T, Fill, Keys.size()).value()}};
    T.Loops = {FillLoops.back()};
    Node Filler = fillNodes({{Fill, Domain}}, 0, T);
    Filler.Fills = std::move(Packing);
    if (Scope->Kind != Node::Sequence) {
      Node Wrapper{Node::Sequence, Scope->Parts};
      Wrapper.Children.push_back(std::move(*Scope));
      *Scope = std::move(Wrapper);
    }
    Scope->Children.insert(Scope->Children.end() - 1, std::move(Filler));
    Scope->Buffers.push_back(std::move(B));
  }

private:
  /// An axis that the tile's instances move along within the scope.
  struct Key {
    /// The innermost loop along it, and the innermost outside the scope.
    const Loop *Own, *Around;
    /// What stands for a step along it in the tile's counters.
    Symbol Offset;
  };

  void findScope(Node &Branch, Symbol Var) {
    for (Tile = &Branch; Tile->Kind != Node::Tile;
         Tile = &Tile->Children.back()) {
      if (Tile->Kind == Node::Sequence) {
        if (!std::all_of(Tile->Children.begin(), Tile->Children.end() - 1,
                         [](const Node &N) { return N.Fills.has_value(); }))
          throw Illegal("its place has more than one tile");
        continue;
      }
      if (Scope && Tile->Loop.isOnThreads())
        throw Illegal("threads cannot share its buffer");
      if (!Tile->Loop.Last)
        Loops.push_back(Tile->Loop);
      if (Tile->Loop.Var == Var) {
        Scope = &Tile->Children[0];
        Outside = Loops.size();
      }
    }
    if (!Scope)
      throw Illegal("its loop must be at this place, and outside the tile");
    Loops.insert(Loops.end(), Tile->Registers.Loops.begin(),
                 Tile->Registers.Loops.end());
  }

  const RegisterTile::Member &member() const {
    return Tile->Registers.Body[Member];
  }

  void checkOperand() const {
    if (!Operand->Type.fillsCell())
      throw Illegal("its operand is not of whole bytes");
    forEachNode({Operand}, [&](const ExprRef &E) {
      if ((E->When && E->Kind != Expr::Op) || E->SetsErrno || E->IsAlarm ||
          E->IsNominal || E->Class == OpClass::Loop)
        throw Illegal("its operand is conditional, or has effects");
      for (const Part &X : Scope->Parts) {
        const Expr &Target = *M.Statements[X.Stmt].Target;
        if (E->Kind != Expr::Cell || Target.Id != E->Id)
          continue;
        if (!X.Domain.apply(Target.Cells)
                 .is_disjoint(Scope->Parts[Member].Domain.apply(E->Cells)))
          throw Illegal(statementName(X.Stmt) + " overwrites " +
                        M.Arrays[E->Id].Name + " while its copy is in use");
      }
    });
  }

  /// Each node that has the operand's value at the same points.
  std::vector<std::pair<StmtId, ExprRef>> findReaders() const {
    std::vector<std::pair<StmtId, ExprRef>> All;
    auto Nameless = [&](unsigned N) {
      return callIsl(isl_set_reset_tuple_id, Scope->Parts[N].Domain);
    };
    for (unsigned N = Member; N < Tile->Parts.size(); ++N) {
      const RegisterTile::Member &Other = Tile->Registers.Body[N];
      forEachNode({Other.Target, Other.Value}, [&](const ExprRef &E) {
        if (E != Other.Target && isSameTree(E, Operand) &&
            Other.Counters == member().Counters &&
            (N == Member || Nameless(N).is_equal(Nameless(Member))))
          All.emplace_back(Tile->Parts[N].Stmt, E);
      });
    }
    return All;
  }

  bool variesWith(const ExprRef &Root, Symbol Offset) const {
    bool Varies = false;
    forEachNode({Root}, [&](const ExprRef &E) {
      for (const Poly &Subscript : E->Subscripts)
        Varies |= Subscript.at(member().Counters).has(Offset);
    });
    return Varies;
  }

  /// Whether a step moves some cell of the operand to the next in memory.
  bool isReadAlong(Symbol Offset) const {
    bool IsFound = false;
    forEachNode({Operand}, [&](const ExprRef &E) {
      if (E->Kind != Expr::Cell ||
          std::ranges::any_of(E->Operands, [&](const ExprRef &X) {
            return variesWith(X, Offset);
          }))
        return;
      const Array &A = M.Arrays[E->Id];
      unsigned Moving = 0;
      bool IsNext = A.Kind == Array::Temporary;
      for (unsigned D = 0; D < E->Subscripts.size(); ++D) {
        int64_t Step =
            E->Subscripts[D].at(member().Counters).coefficient(Offset);
        Moving += Step != 0;
        IsNext |=
            D == A.contiguousDimension() && Step * A.Unit == E->Type.bytes();
      }
      IsFound |= IsNext && Moving == 1;
    });
    return IsFound;
  }

  /// In the order of the buffer's dimensions: the fill runs along the last.
  void findKeys() {
    const RegisterTile &T = Tile->Registers;
    unsigned Spreads = 0;
    for (unsigned N = 0; N < Loops.size(); ++N) {
      const Loop &L = Loops[N];
      Key K{&L, nullptr, L.Var};
      if (T.Lanes->First == L.first())
        K.Offset = {Symbol::Lane};
      else if (T.Copies && T.Copies->First == L.first())
        K.Offset = {Symbol::Copy};
      else if (L.Step > 1 || N < Outside)
        continue;
      Spreads += K.Offset != L.Var;
      for (unsigned Before = 0; Before < Outside; ++Before)
        if (Loops[Before].Position == L.Position)
          K.Around = &Loops[Before];
      bool Varies = variesWith(Operand, K.Offset);
      if (Varies && K.Offset != L.Var &&
          (!K.Around ||
           (K.Around != &L && L.Anchor && L.Anchor != K.Around->first())))
        throw Illegal("a tile around it must bound its lanes and copies");
      (Varies ? Keys : Others).push_back(K);
    }
    if (Spreads != 1U + T.Copies.has_value())
      throw Illegal("the lanes and the copies must be made at its own place");
    if (Keys.empty())
      throw Illegal("its operand does not change within its loop");
    std::ranges::stable_sort(Keys, {}, [&](const Key &K) {
      return K.Offset.Kind == Symbol::Lane
                 ? 2
                 : K.Offset.Kind == Symbol::Copy && isReadAlong(K.Offset);
    });
  }

  /// A block that is cut into panels, one for each step of the lanes' loop.
  bool hasPanels() const {
    const Key &K = Keys.back();
    return K.Offset.Kind == Symbol::Lane &&
           K.Own->Anchor == K.Around->first() &&
           K.Around->Step % K.Own->Step == 0;
  }
  bool isAcrossCopies() const {
    return Keys.size() > 1 && Keys.back().Offset.Kind == Symbol::Copy;
  }

  /// The fill's lanes follow the last key. If the source runs along the key
  /// before that instead, copies of it make blocks to transpose.
  RegisterTile planFill(StmtId Fill) {
    unsigned Length = Tile->Registers.VectorLength;
    for (unsigned K = 0; K < Keys.size(); ++K)
      FillLoops.push_back({{{Fill, counter(K)}}, Vars.fresh()});
    Loop &Inner = FillLoops.back();
    const Loop &Last = *Keys.back().Own;
    Inner.Step = hasPanels() || isAcrossCopies()
                     ? (Last.Step + Length - 1) / Length * Length
                     : Length;
    if (hasPanels())
      Inner.Anchor = Last.Anchor;
    RegisterTile T{.Lanes = spreadOf(Inner), .VectorLength = Length};
    if (hasPanels() && Keys.size() > 1 && isReadAlong(Keys.end()[-2].Offset)) {
      FillLoops.end()[-2].Step =
          std::max(transposedRun(Operand->Type.bytes(), Length), 4U);
      T.Copies = spreadOf(FillLoops.end()[-2]);
    }
    return T;
  }

  /// The keys that the tile passes, as it reads the buffer without a mask even
  /// where only other statements run.
  isl::set reachOf(isl::set Filled) const {
    if (std::ranges::all_of(Keys, &Key::Around))
      return Filled;
    for (const Part &X : Scope->Parts) {
      std::vector<Poly> Positions;
      Positions.reserve(Keys.size());
      for (const Key &K : Keys)
        Positions.push_back(K.Own->Position.at(X.Stmt));
      isl::set Passed = X.Domain.apply(toMap(
          Positions, X.Domain.space(), statementName(M.Statements.size())));
      if (!Passed.is_subset(Filled))
        Filled = simplified(Filled.unite(Passed));
    }
    return Filled;
  }

  /// Returns a slot's subscripts, in the fill and in the reader.
  std::pair<std::vector<Poly>, std::vector<Poly>>
  layOut(Buffer &B, const isl::set &Domain,
         const std::vector<Poly> &Positions) const {
    std::vector<Poly> Written, Read, Placed;
    auto Add = [&](const Poly &InFill, const Poly &InReader,
                   const isl::pw_aff &Extent, bool IsRelative) {
      B.Layout.push_back(
          {static_cast<unsigned>(Written.size()), Extent, IsRelative});
      Written.push_back(InFill);
      Read.push_back(InReader);
      Placed.push_back(IsRelative ? InFill : 0);
    };
    auto Fixed = [&](int64_t N) {
      return isl::pw_aff(toAff(N, M.Context.space()));
    };
    if (const Key &Last = Keys.back(); hasPanels())
      Add(FillLoops.back().Var, Last.Own->Var,
          Fixed(Last.Around->Step / Last.Own->Step), false);
    for (unsigned K = 0; K < Keys.size(); ++K) {
      auto [Own, Around, Offset] = Keys[K];
      bool IsLast = K + 1 == Keys.size();
      // Tiles that start inside a dimension may reach past its end.
      int64_t Slack =
          std::max(FillLoops[K].Step, Around == Own ? 1 : Own->Step) - 1;
      if (IsLast && hasPanels())
        Add(counter(K) - FillLoops[K].first(), Positions[K] - Own->first(),
            Fixed(Own->Step), false);
      else if (Around)
        Add(counter(K) - Around->first(), Positions[K] - Around->first(),
            Fixed(Around->Step + Slack + (IsLast && Slack)), false);
      else
        Add(counter(K), Positions[K], widestSpan(Domain, K).add_constant(Slack),
            true);
    }
    B.Touched = Domain.apply(toMap(Placed, Domain.space(), arrayName(B.Array)));
    return {Written, Read};
  }

  /// The operand as a function of the keys and of the variables outside.
  ExprRef fillValue(const isl::space &Space) const {
    std::map<Symbol, Poly> Values;
    auto Put = [&](const Key &K, const Poly &Position) {
      Values[K.Offset] =
          Position - (K.Offset == K.Own->Var ? K.Own->Anchor.value_or(Poly())
                                             : K.Own->first());
    };
    for (unsigned K = 0; K < Keys.size(); ++K)
      Put(Keys[K], counter(K));
    for (const Key &K : Others)
      Put(K, K.Around ? K.Around->first() : Poly());
    std::vector<Poly> Counters = member().Counters;
    for (Poly &C : Counters)
      C = C.substitute([&](Symbol S) {
        return Values.contains(S) ? Values.at(S) : Poly(S);
      });
    return moveTo(Operand, Counters, Space);
  }

  Node fillNodes(const std::vector<Part> &Parts, unsigned Level,
                 const RegisterTile &T) const {
    Node N{Node::Tile, Parts};
    if (Level + 1 == FillLoops.size()) {
      N.Registers = T;
      return N;
    }
    N.Kind = Node::Repeat;
    N.Loop = FillLoops[Level];
    N.Children.push_back(fillNodes(N.Loop.enter(Parts), Level + 1, T));
    return N;
  }

  Model &M;
  StmtId Reader;
  ExprRef Operand;
  Variables &Vars;
  Node *Scope = nullptr, *Tile = nullptr;
  size_t Member = 0;
  std::vector<std::pair<StmtId, ExprRef>> Readers;
  /// The loops of the branch, and how many of them are outside the scope.
  std::vector<Loop> Loops;
  size_t Outside = 0;
  /// The axes along which the operand varies, and the others.
  std::vector<Key> Keys, Others;
  std::vector<Loop> FillLoops;
};

} // namespace

void stageOperand(Model &M, Node &Branch, StmtId Reader, const ExprRef &Operand,
                  Symbol Scope, Variables &Vars) {
  Packer(M, Branch, Reader, Operand, Scope, Vars).run();
}

} // namespace facet
