// Reads an edited JSCoP file. Changed accesses come first: they define a new
// program in the source's order, whose dependences the schedule must keep.

#include "analysis/Dataflow.h"
#include "analysis/Dependences.h"
#include "polly/Field.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostDimensions = 24;
/// Times and subscripts stay within this, so that their arithmetic cannot wrap.
constexpr int64_t LargestValue = LargestParameter << 16;

class Importer {
public:
  Importer(Model &M, Spelling Names)
      : M(M), Names(std::move(Names)), Ctx(M.Context.ctx()) {
    for (const Statement &S : M.Statements)
      for (const ExprRef &E : listedAccesses(S))
        Types.try_emplace(E->Id, typeName(E->Type));
  }

  std::optional<Times> run(const Field &File) {
    std::vector<Field> Entries = matchStatements(File["statements"]);
    for (auto [Id, Entry] : enumerate(Entries))
      if (std::optional<Field> Domain = Entry.find("domain"))
        checkDomain(*Domain, Id);
    if (std::optional<Field> Arrays = File.find("arrays"))
      for (const Field &Entry : Arrays->items())
        readArray(Entry);
    narrow(File["context"]);
    for (auto [Id, Entry] : enumerate(Entries))
      readAccesses(Entry["accesses"], Id);
    for (auto [Id, Entry] : enumerate(Entries))
      checkReadsOfScratch(Entry["accesses"], Id);

    Times When, Source = sourceTimes(M);
    for (auto [Id, Entry] : enumerate(Entries)) {
      When.push_back(readSchedule(Entry["schedule"], Id));
      if (When[Id].range_tuple_dim() != When[0].range_tuple_dim())
        Entry["schedule"].fail(
            "has " + Twine(When[Id].range_tuple_dim()) +
            " dimensions, but that of " + Names.Statements[0] + " has " +
            Twine(When[0].range_tuple_dim()) + "; pad the shorter with 0");
      IsEdited |= When[Id].range_tuple_dim() != Source[Id].range_tuple_dim() ||
                  !When[Id].is_subset(Source[Id]);
    }
    if (!IsEdited)
      return std::nullopt;
    for (const Dependence &D : findDependences(M))
      checkKept(D, When, Entries[D.To]["schedule"]);
    return When;
  }

private:
  /// The entries, in the model's order.
  std::vector<Field> matchStatements(const Field &List) const {
    std::map<std::string, Field> ByName;
    for (const Field &Entry : List.items()) {
      Field Name = Entry["name"];
      if (!is_contained(Names.Statements, Name.text()))
        Name.fail("is no statement of the region; export it again");
      if (!ByName.try_emplace(Name.text(), Entry).second)
        Name.fail("comes twice");
    }
    std::vector<Field> Entries;
    for (const std::string &Name : Names.Statements) {
      if (!ByName.contains(Name))
        List.fail("lacks " + Name);
      Entries.push_back(ByName.at(Name));
    }
    return Entries;
  }

  void checkInstances(const Field &From, const isl::set &Points,
                      StmtId Id) const {
    const char *Name = isl_set_has_tuple_name(Points.get()) == isl_bool_true
                           ? isl_set_get_tuple_name(Points.get())
                           : "";
    if (Name != Names.Statements[Id])
      From.fail("must start from " + Names.Statements[Id]);
    if (Points.tuple_dim() != M.Statements[Id].depth() || Points.is_wrapping())
      From.fail("gives " + Twine(Name) + " " + Twine(Points.tuple_dim()) +
                " counters, but it has " + Twine(M.Statements[Id].depth()));
  }

  void checkDomain(const Field &Domain, StmtId Id) const {
    isl::set Points = Domain.set(Ctx, Names);
    checkInstances(Domain, Points, Id);
    if (!callIsl(isl_set_set_tuple_name, Points, statementName(Id).c_str())
             .intersect_params(M.Context)
             .is_equal(M.Statements[Id].Domain.intersect_params(M.Context)))
      Domain.fail("differs from the region's; domains cannot be edited, so "
                  "export it again if the source has changed");
  }

  isl::map relationOf(const Field &From, StmtId Id) const {
    isl::map Relation = From.map(Ctx, Names);
    checkInstances(From, Relation.domain(), Id);
    return Relation.set_domain_tuple(statementName(Id))
        .intersect_domain(M.Statements[Id].Domain.intersect_params(M.Context));
  }

