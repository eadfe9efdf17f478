// The guard must know which bytes an array covers, even where a subscript is
// data.
//
//   table[ids[t]][d]    scan ids for its least and greatest value
//   sums[nearest][d]    it was one of the counters of a search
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

isl::set interval(const Poly &Least, const Poly &Most, const Lifter &L) {
  return between(universe(L.M.Context.ctx(), "", 1), Least, counter(0), Most);
}

/// All values of the affine integers among which PHIs and selects choose.
std::optional<isl::set> choicesOf(Instruction &Root, Lifter &L) {
  SmallSetVector<Value *, 8> Web;
  Web.insert(&Root);
  isl::set All = isl::set::empty(universe(L.M.Context.ctx(), "", 1).space());
  for (unsigned N = 0; N < Web.size() && N < MostScannedOperations; ++N) {
    if (isa<UndefValue>(Web[N]))
      continue;
    auto *I = dyn_cast<Instruction>(Web[N]);
    std::optional<Form> F = L.Values.affine(Web[N], true);
    Domains::Block *In = I ? L.Blocks.find(I->getParent()) : nullptr;
    if (F && F->Value.isConstant()) {
      All = All.unite(interval(F->Value, F->Value, L));
    } else if (F && In && !F->Value.has(Symbol::Atom)) {
      In->Needs.insert(F->Needs.begin(), F->Needs.end());
      All = All.unite(
          In->Iterations.apply(toMap({F->Value}, In->Iterations.space())));
    } else if (isa_and_present<PHINode, SelectInst>(I) && In) {
      Web.insert_range(drop_begin(I->operand_values(), isa<SelectInst>(I)));
    } else {
      return std::nullopt;
    }
  }
  return Web.size() <= MostScannedOperations ? std::optional(tidied(All))
                                             : std::nullopt;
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
    return DataRange{
        interval(Symbol{Symbol::Var, 2 * N}, Symbol{Symbol::Var, 2 * N + 1}, L),
        true};
  }
  if (std::optional<isl::set> Chosen =
          L.C.Purpose == ToOptimise ? choicesOf(*Source, L) : std::nullopt)
    return DataRange{*Chosen, false};
  ConstantRange Range = computeConstantRangeIncludingKnownBits(
      Source, true, Source->getDataLayout());
  if (Range.isEmptySet() || Range.getMinSignedBits() > 32)
    return std::nullopt;
  int64_t Least = Range.getSignedMin().getSExtValue(),
          Most = Range.getSignedMax().getSExtValue();
  if (uint64_t(Most - Least) >= WidestRange)
    return std::nullopt;
  return DataRange{interval(Least, Most, L), false};
}

void screenAssumedValues(const DenseSet<Value *> &Written, Lifter &L) {
  for (Value *V : L.C.MustBeZero) {
    auto *I = cast_or_null<Instruction>(V);
    if (!I || !rankOfScan(*I, Written, L))
      throw Refusal{Why::UnknownTripCount};
  }
}

} // namespace facet
