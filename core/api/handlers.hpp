// One function for each thing that a host can ask.
#pragma once

#include <string>
#include <string_view>

#include "answer/question.hpp"
#include "api/module.hpp"
#include "base/json.hpp"
#include "engine/launch.hpp"

namespace kvcalc {

// Reads {"models": […], "settings": {…}}. A model is a preset's id, {preset, settings}, or {name, config, settings}
// with the config as text or a document.
Result<Question> read_question(const Request& request, std::string_view view);
// The given settings win over the launch's, and the models over the one that it names.
Result<Question> build_question(const Parts& parts, const Launch& launch, const Settings& given, JsonView models,
                                std::string_view view);
// The same two with all_parts(), which links them all.
Result<Question> read_question(JsonView body, std::string_view view);
Result<Question> build_question(const Launch& launch, const Settings& given, JsonView models, std::string_view view);

Result<Json> reduce_config(JsonView config);  // its model document
Result<Settings> read_settings(JsonView settings);
Settings settings_of(const Launch& launch);
void add_reading(const GivenLaunch& read, Question& question);  // its file, and what was said of it

Result<Json> ask_catalog(const Request& request);
Result<Json> ask_read_link(const Request& request);
Result<Json> ask_write_link(const Request& request);

Result<Json> ask_grid(const Request& request);
Result<Json> ask_inspect(const Request& request);
Result<Json> ask_models(const Request& request);
Result<Json> ask_fit(const Request& request);
Result<Json> ask_plan(const Request& request);
Result<Json> ask_log(const Request& request);
Result<Json> ask_check(const Request& request);
Result<Json> ask_blank_secrets(const Request& request);
Result<Json> ask_read_paste(const Request& request);
Result<Json> ask_read_config(const Request& request);
Result<Json> ask_write_model(const Request& request);
Result<Json> ask_preset(const Request& request);
Result<Json> ask_read_launch(const Request& request);
Result<Json> ask_add_quantisation(const Request& request);
Result<Json> ask_add_safetensors(const Request& request);
Result<Json> ask_gguf_size(const Request& request);
Result<Json> ask_read_gguf(const Request& request);
Result<Json> ask_workload(const Request& request);
Result<Json> ask_workload_presets(const Request& request);

}  // namespace kvcalc
