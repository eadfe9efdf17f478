// Two cells of one family with different subscripts are different memory: the
// guard has checked the array's shape, and the legality check that lanes share
// no cell that is written. Families that might overlap are left uncached.
// In a wavefront, reads of another lane's row are shifted onto the stores'
// rows.

#include "emit/Cells.h"

#include "detect/Operations.h"
#include "emit/Barriers.h"
#include "emit/Prefetch.h"
#include "emit/Transposed.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether a packed buffer has whole panels, and arithmetic on reals fills
/// them.
bool isPaddedWithNaN(const Model &M, ArrayId Packed) {
  const Statement &Fill = *find_if(
      M.Statements, [&](const Statement &S) { return S.Target->Id == Packed; });
  bool IsPadded = Fill.Target->Subscripts.size() > Fill.depth();
  forEachNode({Fill.Value}, [&](const ExprRef &E) {
    IsPadded &= E->Type.Kind == ValueType::Float && E->Class < OpClass::Call &&
                (E->Class != OpClass::Simple || E->Operands.size() < 2);
  });
  return IsPadded;
}

bool mayRaise(const RegisterTile &T, const SideTable &Table) {
  bool Raises = false;
  for (const RegisterTile::Member &M : T.Body)
    forEachNode({M.Value}, [&](const ExprRef &E) {
      Raises |=
          E->Kind == Expr::Op && facet::mayRaise(*Table.Operations[E->Id]);
    });
  return Raises;
}

} // namespace

void forEachUse(const Points &At,
                function_ref<void(unsigned, ArrayRef<Point>)> Visit) {
  const RegisterTile &T = At.Tile.Registers;
  // Copy by copy, what the statements share dies early.
  size_t Together = T.AreCopiesIndependent && (T.Body.size() == 1)
                        ? At.All.size()
                        : At.All.back().Vector + 1;
  for (size_t First = 0; First < At.All.size(); First += Together)
    for (unsigned Member = 0; Member < T.Body.size(); ++Member)
      Visit(Member, ArrayRef(At.All).slice(First, Together));
}

Cells::Cells(Points &At, Value *First, Value *Last)
    : At(At), Passing(At, First, Last) {
  forEachUse(At, [&](unsigned Member, ArrayRef<Point> Group) {
    const RegisterTile::Member &M = At.Tile.Registers.Body[Member];
    for (const ExprRef &E :
         Statement{.Target = M.Target, .Value = M.Value}.reads())
      if (holds(*E, Member) && !Passing.holds(*E, Member))
        for (Point P : Group)
          note(*E, Member, {P.Copy, P.Vector, -shiftOf(*E, Member)}, false);
    if (holds(*M.Target, Member) && !Passing.holds(*M.Target, Member))
      for (Point P : Group)
        note(*M.Target, Member, P, true);
  });
  At.SparesRepeatOthers = At.Kind == Version::Masked && sparesRepeatOthers();
  unsigned Sums = count_if(Order, [](const Cell *C) {
    return C->Where.IsHoisted && C->Where.IsWide && !C->Writers.empty();
  });
  if (2 * Sums >= At.F.Hw.VectorRegisters && !At.Tile.Registers.Loops.empty())
    vacateVectorRegisters(At.Before, At.F.Hw);
  if (At.Kind == Version::Full) {
    findCarried(First);
    findBlocks(false);
    findBlocks(true);
    findOverlapping();
  }
  for (Cell *C : Order) {
    if (!C->Where.IsHoisted)
      continue;
    if (C->NeedsLoad && !C->Current)
      fetch(*C);
    if (!C->Writers.empty()) {
      addCarrier(*C, C->Current);
      if (C->NeedsLoad)
        prefetchNextCopies(At, C->Where, C->Writers[0].first);
    }
    if (At.Shape.UnreadTargets.contains(C->Where.Access)) {
      Value *Nowhere = At.widen(At.F.B.getFalse());
      C->Stored =
          At.F.Variables.emplace_back(At.F.stackSlot(Nowhere->getType()));
      At.Before.CreateStore(Nowhere, C->Stored);
      At.Before.CreateStore(
          Constant::getNullValue(C->Carrier->getAllocatedType()), C->Carrier);
    }
    // In a register it would crowd out what a loop with branches needs.
    if (C->IsStoredConditionally && C->Current)
      C->Original = At.F.park(At.Before, At.widen(C->Current));
  }
}

