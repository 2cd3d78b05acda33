// The readers of each kind of text, and what they share. One kind often holds another: a script in YAML in Markdown.
// Nothing is ever run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "deploy_file/scope.hpp"
#include "deploy_file/server.hpp"

namespace kvcalc::deploy_file {

inline constexpr std::string_view kUnsoundYaml = "This YAML cannot be read: ";

class Reading {
 public:
  // Counts a level of nesting while it lives. False once the reading has failed.
  class Level {
   public:
    explicit Level(Reading& reading);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --reading_.depth_; }
    explicit operator bool() const { return !reading_.failure; }

   private:
    Reading& reading_;
  };

  // Variables and aliases can make a small text large, so all work is counted. False once the reading has failed.
  bool spend(std::size_t bytes);
  void pass_over(const Traced& text);
  void fail(Refusal refusal);  // the first one stands

  JsonView parsed_yaml;                              // what the host has parsed so far
  std::string_view engine;                           // the one that the user chose, for a text that names none
  bool takes_every_branch = false;                   // on a second pass, when the defaults lead to no server
  std::map<std::string, Traced, std::less<>> files;  // written by the text itself, by their base names

  std::vector<Server> servers;
  std::string unseen_script;      // that a container runs
  std::vector<bool> passed_over;  // see OwnFile
  std::optional<Error> failure;

 private:
  std::size_t spent_ = 0;
  int depth_ = 0;
};

// Finds the kind of the text.
void read_text(Reading& reading, const Traced& text, const Scope& scope);

void read_script(Reading& reading, const Traced& text, Scope& scope, Notation notation, const WordList& arguments = {});
void read_batch(Reading& reading, const Traced& text, Scope scope);
void read_powershell(Reading& reading, const Traced& text, Scope scope);
void read_python(Reading& reading, const Traced& text, Scope scope);
void read_dockerfile(Reading& reading, const Traced& text, Scope scope);
void read_unit(Reading& reading, const Traced& text, Scope scope);
void read_yaml(Reading& reading, const Traced& text, const Scope& scope);

// ["vllm", "serve", 2]; nothing if the text is not such a list.
std::optional<WordList> read_list(const Traced& text);

// The keys of an engine's own YAML configuration, as flags.
WordList read_engine_config(Reading& reading, const Traced& text, const Dialect& dialect);

// A program and its arguments.
void read_command(Reading& reading, const WordList& words, const Scope& scope);

struct Container {
  std::string name;
  std::string image;
  WordList entrypoint;  // empty: the image's own
  WordList arguments;
  Scope environment;
  Word gpus;
};

void read_container(Reading& reading, const Container& container);

// Flags with no program before them. `hint` is text that may name the engine, such as an image.
void read_flags(Reading& reading, const WordList& words, const Scope& scope, std::string_view hint);

}  // namespace kvcalc::deploy_file
