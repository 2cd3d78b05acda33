// As JavaScript, the binary passes through any bundler with no set-up.
export const binary = async (): Promise<BufferSource> => (await import("#bytes/full.wasm")).default;