bool Cells::isPacked(const Cell &C) const {
  return At.F.P.M.Arrays[C.Where.Access->Id].Kind == Array::Packed;
}

/// Not so in a triangle, or where neighbours share a cell: a spare point there
/// gets real data that the source never brings together.
bool Cells::sparesRepeatOthers() const {
  if (!At.hasSteadyMasks() ||
      any_of(At.Shape.Active[0].Cases[0], [](const Poly &P) {
        return P.has(Symbol{Symbol::Lane}) && P.has(Symbol{Symbol::Copy});
      }))
    return false;
  for (const auto &[Name, C] : Table) {
    auto [Member, First] = C.Readers.empty() ? C.Writers[0] : C.Readers[0];
    auto Moves = [&](Point To) {
      return keyOf(*C.Where.Access, Member, To) !=
             keyOf(*C.Where.Access, Member, {});
    };
    bool OfCopy = Moves({.Copy = 1}), OfVector = Moves({.Vector = 1});
    if (C.Where.IsWide && isPacked(C) &&
        (OfCopy || !isPaddedWithNaN(At.F.P.M, C.Where.Access->Id)))
      return false;
    for (auto [Other, P] : concat<const Use>(C.Readers, C.Writers))
      if ((OfCopy && P.Copy != First.Copy) ||
          (OfVector && P.Vector != First.Vector))
        return false;
  }
  return true;
}

void Cells::addCarrier(Cell &C, Value *Initial) {
  Type *T = At.F.typeOf(C.Where.Access->Type);
  C.Carrier =
      At.F.stackSlot(At.Length > 1 ? FixedVectorType::get(T, At.Length) : T);
  At.F.Variables.push_back(C.Carrier);
  if (Initial)
    At.Before.CreateStore(At.widen(Initial), C.Carrier);
}

/// A recurrence starts each iteration from cells that the last one has had.
void Cells::findCarried(Value *First) {
  const RegisterTile &T = At.Tile.Registers;
  if (T.Loops.size() != 1 ||
      (T.Lanes && T.Lanes->Position == T.Loops[0].Position))
    return;
  const Loop &L = T.Loops[0];
  for (auto &[Name, C] : Table) {
    if (!C.NeedsLoad || C.Where.IsHoisted ||
        !At.Shape.Written.contains(
            familyOf(*C.Where.Access, T.Body[C.Readers[0].first])))
      continue;
    Key Next = Name;
    for (Poly &Subscript : std::get<2>(Next))
      Subscript = Subscript.substitute(L.Var, Poly(L.Var) + strideOf(L));
    auto It = Table.find(Next);
    if (It == Table.end() || C.IsStoredConditionally)
      continue;
    Location Start = C.Where;
    Start.Offset = Start.Offset.substitute(L.Var, At.F.name(First));
    Start.IsHoisted = true;
    addCarrier(C, load(At, Start, nullptr));
    C.Becomes = &It->second;
    C.NeedsLoad = false;
  }
}

int Cells::shiftOf(const Expr &Access, unsigned Member) const {
  auto It = At.Shape.LaneShifts.find({Member, &Access});
  return At.Kind == Version::Full && It != At.Shape.LaneShifts.end()
             ? It->second
             : 0;
}

/// Takes each lane from its neighbour, or from memory beyond the tile's edge.
Value *Cells::readShifted(const Expr &Access, unsigned Member, Point P,
                          int Shift, Value *Mask) {
  int Length = At.Length, Vectors = At.All.back().Vector + 1;
  int Start = P.Vector * Length + Shift,
      Lower = divideFloorSigned(Start, Length);
  Value *Halves[2];
  for (int Half : {0, 1}) {
    int Vector = Lower + Half;
    if (Vector >= 0 && Vector < Vectors) {
      Halves[Half] = At.widen(
          read(Access, Member, {P.Copy, unsigned(Vector), -Shift}, nullptr));
      continue;
    }
    Halves[Half] = PoisonValue::get(
        FixedVectorType::get(At.F.typeOf(Access.Type), Length));
    for (int N = 0; N < Length; ++N)
      if (divideFloorSigned(Start + N, Length) == Vector)
        Halves[Half] = At.F.B.CreateInsertElement(
            Halves[Half], loadLane(At, locate(At, Access, Member, P), N, Mask),
            Start + N - Vector * Length);
  }
  return At.F.B.CreateShuffleVector(
      Halves[0], Halves[1],
      createSequentialMask(Start - Lower * Length, Length, 0));
}

