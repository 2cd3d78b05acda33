// DeepSeek-V4 under vLLM. One block packs a page of each size for as many layers as the commonest compressed kind
// has. Windows and the compressors' running states are groups of their own, which draw on the same blocks.
#include <algorithm>

#include "engine/vllm/paging.hpp"

namespace kvcalc::vllm {
namespace {

using Holds = CachePart::Holds;

// All read from the source.
constexpr Count kUsualBlock = 256;
constexpr Count kWindowBlock = 64;
constexpr Count kFineStride = 4;
constexpr Count kFineStateBlock = 4;
constexpr Count kCoarseStateBlock = 8;
constexpr Count kPageAlignment = 576;
constexpr Bytes kLatentEntry{584};   // 448 at fp8, 64 rotary at 16 bits, 8 of scales
constexpr Bytes kIndexerEntry{132};  // 128 at fp8, and a scale
constexpr Bytes kStatePage{32'832};  // a compressor's, at float32
constexpr Bytes kIndexerStatePage{8640};

// Layers that share a block table.
struct Bucket {
  Count layers;
  Bytes pages;  // of one layer, for one block
  Count block;
  Count window;
};

Bytes page_of(Bytes entry, Count entries) { return Bytes(round_up((entry * entries).count(), kPageAlignment)); }

// From the size of the packed group upwards, the group size that pads the fewest layers; the largest of equals.
Count least_padded(const std::vector<Bucket>& buckets, Count packed) {
  Count best = packed;
  Count least = checked::kOverflow;
  const Count largest = std::max(std::ranges::max(buckets, {}, &Bucket::layers).layers, packed);
  for (Count size = packed; size <= largest; size += 1) {
    Count padding = round_up(packed, size) - packed;
    for (const Bucket& bucket : buckets) padding += round_up(bucket.layers, size) - bucket.layers;
    if (padding > least) continue;
    least = padding;
    best = size;
  }
  return best;
}

}  // namespace

Paging page_compressed_layers(const Serving& serving, const Stage& stage, Count in_flight, Working* working) {
  const Count block = serving.options().block_size.value_or(kUsualBlock);
  const Bytes widest_page = page_of(kLatentEntry, kWindowBlock);
  const bool is_packed = serving.follows(since::kPackedBlocks);
  std::vector<Bucket> buckets{{serving.is_last(stage) ? serving.draft().own_layers : 0, widest_page, kWindowBlock}};
  Bytes one_of_each;
  Bytes compressed;  // the pages of every layer, for one block
  Count commonest = 1;
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    const Count layers = stage.layers[index];
    Bytes state;
    Count stride;
    for (const CachePart& part : serving.architecture().kinds[index].parts) {
      if (part.stride == 1) {
        buckets.front().layers += layers;
        buckets.front().window = part.span.value;
        continue;
      }
      const bool is_indexer = part.holds == Holds::kIndexer;
      const Bytes page = page_of(is_indexer ? kIndexerEntry : kLatentEntry, ceil_div(block, part.stride));
      one_of_each += page;
      compressed += page * layers;
      state += is_indexer ? kIndexerStatePage : is_packed ? kStatePage : widest_page;
      stride = part.stride;
    }
    if (stride == 0 || layers == 0) continue;
    commonest = std::max(commonest, layers);
    // The finer compressor looks back over two strides.
    buckets.push_back(stride == kFineStride ? Bucket{layers, state, kFineStateBlock, stride * 2}
                                            : Bucket{layers, state, kCoarseStateBlock, stride});
  }

  const Count size = least_padded(buckets, commonest);
  const Count whole = ceil_div(serving.context, block);
  const Bytes whole_group = is_packed ? std::max(compressed, widest_page) : std::max(one_of_each, widest_page) * size;
  Paging paging{.block_bytes = whole_group, .block_tokens = block, .groups = 1};
  paging.admitted = paging.decoding = whole;
  Bytes charged;
  for (const Bucket& bucket : buckets) {
    const Count groups = ceil_div(bucket.layers, size);
    const Held held = window_blocks(bucket.window, bucket.block, serving.context, in_flight);
    paging.admitted += held.admitted * groups;
    paging.decoding += held.decoding * groups;
    if (is_packed && groups > 0)
      paging.block_bytes = std::max(paging.block_bytes, bucket.pages * ceil_div(bucket.layers, groups));
    charged += bucket.pages * bucket.layers * held.admitted;
  }
  // At first the printed concurrency counted the small groups by their bytes, not by the whole blocks that they take.
  paging.printed =
      is_packed ? paging.admitted : whole + ceil_div(charged.count(), std::max(compressed, widest_page).count());
  paging.batching = {.page_tokens = block,
                     .fixed = paging.block_bytes * (paging.decoding - whole),
                     .ramps = {{paging.block_bytes.real() / block.real(), 0}}};
  if (working != nullptr) {
    working->add(cat("A block packs the compressed entries of ", block, " tokens for ", size,
                     " layers of each kind; windows and compressors' states take ", paging.decoding - whole,
                     " more blocks a request"));
  }
  return paging;
}

}  // namespace kvcalc::vllm
