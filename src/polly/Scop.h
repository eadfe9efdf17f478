// The model of a region as people read it: with the source's blocks and names,
// before any normalisation. The terms and the layout are Polly's.

#ifndef FACET_POLLY_SCOP_H
#define FACET_POLLY_SCOP_H

#include "support/Isl.h"

namespace facet {

struct Scop {
  struct Parameter {
    /// A name that isl can read, and the value in the IR.
    std::string Name, Value;
    unsigned Bits;
    bool IsSigned;
  };
  struct Array {
    std::string Name, Element;
    unsigned Bytes;
    /// The length of each dimension, where it is known. A scalar has none.
    std::vector<std::optional<Poly>> Sizes;
    /// The array that its address is loaded from, if any.
    std::string Origin;
  };
  struct Access {
    enum Kinds { Read, MustWrite, MayWrite };
    Kinds Kind;
    /// { Statement[i] -> Array[e] }
    isl::map Cells;
    bool IsScalar = false;
    /// The operator of the reduction that it is part of, if any.
    std::string Reduction;
  };
  struct Invariant {
    Access Load;
    /// The parameters for which the source would load it.
    isl::set When;
  };
  struct Statement {
    isl::set Domain;
    std::vector<Poly> Schedule;
    std::vector<Access> Accesses;
    std::vector<std::string> Instructions;
  };

  /// The blocks are spelled as operands: "%name".
  std::string Function, Entry, Exit;
  unsigned Depth = 0;
  /// Parameter n of the sets and polynomials.
  std::vector<Parameter> Parameters;
  /// Where every loop ends and no side exit is taken, and where an integer
  /// would wrap or a subscript leave its row.
  Nullable<isl::set> Assumed, Invalid;
  std::vector<Invariant> Invariants;
  std::vector<Array> Arrays;
  /// The cells of two arrays that must not overlap.
  std::vector<std::pair<isl::set, isl::set>> Apart;
  std::vector<Statement> Statements;
};

/// Gives the parameters their names, and drops those that nothing uses.
class ParameterNames {
public:
  explicit ParameterNames(const Scop &S);

  isl::set operator()(const isl::set &Set) const;
  isl::map operator()(const isl::map &Map) const {
    return (*this)(Map.wrap()).unwrap();
  }
  /// In the IR's names.
  std::string operator()(const Poly &P) const;

  std::set<Symbol> Used;
  /// All values that their types allow.
  Nullable<isl::set> Context;

private:
  const Scop &S;
};

/// { Statement[i] -> [time] }
isl::map scheduleOf(const Scop::Statement &S);

/// Each relates an instance to the nearest later ones that must follow it.
struct ScopDependences {
  isl::union_map Flow, Anti, Output;
  /// All ordered pairs of steps of one reduction.
  isl::union_map Reductions;
};
ScopDependences dependencesOf(const Scop &S);

std::string modelText(const Scop &S, bool WithInstructions);
std::string dependencesText(const Scop &S);
std::string loopsText(const Scop &S);

} // namespace facet

#endif
