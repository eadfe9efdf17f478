// A region's model in the layout of Polly's -polly-print-scops, which scripts
// read.

#include "polly/Scop.h"

namespace facet {
namespace {

class Printer {
public:
  explicit Printer(const Scop &S) : S(S), Named(S) {}

  std::string run(bool WithInstructions) {
    Out << "    Function: " << S.Function << "\n    Region: " << S.Entry
        << "---" << S.Exit << "\n    Max Loop Depth:  " << S.Depth
        << "\n    Invariant Accesses: {\n";
    for (const Scop::Invariant &I : S.Invariants) {
      print(I.Load);
      Out << "            Execution Context: " << Named(I.When) << "\n";
    }
    Out << "    }\n";
    printContexts();
    printArrays(false);
    printArrays(true);
    printAliasGroups();
    Out << "    Statements {\n";
    for (const Scop::Statement &Each : S.Statements)
      print(Each, WithInstructions);
    Out << "    }\n";
    return Out.str();
  }

private:
  void printContexts() {
    isl::set Assumed = Named(S.Assumed), Invalid = Named(S.Invalid);
    Out << "    Context:\n    " << Named.Context
        << "\n    Assumed Context:\n    " << Assumed
        << "\n    Invalid Context:\n    " << Invalid
        << "\n    Defined Behavior Context:\n    "
        << simplified(Named.Context.intersect(Assumed)) << "\n";
    unsigned Number = 0;
    for (Symbol X : Named.Used)
      Out << "    p" << Number++ << ": " << S.Parameters[X.Index].Value << "\n";
  }

  void printArrays(bool AsFunctions) {
    Out << (AsFunctions ? "    Arrays (Bounds as pw_affs) {\n"
                        : "    Arrays {\n");
    isl::space Point = universe(S.Assumed.ctx(), "", 0).space();
    for (const Scop::Array &A : S.Arrays) {
      Out << "        " << A.Element << " " << A.Name;
      for (const std::optional<Poly> &Size : A.Sizes)
        if (!Size)
          Out << "[*]";
        else if (AsFunctions && Size->isAffine())
          Out << "[ " << Named(toMap({*Size}, Point)).as_pw_multi_aff().at(0)
              << " ]";
        else
          Out << "[" << Named(*Size) << "]";
      Out << ";"
          << (A.Origin.empty() ? "" : " [BasePtrOrigin: " + A.Origin + "]")
          << " // Element size " << A.Bytes << "\n";
    }
    Out << "    }\n";
  }

  void printAliasGroups() {
    Out << "    Alias Groups (" << S.Apart.size() << "):\n"
        << (S.Apart.empty() ? "        n/a\n" : "");
    for (const auto &[One, Other] : S.Apart)
      Out << "        [[ <" << Named(One) << "> <" << Named(Other) << "> ]]\n";
  }

  void print(const Scop::Access &A) {
    constexpr const char *Kinds[] = {"ReadAccess", "MustWriteAccess",
                                     "MayWriteAccess"};
    Out << "            " << Kinds[A.Kind] << " :=\t[Reduction Type: "
        << (A.Reduction.empty() ? "NONE" : A.Reduction)
        << "] [Scalar: " << A.IsScalar << "]\n                "
        << Named(A.Cells) << ";\n";
  }

  void print(const Scop::Statement &Each, bool WithInstructions) {
    Out << "    \t" << isl_set_get_tuple_name(Each.Domain.get())
        << "\n            Domain :=\n                " << Named(Each.Domain)
        << ";\n            Schedule :=\n                "
        << Named(scheduleOf(Each)) << ";\n";
    for (const Scop::Access &A : Each.Accesses)
      print(A);
    if (!WithInstructions)
      return;
    Out << "            Instructions {\n";
    for (const std::string &Text : Each.Instructions)
      Out << "                " << Text << "\n";
    Out << "            }\n";
  }

  const Scop &S;
  ParameterNames Named;
  std::ostringstream Out;
};

} // namespace

std::string modelText(const Scop &S, bool WithInstructions) {
  return Printer(S).run(WithInstructions);
}

std::string loopsText(const Scop &S) {
  ParameterNames Named(S);
  isl::union_map Schedule = isl::union_map::empty(S.Assumed.ctx());
  for (const Scop::Statement &Each : S.Statements)
    Schedule =
        Schedule.unite(Named(scheduleOf(Each).intersect_domain(Each.Domain)));
  isl::ast_build Build =
      isl::ast_build::from_context(Named.Context.space().universe_set());
  std::string Text = ":: isl ast :: " + S.Function + " :: " + S.Entry + "---" +
                     S.Exit + "\n\nif (" +
                     Build.expr_from(Named(S.Assumed)).to_C_str();
  S.Invalid.foreach_basic_set([&](const isl::set &Case) {
    Text += " && !(" + Build.expr_from(Named(Case)).to_C_str() + ")";
  });
  for (const auto &[One, Other] : S.Apart)
    Text += std::string(" && apart(") + isl_set_get_tuple_name(One.get()) +
            ", " + isl_set_get_tuple_name(Other.get()) + ")";
  Text += ")\n\n";
  std::istringstream Lines(Build.node_from_schedule_map(Schedule).to_C_str());
  for (std::string Line; std::getline(Lines, Line);)
    Text += "    " + Line + "\n";
  return Text + "\nelse\n    {  /* original code */ }\n\n";
}

} // namespace facet
