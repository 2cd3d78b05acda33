// Any text is refused with a message, or starts servers whose flags can be changed in it. The host parses YAML, so
// an input may be that parse, as JSON.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "deploy_file/own_file.hpp"
#include "deploy_file/secrets.hpp"
#include "deploy_file/write/diff.hpp"
#include "deploy_file/write/editor.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kvcalc;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const Json parsed = Json::parse(input).value_or(Json());
  const std::string_view text = parsed.view().at(0)["text"].is_text() ? parsed.view().at(0)["text"].text() : input;
  if (without_secrets(text).empty() != text.empty()) std::abort();
  const Result<OwnFile> file = read_own_file(text, {}, parsed);
  if (file ? file->servers.empty() : file.error().message.empty()) std::abort();
  if (!file) return 0;
  const Result<ServerLaunch> launch = launch_of(*file, file->server());
  if (!launch && launch.error().message.empty()) std::abort();

  deploy_file::Editor editor(*file);
  if (editor.text() != text) std::abort();
  for (const Argument& argument : arguments_of(file->server())) {
    argument.first_word % 3 == size % 3 ? editor.remove(argument)
                                        : editor.set_value(value_of(file->server(), argument), "7");
  }
  const bool is_added = editor.add({"--max-num-seqs", "314159"});
  const std::string changed = editor.text();
  if (is_added && !deploy_file::diff_of(text, changed).contains("314159")) std::abort();
  return 0;
}
