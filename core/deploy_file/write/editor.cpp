#include "deploy_file/write/editor.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace kvcalc::deploy_file {
namespace {

using enum Notation;

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kContinuations = "\\^`";

bool is_plain(std::string_view word) { return shell_quote(word) == word; }
bool is_key(const Word& word) { return word.notation == kKey || word.notation == kChartKey; }
bool has_commas(const Word& word) { return word.notation == kFlowItem || word.notation == kKeyword; }

Count users_of(Span span, const WordList& words) {
  const auto is_within = [&](Origin origin) {
    return std::cmp_greater_equal(origin.at, span.begin) && std::cmp_less(origin.at, span.end);
  };
  return std::ranges::count_if(words, [&](const Word& word) { return std::ranges::any_of(word.origins, is_within); });
}

// max-model-len: 8192, or max_model_len=8192.
std::string as_pair(const Argument& argument, bool is_python, bool has_underscores) {
  const bool is_negated = argument.name.starts_with("--no-");
  std::string name = argument.name.substr(is_negated ? 5 : 2);
  if (is_python || has_underscores) std::ranges::replace(name, '-', '_');
  const std::string_view truth = is_python ? (is_negated ? "False" : "True") : (is_negated ? "false" : "true");
  const bool is_bare = parse_number(argument.value) || argument.value.starts_with('{');
  return cat(name, is_python ? "=" : ": ",
             argument.value.empty() ? std::string(truth)
             : is_bare              ? argument.value
                                    : Json(argument.value).dump());
}

}  // namespace

bool Editor::replace(Span span, std::string_view text) {
  for (const Edit& edit : edits_) {
    if (span.begin < edit.span.end && edit.span.begin < span.end) {
      return span.begin == edit.span.begin && span.end == edit.span.end && text == edit.text;
    }
  }
  edits_.push_back({span, std::string(text)});
  return true;
}

bool Editor::set_value(const Traced& old, std::string_view value) {
  const Span span = old.span();
  return !span.empty() && is_plain(value) && users_of(span, server_.words) <= 1 && replace(span, value);
}

// Where the blanks, the line break and the signs that part a word from the one before it begin.
std::size_t Editor::start_of_gap(const Word& word) const {
  const auto back_over = [&](std::size_t at, std::string_view characters) {
    return at == 0 ? 0 : text_.find_last_not_of(characters, at - 1) + 1;
  };
  std::size_t at = back_over(word.place.begin, word.notation == kBlockItem ? " \t-" : kBlanks);
  if (at == 0 || text_[at - 1] != '\n') return at;
  at = back_over(at - 1, "\r");
  const std::size_t sign = back_over(at, kBlanks);
  return sign > 0 && kContinuations.contains(text_[sign - 1]) ? back_over(sign - 1, kBlanks) : at;
}

// What to put between a new word and this one, which it is to stand before.
std::string Editor::gap_before(const Word& word) const {
  const std::size_t line = text_.rfind('\n', word.place.begin) + 1;
  const std::string_view indent = text_.substr(line, word.place.begin - line);
  if (is_key(word)) {
    const bool is_in_braces = indent.find_first_not_of(" \t-") != std::string_view::npos;
    return is_in_braces ? ", " : cat(line_end(), std::string(indent.size(), ' '));
  }
  if (word.notation == kBlockItem) return cat(line_end(), indent);
  const std::size_t start = start_of_gap(word);
  const std::string_view gap = text_.substr(start, word.place.begin - start);
  return cat(has_commas(word) ? "," : "", gap.contains('\n') ? gap : " ");
}

std::string Editor::spelled(const Argument& argument, const Word& like, std::string_view gap) const {
  const auto& [name, value, first_word, word_count] = argument;
  const std::string_view written = text_.substr(like.place.begin, like.place.end - like.place.begin);
  if (is_key(like) || like.notation == kKeyword) {
    return as_pair(argument, like.notation == kKeyword, written.substr(0, written.find(':')).contains('_'));
  }
  if (like.notation == kShell || like.notation == kBare)
    return value.empty() ? name : cat(name, " ", shell_quote(value));
  const auto item = [&](const std::string& word) {
    const bool is_bare = like.notation == kBlockItem && written.starts_with('-') && word.starts_with('-') &&
                         word.find_first_of("{[#\"'") == std::string::npos;
    return is_bare ? word : Json(word).dump();
  };
  const std::size_t joint = like.text.find_first_of("= ");
  if (value.empty()) return item(name);
  if (joint != std::string::npos && like.text[joint] == '=') return item(cat(name, "=", value));
  return cat(item(name), like.notation == kBlockItem ? gap : ", ", item(value));
}

