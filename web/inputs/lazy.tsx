import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";

/** A component whose code is downloaded when it is first drawn. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const Failed = () => <p class="error">This part could not be loaded. Reload the page.</p>;
  return (props) => {
    const [Loaded, setLoaded] = useState<FunctionComponent<Props>>();
    useEffect(
      () =>
        void load()
          .catch(() => Failed)
          .then((component) => setLoaded(() => component)),
      [],
    );
    return Loaded ? <Loaded {...props} /> : null;
  };
}
