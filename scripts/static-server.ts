// Serves a folder on loopback, compressed and cached as a static host would.
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { extname, join, normalize } from "node:path";
import { brotliCompressSync } from "node:zlib";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".xml": "application/xml",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".txt": "text/plain; charset=utf-8",
};

export interface ServerOptions {
  port?: number;
  /** Slow at first: for measuring, not for everyday serving. */
  brotli?: boolean;
  headers?: Record<string, string>;
}

export function serveFolder(
  folder: string,
  { port = 0, brotli = false, headers }: ServerOptions = {},
): Promise<Server> {
  const compressed = new Map<string, Buffer>();
  const server = createServer(async (request, response) => {
    try {
      const path = normalize(decodeURIComponent(new URL(request.url ?? "", "http://host").pathname)).replace(
        /\/$/,
        "/index.html",
      );
      const body = compressed.get(path) ?? (await readFile(join(folder, path)));
      if (brotli && !compressed.has(path)) compressed.set(path, brotliCompressSync(body));
      response.writeHead(200, {
        "Content-Type": TYPES[extname(path)] ?? "application/octet-stream",
        "Cache-Control": path.includes("/assets/") ? "max-age=31536000, immutable" : "no-cache",
        ...(brotli && { "Content-Encoding": "br" }),
        ...headers,
      });
      response.end(compressed.get(path) ?? body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  return new Promise((resolve, reject) =>
    server.once("error", reject).listen(port, "127.0.0.1", () => resolve(server)),
  );
}

export function originOf(server: Server): string {
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}
