import { Refusal } from "../refusal.js";

/** A model on the Hub, or a place inside it. */
export interface HubPlace {
  id: string;
  revision: string;
  /** A folder or a file; empty for the repository's root. */
  path: string;
  /** A GGUF quantisation, as in owner/name:Q4_K_M. */
  tag: string;
}

const HUB_HOSTS = /^(www\.)?(huggingface\.co|hf\.co)$/;
const ID = /^(?<id>\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(?<revision>[^:\s]+))?(?::(?<tag>.+)|\/(?<path>.*))?$/;
const PAGE =
  /^(?<id>[^/]+(?:\/[^/]+)?)\/(?:tree|blob|resolve|raw|commit)\/(?<revision>refs\/\w+\/[^/]+|[^/]+)\/?(?<path>.*)$/;

/** The part of an address after the Hub's own. No other host is ever contacted. */
function pathOf(address: string, endpoint: URL): string {
  const url = new URL(address.includes("://") ? address : `https://${address}`);
  const onEndpoint = url.origin === endpoint.origin && url.pathname.startsWith(endpoint.pathname);
  if (!onEndpoint && !HUB_HOSTS.test(url.host)) {
    throw new Refusal(`${url.host} is not the Hugging Face Hub. Download the config.json from there and give that.`);
  }
  const path = url.pathname.slice(onEndpoint ? endpoint.pathname.length : 1);
  if (/^(datasets|spaces|collections|papers)\//.test(path)) throw new Refusal(`${address} is not the page of a model.`);
  const shown = url.searchParams.get("show_file_info");
  if (PAGE.test(path)) return path;
  const id = path.split("/", 2).join("/");
  return shown ? `${id}/blob/main/${encodeURIComponent(shown)}` : id;
}

/** Reads owner/name[@revision][:QUANT], owner/name/path, or the address of any page of a model. */
export function readPlace(typed: string, endpoint: URL): HubPlace {
  try {
    if (/^\s*hf:\/\/(datasets|spaces|buckets)\//.test(typed))
      throw new Refusal(`${typed} is not the address of a model.`);
    const text = typed.trim().replace(/^hf:\/\/(models\/)?/, "");
    const isAddress = text.includes("://") || HUB_HOSTS.test(text.split("/")[0] ?? "");
    const rest = isAddress ? pathOf(text, endpoint) : text;
    const { id = "", revision = "main", path = "", tag = "" } = (PAGE.exec(rest) ?? ID.exec(rest))?.groups ?? {};
    if (ID.exec(id)?.groups?.id === id) {
      return { id, revision: decodeURIComponent(revision), path: decodeURIComponent(path).replace(/\/$/, ""), tag };
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
  }
  throw new Refusal(`"${typed.slice(0, 100)}" is not a Hub id or address. An id looks like Qwen/Qwen3-8B.`);
}
