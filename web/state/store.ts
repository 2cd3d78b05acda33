// The one place that holds the scenario. Every edit goes in here, and comes out as an answer and a link.
import { catalog } from "../../wasm/src/answers.js";
import { type LinkState, readLink, writeLink } from "../../wasm/src/link.js";
import { Refusal } from "../../wasm/src/refusal.js";
import type { Changes } from "../../wasm/src/report.js";
import type { Answer, Catalog, Question } from "../../wasm/src/types.js";
import { chosenPlace, inLastingForm } from "./chosen-cell.js";
import { type Models, settingsOf } from "./models.js";
import { acting, type Edit, edited, givenToModels, plainForm, withoutEmbedSettings } from "./ownership.js";
import { type ViewName, viewName } from "./view-name.js";

export type { Models };

/** All that the store knows of a view. */
export interface Answerer {
  answer(question: Question): Promise<Answer>;
  /** What the link must carry besides the scenario, to open on this answer. */
  linkSettings?(answer: Answer): Changes;
}

export const EXAMPLE: LinkState = { models: ["Qwen/Qwen3-8B"], settings: {} };

/** These only choose what to look at. */
export const WAYS_TO_LOOK = ["cell", "sort", "rank-by"];

export const onlyLooks = (changes: Changes): boolean =>
  Object.keys(changes).every((name) => WAYS_TO_LOOK.includes(name));

/** A quicker answer is drawn once, with no sign of waiting. */
const BUSY_AFTER_MS = 60;

export const asRefusal = (error: unknown): Refusal =>
  error instanceof Refusal
    ? error
    : new Refusal(`Part of the page could not be loaded (${error}). Reload it.`, "unavailable");

export class Store {
  models: Models = [];
  /** Less those that a model owns: `value` finds either kind. */
  settings: Changes = {};
  catalog: Catalog = { settings: [], engines: [], devices: [], presets: [] };

  /** The last good one: stale while there is an error, or while `busy`. */
  answer?: Answer;
  busy = false;
  error?: Refusal;
  /** Set while the text in the config box cannot be read. */
  inputError?: Refusal;
  /** What lapsed, or why a file was not taken. The answer is current all the same. */
  notice = "";

  /** The fragment of the scenario as it stands; empty if there is none. */
  link = "";
  /** The same, less an embed's own settings. */
  pageLink = "";
  /** Changes when inputs with text of their own must start afresh. */
  draftsKey = 0;
  /** Set while the link that was opened last could not be read. */
  unopened = false;
  /** Set once the scenario has moved on from that link. */
  isEdited = false;

  onChange: () => void = () => {};
  /** Called for each new link, in order. Back should undo a step. */
  onLink: (link: string, isStep: boolean) => void = () => {};
  onPending: (isPending: boolean) => void = () => {};

  readonly #loadView: (name: ViewName) => Promise<Answerer>;
  readonly #embedded: boolean;
  #asked = 0;
  #opened = 0;
  readonly #pending = new Set<Promise<unknown>>();
  #linked: Promise<void> = Promise.resolve();
  #lastSource = "";
  #owesChange = false;

  constructor(loadView: (name: ViewName) => Promise<Answerer>, { embedded = false } = {}) {
    this.#loadView = loadView;
    this.#embedded = embedded;
  }

  get viewName(): ViewName {
    return viewName(this.settings.view);
  }

  get question(): LinkState {
    return plainForm(this);
  }

  /** The place of the model that the sentence is about. */
  get subject(): number {
    const place = this.viewName === "capacity" ? chosenPlace(this.settings.cell) : 0;
    return place < this.models.length ? place : 0;
  }

  value = (name: string, slot = this.subject): string | undefined =>
    settingsOf(this.models[slot])?.[name] ?? this.settings[name];

  /** An edit, as by typing. An empty value puts a setting back to its default. */
  set = (changes: Changes, models = this.models, slot = this.subject): Promise<void> =>
    this.#edit({ changes, models, slot }, false);

  /** An edit that Back undoes. Steps in a row from one `source`, such as keystrokes in a paste box, count as one. */
  step = (changes: Changes, models = this.models, source = ""): Promise<void> =>
    this.#edit({ changes, models, slot: this.subject }, !source || source !== this.#lastSource, source);

  /** What a report offers on a click. Its `model`, if any, is a preset to put in the place of the subject. */
  apply = ({ model, ...changes }: Changes): Promise<void> => {
    if (model) return this.step(changes, this.models.toSpliced(this.subject, 1, model));
    return onlyLooks(changes) ? this.set(changes) : this.step(changes);
  };

