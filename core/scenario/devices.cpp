#include "scenario/devices.hpp"

#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"

namespace kvcalc {
namespace {

// docs/devices.md explains the columns. A ~ marks a figure that is derived, not measured.
constexpr std::string_view kTable =
#include "data/devices.tsv.inc"
    ;

double take_number(std::string_view& row) {
  const std::string_view cell = take_until(row, '\t');
  return parse_number(cell.substr(cell.starts_with('~') ? 1 : 0)).value_or(0);
}

Device read_row(std::string_view row) {
  Device device;
  device.id = take_until(row, '\t');
  device.name = take_until(row, '\t');
  for (const std::string_view vendor : split("nvidia amd intel google apple", ' ')) {
    if (lowercase(device.name).starts_with(vendor)) device.vendor = vendor;
  }
  device.memory_estimated = row.starts_with('~');
  device.memory = scaled(kMiB, take_number(row));
  device.bandwidth = take_number(row) * 1e9;
  device.flops = take_number(row) * 1e12;
  device.per_machine = checked::truncate(take_number(row));
  const std::string_view types = take_until(row, '\t');
  device.bf16 = has_word(types, "bf16");
  device.fp8 = has_word(types, "fp8");
  device.fp4 = has_word(types, "fp4");
  device.system = scaled(kMiB, take_number(row));
  device.shared = scaled(kGiB, take_number(row));
  device.link = take_number(row) * 1e9;
  device.pcie = take_number(row) * 1e9;
  device.other_names = row;
  return device;
}

}  // namespace

std::span<const Device> devices() {
  static const std::vector<Device> listed = [] {
    std::vector<Device> read;
    std::string_view rows = kTable;
    take_until(rows, '\n');
    while (!rows.empty()) read.push_back(read_row(take_until(rows, '\n')));
    return read;
  }();
  return listed;
}

}  // namespace kvcalc
