// The user's own command or deployment file, and the log that is open.
import type { JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { readLaunch } from "../../wasm/src/deployments.js";
import type { Changes } from "../../wasm/src/report.js";
import { rereadFile } from "../paste/paste.js";
import type { Store } from "../state/store.js";
import { Field } from "./field.js";

const NO_FILE = { source: "", server: "", variables: "", unmodelled: "" };

function useServers(source: string, variables: string, engine: string): string[] {
  const [servers, setServers] = useState<string[]>([]);
  useEffect(() => {
    let isCurrent = true;
    readLaunch(source, { models: [], settings: { variables, engine } as Changes }).then(
      (launch) => isCurrent && setServers(launch.servers),
      () => {},
    );
    return () => {
      isCurrent = false;
    };
  }, [source, variables, engine]);
  return servers;
}

function OwnFile({ store }: { store: Store }): JSX.Element {
  const id = useId();
  const { source = "", server = "", variables = "", engine = "" } = store.settings;
  // What is typed, until the core has taken it.
  const [draft, setDraft] = useState<Changes>();
  const servers = useServers(source, variables, engine);

  async function reread(changes: Changes): Promise<void> {
    setDraft(changes);
    try {
      await rereadFile(store, changes);
      store.refuseInput();
      setDraft((typed) => (typed === changes ? undefined : typed));
    } catch (error) {
      store.refuseInput(error);
    }
  }
  const onInput = (name: string) => (event: { currentTarget: { value: string } }) =>
    store.track(reread({ ...draft, [name]: event.currentTarget.value }));

  return (
    <div class="fields">
      {servers.length > 1 && (
        <div class="field">
          <label for={`${id}-server`}>Server in your file</label>
          <select id={`${id}-server`} value={server} onInput={onInput("server")}>
            {servers.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </div>
      )}
      <div class="field">
        <label for={id}>Your launch</label>
        <textarea
          id={id}
          class="filled"
          rows={5}
          spellcheck={false}
          value={draft?.source ?? source}
          onInput={onInput("source")}
        />
      </div>
      {(variables || /[$%]/.test(source)) && (
        <div class="field">
          <label for={`${id}-variables`}>Its variables</label>
          <input
            id={`${id}-variables`}
            placeholder="TP=2 MAX_LEN=8192"
            data-takes-lines
            autocomplete="off"
            spellcheck={false}
            value={draft?.variables ?? variables}
            onInput={onInput("variables")}
          />
        </div>
      )}
      <div class="links">
        <button
          type="button"
          onClick={() => {
            store.refuseInput();
            store.step(NO_FILE);
          }}
        >
          Close it, and keep its settings
        </button>
      </div>
    </div>
  );
}

export function FileInputs({ store }: { store: Store }): JSX.Element {
  const { source, log } = store.settings;
  const hasLaunch = !log && store.answer?.report.blocks.some(({ type }) => type === "code");
  return (
    <>
      {log && (
        <div class="links">
          <button type="button" onClick={() => store.step({ log: "" })}>
            Close the log
          </button>
        </div>
      )}
      {source && <OwnFile store={store} />}
      {(hasLaunch || store.settings["launch-as"]) && (
        <Field store={store} name="launch-as" placeholder={source ? "your own launch" : "a command"} />
      )}
    </>
  );
}
