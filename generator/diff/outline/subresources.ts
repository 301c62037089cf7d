import { rulesReading } from "../../analysis/visibility.ts";
import { jsonEquals, stringAt } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import { compatible, describe, suspected, unknown } from "../effects.ts";
import type { Check, PartChange } from "../types.ts";
import { keywordsAboveSee } from "../witness/side-effects.ts";
import type { VersionSite } from "./version.ts";

const STATUS = [{ kind: "property", name: "status" }] as const;

function status({ old, next, trial }: VersionSite): PartChange[] {
  const [had, has] = [old.hasStatus, next.hasStatus];
  if (had === has) return [];
  const at = ["subresources", "status"];
  if (had) {
    const base = trial.builder.withSample([])?.object ?? {};
    const witness = trial.judge({ object: withField(base, "status", "ready"), at: ["status"] });
    return [
      suspected(
        witness,
        "the status subresource was removed: writes to it fail, and status is checked with the rest",
        ...at,
      ),
    ];
  }
  const message = "the status subresource was added, so status is now dropped from other writes";
  const root = next.root;
  const isRead = rulesReading(root, STATUS).some(({ depth }) => depth === 0);
  const isNeeded =
    root.required.includes("status") || root.minProperties !== undefined || keywordsAboveSee(root, STATUS);
  if (!isRead && !isNeeded) {
    const hadStatus = old.root.properties.has("status") || old.root.preservesUnknown;
    return [(hadStatus ? unknown : compatible)(message, ...at)];
  }
  const witness = trial.judge(
    trial.builder.withSample(STATUS),
    ({ path }) => path.length === 0 || path[0] === "status",
  );
  return [suspected(witness, message, ...at)];
}

function scale({ old, next, trial }: VersionSite): PartChange[] {
  const [before, after] = [old.scale, next.scale];
  if (jsonEquals(before, after)) return [];
  const names = stringAt(after, ["specReplicasPath"])?.split(".").slice(1);
  const path = names?.map((name) => ({ kind: "property" as const, name }));
  const witness = path && trial.withValues(path, [-1, 2 ** 31, "a"]);
  return [suspected(witness, describe("the scale subresource", before, after), "subresources", "scale")];
}

export const subresources: Check<VersionSite> = {
  name: "subresources",
  keys: ["subresources"],
  run: (site) => [...status(site), ...scale(site)],
};
