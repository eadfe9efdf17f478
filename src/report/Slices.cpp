// Small, concrete pictures of an iteration space. The parameters get the least
// values that fill the picture, so that a triangle shows as one.

#include "report/Slices.h"

#include <algorithm>
#include <bitset>

namespace facet {
namespace {

constexpr unsigned Side = 8, Cells = Side * Side, DrawnTile = 3, MostSlices = 3;

std::vector<int64_t> coordinatesOf(const isl::point &At) {
  isl::multi_val Values = At.multi_val();
  std::vector<int64_t> Result(Values.size());
  for (unsigned D = 0; D < Result.size(); ++D)
    Result[D] = Values.at(D).num_si();
  return Result;
}

void narrowIfPossible(isl::set &S, const isl::set &To) {
  if (isl::set Both = S.intersect(To); !Both.is_empty())
    S = Both;
}

isl::set smallParameters(const Model &M, const Statement &S) {
  isl::set Allowed = S.Domain.params().intersect(M.Context);
  for (unsigned D = 0; D < S.depth(); ++D)
    narrowIfPossible(
        Allowed,
        whereNonNegative(S.Domain, Poly(counter(D)) - (Side - 1)).params());
  for (Symbol X : parametersOf(Allowed)) {
    narrowIfPossible(Allowed, whereNonNegative(Allowed, X));
    int64_t Least =
        boundsOf(callIsl(isl_set_from_params, Allowed), X).Min.value_or(0);
    narrowIfPossible(Allowed, between(Allowed, Least, X, Least));
  }
  return Allowed;
}

/// The smallest step along each position that has tiles, on the way to the
/// statement's widest register tile.
using Tiling = std::map<Poly, int64_t>;

void findTiling(const Node &N, StmtId S, Tiling Outer, Tiling &Best,
                unsigned &Widest) {
  if (std::ranges::count(N.Parts, S, &Part::Stmt) == 0)
    return;
  auto Note = [&](const Loop &L) {
    Poly Position = L.Position.at(S).termsWith(Symbol::Counter);
    if (L.Step > 1 && !L.Last && !Position.isZero())
      Outer[Position] = L.Step;
  };
  if (N.Kind == Node::Repeat) {
    Note(N.Loop);
    // A loop that is outside all tiles along it makes them one iteration long.
    if (Poly Position = N.Loop.Position.at(S).termsWith(Symbol::Counter);
        !N.Loop.Last && !Position.isZero())
      Outer.try_emplace(Position, 1);
  }
  std::ranges::for_each(N.Registers.Loops, Note);
  for (const Node &Child : N.Children)
    findTiling(Child, S, Outer, Best, Widest);
  if (unsigned Width = N.Registers.lanes() * N.Registers.copies();
      N.Kind == Node::Tile && Width > Widest) {
    Widest = Width;
    Best = Outer;
  }
}

class Slicer {
public:
  Slicer(const Plan &P, const Dependences &D, StmtId Main,
         const Vocabulary &Words)
      : M(P.M), D(D), Main(P.M.Statements[Main]), Words(Words),
        Parameters(smallParameters(M, this->Main)) {
    unsigned Widest = 0;
    findTiling(P.Root, Main, {}, Tiles, Widest);
  }

