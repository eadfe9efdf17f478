#include "plan/Tokens.h"

#include <algorithm>
#include <utility>

namespace facet {
namespace {

/// These keep the generated arithmetic within 64 bits, and a tile's code small.
constexpr int64_t LargestFactor = 1 << 10, LargestSize = 1 << 24;
constexpr int64_t MostVectors = 16, LongestVector = 64, MostCopies = 32;

/// What earlier lines have named, and the place from which on it is known.
struct Declared {
  std::multimap<std::string, std::pair<TreePath, Symbol>> Loops;
  std::multimap<std::string, std::pair<TreePath, Axis>> Slants;
};

/// Reads one line.
class Parser {
public:
  Parser(unsigned Line, const std::string &Text, const Model &M,
         PlanNames &Names, Declared &Known, Variables &Vars)
      : Line(Line), In(Line, Text), M(M), Names(Names), Known(Known),
        Vars(Vars) {}

  void read(std::vector<PlanStep> &Steps) {
    if (In.isNumber()) {
      do
        At.push_back(In.number("a piece's number", 1, LargestSize) - 1);
      while (In.take("."));
      In.expect(":");
    }
    std::string Verb = In.word("a step");
    while (Verb == "unroll" || Verb == "unrolland" || Verb == "split" ||
           Verb == "splitindex") {
      In.take("-");
      Verb += In.word("the rest of the step's name");
    }
    std::erase(Verb, '_');
    if (Verb == "statement" || Verb == "parameters" || Verb == "arrays")
      declare(Verb);
    else
      do
        Steps.push_back({At, primitive(Verb), Line});
      while (Verb == "permute" && In.take(","));
    In.expectEnd();
  }

private:
  void declare(const std::string &Kind) {
    std::vector<std::string *> Slots;
    auto Add = [&](auto &Map) {
      for (auto &Entry : Map)
        Slots.push_back(&Entry.second);
    };
    if (Kind == "statement") {
      for (std::string &Name : Names.Counters[statement()])
        Slots.push_back(&Name);
      In.expect("(");
    } else if (Kind == "parameters") {
      Add(Names.Parameters);
    } else {
      Add(Names.Arrays);
    }
    std::vector<std::string> Given;
    while (In.isWord()) {
      Given.push_back(In.word("a name"));
      if (std::ranges::count(Given, Given.back()) > 1)
        In.fail("it names '" + Given.back() + "' twice");
      In.take(",");
    }
    if (Kind == "statement")
      In.expect(")");
    if (Given.size() != Slots.size())
      In.fail("it has " + std::to_string(Given.size()) +
              " names, but the nest needs " + std::to_string(Slots.size()) +
              "; print the plan again with the same source and flags");
    for (unsigned N = 0; N < Slots.size(); ++N)
      *Slots[N] = Given[N];
  }

  StmtId statement() {
    std::string Name = In.word("a statement, such as S0");
    for (StmtId Id = 0; Id < Names.Counters.size(); ++Id)
      if (Name == lowerCase(statementName(Id)))
        return Id;
    In.fail("'" + Name + "' is no statement; the nest's last is " +
            statementName(Names.Counters.size() - 1));
  }

  /// The last thing of this name that is known at the line's place.
  template <typename Map>
  auto visible(const Map &All, const std::string &Name) const {
    decltype(&All.begin()->second.second) Found = nullptr;
    for (auto [It, End] = All.equal_range(Name); It != End; ++It)
      if (const TreePath &From = It->second.first;
          From.size() <= At.size() &&
          std::equal(From.begin(), From.end(), At.begin()))
        Found = &It->second.second;
    return Found;
  }

  std::optional<Poly> meaningOf(const std::string &Name,
                                std::optional<StmtId> S) const {
    if (S) {
      const std::vector<std::string> &Own = Names.Counters[*S];
      if (auto It = std::ranges::find(Own, Name); It != Own.end())
        return counter(It - Own.begin());
      if (const Axis *A = visible(Known.Slants, Name); A && A->contains(*S))
        return A->at(*S);
    }
    if (const Symbol *Var = visible(Known.Loops, Name))
      return *Var;
    for (const auto &[Parameter, Own] : Names.Parameters)
      if (Own == Name)
        return Parameter;
    return std::nullopt;
  }

  /// What multiplies each name; the constant has an empty one.
  using Sum = std::map<std::string, int64_t>;

  Sum sum() {
    Sum Terms;
    int64_t Sign = In.take("-") ? -1 : 1;
    do {
      std::string Name;
      int64_t Factor = 1;
      if (In.isNumber()) {
        Factor = In.number("a number", 0, LargestSize);
        Name = In.take("*") ? In.word("a name") : "";
      } else {
        Name = In.word("a name or a number");
        Factor = In.take("*") ? In.number("a factor", 0, LargestSize) : 1;
      }
      Terms[Name] += Sign * Factor;
      Sign = In.take("+") ? 1 : In.take("-") ? -1 : 0;
    } while (Sign);
    return Terms;
  }

