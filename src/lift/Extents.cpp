// The guard must know which bytes an array covers, even where a subscript is
// data.
//
//   table[ids[t]][d]    scan ids for its least and greatest value
//   counts[pixel]       a byte is 0 to 255
//
// A scan reads only what the source is sure to read, and does not overwrite.

#include "lift/Extents.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"

using namespace llvm;

namespace facet {
namespace {

/// A wider range would most likely cover the neighbouring arrays too.
constexpr uint64_t WidestRange = 1 << 16;
constexpr unsigned MostScannedOperations = 24;

/// How many counters the value depends on, if the guard can compute it.
std::optional<unsigned>
rankOfScan(Instruction &Root, const DenseSet<Value *> &Written, Lifter &L) {
  SmallSetVector<Value *, 8> Parts;
  std::set<Symbol> Counters;
  Parts.insert(&Root);
  for (unsigned N = 0; N < Parts.size(); ++N) {
    if (L.C.isInvariant(Parts[N]))
      continue;
    auto *I = cast<Instruction>(Parts[N]);
    if (N > MostScannedOperations || L.When.contains(I) ||
        L.Branches.around(I->getParent()))
      return std::nullopt;
    if (!isa<LoadInst, PHINode>(I)) {
      if (!isSafeToSpeculativelyExecute(I))
        return std::nullopt;
      Parts.insert_range(I->operand_values());
      continue;
    }
    if (isa<PHINode>(I) && !(I->getType()->isIntegerTy() &&
                             L.Values.isInduction(*cast<PHINode>(I))))
      return std::nullopt;
    Form F = L.Values.formOf(isa<LoadInst>(I) ? I->getOperand(0) : I);
    if (L.Values.hasData(F.Value) ||
        (isa<LoadInst>(I) &&
         (!F.Base || !L.C.isInvariant(F.Base) || Written.contains(F.Base))))
      return std::nullopt;
    for (Symbol S : F.Value.symbols())
      if (S.Kind == Symbol::Counter)
        Counters.insert(S);
      else if (S.Kind == Symbol::Atom)
        Parts.insert(L.Values.atom(S).Source);
  }
  return Counters.size();
}

} // namespace

std::optional<DataRange> rangeOfData(Symbol Atom, unsigned Depth,
                                     const DenseSet<Value *> &Written,
                                     Lifter &L) {
  auto *Source = dyn_cast<Instruction>(L.Values.atom(Atom).Source);
  if (!Source || L.C.isInvariant(Source))
    return std::nullopt;
  if (L.C.Purpose == ToOptimise &&
      rankOfScan(*Source, Written, L).value_or(Depth) < Depth) {
    L.Scanned.insert(Source);
    unsigned N = find(L.Scanned, Source) - L.Scanned.begin();
    return DataRange{Symbol{Symbol::Var, 2 * N}, Symbol{Symbol::Var, 2 * N + 1},
                     true};
  }
  ConstantRange Range = computeConstantRangeIncludingKnownBits(
      Source, true, Source->getDataLayout());
  if (Range.isEmptySet() || Range.getMinSignedBits() > 32)
    return std::nullopt;
  int64_t Least = Range.getSignedMin().getSExtValue(),
          Most = Range.getSignedMax().getSExtValue();
  if (uint64_t(Most - Least) >= WidestRange)
    return std::nullopt;
  return DataRange{Least, Most, false};
}

void screenAssumedValues(const DenseSet<Value *> &Written, Lifter &L) {
  for (Value *V : L.C.MustBeZero) {
    auto *I = cast_or_null<Instruction>(V);
    if (!I || !rankOfScan(*I, Written, L))
      throw Refusal{Why::UnknownTripCount};
  }
}

} // namespace facet
