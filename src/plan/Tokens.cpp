#include "plan/Tokens.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace facet {
namespace {

/// Steps are applied recursively, so this keeps them within the stack.
constexpr size_t MostLines = 500;

/// In lower case, without its comment, and with single spaces between words.
std::string cleaned(std::string_view Raw) {
  std::string Text(Raw.substr(0, std::min(Raw.find('#'), Raw.find("//"))));
  // Text that is copied from a web page may have spaces that do not break.
  for (size_t At = 0; (At = Text.find("\xC2\xA0", At)) != std::string::npos;)
    Text.replace(At, 2, " ");
  std::istringstream Words(lowerCase(Text));
  std::string Line;
  for (std::string Word; Words >> Word;)
    Line += (Line.empty() ? "" : " ") + Word;
  if (Line.ends_with(';'))
    Line.pop_back();
  return Line;
}

NestName headingOf(unsigned Number, const std::string &Line) {
  std::istringstream Words(Line);
  std::string Rest;
  NestName Nest;
  Words >> Rest >> Nest.Function;
  Rest.clear();
  std::getline(Words, Rest);
  Tokens In(Number, Rest);
  if (!In.take("loop") && !In.take("loops"))
    In.missing("'nest FUNCTION loop NUMBER'");
  Nest.First = Nest.Last = In.number("a loop's number", 1, INT32_MAX);
  if (In.take("to"))
    Nest.Last = In.number("the last loop's number", Nest.First, INT32_MAX);
  if (In.take("case"))
    Nest.Case = In.number("the case's number", 1, INT32_MAX);
  In.expectEnd();
  return Nest;
}

} // namespace

Tokens::Tokens(unsigned Line, const std::string &Text) : Line(Line) {
  for (size_t Start = 0, End = 0; Start < Text.size(); Start = End) {
    char First = Text[End++];
    auto TakeWhile = [&](auto Test) {
      while (End < Text.size() && Test(Text[End]))
        ++End;
    };
    // The x of "2x8" stands alone.
    bool IsTimes = First == 'x' && !All.empty() && llvm::isDigit(All.back()[0]);
    if (First == ' ')
      continue;
    if (llvm::isDigit(First))
      TakeWhile(llvm::isDigit);
    else if ((llvm::isAlpha(First) || First == '_') && !IsTimes)
      TakeWhile([](char C) { return llvm::isAlnum(C) || C == '_'; });
    else if (First == '<' || First == '>')
      TakeWhile([](char C) { return C == '='; });
    else if (!llvm::isPrint(First))
      fail("it has a character that is not plain ASCII, in column " +
           std::to_string(End));
    All.push_back(Text.substr(Start, End - Start));
  }
}

bool Tokens::isNumber() const {
  return !isAtEnd() && llvm::isDigit(All[Next][0]);
}

bool Tokens::isWord() const {
  return !isAtEnd() && (llvm::isAlpha(All[Next][0]) || All[Next][0] == '_');
}

bool Tokens::take(std::string_view Token) {
  bool IsNext = !isAtEnd() && All[Next] == Token;
  Next += IsNext;
  return IsNext;
}

void Tokens::expect(std::string_view Token) {
  if (!take(Token))
    missing("'" + std::string(Token) + "'");
}

void Tokens::expectEnd() const {
  if (!isAtEnd())
    missing("the end of the line");
}

std::string Tokens::word(const std::string &What) {
  if (!isWord())
    missing(What);
  return All[Next++];
}

int64_t Tokens::number(const std::string &What, int64_t Least, int64_t Most) {
  if (!isNumber())
    missing(What);
  const std::string &Digits = All[Next++];
  int64_t Value = 0;
  if (std::from_chars(Digits.data(), Digits.data() + Digits.size(), Value).ec !=
          std::errc() ||
      Value < Least || Value > Most)
    fail(What + " must be from " + std::to_string(Least) + " to " +
         std::to_string(Most) + ", not " + Digits);
  return Value;
}

void Tokens::fail(const std::string &Problem) const {
  throw PlanFault(Line, Problem);
}

void Tokens::missing(const std::string &What) const {
  fail("expected " + What + ", but " +
       (isAtEnd() ? "the line ends" : "found '" + All[Next] + "'"));
}

std::vector<PlanSection> readSections(std::string_view Text) {
  if (Text.find('\0') != std::string_view::npos)
    throw PlanFault(0, "it is not text in UTF-8");
  if (Text.starts_with("\xEF\xBB\xBF"))
    Text.remove_prefix(3);
  std::vector<PlanSection> Sections;
  for (unsigned Number = 1; !Text.empty(); ++Number) {
    size_t End = std::min(Text.find_first_of("\r\n"), Text.size());
    std::string Line = cleaned(Text.substr(0, End));
    Text.remove_prefix(End);
    Text.remove_prefix(Text.starts_with("\r\n") ? 2 : !Text.empty());
    if (Line.empty())
      continue;
    if (Line == "nest" || Line.starts_with("nest ")) {
      NestName Nest = headingOf(Number, Line);
      for (const PlanSection &Other : Sections)
        if (Other.Nest.Function == Nest.Function &&
            Other.Nest.First <= Nest.Last && Nest.First <= Other.Nest.Last &&
            (Other.Nest.Case == Nest.Case || Other.Nest.First != Nest.First ||
             Other.Nest.Last != Nest.Last))
          throw PlanFault(Number, "line " + std::to_string(Other.Line) +
                                      " has a plan for this loop already");
      Sections.push_back({Nest, Number});
    } else if (Sections.empty()) {
      throw PlanFault(Number, "a plan starts with 'nest FUNCTION loop NUMBER'");
    } else if (Sections.back().Lines.size() == MostLines) {
      throw PlanFault(Number, "a nest's plan may have at most " +
                                  std::to_string(MostLines) + " lines");
    } else {
      Sections.back().Lines[Number] = Line;
    }
  }
  return Sections;
}

} // namespace facet
