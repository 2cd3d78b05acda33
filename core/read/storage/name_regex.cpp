#include "read/storage/name_regex.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

// Bit n is set where the pattern so far can end after n letters of the name. Nothing has to backtrack.
using Places = unsigned __int128;
constexpr std::size_t kLongestName = 126;
constexpr std::size_t kLongestPattern = 600;  // bounds the recursion too

bool in_class(std::string_view letters, char letter);

// `escaped` is what follows a backslash.
bool matches_escape(char escaped, char letter) {
  switch (escaped) {
    case 'd':
      return in_class("0-9", letter);
    case 'w':
      return in_class("a-zA-Z0-9_", letter);
    case 's':
      return in_class(" \t-\r", letter);
    case 'D':
    case 'W':
    case 'S':
      return !matches_escape(static_cast<char>(escaped - 'A' + 'a'), letter);
    default:
      return escaped == letter;
  }
}

// Any other letter or digit after a backslash is an anchor, a reference or a code.
bool has_unknown_escape(std::string_view pattern) {
  for (std::size_t at = 0; at + 1 < pattern.size(); ++at) {
    if (pattern[at] != '\\') continue;
    const char escaped = pattern[++at];
    if (in_class("a-zA-Z0-9", escaped) && !in_class("dwsDWS", escaped)) return true;
  }
  return false;
}

// `letters` is what stands between square brackets.
bool in_class(std::string_view letters, char letter) {
  for (std::size_t at = 0; at < letters.size(); ++at) {
    const char first = letters[at];
    if (first == '\\' && ++at < letters.size()) {
      if (matches_escape(letters[at], letter)) return true;
    } else if (at + 2 < letters.size() && letters[at + 1] == '-') {
      if (letter >= first && letter <= letters[at + 2]) return true;
      at += 2;
    } else if (first == letter) {
      return true;
    }
  }
  return false;
}

struct Matcher {
  std::string_view rest;
  std::string_view name;
  int& budget;

  bool take(std::string_view text) {
    if (!rest.starts_with(text)) return false;
    rest.remove_prefix(text.size());
    return true;
  }

  Places alternatives(Places from) {
    Places found = 0;
    Places reached = from;
    while (!rest.empty() && !take(")") && budget > 0) {
      if (take("|")) {
        found |= reached;
        reached = from;
      } else {
        reached = repeated(reached);
      }
    }
    return found | reached;
  }

  Places repeated(Places from) {
    if (take(".*")) {
      take("?");
      return -(from & -from) & ((Places{2} << name.size()) - 1);
    }
    const std::string_view start = rest;
    Places reached = single(from);
    if (rest.starts_with('*') || rest.starts_with('+')) {
      for (Places fresh = reached; fresh != 0 && budget > 0; reached |= fresh) {
        rest = start;
        fresh = single(fresh) & ~reached;
      }
    }
    if (take("*") || take("?")) {
      reached |= from;
    } else {
      take("+");
    }
    take("?");
    return reached;
  }

  Places look_ahead(Places from, bool wanted) {
    const std::string_view start = rest;
    alternatives(0);
    Places kept = 0;
    for (Places place = 1; place != 0 && place <= from && budget > 0; place <<= 1) {
      if ((from & place) == 0) continue;
      rest = start;
      if ((alternatives(place) != 0) == wanted) kept |= place;
    }
    return kept;
  }

  Places single(Places from) {
    --budget;
    if (take("(?!")) return look_ahead(from, false);
    if (take("(?=")) return look_ahead(from, true);
    if (take("(?:") || take("(")) return alternatives(from);
    if (take("^")) return from & 1;
    if (take("$")) return from & (Places{1} << name.size());
    if (rest.find_first_of("{?*+") == 0) budget = 0;

    const bool any = rest.starts_with('.');
    const bool negated = take("[^");
    const bool bracketed = negated || take("[");
    const std::string_view letters = rest.substr(0, bracketed ? rest.find(']') : rest.starts_with('\\') ? 2 : 1);
    rest.remove_prefix(letters.size());
    if (bracketed) take("]");

    Places reached = 0;
    Places place = 1;
    for (const char letter : name) {
      if (place > from) break;
      if ((from & place) != 0 && (any || in_class(letters, letter) != negated)) reached |= place << 1;
      place <<= 1;
    }
    return reached;
  }
};

}  // namespace

bool regex_matches(std::string_view pattern, std::string_view name, int& budget) {
  if (pattern.size() > kLongestPattern || has_unknown_escape(pattern)) budget = 0;
  return Matcher{pattern, name.substr(0, kLongestName), budget}.alternatives(1) != 0;
}

}  // namespace kvcalc
