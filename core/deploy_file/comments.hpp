// "# kvcalc: replicas=2 weight-dtype=int4": what a file says to kvcalc alone, where no flag can.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "deploy_file/traced.hpp"
#include "scenario/settings.hpp"

namespace kvcalc::deploy_file {

struct Comment {
  Span line;
  Settings fields;  // settings, variables in capitals, model, and server if it is about only one

  [[nodiscard]] bool is_about(std::string_view server) const {
    return fields["server"].empty() || fields["server"] == server;
  }
};

std::vector<Comment> comments_in(std::string_view text);
std::string comment_text(const Settings& fields);  // without the sign that starts a comment
bool is_variable_name(std::string_view name);

}  // namespace kvcalc::deploy_file
