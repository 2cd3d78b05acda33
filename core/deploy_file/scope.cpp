#include "deploy_file/scope.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace kvcalc::deploy_file {
namespace {

// Flags that a branch appends leave the earlier ones certain.
Traced merged_text(const Traced& left, const Traced& right) {
  const std::string one = cat(left.text, " ");
  const std::string other = cat(right.text, " ");
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  const std::size_t shared = one.substr(0, same).rfind(' ') + 1;
  Traced merged = (left.size() > right.size() ? left : right).part(0, shared);
  for (const Traced* side : {&left, &right}) merged.add(side->part(shared).add(" ").marked(kDoubtful));
  return merged;
}

WordList merged_list(const WordList& left, const WordList& right) {
  const auto [left_rest, right_rest] = std::ranges::mismatch(left, right, {}, &Word::text, &Word::text);
  if (left_rest == left.end() && right_rest == right.end()) return joined(right).has(kDoubtful) ? right : left;
  // One model, in whichever folder has it.
  const auto file_of = [](const WordList& words) {
    const bool is_path = words.size() == 1 && words[0].text.contains('/') && !words[0].text.contains(' ');
    return is_path ? base_name(words[0].text) : "";
  };
  if (!file_of(left).empty() && file_of(left) == file_of(right)) return left;
  if (left.size() == 1 && right.size() == 1) return {word_of(merged_text(left.front(), right.front()))};
  WordList merged(left.begin(), left_rest);
  const auto add_doubtful = [&](const Word& word) { merged.push_back(word_of(word.marked(kDoubtful))); };
  std::for_each(left_rest, left.end(), add_doubtful);
  std::for_each(right_rest, right.end(), add_doubtful);
  return merged;
}

}  // namespace

const WordList* Scope::find(std::string_view name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? nullptr : &found->second;
}

std::size_t Scope::bytes() const {
  std::size_t total = 0;
  for (const auto& [name, words] : variables) {
    total += sizeof(Word);
    for (const Word& word : words) total += word.size() + 1;
  }
  return total;
}

void Scope::set(std::string_view name, Traced value) { variables[std::string(name)] = {word_of(std::move(value))}; }

bool Scope::assign(const Traced& word) {
  const std::string_view name = leading_name(word.text);
  if (name.empty() || !word.from(name.size()).starts_with('=')) return false;
  set(name, word.part(name.size() + 1));
  return true;
}

void Scope::merge(const Scope& other) {
  for (const auto& [name, words] : other.variables) variables.try_emplace(name);
  for (auto& [name, words] : variables) {
    const WordList* others = other.find(name);
    words = merged_list(words, others == nullptr ? WordList() : *others);
  }
  if (unseen.empty()) unseen = other.unseen;
}

Traced unknown_variable(std::string_view name) { return Traced::made_up(cat("$", name), kUnknown); }

}  // namespace kvcalc::deploy_file
