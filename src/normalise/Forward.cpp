// Frees a statement from a scalar, or a local array, that it reads.
//
// Reloading undoes LLVM's reuse of loaded and stored values:
//   p = a[0]; for j: { b[j] = p + a[j+1]; p = a[j+1] }  =>  b[j] = a[j] +
//   a[j+1]
// It is legal if, whichever instance set the scalar, the cell held that value
// then and has not been written since.
//
// Recomputing copies the writer's expression into the reader. It is legal if
// each read in it sees the same writer at the new place as at the old.

#include "analysis/Dataflow.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// The most operations that are repeated for the sake of removing a scalar.
/// In a deeper loop, a tile computes them ahead or packs their result.
constexpr unsigned MostRepeated = 4, MostRepeatedDeeper = 12;
/// The most parts that a reader is split into, one for each writer.
constexpr unsigned MostParts = 3;

/// What the reader sees through Flow, { Reader[j] -> Writer[i] }, if Writer[i]
/// sees Seen.
Sources composed(const isl::map &Flow, const Sources &Seen) {
  Sources Result;
  for (const auto &[Writer, Pairs] : Seen.Writers)
    if (isl::map Through = Flow.apply_range(Pairs); !Through.is_empty())
      Result.Writers[Writer] = Through;
  return Result;
}

Sources restricted(const Sources &Seen, const isl::set &Readers) {
  return composed(Readers.identity(), Seen);
}

void replaceRead(Statement &S, const Expr &Read, const ExprRef &With) {
  Rewriter Replace([&](const ExprRef &Old, const ExprRef &E) {
    return isSameCell(*Old, Read) ? With : E;
  });
  S.Value = Replace(S.Value);
  if (S.Target->Id != Read.Id)
    S.Target = Replace(S.Target);
}

/// A cell that holds the value which Writer[i] gives to the scalar.
struct Mirror {
  ExprRef Cell;
  /// { Writer[i] -> S[k] }: who gave the cell that value.
  Sources Filled;
};

std::vector<Mirror> mirrorsOf(const Model &M, StmtId Writer) {
  const Statement &W = M.Statements[Writer];
  std::vector<Mirror> Mirrors;
  auto IsUserCell = [&](const ExprRef &E) {
    return E->isPlainCell() && M.Arrays[E->Id].isUsersArray() &&
           M.Arrays[E->Id].Unit == E->Type.bytes();
  };
  if (IsUserCell(W.Value))
    Mirrors.push_back({W.Value, findSources(M, Writer, *W.Value)});
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &Store = M.Statements[Id];
    if (!IsUserCell(Store.Target) || Store.depth() != W.depth() ||
        commonDepth(Store, W) != W.depth())
      continue;
    isl::map Twin = W.Domain.identity()
                        .set_range_tuple(statementName(Id))
                        .intersect_range(Store.Domain);
    bool StoresSame = Store.Value->Kind == Expr::Input &&
                      W.Value->Kind == Expr::Input &&
                      Store.Value->Id == W.Value->Id;
    if (isSameCell(*Store.Value, *W.Target)) {
      Sources Seen = findSources(M, Id, *Store.Value);
      StoresSame = Seen.Writers.contains(Writer) &&
                   Twin.reverse().is_subset(Seen.Writers[Writer]);
    }
    if (StoresSame && W.Domain.is_subset(Twin.domain())) {
      auto Cell = std::make_shared<Expr>(*Store.Target);
      Cell->Cells = Cell->Cells.set_domain_tuple(statementName(Writer));
      Mirrors.push_back({Cell, {{{Id, Twin}}}});
    }
  }
  return Mirrors;
}

