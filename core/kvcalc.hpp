// The core's entry points: typed answers for C++, and the same as JSON text for the page, the command and Python.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "answer/fit.hpp"
#include "answer/grid.hpp"
#include "answer/planning.hpp"

namespace kvcalc {

// A model that read() took. It keeps its source, since settings such as hf-overrides change how it is read.
class KnownModel {
 public:
  KnownModel(Model model, std::shared_ptr<const Json> entry) : model_(std::move(model)), entry_(std::move(entry)) {}

  const Model& operator*() const { return model_; }
  const Model* operator->() const { return &model_; }
  [[nodiscard]] JsonView entry() const { return *entry_; }

 private:
  Model model_;
  std::shared_ptr<const Json> entry_;
};

// A Grid, Fit or Planning, with what must be shown beside its numbers.
template <typename Figures>
struct Answer : Figures {
  std::string headline;
  std::vector<std::string> assumptions;  // the numbers are exact only if there are none
  std::vector<std::string> warnings;
  std::shared_ptr<const Question> question;  // owns the models that the figures point to
};

// `source` is a preset's id, the text of a config.json, or the start of a GGUF file.
Result<KnownModel> read(std::string_view source, std::string_view name = {});

Result<Answer<Grid>> grid(const std::vector<KnownModel>& models, const Settings& settings = {});
Result<Answer<Fit>> fit(const KnownModel& model, const Settings& settings = {});
Result<Answer<Planning>> plan(const KnownModel& model, const Settings& settings = {});

// Answers a JSON request, {"ask": "grid", "models": […], "settings": {…}}, with {"result": …} or
// {"error": {"code", "message", "subject"}}. `bytes` is the file that the request is about, if there is one.
std::string respond(std::string_view request, std::string_view bytes = {});

}  // namespace kvcalc
