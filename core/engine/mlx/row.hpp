#pragma once

#include "engine/engine.hpp"

namespace kvcalc::mlx {

std::vector<const Setting*> settings();
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved);
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
std::vector<Proposal> propose(const Deployment& deployment, Count context);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "mlx",
    .name = "mlx-lm",
    .spellings = "mlx-lm mlx_lm",
    .newest_version = "0.32.2",
    .vendors = "apple",
    .cache_formats = "bf16 fp16 mlx8 mlx6 mlx5 mlx4 mlx3 mlx2",
    .small_cache = "mlx8",
    .small_weights = "mlx8 mlx6 mlx4 mlx3",
    .weight_ladder = "mlx8 mlx6 mlx5 mlx4 mlx3",
    .speed_terms = "local mlx",
    .splits_tensors = false,
    .settings = settings,
    .resolve = resolve,
    .plan = plan,
    .propose = propose,
    .dialect = &kDialect,
    .write_launch = write_launch,
};

}  // namespace kvcalc::mlx