bool reload(Model &M, StmtId Reader, const Expr &Read, const Sources &Seen) {
  std::map<StmtId, std::vector<Mirror>> Mirrors;
  StmtId Deepest = Seen.Writers.begin()->first;
  for (const auto &Entry : Seen.Writers) {
    if ((Mirrors[Entry.first] = mirrorsOf(M, Entry.first)).empty())
      return false;
    if (M.Statements[Entry.first].depth() > M.Statements[Deepest].depth())
      Deepest = Entry.first;
  }
  Statement &S = M.Statements[Reader];
  for (const Mirror &Guess : Mirrors[Deepest]) {
    std::optional<std::vector<Poly>> Subscripts =
        asFunction(Seen.Writers.at(Deepest).apply_range(Guess.Cell->Cells));
    if (!Subscripts)
      continue;
    auto Cell = std::make_shared<Expr>(
        *makeCell(Guess.Cell->Id, Read.Type, *Subscripts, S.Domain));
    Sources Now = findSources(M, Reader, *Cell);
    auto Holds = [&](const auto &Entry) {
      const isl::map &Flow = Entry.second;
      return std::ranges::any_of(Mirrors[Entry.first], [&](const Mirror &X) {
        if (X.Cell->Id != Cell->Id ||
            !Flow.apply_range(X.Cell->Cells).is_subset(Cell->Cells) ||
            composed(Flow, X.Filled) != restricted(Now, Flow.domain()))
          return false;
        Cell->Alignment = std::min(Cell->Alignment, X.Cell->Alignment);
        return true;
      });
    };
    if (std::ranges::all_of(Seen.Writers, Holds)) {
      replaceRead(S, Read, Cell);
      return true;
    }
  }
  return false;
}

/// Whether the writer computes, from the counters alone, one of the reader's
/// subscripts. In an image's interior, that is plain and costs nothing.
bool picksCell(const Statement &Writer, const Statement &Reader) {
  bool IsInSubscript = false;
  for (const ExprRef &E : Reader.accesses())
    forEachNode(E->Operands, [&](const ExprRef &Part) {
      IsInSubscript |=
          Part->Kind == Expr::Cell && Part->Id == Writer.Target->Id;
    });
  return IsInSubscript && Writer.reads().empty();
}

bool isWorthRecomputing(const Model &M, const Statement &Writer,
                        const Statement &Reader, const isl::map &Flow) {
  unsigned Work = 0, Most = Reader.depth() > Writer.depth() ? MostRepeatedDeeper
                                                            : MostRepeated;
  // Blocks of an elimination would need a whole matrix of its multipliers.
  bool IsMultiplier =
      Writer.depth() > 1 && Reader.depth() > Writer.depth() &&
      std::ranges::count(Writer.reads(), Reader.Target->Id, &Expr::Id);
  forEachNode({Writer.Value}, [&](const ExprRef &E) {
    if (E->Kind == Expr::Op && E->Class == OpClass::Divide && IsMultiplier)
      Work += Most - MostRepeated;
    else if (E->Kind == Expr::Op && E->Class != OpClass::Free)
      Work += E->Class >= OpClass::Divide ? Most + 1 : 1;
  });
  if (Writer.hasEffects() || Work <= Most || picksCell(Writer, Reader) ||
      (Reader.depth() > 0 && Reader.Domain.is_singleton()))
    return !Writer.hasEffects();
  auto ReadsIt = [&](const Statement &S) {
    return &S != &Reader &&
           std::ranges::any_of(S.reads(), [&](const ExprRef &E) {
             return E->Id == Writer.Target->Id;
           });
  };
  return std::ranges::none_of(M.Statements, ReadsIt) && Flow.is_injective();
}

/// The writer's expression in the reader's terms, if it has the same value
/// there.
ExprRef recomputed(const Model &M, StmtId Reader, StmtId Writer,
                   const isl::map &Flow) {
  const Statement &W = M.Statements[Writer], &R = M.Statements[Reader];
  if (Writer == Reader || !isWorthRecomputing(M, W, R, Flow))
    return nullptr;
  // Where the reader has a single iteration of some loop, several functions
  // fit. The writer's own counters give the plainest subscripts.
  std::optional<std::vector<Poly>> Counters =
      firstCounters(std::min(W.depth(), R.depth()));
  if (Counters->size() < W.depth() ||
      !Flow.is_subset(
          toMap(*Counters, R.Domain.space(), statementName(Writer))))
    Counters = asFunction(Flow);
  if (!Counters)
    return nullptr;
  for (const ExprRef &E : W.reads())
    if (M.isWritten(E->Id) &&
        composed(Flow, findSources(M, Writer, *E)) !=
            restricted(
                findSources(M, Reader, *moveTo(E, *Counters, R.Domain.space())),
                Flow.domain()))
      return nullptr;
  return moveTo(W.Value, *Counters, R.Domain.space());
}

