#include "deploy_file/write/diff.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kLookAhead = 32;

using Lines = std::span<const std::string_view>;

struct Row {
  char sign;
  std::string_view line;
};

// How many lines of each to pass before they agree again.
std::pair<std::size_t, std::size_t> next_agreement(Lines old, Lines changed) {
  for (std::size_t both = 0; both <= kLookAhead; ++both) {
    for (std::size_t removed = 0; removed <= both; ++removed) {
      const std::size_t added = both - removed;
      if (removed < old.size() && added < changed.size() && old[removed] == changed[added]) return {removed, added};
    }
  }
  return {std::min(old.size(), kLookAhead), std::min(changed.size(), kLookAhead)};
}

std::vector<Row> rows_of(Lines old, Lines changed) {
  std::vector<Row> rows;
  while (!old.empty() || !changed.empty()) {
    const auto [removed, added] = next_agreement(old, changed);
    if (removed + added == 0) rows.push_back({' ', old.front()});
    for (const std::string_view line : old.first(removed)) rows.push_back({'-', line});
    for (const std::string_view line : changed.first(added)) rows.push_back({'+', line});
    old = old.subspan(removed + added == 0 ? 1 : removed);
    changed = changed.subspan(removed + added == 0 ? 1 : added);
  }
  return rows;
}

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  return lines;
}

}  // namespace

std::string diff_of(std::string_view before, std::string_view after) {
  const std::vector<Row> rows = rows_of(lines_in(before), lines_in(after));
  const auto is_changed = [&](std::size_t at) { return at < rows.size() && rows[at].sign != ' '; };
  const auto is_shown = [&](std::size_t at) {
    return at < rows.size() && (is_changed(at) || is_changed(at + 1) || (at > 0 && is_changed(at - 1)));
  };
  std::string diff;
  Count old_line = 1;
  Count new_line = 1;
  for (std::size_t at = 0; at < rows.size();) {
    std::string hunk;
    Count old_lines = 0;
    Count new_lines = 0;
    const bool shows = is_shown(at);
    for (; at < rows.size() && is_shown(at) == shows; ++at) {
      if (shows) hunk += cat("\n", std::string_view(&rows[at].sign, 1), rows[at].line);
      old_lines += rows[at].sign == '+' ? 0 : 1;
      new_lines += rows[at].sign == '-' ? 0 : 1;
    }
    const std::string heading =
        cat("@@ -", digits(old_line), ",", digits(old_lines), " +", digits(new_line), ",", digits(new_lines), " @@");
    if (shows) append_item(diff, heading + hunk, "\n");
    old_line += old_lines;
    new_line += new_lines;
  }
  return diff;
}

}  // namespace kvcalc::deploy_file
