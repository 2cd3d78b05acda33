// The Traffic answer on a trace in Mooncake's form.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { library } from "../library.js";
import { kvcalc, peerJobs } from "./command.js";
import { type Table, timesTable } from "./table.js";
import { timed, timeJobs } from "./timing.js";

interface Request {
  timestamp: number;
  input_length: number;
  output_length: number;
  hash_ids: number[];
}

const MODEL = "Qwen/Qwen3-8B";
const question = { models: [MODEL], settings: { device: "h100-sxm" as const } };
const FIFTEEN_SIZES = Array.from({ length: 15 }, (_, index) => 10_000 * 2 ** index);

/** Conversations, of which each turn repeats the full blocks of the one before. */
function madeUpTrace(): Request[] {
  let seed = 1;
  const below = (limit: number): number => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const requests: Request[] = [];
  let fresh = 1;
  for (let index = 0; index < 12_000; index++) {
    const earlier = below(3) === 0 ? requests[index - 1 - below(1000)] : undefined;
    const ids = earlier?.hash_ids.slice(0, -1) ?? [0];
    for (let added = 1 + below(30); added > 0; added--) ids.push(fresh++);
    const input = ids.length * 512 - below(512);
    requests.push({ timestamp: index * 300, input_length: input, output_length: 1 + below(700), hash_ids: ids });
  }
  return requests;
}

const toLines = (requests: Request[]): Buffer =>
  Buffer.from(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));

/** The trace again and again, each time later and with blocks of its own. */
function* repeated(requests: Request[], times: number): Iterable<Buffer> {
  const span = requests.at(-1)?.timestamp ?? 0;
  const ids = requests.reduce((most, { hash_ids }) => Math.max(most, ...hash_ids), 0) + 1;
  for (let round = 0; round < times; round++) {
    const moved = ({ timestamp, hash_ids, ...lengths }: Request): Request => ({
      timestamp: timestamp + round * span,
      ...lengths,
      hash_ids: hash_ids.map((id) => id + round * ids),
    });
    yield toLines(requests.map(moved));
  }
}

async function streamMany(requests: Request[], count: number): Promise<Table> {
  const rounds = Math.ceil(count / requests.length);
  let making = 0;
  async function* pieces(): AsyncIterable<Buffer> {
    let start = performance.now();
    for (const piece of repeated(requests, rounds)) {
      making += performance.now() - start;
      yield piece;
      start = performance.now();
    }
  }
  let workload = "";
  const reading = await timed(async () => {
    workload = await library.readTrace(pieces());
  });
  const asked = { ...question, settings: { ...question.settings, workload } };
  const times = new Map([
    ["reading, with the curves", reading - making],
    ["an answer", await timed(() => library.workload(asked))],
  ]);
  const peak = (process.resourceUsage().maxRSS / 1e6).toFixed(1);
  return timesTable(`${rounds * requests.length} requests, once, in ${peak} GB of memory`, times);
}

/** The trace is a made-up one unless given. Each peer gets its path as a last argument. */
export async function benchTraffic(file: string | undefined, peers: string[], many?: number): Promise<Table[]> {
  const trace = file ? readFileSync(file) : toLines(madeUpTrace());
  const lines = trace.toString().trim().split("\n");
  const requests: Request[] = lines.map((line) => JSON.parse(line));
  const tenfold = Buffer.concat([...repeated(requests, 10)]);
  const answer = (bytes: Buffer, settings = {}): Promise<unknown> =>
    library.workload({ ...question, settings: { ...question.settings, ...settings }, trace: bytes });
  const warm = {
    [`\`JSON.parse\` of its ${lines.length.toLocaleString("en")} lines`]: () => lines.map((line) => JSON.parse(line)),
    "The whole answer, with 15 sizes × 3 policies": () => answer(trace),
    "With 15 more sizes": () => answer(trace, { "cache-tokens": FIFTEEN_SIZES }),
    "Ten times the trace": () => answer(tenfold),
  };
  const tables = [timesTable("A trace in the library", await timeJobs(warm, 5), "`JSON.parse`")];

  const folder = mkdtempSync(join(tmpdir(), "kvcalc-"));
  const path = join(folder, "trace.jsonl");
  writeFileSync(path, trace);
  const processes = {
    "`kvcalc workload`": kvcalc(`workload ${MODEL} --device h100-sxm --trace '${path}'`),
    ...peerJobs(peers, path),
  };
  tables.push(timesTable("A trace in a whole process", await timeJobs(processes, 5), "kvcalc"));
  rmSync(folder, { recursive: true });

  return many ? [...tables, await streamMany(requests, many)] : tables;
}
