// Follows a shell script as it would go with no arguments and no variables set. A branch that depends on anything
// else is taken both ways.
#include <algorithm>
#include <map>
#include <utility>

#include "deploy_file/script/expand.hpp"
#include "deploy_file/script/simple_command.hpp"

namespace kvcalc::deploy_file {
namespace {

using enum Token::Kind;

class Script {
 public:
  Script(Reading& reading, const Traced& text, Scope& scope, Notation notation)
      : reading_(reading), tokens_(tokens_of(reading, text, notation)), scope_(scope) {}

  void run() {
    const std::size_t found_before = reading_.servers.size();
    for (; !is_over(); ++at_) commands(true);  // past a closing word that nothing opened
    if (!reading_.takes_every_branch || reading_.servers.size() > found_before) return;
    for (const auto& [name, body] : std::map(functions_)) call(name, {});
  }

  std::optional<Traced> output = Traced();  // until a command is run whose output is not known

 private:
  [[nodiscard]] bool is_over() const { return at_ >= tokens_.size() || reading_.failure; }
  [[nodiscard]] bool is(Token::Kind kind, std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() && tokens_[at_ + ahead].kind == kind;
  }
  [[nodiscard]] bool is(std::string_view words) const { return is(kWord) && has_word(words, tokens_[at_].raw.text); }
  bool take(auto what) { return is(what) && ++at_ > 0; }
  void skip_line_ends() {
    while (take(kEnd)) continue;
  }

  Truth commands(bool live) {
    const Reading::Level level(reading_);
    Truth last = Truth::kYes;
    for (skip_line_ends(); level && !is_over(); skip_line_ends()) {
      if (is("then elif else fi do done esac }") || is(kClose) || is(kCaseEnd)) break;
      last = command(live);
      while (is(kAnd) || is(kOr) || is(kPipe)) {
        const Token::Kind sign = tokens_[at_++].kind;
        skip_line_ends();
        Truth next = Truth::kMaybe;
        branch(live,
               sign == kPipe  ? Truth::kYes
               : sign == kAnd ? last
                              : opposite(last),
               [&](bool taken) { next = command(taken); });
        last = sign == kPipe ? next : sign == kAnd ? std::min(last, next) : std::max(last, next);
      }
    }
    return last;
  }

  // Both are always parsed; each is told whether it runs.
  void branch(bool live, Truth truth, auto then, auto otherwise) {
    if (!live || truth != Truth::kMaybe || !reading_.spend(scope_.bytes())) {
      then(live && truth == Truth::kYes);
      return otherwise(live && truth == Truth::kNo);
    }
    Scope other = scope_;
    ++doubts_;
    then(true);
    std::swap(scope_, other);
    otherwise(true);
    --doubts_;
    scope_.merge(other);
  }

  void branch(bool live, Truth truth, auto then) {
    branch(live, truth, then, [](bool /*taken*/) {});
  }

  [[nodiscard]] Truth unless_all_are_taken(Truth truth) const {
    return reading_.takes_every_branch ? Truth::kMaybe : truth;
  }

  Truth command(bool live) {
    const Reading::Level level(reading_);
    if (!level || !reading_.spend(1)) return Truth::kMaybe;
    if (take("!")) return opposite(command(live));
    if (take("if")) {
      conditional(live);
    } else if (take("case") && !is_over()) {
      const Word subject = word_of(Expander{reading_, scope_, true}.value(tokens_[at_++].raw));
      take("in");
      cases(live, subject);
    } else if (is("for select while until")) {
      loop(live);
    } else if (take("{") || take(kOpen)) {
      commands(live);
      take("}") || take(kClose);
    } else if ((take("function") && is(kWord)) || (is(kWord) && is(kOpen, 1) && is(kClose, 2) && !opens_list())) {
      const std::string& name = tokens_[at_++].raw.text;
      if (take(kOpen)) take(kClose);
      skip_line_ends();
      if (live) functions_[name] = at_;
      ++definitions_;
      command(false);
      --definitions_;
    } else {
      const std::size_t first = at_;
      const SimpleCommand simple = take_simple();
      if (live) return run_simple(simple);
      // A function's body is first passed over where it is defined, which says nothing yet.
      for (std::size_t at = first; at < at_ && definitions_ == 0; ++at) reading_.pass_over(tokens_[at].raw);
    }
    return Truth::kMaybe;
  }

  void conditional(bool live) {
    const Reading::Level level(reading_);
    if (!level) return;
    const Truth truth = unless_all_are_taken(commands(live));
    take("then");
    branch(
        live, truth, [&](bool taken) { commands(taken); },
        [&](bool taken) {
          if (take("elif")) return conditional(taken);
          if (take("else")) commands(taken);
          take("fi");
        });
  }

  // Each arm starts from the same variables, and those that may be taken are merged.
  void cases(bool live, const Word& subject) {
    std::optional<Scope> merged;
    const auto keep = [&](const Scope& scope) { merged ? merged->merge(scope) : void(merged = scope); };
    const Scope before = scope_;
    bool may_be_unmatched = live;
    for (skip_line_ends(); !is_over() && !take("esac") && reading_.spend(before.bytes()); skip_line_ends()) {
      Truth truth = Truth::kNo;
      for (; !is_over() && !take(kClose); ++at_) {
        if (is(kWord)) truth = std::max(truth, matches(subject, Expander{reading_, scope_}.value(tokens_[at_].raw)));
      }
      truth = unless_all_are_taken(truth);
      const bool is_taken = may_be_unmatched && truth != Truth::kNo;
      const int doubt = merged || truth == Truth::kMaybe ? 1 : 0;
      doubts_ += doubt;
      commands(is_taken);
      doubts_ -= doubt;
      take(kCaseEnd);
      if (is_taken) keep(std::exchange(scope_, before));
      may_be_unmatched &= truth != Truth::kYes;
    }
    if (may_be_unmatched || !merged) keep(before);
    scope_ = *std::move(merged);
  }

