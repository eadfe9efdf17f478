// People call a pointwise function with one array for its input and its output:
//
//   for i: out[i] = 1 / (1 + exp(-in[i]))        sigmoid(n, x, x)
//
// If each cell is read before it is overwritten, the input behaves as a copy of
// its own. That must hold in the source, and in any order that a plan may
// choose: there, the store must depend on the read.

#include "analysis/InPlace.h"

#include <algorithm>

namespace facet {
namespace {

bool areInOneBody(const Statement &A, const Statement &B) {
  return A.depth() == B.depth() && commonDepth(A, B) == A.depth();
}

bool comesFirst(const Model &, const Statement &Reader,
                const Statement &Writer) {
  return Reader.Order <= Writer.Order;
}

/// Whether each instance of the writer uses what that of the reader computes.
bool feeds(const Model &M, const Statement &Reader, const Statement &Writer) {
  if (&Reader == &Writer)
    return true;
  const Expr &Passed = *Reader.Target;
  if (!M.Arrays[Passed.Id].isScratch() || !Passed.isPlainCell() ||
      std::ranges::count(M.Statements, Passed.Id,
                         [](const Statement &S) { return S.Target->Id; }) > 1)
    return false;
  auto Points = [](const Statement &S) {
    return callIsl(isl_set_reset_tuple_id, S.Domain);
  };
  return std::ranges::any_of(M.Statements, [&](const Statement &Next) {
    return areInOneBody(Reader, Next) && Reader.Order < Next.Order &&
           Next.Order <= Writer.Order &&
           std::ranges::any_of(
               Next.reads(),
               [&](const ExprRef &E) {
                 return E->isPlainCell() && isSameCell(*E, Passed);
               }) &&
           Points(Next).is_equal(Points(Reader)) && feeds(M, Next, Writer);
  });
}

using Ordering = bool(const Model &, const Statement &, const Statement &);

bool readsBeforeStores(const Model &M, ArrayId Output, ArrayId Input,
                       Ordering *IsOrdered) {
  for (const Statement &Reader : M.Statements)
    for (const ExprRef &E : Reader.reads())
      for (const Statement &Writer : M.Statements) {
        if (E->Id != Input || Writer.Target->Id != Output)
          continue;
        if (E->IsNominal || Writer.Target->IsNominal)
          return false;
        isl::map Meeting = E->Cells.intersect_domain(Reader.Domain)
                               .set_range_tuple(arrayName(Output))
                               .apply_range(Writer.Target->Cells
                                                .intersect_domain(Writer.Domain)
                                                .reverse());
        if (!Meeting.is_empty() &&
            !(areInOneBody(Reader, Writer) &&
              Meeting.is_subset(sharingOuter(Meeting, Reader.depth())) &&
              IsOrdered(M, Reader, Writer)))
          return false;
      }
  return true;
}

bool looksPointwise(const Model &M, ArrayId Output, ArrayId Input) {
  const Array &A = M.Arrays[Output], &B = M.Arrays[Input];
  if (B.IsStoredTo || A.LacksDeadStores || A.Unit != B.Unit ||
      A.Strides.empty() || A.Strides.size() != B.Strides.size() ||
      !A.Tables.empty() || !B.Tables.empty() || A.HasUnknownExtent ||
      B.HasUnknownExtent)
    return false;
  std::set<std::pair<ValueType, std::vector<Poly>>> Stored, Read;
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses())
      if (E->Id == Input || (E == S.Target && E->Id == Output)) {
        if (!E->Operands.empty())
          return false;
        (E->Id == Input ? Read : Stored).emplace(E->Type, E->Subscripts);
      }
  // Only of the output's cells does the guard know that they are all different.
  return !Read.empty() && std::ranges::includes(Stored, Read) &&
         callIsl(isl_set_reset_tuple_id, B.Touched)
             .is_subset(callIsl(isl_set_reset_tuple_id, A.Touched));
}

} // namespace

std::set<std::pair<ArrayId, ArrayId>> findInPlace(const Model &Source,
                                                  const Model &Planned) {
  std::set<std::pair<ArrayId, ArrayId>> Pairs;
  for (auto [Output, Input] : Source.Apart)
    if (!Source.hasAlarms() && Source.Scans.empty() &&
        looksPointwise(Source, Output, Input) &&
        readsBeforeStores(Source, Output, Input, comesFirst) &&
        readsBeforeStores(Planned, Output, Input, feeds))
      Pairs.emplace(Output, Input);
  return Pairs;
}

} // namespace facet
