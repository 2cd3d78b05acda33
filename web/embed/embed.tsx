// One view for an article's readers, with the controls and parts that its author chose.
import type { JSX } from "preact";
import type { Changes, Report } from "../../wasm/src/report.js";
import { Field } from "../inputs/field.js";
import { DEFAULT_CONTEXTS } from "../inputs/grid-inputs.js";
import { ModelSearch } from "../inputs/model-search.js";
import { Brand } from "../report/brand.js";
import { Result } from "../report/result.js";
import { downloadCsv } from "../share/download.js";
import { listed } from "../state/listed.js";
import { nameOf } from "../state/models.js";
import { type Store, WAYS_TO_LOOK } from "../state/store.js";
import { colourScheme } from "../state/theme.js";
import { loadedViews } from "../views/views.js";

/** The sentence and the notes always stay: no embed shows a number without what it rests on. */
export function partsShown(report: Report, show: string | undefined): Report {
  const ids = listed(show);
  return ids.length ? { ...report, blocks: report.blocks.filter(({ id }) => ids.includes(id)) } : report;
}

function Controls({ store }: { store: Store }): JSX.Element | null {
  const names = [...new Set(listed(store.settings.controls))];
  if (!names.length) return null;
  const hasColumns = store.viewName === "capacity" || store.viewName === "model";
  return (
    <div class="controls">
      {names.map((name) =>
        name === "model" ? (
          <div key={name} class="field field-model">
            Model
            <ModelSearch
              label="Model"
              value={nameOf(store.models[0] ?? "")}
              presets={store.catalog.presets}
              onPick={(id) => store.set({}, store.models.toSpliced(0, 1, id))}
            />
          </div>
        ) : (
          <Field
            key={name}
            store={store}
            name={name}
            prefilled={name === "context" && hasColumns ? DEFAULT_CONTEXTS : ""}
          />
        ),
      )}
    </div>
  );
}

/** Readers change only what the author opened to them. */
function mayApply(store: Store, changes: Changes): boolean {
  const open = [...WAYS_TO_LOOK, ...listed(store.settings.controls)];
  const fallbackOf = (name: string): string | undefined =>
    store.catalog.settings.find((setting) => setting.name === name)?.fallback;
  return Object.entries(changes).every(
    ([name, value]) => open.includes(name) || (value || fallbackOf(name)) === (store.value(name) || fallbackOf(name)),
  );
}

interface Props {
  store: Store;
  fullPage: string;
  /** Goes back to what the author set. */
  onReset?(): void;
}

export function Embed({ store, fullPage, onReset }: Props): JSX.Element {
  const { answer, settings } = store;
  return (
    <div class="embed" style={{ colorScheme: colourScheme(settings.theme) }}>
      <Controls store={store} />
      <Result
        store={store}
        report={answer && partsShown(answer.report, settings.show)}
        Chart={loadedViews[store.viewName]?.Chart}
        mayApply={(changes) => mayApply(store, changes)}
      />
      <div class="credit">
        <Brand />
        {onReset && store.isEdited && (
          <button type="button" onClick={onReset}>
            Reset
          </button>
        )}
        {answer && !store.error && (
          <button type="button" aria-label="Download CSV" onClick={() => downloadCsv(store)}>
            CSV
          </button>
        )}
        <a href={fullPage} target="_blank" rel="noopener noreferrer">
          Open the calculator ↗
        </a>
      </div>
    </div>
  );
}
