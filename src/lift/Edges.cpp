// What the model knows of predicates that test the edges of a grid:
//
//   v = a[x - 1] when x != 0   =>   the load touches a[0], a[1], ... only;
//                                   the test is true where x - 1 >= 0
//
// The first keeps the guard from finding rows and arrays to overlap. With the
// second, splitBorders drops the test from the interior.

#include "lift/Edges.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

Expr::Meanings logicOf(Value *V, Value *&A, Value *&B) {
  return match(V, m_And(m_Value(A), m_Value(B)))  ? Expr::And
         : match(V, m_Or(m_Value(A), m_Value(B))) ? Expr::Or
         : match(V, m_Not(m_Value(A)))            ? Expr::Not
         : match(V, m_Freeze(m_Value(A)))         ? Expr::Same
                                                  : Expr::Unknown;
}

/// Simple sets that hold all iterations of a block in which conditions have
/// some value.
class Hulls {
public:
  Hulls(Domains::Block &Block, Symbolic &Values)
      : Block(Block), Values(Values) {}

  /// Nothing if no test of an edge has a say.
  std::optional<isl::set> of(Value *Condition, bool Truth) {
    if (auto It = Known.find({Condition, Truth}); It != Known.end())
      return It->second;
    Bound Where = find(Condition, Truth);
    return Known.emplace(std::pair(Condition, Truth), Where).first->second;
  }

private:
  using Bound = std::optional<isl::set>;

  static isl::set few(const isl::set &Pieces) {
    constexpr unsigned MostPieces = 4;
    isl::set Joined = Pieces.n_basic_set() > 1 ? simplified(Pieces) : Pieces;
    return Joined.n_basic_set() > MostPieces ? hullOf(Joined) : Joined;
  }

  static Bound both(const Bound &One, const Bound &Other) {
    return One && Other ? few(One->intersect(*Other)) : One ? One : Other;
  }

  static Bound either(const Bound &One, const Bound &Other) {
    return One && Other ? few(One->unite(*Other)) : Bound();
  }

  Bound find(Value *Condition, bool Truth) {
    const isl::set &All = Block.Iterations;
    Value *A = nullptr, *B = nullptr, *Test = nullptr;
    if (match(Condition, m_SpecificInt(!Truth)))
      return isl::set::empty(All.space());
    if (Expr::Meanings Logic = logicOf(Condition, A, B); Logic != Expr::Unknown)
      return Logic >= Expr::Not ? of(A, Truth == (Logic == Expr::Same))
             : Truth == (Logic == Expr::And)
                 ? both(of(A, Truth), of(B, Truth))
                 : either(of(A, Truth), of(B, Truth));
    if (match(Condition, m_Select(m_Value(Test), m_Value(A), m_Value(B))))
      return either(both(of(Test, true), of(A, Truth)),
                    both(of(Test, false), of(B, Truth)));
    if (!Values.edgeCounterOf(Condition))
      return std::nullopt;
    Values.addNeedsOf(Condition, Block.Needs);
    isl::set True = Values.setOf(Condition, All.space());
    return few(Truth ? All.intersect(True) : without(All, True));
  }

  Domains::Block &Block;
  Symbolic &Values;
  std::map<std::pair<Value *, bool>, Bound> Known;
};

} // namespace

void findEdges(Lifter &L) {
  for (Domains::Block &B : L.Blocks.Blocks) {
    Hulls Known(B, L.Values);
    for (Instruction &I : *B.Source)
      if (Value *Runs = isa<LoadInst>(I) ? L.When.lookup(&I) : nullptr;
          auto Where =
              Runs && L.C.MayReshape ? Known.of(Runs, true) : std::nullopt) {
        L.WithinEdges.try_emplace(
            &I,
            Domains::Block{B.Source, B.Iterations.intersect(hullOf(*Where))});
        L.Table.AtEdges.insert(B.Source);
      }
  }
  for (bool Truth : {false, true})
    if (!L.WithinEdges.empty())
      L.M.Truths.push_back(
          std::make_shared<Expr>(Expr{.Type = {ValueType::Integer, 1},
                                      .Id = L.Table.input(ConstantInt::getBool(
                                          L.C.function().getContext(), Truth)),
                                      .IsConstant = true}));
}

void describeTest(Expr &E, Instruction &I, Domains::Block &B, Lifter &L) {
  if (!L.Table.AtEdges.contains(B.Source) || !I.getType()->isIntegerTy(1))
    return;
  Value *X = nullptr, *Y = nullptr;
  E.Meaning = logicOf(&I, X, Y);
  if (!L.Values.edgeCounterOf(&I))
    return;
  L.Values.addNeedsOf(&I, B.Needs);
  isl::set All = hullOf(B.Iterations), True = L.Values.setOf(&I, All.space());
  for (Expr::Meanings Side : {Expr::Inside, Expr::Outside}) {
    isl::set Where = simplified(Side == Expr::Inside ? All.intersect(True)
                                                     : without(All, True));
    if (Where.n_basic_set() == 1 && !Where.involves_locals()) {
      E.Meaning = Side;
      E.Subscripts = constraintsOf(hullOf(Where.gist(All)));
      return;
    }
  }
}

} // namespace facet