bool Cells::holds(const Expr &Access, unsigned Member) const {
  if (At.F.P.InRegisters.contains(Access.Id) || Passing.holds(Access, Member))
    return true;
  // Conditional reads are held only at full width, and must see every store.
  if (At.Kind != Version::Full &&
      !(At.Shape.LaneShifts.empty() && At.Shape.Slides.empty()))
    return false;
  return (Access.isPlainCell() || At.Shape.HeldTargets.contains(&Access) ||
          (At.Shape.UnreadTargets.contains(&Access) &&
           At.Kind != Version::Scalar) ||
          At.Shape.LaneShifts.contains({Member, &Access})) &&
         (At.Shape.Uncached.empty() ||
          !At.Shape.Uncached.contains(
              familyOf(Access, At.Tile.Registers.Body[Member])));
}

Cells::Key Cells::keyOf(const Expr &Access, unsigned Member, Point P) const {
  std::vector<Poly> Subscripts;
  Subscripts.reserve(Access.Subscripts.size());
  for (const Poly &Subscript : Access.Subscripts)
    Subscripts.push_back(At.place(Subscript, Member, P));
  return {Access.Id, Access.Type, std::move(Subscripts)};
}

void Cells::note(const Expr &Access, unsigned Member, Point P, bool IsWrite) {
  auto [It, IsNew] = Table.try_emplace(keyOf(Access, Member, P));
  Cell &C = It->second;
  if (IsNew) {
    C.IsFleeting = At.F.P.InRegisters.contains(Access.Id);
    C.Where = C.IsFleeting ? Location{&Access} : locate(At, Access, Member, P);
    C.Where.IsHoisted = !C.IsFleeting && At.Kind != Version::Scalar &&
                        !At.isVarying(C.Where.Offset);
    Order.push_back(&C);
  }
  C.IsReadFirst |= !IsWrite && C.Writers.empty();
  if (!IsWrite && !C.IsFleeting)
    C.NeedsLoad |= C.Writers.empty() || At.Kind != Version::Full;
  C.IsStoredConditionally |= IsWrite && Access.When && !C.IsFleeting;
  (IsWrite ? C.Writers : C.Readers).emplace_back(Member, P);
  // This stretch of the loop may not be the one in which the point stores.
  if (IsWrite && C.Where.IsHoisted && At.Kind == Version::Masked &&
      !At.hasSteadyMasks() && !At.Shape.UnreadTargets.contains(&Access)) {
    C.NeedsLoad = true;
    C.Readers.emplace_back(Member, P);
  }
}

Cells::Rows Cells::rowsOf(function_ref<bool(const Cell &)> IsWanted) const {
  Rows All;
  for (Cell *C : Order)
    if (!C->IsFleeting && IsWanted(*C)) {
      int64_t Fixed = C->Where.Offset.constant();
      All[{C->Where.Access->Id, C->Where.Access->Type, C->Where.Offset - Fixed}]
         [Fixed] = C;
    }
  return All;
}

void Cells::findBlocks(bool ForStores) {
  Rows All = rowsOf([&](const Cell &C) {
    return (ForStores ? !C.Writers.empty() && !C.IsStoredConditionally
                      : C.NeedsLoad) &&
           blockLength(At, C.Where, ~0U) > 1;
  });
  for (auto &Row : make_second_range(All)) {
    for (auto It = Row.begin(); It != Row.end();) {
      const Location &First = It->second->Where;
      std::vector<Cell *> Run;
      for (auto Next = It;
           Next != Row.end() &&
           Next->first == It->first + std::ssize(Run) * bytesOf(First);
           ++Next)
        Run.push_back(Next->second);
      Run.resize(blockLength(At, First, Run.size()));
      std::advance(It, Run.size());
      if (Run.size() > 1)
        for (Cell *Member : Run)
          (ForStores ? Member->StoredWith : Member->LoadedWith) = Run;
    }
  }
}

