// The releases in which SGLang's rules changed, read from its published packages.
#pragma once

#include "engine/serving/versions.hpp"

namespace kvcalc::sglang::since {

inline constexpr Release kOldest{0, 4};
inline constexpr Release kReserveFormula{0, 5, 3};
inline constexpr Release kPrefillGraphs{0, 5, 10};
inline constexpr Release kDflash{0, 5, 11};
inline constexpr Release kLargeAmdBuffers{0, 5, 11};  // inferred from the dates of logs
inline constexpr Release kCompressedAttention{0, 5, 12};
inline constexpr Release kDraftInBudget{0, 5, 14};  // before, it loads after the pool is sized
inline constexpr Release kStateBuffers{0, 5, 14};
inline constexpr Release kWindowsByRequest{0, 5, 14};
inline constexpr Release kGraphFlagsByPhase{0, 5, 14};
inline constexpr Release kCoarseStateByRequest{0, 5, 15};
inline constexpr Release kContextParallel{0, 5, 15};
inline constexpr Release kBlockScaledCaches{0, 5, 16};
inline constexpr Release kDspark{0, 5, 16};
inline constexpr Release kSpareStateSlot{0, 5, 17};
inline constexpr Release kSharedIndexers{0, 5, 18};
inline constexpr Release kMediaReserve{0, 5, 18};
inline constexpr Release kLanguageModelOnly{0, 5, 18};
inline constexpr Release kLargerSmallCardBatch{0, 5, 20};
inline constexpr Release kGraphsWithinRequests{0, 5, 20};
inline constexpr Release kHostNgramTables{0, 5, 20};
inline constexpr Release kMediaOverIpc{0, 5, 20};
inline constexpr Release kAttentionDpSize{0, 5, 21};
inline constexpr Release kPaddedCompressedPages{0, 5, 21};
inline constexpr Release kOne{1, 0};  // many at once: each use says which

}  // namespace kvcalc::sglang::since
