#include "read/rule_check.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "read/config/cache_parts.hpp"
#include "read/config/expression.hpp"
#include "read/config/syntax.hpp"
#include "read/config/tensors.hpp"

namespace kvcalc::testing {
namespace {

// The rules that the reader itself asks for, and those that it supplies to a wrapper.
constexpr std::string_view kDecoderValues =
    "Layers Hidden Heads Vocabulary Tied Prefix Stack Refusal CacheDoubt WeightDoubt Note Drafts LongestContext "
    "StateType Span Chunked MixerName CachelessName Attends AttendedTokens Understood Type Feeds Dense Sparse MlpWidth "
    "ExpertWidth Experts ActiveExperts";
constexpr std::string_view kWrapperValues = "Text Prefix Head Tied WeightDoubt";
constexpr std::string_view kSuppliedValues = "TextWidth TextTied";

// The rows that the reader chooses by itself, though they are traits. A draft head lies over a family's row.
constexpr std::string_view kStandIns = "unknown unknown_wrapper";
constexpr std::string_view kDraftHeads = "eagle_head eagle3_head dflash_head dspark_head";

struct Findings {
  std::set<std::string> faults;
  std::set<const char*> read;  // each rule that some family reads, by the address of its text
};

// Follows one family's rules from where the reader starts, through every branch.
class Walk {
 public:
  Walk(const Rules& rules, std::string_view family, Findings& findings) : family_(family), findings_(findings) {
    for (const Rule& rule : rules) rules_.emplace(rule.name, rule);
  }

  void run() {
    const bool is_wrapper = rules_.contains("Towers");
    if (is_wrapper) bound_ = split(kSuppliedValues, ' ');
    for (const std::string_view name : split(is_wrapper ? kWrapperValues : kDecoderValues, ' ')) {
      if (rules_.contains(name)) value(name);
    }
    for (const std::string_view name : split(is_wrapper ? "Towers" : "Cache Layer Ends", ' ')) {
      in_cache_ = name == "Cache";
      block(name);
    }
  }

 private:
  void fault(std::string_view what) { findings_.faults.insert(cat(family_, ": ", what)); }

  template <typename Visit>
  void follow(std::string_view name, bool as_block, Visit visit) {
    const auto found = rules_.find(name);
    if (found == rules_.end()) return is_rule_name(name) || as_block ? fault(cat(name, " is not defined")) : void();
    const Rule& rule = found->second;
    findings_.read.insert(rule.text.data());
    if (rule.is_block != as_block) return fault(cat(name, as_block ? " is not a block" : " is a block, not a value"));
    if (!open_.insert(name).second) return fault(cat(name, " depends on itself"));
    if (as_block || done_.insert(name).second) visit(rule.text);
    open_.erase(name);
  }

  void value(std::string_view name) {
    if (std::ranges::count(bound_, name) == 0) follow(name, false, [&](std::string_view text) { expression(text); });
  }

  void block(std::string_view name) {
    follow(name, true, [&](std::string_view text) { statements(text); });
  }

  void expression(std::string_view text) {
    const Result<std::vector<std::string_view>> names = names_in(text);
    if (!names) return fault(names.error().message);
    for (const std::string_view name : *names) value(name);
  }

  void statements(std::string_view text) {
    using Kind = Statement::Kind;
    const std::size_t outer = bound_.size();
    for (Kind last = Kind::kRole; !text.empty();) {
      const std::string_view item = take_item(text);
      if (item.empty()) continue;
      const Statement statement = statement_of(item);
      const Kind kind = statement.kind;
      if (kind == Kind::kMalformed) fault(cat(item, " cannot be read"));
      if (kind == Kind::kRole && !has_word(kRoleNames, statement.name)) fault(cat(item, " is not a role"));
      if (kind == Kind::kElse && last != Kind::kIf) fault(cat(item, " follows no condition"));
      if (statement.is_indirect) value(statement.name);
      if (kind == Kind::kIf || kind == Kind::kBinding || !statement.expression.empty())
        expression(statement.expression);
      if (kind == Kind::kInclude) block(statement.name);
      if (kind == Kind::kBinding) bound_.push_back(statement.name);
      if (kind == Kind::kSizes) sizes(statement, item);
      if (kind == Kind::kIf || kind == Kind::kElse || kind == Kind::kModule) statements(statement.inside);
      last = kind;
    }
    bound_.resize(outer);
  }

