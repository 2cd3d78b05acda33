#include "scenario/devices.hpp"

#include <catch2/catch_test_macros.hpp>

#include "base/text.hpp"

using namespace kvcalc;

TEST_CASE("every row of the device table is whole") {
  CHECK(devices().size() >= 60);
  for (const Device& device : devices()) {
    INFO(device.id);
    CHECK(find_device(device.id) == &device);
    CHECK(find_device(device.name) == &device);
    for (const std::string_view name : split(device.other_names, ',')) CHECK(find_device(name) == &device);
    CHECK((device.vendor != "apple" || device.shared > device.memory));
    CHECK(device.id == lowercase(device.id));
    CHECK(!device.vendor.empty());
    CHECK(device.memory > kGiB * 4);
    CHECK(device.bandwidth > 5e10);
    CHECK(device.flops > 1e12);
    CHECK((device.pcie > 0) == (device.shared == Bytes()));
    CHECK(device.per_machine >= 1);
    CHECK((device.fp8 || !device.fp4));
  }
}

TEST_CASE("a device has the memory that a process sees, not its nominal size") {
  const Device& t4 = *find_device("t4");
  CHECK(decimal(t4.memory.real() / kGiB.real(), 2) == "14.56");
  CHECK(t4.bandwidth == 320e9);
  CHECK(t4.flops == 65e12);
  CHECK(t4.vendor == "nvidia");
  CHECK(!t4.bf16);
  CHECK(!t4.memory_estimated);
  CHECK(find_device("a30")->memory_estimated);
  CHECK(find_device("gb10")->system == kGiB * 9);
}

TEST_CASE("a device is found by the names that people and drivers give it") {
  for (const auto& [typed, id] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"RTX 4090", "rtx-4090"},
           {"rtx4090", "rtx-4090"},
           {"4090 24 GB", "rtx-4090"},
           {"3090ti", "rtx-3090-ti"},
           {"H100", "h100-sxm"},
           {"h100 80gb", "h100-sxm"},
           {"H100 PCIe", "h100-pcie"},
           {"NVIDIA H100 80GB HBM3", "h100-sxm"},
           {"NVIDIA A100-SXM4-40GB", "a100-40"},
           {"A100 80GB PCIe", "a100-80-pcie"},
           {"Tesla T4", "t4"},
           {"L40S 48GB", "l40s"},
           {"A10G", "a10g"},
           {"NVIDIA RTX 6000 Ada Generation", "rtx-6000-ada"},
           {"NVIDIA GeForce RTX 4090 Laptop GPU", "rtx-4090-laptop"},
           {"RTX 4070 Mobile", "rtx-4070-laptop"},
           {"4060 Ti 8GB", "rtx-4060-ti-8"},
           {"7900XTX", "rx-7900-xtx"},
           {"Intel(R) Arc(TM) Pro B70 Graphics", "arc-b70"},
           {"MacBook M4 Max 128GB", "m4-max-128"},
           {"RTX 3050", "rtx-3050-8"},
       }) {
    INFO(typed);
    REQUIRE(find_device(typed) != nullptr);
    CHECK(find_device(typed)->id == id);
  }
}

TEST_CASE("a name that leaves the device or its memory in doubt finds none") {
  for (const std::string_view typed :
       {"", "NVIDIA", "M4 Max", "M4", "V100", "RTX 4090 48GB", "RTX 3060 8GB", "RTX 40", "RX 7900"}) {
    INFO(typed);
    CHECK(find_device(typed) == nullptr);
  }
  CHECK(find_devices("M4 Max").error().message.contains("m4-max-36, m4-max-48"));
  CHECK(find_devices("rtx-3090+").error().message.contains("no device"));
}

TEST_CASE("several devices are named with + and a count") {
  const Device* large = find_device("rtx-3090");
  const Device* small = find_device("rtx-3060");
  CHECK(*find_devices("rtx-3090+rtx-3060") == std::vector{large, small});
  CHECK(*find_devices("2x RTX 3090 + 3060") == std::vector{large, large, small});
  CHECK(find_devices("AMD Ryzen AI Max+ 395 128GB")->size() == 1);
  CHECK(!find_devices("9999x 3090"));
}
