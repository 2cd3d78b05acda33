// Text that remembers where each of its bytes stood in the user's file, so that a value can be changed where it is set.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kvcalc::deploy_file {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool empty() const { return begin == end; }
};

enum Mark : std::uint8_t {
  kUnknown = 1,   // stands for a value that the text does not give: $NAME, $(command)
  kDoubtful = 2,  // set in a branch that may or may not be taken
  kDefault = 4,   // from ${NAME:-default}
};

struct Origin {
  static constexpr std::int32_t kNowhere = -1;

  std::int32_t at = kNowhere;
  std::uint8_t marks = 0;
};

struct Traced {
  std::string text;
  std::vector<Origin> origins;  // one for each byte

  static Traced of_file(std::string_view text);
  static Traced made_up(std::string_view text, std::uint8_t marks = 0);

  [[nodiscard]] std::size_t size() const { return text.size(); }
  [[nodiscard]] bool empty() const { return text.empty(); }
  [[nodiscard]] std::string_view from(std::size_t at) const;  // empty past the end
  [[nodiscard]] Traced part(std::size_t at, std::size_t length = std::string::npos) const;
  [[nodiscard]] Traced part(std::string_view within) const;  // a view into `text`
  [[nodiscard]] bool has(std::uint8_t marks) const;
  [[nodiscard]] Traced marked(Mark mark) const;
  [[nodiscard]] Span span() const;  // empty unless the bytes stand side by side in the file

  Traced& add(const Traced& other);
  Traced& add(const Traced& other, std::size_t at);  // one byte of it
  Traced& add(std::string_view more, Origin origin = {});
};

// How a word's neighbours are written, for adding one beside it.
enum class Notation : std::uint8_t {
  kShell,      // with blanks between
  kBare,       // likewise, inside quotes, so that only plain words can be added
  kBlockItem,  // - word
  kFlowItem,   // "word",
  kKey,        // max-model-len: 8192
  kChartKey,   // maxModelLen: 8192, where a chart knows only some keys
  kKeyword,    // max_model_len=8192,
};

struct Word : Traced {
  Span place = {};  // as it is written, with its quotes; empty if it has no one place
  Notation notation = Notation::kBare;
};

using WordList = std::vector<Word>;

Word word_of(Traced text);
Traced joined(const WordList& words);  // with spaces between
std::vector<Traced> lines_of(const Traced& text);

// The quoted string that starts at `at`, with its backslash escapes undone. Moves `at` past it.
Traced take_string(const Traced& text, std::size_t& at);

bool is_name_character(char character);
std::string_view leading_name(std::string_view text);  // letters, digits and underscores
std::string_view base_name(std::string_view path);

}  // namespace kvcalc::deploy_file
