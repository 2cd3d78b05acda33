"""YAML as the flat list of nodes that the core takes; wasm/src/yaml.ts writes the same."""

from itertools import accumulate

import yaml


def parse_yaml(text: str) -> dict[str, object]:
    try:
        roots = list(yaml.compose_all(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        return {"text": text, "error": " ".join(str(error).replace('in "<unicode string>",', "at").split())}

    byte_offsets = [0, *accumulate(len(letter.encode()) for letter in text)]
    # An alias is the very node of its anchor, so it takes that node's index and is never expanded.
    indices: dict[int, int] = {}
    found: list[yaml.Node] = []

    def index_of(node: yaml.Node) -> int:
        if id(node) not in indices:
            indices[id(node)] = len(found)
            found.append(node)
        return indices[id(node)]

    root_indices = [index_of(root) for root in roots]
    nodes = []
    for node in found:  # it grows as each node's children are met
        entry: dict[str, object] = {"at": [byte_offsets[node.start_mark.index], byte_offsets[node.end_mark.index]]}
        if isinstance(node, yaml.MappingNode):
            entry["pairs"] = [index_of(child) for pair in node.value for child in pair]
        elif isinstance(node, yaml.SequenceNode):
            entry["items"] = [index_of(child) for child in node.value]
        else:
            entry["text"] = node.value
        nodes.append(entry)
    return {"text": text, "roots": root_indices, "nodes": nodes}
