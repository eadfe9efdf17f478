// A predicate costs a select for each operation. One that the lanes share is a
// branch instead, round the work of each copy.

#include "emit/Iteration.h"

#include "detect/Operations.h"
#include "emit/Calls.h"
#include "emit/Lockstep.h"
#include "emit/Operations.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// The statements of one iteration.
class Body {
public:
  Body(Points &At, Cells &Registers) : At(At), Registers(Registers) {}

  void emit() {
    Registers.beginIteration();
    Registers.prefetchAhead();
    const RegisterTile &T = At.Tile.Registers;
    if (none_of(seq<unsigned>(T.Body.size()),
                [&](unsigned Member) { return branchOf(Member); }))
      forEachUse(At, [&](unsigned Member, ArrayRef<Point> Group) {
        run({Member, Group});
      });
    else
      emitCopyByCopy();
    Registers.endIteration();
  }

  std::vector<Value *> emitTriggers(const Triggers &Tests) {
    Registers.beginIteration();
    IRBuilder<> &B = At.F.B;
    std::vector<Value *> Fires(At.All.size(), At.widen(B.getFalse()));
    for (auto [Member, M] : enumerate(At.Tile.Registers.Body)) {
      for (auto [P, Any] : zip(At.All, Fires))
        if (Tests.Feeding.contains(Member))
          assign(M, Member, P);
        else if (Tests.Of.contains(Member))
          Any = B.CreateOr(Any, B.CreateFreeze(At.widen(
                                    fires(Tests.Of.at(Member), Member, P))));
      Known.clear();
    }
    return Fires;
  }

  Value *passesAnywhere(const MainTest &Test) {
    Registers.beginIteration();
    for (unsigned Member : Test.Feeding) {
      for (Point P : At.All)
        assign(At.Tile.Registers.Body[Member], Member, P);
      Known.clear();
    }
    IRBuilder<> &B = At.F.B;
    Value *Any = At.widen(B.getFalse());
    for (Point P : At.All) {
      // Another member may run at a point where this one does not.
      Value *Own = At.active(Test.First, P), *Others = B.getFalse();
      for (unsigned Member : seq<unsigned>(At.Tile.Registers.Body.size()))
        if (At.active(Member, P) != Own)
          Others = At.either(Others, At.active(Member, P));
      Value *Passes = valueOf(*Test.Condition, Test.First, P);
      Any = B.CreateOr(
          Any, Own ? B.CreateSelect(At.widen(Own), At.widen(Passes),
                                    At.widen(Others ? Others : B.getTrue()))
                   : At.widen(Passes));
    }
    return B.CreateOrReduce(B.CreateFreeze(Any));
  }

private:
  /// Whether the main test has failed, and rules the node out with it.
  bool isRuledOut(const Expr &E, unsigned Member, Point P) {
    Value *Predicate = At.Failed ? predicateOf(E, Member, P) : nullptr;
    return Predicate && match(Predicate, m_Zero());
  }

  /// What the node comes to once the main test has failed, if that shows.
  Value *withoutWork(const Expr &E, unsigned Member, Point P) {
    if (At.Failed->Copies[Member].contains(&E) || isRuledOut(E, Member, P))
      return Constant::getNullValue(At.F.typeOf(E.Type));
    if (E.Kind == Expr::Op && isa<SelectInst>(At.F.Table.Operations[E.Id]))
      if (auto *Side =
              dyn_cast<ConstantInt>(valueOf(*E.Operands[0], Member, P)))
        return valueOf(*E.Operands[Side->isZero() ? 2 : 1], Member, P);
    return nullptr;
  }

  struct Step {
    unsigned Member;
    ArrayRef<Point> Group;
  };

  void run(Step S) {
    const RegisterTile::Member &M = At.Tile.Registers.Body[S.Member];
    if (At.Length > 1 && Assumed.empty())
      forEachNode({M.Value}, [&](const ExprRef &E) {
        if (((E->Function && !E->IsRare) || E->Steps) &&
            !all_of(S.Group,
                    [&](Point P) { return isRuledOut(*E, S.Member, P); }))
          callTogether(*E, S);
      });
    // Take each step of an accumulation at all points before the next, so that
    // the operands which they share die early.
    for (const Expr *Link : chainOf(M))
      for (Point P : S.Group)
        valueOf(*Link, S.Member, P);
    for (Point P : S.Group)
      assign(M, S.Member, P);
    Known.clear();
  }

