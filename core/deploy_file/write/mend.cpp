// The user's own file, changed by what differs between the engine's command for it and that for the wanted set-up.
#include <algorithm>

#include "base/units.hpp"
#include "deploy_file/comments.hpp"
#include "deploy_file/write/diff.hpp"
#include "deploy_file/write/editor.hpp"
#include "deploy_file/write/wanted.hpp"
#include "read/preset_match.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kNearby = 300;  // bytes between a container's requests and its limits

using Arguments = std::vector<Argument>;

Arguments all_arguments(const Server& server) {
  Arguments arguments = arguments_of(server);
  std::erase_if(arguments, [](const Argument& argument) { return argument.name.empty() && argument.value == "serve"; });
  for (const Word& variable : server.variables) {
    const std::string_view name = leading_name(variable.text);
    arguments.push_back({std::string(name), std::string(variable.from(name.size() + 1)),
                         static_cast<std::size_t>(&variable - server.variables.data()), 0});
  }
  return arguments;
}

bool is_variable(const Argument& argument) { return argument.word_count == 0; }

Result<Arguments> arguments_in(std::string_view command) {
  return all_arguments(KVCALC_TRY(read_own_file(command, {}, {})).server());
}

std::string in_words(const Argument& argument) {
  if (argument.value.empty()) return argument.name;
  return cat(argument.name,
             argument.name.empty()   ? ""
             : is_variable(argument) ? "="
                                     : " ",
             shell_quote(argument.value));
}

class Mender {
 public:
  Mender(const Wanted& wanted, const OwnFile& file)
      : wanted_(wanted), file_(file), server_(file.server()), own_(all_arguments(server_)), editor_(file) {}

  Result<WrittenLaunch> run() && {
    const Settings said = KVCALC_TRY(wanted_.read_back(server_, comment_lines()));
    // A pool that was measured is no flag to add.
    const bool has_pool_flag = !KVCALC_TRY(wanted_.read_back(server_))["kv-pool"].empty();
    const auto command_for = [&](Settings settings) {
      return wanted_.command(has_pool_flag ? settings : settings.set("kv-pool", ""));
    };
    const std::string after = KVCALC_TRY(command_for(wanted_.settings));
    const Result<std::string> before = command_for(said);
    change_flags(before ? KVCALC_TRY(arguments_in(*before)) : written_flags(said), KVCALC_TRY(arguments_in(after)));
    change_counts(said);
    for (std::string& remark : remarks_in(after)) {
      const bool is_done = remark.starts_with("Start ") && !server_.replicas.span().empty();
      if (!is_done && !before.value_or("").contains(remark)) notes_.push_back(std::move(remark));
    }
    if (!by_hand_.empty())
      notes_.push_back(cat("No safe place for this was found in your text, so do it by hand: ", by_hand_, "."));
    if (editor_.touches_other_servers())
      notes_.emplace_back("The changed lines are shared with other servers in this file.");
    add_comment(wanted_.unsaid(KVCALC_TRY(wanted_.read_back(server_, comment_lines()))));
    const std::string text = editor_.text();
    return WrittenLaunch{"own", text, diff_of(file_.text, text), std::move(notes_)};
  }

 private:
  // The same for all the spellings of a flag, and for the two ways to name the model.
  [[nodiscard]] const void* key_of(const Argument& argument) const {
    const Flag* flag = flag_for(*server_.dialect, argument.name);
    const bool is_model = argument.name.empty() || (flag != nullptr && flag->read == read_model_name);
    return is_model ? static_cast<const void*>(this) : flag;
  }

  [[nodiscard]] const Argument* find(const Arguments& among, const Argument& wanted) const {
    const Argument* found = nullptr;
    for (const Argument& each : among) {
      const bool is_same = key_of(wanted) == nullptr ? each.name == wanted.name : key_of(each) == key_of(wanted);
      // The last flag counts, and wins over a variable. The first plain word is the model.
      if (is_same && (found == nullptr || (!is_variable(each) && !each.name.empty()))) found = &each;
    }
    return found;
  }

  // Where the engine would refuse the file as it is: its flags whose settings have been changed.
  [[nodiscard]] Arguments written_flags(const Settings& said) const {
    Arguments flags = own_;
    std::erase_if(flags, [&](const Argument& argument) {
      const Flag* flag = flag_for(*server_.dialect, argument.name);
      return flag == nullptr || said[flag->setting] == wanted_.settings[flag->setting];
    });
    return flags;
  }

  // The file's own name for the model stays unless it is clearly another's.
  [[nodiscard]] bool names_another_model(const Argument& argument) const {
    const std::optional<PresetMatch> own = match_preset(argument.value);
    const std::optional<PresetMatch> chosen = match_preset(wanted_.model().name);
    return own && chosen && chosen->id == wanted_.model().name && own->id != chosen->id;
  }

  void change_flags(const Arguments& before, const Arguments& after) {
    Arguments added;
    for (const Argument& argument : after) {
      const Argument* was = find(before, argument);
      const Argument* own = find(own_, argument);
      const bool is_gguf = argument.value.ends_with(".gguf");
      const bool is_model = key_of(argument) == this || is_gguf;
      const bool is_unchanged =
          was == nullptr ? is_model && !is_gguf : was->name == argument.name && was->value == argument.value;
      const bool is_other_model = is_model && own != nullptr && names_another_model(*own);
      if (is_unchanged && !is_other_model) continue;
      if (own != nullptr && own->value == argument.value && (!own->value.empty() || own->name == argument.name))
        continue;
      if (own != nullptr && set_value(*own, argument.value, is_gguf)) continue;
      if (own == nullptr && is_variable(argument) && editor_.add_variable(argument)) {
        server_.variables.push_back(word_of(Traced::made_up(cat(argument.name, "=", argument.value))));
        continue;
      }
      const bool has_place = editor_.can_add(argument) && (own == nullptr || remove(*own));
      has_place ? added.push_back(argument) : append_item(by_hand_, cat("set ", in_words(argument)), "; ");
    }
    for (const Argument& argument : before) {
      const Argument* own = find(own_, argument);
      if (own == nullptr || find(after, argument) != nullptr || remove(*own)) continue;
      append_item(by_hand_, cat("remove ", own->name), "; ");
    }
    std::erase_if(server_.words, [](const Word& word) { return word.empty(); });
    for (const Argument& argument : added) {
      editor_.add(argument);
      server_.words.push_back(
          word_of(Traced::made_up(cat(argument.name, argument.value.empty() ? "" : "=", argument.value))));
    }
  }

