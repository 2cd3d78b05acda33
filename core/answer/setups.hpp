// The smallest valid set-ups for a load, over devices, cache types and weight types.
#pragma once

#include <optional>
#include <vector>

#include "answer/load.hpp"
#include "answer/remedies.hpp"

namespace kvcalc {

// What keeps a set-up from being smaller.
enum class Binds { kMemory, kSpeed };

struct Costs {
  double hourly = 0;
  double monthly = 0;
  std::optional<double> per_million_tokens = {};  // of output, under the load
};

struct RankedSetup {
  Device device;
  Setup setup;
  Settings changes;                // what choosing it sets
  std::string_view weight_format;  // as served; empty for as stored
  int losses = 0;                  // how much more precision it gives up than the user did
  bool is_second_choice = false;   // a pipeline, where nothing says that its speed will do
  Binds binds = Binds::kMemory;
  Service service = Service::kUnknown;
  std::optional<speed::Estimate> estimate = {};
  std::optional<Costs> costs = {};
};

struct Ranking {
  // By price where prices are given, else by devices. One that loses precision for no fewer devices is left out.
  std::vector<RankedSetup> setups;

  // For each device in turn, at the user's precision: the set-ups that are faster than all of its cheaper ones.
  std::vector<RankedSetup> frontier;
};

// `free` holds changes that cost nothing, and that every set-up makes.
Result<Ranking> rank_setups(const Question& question, Count context, const Load& load, const Settings& free = {});

std::optional<Costs> costs_of(const Scenario& scenario, const Device& device, Count devices,
                              const std::optional<speed::Estimate>& estimate);

}  // namespace kvcalc
