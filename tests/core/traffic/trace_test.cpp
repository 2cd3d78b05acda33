#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "traffic/mix.hpp"
#include "traffic/summary.hpp"
#include "traffic/trace_reader.hpp"

using namespace kvcalc;
using namespace kvcalc::traffic;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

namespace {

Result<Trace> read(std::string_view text, std::size_t piece = 1 << 20) {
  TraceReader reader;
  for (std::size_t at = 0; at < text.size(); at += piece) KVCALC_TRY(reader.feed(text.substr(at, piece)));
  return std::move(reader).finish();
}

// "input+output@seconds …", or the refusal. It has to be the same however the file is cut into pieces.
std::string described(std::string_view text) {
  const auto describe = [](const Result<Trace>& trace) {
    if (!trace) return trace.error().message;
    std::string list;
    for (const Request& request : trace->requests) {
      const std::string time = trace->timing == Timing::kSeconds ? cat("@", decimal(request.arrival, 1)) : "";
      append_item(list, cat(digits(request.input), "+", digits(request.output), time), " ");
    }
    return list;
  };
  std::string whole = describe(read(text));
  for (const std::size_t piece : {1, 2, 7}) CHECK(describe(read(text, piece)) == whole);
  return whole;
}

std::string with_times(std::string_view first, std::string_view second) {
  return described(cat("timestamp;input_tokens;output_tokens\n", first, ";1;1\n", second, ";2;2\n"));
}

}  // namespace

TEST_CASE("a trace reads the same however it was saved") {
  for (const char* text : {
           "TIMESTAMP,ContextTokens,GeneratedTokens\r\n2024-01-31 23:59:59.5,1200,30\r\n2024-02-01 00:00:02,7,0\r\n",
           "\xEF\xBB\xBFsep=;\rMy report;;\r;;\rOutput Tokens ;Time (s);Prompt tokens\r30;0,5;1\u00A0200\r;;\r0;3;7",
           "```csv\nnote,arrival_ms,usage.prompt_tokens,usage.completion_tokens\n\"a,\n\"\"b\"\"\",0,\"1,200\",30.0\n"
           "  \n, 2500, 7.0E+00, 0\n```\n",
           "id\ttimestamp\tinput_length\toutput_length\n\t2500\t7\t0\nid\ttimestamp\tinput_length\toutput_length\n"
           "\t0\t1200\t30\n",
           "# prompt,ts_s,input_tokens,output_tokens\n// Sum up,0,1200,30\nSum up,2.5,7,0\n",
           R"({"timestamp": 0, "input_length": 1200, "output_length": 30, "hash_ids": [0, 1, 2]}
              {"hash_ids": ["0"], "output_length": "0", "input_length": 7.0, "timestamp": 2500,})",
           R"(// export
              [{"created": 1700000000, "choices": [{"prompt_tokens": 5, "text": "}\""}],
                "usage": {"prompt_tokens": 1200, "completion_tokens": 30, "details": {"input_tokens": 9}}},
               {"created": 1700000002.5, "usage": {"prompt_tokens": 7, "completion_tokens": 0}}])",
           R"({"ts":1700000000000,"usage":{"input_tokens":200,"cache_read_input_tokens":1000,"output_tokens":30}}
              {"ts":1700000002500,"usage":{"input_tokens":7,"cache_read_input_tokens":null,"output_tokens":0}})",
           "date,time,prompt_tokens,completion_tokens\n2024-01-30,23:59:59,1200,30\n2024-01-31,00:00:01.5,7,0\n",
           "Time;Day;input_tokens;output_tokens\n11:59:59 PM;30.01.2024 00:00;1200;30\n12:00:01,5 AM;31.01.2024 "
           "00:00;7;0",
           "start_date,start_time,input_tokens,output_tokens\n2024-01-30,23:59:59,1200,30\n2024-01-31,0:00:01.5,7,0",
           "day,time,input_tokens,output_tokens\nMon,10:00:00,1200,30\nMon,10:00:02.5,7,0",
           "date,time,input_tokens,output_tokens\n2023-11-14,1700000000,1200,30\n2023-11-14,1700000002.5,7,0",
           "date,time,input_tokens,output_tokens\n2023-11-14 10:00:00,0.9,1200,30\n2023-11-14 10:00:02.5,0.4,7,0",
           R"({"date": "2024-01-30", "time": "23:59:59", "input_tokens": 1200, "output_tokens": 30}
              {"time": "00:00:01.5", "date": "2024-01-31", "input_tokens": 7, "output_tokens": 0})",
           "## Log\n\n| ts_s | note | **input_tokens** | output_tokens |\n|--:|:-|---|---|\n| 0 | a \\| b | 1200 | 30 "
           "|\n"
           "| 2.5 | | 7 | 0 |\n",
           " ts_s | input_tokens | output_tokens \n------+----+----\n    0 | 1200 |  30\n  2.5 |    7 |   0\n(2 "
           "rows)\n\n",
           "+--+--+\n| ts_s | input_tokens | output_tokens |\n+--+--+\n| 0 | 1200 | 30 |\n| 2.5 | 7 | 0 |\n+--+--+\n"
           "2 rows in set (0.00 sec)\n",
           R"({"sum": {"input_tokens": 1207, "output_tokens": 30}, "tags": [{"a": 1}], "result": {"rows": [
                 {"ts_s": 0, "input_tokens": 1200, "output_tokens": 30},
                 {"ts_s": 2.5, "usage": {"input_tokens": 7, "output_tokens": 0}}], "more": false}, "total": 1234})",
           R"({"ts_s": 0, "usage": {"parts": [{"input_tokens": 9, "output_tokens": 9}], "input_tokens": 1200,
               "output_tokens": 30}} {"ts_s": 2.5, "usage": {"input_tokens": 7, "output_tokens": 0}})",
           R"({"data": [{"ts_s": 0, "input_tokens": 1200, "output_tokens": 30}], "page": 1}
              {"data": [{"ts_s": 2.5, "input_tokens": 7, "output_tokens": 0}], "page": 2} {"data": [], "page": 3})",
           R"({"date": "20240130-101500", "input_lens": [1200, 7], "ttfts": [0.1, 0.2], "output_lens": [30, 0],
               "timestamps": [1700000000000, 1700000002500], "hash_ids": [[0, 1, 2], [0]]})",
       }) {
    CAPTURE(text);
    CHECK(described(text) == "1200+30@0.0 7+0@2.5");
  }
}

