// No number stands under the wrong name: what is true of one model or one run goes with it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_CONFIG } from "../node/fixtures.js";
import { asFile, csvOf, newPage, openSite, paste, pickModel, shows, site } from "./harness.js";

const QWEN = "#v=1&model=Qwen/Qwen3-8B";
const headline = (page) => page.locator(".result .headline");
const button = (page, name) => page.getByRole("button", { name, exact: true });
const upload = (page, ...files) => page.locator(".models input[type=file]").setInputFiles(files);
const OTHER_CONFIG = { ...SMALL_CONFIG, num_key_value_heads: 1 };

test("a measured pool lapses, with a word, when the model or the set-up changes, and Back restores it", async (t) => {
  const page = await openSite(t, `${QWEN}&device=h100-sxm&kv-pool=50GB`);
  for (const edit of [
    () => pickModel(page, "Llama-3.1-70B"),
    () => page.locator("[name=device]").selectOption("h200"),
    () => page.locator("[name=engine]").selectOption("vllm"),
    () => page.locator("[name=tp]").fill("2"),
  ]) {
    await shows(headline(page), "At most 10 requests"); // 50 GB / 4.83 GB
    await edit();
    await shows(page.getByRole("status"), "Measured pool (50GB)");
    await page.waitForURL((address) => !address.hash.includes("kv-pool"));
    await page.goBack();
  }
  await page.locator("[name=users]").fill("3");
  await page.waitForURL(/kv-pool=50GB.*users=3/);
});

test("stated weights stay with their model, in the link too, and go when it does", async (t) => {
  const page = await openSite(t, `${QWEN}&weights=18GB&context=32k&variants=shipped`);
  await button(page, "Compare another").click();
  await pickModel(page, "DeepSeek-V3", "Add a model");
  await page.waitForURL(/model=Qwen\/Qwen3-8B&model\.weights=18GB&model=deepseek/);
  const reopened = await openSite(t, new URL(page.url()).hash);
  // (80 − 18 − 4) / 4.83
  assert.match(await csvOf(reopened), /Qwen3-8B,.*,12,.*\n.*DeepSeek-V3,.*,0,/);

  await pickModel(page, "Qwen3-32B", "Model 1");
  await shows(page.getByRole("status"), "belonged to Qwen/Qwen3-8B: Weights (18GB)");
  await page.waitForURL((address) => !address.hash.includes("weights"));
});

test("a llama.cpp line's file goes with its model", async (t) => {
  const page = await openSite(t, `${QWEN}&view=plan&engine=llama.cpp&context=4k&gguf-file=old.gguf`);
  await shows(page.locator(".code"), "old.gguf");
  await pickModel(page, "Qwen3-4B");
  await shows(headline(page), "Qwen3-4B");
  assert.doesNotMatch(await page.locator(".report").innerText(), /old\.gguf/);
});

test("a keystroke keeps a model's name and corrected layers, and a paste over it does not", async (t) => {
  const page = await openSite(t, `${QWEN}&view=model`);
  await upload(page, asFile("mine.json", SMALL_CONFIG));
  await shows(headline(page), "mine caches 24.6 kB");
  await page.getByText("Correct the layers").click();
  await page.locator(".rest").getByLabel("KV heads").fill("1");
  await page.locator(".rest").getByLabel("Window", { exact: true }).fill("1k");
  await shows(headline(page), "6.29 MB a request"); // 6,144 B × 1,024
  await page.waitForURL(/config=/);

  await page.getByLabel("Paste a config.json").press("Control+End");
  await page.keyboard.type(" ");
  await page.reload();
  await shows(headline(page), "mine caches up to 6.29 MB");

  await paste(page, JSON.stringify({ ...SMALL_CONFIG, num_key_value_heads: 2 }));
  await shows(headline(page), "caches 12.3 kB a token");
  assert.doesNotMatch(await csvOf(page), /mine/);
});

