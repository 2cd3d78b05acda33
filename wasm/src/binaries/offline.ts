// Not a dynamic import: in a bundle of one file, that would copy each byte of the array as a property.
import bytes from "#bytes/full.wasm";

export const binary = async (): Promise<BufferSource> => bytes;