  /** Calls `onChange` once the caller has finished: a component may call this while it is being drawn. */
  changed = (): void => {
    if (this.#owesChange) return;
    this.#owesChange = true;
    queueMicrotask(() => {
      this.#owesChange = false;
      this.onChange();
    });
  };

  tell = (notice = ""): void => {
    this.notice = notice;
    this.changed();
  };

  refuseInput = (error?: unknown): void => {
    this.inputError = error === undefined ? undefined : asRefusal(error);
    this.changed();
  };

  discardInput = (): void => {
    this.draftsKey++;
    this.refuseInput();
  };

  open = (fragment: string): Promise<void> => this.track(this.#open(fragment));

  /** A link never shows another scenario's numbers, so a bad one leaves no answer at all. */
  async #open(fragment: string): Promise<void> {
    const asked = ++this.#asked;
    const isFirst = this.#opened++ === 0;
    let state: LinkState = { models: [], settings: {} };
    let error: Refusal | undefined;
    // The link's view downloads beside the module, not after it. If that fails, its answer says so.
    this.#loadView(viewName(/&view=(\w+)/.exec(fragment)?.[1])).catch(() => {});
    try {
      state = await this.#read(fragment);
    } catch (cause) {
      error = asRefusal(cause);
    }
    if (asked !== this.#asked) return;
    this.#opened++;
    this.draftsKey++;
    Object.assign(this, state, { error, unopened: !!error, isEdited: false, busy: false });
    Object.assign(this, { answer: undefined, inputError: undefined, notice: "", link: "", pageLink: "" });
    this.#lastSource = "";
    if (error) this.changed();
    else await this.#refresh(false, !isFirst);
  }

  /** @deprecated The catalog is always whole. */
  loadAllSettings = async (): Promise<void> => {};

  /** Counts this as work that will change the scenario or its answer, such as the reading of a file. */
  async track<T>(work: Promise<T>): Promise<T> {
    this.#pending.add(work);
    this.onPending(true);
    try {
      return await work;
    } finally {
      this.#pending.delete(work);
      this.onPending(this.#pending.size > 0);
    }
  }

  /** Waits until the answer and the link are those of the scenario as it stands. */
  async settled(): Promise<void> {
    while (this.#pending.size) await Promise.allSettled(this.#pending);
  }

  async csv(): Promise<string> {
    await this.settled();
    if (this.error || !this.answer) throw this.error;
    return this.answer.csv;
  }

  async #read(fragment: string): Promise<LinkState> {
    const linked = fragment.length > 1 ? readLink(fragment) : Promise.resolve(EXAMPLE);
    // The catalog is wanted even if the link is bad, so that the user can start afresh.
    linked.catch(() => {});
    if (!this.catalog.presets.length) this.catalog = await catalog();
    let state = await linked;
    if (state.settings.command) state = await (await import("./launch.js")).absorbCommand(state);
    // A theme alone may be meant for the page; beside these it is the article's.
    const isOfAnEmbed = state.settings.show || state.settings.controls;
    if (isOfAnEmbed && !this.#embedded) state = withoutEmbedSettings(state, this.catalog.settings);
    return givenToModels(state, this.catalog.settings);
  }

  #edit(edit: Edit, isStep: boolean, source = ""): Promise<void> {
    const { models, settings, lapsed } = edited(this, edit, this.catalog.settings);
    // Back brings back what lapsed, and a link that did not open.
    const undoable = isStep || lapsed.length > 0 || this.unopened;
    if (undoable) this.notice = lapsed.join(" ");
    if (edit.models !== this.models) this.inputError = undefined;
    if (viewName(settings.view) !== this.viewName) this.answer = undefined;
    Object.assign(this, { models, settings, unopened: false, isEdited: true });
    this.#lastSource = source;
    return this.#refresh(undoable, true);
  }

  async #refresh(isStep: boolean, showsWaiting: boolean): Promise<void> {
    const answered = this.track(this.#ask(showsWaiting));
    this.#writeLink(this.question, isStep);
    await answered;
    await this.#linked;
  }

  async #ask(showsWaiting: boolean): Promise<void> {
    const asked = ++this.#asked;
    const waiting = setTimeout(() => {
      if (asked !== this.#asked || !showsWaiting) return;
      this.busy = true;
      this.changed();
    }, BUSY_AFTER_MS);
    const { question } = this;
    let outcome: Pick<Store, "answer" | "error">;
    let forLink: Changes = {};
    try {
      const view = await this.#loadView(this.viewName);
      const answer = await view.answer(acting(question, this.catalog.settings));
      outcome = { answer, error: undefined };
      forLink = view.linkSettings?.(answer) ?? {};
    } catch (cause) {
      outcome = { error: asRefusal(cause) };
    }
    clearTimeout(waiting);
    if (asked !== this.#asked) return;
    if (outcome.answer) this.settings = inLastingForm(this.settings, outcome.answer.report);
    Object.assign(this, outcome, { busy: false });
    if (Object.keys(forLink).length)
      this.#writeLink({ ...question, settings: { ...question.settings, ...forLink } }, false);
    this.changed();
  }

  #writeLink(state: LinkState, isStep: boolean): void {
    const opened = this.#opened;
    this.#linked = this.#linked.then(async () => {
      // A quick answer is drawn first: a change of address takes longer than it does.
      await new Promise((resume) => setTimeout(resume));
      const link = await writeLink(state).catch(() => "");
      const pageLink =
        link && this.#embedded
          ? await writeLink(withoutEmbedSettings(state, this.catalog.settings)).catch(() => "")
          : link;
      if (opened !== this.#opened) return;
      Object.assign(this, { link, pageLink });
      this.onLink(link, isStep);
    });
    this.track(this.#linked);
  }
}
