// A worker is sent its binary by the page, which has it already, even when it was opened from disk.
const posted = new Promise<BufferSource>((resolve) =>
  addEventListener("message", ({ data }) => resolve(data.binary), { once: true }),
);

export const binary = (): Promise<BufferSource> => posted;
