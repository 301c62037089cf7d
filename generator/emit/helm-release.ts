/** A template as a release holds it. */
interface ReleasePart {
  /** Undefined in a subchart, whose templates are not kept. */
  template: string | undefined;
  rendered: string;
}

/** What a Secret's values may add up to. */
export const RELEASE_LIMIT = 1024 * 1024;
/** The estimate can be 3% low. */
const WARNED_FROM = 0.95 * RELEASE_LIMIT;

function base64(text: string): string {
  const bytes = new TextEncoder().encode(text);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 0x2000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x2000));
  return btoa(binary);
}

/** The bytes that some templates take in a release's Secret, if that is near its limit or over it: JSON, gzipped, in base64. */
export async function excessiveReleaseSize(parts: readonly ReleasePart[]): Promise<number | undefined> {
  const encoded = (bytes: number): number => 4 * Math.ceil(bytes / 3);
  const size = (text: string): number => new TextEncoder().encode(JSON.stringify(text)).length;
  // Most charts fit even unzipped, which takes no encoding to see. A template's JSON wrapping is under 64 bytes.
  const most = parts.reduce(
    (sum, { template = "", rendered }) => sum + 64 + encoded(size(template)) + size(rendered),
    0,
  );
  if (encoded(most) < WARNED_FROM) return undefined;
  const templates = parts.flatMap(({ template }) => (template === undefined ? [] : { data: base64(template) }));
  const json = JSON.stringify({ templates, manifest: parts.map(({ rendered }) => rendered).join("") });
  const release = new Blob([json]);
  const zipped = await new Response(release.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  return encoded(zipped.byteLength) >= WARNED_FROM ? encoded(zipped.byteLength) : undefined;
}
