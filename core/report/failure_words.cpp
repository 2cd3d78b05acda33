#include "report/failure_words.hpp"

#include <array>

namespace kvcalc {
namespace {

using enum Failure::Kind;

constexpr double kNotableUse = 1 << 30;

struct Wording {
  Failure::Kind kind;
  std::string_view name;
  std::string_view cause;
  std::string_view otherwise;  // where no change of settings is offered
};

constexpr std::string_view kGiveMore = "Give the model and the device to see what would fit.";

constexpr auto kWordings = std::to_array<Wording>({
    {kLengthPastPool, "length_past_pool", "its cache pool is too small for one request of full length", kGiveMore},
    {kLengthPastModel, "length_past_model", "the length asked for is past the model's own", "Shorten it."},
    {kNoPool, "no_pool", "the weights and its runtime leave no memory for the cache", kGiveMore},
    {kMemoryInUse, "memory_in_use", "too little of the device's memory is free",
     "Stop the process that holds it (nvidia-smi lists it), or use another device."},
    {kStateBlocks, "state_blocks", "it has fewer state blocks than requests that it may run", "Run fewer at once."},
    {kStateSlots, "state_slots", "it has fewer state slots than one request takes", kGiveMore},
    {kSystemMemory, "system_memory", "the machine ran out of system memory, not the device",
     "Raise the container's memory limit, or free system memory."},
    {kNotMemory, "not_memory", "its error is not about memory", "Its own words are below."},
    {kLoading, "loading", "it ran out of memory while loading the weights", kGiveMore},
    {kProfiling, "profiling", "it ran out of memory in a trial step of the largest batch", kGiveMore},
    {kCache, "cache", "it ran out of memory while allocating the cache", kGiveMore},
    {kGraphs, "graphs", "it ran out of memory while capturing CUDA graphs", kGiveMore},
    {kSampler, "sampler", "it ran out of memory while warming up the sampler", kGiveMore},
    {kServing, "serving", "it ran out of memory while serving", kGiveMore},
    {kSomewhere, "out_of_memory", "it ran out of the device's memory",
     "Paste the whole log, which tells at what stage."},
});

const Wording& wording_of(Failure::Kind kind) { return kWordings.at(static_cast<std::size_t>(kind)); }

// As the engines print them.
std::string size(double bytes) {
  const bool is_small = bytes < kGiB.real() / 10;
  return cat(decimal(bytes / (is_small ? kMiB : kGiB).real(), 2), is_small ? " MiB" : " GiB");
}

Count whole(double number) { return checked::truncate(number); }

// Empty if the message gave too few figures.
std::string cause_in_figures(const Failure& failure) {
  const auto& [kind, words, needed, available, total, elsewhere, asked, limit] = failure;
  if (kind == kLengthPastPool && asked && needed && available) {
    return cat("one request of ", plural(whole(*asked), "token"), " needs ", size(*needed),
               " of cache, and its pool is ", size(*available));
  }
  if ((kind == kLengthPastPool || kind == kLengthPastModel) && asked && limit) {
    return cat("it was asked for requests of ", plural(whole(*asked), "token"), ", and ",
               kind == kLengthPastPool ? "its pool holds " : "the model's own context is ", whole(*limit));
  }
  if (kind == kMemoryInUse && needed && available && total) {
    return cat("it wants ", size(*needed), ", and only ", size(*available), " of the device's ", size(*total),
               " is free");
  }
  if (kind == kStateBlocks && asked && limit) {
    return cat("it may run ", plural(whole(*asked), "request"), " at once, and has state blocks for ", whole(*limit));
  }
  if (kind < kLoading || !needed) return "";
  return cat(wording_of(kind).cause, ", asking for ", size(*needed),
             available ? cat(" with ", size(*available), " free") : "");
}

}  // namespace

std::string_view name_of(Failure::Kind kind) { return wording_of(kind).name; }

std::string_view name_of(Fix::Basis basis) {
  return basis == Fix::Basis::kLogged ? "logged" : basis == Fix::Basis::kPredicted ? "predicted" : "usual";
}

std::string describe_cause(const Failure& failure, std::string_view engine) {
  const std::string exact = cause_in_figures(failure);
  return cat(engine, failure.kind == kServing ? " stopped: " : " did not start: ",
             exact.empty() ? wording_of(failure.kind).cause : exact, ".");
}

std::string describe_way_out(const Failure& failure, const Diagnosis& diagnosis) {
  std::string text;
  if (failure.elsewhere > kNotableUse) {
    text = cat("Other processes hold ", size(*failure.elsewhere), " of the device: stop them if you can.");
  } else if (failure.kind == kLoading && diagnosis.is_unforeseen) {
    return "These weights should fit: look for another process on the device, and check that this is the checkpoint "
           "that was served.";
  }
  if (diagnosis.fixes.empty()) return text.empty() ? std::string(wording_of(failure.kind).otherwise) : text;
  const Fix& first = diagnosis.fixes.front();
  append_item(
      text,
      cat(first.basis == Fix::Basis::kUsual ? "The smallest change to try: " : "The smallest change that starts it: ",
          lowercase(first.label.substr(0, 1)), first.label.substr(1), "."),
      " ");
  return text;
}

std::string_view describe_basis(Fix::Basis basis) {
  return basis == Fix::Basis::kLogged      ? "by the log's own figures"
         : basis == Fix::Basis::kPredicted ? "predicted to start"
                                           : "usually helps; not certain";
}

}  // namespace kvcalc
