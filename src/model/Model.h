// The polyhedral model of a nest: arrays, and statements that each store one
// value. Nothing here knows LLVM IR; operations and inputs are numbers in a
// side table (lift/Lift.h).

#ifndef FACET_MODEL_MODEL_H
#define FACET_MODEL_MODEL_H

#include "support/Isl.h"

#include <bit>
#include <memory>

namespace facet {

using ArrayId = unsigned;
using StmtId = unsigned;

/// The guard holds parameters within this magnitude, so affine arithmetic on
/// them cannot overflow 64 bits.
constexpr int64_t LargestParameter = int64_t(1) << 36;

struct ValueType {
  enum Kinds : uint8_t { Integer, Float, Pointer };
  Kinds Kind = Integer;
  unsigned Bits = 64;

  unsigned bytes() const { return (Bits + 7) / 8; }
  /// Whether a buffer can hold it. A truth value takes a byte.
  bool fillsCell() const {
    return Bits == 1 || (Bits >= 8 && std::has_single_bit(Bits));
  }
  auto operator<=>(const ValueType &) const = default;
};

struct Array {
  enum Kinds : uint8_t {
    Memory,    ///< The user's memory.
    Result,    ///< A value that is used after the nest.
    Temporary, ///< A scalar, perhaps expanded along some loops.
    Copy,      ///< Cells of the user's, while a part of the plan works on them.
    Packed,    ///< A copy of an operand in the order of its use.
    Snapshot,  ///< Cells as they were at each step of a loop.
    Ring,      ///< The last few rows of an array of work space.
  };
  std::string Name;
  Kinds Kind = Memory;
  /// Bytes in a cell. An access may cover several cells.
  unsigned Unit = 1;
  /// Bytes between neighbours along each dimension. The emitter chooses those
  /// of scratch arrays, which are zero here.
  std::vector<Poly> Strides;
  /// The input that holds its address, or the array of which it is a copy.
  unsigned Base = 0;
  /// { A[e] }: the cells that the source reaches through known subscripts.
  Nullable<isl::set> Touched;
  /// Whether the source also reaches it through subscripts that are data.
  bool HasUnknownExtent = false;
  /// Whether the source stores to it.
  bool IsStoredTo = false;
  /// Whether nothing reads it after the nest.
  bool IsDeadAfter = false;
  /// If set, each iteration of this many loops has one of its own, whose
  /// address nothing sees. normalise moves it to a temporary with the same
  /// mark, and only its shape is left.
  std::optional<unsigned> LocalTo;
  /// One step from a base towards a row: add Offset, and the next Rank
  /// subscripts times their strides, then load a pointer.
  struct Lookup {
    unsigned Rank;
    int64_t Offset;
    /// If not zero, there is no table to load from: row i0 starts this many
    /// bytes past the base, as in a packed triangle.
    Poly RowStart;
    /// If not zero, there is none either: rows this far apart share a place.
    int64_t Period = 0;
  };
  /// None, unless its rows are found in a table, or in a table of tables.
  std::vector<Lookup> Tables;
  /// Whether the model omits stores that only an overlapping array could see.
  bool LacksDeadStores = false;
  /// The bytes from its base to the cell whose subscripts are 0.
  Poly Origin;

  /// How many of the first subscripts pick a row from the tables.
  unsigned tableRank() const;

