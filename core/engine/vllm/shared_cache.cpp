// DeepSeek-V4.1 under vLLM. A few layers hold the compressed cache that all read, and one block packs their pages.
// Every layer's window, and the compressors' running states, fill blocks of that size.
#include <algorithm>

#include "engine/vllm/paging.hpp"

namespace kvcalc::vllm {
namespace {

struct Records {
  Count window;
  Count latent;
  Count alignment;  // of a page
  Count stride;     // of a block
  Count block;      // tokens
};

// All read from the source (models/deepseek_v41).
constexpr Records kFp8Records{584, 584, 576, 1, 64};
constexpr Records kMxfp8Records{528, 528, 512, 8448, 128};  // on Blackwell
constexpr Records kNvfp4Records{528, 288, 512, 25'344, 128};
constexpr Count kIndexerRecord = 132;
constexpr Count kWindowBlock = 32;
constexpr Bytes kStatePage{32'768};

}  // namespace

Paging page_shared_cache(const Serving& serving, const Stage& stage, Count in_flight, Working* working) {
  const Records records = serving.footprint.key_format->name == "nvfp4" ? kNvfp4Records
                          : is_server_blackwell(serving.device())       ? kMxfp8Records
                                                                        : kFp8Records;
  const auto page_of = [&](Count record, Count entries) {
    return Bytes(round_up(record * entries, records.alignment));
  };
  const Count block = serving.options().block_size.value_or(records.block);
  Bytes shared = {};
  Count window;
  Count window_layers = serving.draft().own_layers;
  Count compressors;
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    const Count layers = stage.layers[index];
    for (const CachePart& part : serving.architecture().kinds[index].parts) {
      if (part.keeps == CachePart::Keeps::kWindow) {
        window = part.span.value;
        window_layers += layers;
        continue;
      }
      shared += page_of(part.is_attention() ? records.latent : kIndexerRecord, ceil_div(block, part.stride)) * layers;
      if (part.is_attention() && part.stride > 1) compressors += layers;
    }
  }

  const Bytes window_page = page_of(records.window, kWindowBlock);
  const Bytes widest = std::max({shared, window_page, kStatePage});
  const Bytes block_bytes(round_up(widest.count(), records.stride));
  const Count window_groups = ceil_div(window_layers, widest / window_page);
  const Count states = ceil_div(compressors, widest / kStatePage);
  const Held held = window_blocks(window, kWindowBlock, serving.context, in_flight);
  const Count whole = ceil_div(serving.context, block);
  const Count admitted = whole + states + held.admitted * window_groups;
  const Count fixed = states + held.decoding * window_groups;
  if (working != nullptr) {
    working->add(cat("A block packs the shared entries of ", block, " tokens; windows and compressors' states take ",
                     fixed, " more blocks a request"));
  }
  return {.block_bytes = block_bytes,
          .block_tokens = block,
          .groups = 1,
          .admitted = admitted,
          .printed = admitted,
          .decoding = whole + fixed,
          .batching = {
              .page_tokens = block, .fixed = block_bytes * fixed, .ramps = {{block_bytes.real() / block.real(), 0}}}};
}

}  // namespace kvcalc::vllm
