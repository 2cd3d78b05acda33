// The core reads UTF-8. PowerShell and Excel save UTF-16, and say so in a byte-order mark.

const MARKED: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** The decoder for a file that starts with these bytes. It drops the mark. */
export const decoderFor = (start: Uint8Array): TextDecoder => new TextDecoder(MARKED[start.subarray(0, 2).join()]);

/** A file's bytes, or pasted text, as the UTF-8 that the core takes. */
export const asUtf8 = (input: string | Uint8Array): Uint8Array =>
  new TextEncoder().encode(typeof input === "string" ? input : decoderFor(input).decode(input));