  Slice slice(unsigned Outer) const {
    // Hold the other loops where the picture is fullest.
    std::vector<std::vector<int64_t>> Points;
    unsigned Held = 0;
    for (unsigned Value : {1U, 0U, Side - 1})
      if (auto More = pointsOf(window(Main, Outer, Value));
          More.size() > Points.size()) {
        Points = std::move(More);
        Held = Value;
      }
    Slice Result{Words.counterOf(Main, Outer),
                 Words.counterOf(Main, Outer + 1)};
    std::map<std::vector<int64_t>, unsigned> Numbers;
    for (const std::vector<int64_t> &At : Points) {
      std::vector<Poly> Counters(At.begin(), At.end());
      std::vector<int64_t> Tile;
      for (const auto &[Position, Step] : Tiles) {
        int64_t Here = Position.at(Counters).constant();
        int64_t Length = std::min<int64_t>(Step, DrawnTile);
        Tile.push_back((Here - (Here < 0 ? Length - 1 : 0)) / Length);
      }
      Result.Points.push_back(
          {unsigned(At[Outer]), unsigned(At[Outer + 1]),
           Numbers.try_emplace(Tile, Numbers.size()).first->second});
    }
    for (const auto &[Position, Step] : Tiles)
      if (Position.has(counter(Outer)) || Position.has(counter(Outer + 1)))
        Result.TileSides.emplace_back(Position.str([&](Symbol S) {
          return Words.counterOf(Main, S.Index);
        }),
                                      Step);
    if (std::ranges::all_of(Result.TileSides,
                            [](const auto &Each) { return Each.second == 1; }))
      Result.TileSides.clear();
    addArrows(Result, Outer, Held);
    return Result;
  }

private:
  isl::set window(const Statement &S, unsigned Outer, unsigned Held) const {
    isl::set Points = S.Domain.intersect_params(Parameters);
    for (unsigned Depth = 0; Depth < S.depth(); ++Depth)
      Points = Depth == Outer || Depth == Outer + 1
                   ? between(Points, 0, counter(Depth), Side - 1)
                   : between(Points, Held, counter(Depth), Held);
    return Points;
  }

  static std::vector<std::vector<int64_t>> pointsOf(const isl::set &S) {
    std::vector<std::vector<int64_t>> Points;
    S.project_out_all_params().foreach_point(
        [&](const isl::point &At) { Points.push_back(coordinatesOf(At)); });
    std::ranges::sort(Points);
    return Points;
  }

  /// Statements in the same outer loop are drawn on the same points.
  void addArrows(Slice &Picture, unsigned Outer, unsigned Held) const {
    std::map<std::pair<int64_t, int64_t>, unsigned> Number;
    for (const Slice::Point &At : Picture.Points)
      Number.try_emplace({At.Outer, At.Inner}, Number.size());
    std::vector<std::bitset<Cells>> Next(Number.size()), Reach(Number.size());
    unsigned Depth = Main.depth();
    for (const Dependence &Each : D) {
      const Statement &A = M.Statements[Each.From], &B = M.Statements[Each.To];
      unsigned Shared = std::min(commonDepth(A, Main), commonDepth(B, Main));
      if (A.depth() != Depth || B.depth() != Depth || Shared <= Outer)
        continue;
      for (const std::vector<int64_t> &Pair :
           pointsOf(Each.Pairs.intersect_domain(window(A, Outer, Held))
                        .intersect_range(window(B, Outer, Held))
                        .wrap()
                        .flatten())) {
        auto From = Number.find({Pair[Outer], Pair[Outer + 1]}),
             To = Number.find({Pair[Depth + Outer], Pair[Depth + Outer + 1]});
        if (From != Number.end() && To != Number.end() &&
            From->second < To->second &&
            (Shared > Outer + 1 || Pair[Outer] < Pair[Depth + Outer]))
          Next[From->second].set(To->second);
      }
    }
    for (unsigned From = Next.size(); From-- > 0;)
      for (unsigned To = From + 1; To < Next.size(); ++To)
        if (Next[From][To] && !Reach[From][To]) {
          Picture.Arrows.emplace_back(From, To);
          (Reach[From] |= Reach[To]).set(To);
        }
  }

  const Model &M;
  const Dependences &D;
  const Statement &Main;
  const Vocabulary &Words;
  isl::set Parameters;
  Tiling Tiles;
};

} // namespace

std::vector<Slice> slicesOf(const Plan &P, const Dependences &D, unsigned Nest,
                            const Vocabulary &Words) {
  auto Rank = [&](const Statement &S) {
    return std::tuple(S.Nest == Nest, !S.IsBorder, S.depth() - S.Pinned);
  };
  auto First = P.M.Statements.begin();
  auto Main = std::ranges::max_element(First, First + P.FirstFill, {}, Rank);
  std::vector<Slice> Slices;
  if (Main->Nest != Nest || Main->depth() < 2)
    return Slices;
  Slicer Cutter(P, D, Main - First, Words);
  for (unsigned Inner = std::max(Main->depth(), MostSlices + 1) - MostSlices;
       Inner < Main->depth(); ++Inner)
    if (Slice Each = Cutter.slice(Inner - 1); !Each.Points.empty())
      Slices.push_back(std::move(Each));
  return Slices;
}

} // namespace facet
