import type { JSX } from "preact";
import type { ChartBlock, ChartLine, Dot } from "../../wasm/src/report.js";
import { type Paint, pagePaint, Swatch } from "./bar.js";

/** Pixels between the plot and the labels of its lines, and between a dot and its label. */
export const LEADER = 26;
const DOT_GAP = 8;

/** From a height on the axis to SVG's, which runs downward. */
const down = (at: number): string => `${100 - at}%`;

function Axes({ block, paint }: { block: ChartBlock; paint: Paint }): JSX.Element {
  return (
    <>
      {block.y.ticks.map(({ at, text }) => (
        <g key={at}>
          <line x2="100%" y1={down(at)} y2={down(at)} stroke={paint("line")} />
          <text x="-8" y={down(at)} dy="4" text-anchor="end">
            {text}
          </text>
        </g>
      ))}
      <text x="-46" y="-16">
        {block.y.label}
      </text>
      <g class="x-ticks">
        {block.x.ticks.map((tick) => (
          <text key={tick.at} x={`${tick.at}%`} y="100%" dy="18" text-anchor="middle">
            {tick.text}
          </text>
        ))}
      </g>
      <text x="50%" y="100%" dy="38" text-anchor="middle">
        {block.x.label}
      </text>
      {block.marks.map(({ at, label }, index) => (
        <g key={label}>
          <line x1={`${at}%`} x2={`${at}%`} y2="100%" stroke={paint("muted")} stroke-dasharray="2 3" />
          <text
            x={`${at}%`}
            y={14 + index * 15}
            dx={at > 60 ? -5 : 5}
            text-anchor={at > 60 ? "end" : "start"}
            fill={paint("ink")}
          >
            {label}
          </text>
        </g>
      ))}
    </>
  );
}

function Line({ line, isThin, paint }: { line: ChartLine; isThin: boolean; paint: Paint }): JSX.Element {
  const polyline = (points: string, opacity?: number): JSX.Element => (
    <polyline
      points={points}
      transform="scale(1 -1)"
      fill="none"
      stroke={paint(line.tone)}
      stroke-opacity={opacity}
      stroke-width={line.dashed || isThin ? 1.5 : 2.5}
      stroke-dasharray={line.dashed ? "5 5" : undefined}
      stroke-linejoin="round"
      vector-effect="non-scaling-stroke"
    />
  );
  return (
    <>
      {line.faint && polyline(line.faint, 0.3)}
      {polyline(line.points)}
    </>
  );
}

function EndLabel({ line: { label, tone }, paint }: { line: ChartLine; paint: Paint }): JSX.Element | undefined {
  return (
    label && (
      <svg x="100%" overflow="visible" aria-hidden="true">
        <line
          x1={`${label.x - 100}%`}
          y1={down(label.y)}
          x2="2"
          y2={down(label.y)}
          stroke={paint(tone)}
          stroke-opacity="0.4"
          stroke-dasharray="1 3"
        />
        <line x1="2" y1={down(label.y)} x2={LEADER - 3} y2={down(label.at)} stroke={paint(tone)} />
        <text x={LEADER} y={down(label.at)} dy="4" fill={paint("ink")}>
          {label.text}
        </text>
      </svg>
    )
  );
}

function LabelledDot({ dot, paint }: { dot: Dot; paint: Paint }): JSX.Element {
  const gap = dot.left ? -DOT_GAP : DOT_GAP;
  return (
    <svg x={`${dot.x}%`} y={down(dot.y)} overflow="visible">
      <title>{`${dot.label}: ${dot.text}`}</title>
      {dot.rise !== 0 && <line x2={gap * 0.8} y2={-dot.rise} stroke={paint(dot.tone)} />}
      <circle r="4.5" fill={paint(dot.tone)} stroke={paint("card")} />
      <text x={gap} y={4 - dot.rise} text-anchor={dot.left ? "end" : "start"} fill={paint("ink")}>
        {dot.label}
      </text>
    </svg>
  );
}

const MOST_THICK_LINES = 8;

/** The plot fills whatever SVG holds it; its labels lie outside. */
export function Plot({ block, paint }: { block: ChartBlock; paint: Paint }): JSX.Element {
  const { lines, dots = [] } = block;
  return (
    <g font-size="12" fill={paint("muted")}>
      <Axes block={block} paint={paint} />
      {lines.map((line) => (
        <g key={line.name} class={line.label && "series"}>
          <svg viewBox="0 -100 100 100" preserveAspectRatio="none" overflow="visible" aria-hidden="true">
            <Line line={line} isThin={lines.length > MOST_THICK_LINES} paint={paint} />
          </svg>
          <EndLabel line={line} paint={paint} />
        </g>
      ))}
      {dots.map((dot) => (
        <LabelledDot key={dot.label} dot={dot} paint={paint} />
      ))}
    </g>
  );
}

/** What the colours mean. Lines that carry no label of their own are named here. */
export const keyOf = (block: ChartBlock): { label: string; tone: string; text?: string; dashed?: boolean }[] =>
  block.key ?? block.lines.map(({ name, tone, text, dashed }) => ({ label: name, tone, text, dashed }));

export function Chart({ block }: { block: ChartBlock }): JSX.Element {
  const { height, width, right } = block.room ?? {};
  const px = (length: number | undefined): string | undefined => (length ? `${length}px` : undefined);
  return (
    <>
      <section class="scroller" tabIndex={width ? 0 : undefined} aria-label={block.title}>
        <div
          class={right ? "plot labelled" : "plot"}
          style={{ minWidth: px(width), "--labels": px(right && right + LEADER) }}
        >
          <svg role="img" aria-label={`${block.y.label} against ${block.x.label}`} style={{ height: px(height) }}>
            <Plot block={block} paint={pagePaint} />
          </svg>
        </div>
      </section>
      <ul class="key">
        {keyOf(block).map(({ label, tone, dashed, text }) => (
          <li key={label}>
            <Swatch tone={tone} dashed={dashed} />
            {label} <b>{text}</b>
          </li>
        ))}
      </ul>
    </>
  );
}
