import { readFileSync } from "node:fs";

export const binary = async (): Promise<BufferSource> => readFileSync(`${import.meta.dirname}/full.wasm`);