/// A load of 512 bits nearly always spans two lines, and then takes twice as
/// long. One shuffle makes any vector that lies between two others of its row.
void Cells::findOverlapping() {
  constexpr unsigned NarrowestShuffled = 4;
  Rows All = rowsOf([&](const Cell &C) {
    return C.NeedsLoad && C.Writers.empty() && !C.Where.IsHoisted &&
           bytesOf(C.Where) >= NarrowestShuffled &&
           C.Where.Access->Type.bytes() * At.Length == CacheLine &&
           C.Where.Offset.constant() % bytesOf(C.Where) == 0 &&
           isContiguous(At, C.Where);
  });
  for (auto &Row : make_second_range(All))
    for (auto Left = Row.begin(); Left != Row.end();) {
      auto Right = std::prev(Row.upper_bound(Left->first + CacheLine));
      for (auto It = std::next(Left); Right != Left && It != Right; ++It) {
        It->second->Left = Left->second;
        It->second->Right = Right->second;
      }
      Left = Right == Left ? std::next(Left) : Right;
    }
}

Value *Cells::shuffled(const Cell &C) {
  for (Cell *Side : {C.Left, C.Right})
    if (!Side->Current)
      fetch(*Side);
  auto LanesPast = [&](const Cell *Side) -> int {
    return (C.Where.Offset - Side->Where.Offset).constant() /
           int64_t(bytesOf(C.Where));
  };
  SmallVector<int> Picks;
  for (int N = 0, Length = At.Length; N < Length; ++N)
    Picks.push_back(LanesPast(C.Left) + N < Length
                        ? LanesPast(C.Left) + N
                        : Length + LanesPast(C.Right) + N);
  return At.F.B.CreateShuffleVector(C.Left->Current, C.Right->Current, Picks);
}

Value *Cells::maskOf(const Cell &C, const std::vector<Use> &Uses) {
  if (isPacked(C) && At.Kind != Version::Scalar)
    return nullptr;
  Value *Mask = At.F.B.getFalse();
  for (auto [Member, P] : Uses)
    Mask = At.either(Mask, C.Where.IsHoisted ? At.reached(Member, P)
                                             : At.active(Member, P));
  return Mask;
}

/// An inactive copy may repeat the loads of an active one, and needs no test in
/// the loops. The tile runs only if there is one.
Value *Cells::nearestActiveCopy(unsigned Copy) {
  auto IsActive = [&](unsigned C) {
    Value *Mask = At.F.B.getFalse();
    for (Point P : At.All)
      if (P.Copy == C)
        Mask = At.either(Mask, At.active(0, P));
    return At.any(Mask);
  };
  Value *First = nullptr;
  for (unsigned C = At.All.back().Copy + 1; C-- > 0;)
    First = At.select(IsActive(C), At.F.B.getInt64(C), First);
  return At.select(IsActive(Copy), At.F.B.getInt64(Copy), First);
}

void Cells::fetch(Cell &C) {
  if (C.Left) {
    C.Current = shuffled(C);
    return;
  }
  if (!C.LoadedWith.empty()) {
    for (auto [Member, V] :
         zip(C.LoadedWith,
             loadBlock(At, C.LoadedWith[0]->Where, C.LoadedWith.size())))
      Member->Current = V;
    return;
  }
  Value *Mask = maskOf(C, C.Readers);
  // LLVM may compare what is loaded before the loops even if no point runs, and
  // a NaN would then raise an exception.
  if (Mask && C.Where.IsHoisted && !C.Where.IsWide && !At.hasSteadyMasks() &&
      C.Writers.empty() && C.Where.Access->Type.Kind == ValueType::Float) {
    Value *Loaded = load(At, C.Where, Mask);
    C.Current =
        At.select(At.any(Mask), Loaded, ConstantFP::get(Loaded->getType(), 1));
    return;
  }
  auto [Member, First] = C.Readers[0];
  // A packed buffer may be read anywhere, but holds old data for spare copies.
  bool MayBeSpare = Mask || (isPacked(C) && At.Kind == Version::Masked);
  if (!MayBeSpare || C.Where.IsWide || !At.hasSteadyMasks() ||
      !C.Writers.empty() ||
      At.Shape.Written.contains(
          familyOf(*C.Where.Access, At.Tile.Registers.Body[Member]))) {
    C.Current = load(At, C.Where, Mask);
    return;
  }
  Location Safe = C.Where;
  Poly PerCopy = locate(At, *Safe.Access, Member, {1, 0}).Offset -
                 locate(At, *Safe.Access, Member, {0, 0}).Offset;
  if (!PerCopy.isZero()) {
    // Copies that share the cell would each need a stand-in of their own.
    if (any_of(C.Readers, [&](Use U) { return U.second.Copy != First.Copy; })) {
      C.Current = load(At, C.Where, Mask);
      return;
    }
    Safe.Offset += PerCopy * (Poly(Symbol{Symbol::Atom, 0}) - First.Copy);
    Safe.Atoms = {nearestActiveCopy(First.Copy)};
  }
  C.Current = load(At, Safe, nullptr);
}