  void checkIsFunction(const Field &From, const isl::map &Relation,
                       StmtId Id) const {
    if (!M.Statements[Id].Domain.is_subset(Relation.domain()))
      From.fail("leaves out some instances of " + Names.Statements[Id]);
    if (!Relation.is_single_valued())
      From.fail("gives an instance more than one value");
    isl::set Values = Relation.range();
    for (Symbol X : parametersOf(Values))
      Values = between(Values, -LargestParameter, X, LargestParameter);
    for (unsigned D = 0; D < Values.tuple_dim(); ++D)
      if (Interval Ends = boundsOf(Values, counter(D));
          Ends.Min.value_or(INT64_MIN) < -LargestValue ||
          Ends.Max.value_or(INT64_MAX) > LargestValue)
        From.fail("has values that may pass 2^52");
  }

  /// The guard checks the narrower context too.
  void narrow(const Field &Context) {
    isl::set Given = Context.set(Ctx, Names);
    if (isl_set_is_params(Given.get()) != isl_bool_true)
      Context.fail("must be a set of parameters, as in [n] -> { : n > 0 }");
    if (M.Context.is_subset(Given))
      return;
    IsEdited = true;
    M.Context = M.Context.intersect(Given);
    for (auto [S, Name] : zip(M.Statements, Names.Statements))
      if ((S.Domain = S.Domain.intersect_params(Given)).is_empty())
        Context.fail("leaves no instance of " + Name);
  }

  void readArray(const Field &Entry) {
    std::string Name = Entry["name"].text(), Type = Entry["type"].text();
    size_t Rank = Entry["sizes"].items().size();
    ArrayId Id = find(Names.Arrays, Name) - Names.Arrays.begin();
    if (Id == M.Arrays.size()) {
      if (Rank > MostDimensions)
        Entry["sizes"].fail("has too many dimensions");
      Names.Arrays.push_back(Name);
      Types[Id] = Type;
      // Its first access gives it a unit.
      M.Arrays.push_back({Name, Array::Temporary, 0, std::vector<Poly>(Rank)});
    }
    if (Rank != M.Arrays[Id].Strides.size())
      Entry["sizes"].fail("has " + Twine(Rank) + " dimensions, but " + Name +
                          " has " + Twine(M.Arrays[Id].Strides.size()));
    if (Types.contains(Id) && Types[Id] != Type)
      Entry["type"].fail("must be " + Types[Id]);
  }

  /// The guard must know of every cell that the new access touches.
  void widenChecks(const Expr &Access, const isl::set &Domain, bool IsWrite) {
    Array &A = M.Arrays[Access.Id];
    A.Touched = A.Touched.unite(Domain.apply(Access.Cells));
    if (!IsWrite || std::exchange(A.IsStoredTo, true))
      return;
    for (auto [Other, B] : enumerate(M.Arrays))
      if (Other != Access.Id && B.Kind == Array::Memory && !B.IsStoredTo)
        M.Apart.emplace_back(Access.Id, Other);
  }

  ExprRef readAccess(const Field &From, StmtId Id, const ExprRef &Old,
                     bool IsWrite) {
    isl::map Cells = relationOf(From, Id);
    std::string Name =
        Cells.has_range_tuple_id() ? Cells.range_tuple_id().name() : "";
    ArrayId To = find(Names.Arrays, Name) - Names.Arrays.begin();
    if (!Types.contains(To))
      From.fail("goes to \"" + Name + "\", which is not among the arrays");
    Array &A = M.Arrays[To];
    if (Cells.range_tuple_dim() != A.Strides.size())
      From.fail("has " + Twine(Cells.range_tuple_dim()) + " subscripts, but " +
                Name + " has " + Twine(A.Strides.size()));
    Cells = Cells.flatten_range().set_range_tuple(arrayName(To));
    const isl::set &Domain = M.Statements[Id].Domain;
    if (To == Old->Id && Cells.is_equal(Old->Cells.intersect_domain(
                             Domain.intersect_params(M.Context))))
      return Old;

    A.Unit = A.Unit ? A.Unit : Old->Type.bytes();
    if (!Old->Operands.empty() || Old->IsNominal || !A.Tables.empty() ||
        (IsWrite && !A.IsStoredTo && !A.isScratch() &&
         any_of(M.Arrays, [](const Array &B) { return B.HasUnknownExtent; })))
      From.fail("cannot be changed, as cells that depend on data are involved");
    if (Types[To] != typeName(Old->Type) || A.Unit != Old->Type.bytes())
      From.fail("moves a value of type " + typeName(Old->Type) + ", but " +
                Name + " holds " + Types[To]);
    checkIsFunction(From, Cells, Id);
    std::optional<std::vector<Poly>> Subscripts = asFunction(Cells);
    if (!Subscripts)
      From.fail("needs subscripts that are one affine function, without "
                "division or remainder");
    Expr New = *makeCell(To, Old->Type, *Subscripts, Domain);
    New.When = Old->When;
    New.Alignment = A.isScratch() ? New.Alignment : 1;
    if (!A.isScratch())
      widenChecks(New, Domain, IsWrite);
    IsEdited = true;
    Changed.insert({Old->Id, To});
    return std::make_shared<Expr>(New);
  }

