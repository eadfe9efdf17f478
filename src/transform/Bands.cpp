// Finds permutable bands.
//
// An axis starts as one position of the lead statement, and spreads along the
// dependences. Each further statement takes the position of its own, shifted,
// that lies closest to its neighbours' without going backwards:
//
//   S[i, j, k]: a[i][j] -= a[i][k] * a[j][k]      along k:  S: k
//   T[i, j]:    a[i][j] /= a[j][j]                          T: j
//
// Failing that, it takes the earliest or latest position that they allow.
// Unlike a search over all affine functions, this keeps the axes parallel to
// the arrays' rows, which is what vectors need.

#include "transform/Bands.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// A larger shift would be a trip count that happens to be constant.
constexpr int64_t LargestShift = 16;
constexpr int64_t LargestSkew = 4;

/// A dependence between a statement and one whose position is settled.
struct Link {
  const Dependence *Edge;
  bool IsIncoming;
  Poly Other;
};

struct Fit {
  Poly Position;
  /// The longest distance along it; lower is better.
  int64_t Reach;
};

/// The candidate, shifted so that every dependence goes forwards. If the others
/// may still move, the distances need only have a bound.
std::optional<Fit> fit(const Poly &Candidate, const std::vector<Link> &Links,
                       const Dependence *Self, bool MayShiftOthers) {
  constexpr int64_t Far = int64_t(1) << 40;
  int64_t Least = -Far, Most = Far, Reach = 0;
  for (const Link &L : Links) {
    Interval D = L.IsIncoming ? distanceOf(L.Edge->Pairs, L.Other, Candidate)
                              : distanceOf(L.Edge->Pairs, Candidate, L.Other);
    if (!D.Min)
      return std::nullopt;
    if (L.IsIncoming)
      Least = std::max(Least, -*D.Min);
    else
      Most = std::min(Most, *D.Min);
    Reach = std::max(Reach, D.Max && *D.Max - *D.Min <= LargestShift
                                ? *D.Max - *D.Min
                                : Far);
  }
  int64_t Shift = std::max(Least, std::min<int64_t>(Most, 0));
  if ((Least > Most && !MayShiftOthers) || std::abs(Shift) > LargestShift ||
      (Self && !distanceOf(Self->Pairs, Candidate, Candidate).isForward()))
    return std::nullopt;
  return Fit{Candidate + Shift, Reach};
}

/// The latest positions of its sources, and the earliest of its sinks.
std::vector<Poly> derivedPositions(const std::vector<Link> &Links) {
  std::vector<Poly> Result;
  for (const Link &L : Links) {
    isl::map ToOther = L.IsIncoming ? L.Edge->Pairs.reverse() : L.Edge->Pairs;
    isl::map Positions =
        ToOther.apply_range(toMap({L.Other}, ToOther.range().space()));
    for (const std::vector<Poly> &Piece :
         piecesOf(L.IsIncoming ? Positions.lexmax() : Positions.lexmin()))
      if (!Piece[0].has(Symbol::Var) && !std::ranges::count(Result, Piece[0]))
        Result.push_back(Piece[0]);
  }
  return Result;
}

/// The subscripts of S that index what the settled statements' positions do.
std::vector<Poly> sharedSubscripts(const Model &M, const Statement &S,
                                   const Axis &Settled) {
  std::vector<Poly> Result;
  for (const auto &[Stmt, Position] : Settled)
    for (const ExprRef &Theirs : M.Statements[Stmt].accesses())
      for (unsigned D = 0; D < Theirs->Subscripts.size(); ++D) {
        Poly Offset = Position - elementOf(*Theirs)[D];
        // A skewed position also moves with the loops that both are in.
        if (Position.isConstant() || Theirs->Subscripts[D].isConstant() ||
            std::ranges::any_of(Offset.symbols(), [&](Symbol X) {
              return X.Kind != Symbol::Param &&
                     (X.Kind != Symbol::Counter ||
                      X.Index >= commonDepth(S, M.Statements[Stmt]) ||
                      Theirs->Subscripts[D].has(X));
            }))
          continue;
        for (const ExprRef &Mine : S.accesses())
          if (Mine->Id == Theirs->Id &&
              !Mine->Subscripts[D].has(Symbol::Atom)) {
            Poly P = elementOf(*Mine)[D] + Offset;
            // An array's lower bound cancels out.
            if (Result.size() < 2 &&
                !(Offset.has(Symbol::Param) && P.has(Symbol::Param)) &&
                std::ranges::none_of(
                    Result, [&](auto &Q) { return (P - Q).isConstant(); }))
              Result.push_back(P);
          }
      }
  return Result;
}