  void callTogether(const Expr &Call, Step S) {
    std::vector<CallAt> Calls;
    for (Point P : S.Group)
      Calls.push_back(
          {P, operandsOf(Call, S.Member, P), maskOf(Call, S.Member, P)});
    for (auto [P, V] :
         zip(S.Group, Call.Steps ? runInLockstep(At, Call, S.Member, Calls)
                                 : emitCalls(At, Call, S.Member, Calls)))
      Known[{&Call, P}] = V;
  }

  Value *fires(const Triggers::Test &T, unsigned Member, Point P) {
    const RegisterTile::Member &M = At.Tile.Registers.Body[Member];
    if (!T.Condition)
      return At.differ(valueOf(*M.Value, Member, P),
                       read(*M.Target, Member, P));
    Value *Holds = valueOf(*T.Condition, Member, P);
    return T.Outcome ? Holds : At.F.B.CreateNot(Holds);
  }

  /// The member's gate, if nothing in the tile changes it.
  const Expr *branchOf(unsigned Member) const {
    const RegisterTile &T = At.Tile.Registers;
    ExprRef Gate = sharedGateOf(T, T.Body[Member], At.F.Table);
    bool IsSettled = At.Kind == Version::Full && At.Ungated.empty();
    forEachNode({Gate}, [&](const ExprRef &E) {
      if (E->Kind == Expr::Cell)
        IsSettled &= !At.Shape.Written.contains(familyOf(*E, T.Body[Member])) &&
                     !At.Shape.Uncached.contains(familyOf(*E, T.Body[Member]));
    });
    return IsSettled && Gate && staysBehind(T.Body[Member]) ? Gate.get()
                                                            : nullptr;
  }

  /// Behind a branch, LLVM sees that the gate holds. It then moves out of the
  /// loops what only the gate kept there, though that may raise an exception.
  bool staysBehind(const RegisterTile::Member &M) const {
    SmallPtrSet<const Expr *, 16> Moves, MovesByTest;
    bool Stays = true;
    forEachNode({M.Value}, [&](const ExprRef &E) {
      Instruction *Op =
          E->Kind == Expr::Op ? At.F.Table.Operations[E->Id] : nullptr;
      if ((E->Kind == Expr::Cell && E->Id == M.Target->Id) ||
          any_of(
              E->Subscripts,
              [&](const Poly &P) { return At.isVarying(P.at(M.Counters)); }) ||
          any_of(drop_begin(E->Operands, isa_and_present<SelectInst>(Op)),
                 [&](const ExprRef &X) { return Moves.contains(X.get()); }))
        Moves.insert(E.get());
      else if (E->When || any_of(E->Operands, [&](const ExprRef &X) {
                 return Moves.contains(X.get()) ||
                        MovesByTest.contains(X.get());
               }))
        MovesByTest.insert(E.get());
      Stays &= !Op || !MovesByTest.contains(E.get()) || !mayRaise(*Op);
    });
    return Stays;
  }

  void emitCopyByCopy() {
    Value *Test = nullptr;
    std::vector<Step> Behind;
    size_t Vectors = At.All.back().Vector + 1;
    for (size_t First = 0; First < At.All.size(); First += Vectors)
      for (unsigned Member : seq<unsigned>(At.Tile.Registers.Body.size())) {
        Step S{Member, ArrayRef(At.All).slice(First, Vectors)};
        const Expr *Gate = branchOf(Member);
        Value *Own = Gate ? valueOf(*Gate, Member, S.Group[0]) : nullptr;
        if (Own != Test)
          runBehind(std::exchange(Test, Own), std::exchange(Behind, {}));
        Behind.push_back(S);
      }
    runBehind(Test, Behind);
  }

