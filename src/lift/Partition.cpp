// Cuts a block into statements. For
//
//   x = a[i]; b[i] = x; c[i] = x; d[i] = 0
//
//   bb            { x, b, c, d }
//   store         { x, b } { c } { d }
//   scalar-indep  { x, b, c } { d }
//   operand-tree  { x, b } { c } { d }, also if d's store stands before b's
//   instruction   { x } { b } { c } { d }
//
// The modes that regroup instructions keep the order of each value and its
// uses, and of accesses that conflict. Groups that would each have to precede
// the other become one.

#include "lift/Partition.h"

#include "detect/Instructions.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"

#include <map>

using namespace llvm;

namespace facet {
namespace {

bool writes(const Step &S) { return !S.Incoming && S.Inst->mayWriteToMemory(); }

/// The steps between two forced splits.
class Cutter {
public:
  explicit Cutter(ArrayRef<Step> Steps) : Steps(Steps), Groups(Steps.size()) {
    for (auto [N, S] : enumerate(Steps))
      if (!S.Incoming)
        Number[S.Inst] = N;
  }

  void cut(Granularity Mode, ConflictTest Conflict,
           std::vector<std::vector<Step>> &Out) {
    if (Mode == ScalarIndependent || Mode == OperandTree) {
      Mode == OperandTree ? groupByTree() : groupByUse();
      return order(Mode, Conflict, Out);
    }
    for (auto [N, S] : enumerate(Steps)) {
      if (N == 0 || Mode == PerInstruction ||
          (Mode == PerStore && writes(Steps[N - 1])))
        Out.emplace_back();
      Out.back().push_back(S);
    }
  }

private:
  /// The steps whose values, or whose reads of a PHI's cell, come before it.
  SmallVector<unsigned> operandsOf(const Step &S) const {
    SmallVector<Value *> Values;
    if (S.Incoming)
      Values = {S.Incoming, S.Inst};
    else if (!isa<PHINode>(S.Inst))
      append_range(Values, S.Inst->operand_values());
    SmallVector<unsigned> Found;
    for (Value *V : Values) {
      // An address is no step, but the row that it lies in may be.
      while (!Number.contains(V) && isa<GetElementPtrInst>(V))
        V = cast<GetElementPtrInst>(V)->getPointerOperand();
      if (auto It = Number.find(V); It != Number.end())
        Found.push_back(It->second);
    }
    return Found;
  }

  void groupByUse() {
    for (auto [N, S] : enumerate(Steps))
      for (unsigned Operand : operandsOf(S))
        Groups.join(N, Operand);
  }

  /// A value that several stores need goes with the first.
  void groupByTree() {
    BitVector IsTaken(Steps.size());
    for (unsigned Root = 0; Root < Steps.size(); ++Root)
      for (SmallVector<unsigned> Work(writes(Steps[Root]), Root);
           !Work.empty();)
        if (unsigned N = Work.pop_back_val(); !IsTaken[N]) {
          IsTaken.set(N);
          Groups.join(Root, N);
          append_range(Work, operandsOf(Steps[N]));
        }
    for (unsigned N : IsTaken.flip().set_bits())
      Groups.join(IsTaken.find_first(), N);
  }

  void order(Granularity Mode, ConflictTest Conflict,
             std::vector<std::vector<Step>> &Out) {
    Groups.compress();
    unsigned Count = Groups.getNumClasses();
    std::vector Follows(Count, BitVector(Count));
    std::vector<unsigned> Rank(Count, Steps.size()), Accesses;
    for (auto [N, S] : enumerate(Steps)) {
      BitVector &Mine = Follows[Groups[N]];
      Mine.set(Groups[N]);
      for (unsigned Operand : operandsOf(S))
        Mine.set(Groups[Operand]);
      if (Mode != OperandTree || writes(S))
        Rank[Groups[N]] = std::min<unsigned>(Rank[Groups[N]], N);
      if (S.Incoming || !S.Inst->mayReadOrWriteMemory())
        continue;
      for (unsigned Earlier : Accesses)
        if (!Mine[Groups[Earlier]] && Conflict(*Steps[Earlier].Inst, *S.Inst))
          Mine.set(Groups[Earlier]);
      Accesses.push_back(N);
    }
    for (unsigned Via = 0; Via < Count; ++Via)
      for (BitVector &Mine : Follows)
        if (Mine[Via])
          Mine |= Follows[Via];

    BitVector Done(Count);
    auto Emit = [&](auto &Self, unsigned Group) -> void {
      if (Done[Group])
        return;
      BitVector Cycle(Count);
      std::multimap<unsigned, unsigned> Before;
      for (unsigned Other : Follows[Group].set_bits())
        if (Follows[Other][Group])
          Cycle.set(Other);
        else if (!Done[Other])
          Before.emplace(Rank[Other], Other);
      for (const auto &Entry : Before)
        Self(Self, Entry.second);
      Done |= Cycle;
      Out.emplace_back();
      for (auto [N, S] : enumerate(Steps))
        if (Cycle[Groups[N]])
          Out.back().push_back(S);
    };
    auto All = to_vector(seq(Count));
    std::ranges::stable_sort(All, {},
                             [&](unsigned Group) { return Rank[Group]; });
    for (unsigned Group : All)
      Emit(Emit, Group);
  }

  ArrayRef<Step> Steps;
  IntEqClasses Groups;
  DenseMap<const Value *, unsigned> Number;
};

} // namespace

std::vector<std::vector<Step>> partition(const BasicBlock &Block,
                                         ArrayRef<Step> Steps, Granularity Mode,
                                         ConflictTest Conflict) {
  std::vector<std::vector<Step>> Statements;
  for (const Instruction &I : Block)
    if (I.hasMetadata(SplitMark)) {
      ArrayRef<Step> Before = Steps.take_while(
          [&](const Step &S) { return !S.Incoming && !I.comesBefore(S.Inst); });
      Cutter(Before).cut(Mode, Conflict, Statements);
      Steps = Steps.drop_front(Before.size());
    }
  Cutter(Steps).cut(Mode, Conflict, Statements);
  return Statements;
}

} // namespace facet