// The last flag that is surely passed, and best that of this server alone.
const Word* Editor::anchor_for(const Argument& argument) const {
  if (!argument.name.starts_with("--") || argument.value.contains('$')) return nullptr;
  const Word* found = nullptr;
  bool is_own = false;
  for (const Word& word : server_.words) {
    const bool takes_it = word.notation != kChartKey && (word.notation != kBare || is_plain(cat("x", argument.value)));
    const Traced name = word.part(0, word.text.find_first_of("= "));
    if (word.place.empty() || !word.text.starts_with('-') || !takes_it || name.has(kDoubtful | kDefault)) continue;
    if (word.text.starts_with("--set=")) continue;
    const auto shares_it = [&](const Server& other) {
      return &other != &server_ && users_of(word.place, other.words) > 0;
    };
    const bool is_shared = std::ranges::any_of(file_.servers, shares_it);
    if (!is_shared || !is_own) found = &word;
    is_own |= !is_shared;
  }
  // Without any flag, a plain command takes one after its last word.
  const Word* last = server_.words.empty() ? nullptr : &server_.words.back();
  const bool can_follow = last != nullptr && !last->place.empty() && !last->has(kDefault) && !is_key(*last) &&
                          (last->notation != kBare || is_plain(cat("x", argument.value)));
  return found != nullptr ? found : can_follow ? last : nullptr;
}

bool Editor::add(const Argument& argument) {
  const Word* anchor = anchor_for(argument);
  if (anchor == nullptr) return false;
  const std::string gap = gap_before(*anchor);
  const std::string words = spelled(argument, *anchor, gap);
  const std::size_t begin = anchor->place.begin;
  const auto is_removed = [&](const Edit& edit) { return edit.span.begin <= begin && begin < edit.span.end; };
  // It takes the place of an anchor that has been removed.
  if (const auto edit = std::ranges::find_if(edits_, is_removed); edit != edits_.end()) {
    const bool took_gap = edit->span.begin < begin;
    edit->text += took_gap ? cat(text_.substr(edit->span.begin, begin - edit->span.begin), words) : words + gap;
    return true;
  }
  if (anchor->text.starts_with('-')) return replace({begin, begin}, words + gap);
  return replace({anchor->place.end, anchor->place.end}, gap + words);
}

bool Editor::add_variable(const Argument& variable) {
  for (const Word& other : server_.variables) {
    const std::string_view name = leading_name(other.text);
    const Span value = other.part(name.size() + 1).span();
    if (value.empty() || other.has(kDefault | kDoubtful) || !is_plain(variable.value)) continue;
    const std::size_t line = text_.rfind('\n', value.begin) + 1;
    const std::string_view before = text_.substr(line, value.begin - line);
    const std::string_view after = text_.substr(value.end, text_.find_first_of("\r\n", value.end) - value.end);
    const std::size_t at = before.rfind(name);
    const bool is_alone = at != std::string_view::npos && before.size() - at - name.size() <= 4 &&
                          !before.contains("run ") && after.find_first_not_of("\"' \\") == std::string_view::npos;
    if (!is_alone) continue;
    return replace({line, line}, cat(before.substr(0, at), variable.name, before.substr(at + name.size()),
                                     variable.value, after, line_end()));
  }
  return false;
}

bool Editor::remove(const Argument& argument) {
  const Word& first = server_.words[argument.first_word];
  const Word& last = server_.words[argument.first_word + argument.word_count - 1];
  if (first.place.empty() || last.place.end < first.place.end) return false;
  std::size_t end = last.place.end;
  if (&first != &last) {
    const std::string_view between = text_.substr(first.place.end, last.place.begin - first.place.end);
    // A value that stands elsewhere, or inside ${NAME:-…}, is not all of what is written here.
    const std::string_view other = between.substr(std::min(between.find_first_not_of(" \t\r\n\\^`,-"), between.size()));
    if (other.starts_with("${") && other.ends_with('-') && text_.substr(end).starts_with('}')) {
      ++end;
    } else if (!other.empty()) {
      return false;
    }
  }
  const std::size_t next = std::min(text_.find_first_not_of(kBlanks, end), text_.size());
  const std::size_t start = start_of_gap(first);
  const bool has_comma = text_.substr(next).starts_with(',');
  const std::size_t after = has_comma ? text_.find_first_not_of(" \t\r\n", next + 1) : next;
  const bool is_followed = has_comma || (next < text_.size() && text_[next] == '-');
  if (is_followed) return replace({first.place.begin, std::min(after, text_.size())}, "");
  if (is_key(first) && !text_.substr(start, first.place.begin - start).contains('\n')) {
    return replace({first.place.begin, std::min(text_.find_first_not_of(" \t\r\n", end), text_.size())}, "");
  }
  const bool follows_comma = has_commas(first) && start > 0 && text_[start - 1] == ',';
  // Where the flag before has been removed with its comma and blanks, nothing is left between them.
  return replace({follows_comma ? start - 1 : start, end}, "") || replace({first.place.begin, end}, "");
}

bool Editor::touches_other_servers() const {
  return std::ranges::any_of(file_.servers, [&](const Server& other) {
    const auto is_shared = [&](const Edit& edit) {
      return users_of({edit.span.begin, edit.span.end + 1}, other.words) > 0;
    };
    return &other != &server_ && std::ranges::any_of(edits_, is_shared);
  });
}

std::string Editor::text() const {
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  std::string out;
  std::size_t at = 0;
  for (const Edit& edit : edits) {
    out.append(text_.substr(at, edit.span.begin - at)).append(edit.text);
    at = edit.span.end;
  }
  return out.append(text_.substr(at));
}

}  // namespace kvcalc::deploy_file