  /// A comparison, as a sum that is at least 0.
  Sum test() {
    Sum Margin = sum();
    bool IsStrict = true;
    int64_t Sign = In.take(">") ? 1 : In.take("<") ? -1 : 0;
    if (!Sign) {
      IsStrict = false;
      Sign = In.take(">=") ? 1 : In.take("<=") ? -1 : 0;
    }
    if (!Sign)
      In.missing("one of <, <=, > and >=");
    for (const auto &[Name, Factor] : sum())
      Margin[Name] -= Factor;
    for (auto &Term : Margin)
      Term.second *= Sign;
    Margin[""] -= IsStrict;
    return Margin;
  }

  /// The first name that means nothing in the statement, if any.
  const std::string *unknownIn(const std::vector<Sum> &All,
                               std::optional<StmtId> S) const {
    for (const Sum &Terms : All)
      for (const auto &Term : Terms)
        if (!Term.first.empty() && !meaningOf(Term.first, S))
          return &Term.first;
    return nullptr;
  }

  std::vector<Poly> resolve(const std::vector<Sum> &All,
                            std::optional<StmtId> S) const {
    if (const std::string *Name = unknownIn(All, S))
      In.fail("'" + *Name + "' is no " +
              (S ? "counter of " + statementName(*S) + ", " : "") +
              "parameter or name of an enclosing loop");
    std::vector<Poly> Values;
    for (const Sum &Terms : All) {
      Poly &Value = Values.emplace_back();
      for (const auto &[Name, Factor] : Terms)
        Value += Name.empty() ? Poly(Factor) : *meaningOf(Name, S) * Factor;
      for (const auto &[Symbols, Factor] : Value.terms())
        if (int64_t Most = Symbols.empty() ? LargestParameter : LargestFactor;
            std::abs(Factor) > Most)
          In.fail("it has a factor or term above " + std::to_string(Most));
    }
    return Values;
  }

  /// "(S0: ..., S1: ...)", or one text for each statement that has its names.
  std::map<StmtId, std::vector<Poly>>
  forStatements(const std::function<std::vector<Sum>()> &Read) {
    std::map<StmtId, std::vector<Poly>> Result;
    if (In.take("(")) {
      do {
        StmtId Id = statement();
        In.expect(":");
        if (!Result.emplace(Id, resolve(Read(), Id)).second)
          In.fail("it names " + statementName(Id) + " twice");
      } while (In.take(","));
      In.expect(")");
      return Result;
    }
    std::vector<Sum> All = Read();
    StmtId Deepest = 0;
    for (StmtId Id = 0; Id < Names.Counters.size(); ++Id) {
      if (!unknownIn(All, Id))
        Result[Id] = resolve(All, Id);
      if (Names.Counters[Id].size() > Names.Counters[Deepest].size())
        Deepest = Id;
    }
    if (Result.empty())
      resolve(All, Deepest);
    return Result;
  }

  Axis positions() {
    Axis A;
    for (const auto &[Stmt, Values] :
         forStatements([&] { return std::vector{sum()}; }))
      A[Stmt] = Values[0];
    return A;
  }

  Axis axis() {
    Axis A = positions();
    for (const auto &Entry : A)
      if (Entry.second.has(Symbol::Var))
        In.fail("an axis cannot use the name of a loop");
    return A;
  }

  std::string newName() {
    std::string Name = In.word("a name");
    for (StmtId Id = 0; Id < Names.Counters.size(); ++Id)
      if (meaningOf(Name, Id))
        In.fail("the name '" + Name + "' is taken");
    return Name;
  }

  /// Reads what may follow a loop's size.
  Loop finish(Axis Along, int64_t Step) {
    Loop L{std::move(Along), Vars.fresh(), Step};
    if (Step > 1 && In.take("from"))
      L.Anchor = resolve({sum()}, std::nullopt)[0];
    if (In.take("as"))
      Known.Loops.emplace(newName(), std::pair(At, L.Var));
    return L;
  }

  /// If Least is 1, the size may be left out.
  Loop loop(int64_t Least, int64_t Most) {
    Axis Along = axis();
    if (Least > 1)
      In.expect("by");
    return finish(std::move(Along), Least > 1 || (Most > 1 && In.take("by"))
                                        ? In.number("the size", Least, Most)
                                        : 1);
  }

  Primitive primitive(const std::string &Verb) {
    if (Verb == "distribute")
      return distribute();
    if (Verb == "fuse")
      return step::Fuse{loop(1, LargestSize)};
    if (Verb == "permute")
      return step::Permute{loop(1, 1)};
    if (Verb == "skew")
      return skew();
    if (Verb == "tile")
      return step::Tile{loop(2, LargestSize)};
    if (Verb == "splitindexset")
      return split();
    if (Verb == "version")
      return step::Version{resolve({test()}, std::nullopt)[0]};
    if (Verb == "vectorise" || Verb == "vectorize")
      return vectorise();
    if (Verb == "unrollandjam")
      return step::UnrollAndJam{loop(2, MostCopies)};
    if (Verb == "parallelise" || Verb == "parallelize")
      return parallelise();
    if (Verb == "stage")
      return stage();
    In.fail("'" + Verb +
            "' is no step; choose among distribute, fuse, permute, skew, tile, "
            "splitIndexSet, version, vectorise, unrollAndJam, parallelise and "
            "stage");
  }

