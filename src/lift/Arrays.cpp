// Gives each array its dimensions, and each access its cells.
//
// An access whose subscript is data may touch all of that dimension. Its other
// subscripts stay exact if the guard can bound the data, and so check that it
// stays within its dimension. The first dimension has no end to stay within, so
// there the guard need only find that its stride exceeds all the rest.

#include "canonicalise/Descriptors.h"
#include "detect/Instructions.h"
#include "detect/Lifetimes.h"
#include "lift/Extents.h"
#include "lift/Paths.h"
#include "lift/SourceNames.h"
#include "model/Delinearise.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostArrays = 48, MostDimensions = 8;

std::string nameOf(const std::vector<Path> &Paths, const Clone &C, ArrayId Id) {
  if (std::string Name = sourceNameOf(Paths[0].Base, C, Paths[0].Inside);
      !Name.empty())
    return Name;
  if (auto *Formal = dyn_cast_or_null<Argument>(C.originalOf(Paths[0].Base)))
    return "argument " + std::to_string(Formal->getArgNo() + 1);
  for (const Path &P : Paths)
    if (DebugLoc Place = inUsersCode(P.Access->getDebugLoc());
        Place && Place.getLine())
      return "the array at " + std::to_string(Place.getLine()) + ":" +
             std::to_string(Place.getCol());
  return "array " + std::to_string(Id + 1);
}

unsigned divisionsIn(const std::vector<Poly> &Subscripts,
                     const Symbolic &Values) {
  std::set<std::pair<Poly, Poly>> Divisions;
  std::vector<Poly> Work = Subscripts;
  while (!Work.empty()) {
    Poly P = std::move(Work.back());
    Work.pop_back();
    for (Symbol S : P.termsWith(Symbol::Atom).symbols()) {
      if (S.Kind != Symbol::Atom)
        continue;
      const Symbolic::Atom &A = Values.atom(S);
      if (A.isDivision())
        Divisions.emplace(A.Left, A.Right);
      Work.insert(Work.end(), {A.Left, A.Right});
    }
  }
  return Divisions.size();
}

/// { [i] -> [e] }, however many divisions that takes.
isl::map exactly(ArrayRef<Poly> Subscripts, const isl::space &Space,
                 Symbolic &Values) {
  isl::map Cells = toMap({}, Space);
  for (const Poly &P : Subscripts)
    Cells = callIsl(isl_map_flat_range_product, Cells,
                    Values.toIsl(P, Space).as_map());
  return Cells;
}

/// Whether isl can afford the exact set of the rows that these pick.
bool areFewDivisions(ArrayRef<Poly> Rows, const Symbolic &Values) {
  return Rows.size() <= 2 && all_of(Rows, [&](const Poly &Row) {
           return !Values.hasData(Row) && divisionsIn({Row}, Values) <= 1;
         });
}

isl::map cellsOf(const std::vector<Poly> &Subscripts, unsigned Covered,
                 const isl::space &Space, ArrayId Id, Symbolic &Values) {
  isl::map Cells;
  if (none_of(Subscripts, [](const Poly &P) { return P.has(Symbol::Atom); })) {
    Cells = toMap(Subscripts, Space);
  } else {
    Cells = exactly(Subscripts, Space, Values);
    // Several divisions at once can take isl minutes, within any budget.
    if (divisionsIn(Subscripts, Values) > 1)
      Cells = hullOf(Cells.wrap()).unwrap();
  }
  if (Covered > 1) {
    // { [e] -> [e'] }: the cells that follow along the last dimension.
    unsigned Last = Subscripts.size() - 1;
    isl::map Spread =
        sharingOuter(Cells.range().space().map_from_set().universe_map(), Last);
    Poly Ahead = distanceOn(Spread, counter(Last), counter(Last));
    Cells = Cells.apply_range(
        between(Spread.wrap(), 0, Ahead, Covered - 1).unwrap());
  }
  return Cells.set_range_tuple(arrayName(Id));
}

/// The range of each subscript on its own. A hull of all may have no bounds.
isl::set boxOf(const std::vector<Poly> &Subscripts, unsigned Covered,
               const isl::set &Domain, ArrayId Id, Symbolic &Values) {
  isl::set Box = universe(Domain.ctx(), "", 0);
  for (const Poly &P : Subscripts)
    Box = callIsl(isl_set_flat_product, Box,
                  callIsl(isl_set_remove_divs,
                          Domain.apply(cellsOf(
                              {P}, &P == &Subscripts.back() ? Covered : 1,
                              Domain.space(), Id, Values))));
  return callIsl(isl_set_set_tuple_name, Box, arrayName(Id).c_str());
}

