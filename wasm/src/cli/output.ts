import { writeSync } from "node:fs";
import { printable } from "../render/text.js";

export const printableLines = (text: string): string => text.split("\n").map(printable).join("\n");

/** Setting up process.stdout takes a tenth of a whole run, so it only gets what a direct write could not take. */
export function print(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    if (process.platform !== "win32") written = writeSync(1, bytes);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EPIPE") return;
    if (code !== "EAGAIN") throw error;
  }
  // A reader that has seen enough, as head does, is no error.
  if (written < bytes.length) process.stdout.on("error", () => {}).write(bytes.subarray(written));
}