  step::Distribute distribute() {
    step::Distribute Result;
    do {
      std::vector<StmtId> &Group = Result.Groups.emplace_back();
      do
        Group.push_back(statement());
      while (In.take(",") || In.isWord());
    } while (In.take("|"));
    return Result;
  }

  step::Skew skew() {
    std::string Name = newName();
    In.expect("=");
    step::Skew Result{axis()};
    Known.Slants.emplace(Name, std::pair(At, Result.Slanted));
    return Result;
  }

  Primitive split() {
    if (In.take("at"))
      return step::SplitAt{positions()};
    bool GoesFirst = In.take("first");
    if (!GoesFirst && !In.take("last"))
      In.missing("'at', 'first' or 'last'");
    return step::SplitOff{forStatements([&] {
                            std::vector<Sum> Tests;
                            if (In.take("always"))
                              return Tests;
                            do
                              Tests.push_back(test());
                            while (In.take("and"));
                            return Tests;
                          }),
                          GoesFirst};
  }

  step::Vectorise vectorise() {
    Axis Along = axis();
    In.expect("by");
    int64_t Vectors = 1, Length = In.number("the size", 1, LongestVector);
    if (In.take("x") || In.take("*")) {
      if (Length > MostVectors)
        In.fail("a tile has at most " + std::to_string(MostVectors) +
                " vectors");
      Vectors = std::exchange(Length,
                              In.number("a vector's length", 2, LongestVector));
    }
    Loop Lanes = finish(std::move(Along), Vectors * Length);
    return {Lanes, static_cast<unsigned>(Length), In.take("wavefront")};
  }

  step::Parallelise parallelise() {
    step::Parallelise Result{loop(1, LargestSize)};
    if (Result.Shares.Anchor)
      In.fail("threads' shares take no 'from'");
    if (In.take("pipeline")) {
      Result.Advance = loop(1, LargestSize);
    } else {
      Result.Shares.Last = Vars.fresh();
      if (In.take("upto"))
        Result.Shares.LongestShare =
            In.number("the longest share", Result.Shares.Step, LargestSize);
    }
    if (In.take("when")) {
      Result.Main = statement();
      In.expect(">=");
      Result.LeastInstances =
          In.number("the number of instances", 0, LargestParameter);
    }
    return Result;
  }

  ArrayId array() {
    std::string Array = In.word("an array");
    for (const auto &[Id, Name] : Names.Arrays)
      if (Name == Array)
        return Id;
    In.fail("the nest reads no array '" + Array + "'");
  }

  Primitive stage() {
    std::string Array = In.isNumber() ? "" : In.word("an array or a number");
    unsigned Number =
        Array.empty() ? In.number("the number", 0, LargestSize) : 0;
    if (Array.empty() && (In.take("loops") || In.take("loop"))) {
      In.expect("in");
      In.expect("registers");
      return step::StageRegisters{Number};
    }
    if (Array == "snapshots" && In.take("along")) {
      Loop Steps = loop(1, 1);
      In.expect("across");
      return step::StageSnapshots{Steps, axis()};
    }
    if (Array == "transposed" && In.take("copy")) {
      In.expect("of");
      return step::StageCopy{array(), true};
    }
    std::optional<StmtId> Of;
    if (In.take("of")) {
      // An array may have these names too, and "in" then follows the statement.
      if (Array == "copy" && In.isLastWord())
        return step::StageCopy{array()};
      if (Array == "ring" && In.isLastWord())
        return step::StageRing{array()};
      Of = statement();
    }
    In.expect("in");
    std::string Name = In.word("the name of a loop");
    const Symbol *Scope = visible(Known.Loops, Name);
    if (!Scope)
      In.fail("no enclosing loop is named '" + Name + "'; add 'as " + Name +
              "' to its step");
    for (StmtId Id = Of.value_or(0);
         Id <= Of.value_or(Names.Counters.size() - 1); ++Id) {
      std::vector<ExprRef> All = operandsOf(M.Statements[Id]);
      for (unsigned N = 0; N < All.size(); ++N)
        if (Array.empty() ? N + 1 == Number
                          : All[N]->Kind == Expr::Cell &&
                                Names.Arrays.contains(All[N]->Id) &&
                                Names.Arrays[All[N]->Id] == Array)
          return step::StageOperand{Id, N, *Scope};
    }
    In.fail((Of ? statementName(*Of) : "the nest") + " reads no " +
            (Array.empty() ? "operand " + std::to_string(Number)
                           : "array '" + Array + "'"));
  }

  unsigned Line;
  Tokens In;
  TreePath At;
  const Model &M;
  PlanNames &Names;
  Declared &Known;
  Variables &Vars;
};

} // namespace

std::vector<PlanStep> readSteps(const PlanSection &Section, const Model &M,
                                PlanNames &Names, Variables &Vars) {
  Declared Known;
  std::vector<PlanStep> Steps;
  for (const auto &[Line, Text] : Section.Lines)
    Parser(Line, Text, M, Names, Known, Vars).read(Steps);
  return Steps;
}

} // namespace facet
