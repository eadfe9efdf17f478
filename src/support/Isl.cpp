#include "support/Isl.h"

#include "support/Refusal.h"

#include "llvm/ADT/ScopeExit.h"

#include <isl/options.h>

namespace facet {
namespace {

/// Constants past this would overflow the generated index arithmetic.
constexpr int64_t LargestConstant = int64_t(1) << 60;

std::optional<int64_t> toInteger(const isl::val &V) {
  if (!V.is_int() || V.abs().gt(LargestConstant))
    return std::nullopt;
  return V.num_si();
}

unsigned checked(isl_size Size) {
  if (Size < 0)
    throw isl::exception("isl failed");
  return Size;
}

unsigned sizeOf(const isl::space &Space, isl_dim_type Type) {
  return checked(isl_space_dim(Space.get(), Type));
}

Symbol parameterAt(const isl::space &Space, unsigned Position) {
  return symbolOf(
      isl::manage(isl_space_get_dim_id(Space.get(), isl_dim_param, Position))
          .name());
}

isl::space withParametersOf(const Poly &P, isl::space Space) {
  for (Symbol S : P.symbols())
    if (S.Kind != Symbol::Counter)
      Space = Space.add_param(S.name());
  return Space;
}

isl::set whereZero(const isl::set &S, const Poly &P) {
  return S.intersect(callIsl(isl_aff_zero_basic_set, toAff(P, S.space())));
}

bool isPastLimit(isl_ctx *Ctx) {
  isl_val *Probe = isl_val_zero(Ctx);
  bool Failed = !Probe;
  isl_val_free(Probe);
  return Failed;
}

// isl does not say, so this finds the least limit that it is not past.
unsigned long operationsOf(isl_ctx *Ctx) {
  unsigned long Limit = isl_ctx_get_max_operations(Ctx), Low = 1, High = Limit;
  while (Low < High) {
    unsigned long Middle = Low + (High - Low) / 2;
    isl_ctx_set_max_operations(Ctx, Middle);
    if (isPastLimit(Ctx))
      Low = Middle + 1;
    else
      High = Middle;
  }
  isl_ctx_set_max_operations(Ctx, Limit);
  isl_ctx_reset_error(Ctx);
  return Low;
}

/// Runs the work on a share of what is left of the budget, and says whether
/// that was enough.
bool finishesWithin(isl_ctx *Ctx, unsigned long Share,
                    const std::function<void()> &Work) {
  unsigned long Limit = isl_ctx_get_max_operations(Ctx);
  isl_ctx_set_max_operations(Ctx, std::min(Limit, operationsOf(Ctx) + Share));
  llvm::scope_exit Restore([&] { isl_ctx_set_max_operations(Ctx, Limit); });
  try {
    Work();
    return true;
  } catch (const isl::exception &) {
    if (!isPastLimit(Ctx))
      throw;
    isl_ctx_reset_error(Ctx);
    return false;
  }
}

} // namespace

IslContext::IslContext(unsigned long Budget) : Ctx(isl_ctx_alloc()) {
  isl_options_set_on_error(Ctx, ISL_ON_ERROR_CONTINUE);
  renew(Budget);
}

void IslContext::renew(unsigned long Budget) {
  isl_ctx_reset_operations(Ctx);
  // To isl, 0 means no limit.
  isl_ctx_set_max_operations(Ctx, std::max(Budget, 1UL));
}

IslContext::~IslContext() { isl_ctx_free(Ctx); }

bool IslContext::isSpent() const { return isPastLimit(Ctx); }

unsigned long IslContext::used() const { return operationsOf(Ctx); }

double shareSpent(isl::ctx Ctx) {
  return double(operationsOf(Ctx.get())) /
         isl_ctx_get_max_operations(Ctx.get());
}

std::optional<Refusal> refusalFrom(const IslContext &Isl,
                                   const std::function<void()> &Work) {
  try {
    Work();
    return std::nullopt;
  } catch (const Refusal &Reason) {
    return Isl.isSpent() ? Refusal{Why::OverBudget} : Reason;
  } catch (const std::exception &Error) {
    const char *Cause = isl_ctx_last_error_msg(Isl.get().get());
    return Isl.isSpent() ? Refusal{Why::OverBudget}
                         : Refusal{Why::Bug, Cause ? Cause : Error.what()};
  }
}

Symbol symbolOf(const std::string &Name) {
  if (Name == "lane" || Name == "copy")
    return {Name == "lane" ? Symbol::Lane : Symbol::Copy};
  return {Name[0] == 'p' ? Symbol::Param : Symbol::Var,
          static_cast<unsigned>(std::stoul(Name.substr(1)))};
}

isl::set universe(isl::ctx Ctx, const std::string &Name, unsigned Rank) {
  isl::space Unit = isl::space::unit(Ctx);
  return (Name.empty() ? Unit.add_unnamed_tuple(Rank)
                       : Unit.add_named_tuple(Name, Rank))
      .universe_set();
}

isl::set anyParameters(isl::ctx Ctx) {
  return isl::space::unit(Ctx).universe_set();
}

isl::aff toAff(const Poly &P, const isl::space &Given) {
  if (!P.isAffine())
    throw Refusal{Why::Bug, "a product reached isl"};
  isl::space Space = withParametersOf(P, Given);
  isl::aff Result = Space.zero_aff_on_domain();
  for (const auto &[M, Factor] : P.terms()) {
    isl::val Value(Space.ctx(), Factor);
    if (M.empty())
      Result = callIsl(isl_aff_set_constant_val, Result, Value);
    else if (M[0].Kind == Symbol::Counter)
      Result = callIsl(isl_aff_set_coefficient_val, Result, isl_dim_in,
                       M[0].Index, Value);
    else
      Result = callIsl(isl_aff_set_coefficient_val, Result, isl_dim_param,
                       isl_space_find_dim_by_name(Space.get(), isl_dim_param,
                                                  M[0].name().c_str()),
                       Value);
  }
  return Result;
}

std::optional<Poly> toPoly(const isl::aff &A) {
  if (A.involves_locals())
    return std::nullopt;
  std::optional<int64_t> Constant = toInteger(A.constant_val());
  if (!Constant)
    return std::nullopt;
  Poly Result = *Constant;
  isl::space Space = isl::manage(isl_aff_get_space(A.get()));
  for (isl_dim_type Type : {isl_dim_param, isl_dim_in})
    for (unsigned D = 0, End = sizeOf(Space, Type); D < End; ++D) {
      std::optional<int64_t> Factor =
          toInteger(isl::manage(isl_aff_get_coefficient_val(A.get(), Type, D)));
      if (!Factor)
        return std::nullopt;
      if (*Factor)
        Result += Poly(
            {Type == isl_dim_in ? counter(D) : parameterAt(Space, D)}, *Factor);
    }
  return Result;
}

isl::map toMap(const std::vector<Poly> &Values, const isl::space &Given,
               const std::string &Name) {
  isl::space Space = Given;
  for (const Poly &P : Values)
    Space = withParametersOf(P, Space);
  isl::multi_aff Function =
      (Name.empty() ? Space.add_unnamed_tuple(Values.size())
                    : Space.add_named_tuple(Name, Values.size()))
          .zero_multi_aff();
  for (unsigned D = 0; D < Values.size(); ++D)
    Function = Function.set_at(D, toAff(Values[D], Space));
  return Function.as_map();
}

std::vector<std::vector<Poly>> piecesOf(const isl::map &Function) {
  std::vector<std::vector<Poly>> Pieces;
  Function.as_pw_multi_aff().foreach_piece(
      [&](const isl::set &, const isl::multi_aff &Piece) {
        std::vector<Poly> Values;
        for (unsigned D = 0; D < Piece.size(); ++D)
          if (std::optional<Poly> P = toPoly(Piece.at(D)))
            Values.push_back(*P);
        if (Values.size() == Piece.size())
          Pieces.push_back(std::move(Values));
      });
  return Pieces;
}

std::optional<std::vector<Poly>> asFunction(const isl::map &Map) {
  isl::map Hull = callIsl(isl_basic_map_remove_divs, Map.affine_hull());
  if (!Hull.is_single_valued())
    return std::nullopt;
  std::vector<std::vector<Poly>> Pieces = piecesOf(Hull);
  if (Pieces.size() != 1)
    return std::nullopt;
  return Pieces[0];
}

isl::set whereNonNegative(const isl::set &S, const Poly &P) {
  return S.intersect(callIsl(isl_aff_neg_basic_set, toAff(-P - 1, S.space())));
}

isl::set between(const isl::set &S, const Poly &Low, const Poly &P,
                 const Poly &High) {
  if (Low == High)
    return whereZero(S, P - Low);
  return whereNonNegative(whereNonNegative(S, P - Low), High - P);
}

Interval boundsOf(const isl::set &S, const Poly &P) {
  if (P.isConstant())
    return {P.constant(), P.constant()};
  isl::aff A = toAff(P, S.space());
  return {toInteger(S.min_val(A)), toInteger(S.max_val(A))};
}

// Over large strides, the cuts of integer programming make ever longer numbers,
// and each operation ever slower. Rational points need no cuts. A union with
// divisions is solved piece by piece: isl crashes if its operations run out at
// some points of subtracting such sets.
std::pair<isl::pw_aff, isl::pw_aff> extremesOf(const isl::set &Values,
                                               const isl::set &Context) {
  constexpr unsigned long MostOperations = 20000;
  // A loop that is unrolled by hand has a piece for each copy, all alike.
  constexpr unsigned MostPieces = 4, MostUnrolled = 16;
  std::pair<isl::pw_aff, isl::pw_aff> Extremes;
  auto Solve = [&](const isl::set &S) {
    isl::set Plain = S.gist_params(Context);
    Extremes.first = callIsl(isl_set_dim_min, Plain, 0).gist_params(Context);
    Extremes.second = callIsl(isl_set_dim_max, Plain, 0).gist_params(Context);
  };
  auto SolveEach = [&] {
    Values.foreach_basic_set([&](const isl::set &Piece) {
      auto [Least, Most] = extremesOf(Piece, Context);
      Extremes =
          Extremes.first.is_null()
              ? std::pair(Least, Most)
              : std::pair(callIsl(isl_pw_aff_union_min, Extremes.first, Least),
                          callIsl(isl_pw_aff_union_max, Extremes.second, Most));
    });
  };
  isl_ctx *Ctx = Values.ctx().get();
  if (!Values.involves_locals() || Values.n_basic_set() < 2) {
    if (!finishesWithin(Ctx, MostOperations,
                        [&] { Solve(simplified(Values)); }))
      Solve(callIsl(isl_set_remove_divs, Values));
  } else if (Values.n_basic_set() <= MostPieces) {
    SolveEach();
  } else if (Values.n_basic_set() > MostUnrolled ||
             !finishesWithin(Ctx, 2 * MostOperations, SolveEach) ||
             std::max(isl_pw_aff_n_piece(Extremes.first.get()),
                      isl_pw_aff_n_piece(Extremes.second.get())) >
                 int(MostPieces)) {
    Solve(callIsl(isl_set_remove_divs, Values));
  }
  return Extremes;
}

isl::map sharingOuter(isl::map Pairs, unsigned Depth) {
  for (unsigned D = 0; D < Depth; ++D)
    Pairs = callIsl(isl_map_equate, Pairs, isl_dim_in, D, isl_dim_out, D);
  return Pairs;
}

Poly distanceOn(const isl::map &Pairs, const Poly &From, const Poly &To) {
  unsigned Shift = Pairs.domain_tuple_dim();
  return To.substitute([&](Symbol S) {
    return Poly(S.Kind == Symbol::Counter ? counter(S.Index + Shift) : S);
  }) - From;
}

Interval distanceOf(const isl::map &Pairs, const Poly &From, const Poly &To) {
  return boundsOf(Pairs.wrap(), distanceOn(Pairs, From, To));
}

isl::set simplified(const isl::set &S) {
  return S.involves_locals() ? S : S.coalesce();
}

isl::map simplified(const isl::map &Map) {
  return Map.wrap().involves_locals() ? Map : Map.coalesce();
}

isl::set tidied(const isl::set &S) {
  isl::set Merged = simplified(S);
  if (Merged.n_basic_set() < 2)
    return Merged;
  isl::set Hull = hullOf(Merged);

  // Without its divisions, a piece may reach a few steps further than its
  // points.
  constexpr int MostSteps = 3;
  if (Merged.involves_locals())
    for (const Poly &Bound : constraintsOf(Hull))
      for (int Step = 0;
           Step < MostSteps && between(Merged, Step, Bound, Step).is_empty();)
        Hull = whereNonNegative(Hull, Bound - ++Step);
  return Hull.is_subset(Merged) ? Hull : Merged;
}

isl::set without(isl::set S, const isl::set &Out) {
  constexpr unsigned MostPieces = 64;
  Out.foreach_basic_set([&](const isl::set &Piece) {
    S = S.subtract(Piece);
    if (S.n_basic_set() > MostPieces)
      throw Refusal{Why::TooLarge, "too many cases in its conditions"};
  });
  return S;
}

isl::set withDepth(const isl::set &S, unsigned Depth) {
  unsigned Has = S.tuple_dim();
  return Has <= Depth
             ? callIsl(isl_set_add_dims, S, isl_dim_set, Depth - Has)
             : callIsl(isl_set_project_out, S, isl_dim_set, Depth, Has - Depth);
}

isl::set hullOf(const isl::set &S) {
  isl::set Plain = callIsl(isl_set_remove_divs, S);
  return callIsl(isl_basic_set_remove_redundancies,
                 callIsl(isl_set_simple_hull, Plain));
}

std::vector<Poly> constraintsOf(const isl::set &Hull) {
  if (Hull.is_empty())
    return {Poly(-1)};
  using List =
      std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)>;
  using Constraint =
      std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)>;
  std::vector<Poly> Result;
  Hull.foreach_basic_set([&](const isl::basic_set &Piece) {
    List All(isl_basic_set_get_constraint_list(Piece.get()),
             isl_constraint_list_free);
    for (unsigned I = 0; I < checked(isl_constraint_list_size(All.get()));
         ++I) {
      Constraint C(isl_constraint_list_get_at(All.get(), I),
                   isl_constraint_free);
      std::optional<Poly> P =
          toPoly(isl::manage(isl_constraint_get_aff(C.get())));
      if (!P)
        throw Refusal{Why::TooLarge, "a loop bound past 60 bits"};
      Result.push_back(*P);
      if (isl_constraint_is_equality(C.get()) == isl_bool_true)
        Result.push_back(-*P);
    }
  });
  return Result;
}

std::set<Symbol> parametersOf(const isl::set &S) {
  std::set<Symbol> Result;
  isl::space Space = S.space();
  for (unsigned D = 0; D < sizeOf(Space, isl_dim_param); ++D)
    if (isl_set_involves_dims(S.get(), isl_dim_param, D, 1) != isl_bool_false)
      Result.insert(parameterAt(Space, D));
  return Result;
}

isl::set projectOut(isl::set S, const std::function<bool(Symbol)> &Pick) {
  isl::space Space = S.space();
  for (unsigned D = sizeOf(Space, isl_dim_param); D-- > 0;)
    if (Pick(parameterAt(Space, D)))
      S = callIsl(isl_set_project_out, S, isl_dim_param, D, 1U);
  return S;
}

isl::set atPoint(const isl::set &S, const std::vector<Poly> &Counters) {
  isl::set Point = S;
  for (unsigned D = 0; D < Counters.size(); ++D)
    Point = whereZero(Point, Counters[D] - counter(D));
  return Point.params();
}

} // namespace facet