  void runBehind(Value *Test, ArrayRef<Step> Steps) {
    Known.clear();
    if (!Test) {
      for (Step S : Steps)
        run(S);
      return;
    }
    // What other copies need too is loaded before the branch.
    for (Step S : Steps) {
      const RegisterTile::Member &M = At.Tile.Registers.Body[S.Member];
      for (const ExprRef &E :
           Statement{.Target = M.Target, .Value = M.Value}.reads())
        for (Point P : S.Group)
          if (Registers.holds(*E, S.Member) && !isOwnScalar(*E, M))
            Registers.read(*E, S.Member, P, nullptr);
    }
    Registers.when(Test, [&] {
      for (Step S : Steps) {
        Body Inside(At, Registers);
        Inside.assume(*branchOf(S.Member));
        Inside.run(S);
      }
    });
  }

  bool isOwnScalar(const Expr &Cell, const RegisterTile::Member &M) const {
    auto Has = [&](Symbol::Kinds Offset) {
      return any_of(Cell.Subscripts, [&](const Poly &P) {
        return P.at(M.Counters).has(Offset);
      });
    };
    return Has(Symbol::Copy) && !Has(Symbol::Lane) &&
           !At.Shape.Written.contains(familyOf(Cell, M));
  }

  void assume(const Expr &Condition) {
    Assumed.insert(&Condition);
    if (Condition.Kind == Expr::Op &&
        match(At.F.Table.Operations[Condition.Id], m_LogicalAnd()))
      for (unsigned Side : {0, 1})
        assume(*Condition.Operands[Side]);
  }

  static std::vector<const Expr *> chainOf(const RegisterTile::Member &M) {
    std::vector<const Expr *> Chain;
    SmallPtrSet<const Expr *, 16> Depends;
    forEachNode({M.Value}, [&](const ExprRef &E) {
      if (E->Kind == Expr::Cell && E->Id == M.Target->Id &&
          E->Operands.empty() && E->Subscripts == M.Target->Subscripts) {
        Depends.insert(E.get());
      } else if (any_of(E->Operands, [&](const ExprRef &X) {
                   return Depends.contains(X.get());
                 })) {
        Depends.insert(E.get());
        if (E->Class >= OpClass::Add)
          Chain.push_back(E.get());
      }
    });
    return Chain;
  }

  Value *predicateOf(const Expr &E, unsigned Member, Point P) {
    return E.When && !Assumed.contains(E.When.get()) && !At.Ungated.contains(&E)
               ? valueOf(*E.When, Member, P)
               : nullptr;
  }

  Value *maskOf(const Expr &E, unsigned Member, Point P) {
    return At.both(At.active(Member, P), predicateOf(E, Member, P));
  }

  std::vector<Value *> operandsOf(const Expr &E, unsigned Member, Point P) {
    std::vector<Value *> Operands;
    Operands.reserve(E.Operands.size());
    for (const ExprRef &Operand : E.Operands)
      if (!Operand->IsNominal)
        Operands.push_back(valueOf(*Operand, Member, P));
    return Operands;
  }

  void assign(const RegisterTile::Member &M, unsigned Member, Point P) {
    if (M.Target->IsNominal || (!Registers.holds(*M.Target, Member) &&
                                isRuledOut(*M.Target, Member, P)))
      return;
    Value *Content = valueOf(*M.Value, Member, P);
    const Expr &Target = *M.Target;
    if (Registers.holds(Target, Member)) {
      if (At.Shape.UnreadTargets.contains(&Target))
        return Registers.writeWhere(maskOf(Target, Member, P), Target, Member,
                                    P, Content);
      if (Target.When)
        Content = At.select(predicateOf(Target, Member, P), Content,
                            Registers.read(Target, Member, P, nullptr));
      return Registers.write(Target, Member, P, Content);
    }
    store(At, locate(At, Target, Member, P, operandsOf(Target, Member, P)),
          Content, maskOf(Target, Member, P));
  }

