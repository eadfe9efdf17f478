#include "detect/Region.h"

#include "detect/Assignments.h"
#include "detect/Callees.h"
#include "detect/Instructions.h"
#include "detect/Maths.h"
#include "detect/RareCalls.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace facet {
namespace {

// Limits that keep every later stage quick. Real kernels stay well below.
constexpr unsigned MostLevels = 8;
constexpr unsigned MostBlocks = 200;
constexpr unsigned MostInGang = 6000;

bool leadsNowhere(const BasicBlock *Block) {
  return isa<UnreachableInst>(Block->getTerminator());
}

/// The edge on which the loop ends normally: the latch's if it has one.
void findExit(Loop &L, Region &R) {
  SmallVector<BasicBlock *> Candidates;
  L.getLoopLatches(Candidates);
  Candidates.append(L.block_begin(), L.block_end());
  // A dead end is most likely a failed check, but may be the rest of a function
  // that never returns.
  for (bool AllowDeadEnd : {false, true})
    for (BasicBlock *Block : Candidates)
      for (auto [Number, Next] : enumerate(successors(Block)))
        if (!L.contains(Next) && isa<BranchInst>(Block->getTerminator()) &&
            R.Blocks.contains(Block) && (AllowDeadEnd || !leadsNowhere(Next))) {
          R.Exiting = Block;
          R.ExitSuccessor = Number;
          return;
        }
  throw Refusal{Why::UnknownTripCount};
}

/// Whether canonicalise replaces it with what a nest can hold.
bool isRewritten(const Instruction &I, const TargetLibraryInfo &Libraries) {
  return managesLocal(I, Libraries) || checkedFillOf(I, Libraries) ||
         isCheckedRemainder(I) || isInlinable(I) || assignmentOf(I);
}

void requireAtMost(size_t Count, size_t Limit, const char *What) {
  if (Count > Limit)
    throw Refusal{Why::TooLarge,
                  "more than " + std::to_string(Limit) + " " + What};
}

std::optional<Refusal> faultOf(const Instruction &I, const Region &R,
                               const TargetLibraryInfo &Libraries) {
  std::optional<Refusal> Fault = screen(I);
  if (Fault && (isRewritten(I, Libraries) || R.inlines(I, Libraries)))
    return std::nullopt;
  return Fault;
}

Region wholeLoop(Loop &L) {
  requireAtMost(heightOf(L), MostLevels, "levels");
  return {{&L}, {L.block_begin(), L.block_end()}};
}

Region enclose(Region R) {
  Loop &L = *R.Loops.front();
  for (BasicBlock *Before : predecessors(L.getHeader()))
    if (isa<IndirectBrInst, CallBrInst>(Before->getTerminator()))
      throw Refusal{Why::IrregularControl};
  findExit(L, R);
  return R;
}

/// Leaves out of the region the blocks with calls that it cannot hold, if those
/// are seldom made.
void avoidRareCalls(Region &R, const TargetLibraryInfo &Libraries) {
  Loop &L = *R.Loops.front();
  SmallPtrSet<const BasicBlock *, 8> Calling;
  std::optional<Refusal> First;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (auto Fault =
              isa<CallBase>(I) ? faultOf(I, R, Libraries) : std::nullopt) {
        First = First ? First : Fault;
        Calling.insert(Block);
        break;
      }
  if (!First)
    return;
  std::vector<BasicBlock *> Usual = blocksAvoiding(L, std::move(Calling));
  if (Usual.empty())
    return;
  R.Blocks = {Usual.begin(), Usual.end()};
  R.RareCall = First;
}

} // namespace

bool Region::inlines(const Instruction &I,
                     const TargetLibraryInfo &Libraries) const {
  return IsGang ? isInlinableInGang(I, Libraries) : isInlinable(I);
}

// flang records no place for a loop, and LLVM's guess may be the loop inside.
DebugLoc placeOf(const Loop &L) {
  DebugLoc Start = inUsersCode(L.getStartLoc());
  BasicBlock *Latch = L.getLoopLatch();
  DebugLoc Test =
      Latch ? inUsersCode(Latch->getTerminator()->getDebugLoc()) : DebugLoc();
  MDNode *Id = L.getLoopID();
  if (!Test || !Test.getLine() ||
      (Id && any_of(Id->operands(), IsaPred<DILocation>)))
    return Start;
  return Start && Start.getLine() && Start.getLine() <= Test.getLine() &&
                 Start.getInlinedAt() == Test.getInlinedAt()
             ? Start
             : Test;
}

unsigned heightOf(const Loop &L) {
  unsigned Below = 0;
  for (const Loop *Inner : L)
    Below = std::max(Below, heightOf(*Inner));
  return Below + 1;
}

void screenBlocks(ArrayRef<BasicBlock *> Blocks,
                  const TargetLibraryInfo &Libraries, Purposes Purpose) {
  unsigned Size = 0;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      if (std::optional<Refusal> Fault = screen(I);
          Fault && (Purpose == ToDescribe || !isRewritten(I, Libraries)))
        throw *Fault;
      ++Size;
    }
  requireAtMost(Blocks.size(), MostBlocks, "basic blocks");
  requireAtMost(Size, MostInRegion, "instructions");
}

Region regionOf(Loop &L, const TargetLibraryInfo &Libraries, Purposes Purpose) {
  Region R = wholeLoop(L);
  screenBlocks(L.getBlocks(), Libraries, Purpose);
  return enclose(std::move(R));
}

Region usualPathsOf(Loop &L, const TargetLibraryInfo &Libraries) {
  Region R = wholeLoop(L);
  if (L.getNumBlocks() <= 2 * MostBlocks)
    avoidRareCalls(R, Libraries);
  screenBlocks(R.Blocks.getArrayRef(), Libraries, ToOptimise);
  return enclose(std::move(R));
}

Region gangOf(Loop &L, const TargetLibraryInfo &Libraries) {
  Region R = wholeLoop(L);
  R.IsGang = true;
  requireAtMost(L.getNumBlocks(), MostBlocks, "basic blocks");
  avoidRareCalls(R, Libraries);
  unsigned Size = 0;
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block) {
      requireAtMost(++Size, MostInGang, "instructions");
      if (std::optional<Refusal> Fault = faultOf(I, R, Libraries))
        throw *Fault;
    }
  return enclose(std::move(R));
}

} // namespace facet
