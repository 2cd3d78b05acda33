// Requests to one repository of the Hub, and what each failure means.
import { Refusal } from "../refusal.js";
import type { HubPlace } from "./address.js";

const SILENCE_MS = 15_000;
const LISTING_BYTES = 8 << 20;
const MOST_LISTING_PAGES = 200;
const INSTEAD = "give the model's config.json instead";

async function readStart(response: Response, length: number, heard: () => void): Promise<Uint8Array> {
  const chunks: BlobPart[] = [];
  const reader = response.body?.getReader();
  for (let size = 0; reader && size < length; heard()) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    size += value.length;
  }
  return new Uint8Array(await new Blob(chunks).slice(0, length).arrayBuffer());
}

export class Repository {
  private revision: string;

  constructor(
    private readonly place: HubPlace,
    private readonly endpoint: URL,
    private readonly token?: string,
    private readonly signal?: AbortSignal,
  ) {
    this.revision = place.revision;
    if (token && !/^[!-~]+$/.test(token))
      throw new Refusal("The access token has characters that no token has. Copy it again.");
  }

  /** At most `length` bytes from the start of a file, or nothing if there is no such file. */
  async read(path: string, length: number): Promise<Uint8Array | undefined> {
    const segments = [this.revision, ...path.split("/")];
    if (segments.some((segment) => /^\.*$/.test(segment))) throw new Refusal(`${path} is not a path in a repository.`);
    const url = new URL(`${this.place.id}/resolve/${segments.map(encodeURIComponent).join("/")}`, this.endpoint);
    const found = await this.get(url, length, !path.endsWith(".json"));
    // Every later file then comes from the same commit, even if the branch moves.
    this.revision = found?.headers.get("X-Repo-Commit") ?? this.revision;
    return found?.bytes;
  }

  /** The paths of all its files. */
  async list(): Promise<string[]> {
    const paths: string[] = [];
    let next: string | undefined =
      `api/models/${this.place.id}/tree/${encodeURIComponent(this.revision)}?recursive=true`;
    for (let page = 0; next; page++) {
      if (page === MOST_LISTING_PAGES) {
        throw new Refusal(`${this.place.id} has too many files to list. Name the file, as ${this.place.id}/FILE.gguf.`);
      }
      // A mirror may name the Hub itself as the next page's host, so only the query is taken from there.
      const found = await this.get(new URL(next, this.endpoint), LISTING_BYTES, false);
      if (!found) break;
      try {
        for (const entry of JSON.parse(new TextDecoder().decode(found.bytes))) paths.push(String(entry.path));
      } catch {
        throw new Refusal(
          `${this.endpoint.host} sent a list of files that cannot be read. Name the file, or ${INSTEAD}.`,
        );
      }
      const query: string | undefined = found.headers.get("Link")?.match(/<[^?>]*(\?[^>]*)>;\s*rel="next"/)?.[1];
      next = query && next.replace(/\?.*/s, () => query);
    }
    return paths;
  }

  private async get(
    url: URL,
    length: number,
    ranged: boolean,
  ): Promise<{ bytes: Uint8Array; headers: Headers } | undefined> {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const heard = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), SILENCE_MS);
    };
    try {
      heard();
      // fetch() itself drops Authorization when a large file redirects to another origin.
      const response = await fetch(url, {
        headers: {
          ...(ranged && { Range: `bytes=0-${length - 1}` }),
          ...(this.token && { Authorization: `Bearer ${this.token}` }),
        },
        credentials: "omit",
        referrerPolicy: "no-referrer",
        signal: this.signal ? AbortSignal.any([this.signal, stop.signal]) : stop.signal,
      });
      if (response.ok) return { bytes: await readStart(response, length, heard), headers: response.headers };
      const failure = this.failure(response);
      if (failure) throw new Refusal(failure);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal || this.signal?.aborted) throw error;
      const cause = stop.signal.aborted ? "did not answer in time" : "could not be reached: you may be offline";
      throw new Refusal(
        `The Hub at ${this.endpoint.host} ${cause}. Check the connection, pick a preset, or ${INSTEAD}.`,
        "unavailable",
      );
    } finally {
      clearTimeout(timer);
      stop.abort(); // a server that ignores Range would send the whole file
    }
  }

  /** Nothing for a file that is merely not there. */
  private failure({ status, headers }: Response): string | undefined {
    const { id, revision } = this.place;
    const code = headers.get("X-Error-Code");
    const asToken = "an access token (for the command, HF_TOKEN or `hf auth login`)";
    if (code === "GatedRepo") {
      return this.token
        ? `${id} is gated, and this token has no access. Accept the licence on its page, or ${INSTEAD}.`
        : `${id} is gated. Accept the licence on its page and give ${asToken}, or ${INSTEAD}.`;
    }
    if (code === "RevisionNotFound") return `${id} has no revision "${revision}". Give a branch, a tag or a commit.`;
    if (
      status === 401 &&
      this.token &&
      /invalid (credentials|user token)|expired/i.test(headers.get("X-Error-Message") ?? "")
    ) {
      return "The Hub did not accept the access token: it is invalid or has expired. Make a new one, or use none.";
    }
    if (code === "RepoNotFound" || status === 401) {
      return `${id} was not found on the Hub, or is private. Check the spelling${this.token ? " and the token's access" : `, or give ${asToken}`}.`;
    }
    if (status === 429) {
      const seconds =
        headers.get("RateLimit")?.match(/\bt=(\d+)/)?.[1] ?? headers.get("Retry-After")?.match(/^\d+$/)?.[0];
      return `The Hub's rate limit was reached. Try again in ${seconds ? `${seconds} seconds` : "five minutes"}, or ${INSTEAD}.`;
    }
    if (status === 403)
      return `The Hub denied access to ${id} (HTTP 403). Check the token's permissions, or ${INSTEAD}.`;
    return status === 404 ? undefined : `The Hub failed with HTTP ${status}. Try again later, or ${INSTEAD}.`;
  }
}
