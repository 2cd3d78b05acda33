#include "engine/log/failure.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "engine/log/scan.hpp"

namespace kvcalc {
namespace {

using enum Failure::Kind;

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kLongestMessage = 600;

// PyTorch's, CUDA's, NCCL's, Vulkan's and Metal's. Engines also give advice that speaks of running out of memory.
constexpr std::string_view kOutOfMemory =
    "CUDA out of memory|HIP out of memory|XPU out of memory|OutOfMemoryError: |error: out of memory|"
    "failed: out of memory|: out of memory (|'out of memory'|CUBLAS_STATUS_ALLOC_FAILED|ErrorOutOfDeviceMemory|"
    "failed: Insufficient Memory";

// Kubernetes', the kernel's, PyTorch's and Ollama's.
constexpr Sign kHostSign{
    "OOMKilled|Out of memory: Killed process|DefaultCPUAllocator: can't allocate|model requires more system memory",
    kSystemMemory};

// From the name of the error, if its line has one, to the end of that line.
std::string message_at(std::string_view text, std::size_t at) {
  const std::size_t line = text.rfind('\n', at) + 1;
  const std::size_t error = text.substr(line, at - line).rfind("Error: ");
  const std::size_t start = error == kNone ? line : text.find_last_of(" \n]", line + error) + 1;
  std::string_view words = text.substr(at - start > kLongestMessage / 2 ? at : start);
  words = words.substr(0, std::min(words.find('\n'), words.find(" If reserved but")));
  if (words.size() > kLongestMessage) words = words.substr(0, words.rfind(' ', kLongestMessage));
  return std::string(trim(words.substr(0, kLongestMessage)));
}

// "Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.52 GiB of which 57.69 MiB is free. …"
void read_allocation(std::string_view line, Failure& failure) {
  failure.needed = size_after(line, "Tried to allocate ").or_else([&] { return size_after(line, ": allocating "); });
  failure.total = size_after(line, "total capacity of ").or_else([&] { return size_after(line, "total capacty of "); });
  failure.available = size_after(line, " of which ");
  const std::optional<double> own = size_after(line, "this process has ");
  if (failure.total && failure.available && own) failure.elsewhere = *failure.total - *failure.available - *own;
}

Failure::Kind stage_at(std::string_view before, std::span<const Sign> stages) {
  Failure::Kind kind = kSomewhere;
  std::size_t latest = 0;
  for (const Sign& stage : stages) {
    const std::size_t at = last_of(before, stage.phrases);
    if (at == kNone || at < latest) continue;
    latest = at;
    kind = stage.kind;
  }
  return kind;
}

}  // namespace

std::string phrases_of(const Signs& signs) {
  std::string phrases(kOutOfMemory);
  for (const Sign& sign : signs.messages) append_item(phrases, sign.phrases, "|");
  return phrases;
}

std::optional<Failure> read_failure(std::string_view text, const Signs& signs) {
  const std::size_t ready = last_of(text, signs.ready);
  if (ready != kNone) text.remove_prefix(ready);
  const std::size_t exhausted = first_of(text, kOutOfMemory);
  std::optional<Failure> failure;
  const auto look_for = [&](const Sign& sign) {
    const std::size_t at = failure ? kNone : last_of(text, sign.phrases);
    if (at != kNone) failure = {sign.kind, message_at(text, at)};
  };
  std::ranges::for_each(signs.messages, look_for);
  if (!failure && exhausted != kNone) {
    failure = {ready == kNone ? stage_at(text.substr(0, exhausted), signs.stages) : kServing,
               message_at(text, exhausted)};
  }
  look_for(kHostSign);
  if (failure && failure->kind >= kLoading && exhausted != kNone)
    read_allocation(message_at(text, exhausted), *failure);
  if (const std::size_t stop = first_of(text, signs.stopped); !failure && ready == kNone && stop != kNone) {
    const std::size_t cause = first_of(text, "Error: |error loading model");
    failure = {kNotMemory, message_at(text, cause == kNone ? stop : cause + 1)};
  }
  return failure;
}

}  // namespace kvcalc