  // A file keeps its folder.
  bool set_value(const Argument& own, std::string_view value, bool is_file) {
    Word& word =
        is_variable(own) ? server_.variables[own.first_word] : server_.words[own.first_word + own.word_count - 1];
    const std::size_t kept = word.size() - (is_file ? base_name(own.value) : own.value).size();
    if (is_file) value = base_name(value);
    if (own.value.empty() || value.empty() || !editor_.set_value(word.part(kept), value)) return false;
    word = word_of(word.part(0, kept).add(value));
    if (is_file) notes_.push_back(cat("Get ", value, ", and check its folder."));
    return true;
  }

  bool remove(const Argument& own) {
    if (is_variable(own) || !editor_.remove(own)) return false;
    for (Word& word : std::span(server_.words).subspan(own.first_word, own.word_count)) word = {};
    return true;
  }

  void change_counts(const Settings& said) {
    const Count asked = parse_tokens(server_.gpus.text).value_or(0) * server_.nodes;
    const Count devices = wanted_.devices_of_copy();
    const Result<Scenario> own = read_scenario(said);
    const bool is_changed = !own || own->layout.devices() / own->layout.replicas != devices;
    if (asked > 0 && asked != devices && (is_changed || asked < devices)) {
      const bool is_one_machine =
          server_.nodes == 1 && devices <= std::max<Count>(wanted_.scenario.device.per_machine, 8);
      if (is_one_machine && !server_.gpus.span().empty()) {
        set_gpus(digits(devices));
      } else if (is_changed || is_one_machine) {
        append_item(by_hand_, cat("give it ", plural(devices, "GPU")), "; ");
      }
    }
    const std::string replicas = digits(wanted_.scenario.layout.replicas);
    const Span span = server_.replicas.span();
    if (own && replicas != digits(own->layout.replicas) && !span.empty() && editor_.replace(span, replicas)) {
      server_.replicas = word_of(Traced::made_up(replicas));
    }
  }

  // Kubernetes wants a container's request to equal its limit.
  void set_gpus(const std::string& count) {
    const std::string_view text = file_.text;
    const Span span = server_.gpus.span();
    editor_.replace(span, count);
    server_.gpus = word_of(Traced::made_up(count));
    const std::size_t key = text.rfind("gpu", span.begin);
    if (key == std::string_view::npos || text.substr(key, span.begin - key).contains('\n')) return;
    const std::string_view pair = text.substr(key, span.end - key);
    for (const std::size_t twin :
         {key == 0 ? std::string_view::npos : text.rfind(pair, key - 1), text.find(pair, span.end)}) {
      const std::string_view between = text.substr(std::min(twin, key), std::max(twin, key) - std::min(twin, key));
      if (twin == std::string_view::npos || between.size() > kNearby || between.contains("resources")) continue;
      if (mentions(between, "requests limits")) editor_.replace({twin + span.begin - key, twin + pair.size()}, count);
    }
  }

  [[nodiscard]] std::string comment_lines() const {
    std::string lines;
    for (const Comment& comment : comments_in(file_.text)) lines += cat("# ", comment_text(comment.fields), "\n");
    return lines;
  }

  void add_comment(const Settings& unsaid) {
    if (unsaid.entries().empty()) return;
    const std::string_view text = file_.text;
    const std::string first = lowercase(text.substr(0, text.find('\n')));
    if (trim(text).starts_with('{') || trim(text).starts_with("[\"")) {
      return notes_.push_back(cat("The text cannot say this, so give it beside the text: ", comment_text(unsaid), "."));
    }
    Settings fields;
    if (file_.servers.size() > 1) fields.set("server", server_.name);
    const bool must_stay_first = mentions(first, "#! syntax= %% @echo ``` \ufeff") && text.contains('\n');
    const std::size_t top = must_stay_first ? text.find('\n') + 1 : 0;
    Span place{top, top};
    // A later comment wins.
    if (const std::vector<Comment> comments = comments_in(text); !comments.empty()) {
      const Comment& last = comments.back();
      const bool is_its_own = last.fields["server"] == fields["server"];
      place = {is_its_own ? last.line.begin : last.line.end, last.line.end};
      if (is_its_own) fields = last.fields;
    }
    fields.merge(unsaid);
    const bool is_batch = first.contains("@echo") || text.contains(cat("^", editor_.line_end()));
    const bool ends_line = place.begin == 0 || text[place.begin - 1] == '\n';
    editor_.replace(place, cat(ends_line ? "" : editor_.line_end(), is_batch ? "REM " : "# ", comment_text(fields),
                               editor_.line_end()));
  }

  const Wanted& wanted_;
  const OwnFile& file_;
  Server server_;  // as the edits so far leave it
  Arguments own_;
  Editor editor_;
  std::string by_hand_;
  std::vector<std::string> notes_;
};

}  // namespace

Result<WrittenLaunch> mend_file(const Wanted& wanted, const OwnFile& file) { return Mender(wanted, file).run(); }

}  // namespace kvcalc::deploy_file
