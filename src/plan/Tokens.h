#ifndef FACET_PLAN_TOKENS_H
#define FACET_PLAN_TOKENS_H

#include "plan/Text.h"

namespace facet {

/// The words, numbers and signs of one line of a plan, in lower case. Whatever
/// is not as expected throws a PlanFault for the line.
class Tokens {
public:
  Tokens(unsigned Line, const std::string &Text);

  bool isAtEnd() const { return Next == All.size(); }
  bool isNumber() const;
  bool isWord() const;
  bool isLastWord() const { return isWord() && Next + 1 == All.size(); }
  /// Takes the next token if it is this one.
  bool take(std::string_view Token);
  void expect(std::string_view Token);
  void expectEnd() const;
  std::string word(const std::string &What);
  int64_t number(const std::string &What, int64_t Least, int64_t Most);

  [[noreturn]] void fail(const std::string &Problem) const;
  [[noreturn]] void missing(const std::string &What) const;

private:
  unsigned Line;
  std::vector<std::string> All;
  size_t Next = 0;
};

} // namespace facet

#endif
