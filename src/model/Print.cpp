// The model as text, for --facet-print-plan and for tests.

#include "model/Model.h"

namespace facet {

std::string toString(const Model &M, const Expr &E) {
  switch (E.Kind) {
  case Expr::Input:
    return "input" + std::to_string(E.Id);
  case Expr::Index:
    return "(" + E.Subscripts[0].str() + ")";
  case Expr::Cell: {
    std::string Text = M.Arrays[E.Id].Name;
    for (const Poly &Subscript : E.Subscripts)
      Text += "[" + Subscript.str() + "]";
    return E.When ? Text + "?" : Text;
  }
  case Expr::Op:
    break;
  }
  // Operations may share operands, so list the cells rather than the tree.
  std::string Cells;
  forEachNode(E.Operands, [&](const ExprRef &Node) {
    if (Node->Kind == Expr::Cell)
      Cells += (Cells.empty() ? "" : ", ") + toString(M, *Node);
  });
  return "f(" + Cells + ")";
}

std::string toString(const Model &M) {
  std::string Text = "context " + toString(M.Context) + "\n";
  for (const Array &A : M.Arrays) {
    if (A.Kind != Array::Memory)
      continue;
    Text += "array " + A.Name + (A.Tables.empty() ? "" : " in a table") +
            ", strides";
    for (const Poly &Stride : A.Strides)
      Text += " [" + Stride.str() + "]";
    Text += "\n";
  }
  for (const RangeAssumption &R : M.Ranges) {
    Text += "assume " + std::to_string(R.Min) + " <=";
    for (const RangeAssumption::Term &T : R.Terms)
      Text += " (" + T.Stride.str() + ") * " + toString(T.Index) +
              (T.Doubled.is_null()
                   ? ""
                   : " * " + toString<isl::pw_aff>(T.Doubled) + " / 2");
    Text += " <= " + std::to_string(R.Max) + "\n";
  }
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &S = M.Statements[Id];
    Text += statementName(Id) + ": " + toString(M, *S.Target) + " = " +
            toString(M, *S.Value) + "\n    " +
            toString(S.Domain.gist_params(M.Context)) + "\n";
  }
  return Text;
}

} // namespace facet
