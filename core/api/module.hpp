// A module is a list of routes and the parts that they may use. The linker keeps only what these reach, so a handler
// that takes its engines and readers from its Request can also serve a module that has none.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "deploy_file/given.hpp"
#include "engine/engines.hpp"
#include "engine/launch.hpp"
#include "model/model.hpp"
#include "scenario/settings.hpp"

namespace kvcalc {

inline constexpr std::size_t kRequestLevels = 3;  // around a config: {"models": [{"config": …}]}
inline constexpr std::size_t kLongestName = 200;  // of a model

struct Question;
struct Request;
struct WrittenLaunch;

struct Parts {
  Engines engines;
  // One of a request's "models", under the settings that hold for it.
  Result<Model> (*read_model)(JsonView entry, const Settings& settings);
  Result<GivenLaunch> (*read_launch)(const Settings& given, JsonView models, JsonView parsed_yaml);
  std::string_view (*full_preset_id)(std::string_view id);
  // Null in a module without engines.
  Result<WrittenLaunch> (*write_out)(const Question& question, const Settings& changes) = nullptr;
  Result<Json> (*answer_log)(const Request& request) = nullptr;
};

const Parts& all_parts();

// No engine and no reader: each model must come written down, in its entry's "written".
const Parts& sizing_parts();

struct Request {
  JsonView body;
  std::string_view bytes;
  const Parts& parts;
};

struct Route {
  std::string_view name;  // the request's "ask"
  Result<Json> (*handler)(const Request& request);
};

// respond(), for one module.
std::string respond_from(std::span<const Route> routes, const Parts& parts, std::string_view request,
                         std::string_view bytes);

// Refuses an answer whose data holds a number that overflowed, or that JavaScript would round.
Result<Json> exact_or_refused(Result<Json> result);

// A result or an error as the JSON text that hosts receive.
std::string response_text(Result<Json> result);

}  // namespace kvcalc