/// The sizes of the array types that the addresses step over.
std::set<int64_t> declaredRows(const std::vector<Path> &Paths) {
  std::set<int64_t> Rows;
  for (const Path &P : Paths)
    for (auto *Gep =
             dyn_cast<GEPOperator>(getLoadStorePointerOperand(P.Access));
         Gep; Gep = dyn_cast<GEPOperator>(Gep->getPointerOperand()))
      for (auto It = gep_type_begin(Gep); It != gep_type_end(Gep); ++It) {
        auto *Index = dyn_cast<Constant>(It.getOperand());
        bool IsWhole =
            It == gep_type_begin(Gep) && Index && Index->isNullValue();
        if (It.isSequential() && It.getIndexedType()->isArrayTy() && !IsWhole)
          Rows.insert(It.getSequentialElementStride(P.Access->getDataLayout()));
      }
  return Rows;
}

std::optional<int64_t> constantFactorOf(Value *Product) {
  using namespace PatternMatch;
  uint64_t Number = 0;
  if (match(Product, m_Mul(m_Value(), m_ConstantInt(Number))) &&
      Number <= INT32_MAX)
    return Number;
  if (match(Product, m_Shl(m_Value(), m_ConstantInt(Number))) && Number < 31)
    return 1 << Number;
  return std::nullopt;
}

/// Adds what the source multiplies by on its way to the addresses.
void addProducts(RowHints &Hints, const std::vector<Path> &Paths, Lifter &L) {
  constexpr unsigned MostParts = 200;
  // Each part of an address, with the bytes that one of it is worth.
  SmallSetVector<std::pair<Value *, int64_t>, 32> Parts;
  for (const Path &P : Paths)
    Parts.insert({getLoadStorePointerOperand(P.Access), 1});
  for (unsigned N = 0; N < Parts.size() && N < MostParts; ++N) {
    auto [Part, Bytes] = Parts[N];
    if (L.C.isInvariant(Part))
      continue;
    if (auto *Gep = dyn_cast<GetElementPtrInst>(Part)) {
      Parts.insert({Gep->getPointerOperand(), 1});
      for (auto It = gep_type_begin(Gep); It != gep_type_end(Gep); ++It)
        if (It.isSequential())
          Parts.insert({It.getOperand(),
                        It.getSequentialElementStride(Gep->getDataLayout())});
    } else if (std::optional<int64_t> Times = constantFactorOf(Part)) {
      if (int64_t Row; !MulOverflow(Bytes, *Times, Row)) {
        Hints.Products.insert(Row);
        Parts.insert({cast<User>(Part)->getOperand(0), Row});
      }
    } else if (isa<CastInst, BinaryOperator>(Part)) {
      for (Value *Operand : cast<User>(Part)->operand_values())
        if (isa<MulOperator>(Part) && L.C.isInvariant(Operand))
          Hints.Factors.insert(L.Values.formOf(Operand).Value);
        else
          Parts.insert({Operand, Bytes});
    }
  }
}

/// Adds the dimensions of one step of the paths, and each path's subscripts.
void addLevel(Array &A, const std::vector<Path> &Paths, unsigned Level,
              std::vector<std::vector<Poly>> &Subscripts, Lifter &L) {
  if (Level == 0 && !Paths[0].RowStart.isZero()) {
    A.Strides.emplace_back(1);
    A.Tables.push_back({1, 0, Paths[0].RowStart});
    for (auto [All, P] : zip(Subscripts, Paths))
      All.push_back(P.Offsets[0]);
    return;
  }
  bool IsTable = Level + 1 < Paths[0].Offsets.size();
  // A table's cell is a whole entry, and the pointer lies somewhere within it.
  int64_t Entry = 0, First = Paths[0].Offsets[Level].constant();
  for (const Path &P : Paths)
    Entry = std::gcd(Entry, (P.Offsets[Level] - First).content());
  int64_t Shift = !IsTable ? 0
                  : Entry  ? (First % Entry + Entry) % Entry
                           : First;

  std::vector<FlatAccess> Flat;
  Flat.reserve(Paths.size());
  for (const Path &P : Paths)
    Flat.push_back({P.Offsets[Level] - Shift,
                    IsTable ? unsigned(std::clamp<int64_t>(Entry, 1, INT_MAX))
                            : bytesOf(*P.Access),
                    P.Block->Iterations});
  RowHints Hints{declaredRows(Paths)};
  if (L.C.MayReshape) {
    addProducts(Hints, Paths, L);
    Hints.FollowsLoops = true;
    if (Paths[0].Offsets.size() == 1)
      Hints.Described = describedStrides(
          *Paths[0].Base,
          map_to_vector(Paths, [](const Path &P) { return P.Offsets[0]; }),
          L.Values, L.C);
  }
  ArrayShape Shape = delinearise(Flat, Hints, L.C.Purpose == ToOptimise);
  A.Unit = Shape.Unit;
  append_range(A.Strides, Shape.Strides);
  if (IsTable)
    A.Tables.push_back({static_cast<unsigned>(Shape.Strides.size()), Shift});
  for (auto [All, More] : zip(Subscripts, Shape.Subscripts))
    append_range(All, More);
}

