// A Python package in an environment of its own, outside the checkout.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const JUDGES_HOME = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "kvcalc", "judges");

export interface Environment {
  version: string;
  python: string;
}

const run = (program: string, ...args: string[]): void => void execFileSync(program, args, { stdio: ["ignore", 2, 2] });

/** The engines' wheels lag behind the toolchain's own Python. */
const PYTHON_VERSION = "3.12";

function createEnvironment(home: string): void {
  const conda = process.env.KVCALC_CONDA;
  if (!conda) run("python3", "-m", "venv", home);
  else
    run(
      conda,
      "create",
      "-qy",
      "-p",
      home,
      "--override-channels",
      "-c",
      "conda-forge",
      `python=${PYTHON_VERSION}`,
      "pip",
    );
}

function newestRelease(name: string): string {
  const listing = execFileSync(
    "python3",
    ["-m", "pip", "index", "versions", "--python-version", PYTHON_VERSION, name],
    { encoding: "utf8" },
  );
  const version = /\((.+?)\)/.exec(listing)?.[1];
  if (!version) throw new Error(`pip lists no release of ${name}.`);
  return version;
}

function requirementsOf(python: string, name: string): string[] {
  const script = "import sys, importlib.metadata as m; print(*m.requires(sys.argv[1]), sep='\\n')";
  return execFileSync(python, ["-c", script, name], { encoding: "utf8" }).trimEnd().split("\n");
}

interface Changes {
  /** Further packages. */
  more?: string[];
  /** Those of its requirements that the judge does without. */
  without?: RegExp;
}

/** Installs that release, or the newest, unless it is there already. */
export function install(
  name: string,
  version = newestRelease(name),
  { more = [], without }: Changes = {},
): Environment {
  const home = join(JUDGES_HOME, `${name}-${version}`);
  const python = join(home, "bin", "python");
  if (!existsSync(join(home, "installed"))) {
    rmSync(home, { recursive: true, force: true });
    createEnvironment(home);
    const add = (...args: string[]): void => run(python, "-m", "pip", "install", "--quiet", "--no-compile", ...args);
    add(`${name}==${version}`, ...more, ...(without ? ["--no-deps"] : []));
    if (without) add(...requirementsOf(python, name).filter((line) => !without.test(line) && !/\bextra ==/.test(line)));
    writeFileSync(join(home, "installed"), "");
  }
  return { version, python };
}

/** Runs `script QUESTIONS ANSWERS`, both of them JSON files, since engines print freely to standard output. */
export function askPython<Answers>({ python }: Environment, script: URL, questions: unknown): Answers {
  const folder = mkdtempSync(join(tmpdir(), "kvcalc-judge-"));
  const [asked, answered] = [join(folder, "questions.json"), join(folder, "answers.json")];
  try {
    writeFileSync(asked, JSON.stringify(questions));
    run(python, fileURLToPath(script), asked, answered);
    return JSON.parse(readFileSync(answered, "utf8"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
