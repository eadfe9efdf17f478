#ifndef FACET_SYMBOLIC_SYMBOLIC_H
#define FACET_SYMBOLIC_SYMBOLIC_H

#include "detect/Clone.h"
#include "model/Model.h"

#include "llvm/IR/Operator.h"

#include <set>

namespace facet {

inline unsigned bitsOf(const llvm::Value *V) {
  return V->getType()->getIntegerBitWidth();
}

/// The polynomial must have a counter.
inline Symbol deepestCounterOf(const Poly &P) {
  return P.termsWith(Symbol::Counter).symbols().back();
}

/// A polynomial must stay within these bounds for the model to hold.
struct Need {
  Poly Value;
  int64_t Min = INT64_MIN, Max = INT64_MAX;
  auto operator<=>(const Need &) const = default;
};

/// An integer or address of the clone, as a polynomial that is linear in the
/// counters and atoms. Where the needs hold, the two are equal modulo 2^bits.
struct Form {
  Poly Value;
  /// For an address: the pointer that Value counts bytes from. It is invariant,
  /// or else a row, loaded from a table.
  llvm::Value *Base = nullptr;
  /// Whether they are equal outright, with the bits read as signed or unsigned.
  bool IsSigned = false, IsUnsigned = false;
  std::set<Need> Needs;

  void addNeeds(const Form &Of) {
    Needs.insert(Of.Needs.begin(), Of.Needs.end());
  }
};

/// Gives the clone's integers, addresses and conditions as polynomials and
/// sets.
class Symbolic {
public:
  /// A part of a polynomial that is no polynomial itself.
  struct Atom {
    enum Kinds {
      Data,
      Min,
      Max,
      Capped, ///< Min, but Right if Left is negative.
      Floor,
      Trunc,
      Mod,
      Rem,
      RoundDown,
      Select,
      Wrap, ///< Left % Right, within a few periods of 0.
      Pairs ///< Left * (Left - 1) / 2. It has no Source.
    };
    Kinds Kind;
    /// The atom is this value, read as IsSigned says.
    llvm::Value *Source;
    bool IsSigned;
    Poly Left, Right;
    llvm::Value *Condition = nullptr;

    bool isDivision() const { return Kind >= Floor && Kind <= RoundDown; }
  };

  using LoopSet = llvm::SmallPtrSet<const llvm::Loop *, 4>;

  /// Nothing bounds the counters of the Endless loops, so they count as data.
  explicit Symbolic(Clone &C, LoopSet Endless = {})
      : C(C), Endless(std::move(Endless)) {}

  /// A value that cannot be understood is an atom of kind Data. A pointer that
  /// cannot be has no Base.
  Form formOf(llvm::Value *V);
  /// Whether the PHI is a function of the counters, so needs no storage.
  bool isInduction(llvm::PHINode &Phi);
  const Atom &atom(Symbol S) const { return Atoms[S.Index]; }
  /// Whether it has an atom that isl cannot hold.
  bool hasData(const Poly &P) const;
  /// Whether the integer or address has a form without data.
  bool isKnown(llvm::Value *V);

  /// The form with the needs that make it equal outright, if it is affine and
  /// small enough for isl.
  std::optional<Form> affine(llvm::Value *V, bool AsSigned);

  /// As formOf, but the square of a counter is an atom of kind Pairs.
  Form quadraticFormOf(llvm::Value *V);
  /// Factor * Row * (Row - 1) / 2 + Slope * Row + Rest, where the slope is
  /// invariant and the rest has no atom.
  struct Parabola {
    Poly Row;
    int64_t Factor;
    Poly Slope, Rest;
  };
  std::optional<Parabola> parabolaOf(const Poly &P) const;

  /// Makes each product of parameters a parameter of its own.
  Poly linearise(const Poly &P, std::set<Need> &Needs);
  /// P is affine and has no data.
  isl::pw_aff toIsl(const Poly &P, const isl::space &Space);

  /// Whether setOf can model the condition, with or without divisions.
  bool isAffine(llvm::Value *Condition, bool AllowDivisions);
  /// If it compares one counter with an invariant: that counter.
  std::optional<Symbol> edgeCounterOf(llvm::Value *Condition);
  /// What the condition is made of by "and", "or" and "not".
  static llvm::SmallVector<llvm::Value *> leavesOf(llvm::Value *Condition);
  /// Where the condition is true, given the needs that addNeedsOf lists.
  isl::set setOf(llvm::Value *Condition, const isl::space &Space);
  void addNeedsOf(llvm::Value *Condition, std::set<Need> &Needs);
  /// Adds needs that give the condition this value, if it is an inequality.
  bool assume(llvm::Value *Condition, bool Truth, std::set<Need> &Needs);

  /// Adds polynomials without atoms that are at least 0 where the condition has
  /// this value.
  void addImplied(llvm::Value *Condition, bool Truth, std::vector<Poly> &Tests,
                  std::set<Need> &Needs);

  /// An i1 parameter is 0 or 1; any other is read as signed.
  const std::vector<llvm::Value *> &parameters() const { return Parameters; }
  /// Computes a polynomial of parameters in the preamble, as an i64.
  llvm::Value *materialise(const Poly &P);

private:
  /// An affine form that may pass this is too large for isl's sets.
  static constexpr double LargestAffine = 0x1p56;

