#include "model/Model.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <numeric>
#include <set>
#include <unordered_set>

namespace facet {

unsigned Array::tableRank() const {
  unsigned Rank = 0;
  for (const Lookup &Table : Tables)
    Rank += Table.Rank;
  return Rank;
}

std::optional<unsigned> Array::contiguousDimension() const {
  if (Kind == Snapshot)
    return Strides.size() - 1;
  for (unsigned D = tableRank(); D < Strides.size(); ++D)
    if (Strides[D] == Poly(Unit))
      return D;
  return std::nullopt;
}

std::vector<ExprRef> Statement::reads() const {
  std::vector<ExprRef> Roots = Target->Operands, Reads;
  Roots.push_back(Target->When);
  Roots.push_back(Value);
  forEachNode(Roots, [&](const ExprRef &E) {
    if (E->Kind == Expr::Cell)
      Reads.push_back(E);
  });
  return Reads;
}

std::vector<ExprRef> Statement::accesses() const {
  std::vector<ExprRef> All = reads();
  All.insert(All.begin(), Target);
  return All;
}

const char *nameOf(Elementary Function) {
  constexpr const char *Names[] = {"exp", "log", "pow", "sin", "cos"};
  return Names[static_cast<unsigned>(Function)];
}

bool Statement::movesIn(unsigned Loops) const {
  return std::ranges::any_of(Target->Subscripts, [&](const Poly &P) {
    return P.has(Symbol::Counter) && *depthOf(P) + Loops >= depth();
  });
}

bool Statement::usesReciprocals() const {
  bool Uses = false;
  forEachNode({Target, Value},
              [&](const ExprRef &E) { Uses |= E->IsByReciprocal; });
  return Uses;
}

bool Statement::setsErrno() const {
  // Such a call always has a statement of its own.
  return Value->SetsErrno;
}

bool Statement::hasEffects() const {
  return setsErrno() || Value->IsAlarm || Value->Class == OpClass::Loop;
}

std::vector<Poly> Statement::timestamp(unsigned Depth) const {
  std::vector<Poly> Time(2 * Depth + 1);
  for (size_t D = 0; D < Order.size(); ++D) {
    Time[2 * D] = Order[D];
    if (D < depth())
      Time[2 * D + 1] = counter(D);
  }
  return Time;
}

bool Model::hasAlarms() const {
  return std::ranges::any_of(
      Statements, [](const Statement &S) { return S.Value->IsAlarm; });
}

unsigned Model::depth() const {
  unsigned Depth = 0;
  for (const Statement &S : Statements)
    Depth = std::max(Depth, S.depth());
  return Depth;
}

bool Model::isWritten(ArrayId A) const {
  return std::ranges::any_of(
      Statements, [&](const Statement &S) { return S.Target->Id == A; });
}

ArrayId Model::addScalar(ValueType Type, std::string Name) {
  ArrayId Id = Arrays.size();
  Arrays.push_back({Name.empty() ? "t" + std::to_string(Id) : std::move(Name),
                    Array::Temporary, Type.bytes()});
  return Id;
}

void Model::compact() {
  std::erase_if(Statements,
                [](const Statement &S) { return S.Domain.is_empty(); });
  for (StmtId Id = 0; Id < Statements.size(); ++Id) {
    Statement &S = Statements[Id];
    std::string Name = statementName(Id);
    if (const char *Old = isl_set_get_tuple_name(S.Domain.get());
        Old && Name == Old)
      continue;
    S.Domain = callIsl(isl_set_set_tuple_name, S.Domain, Name.c_str());
    Rewriter([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind != Expr::Cell)
        return E;
      auto Renamed = std::make_shared<Expr>(*E);
      Renamed->Cells = E->Cells.set_domain_tuple(Name);
      return Renamed;
    })(S);
  }
}

std::string statementName(StmtId S) { return "S" + std::to_string(S); }

std::string arrayName(ArrayId A) { return "A" + std::to_string(A); }

unsigned commonDepth(const Statement &A, const Statement &B) {
  unsigned Depth = 0;
  while (Depth < std::min(A.depth(), B.depth()) &&
         A.Order[Depth] == B.Order[Depth])
    ++Depth;
  return Depth;
}

ExprRef makeCell(ArrayId A, ValueType Type, std::vector<Poly> Subscripts,
                 const isl::set &Domain, ExprRef When) {
  auto E =
      std::make_shared<Expr>(Expr{Expr::Cell, Type, A, {}, std::move(When)});
  E->Cells = toMap(Subscripts, Domain.space(), arrayName(A));
  E->Subscripts = std::move(Subscripts);
  E->Alignment = Type.bytes();
  return E;
}

