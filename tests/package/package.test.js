// The npm package, the Python package and the core, used from outside the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { newPage, serve, shows } from "../browser/harness.js";
import { scratchFolder } from "../node/fixtures.js";

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

const PROGRAM = `import { fit, grid } from "kvcalc";
const models = ["Qwen/Qwen3-8B"];
const counts = (await grid({ models })).data.rows.slice(0, 4).map((row) => row.concurrent_requests);
const bytes = (await fit({ models, settings: { context: 1 } })).data.kv_bytes;
export const line = \`\${counts.join(", ")} requests, \${bytes} bytes\`;
`;
const LINE = "98, 49, 12, 3 requests, 147456 bytes";

function installed(source) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  run(folder, "npm", "install", "--no-audit", "--no-fund", source);
  writeFileSync(join(folder, "program.js"), PROGRAM);
  assert.match(run(folder, join(folder, "node_modules/.bin/kvcalc"), "Qwen/Qwen3-8B"), /At most 12 requests/);
  assert.equal(
    run(folder, process.execPath, "-e", 'import("./program.js").then(({ line }) => console.log(line))').trim(),
    LINE,
  );
  return folder;
}

test("from its tarball: the command, the library, its types, and a bundle for the browser", async (t) => {
  const packed = scratchFolder();
  const tarball = run(".", "npm", "pack", "--ignore-scripts", "--pack-destination", packed).trim().split("\n").at(-1);
  const folder = installed(join(packed, tarball));

  writeFileSync(
    join(folder, "typed.ts"),
    `${PROGRAM}// @ts-expect-error\ngrid({ models, settings: { "kv-dtype": "pf8" } });\n`,
  );
  run(
    folder,
    resolve("node_modules/.bin/tsc"),
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "typed.ts",
  );

  writeFileSync(join(folder, "page.js"), 'import { line } from "./program.js"; document.body.append(line);');
  writeFileSync(join(folder, "index.html"), '<body><script type="module" src="bundle.js"></script>');
  await build({
    entryPoints: [join(folder, "page.js")],
    outfile: join(folder, "bundle.js"),
    bundle: true,
    format: "esm",
  });
  const page = await newPage(t);
  await page.goto((await serve(folder)).origin);
  await shows(page, LINE);
});

test("from a git URL, which builds it", () => {
  // Compiling the same C++ once more would take minutes and show nothing new.
  process.env.KVCALC_MODULES = resolve("build/wasm/modules");
  installed(`git+${pathToFileURL(resolve("."))}`);
});

test("the wheel that test-python.sh built, in an environment of its own", () => {
  const folder = scratchFolder();
  run(folder, "python3", "-m", "venv", ".");
  run(folder, "bin/pip", "install", resolve("build/wheel", readdirSync("build/wheel")[0]));
  const program = `import kvcalc
print(*(row["concurrent_requests"] for row in kvcalc.grid("Qwen/Qwen3-8B")["rows"][:4]), sep=", ")`;
  assert.equal(run(folder, "bin/python", "-c", program).trim(), "98, 49, 12, 3");
});

function configuredConsumer(option) {
  const folder = scratchFolder();
  run(".", "cmake", "-S", "tests/package/cmake", "-B", folder, "-DCMAKE_CXX_COMPILER=clang++", option);
  return folder;
}

test("the core, installed and found by another CMake project", () => {
  const prefix = scratchFolder();
  run(".", "cmake", "--install", "build/native", "--prefix", prefix);
  const folder = configuredConsumer(`-DCMAKE_PREFIX_PATH=${prefix}`);
  run(".", "cmake", "--build", folder);
  const [counts, json] = run(".", join(folder, "consumer")).split("\n");
  assert.equal(counts.trim(), "98 49 12 3");
  assert.equal(JSON.parse(json).result.data.rows[2].concurrent_requests, 12);
});

test("the core, as a subdirectory of another CMake project", () => {
  const folder = configuredConsumer(`-DKVCALC_FOLDER=${resolve(".")}`);
  assert.match(run(".", "cmake", "--build", folder, "--target", "main.cpp.o"), /Building CXX object/);
});