  void sizes(const Statement& statement, std::string_view item) {
    const std::vector<RuleArgument> arguments = arguments_in(statement.inside);
    for (const RuleArgument& argument : arguments) expression(argument.expression);
    const auto count = [&](std::string_view name) { return std::ranges::count(arguments, name, &RuleArgument::name); };
    if (!in_cache_) {
      if (arguments.empty() || arguments.size() > 2 || count("") != std::ssize(arguments)) {
        fault(cat(item, " is a tensor, and takes one or two sizes without names"));
      }
      return;
    }
    const auto part = std::ranges::find(kPartSignatures, statement.name, &PartSignature::name);
    if (part == kPartSignatures.end()) return fault(cat(item, " is not a part of a cache"));
    const auto is_known = [&](const RuleArgument& argument) {
      const std::string_view name = argument.name;
      return !name.empty() && count(name) == 1 && (has_word(part->needed, name) || has_word(part->optional, name));
    };
    const auto is_given = [&](std::string_view name) { return count(name) == 1; };
    if (!std::ranges::all_of(arguments, is_known) || !std::ranges::all_of(split(part->needed, ' '), is_given)) {
      fault(cat(item, " takes the arguments ", part->needed));
    }
  }

  std::string_view family_;
  Findings& findings_;
  std::map<std::string_view, Rule> rules_;  // the first of each name
  std::vector<std::string_view> bound_;
  std::set<std::string_view> open_;
  std::set<std::string_view> done_;
  bool in_cache_ = false;
};

bool includes_itself(const RuleBook& book, const Row& row, std::vector<const Row*> path = {}) {
  if (std::ranges::count(path, &row) > 0) return true;
  path.push_back(&row);
  return std::ranges::any_of(items_of(row).included, [&](std::string_view name) {
    return book.find(name) != nullptr && includes_itself(book, *book.find(name), path);
  });
}

void check_row(const RuleBook& book, const Row& row, std::set<std::string>& faults) {
  const auto fault = [&](const auto&... parts) { faults.insert(cat(row.names[0], ": ", parts...)); };
  const RowItems items = items_of(row);
  if (trim(row.body).empty()) fault("the row is empty");
  if (includes_itself(book, row)) fault("the row includes itself");
  for (const std::string_view name : row.names) {
    if (book.find(name) != &row) fault(name, " has two rows");
  }
  for (const std::string_view item : items.malformed) fault(item, " cannot be read");
  for (const std::string_view name : items.included) {
    if (book.find(name) == nullptr) fault("there is no row ", name);
  }
  for (const Rule& rule : items.rules) {
    if (std::ranges::count(items.rules, rule.name, &Rule::name) > 1) fault(rule.name, " is defined twice");
    if (rule.name == "Text" && rule.text != "''" && book.rules_of(rule.text.substr(1, rule.text.size() - 2)).empty()) {
      fault("there is no row ", rule.text);
    }
  }
}

}  // namespace

std::set<std::string> faults_of(const RuleBook& book) {
  Findings findings;
  for (const Row& row : book.rows()) check_row(book, row, findings.faults);
  if (!findings.faults.empty()) return findings.faults;

  for (const Row& row : book.rows()) {
    const std::string_view name = row.names[0];
    Rules rules = book.rules_of_row(name);
    if (has_word(kDraftHeads, name)) std::ranges::copy(book.rules_of("llama"), std::back_inserter(rules));
    if (!row.is_trait || has_word(kStandIns, name) || has_word(kDraftHeads, name)) Walk(rules, name, findings).run();
  }
  for (const Row& row : book.rows()) {
    for (const Rule& rule : items_of(row).rules) {
      const bool only_known = !is_rule_name(rule.name) && rule.text == "none";
      if (!only_known && !findings.read.contains(rule.text.data())) {
        findings.faults.insert(cat(row.names[0], ": no family reads ", rule.name));
      }
    }
  }
  return findings.faults;
}

}  // namespace kvcalc::testing
