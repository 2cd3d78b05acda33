// The guide's text. Its embeds, and the static tables inside them, are worked out at build time.
import type { JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import { writeLink } from "../../wasm/src/link.js";
import type { Changes } from "../../wasm/src/report.js";
import { partsShown } from "../embed/embed.js";
import { elementMarkup } from "../embed/snippets.js";
import { Brand } from "../report/brand.js";
import { Store } from "../state/store.js";
import { loadView } from "../views/views.js";

async function live(models: string[], settings: Changes): Promise<JSX.Element> {
  const store = new Store(loadView, { embedded: true });
  await store.open(await writeLink({ models, settings }));
  if (!store.answer) throw store.error;
  const markup = elementMarkup({
    site: "./",
    fragment: store.link,
    pageFragment: store.pageLink,
    report: partsShown(store.answer.report, settings.show),
    height: 0,
  });
  return <figure dangerouslySetInnerHTML={{ __html: markup }} />;
}

export async function guidePage(): Promise<string> {
  const qwen = "Qwen/Qwen3-8B";
  const formula = await live([qwen], { variants: "shipped", show: "memory,working", controls: "model" });
  const heads = await live([qwen], { variants: "no-gqa,shipped,kv-heads:1", cell: "2,3", show: "grid" });
  const shapes = await live(["deepseek-ai/DeepSeek-V3", qwen, "mistralai/Mistral-7B-v0.1"], {
    view: "model",
    show: "chart",
  });
  const users = await live(["Qwen/Qwen3-32B"], {
    users: "8",
    variants: "shipped,kv-dtype:fp8,weight-dtype:int4,tp:2",
    show: "memory,grid",
    controls: "users,device",
  });
  const failures = await live(["google/gemma-3-27b-it", "Qwen/Qwen3.5-27B"], {
    view: "model",
    show: "layers,chart",
    formula: "on",
  });

  return renderToString(
    <main class="guide">
      <a href="./" class="home">
        <Brand />
      </a>
      <h1>What the KV cache costs</h1>
      <p>
        A language model writes one token at a time, and each new token attends to all those before it. Rather than work
        out their keys and values again at every step, the server keeps them in GPU memory. That store is the KV cache.
        The weights are paid for once; the cache is paid for by every request, and grows with its length. It is usually
        what decides how many people a GPU can serve.
      </p>

      <h2>The formula</h2>
      <p>Each layer keeps one key and one value for each of its KV heads, so one token takes</p>
      <p class="formula">2 × layers × KV heads × head size × bytes per number</p>
      <p>
        Qwen3-8B has 36 layers and 8 KV heads of 128 numbers, at 2 bytes each: 147,456 bytes a token. Multiply by the
        length of a request, prompt and output together. Then divide the memory that the weights leave free by the
        result.
      </p>
      {formula}

      <h2>Fewer heads: MHA, GQA and MQA</h2>
      <p>
        In multi-head attention (MHA), every query head has a key and a value of its own. Grouped-query attention (GQA)
        lets several query heads share one pair, and multi-query attention (MQA) leaves a single pair for them all. The
        cache shrinks by the size of the group. Here is Qwen3-8B with 32 KV heads, with the 8 that it ships with, and
        with 1. This is a choice made in training, not a switch in the server.
      </p>
      {heads}

      <h2>Less for each token, or fewer tokens: MLA and windows</h2>
      <p>
        Multi-head latent attention (MLA) stores one short vector for each token and layer, from which all heads' keys
        and values can be rebuilt. DeepSeek-V3 has some eighty times the parameters of Qwen3-8B, and less than half its
        cache. The catch: a latent has no heads to share out, so tensor parallelism puts a whole copy on every GPU.
      </p>
      <p>
        A sliding window attacks the other factor. A layer that sees only the last 4,096 tokens, as in the first Mistral
        7B, stops growing there.
      </p>
      {shapes}

      <h2>Users times context</h2>
      <p>
        The cache is one pool, and only the total number of tokens in it matters: one request of 128k takes the room of
        32 requests of 4k. When the users do not fit, you can store the cache in fewer bits, shrink the weights to leave
        it more room, or add GPUs. A second GPU often much more than doubles the room, because the weights are not
        stored twice.
      </p>
      {users}
      <p>
        These counts hold every request at full length. Real requests are mostly shorter, and servers hand out cache as
        it is needed, so they hold more. The <a href="./#v=1&model=Qwen/Qwen3-8B&view=traffic">Traffic view</a> replays
        a realistic mix.
      </p>

      <h2>A rule of thumb, and where it fails</h2>
      <p>Many models have 8 KV heads of 128 numbers. At 16 bits that is 4,096 bytes for each token and layer, so</p>
      <p class="formula">GB ≈ layers × tokens / 250,000</p>
      <p>
        For the 80 layers of Llama 3.1 70B at 128,000 tokens the rule gives 41 GB; the exact figure is 41.9. It fails
        when
      </p>
      <ul>
        <li>the heads differ: Llama 2 7B has 32 KV heads, and takes four times as much;</li>
        <li>the model caches a latent: DeepSeek-V3 takes under a third;</li>
        <li>most layers slide, as five in six do in Gemma 3;</li>
        <li>most layers keep a fixed recurrent state instead, as three in four do in Qwen3.5.</li>
      </ul>
      <p>The dashed lines below are what the formula at the top of this page would give.</p>
      {failures}
      <p>
        For your own model, <a href="./">paste its config.json into the calculator</a>.
      </p>
    </main>,
  );
}
