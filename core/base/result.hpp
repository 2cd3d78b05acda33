// Failures are values: the module is built without exceptions.
#pragma once

#include <expected>
#include <string>
#include <utility>

#include "base/text.hpp"

namespace kvcalc {

struct Error {
  enum class Code {
    kRefused,
    kBadSetting,    // `subject` is the setting's name
    kUnknownModel,  // `subject` is an id that is no preset, and may be on the Hub
    kNeedsYaml,     // `subject` is YAML text: the host parses it, adds it to the request's "yaml" and asks again
  };

  std::string message;  // the cause and the way out, in whole sentences
  Code code = Code::kRefused;
  std::string subject = {};
};

template <typename T = void>
using Result = std::expected<T, Error>;

using Refusal = std::unexpected<Error>;

// A refusal whose message is the pieces, joined as by cat(). `setting` is empty unless one setting is at fault.
Refusal refusal_of(std::string_view setting, std::initializer_list<Piece> pieces);

template <typename... Pieces>
Refusal refuse_setting(std::string_view setting, const Pieces&... pieces) {
  return refusal_of(setting, {pieces...});
}

template <typename... Pieces>
Refusal refuse(const Pieces&... pieces) {
  return refusal_of("", {pieces...});
}

// For a reason that is part of an everyday answer, such as why a variant is left out.
inline Refusal decline(const char* reason) { return refuse(reason); }

}  // namespace kvcalc

// The value of a Result, or an early return of its error.
#define KVCALC_TRY(...)                                             \
  __extension__({                                                   \
    auto&& tried = (__VA_ARGS__);                                   \
    if (!tried) return ::kvcalc::Refusal(std::move(tried.error())); \
    *std::move(tried);                                              \
  })
