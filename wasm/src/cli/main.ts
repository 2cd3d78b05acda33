import { createReadStream } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { version } from "../../../package.json";
import { compareLog, fit, grid, inspect, LOG_BYTES, plan, models as runnable } from "../answers.js";
import { readPaste, withoutSecrets } from "../deployments.js";
import { writeLink } from "../link.js";
import { Refusal } from "../refusal.js";
import { toMarkdown } from "../render/markup.js";
import { printable, toText } from "../render/text.js";
import { NOTE_LABELS } from "../report.js";
import type { Settings } from "../settings.generated.js";
import { readTrace, workload } from "../traffic.js";
import type { Answer, Question } from "../types.js";
import { type Command, readArguments } from "./arguments.js";
import { checkFiles } from "./check.js";
import { helpText, listText } from "./help.js";
import { lookUpOnHub, type Operands, readDeployment, readInput, readOperands } from "./operands.js";
import { print, printableLines } from "./output.js";

const REFUSED = 2;
const DEFAULT_SITE = "http://127.0.0.1:8080/";
const COMMAND_OF_VIEW: Record<string, Command> = { model: "inspect", plan: "plan", traffic: "workload" };

type Answerer = (question: Question) => Promise<Answer>;

const ANSWERERS: Record<Exclude<Command, "list" | "check">, Answerer> = {
  grid,
  inspect,
  fit,
  plan,
  workload,
  models: runnable,
  // A link is only given for what can be answered.
  link: grid,
};

/** Answers, looking up on the Hub each typed id that turns out to be no preset. */
async function answerWithHub<T>(answerer: (question: Question) => Promise<T>, operands: Operands): Promise<T> {
  const { models, settings, typedIds } = operands;
  try {
    return await answerer({ models, settings });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "unknown_model" && error.subject.includes("/"))) throw error;
    const id = error.subject;
    if (!typedIds.has(id))
      throw new Refusal(`${error.message} To look it up on the Hub, give ${id} itself as the MODEL.`);
    const found = await lookUpOnHub(id).catch((cause: Error) => {
      throw new Refusal(`${error.message}\n${cause.message}`);
    });
    operands.models = models.map((model) => (model === id ? found : model));
    return answerWithHub(answerer, operands);
  }
}

/** Fit and plan explain a log. Any other command answers for its settings and its measured pool. */
async function answerWithLog(command: Command, answerer: Answerer, operands: Operands, path: string): Promise<Answer> {
  const log = await readInput(path, LOG_BYTES);
  const read = await answerWithHub((question) => compareLog(question, log), operands);
  if (!operands.models.length && read.data.sized_model) operands.models = [read.data.sized_model];
  if (command === "fit" || command === "plan") return read;
  if (read.data.failure) throw new Refusal(`${read.report.headline} kvcalc fit --log explains it.`);
  operands.settings = { ...operands.settings, ...read.data.settings };
  const answer = await answerWithHub(answerer, operands);
  answer.report.notes.unshift(
    ...read.report.notes.filter(({ text }) => !answer.report.notes.some((note) => note.text === text)),
  );
  return answer;
}

/** A link to Plan that names nothing to size opens the list of models. */
function commandOfLink({ models, settings }: Operands, logPath?: string): Command {
  const command = COMMAND_OF_VIEW[settings.view ?? ""] ?? "grid";
  return command === "plan" && !(models.length || settings.command || settings.log || logPath) ? "models" : command;
}

async function linkTo({ models, settings }: Operands, command: Command, logPath?: string): Promise<string> {
  const view = Object.keys(COMMAND_OF_VIEW).find(
    (name) => COMMAND_OF_VIEW[name] === (command === "fit" || command === "models" ? "plan" : command),
  );
  const pasted =
    logPath && view === "plan" && (await readPaste({ models, settings }, await readInput(logPath, LOG_BYTES), "log"));
  const all = { ...settings, ...(view && { view }), ...(pasted && { log: pasted.changes.log }) };
  return writeLink({ models, settings: (await withoutSecrets(all)) as Settings });
}

async function run(args: string[]): Promise<string> {
  const { command, operands: words, options, settings } = readArguments(args);
  // V8 starts optimising after a few milliseconds of work, and Node cannot exit until that is done.
  setFlagsFromString("--wasm-tiering-budget=50000000");
  if (options.version) return `${version}\n`;
  if (options.help || args.length === 0) return helpText();
  if (command === "list") return listText(words[0]);
  if (command === "check") return checkFiles(words, options, settings);
  if (options.model) throw new Refusal("--model goes with kvcalc check. Give the model on its own, without a flag.");
  if (options.file && settings.command) throw new Refusal("Give --file or --command, not both.");
  if (options.file) settings.command = await readDeployment(options.file);

  const operands = await readOperands(words);
  operands.settings = { ...operands.settings, ...settings };
  if (options.log && operands.log) throw new Refusal("Give one log.");
  options.log ??= operands.log;
  const chosen = command ?? (operands.log ? "fit" : commandOfLink(operands, options.log));
  if (options.trace) {
    if (chosen !== "workload" && chosen !== "link") throw new Refusal("--trace goes with kvcalc workload or link.");
    operands.settings.workload = await readTrace(
      options.trace === "-" ? process.stdin : createReadStream(options.trace),
    );
    operands.settings.view = "traffic";
  }
  const linksToList = chosen === "link" && commandOfLink(operands, options.log) === "models";
  const answerer = ANSWERERS[linksToList ? "models" : (chosen as keyof typeof ANSWERERS)];
  const answer = await (options.log
    ? answerWithLog(chosen, answerer, operands, options.log)
    : answerWithHub(answerer, operands));

  if (chosen === "link" || options.markdown) {
    const fragment = await linkTo(operands, chosen, options.log);
    const link = (options.site ?? DEFAULT_SITE).replace(/#.*/s, "") + fragment;
    if (chosen !== "link") return printableLines(toMarkdown(answer.report, link));
    return `${options.json ? JSON.stringify({ link, confidence: answer.data.confidence }) : link}\n`;
  }
  if (options.json) return printableLines(`${JSON.stringify(answer.data, null, 2)}\n`);
  if (!options.csv) return toText(answer.report);
  for (const { kind, text } of answer.report.notes) {
    if (kind !== "info") process.stderr.write(`${NOTE_LABELS[kind]}${printable(text)}\n`);
  }
  return printableLines(answer.csv);
}

run(process.argv.slice(2)).then(print, (error: unknown) => {
  // The system's errors name the file and the cause: no permission, not a file.
  if (!(error instanceof Refusal || (error instanceof Error && "syscall" in error))) throw error;
  process.stderr.write(`kvcalc: ${printableLines(error.message)}\n`);
  process.exitCode = REFUSED;
});