Placement place(const Path &P, std::vector<Poly> Subscripts, Array &A,
                ArrayId Id, const DenseSet<Value *> &Written, Lifter &L) {
  bool Describes = L.C.Purpose == ToDescribe;
  // Each atom that is data becomes one more dimension of the domain.
  isl::set Domain = P.Block->Iterations;
  unsigned Depth = Domain.tuple_dim();
  std::map<Symbol, Poly> Data;
  std::vector<Poly> Wider;
  bool IsTight = true;
  std::set<Symbol> Unbounded;
  for (Poly &Subscript : Subscripts) {
    Subscript = L.Values.linearise(Subscript, P.Block->Needs);
    Wider.push_back(Subscript.substitute([&](Symbol S) -> Poly {
      if (!L.Values.hasData(S))
        return S;
      auto [It, IsNew] = Data.try_emplace(S, counter(Domain.tuple_dim()));
      if (IsNew) {
        Domain = withDepth(Domain, Domain.tuple_dim() + 1);
        std::optional<DataRange> Range = rangeOfData(S, Depth, Written, L);
        if (Range)
          Domain = Domain.intersect(Range->Values.apply(
              toMap({It->second}, Domain.space()).reverse()));
        if (!Range)
          Unbounded.insert(S);
        IsTight &= Range && Range->IsTight;
      }
      return It->second;
    }));
  }
  if (!Data.empty() && !L.Opts.AllowNonaffine)
    throw refusalAt(*P.Access, Why::NonAffine, "a subscript of " + A.Name);

  bool IsHull = divisionsIn(Subscripts, L.Values) > 1;
  // The guard reads the entry of every row in Touched, so there must be one. If
  // it cannot tell which rows the data picks, it asks whether all are there.
  ArrayRef<Poly> Rows = ArrayRef(Subscripts).take_front(A.tableRank());
  bool AreRowsExact = IsHull && !Rows.empty() && L.C.MayReshape &&
                      areFewDivisions(Rows, L.Values);
  for (const Poly &Row : Rows) {
    bool IsByData = L.Values.hasData(Row);
    if (Describes || AreRowsExact ||
        (IsByData ? IsTight && A.Tables.size() == 1 && Row.symbols().size() == 1
                  : !IsHull || !Row.has(Symbol::Atom)))
      continue;
    if (!IsByData || IsHull || !Unbounded.empty() || A.Tables.size() > 1 ||
        !L.C.MayReshape || L.Opts.ScratchLimit == 0)
      throw refusalAt(*P.Access, Why::UnknownBase);
    L.RowsInRange.insert(Id);
  }

  bool IsOpenEnded =
      L.C.MayReshape && !Unbounded.empty() && A.Tables.empty() &&
      Subscripts.size() > 1 &&
      none_of(drop_begin(Subscripts), [&](const Poly &Subscript) {
        return any_of(Unbounded, [&](Symbol S) { return Subscript.has(S); });
      });
  if (IsOpenEnded) {
    Wider[0] = 0;
    L.Table.OpenEnded.insert(Id);
  }
  bool IsBounded = Unbounded.empty() || IsOpenEnded;
  isl::map Cells =
      cellsOf(Wider, bytesOf(*P.Access) / A.Unit, Domain.space(), Id, L.Values);
  if (IsBounded) {
    isl::set Reached = Domain.apply(Cells);
    if (IsHull && !Describes) {
      Reached = hullOf(Reached).intersect(
          boxOf(Wider, bytesOf(*P.Access) / A.Unit, Domain, Id, L.Values));
      IsBounded = isl_set_is_bounded(Reached.get()) == isl_bool_true;
      if (AreRowsExact)
        Reached = Reached.intersect(callIsl(
            isl_set_set_tuple_name,
            withDepth(Domain.apply(exactly(Rows, Domain.space(), L.Values)),
                      Subscripts.size()),
            arrayName(Id).c_str()));
    }
    if (IsBounded)
      A.Touched = A.Touched.unite(Reached);
  }
  A.HasUnknownExtent |= !IsBounded || IsOpenEnded;
  Cells = callIsl(isl_map_project_out, Cells, isl_dim_in, Depth,
                  Domain.tuple_dim() - Depth);
  for (auto [D, Subscript] : enumerate(Subscripts))
    if (L.Values.hasData(Subscript) || (!IsBounded && !Describes))
      Cells = callIsl(isl_map_eliminate, Cells, isl_dim_out, D, 1U);
  return {Id, std::move(Subscripts), Cells, Data.empty() && !IsHull};
}

