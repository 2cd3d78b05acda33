// The one box, and pastes and drops anywhere.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { writeLink } from "../../dist/lib/node.js";
import { FILES } from "../node/deployment-files.js";
import { delayFrames, openSite, paste, pickModel, settled, shows, violations } from "./harness.js";

const LOG = readFileSync(new URL("../fuzz/seeds/log/vllm", import.meta.url), "utf8");
const ERROR =
  "ValueError: To serve at least one request with the model's max seq len (40960), (5.62 GiB KV cache is needed, which is larger than the available KV cache memory (2.40 GiB). Based on the available memory, the estimated maximum model length is 17472.";

const TRACE = "timestamp,input_tokens,output_tokens\n0,100,20\n1,300,40\n2,500,60\n";

const pasteOnPage = (page, text) =>
  page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", pasted);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);

const drop = (page, name, text) =>
  page.evaluate(
    (file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([file.text], file.name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    { name, text },
  );

test("a line and its error give the cause, and the line comes back mended", async (t) => {
  const page = await openSite(t);
  await paste(page, "vllm serve /models/Qwen3-8B --max-model-len 40960 --api-key hunter2 --trust-remote-code");
  await shows(page, "keys and tokens are blanked out");
  await pasteOnPage(page, ERROR);
  await shows(page, "vLLM did not start");
  await settled(page);
  await page.reload();
  await shows(page, "The smallest change that starts it: limit requests to 17,408 tokens");
  assert.deepEqual(await violations(page), []);
  await page.getByRole("button", { name: /^Limit requests to 17,408/ }).click();
  await shows(page, /^\+vllm serve .* 17408 --api-key REDACTED --trust-remote-code/);
  await page.goBack();
  await shows(page, "vLLM did not start");
});

test("a file's servers are on offer, and a model that is not clear is asked for", async (t) => {
  const page = await openSite(t);
  await drop(
    page,
    "compose.yaml",
    `${FILES.compose}  small:\n    image: vllm/vllm-openai\n    command: /m/ours -tp $TP\n`,
  );
  await shows(page, /of 8,192 tokens fit at once: Qwen\/Qwen3-32B/);
  await page.getByLabel("Server in your file").selectOption("small");
  await shows(page, /set by the variable "\$TP"/);
  await page.getByLabel("Its variables").fill("TP=4");
  await shows(page, 'Which model is "/m/ours"?');
  await pickModel(page, "Qwen3-14B");
  await shows(page.locator(".headline"), /Qwen3-14B.*TP 4/);
  await drop(page, ".env", "# ours\nTP=2\nPASSWORD=hunter2\n");
  await shows(page.locator(".headline"), /Qwen3-14B.*TP 2/);
  assert.equal(await page.getByLabel("Its variables").inputValue(), "TP=2");
});

test("a log, a trace, metrics and a link each open their own view", async (t) => {
  const page = await openSite(t);
  const opens = (name) => page.locator('nav [aria-current="true"]', { hasText: name }).waitFor();
  await drop(page, "server.txt", LOG);
  await shows(page, "57.50 GiB in the log");
  await opens("Plan");
  await drop(page, "requests.csv", TRACE);
  await opens("Traffic");
  await page.waitForURL(/workload/);
  await paste(
    page,
    'vllm:num_preemptions_total 7\nvllm:request_prompt_tokens_bucket{le="500.0"} 9\nvllm:request_generation_tokens_bucket{le="50.0"} 9',
  );
  await shows(page, "pre-emptions 7");
  await page.waitForURL(/prompt=1-500/);
  await pasteOnPage(page, `https://example.org/${await writeLink({ models: ["Qwen/Qwen3-4B"] })}`);
  await opens("Capacity");
  await shows(page, /at once: Qwen\/Qwen3-4B/);
});

test("a trace dropped on another view is read even if the page is drawn twice in a frame", async (t) => {
  const page = await openSite(t, "#v=1&model=Qwen/Qwen3-8B&view=traffic");
  await page.locator("nav").getByRole("button", { name: "Plan" }).click();
  await settled(page);
  await delayFrames(page);
  await drop(page, "requests.csv", TRACE);
  await page.waitForURL(/workload/);
});
