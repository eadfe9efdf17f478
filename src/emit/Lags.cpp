// Tables are mostly filled in one or two rows that are used again and again:
//
//   for i: for j: row[j] = f(row[j], row[j - 1], a[i], b[j])
//
// In a wavefront, each lane then comes to a cell a few steps after the lane
// before it. So a cell is loaded for the first lane, is handed from lane to
// lane in registers, and is stored when it leaves the last. The same serves a
// row that is only read.
//
// A vector moves on when the next lane first needs it. That is legal if no
// store to it is still to come, and no later load of it follows the next lane's
// store. The full version keeps a margin from the edges, so the source touches
// every cell that is in the registers, and stores to every cell that they store
// to.

#include "emit/Bounds.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace facet {
namespace {

constexpr Symbol Lane{Symbol::Lane}, Copy{Symbol::Copy};
/// Each step between two lanes, or two accesses, takes registers.
constexpr int64_t MostSteps = 8;

/// The steps by which each lane follows the one before, if they share a row.
std::optional<int64_t> lagOf(const std::vector<Poly> &Form) {
  const auto Moving =
      std::ranges::find_if(Form, [](const Poly &P) { return P.has(Copy); });
  if (Moving == Form.end() || !Moving->coefficient(Copy))
    return std::nullopt;
  int64_t Lag = -Moving->coefficient(Lane) / Moving->coefficient(Copy);
  auto Follows = [&](const Poly &P) {
    return P.factorOf(Copy).isConstant() &&
           P.factorOf(Lane) == P.factorOf(Copy) * -Lag;
  };
  return Lag >= 1 && Lag <= MostSteps && std::ranges::all_of(Form, Follows)
             ? std::optional(Lag)
             : std::nullopt;
}

struct Touch {
  unsigned Member;
  const Expr *Access;
  /// The steps by which it is ahead.
  int64_t Lead;
  bool IsStore;
};

/// By what is left of their subscripts. Different lists share no cell.
std::map<std::vector<int64_t>, std::vector<Touch>>
touchesOf(const RegisterTile &T, const Family &Of) {
  const std::vector<Poly> &Form = std::get<2>(Of);
  size_t Moving =
      std::ranges::find_if(Form, [](const Poly &P) { return P.has(Copy); }) -
      Form.begin();
  std::map<std::vector<int64_t>, std::vector<Touch>> All;
  for (unsigned N = 0; N < T.Body.size(); ++N)
    for (const ExprRef &E :
         Statement{.Target = T.Body[N].Target, .Value = T.Body[N].Value}
             .accesses()) {
      const RegisterTile::Member &M = T.Body[N];
      if (familyOf(*E, M) != Of)
        continue;
      int64_t Lead =
          std::floor(double(E->Subscripts[Moving].at(M.Counters).constant()) /
                     double(Form[Moving].coefficient(Copy)));
      std::vector<int64_t> Rest;
      Rest.reserve(Form.size());
      for (unsigned D = 0; D < Form.size(); ++D)
        Rest.push_back(E->Subscripts[D].at(M.Counters).constant() -
                       Lead * Form[D].coefficient(Copy));
      All[Rest].push_back({N, E.get(), Lead, E == M.Target});
    }
  return All;
}

bool canSlide(const std::vector<Touch> &All, int64_t Lag) {
  return std::ranges::any_of(All,
                             [](const Touch &V) { return !V.Access->When; }) &&
         std::ranges::all_of(All, [&](const Touch &V) {
           return V.Access->Operands.empty() && !V.Access->IsNominal &&
                  V.Access->Type.Bits % 8 == 0 &&
                  !(V.IsStore && V.Access->When) &&
                  std::ranges::all_of(All, [&](const Touch &Other) {
                    return std::abs(V.Lead - Other.Lead) <
                           (V.IsStore ? Lag : MostSteps);
                  });
         });
}

void addSlide(const std::vector<Touch> &All, int64_t Lag, TileShape &Shape) {
  auto [Rear, Front] = std::ranges::minmax(All, {}, &Touch::Lead);
  for (const Touch &V : All)
    Shape.Sliding[{V.Member, V.Access}] = {Shape.Slides.size(),
                                           Front.Lead - V.Lead};
  Shape.Slides.push_back({Front.Member, Front.Access, Lag,
                          std::max(Lag, Front.Lead - Rear.Lead),
                          std::ranges::any_of(All, &Touch::IsStore)});
  Shape.Margin = std::max(Shape.Margin, Lag + Front.Lead - Rear.Lead);
}

} // namespace

void findSlides(const RegisterTile &T, TileShape &Shape) {
  if (!T.IsWavefront || !T.Copies || T.Loops.size() != 1)
    return;
  std::set<Family> Seen;
  for (const RegisterTile::Member &M : T.Body)
    for (const ExprRef &E :
         Statement{.Target = M.Target, .Value = M.Value}.accesses()) {
      Family Own = familyOf(*E, M);
      std::optional<int64_t> Lag = lagOf(std::get<2>(Own));
      if (!Lag || Shape.Uncached.contains(Own) || !Seen.insert(Own).second)
        continue;
      // Lanes that only read, and lie side by side, load one vector.
      if (*Lag == 1 && !Shape.Written.contains(Own) &&
          E->Subscripts.size() == 1 &&
          std::abs(std::get<2>(Own)[0].coefficient(Copy)) == 1)
        continue;
      auto Lists = touchesOf(T, Own);
      if (std::ranges::all_of(std::views::values(Lists),
                              [&](const std::vector<Touch> &All) {
                                return canSlide(All, *Lag);
                              }))
        for (const std::vector<Touch> &All : std::views::values(Lists))
          addSlide(All, *Lag, Shape);
    }
}

} // namespace facet