  void readAccesses(const Field &List, StmtId Id) {
    Statement &S = M.Statements[Id];
    std::vector<ExprRef> Old = listedAccesses(S);
    std::vector<Field> Entries = List.items();
    if (Entries.size() != Old.size())
      List.fail("has " + Twine(Entries.size()) + " entries, but " +
                Names.Statements[Id] + " makes " + Twine(Old.size()) +
                " accesses");
    std::map<ExprRef, ExprRef> Reads;
    ExprRef Target;
    for (auto [N, Entry] : enumerate(Entries)) {
      bool IsWrite = N + 1 == Old.size();
      if (const char *Kind = IsWrite ? "write" : "read";
          Entry["kind"].text() != Kind)
        Entry["kind"].fail("must be \"" + Twine(Kind) + "\"");
      (IsWrite ? Target : Reads[Old[N]]) =
          readAccess(Entry["relation"], Id, Old[N], IsWrite);
    }
    Rewriter Replace([&](const ExprRef &Before, const ExprRef &Rebuilt) {
      auto It = Reads.find(Before);
      if (It == Reads.end() || It->second == Before)
        return Rebuilt;
      auto New = std::make_shared<Expr>(*It->second);
      New->When = Rebuilt->When;
      return ExprRef(New);
    });
    auto Written = std::make_shared<Expr>(*Target);
    Written->When = Replace(Target->When);
    for (ExprRef &Operand : Written->Operands)
      Operand = Replace(Operand);
    S.Value = Replace(S.Value);
    S.Target = Written;
  }

  /// A new array starts with nothing in it.
  void checkReadsOfScratch(const Field &List, StmtId Id) const {
    const Statement &S = M.Statements[Id];
    for (const ExprRef &Read : S.reads()) {
      if (!M.Arrays[Read->Id].isScratch() || !Changed.contains(Read->Id))
        continue;
      isl::set Left = S.Domain;
      for (const auto &Entry : findSources(M, Id, *Read).Writers)
        Left = Left.subtract(Entry.second.domain());
      if (!Left.is_empty())
        List.fail("reads " + Names.Arrays[Read->Id] +
                  " before anything is written there, in " +
                  Names(isl::set(Left.sample())));
    }
  }

  isl::map readSchedule(const Field &From, StmtId Id) const {
    isl::map Time = callIsl(isl_map_reset_tuple_id,
                            relationOf(From, Id).flatten_range(), isl_dim_out);
    if (Time.range_tuple_dim() > MostDimensions)
      From.fail("has more than " + Twine(MostDimensions) + " dimensions");
    checkIsFunction(From, Time, Id);
    return Time;
  }

  void checkKept(const Dependence &D, const Times &When,
                 const Field &Schedule) const {
    isl::map Broken = D.Pairs.intersect(
        callIsl(isl_map_lex_ge_map, When[D.From], When[D.To]));
    if (Broken.is_empty())
      return;
    const Statement &A = M.Statements[D.From], &B = M.Statements[D.To];
    auto Blame = [&](const ExprRef &First, const ExprRef &Second,
                     const char *Does, const char *Then) {
      if (First->Id != Second->Id)
        return;
      isl::map Pairs =
          Broken.intersect(First->Cells.apply_range(Second->Cells.reverse()));
      if (!Pairs.is_empty())
        Schedule.fail(
            "breaks the dependence " + Names(isl::map(Pairs.sample())) +
            ": the first " + Does + " a cell of " + Names.Arrays[First->Id] +
            " that the second " + Then + ", so it needs an earlier time");
    };
    for (const ExprRef &Read : B.reads())
      Blame(A.Target, Read, "writes", "reads");
    for (const ExprRef &Read : A.reads())
      Blame(Read, B.Target, "reads", "overwrites");
    Blame(A.Target, B.Target, "writes", "overwrites");
  }

  Model &M;
  Spelling Names;
  isl::ctx Ctx;
  /// Of the arrays that a file may name.
  std::map<ArrayId, std::string> Types;
  /// The arrays of the accesses that have been edited.
  std::set<ArrayId> Changed;
  bool IsEdited = false;
};

} // namespace

std::optional<Times> importJscop(StringRef Path, Model &M, Spelling Names) {
  json::Value File = Field::load(Path);
  return Importer(M, std::move(Names)).run(Field(File, ""));
}

} // namespace facet
