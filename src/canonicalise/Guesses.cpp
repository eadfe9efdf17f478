// Code for neural networks takes numbers at run time that are nearly always 1
// or 2, and that hide its order in memory:
//
//   x = i * stride + k * dilation - pad;  if (0 <= x && x < width) ...
//   sum += in[(y * stride + j) * width + x * stride + i] * ...
//   out[c * multiplier + m] += in[c] * ...
//
// Code for images takes the bytes in a pixel, which are nearly always 3 or 4:
//
//   in[y * pitch + x * channels + c]
//
// A view that may be strided, as NumPy's are, nearly always has dense rows:
//
//   data[i * strides[0] + j * strides[1]]
//
// A copy that is made for a guess requires those values, and the model has them
// as constants.

#include "canonicalise/Passes.h"
#include "canonicalise/WindowSteps.h"
#include "detect/Instructions.h"
#include "detect/Language.h"
#include "detect/Origins.h"
#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace facet {
namespace {

/// Two loops over pixels and two over channels; the window's come after.
constexpr unsigned LeastDepthWithMultiplier = 4;
/// Rows, columns, channels and a window. Deeper nests are layers of a network.
constexpr unsigned MostDepthWithChannels = 5;

std::optional<Symbol> multiplierOf(Clone &C, Symbolic &Values) {
  auto AddressOf = [&](Instruction &Access) {
    return Values.formOf(getLoadStorePointerOperand(&Access)).Value;
  };
  for (Instruction &Store : instructions(C.function())) {
    if (!isa<StoreInst>(Store) ||
        C.Loops.getLoopDepth(Store.getParent()) < LeastDepthWithMultiplier)
      continue;
    Poly Out = AddressOf(Store);
    for (auto [Depth, Factor] : factorsIn(Out, bytesOf(Store))) {
      Symbol Channel = counter(Depth), Copy = counter(Depth + 1);
      if (Out.factorOf(Copy) == Poly(bytesOf(Store)) &&
          any_of(instructions(C.function()), [&](Instruction &Load) {
            return isa<LoadInst>(Load) && !AddressOf(Load).has(Copy) &&
                   AddressOf(Load).factorOf(Channel) == Poly(bytesOf(Load)) &&
                   C.Loops.getLoopDepth(Load.getParent()) >=
                       Copy.Index + 1 + WindowLoops;
          }))
        return Factor;
    }
  }
  return std::nullopt;
}

/// What multiplies the columns of an array of unsigned bytes, whose rows have
/// another stride, and whose neighbouring bytes the nest uses too.
std::optional<Symbol> channelsOf(Clone &C, Symbolic &Values) {
  std::map<Poly, std::set<int64_t>> Fields;
  for (Instruction &I : instructions(C.function())) {
    if (!isa<LoadInst>(I) || !I.getType()->isIntegerTy(8) ||
        C.isInvariant(&I) || any_of(I.users(), IsaPred<SExtInst, SIToFPInst>) ||
        C.Loops.getLoopDepth(I.getParent()) > MostDepthWithChannels)
      continue;
    Poly Address = Values.formOf(I.getOperand(0)).Value;
    std::set<int64_t> &Seen = Fields[Address - Address.constant()];
    Seen.insert(Address.constant());
    std::set<Poly> Strides;
    for (Symbol S : Address.symbols())
      if (S.Kind != Symbol::Param)
        Strides.insert(Address.factorOf(S));
    bool HasFields = Strides.erase(1) || Seen.size() >= 3;
    // Of two plain strides, the inner loop's is that of the columns.
    std::optional<Symbol> Found;
    for (Symbol S : Address.symbols())
      if (std::vector<Symbol> Factors = Address.factorOf(S).symbols();
          S.Kind != Symbol::Param && Factors.size() == 1 &&
          Factors[0].Kind == Symbol::Param &&
          Address.factorOf(S) == Poly(Factors[0]))
        Found = Factors[0];
    if (Found && HasFields && Strides.size() == 2)
      return Found;
  }
  return std::nullopt;
}

struct Step {
  Symbol Parameter;
  /// The value at which it steps by one element.
  int64_t Dense;
  /// Its place among the fields of a structure, or among the arguments.
  int64_t Place;
};

/// The steps of an address that has nothing else, the outermost loop's first.
std::optional<std::vector<Step>> stepsIn(const Poly &Address, int64_t Bytes,
                                         const Symbolic &Values,
                                         const Clone &C) {
  std::vector<Step> Steps;
  Poly Rest = Address;
  for (const auto &[M, Factor] : Address.terms()) {
    if (M.size() != 2 || M[0].Kind != Symbol::Counter ||
        M[1].Kind != Symbol::Param || Bytes % Factor)
      continue;
    Value *V = Values.parameters()[M[1].Index];
    auto *Formal = dyn_cast_or_null<Argument>(
        C.originalOf(isa<SExtInst>(V) ? cast<User>(V)->getOperand(0) : V));
    auto Origin = originOf(*V, C);
    if (!Origin && !Formal)
      return std::nullopt;
    Steps.push_back({M[1], std::abs(Bytes / Factor),
                     Origin ? Origin->second : Formal->getArgNo()});
    Rest = Rest.substitute(M[1], 0);
  }
  return Rest.isZero() ? std::optional(Steps) : std::nullopt;
}

/// The step along each array's rows, if all arrays of the nest are such views.
/// The first store's innermost loop tells whether that is the first or the
/// last.
std::vector<Step> stepsAlongRows(Clone &C, Symbolic &Values) {
  if (languageOf(*C.function().getParent()) == Language::Fortran)
    return {};
  MapVector<Value *, std::vector<Step>> Views;
  std::optional<bool> IsLast;
  for (Instruction &I : instructions(C.function())) {
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (!Pointer || C.isInvariant(Pointer))
      continue;
    Form Address = Values.formOf(Pointer);
    auto Steps = stepsIn(Address.Value, bytesOf(I), Values, C);
    if (!Steps || !Address.Base)
      return {};
    if (!IsLast && isa<StoreInst>(I) && Steps->size() > 1)
      IsLast = Steps->back().Place > Steps->front().Place;
    append_range(Views[Address.Base], *Steps);
  }
  std::vector<Step> Rows;
  for (const std::vector<Step> &Steps : make_second_range(Views))
    if (IsLast && !Steps.empty())
      Rows.push_back(*IsLast ? std::ranges::max(Steps, {}, &Step::Place)
                             : std::ranges::min(Steps, {}, &Step::Place));
  return Rows;
}

} // namespace

