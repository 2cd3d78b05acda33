import full from "#url/full.wasm";

export async function binary(): Promise<BufferSource> {
  const response = await fetch(new URL(full, import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}
