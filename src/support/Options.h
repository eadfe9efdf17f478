#ifndef FACET_SUPPORT_OPTIONS_H
#define FACET_SUPPORT_OPTIONS_H

#include <charconv>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace facet {

/// Reads a list such as "32,32,256". It is inline, as the compilers use it too.
inline std::optional<std::vector<unsigned>>
parseSizes(const std::string &List) {
  constexpr unsigned Largest = 1 << 20;
  std::vector<unsigned> Sizes;
  std::istringstream Items(List);
  for (std::string Item; std::getline(Items >> std::ws, Item, ',');) {
    Item.erase(Item.find_last_not_of(' ') + 1);
    const char *End = Item.data() + Item.size();
    auto [Stop, Error] =
        std::from_chars(Item.data(), End, Sizes.emplace_back());
    if (Error != std::errc() || Stop != End || Sizes.back() > Largest)
      return std::nullopt;
  }
  return Sizes;
}

/// How a basic block is cut into statements; see lift/Partition.cpp.
enum Granularity : unsigned {
  PerBlock,
  PerStore,
  ScalarIndependent,
  OperandTree,
  PerInstruction
};
constexpr const char *GranularityNames[] = {"bb", "store", "scalar-indep",
                                            "operand-tree", "instruction"};

/// What the user asked for. Options.def describes each field.
struct Options {
#define FACET_OPTION(TYPE, FIELD, NAME, DEFAULT, HELP) TYPE FIELD = DEFAULT;
#include "support/Options.def"
#undef FACET_OPTION
  /// Whether LLVM optimises the module again at link time.
  bool IsBeforeLink = false;
};

} // namespace facet

#endif
