#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "base/units.hpp"
#include "scenario/devices.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kIdleWords =
    "nvidia geforce tesla rtx gtx amd radeon instinct rx intel google apple mac macbook mini studio gpu graphics "
    "generation edition r tm";
constexpr Count kMostNamed = 64;
constexpr double kLeastUsableShare = 0.88;  // of a card's nominal memory; ECC and the driver take the rest

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// A name without its spacing, makers and brands: "NVIDIA GeForce RTX 3090 Ti" and "rtx3090ti" are both 3090ti.
std::string key_of(std::string_view name) {
  std::string words = lowercase(name);
  std::ranges::replace_if(words, [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); }, ' ');
  std::string key;
  for (std::string_view word : split(words, ' ')) {
    if (word.empty() || has_word(kIdleWords, word)) continue;
    for (const std::string_view brand : {"rtx", "gtx", "rx"}) {
      if (word.starts_with(brand)) word.remove_prefix(brand.size());
    }
    if (word.ends_with("gb")) word.remove_suffix(2);
    key += word == "mobile" ? "laptop" : word;
  }
  return key;
}

std::vector<std::string> keys_of(const Device& device) {
  std::vector<std::string> keys{key_of(device.id), key_of(device.name)};
  for (const std::string_view name : split(device.other_names, ',')) keys.push_back(key_of(name));
  return keys;
}

// Whether the key is a name of the device, followed by its nominal memory.
bool names_with_memory(std::string_view key, std::string_view name, const Device& device) {
  if (!key.starts_with(name) || !std::ranges::all_of(key.substr(name.size()), is_digit)) return false;
  const double nominal = parse_number(key.substr(name.size())).value_or(0) * kGiB.real();
  return device.memory.real() <= nominal && device.memory.real() >= nominal * kLeastUsableShare;
}

// Those whose id is the key and then a size: all the Macs with one chip.
std::vector<const Device*> sizes_of(std::string_view key) {
  std::vector<const Device*> sizes;
  for (const Device& device : devices()) {
    const std::size_t dash = device.id.rfind('-');
    const bool sized = dash != std::string_view::npos && std::ranges::all_of(device.id.substr(dash + 1), is_digit);
    if (sized && key_of(device.id.substr(0, dash)) == key) sizes.push_back(&device);
  }
  return sizes;
}

Refusal no_such_device(std::string_view name) {
  std::string sizes;
  if (const std::string key = key_of(name); !key.empty()) {
    for (const Device* device : sizes_of(key)) append_item(sizes, device->id);
  }
  if (!sizes.empty()) return refuse("Say how much memory the ", in_quotes(name), " has: ", sizes, ".");
  std::vector<std::string_view> ids;
  for (const Device& device : devices()) ids.push_back(device.id);
  return refuse("There is no device ", in_quotes(name), ".", did_you_mean(name, ids),
                " For one that is not listed, give its memory.");
}

// Removes a leading "2x" or "2 ×".
Count take_count(std::string_view& name) {
  const std::size_t end = std::min(name.find_first_not_of("0123456789"), name.size());
  const std::string_view rest = trim(name.substr(end));
  for (const std::string_view times : {"x", "X", "×"}) {
    if (end == 0 || !rest.starts_with(times)) continue;
    const Count count = parse_tokens(name.substr(0, end)).value_or(0);
    name = trim(rest.substr(times.size()));
    return count;
  }
  return 1;
}

}  // namespace

const Device* find_device(std::string_view name) {
  for (const Device& device : devices()) {
    if (device.id == name) return &device;
  }
  const std::string key = key_of(name);
  if (key.empty()) return nullptr;
  const Device* by_memory = nullptr;
  for (const Device& device : devices()) {
    for (const std::string& known : keys_of(device)) {
      if (known == key) return &device;
      if (by_memory == nullptr && names_with_memory(key, known, device)) by_memory = &device;
    }
  }
  if (by_memory != nullptr) return by_memory;
  const std::vector<const Device*> sizes = sizes_of(key);
  return sizes.size() == 1 ? sizes.front() : nullptr;
}

Result<std::vector<const Device*>> find_devices(std::string_view names) {
  if (const Device* one = find_device(names); one != nullptr && (!names.contains('+') || one->name.contains('+'))) {
    return std::vector{one};
  }
  std::vector<const Device*> found;
  for (bool more = true; more;) {
    more = names.contains('+');
    std::string_view name = trim(take_until(names, '+'));
    const Count count = find_device(name) != nullptr ? 1 : take_count(name);
    const Device* device = find_device(name);
    if (device == nullptr) return no_such_device(name);
    if (count < 1 || count + count_of(found) > kMostNamed) return refuse("Name 1 to ", kMostNamed, " devices.");
    found.insert(found.end(), static_cast<std::size_t>(count.value()), device);
  }
  return found;
}

}  // namespace kvcalc
