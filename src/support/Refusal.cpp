#include "support/Refusal.h"

namespace facet {
namespace {

struct Entry {
  const char *Name;
  RefusalKind Kind;
  const char *Message;
  const char *Advice;
};

const Entry &entryOf(Why Reason) {
  static constexpr Entry Table[] = {
#define FACET_REFUSAL(NAME, KIND, MESSAGE, ADVICE)                             \
  {#NAME, RefusalKind::KIND, MESSAGE, ADVICE},
#include "support/Refusals.def"
#undef FACET_REFUSAL
  };
  return Table[static_cast<unsigned>(Reason)];
}

} // namespace

const char *Refusal::name() const { return entryOf(Reason).Name; }

RefusalKind Refusal::kind() const { return entryOf(Reason).Kind; }

std::string Refusal::explain(const char *OtherAdvice) const {
  const Entry &E = entryOf(Reason);
  std::string Text = E.Message;
  if (size_t Hole = Text.find("{}"); Hole != std::string::npos)
    Text.replace(Hole, 2, Detail);
  if (Line)
    Text += " (line " + std::to_string(Line) + ")";
  if (const char *Advice = OtherAdvice ? OtherAdvice : E.Advice; *Advice)
    Text += std::string("; ") + Advice;
  return Text;
}

} // namespace facet