std::optional<Poly> place(const Site &G, const Part &P, const Axis &Settled,
                          bool MayShiftOthers) {
  std::vector<Link> Links;
  const Dependence *Self = nullptr;
  for (const Dependence &D : G.Edges)
    if (D.From == P.Stmt && D.To == P.Stmt)
      Self = &D;
    else if (D.To == P.Stmt && Settled.contains(D.From))
      Links.push_back({&D, true, Settled.at(D.From)});
    else if (D.From == P.Stmt && Settled.contains(D.To))
      Links.push_back({&D, false, Settled.at(D.To)});

  const Statement &S = G.statement(P);
  std::vector<Poly> Candidates;
  for (const auto &[Stmt, Position] : Settled) {
    const Statement &Other = G.M->Statements[Stmt];
    unsigned Common = commonDepth(S, Other);
    // The parts of a complex number may not depend on each other, yet belong
    // together.
    if (Common == S.depth() && Common == Other.depth() &&
        elementOf(*S.Target) == elementOf(*Other.Target))
      if (std::optional<Fit> F = fit(Position, Links, Self, MayShiftOthers))
        return F->Position;
    if (std::ranges::all_of(Position.symbols(), [&](Symbol X) {
          return X.Kind != Symbol::Counter || X.Index < Common;
        }))
      Candidates.push_back(Position);
  }
  for (const std::vector<Poly> &More :
       {sharedSubscripts(*G.M, S, Settled), naturalPositions(*G.M, S)})
    Candidates.insert(Candidates.end(), More.begin(), More.end());

  std::optional<Fit> Best;
  std::set<Poly> Tried;
  auto Try = [&](const std::vector<Poly> &Options) {
    for (const Poly &Candidate : Options) {
      if (Best && Best->Reach == 0)
        return;
      if (Tried.insert(Candidate).second)
        if (std::optional<Fit> F = fit(Candidate, Links, Self, MayShiftOthers))
          if (!Best || F->Reach < Best->Reach)
            Best = F;
    }
  };
  Try(Candidates);
  if (!Best)
    Try(derivedPositions(Links));
  return Best ? std::optional(Best->Position) : std::nullopt;
}

/// Spreads a position of the lead to the whole site.
std::optional<Axis> spread(const Site &G, StmtId Lead, const Poly &Seed,
                           bool MayShiftOthers = false) {
  for (const Dependence &D : G.Edges)
    if (D.From == Lead && D.To == Lead &&
        !distanceOf(D.Pairs, Seed, Seed).isForward())
      return std::nullopt;
  Axis Settled{{Lead, Seed}};
  while (Settled.size() < G.Parts.size()) {
    auto Pull = [&](const Part &P) {
      if (Settled.contains(P.Stmt))
        return -1L;
      return std::ranges::count_if(G.Edges, [&](const Dependence &D) {
        return (D.From == P.Stmt && Settled.contains(D.To)) ||
               (D.To == P.Stmt && Settled.contains(D.From));
      });
    };
    const Part &Next = *std::ranges::max_element(G.Parts, {}, Pull);
    std::optional<Poly> Position = place(G, Next, Settled, MayShiftOthers);
    if (!Position)
      return std::nullopt;
    Settled[Next.Stmt] = *Position;
  }
  return MayShiftOthers ? G.delayed(Settled) : Settled;
}