  Value *read(const Expr &E, unsigned Member, Point P) {
    if (Registers.holds(E, Member))
      return Registers.read(E, Member, P, predicateOf(E, Member, P));
    Location From = locate(At, E, Member, P, operandsOf(E, Member, P));
    Value *Mask = maskOf(E, Member, P);
    if (any_of(At.Shape.Written, [&](const Family &Stored) {
          return std::get<0>(Stored) == E.Id;
        }))
      return load(At, From, Mask);
    std::vector<Value *> Key = From.Atoms;
    Key.push_back(Mask);
    Value *&Loaded = Unwritten[{E.Id, E.Type, From.Offset, Key}];
    return Loaded ? Loaded : Loaded = load(At, From, Mask);
  }

  Value *index(const Expr &E, unsigned Member, Point P) {
    bool IsPointer = E.Type.Kind == ValueType::Pointer;
    Value *Number =
        At.index(At.place(E.Subscripts[0], Member, P),
                 At.F.B.getIntNTy(E.Type.Bits), operandsOf(E, Member, P));
    return IsPointer ? At.builderFor(Number).CreatePtrAdd(
                           At.F.Table.Inputs[E.Id], Number)
                     : Number;
  }

  Value *valueOf(const Expr &E, unsigned Member, Point P) {
    if (Assumed.contains(&E))
      return At.F.B.getTrue();
    if (E.Kind == Expr::Input)
      return At.F.Table.Inputs[E.Id];
    if (auto It = Known.find({&E, P}); It != Known.end())
      return It->second;
    Value *V = At.Failed ? withoutWork(E, Member, P) : nullptr;
    if (V)
      return Known[{&E, P}] = V;
    if (E.Kind == Expr::Cell) {
      V = read(E, Member, P);
    } else if (E.Kind == Expr::Index) {
      V = index(E, Member, P);
    } else if (isa<SelectInst>(At.F.Table.Operations[E.Id]) &&
               At.Ungated.contains(&E)) {
      V = valueOf(*E.Operands[1], Member, P);
    } else if (isa<SelectInst>(At.F.Table.Operations[E.Id]) &&
               Assumed.contains(E.Operands[0].get())) {
      // What does not vary would be computed with outside the branch.
      V = valueOf(*E.Operands[1], Member, P);
      if (!At.isVarying(V))
        V = Body(At, Registers).valueOf(E, Member, P);
    } else {
      std::vector<Value *> Operands = operandsOf(E, Member, P);
      // What may be moved out of the branch, or may trap, keeps its predicate.
      bool Stays = E.Class < OpClass::Divide &&
                   any_of(Operands, [&](Value *X) { return At.isVarying(X); });
      V = emitOperation(At, E, Member, P, Operands,
                        Stays || Assumed.empty()
                            ? maskOf(E, Member, P)
                            : Body(At, Registers).maskOf(E, Member, P));
    }
    return Known[{&E, P}] = V;
  }

  Points &At;
  Cells &Registers;
  SmallPtrSet<const Expr *, 4> Assumed;
  std::map<std::pair<const Expr *, Point>, Value *> Known;
  std::map<std::tuple<ArrayId, ValueType, Poly, std::vector<Value *>>, Value *>
      Unwritten;
};

} // namespace

ExprRef sharedGateOf(const RegisterTile &T, const RegisterTile::Member &M,
                     const SideTable &Table) {
  ExprRef Gate = M.Target->When;
  if (const Expr &Root = *M.Value; !Gate && Root.Kind == Expr::Op &&
                                   isa<SelectInst>(Table.Operations[Root.Id]) &&
                                   isSameCell(*Root.Operands[2], *M.Target))
    Gate = Root.Operands[0];
  bool IsShared = Gate && T.VectorLength > 1 && !T.IsWavefront &&
                  !Statement{.Target = M.Target, .Value = M.Value}.hasEffects();
  return IsShared && !variesByLane(Gate, M) ? Gate : nullptr;
}

void emitIteration(Points &At, Cells &Registers) { Body(At, Registers).emit(); }

std::vector<Value *> emitTriggers(Points &At, Cells &Registers,
                                  const Triggers &Tests) {
  return Body(At, Registers).emitTriggers(Tests);
}

Value *passesAnywhere(Points &At, Cells &Registers, const MainTest &Test) {
  return Body(At, Registers).passesAnywhere(Test);
}

} // namespace facet
