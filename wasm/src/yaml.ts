// The core reads deployment files, and asks its host only to parse their YAML. This is loaded when it does.
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments } from "yaml";

/** A scalar as its text, a sequence, or a mapping's keys and values in turn. `at` is in UTF-8 bytes. */
interface YamlNode {
  at: [start: number, end: number];
  text?: string;
  items?: number[];
  pairs?: number[];
}

/** Nodes refer to each other by index. An alias is the index of its anchor's node, so nothing is expanded here. */
export type ParsedYaml = { text: string; error: string } | { text: string; roots: number[]; nodes: YamlNode[] };

/** Where each UTF-16 unit of the text starts in UTF-8. */
function byteOffsets(text: string): number[] {
  const offsets = [0];
  let bytes = 0;
  for (const character of text) {
    const code = character.codePointAt(0) ?? 0;
    if (character.length > 1) offsets.push(bytes);
    bytes += code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    offsets.push(bytes);
  }
  return offsets;
}

export function parseYaml(text: string): ParsedYaml {
  try {
    return parseNodes(text);
  } catch (error) {
    if (error instanceof Error && /stack|recursion/i.test(error.message))
      return { text, error: "It is nested too deeply" };
    throw error;
  }
}

function parseNodes(text: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, {
    schema: "failsafe",
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const [problem] = documents.flatMap((document) => document.errors);
  if (problem) return { text, error: `${problem.message}, at line ${lineCounter.linePos(problem.pos[0]).line}` };

  const offsets = byteOffsets(text);
  const nodes: YamlNode[] = [];
  const anchors = new Map<string, number>();
  let lostAnchor: string | undefined;
  function add(source: unknown): number {
    if (isAlias(source)) {
      if (!anchors.has(source.source)) lostAnchor = source.source;
      return anchors.get(source.source) ?? 0;
    }
    const node: YamlNode = { at: [0, 0] };
    const index = nodes.push(node) - 1;
    if (!isScalar(source) && !isSeq(source) && !isMap(source)) return index;
    const [start = 0, end = 0] = source.range ?? [];
    node.at = [offsets[start] ?? 0, offsets[end] ?? 0];
    if (source.anchor) anchors.set(source.anchor, index);
    if (isScalar(source)) node.text = source.source ?? "";
    if (isSeq(source)) node.items = source.items.map(add);
    if (isMap(source)) node.pairs = source.items.flatMap(({ key, value }) => [add(key), add(value)]);
    return index;
  }
  const roots = documents.map((document) => add(document.contents));
  return lostAnchor === undefined ? { text, roots, nodes } : { text, error: `The alias *${lostAnchor} has no anchor` };
}
