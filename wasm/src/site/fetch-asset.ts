/** A file of the folder that the page's scripts are in. */
export async function fetchAsset(path: string): Promise<Response> {
  const response = await fetch(new URL(path, import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}