  // The body is followed once.
  void loop(bool live) {
    Truth truth = Truth::kMaybe;
    if (take("for") || take("select")) {
      const WordList words = take_simple().expand(reading_, scope_);
      constexpr std::size_t kFirstValue = 2;  // NAME in VALUE…
      if (words.size() <= kFirstValue + 1) truth = truth_of(words.size() > kFirstValue);
      if (live && words.size() > kFirstValue) {
        scope_.set(words[0].text, truth == Truth::kYes ? Traced(words.back()) : words[kFirstValue].marked(kDoubtful));
      }
      if (words.size() == 1 && words[0].text.starts_with("((")) truth = Truth::kMaybe;
      skip_line_ends();
    } else {
      const bool is_while = tokens_[at_++].raw.text == "while";
      if (commands(live) == truth_of(!is_while)) truth = Truth::kNo;
    }
    take("do");
    branch(live, truth, [&](bool taken) { commands(taken); });
    take("done");
  }

  [[nodiscard]] bool opens_list() const { return tokens_[at_].raw.text.ends_with('=') && is(kOpen, 1); }

  SimpleCommand take_simple() {
    SimpleCommand simple;
    const bool is_test = is("[[");
    for (int brackets = 0; !is_over(); ++at_) {
      const Token& token = tokens_[at_];
      const bool is_within_test = is_test && (simple.items.empty() || simple.items.back().raw.text != "]]");
      if (is(kOutput)) {
        if (simple.output.empty()) simple.output = token.raw;
      } else if (is(kHereDocument) || is(kQuotedDocument)) {
        simple.document = &token;
      } else if (is(kWord) && opens_list()) {
        WordList list;
        for (at_ += 2; !is_over() && !is(kClose); ++at_) {
          if (is(kWord)) list.push_back(tokens_[at_].raw);
        }
        simple.items.push_back({token.raw, std::move(list)});
        if (is_over()) break;  // the list was never closed
      } else if (is(kWord) || (is_within_test && !is(kEnd))) {
        simple.items.push_back({token.raw});
      } else if (is(kOpen) || (is(kClose) && brackets > 0)) {
        brackets += is(kOpen) ? 1 : -1;
      } else {
        break;
      }
    }
    return simple;
  }

  Truth run_simple(const SimpleCommand& simple) {
    if (const std::optional<Truth> truth = run_test(reading_, simple, scope_)) return *truth;
    const WordList words = simple.expand(reading_, scope_);
    if (words.empty() || run_builtin(words, scope_)) return Truth::kYes;
    const WordList arguments(words.begin() + 1, words.end());
    if (words.front().text == "echo") {
      const Traced line = joined(arguments);
      if (output && simple.output.empty())
        output->add(output->empty() ? "" : " ").add(doubts_ > 0 ? line.marked(kDoubtful) : line);
      return Truth::kYes;
    }
    if (functions_.contains(words.front().text)) {
      call(words.front().text, arguments);
    } else {
      output.reset();
      simple.document == nullptr ? read_command(reading_, words, scope_) : read_document(simple, words);
    }
    return Truth::kMaybe;
  }

  // cat > FILE <<END writes a file, and bash <<END runs a script.
  void read_document(const SimpleCommand& simple, const WordList& words) {
    Expander expander{reading_, scope_};
    const Word& raw = simple.document->raw;
    const Traced body = simple.document->kind == kQuotedDocument ? Traced(raw) : expander.text(raw);
    const bool is_tee = std::ranges::count(words, "tee", &Word::text) > 0;
    std::string file(base_name(is_tee ? words.back().text : expander.value(simple.output).text));
    if (file == "2") file.clear();  // >&2
    if (!file.empty()) reading_.files[file] = body;
    const bool is_config = file.ends_with(".yaml") || file.ends_with(".yml");
    if (file.empty() && words.front().text == "cat" && !is(kPipe)) return reading_.pass_over(raw);
    if (is_config && !body.text.contains("image:")) return;
    if (!mentions(body.text, "serve launch_server")) return;
    read_text(reading_, body, scope_);
    // Prose need not be sound, and the guard names any flag in it.
    if (reading_.failure && reading_.failure->message.starts_with(kUnsoundYaml)) reading_.failure.reset();
  }

  void call(const std::string& name, const WordList& arguments) {
    // While it runs it is not known, so that it cannot call itself.
    auto function = functions_.extract(name);
    const WordList* outer = scope_.find("@");
    const WordList saved = outer == nullptr ? WordList() : *outer;
    const std::size_t back = std::exchange(at_, function.mapped());
    set_arguments(scope_, arguments);
    command(true);
    set_arguments(scope_, saved);
    at_ = back;
    functions_.insert(std::move(function));
  }

  Reading& reading_;
  std::vector<Token> tokens_;
  Scope& scope_;
  std::size_t at_ = 0;
  int doubts_ = 0;
  int definitions_ = 0;
  std::map<std::string, std::size_t> functions_;  // where each one's body starts
};

}  // namespace

void read_script(Reading& reading, const Traced& text, Scope& scope, Notation notation, const WordList& arguments) {
  set_arguments(scope, arguments);
  Script(reading, text, scope, notation).run();
}

std::optional<Traced> output_of(Reading& reading, const Traced& script, const Scope& scope) {
  if (!mentions(script.text, "echo serve") || !reading.spend(scope.bytes())) return std::nullopt;
  Scope own = scope;
  Script inner(reading, script, own, Notation::kBare);
  inner.run();
  return std::move(inner.output);
}

}  // namespace kvcalc::deploy_file
