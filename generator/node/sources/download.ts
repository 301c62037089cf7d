import { unescape as decodePercent } from "node:querystring";
import { maskCredentials } from "../../common/credentials.ts";
import { FetchError } from "../../workspace/host.ts";
import { LIMITS } from "../../yaml/limits.ts";
import { describeFailure } from "../failure.ts";
import { decodeText } from "../text.ts";
import { limited, type Transfer } from "./transfer.ts";

const WEB_PAGE = /^\s*<(?:!doctype|html|head|\?xml)/i;

/** `fetch` takes no credentials in a URL. It drops the header when a redirect leads to another origin. */
function requestFor(url: URL): { address: URL; headers: Record<string, string> } {
  const address = Object.assign(new URL(url), { username: "", password: "" });
  if (!url.username && !url.password) return { address, headers: {} };
  const pair = Buffer.from(decodePercent(`${url.username}:${url.password}`));
  return { address, headers: { authorization: `Basic ${pair.toString("base64")}` } };
}

async function bodyOf(url: URL, { signal, heard }: Transfer): Promise<Buffer> {
  const { address, headers } = requestFor(url);
  const response = await fetch(address, { headers, signal });
  if (response.status !== 200) {
    const isRefusal = response.status < 500 && response.status !== 429;
    throw new FetchError(`the server answered HTTP ${response.status}`, isRefusal ? "source-missing" : undefined);
  }
  if (url.protocol === "https:" && !response.url.startsWith("https:"))
    throw new FetchError("it redirects from https to http", "source-missing");
  const parts: Uint8Array[] = [];
  let size = 0;
  heard();
  for await (const part of response.body ?? []) {
    parts.push(part);
    size += part.length;
    heard(size);
  }
  return Buffer.concat(parts);
}

export async function download(url: URL, name: string): Promise<string> {
  const body = await limited({ name, maxBytes: LIMITS.fileBytes }, (transfer) => bodyOf(url, transfer)).catch(
    (thrown: Error) => {
      if (thrown instanceof FetchError) throw thrown;
      // A host with several addresses fails once for each.
      const cause = thrown.cause instanceof AggregateError ? thrown.cause.errors[0] : (thrown.cause ?? thrown);
      throw new FetchError(maskCredentials(describeFailure(cause)).trim());
    },
  );
  const text = decodeText(name, body);
  if (!WEB_PAGE.test(text)) return text;
  throw new FetchError("it is a web page, not YAML or JSON", "source-missing", "Give the URL of the raw file.");
}
