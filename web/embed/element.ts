// <kv-calc src="…/embed.html#…">a static table</kv-calc>. The table stays until the live view is there to replace it.

const NEAR = "600px";
const TALLEST = 20_000;

class KvCalc extends HTMLElement {
  #left = new AbortController();

  connectedCallback(): void {
    const source = new URL(this.getAttribute("src") ?? "", document.baseURI);
    if (!this.hasAttribute("src") || !/^https?:$/.test(source.protocol)) return;
    this.style.display ||= "block";
    this.#left = new AbortController();
    const { signal } = this.#left;

    const fallback = document.createElement("slot");
    const frame = document.createElement("iframe");
    frame.title = this.getAttribute("label") ?? "KV-cache calculator";
    frame.referrerPolicy = "no-referrer";
    frame.allow = "clipboard-write";
    frame.sandbox.value = "allow-scripts allow-same-origin allow-downloads allow-popups allow-popups-to-escape-sandbox";
    frame.style.cssText = "display:block;width:100%;height:0;border:0";
    frame.inert = true;
    const shadow = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    shadow.replaceChildren(fallback);

    const resize = ({ source: sender, data }: MessageEvent): void => {
      if (sender !== frame.contentWindow || data?.kvcalc !== "height") return;
      // The author's own table says more than an error would.
      if (data.failed && fallback.isConnected && this.innerHTML.trim()) return;
      frame.style.height = `${Math.min(Number(data.height), TALLEST)}px`;
      frame.inert = false;
      fallback.remove();
    };
    addEventListener("message", resize, { signal });

    const approach = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        approach.disconnect();
        frame.src = source.href;
        shadow.prepend(frame);
      },
      { rootMargin: NEAR },
    );
    approach.observe(this);
    signal.onabort = () => approach.disconnect();
  }

  disconnectedCallback(): void {
    this.#left.abort();
  }
}

// Each snippet on a page brings the script along.
if (!customElements.get("kv-calc")) customElements.define("kv-calc", KvCalc);