test("opening the shape form replaces nothing, and two models of one name are told apart", async (t) => {
  const page = await openSite(t);
  await upload(page, asFile("mine.json", SMALL_CONFIG));
  await shows(headline(page), "mine");
  await button(page, "Type a shape").click();
  await button(page, "Use this shape").waitFor();
  await upload(page, asFile("mine.json", OTHER_CONFIG));
  await shows(page.locator(".group"), "mine (2)");
  await button(page, "Name and weights of mine (2)").click();
  await page.getByLabel("Its name").fill("yours");
  await shows(page.locator(".group"), "yours");
  assert.deepEqual(await page.locator(".group").allInnerTexts(), ["mine", "yours"]);
});

test("a slow answer from the Hub does not overwrite a later paste", async (t) => {
  const page = await newPage(t);
  await page.route(/huggingface\.co/, () => {});
  await page.goto(site + QWEN);
  const asked = page.waitForRequest(/huggingface\.co/);
  await pickModel(page, "some/model");
  await asked;
  const calledOff = page.waitForEvent("requestfailed");
  await paste(page, JSON.stringify(SMALL_CONFIG));
  await calledOff;
  await shows(page, "24.6 kB a token");
});

test("the chosen cell survives a remedy and edits of the contexts and models", async (t) => {
  const page = await openSite(t, `${QWEN}&model=Qwen/Qwen3-32B&users=8&cell=4,2`);
  await shows(headline(page), /8,192 tokens.*Qwen3-32B/);
  await page.locator(".actions button").first().click();
  await page.locator(".report.fits").waitFor();
  assert.match(await headline(page).innerText(), /Qwen3-32B/);
  assert.equal(await page.evaluate(() => document.activeElement.className), "headline");

  await page.locator("[name=context]").fill("1k, 2k, 4k, 8k");
  await button(page, "Remove Qwen/Qwen3-8B").click();
  await page.waitForURL(/cell=1,1,4/);
  await shows(headline(page), /8,192 tokens.*Qwen3-32B/);
});

test("Back undoes a paste and a remedy, but not each keystroke", async (t) => {
  const page = await openSite(t, QWEN);
  await page.locator("[name=users]").pressSequentially("20");
  await page.locator(".actions button").first().click();
  await page.locator(".report.fits").waitFor();
  await paste(page, JSON.stringify(SMALL_CONFIG));
  await page.waitForURL(/config=/);
  await page.goBack();
  await shows(headline(page), "Qwen3-8B");
  await page.goBack();
  await shows(headline(page), "20 requests of 32,768 tokens do not fit");
  await page.goBack();
  assert.equal(page.url(), "about:blank");
});

test("a wrong file gets a note that closes, and disables nothing", async (t) => {
  const page = await openSite(t);
  await upload(page, { name: "photo.png", mimeType: "image/png", buffer: Buffer.from([137, 80, 78, 71, 0, 0]) });
  await shows(page.getByRole("status"), "Nothing was changed");
  assert.match(await csvOf(page), /Qwen3-8B/);
  await button(page, "Close this note").click();
  assert.equal(await page.getByRole("status").innerText(), "");
});

test("a link that failed to open is not overwritten", async (t) => {
  const cut = "#v=1&begin&model=Qwen/Qwen3-32B&context=3";
  const page = await openSite(t, cut);
  assert.ok(await button(page, "Plan").isDisabled());
  await button(page, "Start from the example").click();
  await page.waitForURL(/Qwen3-8B/);
  await page.goBack();
  assert.equal(new URL(page.url()).hash, cut);
});

test("an embed's settings do not stick to the full page", async (t) => {
  const page = await openSite(t, `${QWEN}&users=20&show=grid&controls=memory&theme=dark`);
  await page.waitForURL(/users=20&end$/);
  await shows(page, "What would fit");
});

test("devices are compared by the picker, and a price is taken as it is written", async (t) => {
  const page = await openSite(t, `${QWEN}&device=h100-sxm`);
  await page.getByText("Compare devices").click();
  await page.getByLabel("Give the grid a row for each device").selectOption("h200");
  await shows(page.locator(".table-grid"), "H200");
  await shows(page.locator(".table-grid"), "H100");

  await button(page, "Plan").click();
  await page.getByText("Devices and prices").click();
  await page.getByPlaceholder("Price an hour").first().pressSequentially("1,200");
  await page.getByPlaceholder("Price an hour").last().pressSequentially("$2.50");
  await shows(page.locator(".table-setups"), /^1,200(\.00)?$/);
  await shows(page.locator(".table-setups"), "2.50");
});
