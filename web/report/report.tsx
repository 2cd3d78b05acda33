// Draws whatever the core reports. No view has a drawing of its own.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import {
  type Block,
  type Changes,
  NOTE_LABELS,
  type Note,
  ORIGINS,
  type Report,
  type StepsBlock,
} from "../../wasm/src/report.js";
import { Bars } from "./bar.js";
import type { Chart } from "./chart.js";
import { CopyButton } from "./copy-button.js";
import type { Offer } from "./offer.js";
import { Table } from "./table.js";

function Steps({ block }: { block: StepsBlock }): JSX.Element {
  return (
    <ol class="steps">
      {block.steps.map(({ text, sources }, index) => (
        <li key={index}>
          {text}
          {sources.map(({ key, value, origin }) => (
            <small key={key} class={origin}>
              <code>{key}</code> = {value} · {ORIGINS[origin]}
            </small>
          ))}
        </li>
      ))}
    </ol>
  );
}

const CHANGES: Record<string, "ins" | "del"> = { "+": "ins", "-": "del" };

const diffLines = (diff: string): JSX.Element[] =>
  diff.split(/^/m).map((line, index) => {
    const Tag = CHANGES[line.charAt(0)] ?? "span";
    return <Tag key={index}>{line}</Tag>;
  });

interface Drawing {
  offer: Offer;
  /** Comes with the views that have charts. */
  Chart?: typeof Chart;
}

function BlockBody({ block, offer, Chart }: Drawing & { block: Block }): JSX.Element | undefined {
  switch (block.type) {
    case "table":
      return <Table block={block} offer={offer} />;
    case "bars":
      return <Bars block={block} offer={offer} />;
    case "chart":
      return Chart && <Chart block={block} />;
    case "steps":
      return <Steps block={block} />;
    case "code":
      return (
        <div class="code">
          <pre>{block.language === "diff" ? diffLines(block.code) : block.code}</pre>
          <CopyButton label="Copy" text={block.code} />
        </div>
      );
    case "actions":
      return (
        <div class="actions">
          {block.actions.map(({ label, detail, apply }) => (
            <button key={label} type="button" class="button" disabled={!offer(apply)} onClick={offer(apply)}>
              {label} <small>{detail}</small>
            </button>
          ))}
        </div>
      );
  }
}

function Notes({ notes }: { notes: Note[] }): JSX.Element | null {
  if (!notes.length) return null;
  return (
    <ul class="notes">
      {notes.map(({ kind, text }) => (
        <li key={text} class={kind}>
          <b>{NOTE_LABELS[kind]}</b>
          {text}
        </li>
      ))}
    </ul>
  );
}

export interface ReportProps extends Pick<Drawing, "Chart"> {
  report: Report;
  apply(changes: Changes): Promise<void>;
  /** Changes that it rules out are shown, but cannot be clicked. */
  mayApply?(changes: Changes): boolean;
  /** Buttons to put under a block. */
  toolsFor?(block: Block): JSX.Element;
  /** Whether these changes bring the sentence back into view. An embed never moves the article around it. */
  scrollsAfter?(changes: Changes): boolean;
}

export function ReportView({
  report,
  apply,
  mayApply = () => true,
  Chart,
  toolsFor,
  scrollsAfter,
}: ReportProps): JSX.Element {
  const headline = useRef<HTMLHeadingElement>(null);
  // A remedy's button goes once it has worked, and would take the keyboard's place with it.
  async function applyAndKeepFocus(changes: Changes): Promise<void> {
    const applied = apply(changes);
    if (scrollsAfter?.(changes)) headline.current?.scrollIntoView({ block: "nearest" });
    await applied;
    if (document.hasFocus() && document.activeElement === document.body)
      headline.current?.focus({ preventScroll: true });
  }
  const offer: Offer = (changes) => (changes && mayApply(changes) ? () => applyAndKeepFocus(changes) : undefined);
  const [, claim = report.headline, subject] = /^(.*?:) (.*)$/s.exec(report.headline) ?? [];
  return (
    <div class={`report ${report.verdict}`}>
      <div aria-live="polite" aria-atomic="true">
        <h2 ref={headline} class="headline" tabIndex={-1}>
          {claim} {subject && <span>{subject}</span>}
        </h2>
        <p class="caption">{report.caption}</p>
      </div>
      <Notes notes={report.notes.filter(({ kind }) => kind !== "info")} />
      {report.blocks.map((block) => {
        const [Box, Title] = block.folded ? (["details", "summary"] as const) : (["div", "h3"] as const);
        return (
          <Box key={block.id} class={`block block-${block.id}`}>
            <Title>{block.title}</Title>
            <BlockBody block={block} offer={offer} Chart={Chart} />
            {block.footnote && <p class="footnote">{block.footnote.replace(/([*†]) /g, "$1\u00a0")}</p>}
            {toolsFor?.(block)}
          </Box>
        );
      })}
      <Notes notes={report.notes.filter(({ kind }) => kind === "info")} />
    </div>
  );
}
