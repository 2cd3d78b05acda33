#include "traffic/mix.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "traffic/record.hpp"

namespace kvcalc::traffic {
namespace {

constexpr int kStepsOfRange = 20;
constexpr std::int64_t kMostTurnGroups = 10;
constexpr std::size_t kMostItems = 10;
constexpr double kRequestsOfMix = 1'000'000;  // enough for the smallest share to count

// A comma before exactly three digits, and after a digit, groups thousands: 1,000 is one length.
std::vector<std::string_view> split_items(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] != ',' && text[at] != ';') continue;
    const std::string_view after = text.substr(at + 1);
    const bool in_share = text.substr(start, at - start).contains(':');
    const bool three_digits = std::ranges::find_if_not(after, is_digit) - after.begin() == 3;
    if (text[at] == ',' && is_digit(text[at - 1]) && three_digits && !in_share) continue;
    items.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  items.push_back(text.substr(start));
  return items;
}

double mean_of(const Lengths& lengths) {
  double mean = 0;
  for (const Lengths::Value& value : lengths.values) mean += value.tokens * value.share;
  return mean;
}

// To a session's history: its own part of the prompt, and the output.
double added_by_turn(const Lengths& prompts, const Lengths& outputs, Count shared_prefix) {
  return mean_of(prompts) - shared_prefix.real() + mean_of(outputs);
}

struct EarlierTurns {
  double turns;
  double share;  // of the requests
};

// A long session's turns are taken in groups, each by its middle.
std::vector<EarlierTurns> earlier_turns(Count turns) {
  const std::int64_t all = turns.value();
  const std::int64_t groups = std::min(all, kMostTurnGroups);
  std::vector<EarlierTurns> earlier;
  for (std::int64_t group = 0; group < groups; ++group) {
    const std::int64_t first = all * group / groups;
    const std::int64_t end = all * (group + 1) / groups;
    earlier.push_back({static_cast<double>(first + end - 1) / 2, static_cast<double>(end - first) / turns.real()});
  }
  return earlier;
}

}  // namespace

Result<Lengths> read_lengths(std::string_view setting, std::string_view text) {
  const auto items = split_items(text);
  if (items.size() > kMostItems) return refuse_setting(setting, setting, " lists more than 10 lengths. Use a trace.");
  Lengths lengths;
  double total = 0;
  for (std::string_view item : items) {
    std::string_view range = take_until(item, ':');
    const bool is_range = range.contains('-');
    const auto low = parse_tokens(trim(take_until(range, '-')));
    const auto high = is_range ? parse_tokens(trim(range)) : low;
    const auto share = item.empty() && items.size() == 1 ? 1.0 : parse_share(trim(item));
    if (!low || !high || !share || *share <= 0 || *low > *high || *low < 1 || *high > kMaxRequestTokens) {
      return refuse_setting(setting, setting, " is ", in_quotes(text), ". Give tokens from 1 to 1024M, as one length ",
                            "(2k), an even spread (500-8k), or several with their shares (1k:80%,32k:20%).");
    }
    const int steps = *low == *high ? 1 : kStepsOfRange;
    for (int step = 0; step < steps; ++step) {
      const Count tokens = *low + scaled(*high - *low, (step + 0.5) / steps);
      lengths.values.push_back({static_cast<std::uint32_t>(tokens.value()), *share / steps});
    }
    lengths.shortest = std::min(lengths.shortest, static_cast<std::uint32_t>(low->value()));
    lengths.longest = std::max(lengths.longest, static_cast<std::uint32_t>(high->value()));
    total += *share;
  }
  // Three shares of 33% are meant as thirds.
  if (std::abs(total - 1) > 0.011) {
    return refuse_setting(setting, "The shares of ", setting, " add up to ", percent(total), ". Make them 100%.");
  }
  for (Lengths::Value& value : lengths.values) value.share /= total;
  return lengths;
}

Summary summarise_mix(const Lengths& prompts, const Lengths& outputs, Count shared_prefix, Sessions sessions) {
  Summary summary{.shared_prefix = shared_prefix, .sessions = sessions};
  const double each_turn = added_by_turn(prompts, outputs, shared_prefix);
  double share = 0;
  for (const EarlierTurns& earlier : earlier_turns(sessions.turns)) {
    const auto history = static_cast<std::uint32_t>(std::llround(earlier.turns * each_turn));
    for (const auto& prompt : prompts.values) {
      for (const auto& output : outputs.values) {
        share += earlier.share * prompt.share * output.share;
        const auto requests =
            static_cast<std::uint32_t>(std::llround(share * kRequestsOfMix) - summary.requests.value());
        if (requests == 0) continue;
        summary.classes.push_back({requests, history + prompt.tokens, output.tokens, history});
        summary.count_in(summary.classes.back());
      }
    }
  }
  summary.longest = longest_prompt(prompts, outputs, shared_prefix, sessions.turns) + outputs.longest;
  return summary;
}

Count longest_prompt(const Lengths& prompts, const Lengths& outputs, Count shared_prefix, Count turns) {
  return scaled(turns - 1, added_by_turn(prompts, outputs, shared_prefix)) + prompts.longest;
}

}  // namespace kvcalc::traffic
