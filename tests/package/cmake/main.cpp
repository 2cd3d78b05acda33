#include <cstdio>

#include "kvcalc.hpp"

int main() {
  const auto model = kvcalc::read("Qwen/Qwen3-8B");
  if (!model) return 1;
  const auto grid = kvcalc::grid({*model});
  if (!grid) return 1;
  for (const auto& cell : grid->rows[0].cells) std::printf("%d ", static_cast<int>(cell.plan.requests.value()));
  std::printf("\n%s\n", kvcalc::respond(R"({"ask": "grid", "models": ["Qwen/Qwen3-8B"]})").c_str());
}
