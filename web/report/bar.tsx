import type { JSX } from "preact";
import type { BarRow, BarsBlock } from "../../wasm/src/report.js";
import type { Offer } from "./offer.js";

/** A tone's colour: a variable on the page, a fixed value in a file. */
export type Paint = (tone: string) => string;

export const pagePaint: Paint = (tone) => `var(--${tone})`;

/** Past this many, gaps between segments would hide them. */
const MOST_PARTED = 130;
/** Past this many, rows are drawn slim, so that a ranking can be seen whole. */
const MOST_ROOMY = 8;

/** Each label can then stand beside its bar. */
export const isRanking = ({ limit, rows }: BarsBlock): boolean =>
  !limit && rows.every(({ label, detail }) => label && !detail);

interface Props {
  row: BarRow;
  limit: BarsBlock["limit"];
  paint: Paint;
}

/** The shapes of one bar, filling whatever SVG holds them. */
export function BarShapes({ row, limit, paint }: Props): JSX.Element {
  const gap = row.segments.length > MOST_PARTED ? 0 : 1.5;
  return (
    <>
      {row.segments.map(({ tone, start, width }, index) => (
        <rect
          key={index}
          x={`${start}%`}
          width={`${width}%`}
          height="100%"
          fill={paint(tone)}
          stroke={paint("card")}
          stroke-width={gap}
        />
      ))}
      {limit && (
        <>
          <rect x={`${limit.at}%`} y="60%" width="100%" height="40%" fill={paint("over")} />
          <line x1={`${limit.at}%`} x2={`${limit.at}%`} y2="100%" stroke={paint("ink")} stroke-width="3" />
        </>
      )}
    </>
  );
}

export function Swatch({ tone, dashed }: { tone: string; dashed?: boolean }): JSX.Element {
  return (
    <svg class="swatch" viewBox="0 0 12 12" aria-hidden="true">
      <path d={dashed ? "M0 4h5v4H0zM7 4h5v4H7z" : "M0 0h12v12H0z"} fill={pagePaint(tone)} />
    </svg>
  );
}

function Bar({ row, block, offer }: { row: BarRow; block: BarsBlock; offer: Offer }): JSX.Element {
  const isSlim = (block.fold?.from ?? block.rows.length) > MOST_ROOMY;
  const classes = row.label ? `bar labelled${isSlim ? " slim" : ""}` : "bar";
  const onClick = offer(row.apply);
  const body = (
    <>
      {row.label && (
        <span class="legend">
          <span>{row.label}</span> <b>{row.text}</b> {row.detail && <small>{row.detail}</small>}
        </span>
      )}
      <svg aria-hidden="true">
        <BarShapes row={row} limit={block.limit} paint={pagePaint} />
      </svg>
    </>
  );
  return onClick ? (
    <button type="button" class={classes} onClick={onClick}>
      {body}
    </button>
  ) : (
    <div class={classes}>{body}</div>
  );
}

export function Bars({ block, offer }: { block: BarsBlock; offer: Offer }): JSX.Element {
  const bars = block.rows.map((row) => <Bar key={row.label} row={row} block={block} offer={offer} />);
  const { title, from = bars.length } = block.fold ?? {};
  return (
    <>
      <div class={isRanking(block) ? "ranking" : undefined}>{bars.slice(0, from)}</div>
      {from < bars.length && (
        <details class="more-bars">
          <summary>{title}</summary>
          {bars.slice(from)}
        </details>
      )}
      {block.key.length > 0 && (
        <ul class="key">
          {block.key.map(({ tone, label, text }) => (
            <li key={label}>
              <Swatch tone={tone} />
              {label} <b>{text}</b>
            </li>
          ))}
          {block.limit && <li>▏{block.limit.label}</li>}
        </ul>
      )}
    </>
  );
}