Value *Cells::read(const Expr &Access, unsigned Member, Point P, Value *When) {
  if (Passing.holds(Access, Member))
    return Passing.cell(Access, Member, P);
  if (int Shift = shiftOf(Access, Member); Shift && !P.Shift)
    return readShifted(Access, Member, P, Shift, When);
  Cell &C = Table.at(keyOf(Access, Member, P));
  if (!C.Current && C.NeedsLoad)
    fetch(C);
  C.Unread = nullptr;
  // A temporary that nothing has set is read only by points that do not run.
  return C.Current ? C.Current
                   : Constant::getNullValue(At.F.typeOf(Access.Type));
}

void Cells::write(const Expr &Access, unsigned Member, Point P,
                  Value *Content) {
  if (Passing.holds(Access, Member)) {
    Passing.cell(Access, Member, P) = At.widen(Content);
    // The next lane may overwrite it unread.
    return keepComputed(Content);
  }
  Cell &C = Table.at(keyOf(Access, Member, P));
  if (!C.Current && C.NeedsLoad)
    fetch(C);
  keepComputed(std::exchange(C.Unread, C.IsFleeting ? nullptr : Content));
  // Lanes that stay inactive throughout are never stored, so they may hold
  // junk.
  bool OwnsCell =
      At.hasSteadyMasks() && all_of(concat<Use>(C.Readers, C.Writers),
                                    [&](Use U) { return U.second == P; });
  C.Current =
      OwnsCell ? Content : At.select(At.active(Member, P), Content, C.Current);
}

void Cells::writeWhere(Value *Mask, const Expr &Access, unsigned Member,
                       Point P, Value *Content) {
  Cell &C = Table.at(keyOf(Access, Member, P));
  IRBuilder<> &B = At.F.B;
  if (!Mask)
    keepComputed(Content);
  C.Current = At.select(Mask, Content, C.Current);
  B.CreateStore(B.CreateOr(B.CreateLoad(C.Stored->getAllocatedType(), C.Stored),
                           At.widen(Mask ? Mask : B.getTrue())),
                C.Stored);
}

/// LLVM would drop the work on a value that is overwritten in a register, and
/// with it the exceptions that it raises.
void Cells::keepComputed(Value *Overwritten) {
  if (Overwritten && mayRaise(At.Tile.Registers, At.F.Table))
    At.F.B.CreateLifetimeEnd(At.F.park(At.F.B, Overwritten));
}

void Cells::prefetchAhead() {
  std::vector<const Location *> Moving;
  for (const Cell *C : Order)
    if (!C->IsFleeting && !C->Where.IsHoisted)
      Moving.push_back(&C->Where);
  prefetch(At, Moving);
}

void Cells::beginIteration() {
  Passing.beginIteration();
  for (Cell *C : Order)
    if (C->Carrier)
      C->Current =
          At.F.B.CreateLoad(C->Carrier->getAllocatedType(), C->Carrier);
}

Value *Cells::hasChanged(const Cell &C, Value *Mask) {
  if (!C.Original)
    return Mask;
  return At.both(Mask, At.differ(At.F.unpark(C.Original), C.Current));
}

/// Usually all lanes have changed, and a mask is slow on some machines.
void Cells::storeChanged(const Cell &C, Value *Mask) {
  Mask = hasChanged(C, Mask);
  auto Store = [&](Value *Where) {
    At.forgetting([&] { store(At, C.Where, C.Current, Where); });
  };
  if (Mask && Mask->getType()->isVectorTy() && At.Kind == Version::Full)
    At.F.ifThen(
        At.F.B.CreateAndReduce(Mask), [&] { Store(nullptr); },
        [&] { Store(Mask); });
  else
    Store(Mask);
}

