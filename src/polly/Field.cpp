#include "polly/Field.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace facet {
namespace {

// Both parsers recurse, so these keep them within the compiler's stack.
constexpr size_t LargestFile = 1 << 20, LongestText = 8192;
constexpr int DeepestNesting = 100;

// isl stops at the first closing brace, and takes fractions for a rational set.
bool isOneIntegerObject(StringRef Text) {
  return Text.count('}') == 1 && Text.rtrim("; ").ends_with("}") &&
         !Text.contains("rat:");
}

template <typename Reader>
auto parse(const Field &From, Reader Read, isl::ctx Ctx, const char *What) {
  std::string Text = From.text();
  auto *Object =
      isOneIntegerObject(Text) ? Read(Ctx.get(), Text.c_str()) : nullptr;
  if (!Object)
    From.fail("is not a " + Twine(What) + " in isl's notation");
  return isl::manage(Object);
}

} // namespace

json::Value Field::load(StringRef File) {
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    throw JscopFault{"",
                     Buffer.getError().message() +
                         "; write it with --facet-export and the same "
                         "flags, or limit the import with --facet-only-func"};
  StringRef Text = (*Buffer)->getBuffer();
  if (Text.size() > LargestFile)
    throw JscopFault{"", "is larger than 1 MiB"};
  int Depth = 0;
  for (char C : Text) {
    Depth = std::max(
        Depth + StringRef("[{(").contains(C) - StringRef("]})").contains(C), 0);
    if (Depth > DeepestNesting)
      throw JscopFault{"", "nests brackets more than 100 deep"};
  }
  Text.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> Root = json::parse(Text);
  if (!Root)
    throw JscopFault{"", "is not JSON in UTF-8: " +
                             llvm::toString(Root.takeError())};
  return std::move(*Root);
}

void Field::fail(const Twine &Problem) const {
  throw JscopFault{Path, Problem.str()};
}

std::optional<Field> Field::find(StringRef Key) const {
  if (!Content.getAsObject())
    fail("must be an object");
  const json::Value *Member = Content.getAsObject()->get(Key);
  if (!Member)
    return std::nullopt;
  return Field(*Member, (Path + (Path.empty() ? "" : ".") + Key).str());
}

Field Field::operator[](StringRef Key) const {
  std::optional<Field> Member = find(Key);
  if (!Member)
    fail("lacks the field \"" + Key + "\"");
  return *Member;
}

std::vector<Field> Field::items() const {
  if (!Content.getAsArray())
    fail("must be a list");
  std::vector<Field> Items;
  for (auto [N, Item] : enumerate(*Content.getAsArray()))
    Items.emplace_back(Item, Path + "[" + std::to_string(N) + "]");
  return Items;
}

std::string Field::text() const {
  std::optional<StringRef> Text = Content.getAsString();
  if (!Text)
    fail("must be a string");
  if (Text->size() > LongestText)
    fail("is longer than 8192 characters");
  return Text->trim().str();
}

isl::set Field::withSymbols(isl::set Points, const Spelling &Names) const {
  Points = callIsl(isl_set_drop_unused_params, Points);
  for (int D = 0; D < isl_set_dim(Points.get(), isl_dim_param); ++D) {
    StringRef Name = isl_set_get_dim_name(Points.get(), isl_dim_param, D);
    size_t Index =
        llvm::find(Names.Parameters, Name) - Names.Parameters.begin();
    if (Index == Names.Parameters.size())
      fail("has the parameter " + Name + ", which the region lacks");
    Points = callIsl(
        isl_set_set_dim_id, Points, isl_dim_param, D,
        isl::id(Points.ctx(), Symbol{Symbol::Param, unsigned(Index)}.name()));
  }
  return Points;
}

isl::set Field::set(isl::ctx Ctx, const Spelling &Names) const {
  return withSymbols(parse(*this, isl_set_read_from_str, Ctx, "set"), Names);
}

isl::map Field::map(isl::ctx Ctx, const Spelling &Names) const {
  isl::map Relation = parse(*this, isl_map_read_from_str, Ctx, "map");
  if (isl_map_has_tuple_id(Relation.get(), isl_dim_in) != isl_bool_true)
    fail("must map from a statement, as in { Stmt[i0] -> [i0] }");
  return withSymbols(Relation.wrap(), Names).unwrap();
}

} // namespace facet
