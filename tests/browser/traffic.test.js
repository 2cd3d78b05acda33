import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { downloaded, newPage, openSite, shows, violations } from "./harness.js";

const VIEW = "#v=1&model=Qwen/Qwen3-8B&device=h100-sxm&view=traffic";
const HEADER = "timestamp_s,input_tokens,output_tokens,hash_ids\n";
const rows = (count) => Array.from({ length: count }, (_, row) => `${row},1000,24,0 ${row + 1}\n`).join("");

const openTrace = (page, text) =>
  page.setInputFiles("input[name=trace]", { name: "day.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

test("a trace is answered from the worker, downloads, and links by its summary", async (context) => {
  const page = await openSite(context, VIEW);
  await openTrace(page, HEADER + rows(300));
  await shows(page, "A trace of 300 requests");
  await page.fill("[name=rate]", "7");
  await shows(page, "At 7 requests a second");
  const csv = String(await downloaded(page, page.getByRole("button", { name: "Download CSV" })));
  assert.match(csv, /^workload,,source,trace$/m);
  assert.match(csv, /^workload,,input_tokens,300000$/m);
  assert.deepEqual(await violations(page), []);

  await page.waitForURL(({ hash }) => hash.includes("rate=7") && hash.includes("replayed="));
  const linked = await openSite(context, new URL(page.url()).hash);
  await shows(linked, "These figures came with the link");
  await linked.fill("[name=rate]", "8");
  await shows(linked, "The summary of a trace of 300 requests");
});

test("while a replay runs the old answer is marked, and Copy link waits for the new one", async (context) => {
  const page = await openSite(context, VIEW, { permissions: ["clipboard-read", "clipboard-write"] });
  await openTrace(page, HEADER + rows(300));
  await shows(page, "A trace of 300 requests");
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (...message) {
      Worker.prototype.postMessage = post;
      window.release = () => post.apply(this, message);
    };
  });
  await page.fill("[name=rate]", "7");
  await shows(page, "The answer below is from before this change");
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.evaluate(() => window.release());
  await shows(page, "Copied");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /(?=.*&rate=7&).*&replayed/);
  assert.equal(await page.locator(".busy").count(), 0);
});

test("a bar applies on a click, and Back undoes it", async (context) => {
  const page = await openSite(context, `${VIEW}&engine=vllm`);
  await page.getByRole("button", { name: /^fp8 cache/ }).click();
  await shows(page.locator(".headline"), "fp8 cache");
  await page.waitForURL(/kv-dtype=fp8/);
  await page.goBack();
  await page.getByRole("button", { name: /^fp8 cache/ }).waitFor();
});

test("a dropped .json is a trace or a model, by what it holds", async (context) => {
  const page = await openSite(context, VIEW);
  await shows(page, "Azure conversations, 19,366 requests");
  const drop = (name, content) =>
    page.evaluate(
      ([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      [name, JSON.stringify(content)],
    );
  await drop("usage.json", { data: Array(4).fill({ prompt_tokens: 100, completion_tokens: 20 }) });
  await shows(page, "A trace of 4 requests");
  const shape = {
    hidden_size: 1024,
    num_hidden_layers: 2,
    num_attention_heads: 8,
    intermediate_size: 2048,
    vocab_size: 1000,
  };
  await drop("tiny.json", { model_type: "llama", _name_or_path: "tiny", ...shape });
  await shows(page, /tiny.* on one NVIDIA H100/);
});

test("a bad row and a cancelled reading leave the workload as it was", async (context) => {
  const page = await openSite(context, VIEW);
  await openTrace(page, `${HEADER}${rows(2)}3,many,1,0\n`);
  await shows(page, /day.csv was not opened. Line 4 /);

  // The worker's script is held back, so that there is surely time to cancel.
  await page.context().route(/\/worker-/, () => {});
  await openTrace(page, HEADER + rows(300));
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.locator("progress").waitFor({ state: "detached" });
  await shows(page, "Azure conversations, 19,366 requests");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a mix is typed in place of a trace", async (context) => {
  const page = await openSite(context, VIEW);
  await page.getByLabel("Workload").selectOption("mix");
  await page.fill("[name=prompt]", "1000-3000");
  await shows(page, "on average 2,000 tokens in");
});

test("the offline file reads a trace too", async (context) => {
  const page = await newPage(context);
  await page.goto(pathToFileURL(resolve("dist/site/kvcalc.html")).href + VIEW);
  await openTrace(page, HEADER + rows(5));
  await shows(page, "A trace of 5 requests");
});
