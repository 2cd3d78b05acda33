// Times the page, the library, Python and the command, and prints the tables of docs/speed.md, which gives the options.
import { parseArgs } from "node:util";
import { benchAnswers } from "./answers.js";
import { benchCommand } from "./command.js";
import { benchPage } from "./page.js";
import { benchReaders } from "./readers.js";
import { markdown, rewriteInDocs, type Table } from "./table.js";
import { benchTraffic } from "./traffic.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    "peer-command": { type: "string", multiple: true, default: [] },
    "peer-page": { type: "string", multiple: true, default: [] },
    "peer-traffic": { type: "string", multiple: true, default: [] },
    trace: { type: "string" },
    requests: { type: "string" },
    write: { type: "boolean" },
  },
});

const parts: Record<string, () => Promise<Table[]>> = {
  answers: benchAnswers,
  readers: benchReaders,
  traffic: () => benchTraffic(values.trace, values["peer-traffic"], Number(values.requests)),
  command: () => benchCommand(values["peer-command"]),
  page: () => benchPage(values["peer-page"]),
};
for (const name of positionals.length ? positionals : Object.keys(parts)) {
  const bench = parts[name];
  if (!bench) throw new Error(`The benchmark's parts are ${Object.keys(parts).join(", ")}.`);
  for (const table of await bench()) {
    console.log(markdown(table));
    if (values.write) rewriteInDocs(table);
  }
}
