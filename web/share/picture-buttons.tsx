import type { JSX } from "preact";
import type { Block, Report } from "../../wasm/src/report.js";
import type { Store } from "../state/store.js";
import { download } from "./download.js";
import { type Drawable, toPng, toSvg } from "./picture.js";

export const isDrawable = (block: Block): block is Drawable => block.type === "bars" || block.type === "chart";

interface Props {
  report: Report;
  block: Drawable;
  link(): string;
  /** An element whose colours the picture takes. */
  themed(): Element;
  buttonClass: string;
}

export function PictureButtons({ report, block, link, themed, buttonClass }: Props): JSX.Element {
  async function save(format: string): Promise<void> {
    const svg = toSvg(report, block, link(), themed());
    download(`kvcalc-${block.id}.${format.toLowerCase()}`, format === "PNG" ? await toPng(svg) : svg);
  }
  return (
    <>
      {["SVG", "PNG"].map((format) => (
        <button
          key={format}
          type="button"
          class={buttonClass}
          aria-label={`${format} of ${block.title}`}
          onClick={() => save(format)}
        >
          {format}
        </button>
      ))}
    </>
  );
}

/** Under a drawing on the full page. */
export function PagePictures({
  store,
  block,
  address,
}: {
  store: Store;
  block: Block;
  address: string;
}): JSX.Element | null {
  const report = store.error || store.busy ? undefined : store.answer?.report;
  if (!report || !isDrawable(block)) return null;
  return (
    <div class="tools">
      <PictureButtons
        report={report}
        block={block}
        link={() => address + store.link}
        themed={() => document.body}
        buttonClass="link"
      />
    </div>
  );
}
