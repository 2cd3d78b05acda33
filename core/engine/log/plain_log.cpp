#include "engine/log/plain_log.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <vector>

#include "base/json.hpp"
#include "engine/launch/dialect.hpp"

namespace kvcalc {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t kNarrowestTerminal = 40;
constexpr std::size_t kWidestTerminal = 250;
constexpr std::size_t kLongLog = 1 << 20;
constexpr int kMostAlike = 256;  // more than the ranks of a server, or the buckets of a histogram
// Where Docker, the journal, Cloud Logging and JSON formatters keep a record's text.
constexpr std::string_view kMessageKeys = "log MESSAGE textPayload message msg";
// The first words of lines that cannot be the rest of another.
constexpr std::string_view kOpenings =
    "INFO* WARNING* ERROR* DEBUG* (API* (Engine* (Worker* [20* [TRT* [Tensor* llama_* load_tensors: print_info: ggml_* "
    "sched_reserve: vllm:* sglang:* #";

std::string without_escapes(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\x1b' && text.substr(at).starts_with("\x1b[")) {
      at = std::min(text.find_first_not_of("0123456789;", at + 2), text.size());
    } else if (text[at] == '\xc2' && text.substr(at).starts_with("\u00a0")) {
      plain += ' ';
      ++at;
    } else if (text[at] != '\r' || !text.substr(at).starts_with("\r\n")) {
      plain += text[at] == '\r' ? '\n' : text[at];
    }
  }
  return plain;
}

// Docker ends a record with a line break unless it has cut a long line.
bool add_json_record(std::string_view line, std::string& out) {
  if (!line.starts_with("{\"")) return false;
  const Result<Json> record = Json::parse(line);
  for (const std::string_view key : split(kMessageKeys, ' ')) {
    if (!record || !(*record)[key].is_text()) continue;
    out += cat((*record)[key].text(), key == "log" && (*record)["stream"] ? "" : "\n");
    return true;
  }
  return false;
}

// "2026-01-02T03:04:05.6Z stdout P part of a line", as Kubernetes stores it; F ends the line.
bool add_runtime_record(std::string_view line, std::string& out) {
  if (!line.starts_with("20")) return false;
  take_until(line, ' ');
  if (!has_word("stdout stderr", take_until(line, ' '))) return false;
  const bool is_partial = take_until(line, ' ') == "P";
  out += cat(line, is_partial ? "" : "\n");
  return true;
}

std::string without_records(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    if (!add_json_record(line, out) && !add_runtime_record(line, out)) out.append(line).append("\n");
  }
  return out;
}

// A long log is mostly a few lines over and over, with other numbers and ids. The last of each kind are kept.
std::string without_repeats(std::string_view text) {
  constexpr std::uint32_t kMixer = 16'777'619;  // FNV's prime
  std::map<std::uint32_t, int> seen;
  Lines kept;
  for (const std::string_view line : split(text, '\n') | std::views::reverse) {
    std::uint32_t kind = 0;
    for (const unsigned char byte : line) {
      if (byte > 'f' || (byte > '9' && byte < 'a')) kind = (kind ^ byte) * kMixer;
    }
    if (++seen[kind] <= kMostAlike) kept.push_back(line);
  }
  std::string out;
  for (const std::string_view line : kept | std::views::reverse) out.append(line).append("\n");
  return out;
}

std::size_t columns_of(std::string_view line) {
  return static_cast<std::size_t>(std::ranges::count_if(line, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

std::string_view first_word(std::string_view line) { return line.substr(0, line.find(' ')); }

// Joins the lines that a terminal cut at its width, or an editor between words.
std::string unwrapped(std::string text) {
  std::size_t width = 0;
  for (std::string_view rest = text; !rest.empty() && width <= kWidestTerminal;) {
    width = std::max(width, columns_of(take_until(rest, '\n')));
  }
  if (width < kNarrowestTerminal || width > kWidestTerminal) return text;
  const Lines lines = split(text, '\n');
  const auto is_cut = [&](std::size_t index) {
    const std::string_view next = index + 1 < lines.size() ? lines[index + 1] : "";
    const bool starts_alike = next.size() > 8 && next.substr(0, 8) == lines[index].substr(0, 8);
    return !next.empty() && !starts_alike && !is_listed(kOpenings, first_word(next)) &&
           columns_of(lines[index]) + 1 + columns_of(first_word(next)) > width;
  };
  std::size_t cut = 0;
  std::size_t full = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    cut += is_cut(index) ? 1 : 0;
    full += is_cut(index) && columns_of(lines[index]) == width ? 1 : 0;
  }
  // Copying from a terminal drops the space that ends a line.
  const bool cuts_words = full * 2 > cut;
  const bool is_terminal_width = has_word("80 100 120 132", std::to_string(width));
  if (cut < 2 && !is_terminal_width) return text;
  std::string out;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::size_t columns = columns_of(lines[index]);
    const bool goes_on = is_cut(index) && (!cuts_words || columns + 1 >= width);
    const bool has_gap = lines[index].ends_with(' ') || (cuts_words && columns == width);
    out.append(lines[index]).append(!goes_on ? "\n" : has_gap ? "" : " ");
  }
  return out;
}

}  // namespace

std::string plain_log(std::string_view text) {
  // The records of a container's log part a long line, so they are joined before any is dropped.
  const bool is_long = text.size() > kLongLog && !text.substr(0, kLongLog).contains("_bucket{");
  const bool has_parts = is_long && text.substr(0, kLongLog).contains(" stdout ");
  std::string plain = is_long && !has_parts ? without_escapes(without_repeats(text)) : without_escapes(text);
  if (mentions(plain, "{\" stdout stderr")) plain = without_escapes(without_records(plain));
  return unwrapped(has_parts ? without_repeats(plain) : std::move(plain));
}

}  // namespace kvcalc