/// The positions that S has already: the fixed ones, then the axes'.
std::vector<Poly> rowsOf(const Site &G, StmtId S,
                         const std::vector<BandAxis> &Axes) {
  std::vector<Poly> Rows = G.fixedPositions(S);
  for (const BandAxis &A : Axes)
    Rows.push_back(A.Position.at(S));
  return Rows;
}

bool addsRank(std::vector<Poly> Rows, const Poly &Position) {
  unsigned Before = rankOf(Rows);
  Rows.push_back(Position);
  return rankOf(Rows) > Before;
}

/// Appends the axes that are valid for the site and independent of Axes.
void extend(const Site &G, std::vector<BandAxis> &Axes, unsigned Level) {
  const Part &Lead = G.lead();
  std::vector<Poly> Seeds = naturalPositions(*G.M, G.statement(Lead));
  // An axis that stands for a sum of counters may have to run backwards.
  bool IsReindexed = !Seeds.empty() && Seeds[0] != Poly(counter(0));
  for (unsigned D = 1; D < Seeds.size(); ++D)
    for (unsigned Inner = D + 1; Inner < Seeds.size(); ++Inner)
      IsReindexed |= Seeds[D].has(counter(Inner));
  // In a back substitution, a loop that counts down leads those that count up.
  bool CountsDown =
      std::ranges::any_of(G.statement(Lead).reads(), [&](const ExprRef &E) {
        return G.M->isWritten(E->Id) &&
               std::ranges::any_of(E->Subscripts, [](const Poly &P) {
                 Poly Moving = P.termsWith(Symbol::Counter);
                 return Moving.terms().size() == 1 &&
                        Moving.terms().begin()->second < 0;
               });
      });
  for (const Poly &Seed : Seeds) {
    if (!addsRank(rowsOf(G, Lead.Stmt, Axes), Seed))
      continue;
    std::optional<Axis> A = spread(G, Lead.Stmt, Seed);
    if (!A && (IsReindexed || CountsDown))
      A = spread(G, Lead.Stmt, -Seed);
    if (A)
      Axes.push_back({*A, Level == 0 && G.isParallel(*A), Level});
  }
}

/// Whether the statements' domains coincide, seen along the axes.
bool areAligned(const Site &G, const std::vector<BandAxis> &Axes) {
  auto Image = [&](const Part &P) {
    std::vector<Poly> Positions;
    Positions.reserve(Axes.size());
    for (const BandAxis &A : Axes)
      Positions.push_back(A.Position.at(P.Stmt));
    return P.Domain.apply(toMap(Positions, P.Domain.space()));
  };
  const Part &First = G.Parts[0];
  return std::ranges::all_of(G.Parts, [&](const Part &P) {
    // Statements of one body may differ by a condition; masks take care of it.
    bool IsSameBody = G.statement(P).depth() == G.statement(First).depth() &&
                      commonDepth(G.statement(P), G.statement(First)) ==
                          G.statement(P).depth() &&
                      rowsOf(G, P.Stmt, Axes) == rowsOf(G, First.Stmt, Axes);
    return IsSameBody || Image(P).is_equal(Image(First));
  });
}

/// The axis with the statements of each innermost loop delayed alike, as they
/// must be to share a register. Nothing if it is too steep for that.
std::optional<Axis> withWholeBodies(const Site &G, Axis Along) {
  for (size_t Round = 0; Round < G.Parts.size(); ++Round) {
    Axis Alike = Along;
    for (auto &[Id, Own] : Alike)
      for (const auto &[OtherId, Other] : Along) {
        const Statement &S = G.M->Statements[Id], &T = G.M->Statements[OtherId];
        if (S.depth() == T.depth() && commonDepth(S, T) == S.depth() &&
            (Other - Own).isConstant() && (Other - Own).constant() > 0)
          Own = Other;
      }
    if (Alike == Along)
      return Along;
    std::optional<Axis> Legal = G.delayed(Alike);
    if (!Legal)
      break;
    Along = *Legal;
  }
  return std::nullopt;
}

} // namespace

