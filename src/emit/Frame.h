#ifndef FACET_EMIT_FRAME_H
#define FACET_EMIT_FRAME_H

#include "emit/Bounds.h"
#include "lift/Lift.h"
#include "target/Machine.h"

#include "llvm/IR/IRBuilder.h"

namespace facet {

/// The state of emission: where code goes, and what each symbol and array is
/// there. All index arithmetic is in i64.
class Frame {
public:
  Frame(const Clone &C, const Plan &P, const SideTable &Table,
        const Machine &Hw, llvm::BasicBlock *Start);

  const Clone &C;
  const Plan &P;
  const SideTable &Table;
  const Machine &Hw;
  llvm::IRBuilder<> B;
  std::map<Symbol, llvm::Value *> Symbols;

  struct Storage {
    /// The address of the cell whose subscripts are all 0, or of the first
    /// table.
    llvm::Value *Base = nullptr;
    std::vector<Poly> Strides;
    /// For a ring: the bytes from one row to the next.
    Poly Pitch;
  };
  std::vector<Storage> Arrays;
  /// The free scratch memory of the running thread.
  llvm::Value *Scratch = nullptr;
  /// If some statement sets errno: the running thread's, and the record of the
  /// failure that comes last in source order.
  llvm::Value *Errno = nullptr, *LastFailure = nullptr;
  /// In a gang: the lanes past this one only repeat it.
  llvm::Value *LastLane = nullptr;
  /// The function that updates that record, once it is needed.
  llvm::Function *NoteFailure = nullptr;
  /// Whether quotients may come from reciprocals, and libm's results from
  /// vectors; see Reciprocals.cpp and Libm.cpp.
  llvm::Value *IsUsualMode = nullptr, *IsLibmKnown = nullptr;
  /// The functions that compute those results, for each type of vector. Parts
  /// of `sincos` have their own, as libm may round them differently.
  llvm::MapVector<std::tuple<Elementary, llvm::Type *, unsigned>,
                  llvm::Function *>
      Formulas;
  /// If set: whether an input is also an output, so that no point may run
  /// twice.
  llvm::Value *IsInPlace = nullptr;
  /// For a nest that is raced; see addBar.
  llvm::Value *Bar = nullptr;
  /// For a nest that runs on a draft: the byte that its alarms set.
  llvm::Value *Alarm = nullptr;
  /// If some tile tries to do without its gates: how that has gone of late.
  llvm::GlobalVariable *UngatedHistory = nullptr;
  /// Stack slots that become registers once all the code is there.
  std::vector<llvm::AllocaInst *> Variables;

  llvm::Function &function() const { return *B.GetInsertBlock()->getParent(); }
  llvm::BasicBlock *newBlock(const llvm::Twine &Name = "");
  llvm::AllocaInst *stackSlot(llvm::Type *T, unsigned Alignment = 8);
  /// Keeps a value in memory, and brings it back here. LLVM can neither move
  /// that, nor hold the value in a register.
  llvm::AllocaInst *park(llvm::IRBuilder<> &At, llvm::Value *V);
  llvm::Value *unpark(llvm::AllocaInst *Slot);

  /// On x86: whether rounding is to nearest, and the inexact flag does not trap
  /// and is up.
  llvm::Value *isUsualMode(bool WithFlag = true);
  /// Asks again if it was not. OpenMP clears the flag after each region, and
  /// the first few operations then raise it.
  llvm::Value *isUsualModeByNow(llvm::Value *Was);

  llvm::Type *typeOf(ValueType T);
  /// A constant as itself, and any other value as a new parameter.
  Poly name(llvm::Value *V);
  /// An i64 as an integer as wide as a pointer.
  llvm::Value *asWord(llvm::Value *V);

  llvm::Value *valueOf(const Poly &Sum) { return valueOf(Sum, B); }
  llvm::Value *valueOf(const Poly &Sum, llvm::IRBuilder<> &At);
  /// Any value outside the function's domain.
  llvm::Value *valueOf(const isl::pw_aff &Function);
  /// Whether the symbols lie in the set, given that they lie in Known.
  llvm::Value *holds(const isl::set &S, const isl::set &Known);
  llvm::Value *holds(const std::vector<Poly> &NonNegative);
  llvm::Value *floorDivide(llvm::Value *V, int64_t Divisor);
  llvm::Value *min(llvm::Value *X, llvm::Value *Y);
  llvm::Value *max(llvm::Value *X, llvm::Value *Y);

  struct Span {
    llvm::Value *First, *Last;
    /// Whether there is anything to run. If not, First and Last mean nothing.
    llvm::Value *IsLive;
  };
  Span spanOf(const Range &R);
  Span spanOf(const std::vector<Range> &Ranges);
  /// The values of a loop's variable.
  Span spanOf(const Loop &L, const std::vector<Range> &Ranges);
  /// The instances, and whether they reach the least count. Wraps for absurd
  /// sizes.
  llvm::Value *countOf(const WorkEstimate &Work);
  llvm::Value *isEnough(const WorkEstimate &Work);
  llvm::Value *extentOf(const Part &Of, const Poly &Position);

  void ifThen(llvm::Value *Test, llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else = nullptr);
  /// The same, for a test that holds once in Odds times.
  void seldom(llvm::Value *Test, unsigned Odds, llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else = nullptr);
  /// Runs Body once, with this value for Var.
  void runAt(Symbol Var, llvm::Value *Current, llvm::function_ref<void()> Body);
  /// Runs Body for Var = First, First + Step, ... up to Last, which is not
  /// less. Returns the value after the last. LLVM may unroll the loop if
  /// IsPlain.
  llvm::Value *repeat(Symbol Var, llvm::Value *First, llvm::Value *Last,
                      int64_t Step, llvm::function_ref<void()> Body,
                      bool IsPlain = false);

  /// Runs Body at each point of a set, given the point. Its variables are
  /// numbered from FirstVar.
  void forEachPoint(const isl::set &Points, unsigned FirstVar,
                    llvm::function_ref<void(const std::vector<Poly> &)> Body);
  /// A stack slot that will become a register.
  llvm::AllocaInst *variable(llvm::Value *Initial);

private:
  llvm::Value *valueOf(const isl::ast_expr &E);

  unsigned NextParameter;
};

/// Tells LLVM's vectoriser and unroller that the loop is as it should be.
void markFinished(llvm::Instruction *Backedge);

/// The step of a loop's variable.
inline int64_t strideOf(const Loop &L) { return L.Anchor ? 1 : L.Step; }

} // namespace facet

#endif
