// The deployment that a written launch must read back to.
#pragma once

#include "answer/question.hpp"
#include "deploy_file/own_file.hpp"
#include "deploy_file/write/written.hpp"

namespace kvcalc::deploy_file {

struct Wanted {
  const Question& question;
  Settings settings;
  Scenario scenario;

  [[nodiscard]] const Model& model() const { return question.models.front(); }
  [[nodiscard]] Count devices_of_copy() const { return scenario.layout.devices() / scenario.layout.replicas; }

  // The engine's own command for these settings.
  [[nodiscard]] Result<std::string> command(const Settings& under) const;

  // What a server says, with the settings that no launch can say: the device, the users.
  [[nodiscard]] Result<Settings> read_back(const Server& server, std::string_view comments = "") const;

  // The fewest settings that must be added to `read` for it to give the same answer.
  [[nodiscard]] Settings unsaid(const Settings& read) const;
};

Result<WrittenLaunch> mend_file(const Wanted& wanted, const OwnFile& file);
Result<WrittenLaunch> write_container(const Wanted& wanted, std::string_view form);

// The sentences of a written command's comments.
std::vector<std::string> remarks_in(std::string_view command);

}  // namespace kvcalc::deploy_file
