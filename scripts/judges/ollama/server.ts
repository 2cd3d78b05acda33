// Ollama, started on this machine's own address with a folder of its own and its cloud features off.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { JUDGES_HOME } from "../python.js";

const POLL_MS = 200;
const MOST_POLLS = 600;

/** conda-forge's CPU build. */
export function installBuilt(version: string): string {
  const home = join(JUDGES_HOME, `ollama-${version}`);
  const spec = `ollama=${version}=cpu*`;
  if (!existsSync(home)) execFileSync("micromamba", ["create", "-qy", "-p", home, "-c", "conda-forge", spec]);
  return join(home, "bin", "ollama");
}

/**
 * The Go module, which does not build the llama-server that Ollama starts from 0.30. A script in its place prints the
 * flags that it was given, and the llama.cpp judge answers for what they allocate.
 */
export function installFromSource(version = "latest"): { version: string; program: string } {
  const query = `github.com/ollama/ollama@${version.replace(/^\d/, "v$&")}`;
  const release = execFileSync("go", ["list", "-m", "-f", "{{.Version}}", query], { encoding: "utf8" }).trim();
  const home = join(JUDGES_HOME, `ollama-${release}`);
  const program = join(home, "bin", "ollama");
  if (!existsSync(program)) {
    execFileSync("go", ["install", query], { env: { ...process.env, GOBIN: join(home, "bin") }, stdio: "inherit" });
  }
  mkdirSync(join(home, "lib", "ollama"), { recursive: true });
  writeFileSync(join(home, "lib", "ollama", "llama-server"), '#!/bin/sh\necho "given: $*" >&2\nexit 1\n', {
    mode: 0o755,
  });
  return { version: release.slice(1), program };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Creates the model of a Modelfile in `folder`, loads it, and returns the server's log. */
export async function load(program: string, folder: string, variables: object, modelfile: string): Promise<string> {
  const host = `127.0.0.1:${await freePort()}`;
  const env = { PATH: process.env.PATH, HOME: folder, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1", ...variables };
  const server = spawn(program, ["serve"], { env, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "close");
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  try {
    for (let poll = 0; poll < MOST_POLLS && !log.includes("default_num_ctx"); poll++) await setTimeout(POLL_MS);
    writeFileSync(join(folder, "Modelfile"), modelfile);
    execFileSync(program, ["create", "judged"], { env, cwd: folder, stdio: "ignore" });
    await (await fetch(`http://${host}/api/generate`, { method: "POST", body: '{"model": "judged"}' })).text();
  } finally {
    server.kill();
    await closed;
  }
  return log;
}
