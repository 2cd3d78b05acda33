// Whether each server of a file starts and holds its users, and rests on nothing that was not read.
#include "answer/fit.hpp"
#include "api/handlers.hpp"
#include "report/scenario_words.hpp"

namespace kvcalc {
namespace {

// With these an engine takes a length past the model's own.
constexpr std::string_view kLengthOverrides = "allow_long_max_model_len allow_overwrite_longer_context rope";

struct Outcome {
  std::string_view status;  // "ok", "tight", "short", "fails" or "unread"
  std::string reason;
  std::optional<Count> requests = {};
};

Outcome judge(const Question& question, const Fit& fit, const GivenLaunch& read) {
  const Deployment& deployment = fit.deployment;
  const Count requests = fit.plan.requests;
  const std::string room = cat("room for ", plural(requests, "request"), " of ", plural(fit.context, "token"), ": ",
                               describe_scenario(deployment), ".");
  if (read.lacks_gpus)
    return {"fails", cat("its flags use more GPUs than it asks for: ", describe_scenario(deployment), "."), 0};
  const Reach reach = reach_of(deployment.model(), fit.context);
  const bool is_past_model = reach.is == Reach::Is::kNeedsScaling || reach.is == Reach::Is::kPastLongest;
  if (is_past_model && deployment.scenario.engine->splits_tensors &&
      !mentions(lowercase(read.file->text), kLengthOverrides)) {
    return {"fails",
            cat("a request of ", fit.context, " tokens is past the model's context of ",
                deployment.model().context.value, "."),
            0};
  }
  const std::string remedy = fit.remedies.empty() ? "" : cat(" ", fit.remedies.front().label, ".");
  if (fit.verdict == Verdict::kShort) return {requests == 0 ? "fails" : "short", room + remedy, requests};
  std::string unread(question.settings["unmodelled"]);
  for (const std::string& guess : fit.plan.guesses) append_item(unread, guess, " ");
  if (fit.verdict == Verdict::kUnknown) append_item(unread, "The weights cannot be counted.", " ");
  if (!unread.empty())
    return {"unread", cat(unread, unread.ends_with('.') ? "" : ".", " Without that, ", room), requests};
  std::string said = room;
  for (const std::string& guess : read.guesses) append_item(said, guess, " ");
  return {fit.verdict == Verdict::kTight ? "tight" : "ok", said, requests};
}

Result<Outcome> check_server(const Request& request, const Settings& given) {
  const JsonView models = request.body["models"];
  GivenLaunch read = KVCALC_TRY(read_given_launch(given, models, request.body["yaml"]));
  // The engine follows the flags.
  read.launch.settings.merge(read.overruled);
  const Question question = KVCALC_TRY(build_question(request.parts, read.launch, given, models, "fit"));
  const Result<Fit> fit = make_fit(question);
  return fit ? judge(question, *fit, read) : Outcome{"fails", fit.error().message};
}

Json row_of(std::string_view server, const Result<Outcome>& checked) {
  const Outcome outcome = checked.value_or(Outcome{"unread", checked ? "" : checked.error().message});
  return Json::object({{"server", server},
                       {"status", outcome.status},
                       {"passes", has_word("ok tight", outcome.status)},
                       {"reason", outcome.reason},
                       {"concurrent_requests", outcome.requests}});
}

}  // namespace

Result<Json> ask_check(const Request& request) {
  Settings given = KVCALC_TRY(read_settings(request.body["settings"]));
  if (!KVCALC_TRY(read_scenario(given)).device_named && given["memory"].empty()) {
    return refuse_setting("device", "A check needs the device that the servers run on. Set device, or memory.");
  }
  Json rows = Json::array();
  Result<OwnFile> file = read_own_file(request.bytes, given, request.body["yaml"]);
  if (!file && file.error().code == Error::Code::kNeedsYaml) return Refusal(file.error());
  if (!file) return std::move(rows.push(row_of("", Refusal(file.error()))));
  const bool is_of_one = !given["server"].empty();
  if (is_of_one) KVCALC_TRY(choose_server(*file, given["server"]));
  given.set("command", request.bytes);
  for (const deploy_file::Server& server : file->servers) {
    if (is_of_one && &server != &file->server()) continue;
    rows.push(row_of(server.name, check_server(request, Settings(given).set("server", server.name))));
  }
  return rows;
}

}  // namespace kvcalc
