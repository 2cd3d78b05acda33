// YAML as the host has parsed it (wasm/src/yaml.ts), with merge keys resolved and each scalar traced to its place.
#pragma once

#include <string_view>
#include <vector>

#include "deploy_file/reading.hpp"

namespace kvcalc::deploy_file {

// Looking up what is not there gives an absent node.
class Node {
 public:
  struct Member;
  struct File {
    Reading& reading;
    const Traced& text;
    JsonView nodes;
  };

  Node() = default;
  Node(const File& file, JsonView index);

  explicit operator bool() const { return static_cast<bool>(data_); }
  [[nodiscard]] bool is_scalar() const { return data_["text"].is_text(); }
  [[nodiscard]] bool is_list() const { return data_["items"].is_array(); }
  [[nodiscard]] bool is_mapping() const { return data_["pairs"].is_array(); }

  Node operator[](std::string_view key) const;
  [[nodiscard]] Node first_of(std::string_view keys) const;  // with spaces between
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] std::vector<Member> members() const;

  [[nodiscard]] std::string_view text() const { return data_["text"].text(); }
  [[nodiscard]] Word word() const;        // of a scalar
  [[nodiscard]] WordList words() const;   // of a list
  [[nodiscard]] Traced as_json() const;   // a scalar stays as it is
  [[nodiscard]] Notation inside() const;  // of the words in a scalar
  [[nodiscard]] Span place() const;       // in the user's file

 private:
  [[nodiscard]] std::string_view written() const;

  const File* file_ = nullptr;
  JsonView data_;
};

struct Node::Member {
  Node key;
  Node value;
};

// The documents of a text. Until the host has parsed it there are none, and the reading fails with kNeedsYaml.
// `file` must outlive them.
std::vector<Node> documents_of(Node::File& file);

}  // namespace kvcalc::deploy_file
