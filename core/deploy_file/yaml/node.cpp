#include "deploy_file/yaml/node.hpp"

#include <algorithm>
#include <cctype>

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kMostTexts = 16;  // of YAML in one text, as in Markdown
constexpr std::size_t kNodeCost = 8;

bool is_space(char character) { return std::isspace(static_cast<unsigned char>(character)) != 0; }

std::size_t index_in(JsonView number) { return static_cast<std::size_t>(number.count().value_or(0).value()); }

}  // namespace

Node::Node(const File& file, JsonView index) : file_(&file) {
  if (file.reading.spend(kNodeCost)) data_ = file.nodes.at(index_in(index));
}

std::vector<Node> Node::items() const {
  std::vector<Node> items;
  for (const JsonView index : data_["items"].items()) items.emplace_back(*file_, index);
  return items;
}

std::vector<Node::Member> Node::members() const {
  std::vector<Member> members;
  if (!is_mapping()) return members;
  const Reading::Level level(file_->reading);
  const JsonView pairs = data_["pairs"];
  std::vector<Node> merged;
  for (std::size_t at = 0; level && at + 1 < pairs.size(); at += 2) {
    const Member member{{*file_, pairs.at(at)}, {*file_, pairs.at(at + 1)}};
    if (member.key.text() != "<<") members.push_back(member);
    if (member.key.text() == "<<") merged = member.value.is_list() ? member.value.items() : std::vector{member.value};
  }
  for (const Node& source : merged) {
    for (const Member& member : source.members()) {
      const auto is_same = [&](const Member& own) { return own.key.text() == member.key.text(); };
      if (file_->reading.spend(members.size()) && std::ranges::none_of(members, is_same)) members.push_back(member);
    }
  }
  return members;
}

Node Node::operator[](std::string_view key) const {
  Node found;
  for (const Member& member : members()) {
    if (member.key.text() == key) found = member.value;
  }
  return found;
}

Node Node::first_of(std::string_view keys) const {
  const std::vector<Member> all = members();
  for (const std::string_view key : split(keys, ' ')) {
    const auto found = std::ranges::find(all, key, [](const Member& member) { return member.key.text(); });
    if (found != all.end()) return found->value;
  }
  return {};
}

std::string_view Node::written() const {
  if (!data_) return "";
  const std::size_t begin = index_in(data_["at"].at(0));
  return trim(file_->text.from(begin).substr(0, index_in(data_["at"].at(1)) - begin));
}

Span Node::place() const {
  const std::string_view all = written();
  if (all.empty()) return {};
  const Span first = file_->text.part(all.substr(0, 1)).span();
  const Span last = file_->text.part(all.substr(all.size() - 1)).span();
  return first.empty() || last.end <= first.begin ? Span() : Span{first.begin, last.end};
}

Notation Node::inside() const { return written().find_first_of("|>") == 0 ? Notation::kShell : Notation::kBare; }

// A value's bytes stand in the file in the same order, with indents, quotes and escapes between them.
Word Node::word() const {
  if (!is_scalar() || !file_->reading.spend(text().size() + written().size())) return {};
  const Traced source = file_->text.part(written());
  std::size_t at = source.text.find_first_of("'\"") == 0 ? 1 : 0;
  if (inside() == Notation::kShell) at = std::min(source.text.find('\n'), source.size());
  Traced value;
  for (const char character : text()) {
    const bool has_escapes = source.text.starts_with('"');
    if (is_space(character) && has_escapes && source.from(at).find_first_of('\\') == 0) at += 2;
    const std::size_t found = is_space(character) ? at : source.text.find(character, at);
    const bool is_there = found < source.size() && source.text[found] == character;
    value.add(std::string_view(&character, 1), is_there ? source.origins[found] : Origin());
    if (is_there) at = found + 1;
    if (found == std::string::npos) file_->reading.spend(source.size());
  }
  return {std::move(value), place(), Notation::kKey};
}

WordList Node::words() const {
  WordList words;
  for (const Node& item : items()) {
    // A {{ template }} or a value with a colon in it may have been taken for a mapping.
    Word& word = words.emplace_back(item.is_scalar() ? item.word() : word_of(item.as_json()));
    word.place = item.place();
    word.notation = written().starts_with('[') ? Notation::kFlowItem : Notation::kBlockItem;
  }
  return words;
}

Traced Node::as_json() const {
  if (!is_list() && !is_mapping()) return word();
  const Reading::Level level(file_->reading);
  Traced json;
  const auto add = [&](const Node& node) {
    const bool is_bare = !node.is_scalar() || Json::parse(node.text()).has_value();
    json.add(is_bare ? "" : "\"").add(node.as_json()).add(is_bare ? "" : "\"");
  };
  if (!level || written().starts_with("{{")) return Traced::made_up(written(), kUnknown);
  for (const Node& item : items()) {
    json.add(json.empty() ? "" : ", ");
    add(item);
  }
  for (const Member& member : members()) {
    json.add(json.empty() ? "\"" : ", \"").add(member.key.word()).add("\": ");
    add(member.value);
  }
  return Traced::made_up(is_list() ? "[" : "{").add(json).add(is_list() ? "]" : "}");
}

std::vector<Node> documents_of(Node::File& file) {
  Reading& reading = file.reading;
  const std::vector<JsonView> parsed = reading.parsed_yaml.items();
  // Bytes that are not UTF-8 come back changed, so texts are compared as JSON writes them.
  const std::string wanted = Json(file.text.text).dump();
  const auto found = std::ranges::find(parsed, wanted, [](JsonView entry) { return entry["text"].dump(); });
  if (found == parsed.end() && parsed.size() >= kMostTexts) {
    reading.fail(refuse_setting("command", "This text holds too many pieces of YAML. Paste one."));
  } else if (found == parsed.end()) {
    reading.fail(Refusal(Error{"The host must parse this YAML first.", Error::Code::kNeedsYaml, file.text.text}));
  } else if (const std::string_view error = (*found)["error"].text(); !error.empty()) {
    reading.fail(
        file.text.text.contains("{{")
            ? refuse_setting("command", "This is a template. Paste its values, or what helm template makes of it.")
            : refuse_setting("command", kUnsoundYaml, error, "."));
  }
  std::vector<Node> documents;
  if (reading.failure) return documents;
  file.nodes = (*found)["nodes"];
  for (const JsonView index : (*found)["roots"].items()) documents.emplace_back(file, index);
  return documents;
}

}  // namespace kvcalc::deploy_file
