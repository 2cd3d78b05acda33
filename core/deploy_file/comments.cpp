#include "deploy_file/comments.hpp"

#include <cctype>

#include "deploy_file/script/expand.hpp"
#include "engine/launch/shell.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::string_view kOpening = "kvcalc:";
constexpr std::size_t kMostFields = 256;

}  // namespace

std::vector<Comment> comments_in(std::string_view text) {
  std::vector<Comment> comments;
  std::size_t fields = 0;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t opening = line.find(kOpening);
    if (opening == std::string_view::npos || !has_word("# rem", lowercase(trim(line.substr(0, opening))))) continue;
    const auto begin = static_cast<std::size_t>(line.data() - text.data());
    Comment& comment = comments.emplace_back(Comment{.line = {begin, std::min(begin + line.size() + 1, text.size())}});
    Reading reading;
    const Traced rest = Traced::made_up(trim(line.substr(opening + kOpening.size())));
    for (const Word& word : split_words(reading, rest, Notation::kBare)) {
      std::string_view value = word.text;
      const std::string_view name = take_until(value, '=');
      if (++fields > kMostFields) return comments;
      if (word.text.contains('=')) comment.fields.set(name, value);
    }
  }
  return comments;
}

std::string comment_text(const Settings& fields) {
  std::string text(kOpening);
  for (const auto& [name, value] : fields.entries()) text += cat(" ", name, "=", shell_quote(value));
  return text;
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && std::isupper(static_cast<unsigned char>(name.front())) != 0;
}

}  // namespace kvcalc::deploy_file