  /// Whether it stands for one of the source's scalars, or for an array.
  bool isScalar() const { return Kind == Temporary && !LocalTo; }
  bool isUsersArray() const { return Kind == Memory || LocalTo; }
  bool isScratch() const { return Kind >= Temporary; }
  /// The dimension along which cells touch, if that is settled.
  std::optional<unsigned> contiguousDimension() const;
};

/// What the cost model needs to know of an operation.
enum class OpClass : uint8_t {
  Free,
  Simple,
  Add,
  Multiply,
  MultiplyAdd,
  Divide,
  IntegerDivide,
  Call,
  Loop ///< An inner loop that depends on data, called as a function.
};

/// The functions of libm whose results vectors can tell.
enum class Elementary : uint8_t { Exp, Log, Pow, Sin, Cos };
const char *nameOf(Elementary Function);

struct Expr;
using ExprRef = std::shared_ptr<const Expr>;

/// A value, as a function of its statement's counters.
struct Expr {
  enum Kinds : uint8_t {
    Input, ///< Input number Id, which is fixed while the nest runs.
    Index, ///< Subscripts[0]; if a pointer, that many bytes past input Id.
    Cell,  ///< The cell Subscripts of array Id.
    Op,    ///< Operation number Id on the Operands.
  };
  Kinds Kind = Input;
  ValueType Type;
  unsigned Id = 0;
  /// For Index and Cell, operand n is the value of atom n in the subscripts.
  std::vector<ExprRef> Operands;
  /// If set, a cell is touched or an operation run only where this is true.
  ExprRef When;
  std::vector<Poly> Subscripts;
  /// For Cell: { Statement[i] -> Array[e] }, all cells that it may touch.
  Nullable<isl::map> Cells;
  unsigned Alignment = 1;
  OpClass Class = OpClass::Free;
  bool SetsErrno = false;
  /// Whether a true operand makes the fast version drop its work.
  bool IsAlarm = false;
  /// For a call that vectors compute, on this machine.
  std::optional<Elementary> Function;
  /// Whether a chain of such operations may be summed in any order.
  bool MayReorder = false;
  /// Whether it is a division of reals that must be correctly rounded, and
  /// whether vectors do it by way of the divisor's reciprocal.
  bool IsExactDivision = false, IsByReciprocal = false;
  /// Whether its divisor is a constant of few digits.
  bool HasShortDivisor = false;
  /// Whether its result is one of its operands: a select, minimum or maximum.
  bool Chooses = false;
  /// Whether the source may branch around it, depending on the data.
  bool IsConditional = false;
  /// Whether it is a call that the source hardly ever makes.
  bool IsRare = false;
  /// Whether it is a call for one part of a complex number. The source makes
  /// one for both.
  bool IsHalf = false;
  /// For a cell: whether each of its atoms is likely to step with one counter.
  bool IsNearby = false;
  /// A cell that stands for what a Loop operation touches, and emits nothing.
  bool IsNominal = false;
  /// For an input.
  bool IsConstant = false;
  /// What the model knows of an operation that gives a truth value. Where all
  /// of its Subscripts are at least 0, a test is true if Inside, and false if
  /// Outside; and the opposite elsewhere.
  enum Meanings : uint8_t { Unknown, Inside, Outside, And, Or, Not, Same };
  Meanings Meaning = Unknown;
  /// For an operation that may be regrouped: a number that all operations of
  /// its kind share, and the input that changes nothing when combined.
  struct Fold {
    unsigned Kind, Identity;
  };
  std::optional<Fold> Folds;
  /// For a Loop whose lanes can run in lockstep: its loads and operations,
  /// without operands. Those outside its loop count as conditional.
  std::shared_ptr<const std::vector<Expr>> Steps;

  /// Whether vectors do the division, if their lanes share the divisor.
  bool mayUseMultiplier() const {
    return Class == OpClass::IntegerDivide && Type.Bits <= 32;
  }
  /// Whether an access surely touches one cell, which the subscripts name.
  bool isPlainCell() const {
    return Kind == Cell && Operands.empty() && !When && !IsNominal;
  }
};

struct Statement {
  /// { S[i] }, named by statementName.
  isl::set Domain;
  /// The source order is that of (Order[0], i0, Order[1], i1, ..., Order[d]).
  std::vector<unsigned> Order;
  /// The statement is "Target = Value", under the target's When.
  ExprRef Target, Value;
  /// The source line of each loop around it, or 0.
  std::vector<unsigned> Lines;
  /// Which of the region's outermost loops it is in, from 0.
  unsigned Nest = 0;
  /// How many of its loops its conditions pin to one iteration, as i == j does.
  unsigned Pinned = 0;
  /// Whether it runs only along the edges of a grid, and so seldom.
  bool IsBorder = false;
  /// Statements with the same number, other than 0, are parts of one statement
  /// at the user's granularity, and stay in one loop.
  unsigned Unit = 0;
  /// The number of its block in the side table.
  unsigned Block = 0;

