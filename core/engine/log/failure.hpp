// Why an engine stopped, as its log tells it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kvcalc {

struct Failure {
  enum class Kind {
    kLengthPastPool,
    kLengthPastModel,
    kNoPool,        // the weights and the runtime take all that the engine allows itself
    kMemoryInUse,   // by another process
    kStateBlocks,   // fewer than the requests that may run
    kStateSlots,    // fewer than one request takes
    kSystemMemory,  // not the device's
    kNotMemory,
    // Out of the device's memory:
    kLoading,
    kProfiling,  // or reserving the buffers of one step
    kCache,
    kGraphs,
    kSampler,
    kServing,  // after it had started
    kSomewhere,
  };

  Kind kind;
  std::string words;  // the engine's own

  // Those that the message gives. Sizes are in bytes.
  std::optional<double> needed = {};
  std::optional<double> available = {};
  std::optional<double> total = {};      // of the device
  std::optional<double> elsewhere = {};  // of the device, not this process's
  std::optional<double> asked = {};      // tokens, requests or slots
  std::optional<double> limit = {};      // the most of them that it could have; for kNoPool, the least share

  friend bool operator==(const Failure&, const Failure&) = default;
};

struct Sign {
  std::string_view phrases;  // with | between them
  Failure::Kind kind;
};

struct Signs {
  std::span<const Sign> messages = {};  // that name their cause; the first that the log holds counts
  std::span<const Sign> stages = {};    // progress and stack frames; the last before memory ran out counts
  std::string_view ready = {};          // printed once it serves, or has recovered
  std::string_view stopped = {};        // printed whatever the cause
};

// Any phrase of a failure for lack of memory, with | between them.
std::string phrases_of(const Signs& signs);

std::optional<Failure> read_failure(std::string_view text, const Signs& signs);

}  // namespace kvcalc
