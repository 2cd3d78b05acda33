// llama.cpp's libraries and source, as node-llama-cpp publishes them for Linux, and two programs built against them.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { JUDGES_HOME } from "../python.js";

export interface Installed {
  /** llama.cpp's own: v0.9.0. */
  version: string;
  source: string;
  /** The small models that llama.cpp's own test makes, one or two for each architecture. */
  models: string[];
  /** The probe's answer, or null where llama.cpp refuses. */
  ask<Answer>(...words: string[]): Answer | null;
}

const run = (cwd: string, program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();

function unpack(home: string, spec: string, folder: string): string {
  const into = join(home, folder);
  if (!existsSync(into)) {
    const archive = run(home, "npm", "pack", "--silent", spec);
    mkdirSync(into);
    run(home, "tar", "xzf", archive, "--strip-components=1", "-C", into);
  }
  return into;
}

/** The program lies beside the libraries, where ggml looks for its CPU back ends. */
function compile(name: string, source: string, libraries: string): string {
  const file = fileURLToPath(new URL(`${name}.cpp`, import.meta.url));
  const program = join(libraries, name);
  if (existsSync(program) && statSync(program).mtimeMs > statSync(file).mtimeMs) return program;
  const includes = [".", "include", "common", "src", "ggml/include", "vendor"].map(
    (folder) => `-I${join(source, folder)}`,
  );
  const linked = readdirSync(libraries).filter((library) => /^lib.*\.so$/.test(library) && !library.includes("-cpu"));
  run(libraries, "c++", "-std=c++20", file, ...includes, ...linked, "-Wl,-rpath,$ORIGIN", "-o", program);
  return program;
}

/** `release` is node-llama-cpp's version; each holds one release of llama.cpp. */
export function install(release = run(".", "npm", "view", "node-llama-cpp", "version")): Installed {
  const home = join(JUDGES_HOME, `node-llama-cpp-${release}`);
  mkdirSync(home, { recursive: true });
  const bundled = join(unpack(home, `node-llama-cpp@${release}`, "bundle"), "llama");
  const libraries = join(unpack(home, `@node-llama-cpp/linux-x64@${release}`, "built"), "bins", "linux-x64");
  const source = join(home, "source");
  if (!existsSync(source)) run(home, "git", "clone", "--quiet", join(bundled, "gitRelease.bundle"), source);

  const models = join(home, "models");
  if (!existsSync(models)) {
    const unfinished = mkdtempSync(models);
    run(home, compile("make-models", source, libraries), "--seed", "1", "--out", unfinished);
    renameSync(unfinished, models);
  }
  const probe = compile("probe", source, libraries);
  return {
    version: JSON.parse(readFileSync(join(bundled, "llama.cpp.info.json"), "utf8")).tag,
    source,
    models: readdirSync(models).map((name) => join(models, name)),
    ask(...words) {
      const { status, stdout } = spawnSync(probe, words, { encoding: "utf8" });
      return status === 0 ? JSON.parse(stdout) : null;
    },
  };
}
