#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/checked.hpp"

namespace kvcalc {

// How an engine runs requests of mixed lengths in one pool, on the fullest device.
struct Batching {
  struct Ramp {
    double bytes_per_token = 0;
    Count until_tokens;  // 0: for ever
  };

  Count page_tokens = 16;
  Count most_running = 0;        // 0: no limit
  Count step_tokens = 8192;      // prompt tokens that one step takes in
  bool reserves_output = false;  // a request is admitted only if its final length fits

  Count pass_tokens = 0;         // of a step, the prompt tokens that pass the weights together; 0: all
  bool prompts_apart = false;    // a step takes in prompts or decodes, never both
  Count draft_tokens = 0;        // guessed ahead in each step
  bool spreads_experts = false;  // each device holds whole experts, not a slice of each
  bool graphs = true;            // steps are replayed from captured graphs

  // What a decoding request holds. With neither, it is what plain arithmetic says.
  Bytes fixed = {};
  std::vector<Ramp> ramps = {};
  std::optional<Bytes> pool = {};  // where requests draw on less than the plan's pool
};

// What one replica keeps in system memory.
struct Offloaded {
  Bytes dense = {};         // weights that every token reads
  Bytes experts = {};       // routed experts, of which a token reads its share
  Bytes cache = {};         // of all requests
  Bytes other = {};         // embedding tables and buffers, which take room but little time
  Count layers = 0;         // that are wholly there
  Count expert_layers = 0;  // whose experts alone are
  double cache_share = 0;   // of all the cache

  [[nodiscard]] Bytes total() const { return dense + experts + cache + other; }
};

// One figure that an engine prints at start-up.
struct Figure {
  enum class Unit { kBytes, kCount, kRatio };

  std::string_view label;  // a literal, the same in a plan and in a log
  Unit unit;
  double value;
};

// What an engine makes of a deployment at one context length. "Nothing fits" is a Plan, not a refusal.
struct Plan {
  // On the fullest device. memory = weights + runtime + pool + the share that the engine leaves alone.
  Bytes memory;
  Bytes weights;
  Bytes runtime;  // the reserve, or the engine's activations, graphs and the like; the user's overhead too
  Bytes pool;     // for the cache; negative when the rest alone is too much
  Bytes request;  // what one request of full length takes of the pool

  Count requests;  // of full length, at once, over all pools of the deployment

  std::optional<Bytes> typical_request = {};  // where `requests` is one of full length and the rest typical
  Count shared_tokens = 0;                    // of a prefix that the one holds for the rest

  // With the pool at the ends of its honest range. Unset where it is exact.
  std::optional<Bytes> pool_low = {};
  std::optional<Bytes> pool_high = {};
  std::optional<Count> requests_low = {};

  // For one pool, as that engine version prints them.
  std::optional<Count> kv_tokens = {};
  std::optional<double> max_concurrency = {};

  // llama.cpp allocates what its flags ask for, not the whole pool.
  std::optional<Bytes> allocated_cache = {};
  std::optional<Bytes> allocated_state = {};

  Batching batching = {};
  Offloaded offloaded = {};
  std::vector<Count> device_layers = {};  // on each device, where the engine places them itself

  // Whole sentences, for memory that was asked for and is left out or sized as a neighbouring type. Any of them makes
  // the answer "assumed". The grid reads them from every cell, so they are written even without a Working.
  std::vector<std::string> guesses = {};
  std::vector<std::string> notes = {};  // whole sentences; written only when there is a Working
  std::vector<Figure> figures = {};     // in the order of the log; likewise

  [[nodiscard]] Bytes cache_of(Count held) const { return request + typical_request.value_or(request) * (held - 1); }
};

}  // namespace kvcalc
