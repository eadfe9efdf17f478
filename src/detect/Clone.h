#ifndef FACET_DETECT_CLONE_H
#define FACET_DETECT_CLONE_H

#include "detect/Region.h"
#include "support/Refusal.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"

namespace facet {

/// The regions that have a fast version already. Those skip their blocks, and
/// will take arguments that the IR does not show as used yet.
struct Claims {
  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> Blocks;
  /// For each such argument, the entries of the regions that take it.
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<llvm::BasicBlock *, 1>>
      Arguments;
};

/// The condition under which an instruction may run, for those that have one.
using Predicates =
    llvm::DenseMap<const llvm::Instruction *, llvm::WeakTrackingVH>;

/// The metadata on each instruction that was behind a branch on data.
constexpr const char *ConditionalMark = "facet.conditional";

/// Drops the notes that would not hold for a copy, or in another order.
void keepOwnMetadata(llvm::Instruction &I);

/// A case has a bit for each flag that is false in it, and a guess above those.
constexpr unsigned MostFlags = 2;
/// What a case takes some parameters to be. The factors are a depth multiplier
/// and the steps along rows of views. The guesses of strides include them.
enum class Guess {
  None,
  UnitFactors,
  StrideOne,
  StrideTwo,
  ThreeChannels,
  FourChannels,
  Components,
  /// Fields that only some iterations load can be read at the start.
  ReadableFields,
  /// Points have two coordinates, where the guess of components takes three.
  Plane,
  /// Not even that the views of an array are apart, as all other cases do.
  WholeArrays
};
/// The version of a case is tried before those that assume less.
inline int boldnessOf(Guess G) { return G == Guess::WholeArrays ? -1 : int(G); }
inline Guess guessOf(unsigned Case) { return Guess(Case >> MostFlags); }
inline unsigned flagsOf(unsigned Case) { return Case % (1U << MostFlags); }
inline unsigned withGuess(unsigned Case, Guess G) {
  return flagsOf(Case) | unsigned(G) << MostFlags;
}

/// A copy of a region in a function of its own, which becomes the fast version.
/// It returns whether it did the region's work.
///
///   preamble: invariant values and checks -> body -> Done: store the results
///                                  |            |
///                                   +------------+-> Fail
class Clone {
public:
  /// What the caller passes for a parameter of the function.
  struct Argument {
    llvm::Value *Original;
    /// Original is a PHI of the entry block: pass its value on entry.
    bool IsEntryValue = false;
  };

  Clone(const Region &R, llvm::FunctionAnalysisManager &Analyses,
        Purposes Purpose, const Claims &Others = Claims(),
        bool MayReshape = false);
  /// Unless the function has been called, leaves the module as it was.
  ~Clone();
  /// Leaves the function in the module, for the caller to own.
  llvm::Function *release() {
    IsReleased = true;
    return Fn;
  }
  Clone(const Clone &) = delete;
  Clone &operator=(const Clone &) = delete;

  const Purposes Purpose;
  /// Whether its loops, branches and accesses may become other than the
  /// source's. A JSCoP file names those, and must go on doing so.
  const bool MayReshape;
  /// As for its region.
  const bool IsGang;
  /// Whether it is entered once for each box of a collapsed loop's range.
  const bool IsBoxed;
  /// The source's block that follows the region.
  llvm::BasicBlock *const Exit;
  /// The case that this copy is for, and how many flags it has met.
  unsigned Case = 0, Flags = 0;
  /// Whether vectors may compute functions of libm, on its machine.
  bool HasVectorLibm = false;
  /// What there is to guess, and the values that the preamble requires.
  bool HasSteps = false, HasFactors = false, HasChannels = false,
       HasComponents = false, HasPoints = false, HasUnsureFields = false,
       HasViews = false;
  llvm::DenseMap<const llvm::Value *, int64_t> Known;
  /// Invariants, each with an earlier one that it requires to be equal as a
  /// signed number.
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Same;
  /// Strides in bytes, each with the element's size that the preamble requires
  /// it to be a multiple of.
  llvm::DenseMap<const llvm::Value *, int64_t> Multiples;
  /// The function of the source that holds the loops, before any inlining.
  const llvm::DISubprogram *Scope = nullptr;

  llvm::Function &function() const { return *Fn; }
  llvm::Function &original() const { return *Source; }
  llvm::FunctionAnalysisManager &analyses() const { return Analyses; }
  llvm::BasicBlock *fail() const { return llvm::cast<llvm::BasicBlock>(Fail); }
  /// The branch from the preamble to the body.
  llvm::Instruction *preambleEnd() const { return Last->getTerminator(); }
  llvm::BasicBlock *body() const { return preambleEnd()->getSuccessor(0); }
  bool inPreamble(const llvm::BasicBlock *B) const {
    return Preamble.contains(B);
  }
  bool isInvariant(const llvm::Value *V) const;
  /// Makes the preamble fail unless the invariant condition has this value.
  void require(llvm::Value *Condition, bool Expected);

