#include "base/result.hpp"

namespace kvcalc {

Refusal refusal_of(std::string_view setting, std::initializer_list<Piece> pieces) {
  const Error::Code code = setting.empty() ? Error::Code::kRefused : Error::Code::kBadSetting;
  return Refusal(Error{join_pieces(pieces), code, std::string(setting)});
}

}  // namespace kvcalc