  static void wrapFactors(Poly &P, unsigned Bits);
  Form compute(llvm::Value *V);
  std::optional<Form> arithmetic(llvm::BinaryOperator &I);
  bool keepsMeaning(llvm::BinaryOperator &I);
  std::optional<Form> division(llvm::BinaryOperator &I);
  std::optional<Form> highBits(llvm::Value *V, unsigned Count);
  std::optional<Form> narrowing(llvm::BinaryOperator &I);
  std::optional<Form> exactDivision(llvm::BinaryOperator &I, int64_t Divisor);
  std::optional<Form> divisionByParameter(llvm::BinaryOperator &I);
  /// A parameter for the stride in units of so many bytes, rounded down.
  Symbol inElements(Symbol Stride, int64_t Bytes);
  Form powerOfTwo(llvm::Value *Exponent);
  std::optional<Form> lowBits(llvm::Value *V, const llvm::APInt &Mask);
  std::optional<Form> wrap(llvm::BinaryOperator &I);
  /// About where each exit test stops the loop at this depth around I.
  std::vector<Poly> lastCountsOf(llvm::Instruction &I, unsigned Depth);
  /// Whether one of these counters makes about Length iterations.
  bool runsOnceRound(llvm::Instruction &I, const Poly &Moving,
                     const Poly &Length);
  std::optional<Form> conversion(llvm::CastInst &I);
  std::optional<Form> choice(llvm::Instruction &I);
  std::optional<Form> address(llvm::GEPOperator &Gep);
  std::optional<Form> merge(llvm::PHINode &Phi);
  std::optional<Form> skippedLoop(llvm::PHINode &Phi);
  std::optional<Form> induction(llvm::PHINode &Phi, llvm::Loop &L);
  std::optional<Form> stepOf(llvm::PHINode &Phi, llvm::Value *Next,
                             const Form &Start);
  void substituteLastCount(Form &F, llvm::Loop &L);
  /// Empty if it would not be linear in the counters, or would be too large.
  static std::optional<Poly> product(const Poly &A, const Poly &B);
  /// The product of two affine functions that move together.
  std::optional<Poly> square(Poly A, Poly B, std::set<Need> &Needs);
  Poly pairsOf(const Poly &Count);
  bool hasAtom(const Poly &P, Atom::Kinds Kind) const;
  std::optional<Form> offsetOf(llvm::GEPOperator &Gep);

  /// The form, with the needs that make it equal outright.
  std::optional<Form> exact(llvm::Value *V, bool AsSigned);
  /// Both sides of a comparison, as numbers to be ordered.
  struct Comparison {
    Form Left, Right;
    /// The test is unsigned, but the sides are signed, and one side's sign is
    /// known.
    bool WrapsBelowZero;
  };
  std::optional<Comparison> comparison(llvm::ICmpInst &Compare);
  std::optional<Comparison> gapComparison(llvm::ICmpInst &Compare);
  std::optional<Comparison> widenedComparison(llvm::ICmpInst &Compare);
  std::optional<Comparison> signComparison(llvm::ICmpInst &Compare);
  std::optional<Comparison> addressComparison(llvm::ICmpInst &Compare);
  std::optional<Comparison> steppedComparison(llvm::ICmpInst &Compare,
                                              bool AsSigned);
  /// A parameter for the quotient of two polynomials of parameters, rounded
  /// down. Adds the needs that make the divisor positive.
  Poly floorOf(const Poly &Dividend, const Poly &Divisor,
               std::set<Need> &Needs);
  Poly distance(llvm::Value *From, llvm::Value *To, int64_t Step,
                std::set<Need> &Needs);
  /// The number whose lowest bit the condition is, if it is affine.
  std::optional<Form> oddnessTest(llvm::Value *Condition);
  /// Whether the branch that leads along the edge makes the polynomial zero.
  bool isZeroOnEdge(const Poly &P, llvm::BasicBlock *From, llvm::BasicBlock *To,
                    std::set<Need> &Needs);
  bool hasDivision(const Poly &P);
  /// The most that P can be, once its parameters are bounded.
  double magnitude(const Poly &P) const;
  void boundParameters(const Poly &P, std::set<Need> &Needs) const;
  Symbol parameter(llvm::Value *V);
  Form leaf(llvm::Value *V);
  Form makeAtom(Atom A, std::set<Need> Needs);

  Clone &C;
  LoopSet Endless;
  std::map<llvm::Value *, Form> Forms;
  /// The keys of Forms that vary, in the order in which they were first met.
  std::vector<llvm::Value *> InOrder;
  unsigned Steps = 0;
  bool IsQuadratic = false;
  /// The remainders whose forms are being worked out.
  llvm::SmallPtrSet<llvm::Value *, 4> Wrapping;
  std::map<std::pair<llvm::Value *, bool>, bool> AffineConditions;
  std::vector<llvm::Value *> Parameters;
  std::vector<Atom> Atoms;
  /// Parameters that stand for a product, or a quotient by the second number.
  std::map<std::pair<Poly::Monomial, int64_t>, Symbol> Derived;
  std::map<std::pair<Poly, Poly>, Symbol> Quotients;
  std::map<llvm::Value *, Poly> Powers;
  /// Between two pointers: in bytes, and in steps of the given length.
  std::map<std::tuple<llvm::Value *, llvm::Value *, int64_t>,
           std::pair<Poly, Poly>>
      Distances;
};

} // namespace facet

#endif