void requireValue(Value *Parameter, int64_t Number, Clone &C) {
  while (isa<SExtInst, ZExtInst>(Parameter))
    Parameter = cast<CastInst>(Parameter)->getOperand(0);
  if (Number <= maxIntN(bitsOf(Parameter)) &&
      C.Known.try_emplace(Parameter, Number).second)
    C.require(IRBuilder<>(C.preambleEnd())
                  .CreateICmpEQ(Parameter,
                                ConstantInt::get(Parameter->getType(), Number)),
              true);
}

void makeGuess(Clone &C) {
  if (guessOf(C.Case) >= Guess::Components)
    return;
  Symbolic Values(C);
  std::map<Symbol, bool> Steps = stepsOfWindows(C, Values);
  std::optional<Symbol> Multiplier = multiplierOf(C, Values);
  std::optional<Symbol> Channels = channelsOf(C, Values);
  C.HasChannels = Channels.has_value();
  C.HasSteps = !Steps.empty();
  std::vector<Step> Rows = stepsAlongRows(C, Values);
  C.HasFactors = Multiplier || !Rows.empty();
  auto Require = [&](Symbol Parameter, int64_t Number) {
    requireValue(Values.parameters()[Parameter.Index], Number, C);
  };
  Guess Own = guessOf(C.Case);
  if (Own >= Guess::ThreeChannels && Channels)
    Require(*Channels, Own == Guess::ThreeChannels ? 3 : 4);
  else if (Own != Guess::None && Multiplier)
    Require(*Multiplier, 1);
  if (Own != Guess::None)
    for (const Step &Row : Rows)
      Require(Row.Parameter, Row.Dense);
  if (Own == Guess::StrideOne || Own == Guess::StrideTwo)
    for (auto [Each, IsStride] : Steps)
      Require(Each, IsStride && Own == Guess::StrideTwo ? 2 : 1);
  if (!C.Known.empty())
    C.refresh();
}

} // namespace facet