TEST_CASE("times are read in the forms that leave no doubt") {
  const std::pair<const char*, const char*> a_minute_apart[] = {
      {"31/01/2024 23:59:30", "01/02/2024 00:00:30"},
      {"1/31/24 11:59:30 PM", "2/1/24 12:00:30 AM"},
      {"01.02.2024 23:59:30", "02.02.2024 00:00:30"},
      {"29 Feb 2024 23:59:30", "March 1, 2024 00:00:30"},
      {"2024/03/31T01:59:30+01:00", "2024-03-31T03:00:30+0200"},
      {"2024-03-31T00:59:30Z", "2024-03-30 20:00:30-05"},
      {"1/2/2024 10:00:01", "1/2/2024 10:01:01"},
      {"9:59:30", "10:00:30"},
      {"1700000000000000000", "1700000060000000000"},
  };
  for (const auto& [first, second] : a_minute_apart) CHECK(with_times(first, second) == "1+1@0.0 2+2@60.0");

  CHECK(with_times("2024-01-31 10:00", "2024-01-31 10:00;3;3\n2024-01-31 10:01") == "1+1@0.0 3+3@30.0 2+2@60.0");
  CHECK(with_times("0", "60") == "1+1 2+2");
  CHECK(with_times("23:59:30", "00:00:30") == "1+1 2+2");
  CHECK_THAT(with_times("1/2/2024 23:59", "2/2/2024 00:00"), ContainsSubstring("day or the month"));
  CHECK_THAT(with_times("45321 23:59:57", "45322 00:00:01"), ContainsSubstring("date is a number"));
  CHECK_THAT(with_times("17:04.0", "17:04.1"), ContainsSubstring("dropped its date"));
  CHECK_THAT(with_times("1.70016E+12", "1.70016E+12"), ContainsSubstring("rounded"));
  CHECK_THAT(with_times("1700000000", "0"), ContainsSubstring("ten years"));
  CHECK_THAT(with_times("2023-02-28", "2023-02-29"), ContainsSubstring("no such date"));
}

TEST_CASE("a bad row is refused with its line and the cause") {
  const std::string csv = "input_tokens,output_tokens,note\r\n5,6,\"two\nlines\"\r\n\r\n";
  const std::string json = "{\"input_length\": 600,\n\"output_length\": 6, \"hash_ids\": [1, 2]}\n\n\n";
  const std::pair<std::string, const char*> cases[] = {
      {csv + "-5,6,", "whole number"},
      {csv + "n/a,6,", "n/a"},
      {csv + "5,,", "empty"},
      {csv + "5.5,6,", "whole number"},
      {csv + "4.808,6,", "thousands"},
      {csv + "4,808,6,", "4 values for 3 columns"},
      {csv + "5,6", "2 values for 3 columns"},
      {csv + "9e9,6,", "limit"},
      {csv + "Total,6,", "no request"},
      {csv + "5,6,\"open\n7,8,\"x\"\n", "quote"},
      {json + R"({"input_length": 5, "output_len)", "ends in the middle"},
      {json + "{\"input_length\": 5, \"hash_ids\": [1,\n" + json, "not a whole JSON object"},
      {json + R"({"input_length": null, "output_length": 1})", "whole number"},
      {json + R"({"data": [{"input_length": 5, "output_length": 1}]})", "no count of prompt tokens"},
      {json + R"({"input_lens": [5, 6], "output_lens": [1]})", "only 1 item"},
      {json + R"({"input_lens": [5, -6], "output_lens": [1, 1]})", "item 2"},
      {json + R"({"input_tokens": 5, "prompt_tokens": 6, "output_tokens": 1})", "another value"},
      {json + R"({"input_tokens": 5, "output_tokens": 1, "num_model_requests": 40})", "several requests"},
      {json + R"({"input_length": 5, "output_length": 1, "hash_ids": [1, 2, 3]})", "block size"},
      {json + R"({"input_length": 5, "output_length": 1, "hash_ids": [null]})", "list of ids"},
      {json + "{\"a\":" + std::string(100, '[') + std::string(100, ']') + "}", "not a whole JSON object"},
  };
  for (const auto& [text, cause] : cases) {
    CHECK_THAT(described(text), ContainsSubstring("Line 5 ") && ContainsSubstring(cause));
  }
}

