import { rulesReading } from "../../analysis/visibility.ts";
import { jsonEquals, stringAt } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import { breaking, compatible, describe, fieldOf, harmless, suspected, unknown, without } from "../effects.ts";
import type { Check, PartChange, Sides } from "../types.ts";
import { keywordsAboveSee } from "../witness/side-effects.ts";
import type { Trial } from "../witness/trial.ts";

interface VersionSite extends Sides<VersionModel> {
  trial: Trial;
}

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

const subresources: Check<VersionSite> = {
  name: "subresources",
  keys: ["subresources"],
  run: (site) => [...status(site), ...scale(site)],
};

const PRESENTATION = ["deprecationWarning", "additionalPrinterColumns"];

function served({ old, next }: VersionSite): PartChange[] {
  if (old.isServed === next.isServed) return [];
  return [
    next.isServed
      ? compatible("the version is now served", "served")
      : breaking("the version is no longer served", "served"),
  ];
}

function deprecated({ old, next }: VersionSite): PartChange[] {
  if (Boolean(old.written.deprecated) === Boolean(next.written.deprecated)) return [];
  return [compatible(`the version is ${next.written.deprecated ? "now" : "no longer"} deprecated`, "deprecated")];
}

function selectable({ old, next }: VersionSite): PartChange[] {
  const [before = [], after = []] = [old, next].map(({ written: { selectableFields } }) =>
    [selectableFields ?? []].flat().map((field) => field?.jsonPath),
  );
  return [
    ...without(before, after).map((path) =>
      unknown(`${describe("selectable field", path, undefined)}, so lists that select by it fail`, "selectableFields"),
    ),
    ...without(after, before).map((path) =>
      compatible(describe("selectable field", undefined, path), "selectableFields"),
    ),
  ];
}

export const VERSION_CHECKS: readonly Check<VersionSite>[] = [
  { name: "version", keys: ["served"], run: served },
  { name: "deprecated", keys: ["deprecated"], run: deprecated },
  { name: "selectable-fields", keys: ["selectableFields"], run: selectable },
  {
    name: "presentation",
    keys: PRESENTATION,
    run: ({ old, next }) =>
      harmless(PRESENTATION, (key) => ({ old: fieldOf(old.written, key), next: fieldOf(next.written, key) })),
  },
  subresources,
  // Compared elsewhere: the first for the whole CRD, the second node by node.
  { name: "version", keys: ["storage", "schema"], run: () => [] },
];