ExprRef inArray(const Expr &Cell, ArrayId Id) {
  auto Moved = std::make_shared<Expr>(Cell);
  Moved->Id = Id;
  Moved->Cells = Cell.Cells.set_range_tuple(arrayName(Id));
  return Moved;
}

bool isSameCell(const Expr &A, const Expr &B) {
  return A.isPlainCell() && B.isPlainCell() && A.Id == B.Id &&
         A.Type == B.Type && A.Subscripts == B.Subscripts;
}

bool isSameTree(const ExprRef &One, const ExprRef &Other) {
  std::set<std::pair<const Expr *, const Expr *>> Seen;
  auto Match = [&](auto &Self, const ExprRef &A, const ExprRef &B) -> bool {
    if (A == B || !A || !B)
      return A == B;
    // A pair that differs ends the whole comparison.
    return !Seen.emplace(A.get(), B.get()).second ||
           (A->Kind == B->Kind && A->Id == B->Id && A->Type == B->Type &&
            A->Subscripts == B->Subscripts &&
            (A->Kind != Expr::Cell || isSameCell(*A, *B)) &&
            Self(Self, A->When, B->When) &&
            std::ranges::equal(A->Operands, B->Operands,
                               [&](const ExprRef &X, const ExprRef &Y) {
                                 return Self(Self, X, Y);
                               }));
  };
  return Match(Match, One, Other);
}

bool mayShareCells(const Model &M, const Expr &A, const Expr &B) {
  if (A.Id != B.Id)
    return false;
  auto IsExact = [&](const Expr &E) {
    return E.Operands.empty() && !E.IsNominal &&
           E.Type.bytes() == M.Arrays[E.Id].Unit &&
           !M.Arrays[E.Id].HasUnknownExtent;
  };
  for (unsigned D = 0; IsExact(A) && IsExact(B) && D < A.Subscripts.size();
       ++D) {
    Poly Mine = A.Subscripts[D].termsWith(Symbol::Counter),
         Theirs = B.Subscripts[D].termsWith(Symbol::Counter);
    Poly Gap = A.Subscripts[D] - Mine - B.Subscripts[D] + Theirs;
    int64_t Step = std::gcd(Mine.content(), Theirs.content());
    if (Gap.isConstant() && (Step ? Gap.constant() % Step : Gap.constant()))
      return false;
  }
  return true;
}

void forEachNode(const std::vector<ExprRef> &Roots,
                 const std::function<void(const ExprRef &)> &Visit) {
  // Most expressions are small, and walked often.
  std::array<std::byte, 2048> Room;
  std::pmr::monotonic_buffer_resource Pool(Room.data(), Room.size());
  std::pmr::unordered_set<const Expr *> Seen(&Pool);
  auto Walk = [&](auto &Self, const ExprRef &E) -> void {
    if (!E || !Seen.insert(E.get()).second)
      return;
    Self(Self, E->When);
    for (const ExprRef &Operand : E->Operands)
      Self(Self, Operand);
    Visit(E);
  };
  for (const ExprRef &Root : Roots)
    Walk(Walk, Root);
}

ExprRef Rewriter::operator()(const ExprRef &E) {
  if (!E)
    return E;
  if (auto It = Done.find(E); It != Done.end())
    return It->second;
  ExprRef When = (*this)(E->When), Rebuilt = E;
  std::vector<ExprRef> Operands;
  Operands.reserve(E->Operands.size());
  for (const ExprRef &Operand : E->Operands)
    Operands.push_back((*this)(Operand));
  if (When != E->When || Operands != E->Operands) {
    auto Copy = std::make_shared<Expr>(*E);
    Copy->When = When;
    Copy->Operands = std::move(Operands);
    Rebuilt = Copy;
  }
  return Done[E] = Apply(E, Rebuilt);
}

void Rewriter::operator()(Statement &S) {
  S.Value = (*this)(S.Value);
  S.Target = (*this)(S.Target);
}

ExprRef moveTo(const ExprRef &Root, const std::vector<Poly> &Counters,
               const isl::space &Space) {
  isl::map Instance = toMap(Counters, Space); // { New[i] -> [j] }
  return Rewriter([&](const ExprRef &, const ExprRef &E) -> ExprRef {
    if (E->Kind != Expr::Cell && E->Subscripts.empty())
      return E;
    auto Moved = std::make_shared<Expr>(*E);
    for (Poly &Subscript : Moved->Subscripts)
      Subscript = Subscript.at(Counters);
    if (E->Kind == Expr::Cell)
      Moved->Cells = Instance.apply_range(
          callIsl(isl_map_reset_tuple_id, E->Cells, isl_dim_in));
    return Moved;
  })(Root);
}

} // namespace facet
