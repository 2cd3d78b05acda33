#include "deploy_file/secrets.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kBlank = "REDACTED";
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
constexpr std::size_t kShortestToken = 20;
constexpr std::size_t kLongestCount = 7;

bool names_secret(std::string_view name) {
  std::string lower = lowercase(name);
  std::erase_if(lower, [](char character) { return character == '-' || character == '_'; });
  if (lower.ends_with("pertoken")) return false;
  return lower == "hft" || (name.ends_with("_KEY") || name.ends_with("_PASS")) ||
         std::ranges::any_of(split("token apikey apikeys accesskey secretkey secret password passwd", ' '),
                             [&](std::string_view end) { return lower.ends_with(end); });
}

// Hugging Face's, OpenAI's, NVIDIA's and GitHub's.
bool is_token(std::string_view word) {
  return word.size() >= kShortestToken && !word.starts_with("hf_hub") && !word.starts_with("hf_transfer") &&
         std::ranges::any_of(split("hf_ sk- nvapi- ghp_", ' '),
                             [&](std::string_view start) { return word.starts_with(start); });
}

std::size_t past(std::string_view text, std::string_view characters, std::size_t at) {
  return std::min(text.find_first_not_of(characters, at), text.size());
}

// Where the value of the name that ends at `at` begins: NAME=x, name: x, --name x, "--name", "x", or, in Kubernetes,
// value: x on the next line. Where there is none, it is `at`.
std::size_t value_start(std::string_view text, std::size_t at, bool is_flag, bool is_env) {
  const std::size_t sign = past(text, "\"' ", at);
  const std::size_t next = past(text, "\"', \r\n\t", at);
  std::size_t start = at;
  if (text.substr(sign).find_first_of("=:") == 0) {
    start = past(text, "-= \"'", sign + 1);
  } else if (text.substr(next).starts_with("value:")) {
    start = past(text, " \"'", text.find(':', next) + 1);
  } else if (is_flag || is_env) {
    start = text.substr(next).starts_with("- ") ? past(text, " \"'", next + 1) : past(text, "\\ \r\n\"'", next);
  }
  return start;
}

}  // namespace

std::string without_secrets(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::max(past(text, kNameCharacters, at), at + 1);
    const std::string_view word = text.substr(at, end - at);
    const bool is_env = out.ends_with("ENV ");
    out += is_token(word) ? kBlank : word;
    at = end;
    if (!names_secret(word)) continue;
    const std::size_t start = value_start(text, at, word.starts_with('-'), is_env);
    // What comes from a variable or another resource is no secret itself, though a default may be.
    if (start == at || start == text.size() || std::string_view("$%{[(-?\r\n}#|>").contains(text[start])) continue;
    const char before = text[start - 1];
    const bool is_quoted = before == '"' || before == '\'';
    const std::size_t stop =
        text.find_first_of(is_quoted ? cat(std::string(1, before), "\r\n") : " \t\r\n\"'},\\)]", start);
    const std::size_t length = std::min(stop, text.size()) - start;
    // --max-num-batched-token 8192
    const bool is_count =
        lowercase(word).ends_with("token") && length <= kLongestCount && parse_tokens(text.substr(start, length));
    if (length == 0 || is_count || (is_quoted && text[start - 2] == before)) continue;
    out += cat(text.substr(at, start - at), kBlank);
    at = start + length;
  }
  return out;
}

}  // namespace kvcalc