std::vector<BandAxis> findBand(const Site &G) {
  std::vector<BandAxis> Band;
  extend(G, Band, 0);
  // A parallel axis may run either way: follow the lead's stores upwards.
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  std::optional<unsigned> Row = G.M->Arrays[Target.Id].contiguousDimension();
  for (BandAxis &A : Band)
    if (A.IsParallel && Row &&
        (elementOf(Target)[*Row] + A.Position[Lead.Stmt])
            .termsWith(Symbol::Counter)
            .isZero())
      for (auto &Entry : A.Position)
        Entry.second = -Entry.second;
  return Band;
}

std::vector<BandAxis> skewBand(const Site &G, std::vector<BandAxis> Band) {
  auto Serial = std::ranges::find(Band, false, &BandAxis::IsParallel);
  if (Serial == Band.end())
    return Band;
  const Part &Lead = G.lead();
  // Each new axis leans on the first, or on the axis that was skewed before it.
  std::vector<Poly> Slopes{Serial->Position.at(Lead.Stmt)};
  for (const Poly &Seed : naturalPositions(*G.M, G.statement(Lead))) {
    if (!addsRank(rowsOf(G, Lead.Stmt, Band), Seed))
      continue;
    std::optional<Axis> A;
    for (unsigned N = 0; N < Slopes.size() && !A; ++N)
      for (int64_t Skew = 1; Skew <= LargestSkew && !A; ++Skew)
        A = spread(G, Lead.Stmt, Seed + Slopes[N] * Skew, true);
    if (!A)
      break;
    Slopes.push_back(A->at(Lead.Stmt));
    Band.push_back({.Position = *A, .IsSkewed = true});
  }
  return Band;
}

std::vector<BandAxis> wavefrontOf(const Site &G, std::vector<BandAxis> Band) {
  auto Steeper = [&](Axis Along) {
    for (auto &[Stmt, Position] : Along)
      Position += Band[0].Position.at(Stmt);
    return Along;
  };
  Axis &Steps = Band[1].Position;
  std::optional<Axis> Whole = withWholeBodies(G, Steps);
  Steps = Whole ? *Whole : withWholeBodies(G, Steeper(Steps)).value_or(Steps);
  Site Front = G;
  Front.fix(Steps);
  // Both axes go forwards, so their sum stands still only if both do.
  if (!Front.isParallel(Band[0].Position))
    Steps = Steeper(Steps);
  Band[0].IsWavefront = Band[1].IsSkewed = true;
  return Band;
}

std::optional<std::vector<BandAxis>> completeNest(const Site &G,
                                                  std::vector<BandAxis> Axes) {
  unsigned Rank = G.rank(G.lead());
  if (std::ranges::any_of(G.Parts,
                          [&](const Part &P) { return G.rank(P) != Rank; }))
    return std::nullopt;
  Site Rest = G;
  for (unsigned Level = 1, Done = 0;; ++Level) {
    for (; Done < Axes.size(); ++Done)
      if (!Axes[Done].IsParallel)
        Rest.fix(Axes[Done].Position);
    if (Done == Rank)
      break;
    extend(Rest, Axes, Level);
    if (Done == Axes.size())
      return std::nullopt;
  }
  if (std::ranges::any_of(Rest.Edges,
                          [](const Dependence &D) { return D.From >= D.To; }))
    return std::nullopt;
  for (const Part &P : G.Parts) {
    std::vector<Poly> Rows = rowsOf(G, P.Stmt, Axes);
    if (!solveCounters(Rows, std::vector<Poly>(Rows.size()),
                       G.statement(P).depth()))
      return std::nullopt;
  }
  if (!areAligned(G, Axes))
    return std::nullopt;
  return Axes;
}

} // namespace facet
