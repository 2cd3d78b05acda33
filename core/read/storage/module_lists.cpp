#include "read/storage/module_lists.hpp"

#include <map>
#include <set>
#include <tuple>

#include "read/storage/ranges.hpp"

namespace kvcalc {
namespace {

constexpr auto kNone = std::string_view::npos;
// Once experts are merged. That is some 200 for each layer of the deepest models.
constexpr std::size_t kMostModules = 20'000;

using Modules = std::vector<JsonView::Member>;

// Where the number of a layer (0) or of an expert (1) starts and ends in a name; empty if it has none.
std::string_view number_in(std::string_view name, int which) {
  if (name.starts_with("re:") || name.contains('\\')) return {};
  while (!name.empty()) {
    std::string_view segment = take_until(name, '.');
    if (segment.ends_with('*')) segment.remove_suffix(1);
    const bool number = !segment.empty() && segment.find_first_not_of("0123456789") == kNone;
    if (number && which-- == 0) return numbers_in(segment).empty() ? std::string_view() : segment;
  }
  return {};
}

// A list is taken as an object whose values are all null.
Result<Json> merge_numbers(const Modules& modules, int which) {
  struct Group {
    JsonView value;
    std::set<int> numbers;
  };
  std::map<std::tuple<std::string_view, std::string_view, std::string>, Group> groups;
  Json merged = Json::object();
  for (const auto& [name, value] : modules) {
    if (groups.size() + merged.view().size() > kMostModules) {
      return refuse("The quantiser's list names over ", int{kMostModules},
                    " modules, which is the limit. Remove the list, and state the weights.");
    }
    const std::string_view number = number_in(name, which);
    if (number.empty()) {
      merged.set(name, Json(value));
      continue;
    }
    const auto start = static_cast<std::size_t>(number.data() - name.data());
    Group& group = groups[{name.substr(0, start), name.substr(start + number.size()), value.dump()}];
    group.value = value;
    group.numbers.insert(numbers_in(number).front());
  }
  for (const auto& [around, group] : groups) {
    std::string ranges;
    for (const int number : group.numbers) append_to_ranges(ranges, number);
    merged.set(cat(std::get<0>(around), "{", ranges, "}", std::get<1>(around)), Json(group.value));
  }
  return merged;
}

}  // namespace

Result<Json> shorten_module_list(JsonView modules) {
  Modules names = modules.members();
  for (const JsonView item : modules.items()) names.push_back({item.text(), {}});
  const Json experts_merged = KVCALC_TRY(merge_numbers(names, 1));
  Json merged = KVCALC_TRY(merge_numbers(experts_merged.view().members(), 0));
  if (modules.is_object()) return merged;
  Json list = Json::array();
  for (const auto& [name, value] : merged.view().members()) list.push(name);
  return list;
}

}  // namespace kvcalc