TEST_CASE("a file that is no trace says what it is") {
  CHECK_THAT(described(""), ContainsSubstring("no requests"));
  CHECK_THAT(described("input_tokens,output_tokens\n"), ContainsSubstring("no requests"));
  CHECK_THAT(described("Report\ninput_tokens,latency\n1,2\n"), ContainsSubstring("no column for output"));
  CHECK_THAT(described("input_tokens,output_tokens\n1,2\n3,4\n5,6\n9,12"), ContainsSubstring("totals row"));
  CHECK_THAT(described("[{\"input_tokens\":1,\"output_tokens\":1},"), ContainsSubstring("cut short"));
  const std::string list = R"([{"input_tokens":1,"output_tokens":1}])";
  CHECK_THAT(described("{\"data\":" + list), ContainsSubstring("cut short"));
  CHECK_THAT(described("{\"a\":" + list + ",\"b\":" + list + "}"), ContainsSubstring("second list"));
  CHECK_THAT(described("|id|input_tokens|output_tokens|\n|-|-|-|\n|a|1|2|\n|Total|1|2|"),
             ContainsSubstring("no request"));
  CHECK_THAT(described("\x1F\x8B\x08 …"), ContainsSubstring("gzip"));
  CHECK_THAT(described(std::string("\xFF\xFEi\0n\0", 6)), ContainsSubstring("UTF-8"));
  CHECK_THAT(read("{\"a\":\"" + std::string(kLongestRecord + 1, 'x')).error().message, ContainsSubstring("16 MB"));
}

TEST_CASE("the size of a block follows from the number of ids") {
  const auto block_tokens = [](std::string_view fields) {
    return read(cat("{\"input_length\": 40, \"output_length\": 1, ", fields, "}"))->prefixes.block_tokens;
  };
  CHECK(block_tokens(R"("hash_ids": [7])") == 512);
  CHECK(block_tokens(R"("hash_ids": [7, 8, 9])") == 16);
  CHECK(block_tokens(R"("hash_ids": [7, 8], "block_size": 20)") == 20);
}

TEST_CASE("a summary has the trace's totals, and survives as text") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::string text = "timestamp_s,input_tokens,output_tokens,hash_ids\n";
  double resident = 0;
  std::int64_t outputs = 0;
  for (int row = 0; row <= 500; ++row) {
    const auto input = static_cast<int>(513 + (random() % 512));
    const auto output = static_cast<int>(random() % 100);
    for (int step = 1; step <= output; ++step) resident += input + step;
    outputs += output;
    text += cat(digits(row), ",", digits(input), ",", digits(output), ",0 ", digits(1 + row), "\n");
  }
  const Summary summary = load(*read(text)).summary;
  const std::string saved = summary_text(summary);
  for (const Summary& each : {summary, *read_summary(saved)}) {
    CHECK(each.requests == 501);
    CHECK(each.output_tokens == outputs);
    CHECK(each.seconds == 500);
    CHECK(each.shared_prefix == 512);
    CHECK_THAT(each.mean_resident_tokens, WithinAbs(resident / static_cast<double>(outputs), 0.01));
    CHECK_THAT(each.hit_rate(each.lru, 1e4), WithinAbs(500 * 512 / each.input_tokens.real(), 1e-4));
  }
  CHECK(summary_text(*read_summary(saved)) == saved);
  for (std::size_t length = 0; length < saved.size(); ++length) CHECK_FALSE(read_summary(saved.substr(0, length)));

  const Summary drawn = load(draw_trace(summary, 5000)).summary;
  CHECK(drawn.requests == 5000);
  CHECK_THAT(drawn.mean_resident_tokens, WithinRel(summary.mean_resident_tokens, 0.01));
}

TEST_CASE("a typed mix has the lengths that were typed") {
  const auto mean = [](std::string_view text) {
    const Summary mix = summarise_mix(*read_lengths("prompt", text), *read_lengths("output", "1"), 0);
    return mix.input_tokens.real() / mix.requests.real();
  };
  CHECK(mean("2k") == 2048);
  CHECK(mean("1,000") == 1000);
  CHECK(mean("1000 - 3,000") == 2000);
  CHECK(mean("1000:75%,200-600:25%") == 850);
  for (const char* text : {"", "0", "abc", "5-2", "1k,2k", "1k:50%", "-5", "2000M"}) {
    CAPTURE(text);
    CHECK_FALSE(read_lengths("prompt", text));
  }
}
