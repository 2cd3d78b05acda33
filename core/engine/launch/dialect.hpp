// How one engine spells its settings: a table of flags, read the same way from a command or a log.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/launch.hpp"
#include "engine/launch/shell.hpp"

namespace kvcalc {

// A flag or an environment variable as it was given. A bare switch has no value.
struct Argument {
  std::string name;  // "--max_model_len", "-tp", "VLLM_PP_LAYER_PARTITION"; empty for a positional word
  std::string value;
  std::size_t first_word = 0;  // of those that it was read from
  std::size_t word_count = 1;
};

inline constexpr std::size_t kLongestFlagName = 60;  // in a message

struct Flag {
  enum class Takes {
    kValue,      // which becomes the setting's text
    kSetsOn,     // a switch; its --no- form, or a value of false, sets the opposite
    kSetsOff,    //
    kValueOrOn,  // a value, or none for on
  };

  std::string_view names;    // with spaces between, and dashes for underscores; an environment variable as it is
  std::string_view setting;  // one that starts with a dot is only a note for Dialect::finish
  Takes takes = Takes::kValue;

  // In place of setting the text as it is. A switch's value is "on" or "off". False if it cannot be read.
  bool (*read)(const Flag& flag, std::string_view value, Launch& launch) = nullptr;
};

// Lists have spaces between their words. In those of flags, a * at either end of a word stands for anything.
struct Dialect {
  std::string_view engine;
  // The names of its programs and Python modules, without their folders; llama:serve counts only before that verb.
  std::string_view programs;
  std::string_view images;  // parts of the names of container images that start it
  std::span<const Flag> flags;
  std::string_view unmodelled;  // change memory, and no rule covers them
  std::string_view harmless;    // any flag in none of the lists is reported as unknown
  std::string_view switches;    // those of the last two lists that take no value, so that a model may follow
  bool abbreviates = false;     // a flag may be cut short, as Python's argparse allows

  // Once every flag is read: for those that only mean something together.
  Result<> (*finish)(Launch& launch) = nullptr;

  bool merges_commands = false;  // all of its commands in a text are about one server

  // For a kind of file that only this engine has, tried where no command is found. Empty for any other text.
  std::vector<Argument> (*read_own_file)(std::string_view text) = nullptr;

  // For a compose file or a manifest: its image and the port that it listens on. The image ends in {} for the version,
  // or in {tag} for that as a git tag: v0.4.1, b9222.
  std::string_view image = {};
  int port = 0;
  std::string_view entrypoint = {};  // where the image has the program, if not on its PATH
};

// A Flag::read for the flag that names the model.
bool read_model_name(const Flag& flag, std::string_view value, Launch& launch);

// Whether a flag is in one of a Dialect's lists.
bool is_listed(std::string_view list, std::string_view name);

// Null if the dialect has no such flag.
const Flag* find_flag(const Dialect& dialect, std::string_view name);

// Likewise, by its --no- form or cut short too.
const Flag* flag_for(const Dialect& dialect, std::string_view name);

// Pairs the words after the program with their values. Words that are NAME=value are left to the caller.
std::vector<Argument> arguments_of(const Dialect& dialect, std::span<const std::string> words);

// Sets the engine and what the arguments say; the first positional word is the model.
Result<Launch> read_arguments(const Dialect& dialect, std::span<const Argument> arguments);

}  // namespace kvcalc
