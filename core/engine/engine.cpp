#include "engine/engine.hpp"

namespace kvcalc {

Result<> check_offered(const Engine& engine, std::string_view setting, const CacheFormat& format) {
  if (engine.offers(format)) return {};
  std::string offered;
  for (const std::string_view name : split(engine.cache_formats, ' ')) append_item(offered, name);
  return refuse_setting(setting, engine.name, " has no ", format.name, " cache. It offers ", offered, ".");
}

}  // namespace kvcalc
