// Concurrent requests and their speed, under full load and at the arrival rate.
#include <cmath>

#include "report/speed.hpp"
#include "report/workload.hpp"

namespace kvcalc {
namespace {

std::string size_of(const Workload& workload, double bytes) {
  return format_size(Bytes(checked::truncate(bytes)), workload.deployment.scenario.view.units);
}

std::string unused(double waste) {
  return cat(decimal(waste * 100, waste < 0.1 || waste > 0.99 ? 1 : 0), "% of that memory stays empty");
}

Json held_block(const Workload& workload) {
  const traffic::FullLoad& full = *workload.full;
  const Waste& waste = workload.waste;
  Bars bars("held", "Concurrency: requests that fit at once");
  const auto row = [&](std::string_view label, Count count, std::string_view tone, std::string_view detail) {
    bars.row(label, cat(count), detail).segment(tone, count.real());
  };
  row("Typically", full.typical, "cache",
      full.at_engine_limit ? "the engine's limit on running requests; memory would hold more"
      : workload.server.reserves_output
          ? cat("each reserves KV cache for its whole output; ", unused(waste.final_length))
          : "each takes KV cache as it grows");
  row("At worst", full.worst, "cache", "when long requests came together");
  row("All at full length", workload.plan.requests, "weights",
      cat("if each reserved ", workload.full_length, " tokens; ", unused(waste.full_length)));
  return std::move(bars).finish();
}

void add_full_rate(Table& table, const Workload& workload) {
  const speed::Range& next_token = workload.full_speed->next_token;
  table.pair("Most it can serve", cat(about(workload.full->rate), " requests/s"),
             cat(about(workload.full_rate_at(next_token.high)), " to ", about(workload.full_rate_at(next_token.low))));
}

void add_user_speed(Table& table, const speed::Estimate& estimate) {
  table.pair("Speed for each user", tokens_per_second_text(estimate), tokens_per_second_range(estimate));
}

std::string_view keeps_up_words(Coping coping) {
  switch (coping) {
    case Coping::kKeepsUp:
      return "Yes";
    case Coping::kNearLimit:
      return "Probably: it is near its limit";
    case Coping::kWaitsForMemory:
      return "Yes, with waits for memory";
    case Coping::kStaysFull:
      return "No: its memory fills, and pre-emptions then slow it down";
    case Coping::kOverloaded:
      break;
  }
  return "No: the queue keeps growing";
}

void add_cache_needed(Table& table, const Workload& workload) {
  const std::optional<Bytes>& needed = workload.at_rate->needed;
  if (!needed) {
    table.pair("KV cache needed", "More would not help",
               workload.full->at_engine_limit ? "the engine's limit on running requests binds"
                                              : "the devices are too slow for this rate");
    return;
  }
  table.pair("KV cache needed", size_of(workload, needed->real()),
             cat("at the busiest moment; ",
                 workload.deployment.scenario.layout.devices() > 1 ? "each device has " : "there is ",
                 size_of(workload, static_cast<double>(workload.server.pool_bytes))));
}

Json rate_block(const Workload& workload) {
  const AtRate& at_rate = *workload.at_rate;
  const traffic::RateLoad& load = at_rate.load;
  Table table("rate", cat("At ", rounded(workload.rate), workload.rate == 1 ? " request" : " requests", " a second"));
  table.row().cell("Keeps up");
  Json& keeps_up = table.cell(keeps_up_words(at_rate.coping));
  if (at_rate.coping == Coping::kKeepsUp) keeps_up.set("mark", "fits");
  if (workload.is_overloaded()) keeps_up.set("mark", "short");
  add_full_rate(table, workload);
  if (at_rate.coping == Coping::kStaysFull) {
    table.pair("Once its memory is full", cat(about(workload.full->recovery_rate), " requests/s"),
               "a limit on running requests keeps it from filling");
  }
  add_user_speed(table, at_rate.speed);
  if (!workload.is_overloaded()) {
    table.pair("Time to first token (TTFT)", first_token_text(at_rate.speed),
               cat(first_token_range(at_rate.speed), "; the median, with time in the queue"));
    table.pair("TTFT of the slowest 1%", cat("over ", about_seconds(load.first_token_p99)));
  }
  table.pair("Requests running", load.running < 1 ? about(load.running) : cat(scaled(1, load.running)),
             cat("on average; ", load.peak, " at the busiest moment"));
  add_cache_needed(table, workload);
  if (load.preempted_share > 0) {
    table.pair("Pre-emptions", cat(about(load.preempted_share * 100), " in 100 requests"),
               "stopped for lack of memory, and computed again");
  }
  return std::move(table).finish(speed_basis(*workload.pace, at_rate.speed));
}

Json full_load_block(const Workload& workload) {
  Table table("rate", "Under full load");
  add_full_rate(table, workload);
  add_user_speed(table, *workload.full_speed);
  return std::move(table).finish(
      cat(speed_basis(*workload.pace, *workload.full_speed),
          " Set a rate to see the time to first token (TTFT) and the KV cache that it needs."));
}

// What the estimate of speed lacks, and a way to supply it.
void ask_for_speed(Report& report, const Workload& workload) {
  const Device& device = workload.deployment.scenario.device;
  if (device.id.empty() && device.bandwidth == 0) {
    Json actions = Json::array();
    for (const char* id : {"h100-sxm", "a100-80", "l40s"}) {
      const Device* offered = find_device(id);
      if (offered != nullptr) actions.push(action(offered->name, "", Settings().set("device", id).set("memory", "")));
    }
    report.add(actions_block("device", "Choose a device to see speed, queueing and cost", std::move(actions)));
  } else {
    report.note("info", cat("Speed, queueing and cost are left out: ",
                            workload.deployment.model().weights.tensors.empty()
                                ? "the model's arithmetic cannot be counted."
                                : "the device's speed is not known. Set bandwidth and tflops."));
  }
}

Json working_block(const Workload& workload) {
  const traffic::Server& server = workload.server;
  const traffic::MeanBytes& mean = workload.mean_bytes;
  Working working = workload.working;
  working.add(cat("Averaged over its output, a running request takes ", size_of(workload, mean.used),
                  " on a device, or ", size_of(workload, mean.paged), " in pages of ",
                  plural(server.page_tokens, "token"), "; ", unused(workload.waste.paging)));
  working.add(cat("Reserving each request's final length would take ", size_of(workload, mean.reserved), "; ",
                  unused(workload.waste.final_length)));
  working.add(cat("Replayed through ", size_of(workload, static_cast<double>(server.pool_bytes)),
                  " of KV cache with a queue that never empties",
                  workload.shares_prefixes() ? " and shared prefixes held once" : "", ": ", workload.full->typical,
                  " run in the median step, with ", rounded(workload.full->preempted_share * 100),
                  " pre-emptions in 100 requests"));
  return steps_block(working);
}

}  // namespace

void add_serving_blocks(Report& report, const Workload& workload) {
  if (workload.serves_any()) {
    report.add(held_block(workload));
    if (workload.pace) {
      report.add(workload.at_rate ? rate_block(workload) : full_load_block(workload));
    } else {
      ask_for_speed(report, workload);
    }
  } else if (workload.full && workload.plan.pool < Bytes()) {
    report.note(
        "warning",
        cat("Each device is ", size_of(workload, -workload.plan.pool.real()),
            " short before any cache. Add devices or quantise the weights; a plan lists the set-ups that work."));
  }
}

void add_working(Report& report, const Workload& workload) {
  if (workload.full) report.add_folded(working_block(workload));
}

}  // namespace kvcalc
