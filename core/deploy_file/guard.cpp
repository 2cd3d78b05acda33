#include "deploy_file/guard.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kMostNamed = 10;
constexpr std::size_t kMostVariables = 200;
constexpr std::size_t kLongestPrefix = 10;  // VLLM_ or OPTION_; a longer one is another program's
// Other programs have these too.
constexpr std::string_view kCommonFlags = "--device --parallel --config --set --model -m -b -q";

// --max-model-len, maxModelLen and MAX_MODEL_LEN are all maxmodellen.
std::string letters_of(std::string_view name) {
  std::string letters = lowercase(name);
  std::erase_if(letters, [](char character) { return character == '-' || character == '_'; });
  return letters;
}

class Guard {
 public:
  Guard(const OwnFile& file, const Server& server, bool lacks_model)
      : file_(file), dialect_(*server.dialect), lacks_model_(lacks_model), is_read_(file.text.size()) {
    for (const Flag& flag : dialect_.flags) {
      for (const std::string_view name : split(flag.names, ' ')) {
        if (name.starts_with("--") && name.substr(2).contains('-')) long_names_.emplace_back(letters_of(name), &flag);
      }
    }
    for (const Server& each : file.servers) {
      for (const Word& word : each.words) {
        for (const Origin origin : word.origins) {
          if (origin.at != Origin::kNowhere) is_read_[static_cast<std::size_t>(origin.at)] = true;
        }
      }
      for (const Argument& argument : arguments_of(each)) note_set(argument.name, &each == &server);
      for (const Word& variable : each.variables) note_set(leading_name(variable.text), &each == &server);
    }
  }

  Leftovers run() && {
    for (std::string_view line : split(file_.text, '\n')) {
      line_ += 1;
      if (is_listed("#* rem ::* echo printf write-* description:",
                    lowercase(trim(line).substr(0, trim(line).find(' ')))))
        continue;
      if (const std::size_t comment = line.find(" #"); comment != std::string_view::npos)
        line = line.substr(0, comment);
      while (!line.empty() && found_.unread.size() < kMostNamed) {
        const auto is_part = [](char character) { return is_name_character(character) || character == '-'; };
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(line, is_part) - line.begin());
        if (length > 1) check(line.substr(0, length), line.substr(length));
        line.remove_prefix(std::max<std::size_t>(length, 1));
      }
    }
    return std::move(found_);
  }

 private:
  void note_set(std::string_view name, bool is_own) {
    const Flag* flag = flag_for(dialect_, name);
    set_by_any_.insert(flag);
    if (is_own) settled_.insert(flag);
    if (is_own) named_.insert(letters_of(name));
  }

  void check(std::string_view word, std::string_view after) {
    const auto at = static_cast<std::size_t>(word.data() - file_.text.data());
    if (is_read_[at] || named_.contains(letters_of(word))) return;
    if (lacks_model_ && !file_.passed_over[at] && names_model(word, after)) {
      lacks_model_ = false;
      return name(word);
    }
    const Flag* flag = word.starts_with('-') ? as_flag(word, after) : as_key(word, after);
    const bool is_unmodelled =
        word.starts_with("--") && !has_word(kCommonFlags, word) && is_listed(dialect_.unmodelled, word);
    if (flag == nullptr ? !is_unmodelled : settled_.contains(flag)) return;
    found_.has_untaken_flags |= file_.passed_over[at];
    if (file_.passed_over[at]) return;
    settled_.insert(flag);
    name(word);
  }

  void name(std::string_view word) {
    named_.insert(letters_of(word));
    found_.unread.push_back(cat(word.substr(0, kLongestFlagName), " (line ", line_, ": not read)"));
  }

  static bool names_model(std::string_view word, std::string_view after) {
    const bool has_value = word.starts_with("--") || (after.find_first_of(":=") == 0 && !trim(after.substr(1)).empty());
    return has_value && is_listed("*model *modelid *modelpath *modelurl *modelrepo", letters_of(word));
  }

  [[nodiscard]] const Flag* as_flag(std::string_view word, std::string_view after) const {
    const std::string_view value = after.substr(std::min(after.find_first_not_of(" =\",'"), after.size()));
    const bool has_number = !value.empty() && std::isdigit(static_cast<unsigned char>(value.front())) != 0;
    const bool is_short = !word.starts_with("--");
    return has_word(kCommonFlags, word) || (is_short && !has_number) ? nullptr : find_flag(dialect_, word);
  }

  // A key, or a variable that nothing uses.
  const Flag* as_key(std::string_view word, std::string_view after) {
    if (trim(after).find_first_of(":=\"") != 0 && !trim(after).empty()) return nullptr;
    const std::string letters = letters_of(word);
    for (const auto& [name, flag] : long_names_) {
      if (!letters.ends_with(name) || letters.size() > name.size() + kLongestPrefix || set_by_any_.contains(flag) ||
          ++variables_ > kMostVariables)
        continue;
      const auto is_used = [&](const char* sign) { return file_.text.contains(cat(sign, word)); };
      const bool is_off = after.starts_with(':') && has_word("false null \"\" '' {} []", trim(after.substr(1)));
      return is_off || std::ranges::any_of(std::array{"$", "${", "%", "(( "}, is_used) ? nullptr : flag;
    }
    return nullptr;
  }

  const OwnFile& file_;
  const Dialect& dialect_;
  bool lacks_model_;
  std::vector<bool> is_read_;
  std::vector<std::pair<std::string, const Flag*>> long_names_;
  std::set<const Flag*> set_by_any_;
  std::set<const Flag*> settled_;  // set by this server, or named already
  std::set<std::string> named_;
  std::size_t variables_ = 0;
  Count line_ = 0;
  Leftovers found_;
};

}  // namespace

Leftovers find_leftovers(const OwnFile& file, const Server& server, bool lacks_model) {
  return Guard(file, server, lacks_model).run();
}

}  // namespace kvcalc::deploy_file
