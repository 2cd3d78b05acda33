#include <catch2/catch_test_macros.hpp>

#include "base/json.hpp"
#include "base/units.hpp"
#include "report/csv.hpp"

using namespace kvcalc;

TEST_CASE("an overflow survives all later arithmetic") {
  const Count huge = Count(1LL << 40) * Count(1LL << 40);
  CHECK(huge.overflowed());
  CHECK((huge / 1'000'000).overflowed());
  CHECK((huge - huge).overflowed());
  CHECK((huge * 0).overflowed());
  CHECK(scaled(huge, 0.001).overflowed());
  CHECK((Count(1) / 0).overflowed());
  CHECK((Count(1LL << 31) * Count(1LL << 31)).value() == 1LL << 62);
}

TEST_CASE("quantities are read as people type them") {
  CHECK(parse_tokens("32k") == Count(32'768));
  CHECK(parse_tokens(" 1M ") == Count(1'048'576));
  CHECK(parse_tokens("128,000") == Count(128'000));
  CHECK(parse_tokens("1.5K") == Count(1536));
  CHECK(parse_size("80 gb") == Bytes(80'000'000'000));
  CHECK(parse_size("80GiB") == Bytes(85'899'345'920));
  CHECK(parse_share("20%") == 0.2);
}

TEST_CASE("an ambiguous quantity is not read") {
  for (const char* text : {"128.000", "1,5", "0,950", "-1", "1e999", "12kk", "", "k", "0x10", "4.5"}) {
    INFO(text);
    CHECK_FALSE(parse_tokens(text));
  }
  for (const char* text : {"80G", "22,5GB", "GB", "80 gigs"}) {
    INFO(text);
    CHECK_FALSE(parse_size(text));
  }
}

TEST_CASE("sizes are written in the units that they name") {
  CHECK(format_size(Bytes(4'831'838'208), Units::kDecimal) == "4.83 GB");
  CHECK(format_size(Bytes(4'831'838'208), Units::kBinary) == "4.5 GiB");
  CHECK(format_tokens(131'072) == "128k");
  CHECK(format_tokens(128'000) == "128,000");
  CHECK(cat(Count(-1'234'567), " and ", 999) == "-1,234,567 and 999");
}

TEST_CASE("JSON past the limits is refused before it is parsed") {
  CHECK(Json::parse(std::string(500'001, ':')).error().message.contains("500,000 keys"));
  CHECK(Json::parse(std::string(1'000'001, ',')).error().message.contains("1,000,000 entries"));
  CHECK(Json::parse(std::string(500'000, ':')).error().message.contains("breaks at line 1"));
}

TEST_CASE("no CSV cell becomes a formula") {
  std::string csv;
  append_csv_row(csv, {"=1+1", " @SUM(A1)", "-2", "a;=b", "say \"hi\", twice", "two\nlines"});
  CHECK(csv == "'=1+1,' @SUM(A1),-2,\"a;'=b\",\"say \"\"hi\"\", twice\",two lines\n");
}
