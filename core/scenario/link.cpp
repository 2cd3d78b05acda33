#include "scenario/link.hpp"

#include "base/units.hpp"

namespace kvcalc {
namespace {

constexpr Count kVersion = 1;
constexpr std::size_t kLongestLink = 256 * std::size_t{1024};
constexpr std::string_view kHex = "0123456789ABCDEF";

// Escapes all that chat apps, Markdown or shells could take for their own.
void append_escaped(std::string& link, std::string_view text) {
  for (const char letter : text) {
    const bool alphanumeric = (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
    if (alphanumeric || std::string_view("-./,:").contains(letter)) {
      link += letter;
    } else {
      link += {'%', kHex[(letter >> 4) & 15], kHex[letter & 15]};
    }
  }
}

// A % that starts no escape stands for itself, so that h2o:20% and 5%+10GB can be written by hand.
std::string unescaped(std::string_view text) {
  const auto nibble = [&](std::size_t at) {
    return at < text.size() ? kHex.find(static_cast<char>(text[at] >= 'a' ? text[at] - ('a' - 'A') : text[at]))
                            : kHex.npos;
  };
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escape = text[at] == '%' && nibble(at + 1) < 16 && nibble(at + 2) < 16;
    plain += escape ? static_cast<char>(nibble(at + 1) * 16 + nibble(at + 2)) : text[at];
    if (escape) at += 2;
  }
  return plain;
}

}  // namespace

std::string write_link(const std::vector<LinkField>& fields) {
  std::string link = cat("v=", kVersion, "&begin");
  for (const auto& [name, value] : fields) {
    append_escaped(link += '&', name);
    append_escaped(link += '=', value);
  }
  return link + "&end";
}

Result<std::vector<LinkField>> read_link(std::string_view link) {
  if (link.size() > kLongestLink) return refuse("This link is longer than 256 kB, which no kvcalc link is.");
  std::string_view rest = trim(link.substr(link.find('#') + 1));
  std::vector<LinkField> fields;
  std::optional<Count> version;
  bool begun = false;
  bool ended = false;
  bool has_model = false;
  bool has_bare_word = false;
  while (!rest.empty()) {
    std::string_view value = take_until(rest, '&');
    if (value.starts_with("amp;")) value.remove_prefix(4);  // copied out of HTML source
    const bool bare = !value.contains('=');
    const std::string name = unescaped(take_until(value, '='));
    if (name == "v") {
      version = parse_tokens(value);
    } else if (name == "begin") {
      begun = true;
    } else if (bare && name.starts_with("end")) {  // a sentence's full stop often comes along
      ended = true;
    } else if (bare) {
      has_bare_word |= !name.empty();
    } else {
      // Plan alone has an answer without a model: what the hardware can run.
      has_model |= has_word("model config command command.z", name) || (name == "view" && value == "plan");
      fields.push_back({name, unescaped(value)});
    }
  }
  if (version > kVersion)
    return refuse("This link is from a newer kvcalc (format ", *version, "). Open it in an up-to-date copy.");
  if (version != kVersion) return refuse("This is not a whole kvcalc link: it must start with #v=1.");
  if ((begun && !ended) || has_bare_word || !has_model) {
    return refuse("This link is cut off", has_model ? "" : " or names no model", ". Copy all of it, up to &end.");
  }
  return fields;
}

}  // namespace kvcalc
