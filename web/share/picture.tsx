// A chart as a file that stands alone: with its sentence, its assumptions and its source.
import { type JSX, render } from "preact";
import { noteLines } from "../../wasm/src/render/markup.js";
import { printable } from "../../wasm/src/render/text.js";
import type { BarsBlock, ChartBlock, Report } from "../../wasm/src/report.js";
import { BarShapes, isRanking, type Paint } from "../report/bar.js";
import { keyOf, LEADER, Plot } from "../report/chart.js";

export type Drawable = BarsBlock | ChartBlock;

const WIDTH = 760;
const MARGIN = 28;
const INNER = WIDTH - 2 * MARGIN;
const PLOT_HEIGHT = 260;
const KEY_SIZE = 13;
const KEY_LINE = 22;
/** A longer link is named by its site, and lies whole behind that. */
const LONGEST_PRINTED_LINK = 120;
const PNG_SCALE = 2;
const SANS = "Helvetica, Arial, sans-serif";

/** Lays pieces out from top to bottom. */
class Sheet {
  readonly pieces: JSX.Element[] = [];
  height = MARGIN;
  readonly #paint: Paint;
  readonly #ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

  constructor(paint: Paint) {
    this.#paint = paint;
  }

  widthOf(text: string, size: number): number {
    this.#ruler.font = `${size}px ${SANS}`;
    return this.#ruler.measureText(text).width;
  }

  #wrap(text: string, width: number): string[] {
    const lines = [""];
    for (const word of printable(text).match(/\S{1,24}\s*/gu) ?? []) {
      const joined = lines.at(-1) + word;
      if (this.#ruler.measureText(joined).width > width) lines.push(word);
      else lines[lines.length - 1] = joined;
    }
    return lines;
  }

  text(text: string, size: number, tone: string, { bold = false, href = "" } = {}): void {
    this.#ruler.font = `${bold ? "bold" : ""} ${size}px ${SANS}`;
    for (const line of this.#wrap(text, INNER)) {
      this.height += size * 1.35;
      const piece = (
        <text
          x={MARGIN}
          y={this.height - size * 0.3}
          font-size={size}
          font-weight={bold ? "bold" : undefined}
          fill={this.#paint(tone)}
        >
          {line}
        </text>
      );
      this.pieces.push(href ? <a href={href}>{piece}</a> : piece);
    }
    this.height += 5;
  }

  box(height: number, contents: JSX.Element, { left = 0, right = 0, below = 10, clipped = true } = {}): void {
    this.pieces.push(
      <svg
        x={MARGIN + left}
        y={this.height}
        width={INNER - left - right}
        height={height}
        overflow={clipped ? "hidden" : "visible"}
        aria-hidden="true"
      >
        {contents}
      </svg>,
    );
    this.height += height + below;
  }

  /** Entries run on in lines. */
  key(entries: ReturnType<typeof keyOf>): void {
    let x = MARGIN;
    for (const { tone, label, text, dashed } of entries) {
      const words = printable(text ? `${label}: ${text}` : label);
      const width = this.widthOf(words, KEY_SIZE) + 36;
      if (x > MARGIN && x + width > WIDTH - MARGIN) [x, this.height] = [MARGIN, this.height + KEY_LINE];
      this.pieces.push(
        <path
          d={`M${x} ${this.height + 9}h12`}
          stroke={this.#paint(tone)}
          stroke-width={dashed ? 3 : 12}
          stroke-dasharray={dashed ? "5 2" : undefined}
        />,
        <text x={x + 18} y={this.height + 14} font-size={KEY_SIZE} fill={this.#paint("ink")}>
          {words}
        </text>,
      );
      x += width;
    }
    if (entries.length) this.height += KEY_LINE;
  }
}

function drawChart(sheet: Sheet, block: ChartBlock, paint: Paint): void {
  const { height = PLOT_HEIGHT, right } = block.room ?? {};
  sheet.height += 28;
  const around = { left: 58, right: right ? right + LEADER : 0, below: 52, clipped: false };
  sheet.box(height, <Plot block={block} paint={paint} />, around);
  sheet.key(keyOf(block));
}

/** A ranking has each label beside its bar, so that a long one still fits a page. */
function drawRanking(sheet: Sheet, block: BarsBlock, paint: Paint): void {
  const rows = block.rows.slice(0, block.fold?.from);
  const widest = (texts: string[]): number => Math.max(...texts.map((text) => sheet.widthOf(text, KEY_SIZE))) + 10;
  const left = Math.min(widest(rows.map((row) => row.label)), INNER / 2);
  const right = widest(rows.map((row) => row.text));
  for (const row of rows) {
    const end = Math.max(0, ...row.segments.map(({ start, width }) => start + width));
    const labelled = (
      <g font-size={KEY_SIZE} fill={paint("ink")}>
        <text x="-8" y="13" text-anchor="end">
          {printable(row.label)}
        </text>
        <BarShapes row={row} limit={undefined} paint={paint} />
        <text x={`${end}%`} dx="6" y="13" font-weight="bold">
          {row.text}
        </text>
      </g>
    );
    sheet.box(17, labelled, { left, right, below: 4, clipped: false });
  }
  sheet.height += 8;
}

function drawBars(sheet: Sheet, block: BarsBlock, paint: Paint): void {
  if (isRanking(block) && block.rows.every(({ label }) => sheet.widthOf(label, KEY_SIZE) < INNER / 2))
    drawRanking(sheet, block, paint);
  else {
    for (const row of block.rows.slice(0, block.fold?.from)) {
      if (row.label) sheet.text([row.label, row.text, row.detail].filter(Boolean).join(" · "), KEY_SIZE, "ink");
      sheet.box(row.label ? 16 : 40, <BarShapes row={row} limit={block.limit} paint={paint} />);
    }
  }
  sheet.key(block.key);
}

/** The colours that the stylesheet gives inside an element. */
function paintWithin(element: Element): Paint {
  return (tone) => {
    const probe = element.appendChild(document.createElement("i"));
    probe.style.color = `var(--${tone})`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  };
}

export function toSvg(report: Report, block: Drawable, link: string, themed: Element): Blob {
  const paint = paintWithin(themed);
  const sheet = new Sheet(paint);
  sheet.text(report.headline, 21, "ink", { bold: true });
  sheet.text(report.caption, 13, "muted");
  sheet.height += 12;
  sheet.text(block.title, 14, "ink", { bold: true });
  sheet.height += 4;
  if (block.type === "chart") drawChart(sheet, block, paint);
  else drawBars(sheet, block, paint);
  sheet.height += 10;
  if (block.footnote) sheet.text(block.footnote, 12, "muted");
  const notes = report.notes.filter(({ kind }) => kind !== "info");
  for (const note of noteLines({ ...report, notes })) sheet.text(note, 12, "muted");
  const source = link.length > LONGEST_PRINTED_LINK ? link.replace(/#.*/s, "") : link;
  sheet.text(/^https?:/.test(source) ? `Made with kvcalc: ${source}` : "Made with kvcalc", 10, "accent", {
    href: link,
  });

  const height = Math.ceil(sheet.height + MARGIN);
  const holder = document.createElement("div");
  render(
    <svg width={WIDTH} height={height} viewBox={`0 0 ${WIDTH} ${height}`} font-family={SANS}>
      <title>{printable(report.headline)}</title>
      <rect width="100%" height="100%" fill={paint("card")} />
      {sheet.pieces}
    </svg>,
    holder,
  );
  return new Blob([new XMLSerializer().serializeToString(holder.firstChild as Node)], { type: "image/svg+xml" });
}

export async function toPng(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