bool recompute(Model &M, StmtId Reader, const Expr &Read, const Sources &Seen) {
  if (Seen.Writers.size() > MostParts)
    return false;
  // Splitting off a loop's first iteration would make the nest imperfect.
  for (const auto &[Writer, Flow] : Seen.Writers)
    for (unsigned D = 0;
         D < commonDepth(M.Statements[Reader], M.Statements[Writer]); ++D)
      if (Seen.Writers.size() > 1 &&
          !distanceOf(Flow, counter(D), counter(D)).isZero())
        return false;
  std::vector<Statement> Parts;
  for (const auto &[Writer, Flow] : Seen.Writers) {
    ExprRef Value = recomputed(M, Reader, Writer, Flow);
    if (!Value)
      return false;
    Statement &Part = Parts.emplace_back(M.Statements[Reader]);
    replaceRead(Part, Read, Value);
    if (Seen.Writers.size() > 1)
      Part.Domain = simplified(Flow.domain());
  }
  M.Statements.erase(M.Statements.begin() + Reader);
  M.Statements.insert(M.Statements.begin() + Reader, Parts.begin(),
                      Parts.end());
  M.compact();
  return true;
}

/// Whether a local array only hands each value from one loop on to the next.
/// One whose cells are read often is there to save work.
bool isPassedOn(const Model &M, const Statement &Reader, const Expr &Read,
                const Sources &Seen) {
  auto ReadsOtherwise = [&](const Statement &S) {
    return std::ranges::any_of(S.reads(), [&](const ExprRef &E) {
      return E->Id == Read.Id &&
             (S.Order != Reader.Order || !isSameCell(*E, Read));
    });
  };
  return Read.isPlainCell() && Reader.Target->Id != Read.Id &&
         std::ranges::none_of(M.Statements, ReadsOtherwise) &&
         std::ranges::all_of(Seen.Writers, [&](const auto &Entry) {
           const Statement &W = M.Statements[Entry.first];
           // A value that nothing reads may still raise an exception.
           return W.Target->isPlainCell() && Entry.second.is_injective() &&
                  (W.Value->Kind != Expr::Op ||
                   W.Domain.is_subset(Entry.second.range()));
         });
}

/// Sizes at which the array would be read before it is set are left to the
/// original.
bool forwardLocal(Model &M, StmtId Reader, const Expr &Read,
                  const Sources &Seen) {
  if (!isPassedOn(M, M.Statements[Reader], Read, Seen))
    return false;
  isl::set Unfed = M.Statements[Reader].Domain;
  for (const auto &Entry : Seen.Writers)
    Unfed = without(Unfed, Entry.second.domain());
  if (Unfed.is_empty())
    return recompute(M, Reader, Read, Seen);
  Model New = M;
  New.Context = tidied(without(M.Context, Unfed.params()));
  if (New.Context.n_basic_set() != 1 || New.Context.involves_locals())
    return false;
  for (Statement &S : New.Statements)
    if ((S.Domain = simplified(S.Domain.intersect_params(New.Context)))
            .is_empty())
      return false;
  if (!recompute(New, Reader, Read, findSources(New, Reader, Read)))
    return false;
  M = std::move(New);
  return true;
}

} // namespace

bool forwardRead(Model &M, StmtId Reader, const ExprRef &Read) {
  Sources Seen = findSources(M, Reader, *Read);
  if (M.Arrays[Read->Id].LocalTo)
    return !Seen.Writers.empty() && forwardLocal(M, Reader, *Read, Seen);
  return !Seen.Writers.empty() &&
         (recompute(M, Reader, *Read, Seen) || reload(M, Reader, *Read, Seen));
}

} // namespace facet
