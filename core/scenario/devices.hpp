#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/checked.hpp"
#include "base/result.hpp"

namespace kvcalc {

struct Device {
  std::string_view id;  // empty for a custom device
  std::string_view name;
  std::string_view vendor;  // "nvidia", "amd", "intel", "google", "apple"
  Bytes memory = kGB * 80;  // what a process can use: the total that PyTorch reports
  bool memory_estimated = false;
  double bandwidth = 0;  // bytes a second; 0 if unknown
  double flops = 0;      // dense 16-bit operations a second; 0 if unknown
  bool bf16 = true;
  bool fp8 = true;
  bool fp4 = false;
  Count per_machine = 8;  // the most that are joined for tensor parallelism
  Bytes system = {};      // of `memory`, what the operating system holds where the CPU shares it
  Bytes shared = {};      // all the machine's memory, where the CPU shares it; 0 for a card with its own
  double link = 0;        // bytes a second, one way, to its peers over NVLink or its like; 0 where they talk over PCIe
  double pcie = 0;        // bytes a second, one way, to system memory; 0 where it is shared, or unknown
  std::string_view other_names = {};  // with commas between
};

std::span<const Device> devices();

// By its id, or by a name as people and drivers write it: "RTX 4090", "4090 24GB", "H100". Null if there is none.
const Device* find_device(std::string_view name);

// One device, or several with + between and perhaps a count: "rtx-3090+rtx-3060", "2x 3090 + 3060".
// A refusal names those that were perhaps meant.
Result<std::vector<const Device*>> find_devices(std::string_view names);

}  // namespace kvcalc
