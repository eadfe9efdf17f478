#include "lift/Lift.h"

#include "detect/Aliases.h"
#include "lift/Edges.h"
#include "lift/Lockstep.h"
#include "support/Refusal.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostParameters = 32;

/// Unless they run in lockstep, opaque loops run as they did, so only threads
/// or other nests can gain. A nest inside a span is better tried on its own.
bool isWorthOutlining(const Clone &C, const DataBranches &Branches,
                      bool HasLockstep, const Options &Opts) {
  return all_of(Branches.Opaque, [](const Span &S) { return S.Height == 1; }) &&
         (Opts.Parallel || Opts.ProcessUnprofitable || HasLockstep ||
          any_of(C.Loops.getLoopsInPreorder(), [&](const Loop *L) {
            return !L->isOutermost() && !Branches.around(L->getHeader());
          }));
}

/// Leaves out the sizes at which a small local array would overflow, so that
/// the plan and its thresholds are for those that can occur.
void fitSmallLocals(Model &M, const Clone &C, const SideTable &Table) {
  for (const Array &A : M.Arrays) {
    Value *Base = A.Kind == Array::Memory ? Table.Inputs[A.Base] : nullptr;
    int64_t Bytes =
        Base ? bytesOfSmallLocal(A.LocalTo ? Base : C.originalOf(Base)) : 0;
    if (!Bytes || A.Strides.size() != 1 || !A.Strides[0].isConstant())
      continue;
    isl::set Past =
        whereNonNegative(A.Touched, A.Strides[0] * counter(0) - Bytes);
    isl::set Fits = simplified(M.Context.subtract(Past.params()));
    if (Past.is_empty() || Fits.n_basic_set() != 1 || Fits.involves_locals())
      continue;
    M.Context = Fits;
    for (Statement &S : M.Statements)
      S.Domain = S.Domain.intersect_params(Fits);
  }
}

} // namespace

Lifter::Lifter(Clone &C, const Options &Opts, SideTable &Table, isl::ctx Ctx)
    : C(C), Opts(Opts), Table(Table), Values(C, findOpaqueLoops()),
      Blocks(findDomains(C, Values, Branches, Ctx)),
      M{.Context = Blocks.Context} {
  findEdges(*this);
  liftArrays(*this);
  findOverlaps(*this);
}

Symbolic::LoopSet Lifter::findOpaqueLoops() {
  Symbolic First(C);
  Branches = findDataBranches(C, First, Opts);
  if (Branches.Unheld)
    throw *Branches.Obstacle;
  if (C.Purpose == ToOptimise && Branches.Obstacle) {
    Symbolic Inside(C, findEndlessLoops(C, Branches));
    for (const Span &S : Branches.Opaque)
      if (S.Height == 1 && suitsLockstep(C, S, Inside))
        Steps[&S] = nullptr;
    if (!isWorthOutlining(C, Branches, !Steps.empty(), Opts) ||
        any_of(When, [&](const auto &Entry) {
          return Branches.around(
              const_cast<BasicBlock *>(Entry.first->getParent()));
        }))
      throw *Branches.Obstacle;
    Table.Obstacle = Branches.Obstacle;
    Calls = outlineSpans(C, Branches);
  }
  return findEndlessLoops(C, Branches);
}

bool Lifter::conflict(const Instruction &A, const Instruction &B) const {
  auto One = Placed.find(&A), Other = Placed.find(&B);
  if (One == Placed.end() || Other == Placed.end() ||
      One->second.Array != Other->second.Array ||
      !(isa<StoreInst>(A) || isa<StoreInst>(B)))
    return false;
  const isl::map &Mine = One->second.Cells, &Theirs = Other->second.Cells;
  return Mine.domain_tuple_dim() != Theirs.domain_tuple_dim() ||
         !Mine.is_disjoint(Theirs);
}

unsigned SideTable::input(Value *V) {
  Inputs.insert(V);
  return find(Inputs, V) - Inputs.begin();
}

unsigned SideTable::operation(Instruction *I) {
  Operations.insert(I);
  return find(Operations, I) - Operations.begin();
}

Model lift(Clone &C, const Options &Opts, SideTable &Table, isl::ctx Ctx) {
  Lifter L(C, Opts, Table, Ctx);
  liftGates(L);
  narrowReach(L);
  Table.Blocks = liftStatements(L);
  findVisits(L);
  liftAlarms(L);
  for (auto [N, S] : enumerate(L.M.Statements))
    S.Block = N;
  coalesceScalars(L.M, Table.Blocks, C.function());
  L.addAssumptions();
  Table.Parameters = L.Values.parameters();
  Model M = std::move(L.M);
  fitSmallLocals(M, C, Table);
  if (parametersOf(M.Context).size() > MostParameters)
    throw Refusal{Why::TooLarge, "more than " + std::to_string(MostParameters) +
                                     " parameters"};
  M.compact();
  // From here on, loops that can run in lockstep are in nothing's way.
  if (L.Steps.size() == L.Branches.Opaque.size())
    Table.Obstacle.reset();
  return M;
}

} // namespace facet
