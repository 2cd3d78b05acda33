import type { JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { searchPresets } from "./preset-search.js";

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  presets: string[];
  takesFocus?: boolean;
  onPick(id: string): void;
  /** Without it, only presets are offered. */
  onLookUp?(idOrAddress: string): void;
}

/** A combobox over the presets. What is no preset can be looked up on the Hub, if the user chooses to. */
export function ModelSearch({ label, value, placeholder, presets, takesFocus, onPick, onLookUp }: Props): JSX.Element {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState<string>();
  const [active, setActive] = useState(0);
  const typed = query?.trim() ?? "";
  const found = query === undefined ? [] : searchPresets(presets, typed);
  const options = onLookUp && typed.includes("/") && !presets.includes(typed) ? [...found, typed] : found;

  useLayoutEffect(() => {
    const list = document.getElementById(id);
    const item = list?.children[active] as HTMLElement | undefined;
    // scrollIntoView would move the page around an embed, too.
    if (list && item)
      list.scrollTop = Math.min(
        item.offsetTop,
        Math.max(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight),
      );
  }, [active]);

  useLayoutEffect(() => void (takesFocus && input.current?.focus()), [takesFocus]);

  const search = (text?: string): void => {
    setQuery(text);
    setActive(0);
  };
  const choose = (index: number): void => {
    if (index < found.length) onPick(found[index] as string);
    else if (options[index]) onLookUp?.(typed);
    else return;
    search();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && query === undefined) search("");
    else if (step) setActive((active + step + options.length) % (options.length || 1));
    else if (event.key === "Enter") choose(active);
    else if (event.key === "Escape") search();
    else return;
    event.preventDefault();
  };

  return (
    <div class="search">
      <input
        ref={input}
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={options.length > 0}
        aria-controls={id}
        aria-activedescendant={options.length ? `${id}-${active}` : undefined}
        placeholder={placeholder ?? (onLookUp ? "Search, or type a Hub id" : "Search")}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        value={query ?? value}
        onClick={() => query === undefined && search("")}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => search(event.currentTarget.value)}
        onBlur={() => search()}
        onKeyDown={onKeyDown}
      />
      <div
        id={id}
        role="listbox"
        aria-label="Models"
        class="options"
        hidden={!options.length}
        tabIndex={-1}
        onMouseDown={(event) => event.preventDefault()}
      >
        {options.map((text, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the combobox takes the keys
          <div
            key={text}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onClick={() => choose(index)}
          >
            {index < found.length ? text : `Look up ${text} on Hugging Face`}
          </div>
        ))}
      </div>
      {typed && !options.length && (
        <p class="options">No preset matches.{onLookUp && " Type a Hub id (org/name), or paste its config."}</p>
      )}
    </div>
  );
}
