#include <cmath>

#include "api/module.hpp"

namespace kvcalc {
namespace {

// JavaScript rounds integers past 2^53 without a word, and an overflowed Count is past it too.
bool is_exact(JsonView value) {
  bool exact = std::abs(value.number().value_or(0)) <= 0x1p53;
  for (const JsonView item : value.items()) exact = exact && is_exact(item);
  for (const JsonView::Member& member : value.members()) exact = exact && is_exact(member.value);
  return exact;
}

Result<Json> route(std::span<const Route> routes, const Parts& parts, std::string_view text, std::string_view bytes) {
  const Json body = KVCALC_TRY(Json::parse(text, kRequestLevels));
  const std::string_view ask = body["ask"].text();
  for (const auto& [name, handler] : routes) {
    if (name == ask) return handler({body, bytes, parts});
  }
  return refuse("The core has no answer called ", in_quotes(ask), ".");
}

}  // namespace

Result<Json> exact_or_refused(Result<Json> result) {
  if (!result || is_exact((*result)["data"])) return result;
  return refuse(
      "A size in this answer is past 9 PB, the most that is counted exactly. Shorten the context, or check the "
      "model's shape.");
}

std::string response_text(Result<Json> result) {
  result = exact_or_refused(std::move(result));
  if (result) return Json::object({{"result", std::move(*result)}}).dump();

  static constexpr const char* kCodes[] = {"refused", "bad_setting", "unknown_model", "needs_yaml"};
  const Error& error = result.error();
  Json fields = Json::object(
      {{"code", kCodes[static_cast<int>(error.code)]}, {"message", error.message}, {"subject", error.subject}});
  return Json::object({{"error", std::move(fields)}}).dump();
}

std::string respond_from(std::span<const Route> routes, const Parts& parts, std::string_view request,
                         std::string_view bytes) {
  return response_text(route(routes, parts, request, bytes));
}

}  // namespace kvcalc
