// What the user said, checked and typed. Nothing that is worked out from it is written back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "model/cache_format.hpp"
#include "scenario/devices.hpp"
#include "scenario/options.hpp"
#include "scenario/traffic_options.hpp"

namespace kvcalc {

struct Engine;

struct Layout {
  Count tp = 1;
  Count pp = 1;
  Count dp = 1;   // attention ranks of `tp` devices, each with its own pool; routed experts spread over tp × dp
  Count dcp = 1;  // spreads a request's tokens over that many of the `tp` devices
  Count replicas = 1;
  std::vector<Count> stage_layers = {};  // empty: as even as can be

  [[nodiscard]] Count pools() const { return dp * replicas; }
  [[nodiscard]] Count devices() const { return tp * pp * pools(); }
};

// Either limit may be unset (0).
struct Eviction {
  std::string_view method;  // "streaming", "h2o", "scissorhands"; empty for none
  Count most_tokens = 0;
  double share = 0;
};

// The machine that holds the devices.
struct Host {
  std::optional<Bytes> memory = {};  // unset: not checked
  double bandwidth = 0;              // bytes a second; 0 if unknown
};

// One of an engine's own settings, as it was given.
struct EngineChoice {
  std::string_view name;
  std::string text;
};

struct Price {
  std::string_view device;
  double hourly = 0;
};

// How an answer is shown. Nothing here changes a number.
struct View {
  Units units = Units::kDecimal;
  std::vector<Count> cell;  // the chosen row and column of the grid, or its model, variant and column; from 1
};

struct Scenario {
  std::vector<Count> contexts;   // empty: each answer's own default
  std::optional<Count> typical;  // memory is sized for requests this long, and one of full length
  Count users = 1;
  std::string variants;

  const CacheFormat* key_format = nullptr;    // null: the model's 16-bit type
  const CacheFormat* value_format = nullptr;  // null: as the keys
  Eviction eviction;
  std::optional<Count> kv_heads;  // 0: one for each query head
  std::optional<Count> window;

  std::string_view weight_format;  // empty: as stored
  std::optional<Bytes> weights;

  Device device;                       // the first, where they differ
  std::vector<Device> unlike_devices;  // one for each pipeline stage; empty where all are alike
  bool device_named = false;           // if not, `device` only stands in for one
  Host host;
  std::vector<const Device*> compared_devices;
  std::vector<Price> prices;
  std::optional<Bytes> reserve;
  double overhead_share = 0;
  Bytes overhead_bytes;
  std::optional<Bytes> kv_pool;
  Layout layout;
  bool search_pipelines = true;

  const Engine* engine = nullptr;  // null for plain arithmetic
  std::string engine_version;
  std::vector<EngineChoice> engine_choices;  // those that act in `engine`
  std::optional<bool> prefix_caching;
  TrafficOptions traffic;

  View view;
  Options extras;

  // The settings of a table that keeps them in a struct of its own.
  template <typename T>
  [[nodiscard]] const T& options() const {
    return extras.get<T>();
  }
  template <typename T>
  T& options() {
    return extras.get<T>();
  }

  [[nodiscard]] const Device& device_of_stage(std::size_t stage) const {
    return stage < unlike_devices.size() ? unlike_devices[stage] : device;
  }
};

}  // namespace kvcalc
