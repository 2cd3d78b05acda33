// The requests of one replay: those that one pool gets and can serve, with what the prefix cache spares each.
#pragma once

#include <cstddef>
#include <vector>

#include "traffic/serving.hpp"

namespace kvcalc::traffic {

class Load {
 public:
  // From the trace itself.
  Load(const Serving& serving, const LoadedTrace& loaded);
  // Drawn from the summary, to stand for this `share` of its requests. Of their sessions' history, `kept` is cached.
  Load(const Serving& serving, double count, double share, double kept);

  // Speeds the arrivals up or slows them to this mean rate.
  void set_rate(double rate);
  // Keeps every `stride`th request: one pool's, when they are dealt to the pools in turn.
  void deal(std::size_t stride);
  // Removes the requests that the server cannot hold.
  Admission admit(const Server& server);

  [[nodiscard]] Replay run(const Server& server, const StepSeconds& step_seconds) const;

  std::vector<Request> requests;

 private:
  void forget_prefixes();

  const PrefixTree* prefixes_ = nullptr;
  PrefixTree drawn_prefixes_;
};

}  // namespace kvcalc::traffic