void Cells::flush(bool Hoisted) {
  DenseMap<Cell *, AllocaInst *> Final;
  for (Cell *C : Order)
    if (Hoisted && C->Original)
      Final[C] = At.F.park(At.F.B, At.widen(C->Current));
  for (Cell *C : Order) {
    if (C->Writers.empty() || C->IsFleeting || C->Where.IsHoisted != Hoisted)
      continue;
    if (AllocaInst *Slot = Final.lookup(C))
      C->Current = At.F.unpark(Slot);
    if (C->Stored) {
      storeChanged(*C,
                   At.F.B.CreateLoad(C->Stored->getAllocatedType(), C->Stored));
    } else if (C->StoredWith.empty()) {
      Value *Mask = maskOf(*C, C->Writers);
      if (C->IsStoredConditionally)
        storeChanged(*C, Mask);
      else
        store(At, C->Where, C->Current, Mask);
    } else if (C == C->StoredWith[0]) {
      std::vector<Value *> Contents;
      Contents.reserve(C->StoredWith.size());
      for (Cell *Member : C->StoredWith)
        Contents.push_back(Member->Current);
      storeBlock(At, C->Where, Contents);
    }
  }
}

void Cells::endIteration() {
  for (Cell *C : Order) {
    if (C->Where.IsHoisted && !C->IsReadFirst &&
        !At.Tile.Registers.Loops.empty())
      keepComputed(C->Unread);
    if (C->Becomes && !C->Becomes->Current)
      fetch(*C->Becomes);
    if (C->Carrier)
      At.F.B.CreateStore(At.widen((C->Becomes ? C->Becomes : C)->Current),
                         C->Carrier);
  }
  flush(false);
  Passing.endIteration();
}

void Cells::when(Value *Test, function_ref<void()> Then) {
  IRBuilder<> &B = At.F.B;
  HasBranches = true;
  auto Before = to_vector(map_range(Order, [&](Cell *C) {
    return C->Writers.empty() ? C->Current : At.widen(C->Current);
  }));
  BasicBlock *Testing = B.GetInsertBlock(), *Taken = At.F.newBlock(),
             *Join = At.F.newBlock();
  B.CreateCondBr(Test, Taken, Join,
                 MDBuilder(B.getContext()).createLikelyBranchWeights());
  B.SetInsertPoint(Taken);
  At.forgetting([&] {
    Then();
    for (Cell *C : Order)
      C->Current = C->Writers.empty() ? nullptr : At.widen(C->Current);
  });
  Taken = B.GetInsertBlock();
  B.CreateBr(Join);
  B.SetInsertPoint(Join);
  for (auto [C, Was] : zip(Order, Before)) {
    Value *New = std::exchange(C->Current, Was);
    if (!New || New == C->Current)
      continue;
    PHINode *Either = B.CreatePHI(New->getType(), 2);
    Either->addIncoming(New, Taken);
    Either->addIncoming(C->Current ? C->Current
                                   : Constant::getNullValue(New->getType()),
                        Testing);
    C->Current = Either;
    C->Unread = C->Unread ? Either : nullptr;
  }
}

bool Cells::storesOnlyAtEnd() const {
  for (auto [Member, M] : enumerate(At.Tile.Registers.Body))
    if (!holds(*M.Target, Member))
      return false;
  return all_of(Order, [](const Cell *C) {
    return C->Writers.empty() || C->IsFleeting || C->Where.IsHoisted;
  });
}

Value *Cells::hasZeroOrNaN() {
  IRBuilder<> &B = At.F.B;
  beginIteration();
  Value *Any = At.widen(B.getFalse());
  for (Cell *C : Order)
    if (!C->Writers.empty())
      Any = B.CreateOr(
          Any, B.CreateFCmpUEQ(C->Current,
                               Constant::getNullValue(C->Current->getType())));
  return B.CreateOrReduce(B.CreateFreeze(Any));
}

void Cells::endLoops() {
  beginIteration();
  flush(true);
}

} // namespace facet
