#include "traffic/trace_builder.hpp"

#include <bit>
#include <span>

namespace kvcalc::traffic {
namespace {

constexpr std::uint32_t kLargestBlock = 1U << 16U;

// With or without an id for the last, partly filled block.
bool suits(std::uint32_t block_tokens, std::uint32_t input, std::size_t ids) {
  return ids == input / block_tokens || ids == (input + block_tokens - 1) / block_tokens;
}

Result<std::uint32_t> optional_count(const Record& record, Field field) {
  const Cell& cell = record[field];
  if (!cell.present || cell.text.empty() || cell.text == "null") return 0;
  return read_count(cell, record.commas_group);
}

}  // namespace

Result<> TraceBuilder::add(const Record& record) {
  if (trace_.requests.size() == kMostRequests) {
    return refuse("The trace has more than ", Count(kMostRequests), " requests, which is the limit. Use a part of it.");
  }
  const Cell& input = record[Field::kInput];
  if (!input.present || !record[Field::kOutput].present) {
    return refuse("It has no count of ", input.present ? "output" : "prompt",
                  " tokens. Each request needs a record of its own with both. ", kNamesHelp);
  }
  if (KVCALC_TRY(optional_count(record, Field::kRequests)) > 1) {
    return refuse_cell(record[Field::kRequests], "The row sums several requests; a trace needs a row for each.");
  }
  Request request;
  request.input = KVCALC_TRY(read_count(input, record.commas_group));
  request.output = KVCALC_TRY(read_count(record[Field::kOutput], record.commas_group));
  if (input.name.word == "inputtokens") {
    request.input += KVCALC_TRY(optional_count(record, Field::kCacheRead));
    request.input += KVCALC_TRY(optional_count(record, Field::kCacheWrite));
    if (request.input > kMaxRequestTokens) return refuse("Its prompt is over ", Count(kMaxRequestTokens), " tokens.");
  }
  request.arrival = KVCALC_TRY(arrivals_.add(record));
  if (record[Field::kHashIds].present) request.prompt = KVCALC_TRY(add_prompt(record, request.input));
  mooncake_names_ = input.name.word == "inputlength";
  trace_.requests.push_back(request);
  return {};
}

Result<NodeId> TraceBuilder::add_prompt(const Record& record, std::uint32_t input) {
  KVCALC_TRY(read_ids(record[Field::kHashIds], ids_));
  if (ids_.empty()) return kRoot;
  blocks_ += ids_.size();
  if (blocks_ > kMostBlocks || prefixes_.distinct_blocks() + ids_.size() > kMostDistinctBlocks) {
    return refuse("The trace has more than ", Count(kMostBlocks), " hash ids or ", Count(kMostDistinctBlocks),
                  " different ones, which is the limit. Use a part of it.");
  }

  if (const std::uint32_t stated = KVCALC_TRY(optional_count(record, Field::kBlockSize)); stated > 0) {
    if (stated > kLargestBlock || (stated_block_tokens_ != 0 && stated != stated_block_tokens_)) {
      return refuse_cell(record[Field::kBlockSize], "All rows need the same block size, of at most 65,536 tokens.");
    }
    stated_block_tokens_ = stated;
  }
  std::uint32_t fitting = 0;
  for (std::uint32_t size = 1; size <= kLargestBlock; size *= 2) {
    if ((fitting_block_tokens_ & size) != 0 && suits(size, input, ids_.size())) fitting |= size;
  }
  fitting_block_tokens_ = fitting;
  const auto too_many_for = [&](std::uint64_t size) { return (ids_.size() - 1) * size > input; };
  too_many_ids_for_mooncake_ |= too_many_for(kMooncakeBlockTokens);
  if (stated_block_tokens_ != 0 ? too_many_for(stated_block_tokens_) : fitting == 0 && too_many_ids_for_mooncake_) {
    return refuse("It has ", plural(count_of(ids_), "hash id"), " for ", plural(input, "prompt token"),
                  ", and no one block size suits all rows so far. Correct the row, or give each a block_size.");
  }
  return prefixes_.add(ids_);
}

// A spreadsheet's totals row needs no label, and reads like one more request.
bool TraceBuilder::ends_with_totals() const {
  const std::span requests(trace_.requests);
  std::uint64_t input = 0;
  std::uint64_t output = 0;
  for (const Request& request : requests.first(requests.size() - 1)) {
    input += request.input;
    output += request.output;
  }
  return requests.size() > 3 && input > 0 && input == requests.back().input && output == requests.back().output;
}

Result<Trace> TraceBuilder::finish() && {
  if (empty()) return refuse("The trace holds no requests. It needs a row for each, with prompt and output tokens.");
  if (ends_with_totals()) return refuse("The trace's last row is the sum of all the others. Remove that totals row.");
  trace_.prefixes = std::move(prefixes_).finish();
  if (stated_block_tokens_ != 0) {
    trace_.prefixes.block_tokens = stated_block_tokens_;
  } else if (fitting_block_tokens_ != 0 && (fitting_block_tokens_ & kMooncakeBlockTokens) == 0) {
    trace_.prefixes.block_tokens = 1U << static_cast<unsigned>(std::countr_zero(fitting_block_tokens_));
    trace_.notes.push_back(
        cat("By their number, each hash id stands for ", plural(trace_.prefixes.block_tokens, "token"), "."));
  } else if (fitting_block_tokens_ == 0) {
    trace_.notes.emplace_back(
        "Some prompts have fewer hash ids than blocks of 512 tokens; the rest of them never hits.");
  }
  KVCALC_TRY(arrivals_.finish(trace_, mooncake_names_));
  return std::move(trace_);
}

}  // namespace kvcalc::traffic
