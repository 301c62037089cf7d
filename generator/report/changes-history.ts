import { isObject, type JsonObject, jsonEquals } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import { withField } from "../crd/documents.ts";
import type { History, HistoryRequest } from "../diff/types.ts";
import { printCompactYaml } from "./changes-yaml.ts";

const MAX_LINES = 80;
const MAX_LINE_LENGTH = 400;

export function clipped(text: string): string {
  return truncate(text, MAX_LINE_LENGTH);
}

const ACTIONS: Record<HistoryRequest["verb"], (target: string) => string> = {
  create: () => "Create the object",
  replace: (target) => `Replace ${target}`,
  apply: (target) => `Apply ${target} server-side`,
  patch: (target) => `Patch ${target}`,
  get: (target) => `Read ${target}`,
  delete: (target) => `Delete ${target}`,
};

/** What a request says beyond which object it is for. Nothing for one that says no more. */
function bodyOf({ verb, object, subresource }: HistoryRequest): JsonObject | undefined {
  if (verb === "get" || verb === "delete") return undefined;
  if (subresource === "status" && object.status !== undefined) return { status: object.status };
  if (verb !== "patch") return object;
  const { apiVersion: _version, kind: _kind, metadata, ...fields } = object;
  const rest = withField(withField(isObject(metadata) ? metadata : {}, "name", undefined), "namespace", undefined);
  return Object.keys(rest).length > 0 ? { metadata: rest, ...fields } : fields;
}

function yamlLines(object: JsonObject, most: number): string[] {
  const lines = printCompactYaml(object).trimEnd().split("\n");
  const shown = lines.slice(0, most).map(clipped);
  return jsonEquals(shown, lines) ? shown : [...shown, "# Cut short; --format json has all of it."];
}

/** A history as YAML, with a numbered comment for each step. That of a single create is only its object. */
export function historyText(history: History = []): string | undefined {
  const requests = history.filter((step) => step !== "upgrade");
  const [first, second] = requests;
  if (!first) return undefined;
  if (!second && first.verb === "create") return yamlLines(first.object, MAX_LINES).join("\n");
  const differ = (pick: (request: HistoryRequest) => unknown): boolean => new Set(requests.map(pick)).size > 1;
  const hasVersions = differ(({ object }) => object.apiVersion);
  // Who writes only matters to server-side apply.
  const hasWriters = requests.some(({ verb }) => verb === "apply") && requests.some(({ manager }) => manager);
  const bodies = history.map((step) => (step === "upgrade" ? undefined : bodyOf(step)));
  const room = Math.ceil(MAX_LINES / Math.max(bodies.filter(Boolean).length, 1));
  let hasBody = false;
  const lines = history.flatMap((step, index) => {
    const lead = `# ${index + 1}. `;
    if (step === "upgrade") return `${lead}Upgrade the CRD`;
    const { verb, object, subresource, manager = "client", force } = step;
    const body = bodies[index];
    const same = body ? bodies.findIndex((other) => jsonEquals(other, body)) : index;
    const words = [
      ACTIONS[verb](subresource ? `its ${subresource}` : index === history.indexOf(first) ? "the object" : "it"),
      hasVersions && ` in ${String(object.apiVersion).split("/").at(-1)}`,
      hasWriters && body && ` as "${manager}"`,
      hasWriters && force && ", forcing conflicts",
      same < index && `, with what step ${same + 1} sent`,
    ];
    const title = clipped(lead + words.filter(Boolean).join("")).replace(/[\r\n]/g, " ");
    if (!body || same < index) return title;
    const separator = hasBody ? ["---"] : [];
    hasBody = true;
    return [...separator, title, ...yamlLines(body, room)];
  });
  return lines.join("\n");
}
