#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace facet {

std::string inFileName(StringRef Text) {
  // Two of these fit the 255 bytes that most file systems allow.
  constexpr size_t Longest = 100;
  std::string Name = Text.take_front(Longest).str();
  std::ranges::replace_if(
      Name, [](char C) { return C == '/' || C == '"' || uint8_t(C) < ' '; },
      '_');
  return Name == Text ? Name : Name + "." + utohexstr(xxh3_64bits(Text));
}

void writeFile(const Twine &Path, StringRef Text, LLVMContext &Context) {
  if (Error Failure = writeToOutput(Path.str(), [&](raw_ostream &Out) {
        Out << Text;
        return Error::success();
      }))
    Context.emitError("Facet cannot write " + toString(std::move(Failure)));
}

json::Value jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

} // namespace facet
