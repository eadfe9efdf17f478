#include "PluginOptions.h"

#include "support/NamePatterns.h"
#include "support/Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <limits>
#include <optional>

using namespace llvm;

namespace facet {
namespace {

enum class Kind { Switch, Number, Choice, Text };

constexpr Kind kindOf(bool) { return Kind::Switch; }
constexpr Kind kindOf(unsigned) { return Kind::Number; }
constexpr Kind kindOf(Granularity) { return Kind::Choice; }

constexpr Kind kindOf(const std::string &) { return Kind::Text; }

constexpr unsigned numberOf(std::convertible_to<unsigned> auto Default) {
  return Default;
}
constexpr unsigned numberOf(const std::string &) { return 0; }

struct Option {
  StringRef Name;
  Kind Type;
  unsigned Default;
  StringRef Help;
};

const Option Table[] = {
#define FACET_OPTION(Type, Field, Name, Default, Help)                         \
  {Name, kindOf(static_cast<Type>(Default)), numberOf(Default), Help},
#include "support/Options.def"
#undef FACET_OPTION
};

constexpr StringRef Prefix = "--facet-";

/// The option that \p Name is a part or a misspelling of, if there is one.
std::optional<StringRef> nearestName(StringRef Name) {
  SmallVector<StringRef> Names{"help"};
  for (const Option &Known : Table)
    Names.push_back(Known.Name);
  StringRef Nearest = *min_element(Names, [&](StringRef A, StringRef B) {
    return Name.edit_distance(A) < Name.edit_distance(B);
  });
  if (2 * size_t{Name.edit_distance(Nearest)} <= Nearest.size())
    return Nearest;
  for (StringRef Known : Names)
    if (Name.size() >= 3 && Known.contains(Name))
      return Known;
  return std::nullopt;
}

Error unknownOption(StringRef Name) {
  std::string Problem = ("unknown option '" + Prefix + Name + "'; ").str();
  if (std::optional<StringRef> Nearest = nearestName(Name))
    return createStringError(Problem + "did you mean '" + Prefix + *Nearest +
                             "'?");
  return createStringError(Problem + "--facet-help lists the options");
}

Expected<std::string> readSwitch(const Option &Known,
                                 std::optional<StringRef> Value) {
  if (!Value || *Value == "true" || *Value == "1")
    return "";
  if (*Value == "false" || *Value == "0")
    return "false";
  return createStringError("'" + *Value + "' is not a value for " + Prefix +
                           Known.Name + "; give true, false or no value");
}

Expected<std::string> readNumber(const Option &Known,
                                 std::optional<StringRef> Value) {
  std::string Example =
      (Prefix + Known.Name + "=" + Twine(Known.Default)).str();
  if (!Value || Value->empty())
    return createStringError(Prefix + Known.Name + " needs a number, as in " +
                             Example);
  unsigned Number = 0;
  if (Value->getAsInteger(10, Number))
    return createStringError("'" + *Value + "' is not a value for " + Prefix +
                             Known.Name + "; give a whole number from 0 to " +
                             Twine(std::numeric_limits<unsigned>::max()) +
                             ", as in " + Example);
  // Spelled afresh, because LLVM would read a leading zero as octal.
  return std::to_string(Number);
}

Expected<std::string> readChoice(const Option &Known,
                                 std::optional<StringRef> Value) {
  if (Value && is_contained(GranularityNames, *Value))
    return Value->str();
  return createStringError(Prefix + Known.Name + " needs one of " +
                           join(ArrayRef(GranularityNames), ", ") + ", as in " +
                           Prefix + Known.Name + "=" +
                           GranularityNames[Known.Default]);
}

Expected<std::string> readText(const Option &Known,
                               std::optional<StringRef> Value) {
  if (!Value || Value->empty())
    return createStringError(Prefix + Known.Name + " needs a value after '='");
  if (Known.Name == "tile-sizes" && !parseSizes(Value->str()))
    return createStringError(
        "'" + *Value + "' is not a value for " + Prefix + Known.Name +
        "; give whole numbers with commas between, as in " + Prefix +
        Known.Name + "=32,32,256");
  if (Known.Name.ends_with("-func"))
    if (std::optional<std::string> Fault = faultInPatterns(*Value))
      return createStringError(
          Prefix + Known.Name + ": " + *Fault +
          "; give names with commas between, and .* for any text");
  return Value->str();
}

} // namespace

Error PluginOptions::set(StringRef Arg) {
  auto [Name, Text] = Arg.drop_front(Prefix.size()).split('=');
  if (Name == "help")
    return createStringError("--facet-help takes no value; give it alone");
  const Option *Known = std::ranges::find(Table, Name, &Option::Name);
  if (Known == std::end(Table))
    return unknownOption(Name);

  std::optional<StringRef> Given;
  if (Arg.contains('='))
    Given = Text;
  constexpr std::array Readers{readSwitch, readNumber, readChoice, readText};
  Expected<std::string> Value =
      Readers[static_cast<int>(Known->Type)](*Known, Given);
  if (!Value)
    return Value.takeError();
  Values[Known->Name] = *Value;
  return Error::success();
}

bool PluginOptions::isOn(StringRef Name) const {
  auto Found = Values.find(Name);
  return Found != Values.end() && Found->second.empty();
}

bool PluginOptions::usesOtherFiles() const {
  return Values.contains("record") || Values.contains("plan") ||
         isOn("import") || isOn("export") || isOn("dot");
}

Arguments PluginOptions::spellForPlugin() const {
  Arguments Args;
  for (const auto &[Name, Value] : Values)
    Args.push_back(
        ("-facet-" + Name + (Value.empty() ? "" : "=") + Value).str());
  return Args;
}

void PluginOptions::printHelp(raw_ostream &OS) {
  for (const Option &Known : Table) {
    OS << "  " << Prefix << Known.Name;
    if (Known.Type == Kind::Number)
      OS << "=N (default " << Known.Default << ')';
    else if (Known.Type == Kind::Text)
      OS << "=TEXT";
    else if (Known.Type == Kind::Choice)
      OS << '=' << join(ArrayRef(GranularityNames), "|") << " (default "
         << GranularityNames[Known.Default] << ')';
    else if (Known.Default)
      OS << "[=false] (on by default)";
    OS << "\n      " << Known.Help << '\n';
  }
  OS << "  " << Prefix << "help\n      Print this list\n";
}

} // namespace facet
