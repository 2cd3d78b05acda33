// The releases in which vLLM's rules changed. Numbers are its own pull requests. The rest were read from the
// released packages; where not every release was read, the first that was seen to have a rule stands for it.
#pragma once

#include <array>
#include <utility>

#include "engine/serving/versions.hpp"

namespace kvcalc::vllm::since {

inline constexpr Release kV1Engine{0, 8};

// Groups and blocks.
inline constexpr Release kGroupsPadToQuarter{0, 12};  // #29303
inline constexpr Release kNemotronStateType{0, 13};   // the config's own is honoured
inline constexpr Release kGroupsPadToHalf{0, 18};     // #36684
inline constexpr Release kNeedsBlockPerSequence{0, 20};
inline constexpr Release kTokensFromConcurrency{0, 20, 1};  // #41069
inline constexpr Release kTwoStepsInFlight{0, 26};          // #47728
inline constexpr Release kPackedBlocks{0, 27};              // a block is as large as its largest group needs
inline constexpr Release kLongLatentBlocks{0, 27};          // beside a state, in multiples of 128
inline constexpr Release kStatePrefixCaching{0, 28};        // #50991: on by default, in align mode
inline constexpr Release kNullBlockReserved{0, 30};         // the longest request must fit beside it
inline constexpr Release kMambaCheckpoint{0, 32};           // a third state while a prompt is read
inline constexpr Release kStateCheckpoint{0, 33};           // and likewise for the other kinds of state
inline constexpr Release kLongerBlocks{0, 34};              // #63231
inline constexpr Release kDraftWindowsApart{0, 35};         // they do not set the size of groups
inline constexpr Release kLaggingState{0, 36};

// The pool. The first three were dated from logs.
inline constexpr Release kKeepsExpertWorkspace{0, 14};
inline constexpr Release kLeanSampler{0, 17};  // #33538
inline constexpr Release kLargerLibraries{0, 18};
inline constexpr Release kWholeExpertSteps{0, 18};  // #34086
inline constexpr Release kChargesGraphs{0, 20};     // #38284, with a default utilization of 0.92
inline constexpr Release kVideoSizedSteps{0, 22};
inline constexpr Release kLargestBatch{0, 28};
inline constexpr Release kLargerBlackwellGraphs{0, 28};
inline constexpr Release kSecondRunner{0, 29};     // Model Runner V2 runs nearly every model
inline constexpr Release kExtensibleCache{0, 34};  // #56492
inline constexpr Release kHostsAllTables{0, 36};   // n-gram embeddings; DeepSeek's were there from the start
inline constexpr Release kPromptGraphs{0, 36};     // on Blackwell, apart from those that decode
inline constexpr Release kSmallerRocmMargin{0, 36};
inline constexpr Release kIgnoresCompilePeak{0, 36};

// Flags and their values.
inline constexpr Release kPoolFlag{0, 10, 2};
inline constexpr Release kGraphSizeFlag{0, 11, 1};
inline constexpr Release kTextOnlyFlag{0, 17};
inline constexpr Release kFloat16Cache{0, 19};
inline constexpr Release kPackedCacheTypes{0, 20};  // nvfp4, TurboQuant and the 8-bit types with a scale for each head
inline constexpr Release kDflash{0, 20};
inline constexpr Release kInt4Cache{0, 26};
inline constexpr Release kDspark{0, 26};
inline constexpr Release kBitsandbytesPlugin{0, 28};
inline constexpr Release kFp4Latent{0, 30};
inline constexpr Release kFp4SharedCache{0, 36};  // DeepSeek-V4.1's default on Blackwell
inline constexpr Release kGlmFp8Cache{0, 36};     // likewise
inline constexpr Release kQuantisedState{0, 36};

// The model types that it no longer loads (model_executor/models/registry.py).
inline constexpr auto kDropped = std::to_array<std::pair<Release, std::string_view>>({
    {{0, 10}, "phi3small"},
    {{0, 11}, "mllama phi4flash"},
    {{0, 24}, "baichuan bamba dots1 minimax minimax_m1 minimax_text_01 qwen xverse"},
    {{0, 26}, "fuyu persimmon"},
    {{0, 27}, "ouro plamo2"},
    {{0, 29}, "arctic chameleon mpt"},
    {{0, 35}, "dbrx falcon_mamba jamba mamba"},
});

}  // namespace kvcalc::vllm::since