/// The loop to whose iterations a local array belongs.
const Loop &ownerOf(const std::vector<Path> &Paths, const Clone &C) {
  auto *Header = cast_or_null<BasicBlock>(C.Locals.lookup(Paths[0].Base));
  for (const Path &P : Paths)
    if (!Header || !C.Loops.isLoopHeader(Header) ||
        !C.Loops.getLoopFor(Header)->contains(P.Access))
      throw refusalAt(*P.Access, Why::IrregularLocal);
  return *C.Loops.getLoopFor(Header);
}

/// A temporary has one type of cell, and subscripts that are affine.
void screenLocal(const Array &A, ArrayRef<Instruction *> Accesses, Lifter &L) {
  for (Instruction *Access : Accesses)
    if (!A.Tables.empty() || bytesOf(*Access) != A.Unit ||
        getLoadStoreType(Access) != getLoadStoreType(Accesses[0]) ||
        L.Branches.around(Access->getParent()) ||
        any_of(L.Placed.at(Access).Subscripts,
               [](const Poly &P) { return P.has(Symbol::Atom); }))
      throw refusalAt(*Access, Why::IrregularLocal);
}

} // namespace

void liftArrays(Lifter &L) {
  std::vector<std::vector<Path>> Arrays = findPaths(L);
  if (Arrays.size() > MostArrays && L.C.Purpose == ToOptimise)
    throw Refusal{Why::TooLarge,
                  "more than " + std::to_string(MostArrays) + " arrays"};
  DenseSet<Value *> Written;
  for (const std::vector<Path> &Paths : Arrays)
    if (any_of(Paths, [](const Path &P) { return isa<StoreInst>(P.Access); }))
      // A row that was loaded before the loops is a base too.
      for (const Path &P : Paths)
        Written.insert(
            P.RowStart.isZero()
                ? L.Values.formOf(getLoadStorePointerOperand(P.Access)).Base
                : P.Base);
  screenAssumedValues(Written, L);

  for (auto [Id, Paths] : enumerate(Arrays)) {
    Value *Base = Paths[0].Base;
    Array A{nameOf(Paths, L.C, Id),
            L.C.isResultSlot(Base) ? Array::Result : Array::Memory};
    A.Base = L.Table.input(Base);
    A.Origin = Paths[0].Origin;
    if (L.C.Locals.contains(Base))
      A.LocalTo = ownerOf(Paths, L.C).getLoopDepth();
    else if (L.C.MayReshape && Paths[0].Offsets.size() == 1)
      A.IsDeadAfter = isDeadAfter(L.C, Base);
    std::vector<std::vector<Poly>> Subscripts(Paths.size());
    for (unsigned Level = 0; Level < Paths[0].Offsets.size(); ++Level)
      addLevel(A, Paths, Level, Subscripts, L);
    if (A.Strides.size() > MostDimensions)
      throw Refusal{Why::TooLarge, "an array with too many different strides"};
    A.Touched = isl::set::empty(
        universe(L.M.Context.ctx(), arrayName(Id), A.Strides.size()).space());
    std::vector<Instruction *> &Accesses = L.Accesses.emplace_back();
    for (auto [P, Its] : zip(Paths, Subscripts)) {
      L.Placed[P.Access] = place(P, Its, A, Id, Written, L);
      A.IsStoredTo |= isa<StoreInst>(P.Access);
      Accesses.push_back(P.Access);
    }
    if (A.LocalTo)
      screenLocal(A, Accesses, L);
    L.M.Arrays.push_back(std::move(A));
  }
}

} // namespace facet
