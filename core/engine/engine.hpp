// All that shared code knows of a serving engine. Each engine's folder defines its row, and engines.cpp lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "engine/plan.hpp"
#include "scenario/settings.hpp"
#include "size/footprint.hpp"
#include "size/working.hpp"

namespace kvcalc {

struct Deployment;
struct Dialect;
struct Setting;
struct StartupLog;

// A change of settings that might make the users fit. It is offered only once it has been run, and does.
struct Proposal {
  enum class Costs {
    kNothing,
    kSpeed,  // part of the model goes to system memory; only the fastest such change is offered
  };

  std::string label;
  Settings changes;
  Costs costs = Costs::kNothing;
};

// Lists have spaces between their words.
struct Engine {
  std::string_view id;
  std::string_view name;            // for people
  std::string_view spellings = {};  // other names that the engine setting takes
  std::string_view newest_version;  // that its rules were checked against
  std::string_view vendors = {};    // of the devices that it has rules for; empty for all

  std::string_view cache_formats;
  std::string_view small_cache;         // its usual 8-bit cache type
  std::string_view small_weights;       // the weight types to suggest, the mildest first
  std::string_view weight_ladder = {};  // all that are worth running, the finest first; empty: small_weights
  std::string_view speed_terms;         // its columns of data/speed_terms.tsv

  bool splits_tensors = true;                // if not, devices only share out whole layers
  std::string_view host_settings = {};       // those that move part of the model to system memory
  bool offloads = false;                     // it can keep weights and cache in system memory
  std::string_view allocation_setting = {};  // fixes the cache's size whatever the requests need, unless it is "auto"

  std::vector<const Setting*> (*settings)();  // those that act in it, besides the shared ones

  // Fills in the engine's defaults. `stated` holds the user's choices, and the newest version if they named none.
  Result<Resolved> (*resolve)(const Model& model, const Scenario& scenario, Resolved stated);
  Result<Plan> (*plan)(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
  Count (*default_context)(const Model& model, const Scenario& scenario) = nullptr;  // null or 0: the model's own
  std::vector<Proposal> (*propose)(const Deployment& deployment, Count context) = nullptr;

  const Dialect* dialect;
  Result<std::string> (*write_launch)(const Footprint& footprint, const Scenario& scenario, Count context);

  std::string_view log_marks = {};  // phrases that only its logs hold, with | between them
  Result<StartupLog> (*read_log)(std::string_view text) = nullptr;

  [[nodiscard]] bool offers(const CacheFormat& format) const { return has_word(cache_formats, format.name); }
};

// Refuses a cache type that the engine lacks, and lists those that it has.
Result<> check_offered(const Engine& engine, std::string_view setting, const CacheFormat& format);

}  // namespace kvcalc
