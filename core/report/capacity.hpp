// The wording and blocks that every answer about a deployment shares.
#pragma once

#include <string>
#include <vector>

#include "answer/remedies.hpp"
#include "answer/speed.hpp"
#include "report/blocks.hpp"
#include "report/scenario_words.hpp"

namespace kvcalc {

// The answer sentence, the memory bar and the engine's notes. `more` is added to the caption.
Report start_capacity_report(const Deployment& deployment, const Plan& plan, Count context,
                             const std::optional<Speed>& speed, std::string_view more = "");

void note_plan(Report& report, const Deployment& deployment, const Plan& plan);
Json working_block(Working working, const Plan& plan, const std::optional<Speed>& speed);

// "32,768 tokens", with any typical length and shared prefix.
std::string describe_length(const Scenario& scenario, const Plan& plan, Count context);

void note_estimated_memory(Report& report, const Device& device);
// Says who offers a cache format or eviction that loses information, and that only a measurement shows what it costs.
void note_levers(Report& report, const Scenario& scenario);

void add_remedies(Report& report, const std::vector<Remedy>& remedies, Units units);

// For a CSV's note column: past the context, assumed, both or empty.
std::string row_note(const Model& model, const Scenario& scenario, Count context);

}  // namespace kvcalc