  /// The function takes these, then a pointer for each result, and a ticket.
  const std::vector<Argument> &arguments() const { return Arguments; }
  /// The values of the original region that are used after it.
  const std::vector<llvm::Instruction *> &results() const { return Results; }
  /// Where a call that is timed keeps its start; see emit/Race.h.
  llvm::Value *ticket() const { return Fn->getArg(Fn->arg_size() - 1); }
  bool isResultSlot(const llvm::Value *V) const;
  /// The value before the region that one of the clone stands for, else null.
  llvm::Value *originalOf(llvm::Value *V) const;
  /// What has become of an instruction or block of the region, else null.
  llvm::Value *copyOf(const llvm::Value *V) const { return Copies.lookup(V); }
  /// The header of the source's innermost loop that this one copies, else null.
  const llvm::BasicBlock *sourceOf(const llvm::Loop &L) const;
  /// Where the pointer was loaded from, here or just before the region, or
  /// null.
  llvm::Value *entryOf(llvm::Value *Pointer) const;
  /// Bytes for a load that must not happen to read instead: zeros, or for reals
  /// quiet NaNs.
  static constexpr unsigned HarmlessBytes = 64;
  llvm::Value *harmlessAddress(bool ForReal = false) const;

  /// Brings the loops into LLVM's simplified and closed forms, and analyses
  /// them. Call it after each change to the body's control flow.
  void refresh();
  /// The levels of loops.
  unsigned depth() const;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;

  Predicates When;
  /// The headers of loops that the source runs only if a condition on data
  /// holds. Here they always run, with that condition on what they do.
  llvm::MapVector<llvm::BasicBlock *, llvm::WeakTrackingVH> Gates;
  /// The headers of loops in which the source must load lane by lane.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> Gathering;
  /// For the header of each collapsed loop, the divisors of its counter; 0
  /// stands for a parameter.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<int64_t, 2>>
      Divisors;
  /// The headers of loops over array sections that the source leaves to flang's
  /// library.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> Assigning;
  /// For the header of a loop, the source's accesses that its body has shed.
  struct Accesses {
    unsigned Loads = 0, Stores = 0;
  };
  llvm::DenseMap<const llvm::BasicBlock *, Accesses> Merged;
  /// Stand-ins for the addresses of arrays that live within one iteration, each
  /// with the header of that loop.
  llvm::MapVector<llvm::Value *, llvm::WeakVH> Locals;
  /// Loads in the preamble, whose memory the body is assumed not to overwrite.
  std::vector<llvm::LoadInst *> HoistedLoads;
  /// Whether one of them may differ from what the source reads, until the guard
  /// has run. A later hoisting then follows no address.
  bool MayHaveStaleLoads = false;
  /// Arguments that the caller has loaded, each with an address that still
  /// holds it when the region starts.
  llvm::MapVector<llvm::Value *, llvm::WeakTrackingVH> Preloaded;

  /// Those of them that the body is to load again, and so must not overwrite.
  llvm::SmallSetVector<llvm::Value *, 4> Reloaded;
  /// Bases that the guard must keep apart from all others, even if they are
  /// rows of one table.
  llvm::SmallPtrSet<llvm::Value *, 4> OwnArrays;
  /// Integers that are likely to be equal. Where both are parameters or
  /// constants, the context says so.
  std::vector<std::pair<llvm::WeakTrackingVH, llvm::WeakTrackingVH>> Alike;
  /// Invariant integers that are not negative, as the preamble has seen to.
  /// Where they decide what runs, the context says so.
  std::vector<llvm::WeakTrackingVH> NonNegative;
  /// Integers of the body that the guard checks to be zero wherever they occur.
  std::vector<llvm::WeakVH> MustBeZero;
  /// The local variables whose lifetime starts or ends within the region.
  llvm::SmallSetVector<llvm::AllocaInst *, 4> Scoped;
  /// If exits on data have become alarms: the refusal that the first would be.
  std::optional<Refusal> FirstAlarm;
  /// Functions that hold parts of the body, and go or stay with it.
  std::vector<llvm::Function *> Outlined;

private:
  void addFail();

  llvm::FunctionAnalysisManager &Analyses;
  llvm::Function *Source, *Fn;
  size_t GlobalsBefore;
  bool IsReleased = false;
  llvm::BasicBlock *Last;
  /// LLVM's utilities delete a block once nothing branches to it.
  llvm::WeakVH Fail;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Preamble;
  std::vector<Argument> Arguments;
  /// The arithmetic before the region that the preamble repeats.
  std::vector<std::pair<llvm::Value *, llvm::WeakVH>> Repeated;
  std::vector<llvm::Instruction *> Results;
  /// By the number that the latch of each copy carries.
  std::vector<const llvm::BasicBlock *> InnermostHeaders;
  llvm::DenseMap<const llvm::Value *, llvm::WeakTrackingVH> Copies;
};

} // namespace facet

#endif