  unsigned depth() const { return Order.size() - 1; }
  /// Each distinct cell expression that it reads.
  std::vector<ExprRef> reads() const;
  /// The target, then the reads.
  std::vector<ExprRef> accesses() const;
  bool setsErrno() const;
  bool usesReciprocals() const;
  /// Whether each instance must run exactly once, whatever becomes of its
  /// value.
  bool hasEffects() const;
  /// Whether its target's subscripts have a counter of its last Loops loops.
  bool movesIn(unsigned Loops) const;
  /// The instance's place in the source order, padded with zeros.
  std::vector<Poly> timestamp(unsigned Depth) const;
};

/// An assumption that an integer stays in a range. Its value is the sum of the
/// terms' products, over the points of the domain.
struct RangeAssumption {
  struct Term {
    Poly Stride;
    isl::pw_aff Index;
    /// If set, the index is multiplied by half of this.
    Nullable<isl::pw_aff> Doubled;
  };
  isl::set Domain;
  std::vector<Term> Terms;
  int64_t Min, Max;
};

/// A value in a subscript that the guard computes for every point of a domain.
/// The least and greatest of scan n are the variables 2n and 2n + 1 in the
/// arrays' Touched.
struct Scan {
  isl::set Domain;
  ExprRef Value;
};

struct Model {
  std::vector<Array> Arrays;
  std::vector<Statement> Statements;
  /// The parameter values for which the model holds. The guard checks them,
  /// and every domain lies within them.
  isl::set Context;
  std::vector<RangeAssumption> Ranges;
  /// If set, the context admits only calls with short rows.
  struct RowLimit {
    int64_t Longest;
    /// Those on which their length depends, one bit each.
    uint64_t Parameters;
  };
  std::optional<RowLimit> ShortRows;
  /// If set, some loops seem to go over a small window.
  struct Window {
    unsigned Loops;
    /// The parameter values at which it has its usual size.
    isl::set Usual;
  };
  std::optional<Window> Windows;
  /// Pairs of arrays that are assumed not to overlap.
  std::vector<std::pair<ArrayId, ArrayId>> Apart;
  /// Those of them that may as well be one array; see analysis/InPlace.h.
  std::set<std::pair<ArrayId, ArrayId>> InPlace;
  std::vector<Scan> Scans;
  /// The inputs false and true, if any operation has a meaning.
  std::vector<ExprRef> Truths;

  unsigned depth() const;
  bool hasAlarms() const;
  bool isWritten(ArrayId A) const;
  /// Adds a temporary of one cell, which is named after its number by default.
  ArrayId addScalar(ValueType Type, std::string Name = "");
  /// Drops the statements with an empty domain, and renames the others.
  void compact();
};

std::string statementName(StmtId S);
std::string arrayName(ArrayId A);

/// How many loops enclose both statements.
unsigned commonDepth(const Statement &A, const Statement &B);

/// An access to one cell, by a statement with this domain.
ExprRef makeCell(ArrayId A, ValueType Type, std::vector<Poly> Subscripts,
                 const isl::set &Domain, ExprRef When = nullptr);
/// The same access, to another array.
ExprRef inArray(const Expr &Cell, ArrayId Id);
/// Whether both are plain and, for equal counters, name the same cell.
bool isSameCell(const Expr &A, const Expr &B);
/// Whether two trees do the same operations on the same cells.
bool isSameTree(const ExprRef &One, const ExprRef &Other);

/// False if the subscripts alone show that two accesses never meet, as with 2i
/// and 2j + 1.
bool mayShareCells(const Model &M, const Expr &A, const Expr &B);

/// Visits each distinct node once, operands first. A null root is skipped.
void forEachNode(const std::vector<ExprRef> &Roots,
                 const std::function<void(const ExprRef &)> &Visit);

/// Rebuilds expressions from the leaves up, and keeps what they share.
class Rewriter {
public:
  /// Given the old node and a copy with new operands, returns the replacement.
  using Rule = std::function<ExprRef(const ExprRef &, const ExprRef &)>;

  explicit Rewriter(Rule Apply) : Apply(std::move(Apply)) {}
  ExprRef operator()(const ExprRef &E);
  void operator()(Statement &S);

private:
  Rule Apply;
  std::map<ExprRef, ExprRef> Done;
};

/// The expression for a statement with domain Space, whose instance i stands
/// for the instance Counters(i) of the expression's own statement.
ExprRef moveTo(const ExprRef &E, const std::vector<Poly> &Counters,
               const isl::space &Space);

std::string toString(const Model &M, const Expr &E);
std::string toString(const Model &M);

} // namespace facet

#endif
