// A window's size is a parameter like any other, but is nearly always small.
// It slides along a longer loop, with which it shares a subscript, and has one
// of these marks:
//
//   it is centred             for dy = -r..r: a[y + dy]
//   it cuts both ends         for y = r..h - r: for d = 1..r: a[y + d]
//   it is square, and cuts    for y < n - k, x < n - k: for dy < k, dx < k
//   it alone is square        for y < h, x < w: for dy < k, dx < k
//   it has the inner loops    for y < h, x < w: for dy < p, dx < q
//   of a plane's sliding sum

#include "cost/Windows.h"

#include <algorithm>

namespace facet {
namespace {

/// The usual side of a window in several dimensions, and in one.
constexpr int64_t Side = 7, Taps = 15;

/// Each counter's last value, where the parameters alone give one.
std::map<Symbol, Poly> lastValuesOf(const Statement &S) {
  std::map<Symbol, Poly> Last;
  for (const Poly &C : constraintsOf(hullOf(S.Domain)))
    if (std::vector<Symbol> Counters = C.termsWith(Symbol::Counter).symbols();
        Counters.size() == 1 && C.coefficient(Counters[0]) == -1 &&
        C.has(Symbol::Param))
      Last.emplace(Counters[0], C + Counters[0]);
  return Last;
}

/// Each counter, with the one that it is added to.
std::map<Symbol, Symbol> partnersOf(const Statement &S) {
  std::map<Symbol, Symbol> Partners;
  for (const ExprRef &E : S.accesses())
    for (const Poly &P : E->Subscripts)
      if (std::vector<Symbol> Both = P.termsWith(Symbol::Counter).symbols();
          Both.size() == 2)
        Partners.insert({{Both[0], Both[1]}, {Both[1], Both[0]}});
  return Partners;
}

/// The last values of the statement's loops over a window.
std::vector<Poly> windowOf(const Statement &S) {
  std::map<Symbol, Symbol> Partners = partnersOf(S);
  if (Partners.empty())
    return {};
  std::map<Symbol, Poly> Last = lastValuesOf(S);
  std::erase_if(Partners, [&](const auto &Pair) {
    return !Last.contains(Pair.first) || !Last.contains(Pair.second);
  });
  auto IsSquare = [&](Symbol Own) {
    return std::ranges::any_of(Partners, [&](const auto &Pair) {
      return Pair.first != Own && Last[Pair.first] == Last[Own];
    });
  };
  std::vector<Poly> Sure, Square, Inner;
  for (auto [Own, Other] : Partners) {
    std::vector<Symbol> Sizes = Last[Own].symbols();
    if (Sizes.size() != 1 || Last[Other].symbols() == Sizes)
      continue;
    int64_t Cut = -Last[Other].coefficient(Sizes[0]);
    if (Last[Own].coefficient(Sizes[0]) == 2 || Cut == 2 ||
        (Cut > 0 && IsSquare(Own)))
      Sure.push_back(Last[Own]);
    else if (IsSquare(Own) && !IsSquare(Other))
      Square.push_back(Last[Own]);
    else if (Own.Index >= Other.Index + 2)
      Inner.push_back(Last[Own]);
  }
  return !Sure.empty()                        ? Sure
         : Square.empty() && Inner.size() > 1 ? Inner
                                              : Square;
}

} // namespace

void guessWindows(Model &M) {
  for (const Statement &S : M.Statements) {
    std::vector<Poly> Ends =
        S.depth() == M.depth() ? windowOf(S) : std::vector<Poly>();
    isl::set Usual = anyParameters(M.Context.ctx());
    for (const Poly &Last : Ends)
      Usual =
          whereNonNegative(Usual, (Ends.size() > 1 ? Side : Taps) - 1 - Last);
    if (!Ends.empty() && !S.Domain.intersect_params(Usual).is_empty()) {
      M.Windows = {unsigned(Ends.size()), Usual};
      return;
    }
  }
}

} // namespace facet
