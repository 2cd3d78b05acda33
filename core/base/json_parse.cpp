// Strict JSON text to a Json, with caps on depth and size, no conflicting keys, and errors that name the line.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json.hpp"

namespace kvcalc {
namespace {

using Node = nlohmann::json;

// Chosen: a config that gives a scheme for each matrix of 384 experts in 61 layers has about 210,000 keys.
constexpr int kMostKeys = 500'000;
constexpr int kMostEntries = 1'000'000;

// nlohmann's own tree builder loses the position of an error when exceptions are off, and has no cap on depth.
class TreeBuilder {
 public:
  TreeBuilder(Node& root, std::string_view text, std::size_t deepest)
      : open_(deepest), repeats_(deepest), next_(&root), text_(text) {}

  bool null() { return add(Node()); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Node::number_integer_t value) { return add(value); }
  bool number_unsigned(Node::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::string_view(value)); }
  static bool binary(Node::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Node::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Node::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    auto& object = *open_[depth_ - 1]->get_ptr<Node::object_t*>();
    const std::size_t known = object.size();
    next_ = &object[std::string(name)];
    if (object.size() == known) repeats_[depth_ - 1] = {name, JsonView(next_).dump(), next_};
    return true;
  }

  template <typename Exception>
  bool parse_error(std::size_t position, const std::string& /*token*/, const Exception& /*exception*/) {
    const std::string_view before = text_.substr(0, position - 1);
    const Count line = std::ranges::count(before, '\n') + 1;
    const std::size_t line_start = before.rfind('\n') + 1;
    const std::string_view near = text_.substr(before.size() - std::min<std::size_t>(before.size() - line_start, 50));
    problem =
        position > text_.size()
            ? cat("The JSON ends too early, at line ", line, ". Copy the whole file.")
            : cat("The JSON breaks at line ", line, ": ", in_quotes(trim(near.substr(0, near.find('\n')))),
                  ". Check its quotes, commas, brackets and encoding (UTF-8), and that numbers have no separators.");
    return false;
  }

  std::string problem;

 private:
  // A key that its object already had, until its new value is complete.
  struct Repeat {
    std::string key;
    std::string earlier;
    const Node* value = nullptr;
  };

  bool add(Node value) {
    place(value);
    return agrees();
  }

  // Parsers differ on which of two values wins, and the writer may have meant either.
  bool agrees() {
    if (depth_ == 0 || repeats_[depth_ - 1].value == nullptr) return true;
    Repeat& repeat = repeats_[depth_ - 1];
    if (JsonView(std::exchange(repeat.value, nullptr)).dump() == repeat.earlier) return true;
    problem = cat("The key ", in_quotes(repeat.key), " appears twice, with different values. Keep one.");
    return false;
  }

  void place(Node& value) {
    if (depth_ > 0) {
      if (auto* array = open_[depth_ - 1]->get_ptr<Node::array_t*>()) next_ = &array->emplace_back();
    }
    next_->swap(value);
  }

  bool open(Node::value_t type) {
    if (depth_ == open_.size()) {
      problem =
          cat("The JSON is nested more than ", static_cast<int>(Json::kDeepest), " levels deep, which no config is.");
      return false;
    }
    Node empty(type);
    place(empty);
    open_[depth_++] = next_;
    return true;
  }

  bool close() {
    --depth_;
    return agrees();
  }

  std::vector<Node*> open_;
  std::vector<Repeat> repeats_;
  std::size_t depth_ = 0;
  Node* next_;
  std::string_view text_;
};

}  // namespace

Result<Json> Json::parse(std::string_view text, std::size_t envelope) {
  // Counting takes a hundredth of the time of parsing, so what is too large is refused at once.
  if (std::ranges::count(text, ':') > kMostKeys || std::ranges::count(text, ',') > kMostEntries) {
    return refuse("This has over ", kMostKeys, " keys or ", kMostEntries,
                  " entries, which is the limit. No model's config.json has so many: check that it is the right file.");
  }
  Json root;
  TreeBuilder builder(*root.node_, text, kDeepest + envelope);
  // The text parser is named outright: sax_parse() would link the readers of five binary formats too.
  auto input = nlohmann::detail::input_adapter(text.data(), text.data() + text.size());
  if (!nlohmann::detail::parser<Node, decltype(input)>(decltype(input)(input), nullptr, false).sax_parse(&builder)) {
    return refuse(builder.problem);
  }
  return root;
}

}  // namespace kvcalc
