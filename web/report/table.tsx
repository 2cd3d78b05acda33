import type { JSX } from "preact";
import { type Cell, figureOf, type TableBlock } from "../../wasm/src/report.js";
import type { Offer } from "./offer.js";

const MARKS: Record<string, string> = { short: "does not fit", tight: "may not fit", unknown: "unknown" };

function CellBody({ cell, offer }: { cell: Cell; offer: Offer }): JSX.Element {
  const { mark = "" } = cell;
  const onClick = offer(cell.apply);
  const body = (
    <>
      <span class="value">
        {figureOf(cell)}
        {cell.flag && <sup>{cell.flag}</sup>}
      </span>
      {MARKS[mark] && <span class="unseen"> {MARKS[mark]} </span>}
      {cell.detail && <small> {cell.detail}</small>}
    </>
  );
  if (!onClick) return body;
  return (
    <button
      type="button"
      class={mark ? `count ${mark}` : "choice"}
      aria-pressed={mark ? !!cell.chosen : undefined}
      onClick={onClick}
    >
      {body}
    </button>
  );
}

function Heading({ heading, offer }: { heading: TableBlock["columns"][number]; offer: Offer }): JSX.Element {
  const onClick = offer(heading.apply);
  const body = (
    <>
      <span>{heading.label}</span>
      {heading.detail && <small> {heading.detail}</small>}
    </>
  );
  return onClick ? (
    <button type="button" class="sorter" onClick={onClick}>
      {body}
    </button>
  ) : (
    body
  );
}

function groupsOf(rows: TableBlock["rows"]): TableBlock["rows"][] {
  const groups: TableBlock["rows"][] = [];
  for (const row of rows) {
    if (groups.at(-1)?.[0]?.group === row.group) groups.at(-1)?.push(row);
    else groups.push([row]);
  }
  return groups;
}

const LONGEST_SHORT_LABEL = 16;
const MOST_ON_ONE_LINE = 5;

/** On a phone, a long label stands above its row of figures. */
const stacks = ({ columns, rows }: TableBlock): boolean =>
  columns.length > 2 &&
  columns.slice(1).every(({ numeric }) => numeric) &&
  rows.some(({ cells: [label] }) => (label?.text.length ?? 0) > LONGEST_SHORT_LABEL);

function labelOf(columns: TableBlock["columns"], place: number): string {
  const { label = "", detail = "" } = columns[place] ?? {};
  return columns.filter((column) => column.label === label).length > 1 ? `${label} ${detail}` : label;
}

export function Table({ block, offer }: { block: TableBlock; offer: Offer }): JSX.Element {
  const { columns } = block;
  const onPhone = stacks(block) ? (columns.length > MOST_ON_ONE_LINE ? " stacks wraps" : " stacks") : "";
  const align = (column: number): string | undefined =>
    (columns[column]?.numeric ?? column > 0) ? "number" : undefined;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls must be reachable by keyboard
    <section class="scroller" tabIndex={0} aria-label={`${block.title}, table`}>
      <table class={`table-${block.id}${onPhone}`}>
        {columns.length > 0 && (
          <thead>
            <tr>
              {columns.map((heading, column) => (
                <th key={column} scope="col" class={align(column)} aria-sort={heading.order}>
                  <Heading heading={heading} offer={offer} />
                </th>
              ))}
            </tr>
          </thead>
        )}
        {groupsOf(block.rows).map((rows, group) => (
          <tbody key={group}>
            {rows[0]?.group && (
              <tr class="group">
                <th scope="rowgroup" colSpan={columns.length || 2}>
                  <span>{rows[0].group}</span>
                </th>
              </tr>
            )}
            {rows.map(({ cells }, row) => (
              <tr key={row}>
                {cells.map((cell, column) => {
                  const Tag = column ? "td" : "th";
                  return (
                    <Tag
                      key={column}
                      scope={column ? undefined : "row"}
                      class={align(column)}
                      data-label={onPhone ? labelOf(columns, column) : undefined}
                    >
                      <CellBody cell={cell} offer={offer} />
                    </Tag>
                  );
                })}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </section>
  );
}
