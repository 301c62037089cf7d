import { CODE_ENTRIES } from "../../common/codes/index.ts";
import { type Json, type JsonPath, stringAt, stringifyJson } from "../../common/json.ts";
import { type Located, within } from "../../common/located.ts";
import { didYouMean } from "../../common/nearest.ts";
import { truncate } from "../../common/wording.ts";
import type { WrittenCase, WrittenStep } from "../../config/fixture-shape.ts";
import { applyEdits, parseEditPath, placeOf, readEdits } from "./edits.ts";
import { type Expectation, type Fixture, isRefusal, type Request, refuse, type Step } from "./fixture.ts";

const IDENTITY: readonly JsonPath[] = [["kind"], ["metadata", "name"]];
const MAX_SHOWN = 60;

/** Each key, with those that mean nothing beside it and what to write instead. */
const CLASHES = [
  ["vary", "steps", "write two cases"],
  ["vary", "rejected", "list the values under vary.rejected"],
  ["steps", "rejected", "the base must be created, so put it in a step"],
  ["steps", "old", "the base is the old object of the first step"],
  ["steps", "subresource", "the base must be created, so put it in a step"],
] as const;

export function plainFixture(manifest: Located): Fixture {
  const request = { manifest, edits: [], old: undefined, subresource: undefined, apply: undefined };
  return { name: undefined, requests: [request], ...expectationOf({}, manifest) };
}

function expectationOf(written: Pick<WrittenCase, "rejected" | "stored" | "warnings">, source: Located): Expectation {
  const { stored, warnings } = written;
  const rejected = written.rejected || [];
  if (stored && isRefusal(rejected))
    refuse(source, ["stored"], "a refused object is not stored: drop this or rejected");
  for (const [index, code] of warnings?.entries() ?? []) {
    if (CODE_ENTRIES.has(code)) continue;
    refuse(source, ["warnings", index], `there is no code "${code}"${didYouMean(code, [...CODE_ENTRIES.keys()])}`);
  }
  return { source, rejected, stored: stored && within(source, ["stored"]), warnings };
}

/** The manifest that `old` is the stored form of. */
function updatedManifest(manifests: readonly Located[], old: Json, source: Located): Located {
  const identity = manifests.length === 1 ? IDENTITY.slice(0, 1) : IDENTITY;
  const found = manifests.find(({ value }) => identity.every((path) => stringAt(value, path) === stringAt(old, path)));
  const wanted = manifests.length === 1 ? "the kind of the object" : "the kind and name of a manifest in the file";
  return found ?? refuse(source, ["old"], `old must have ${wanted}`);
}

function stepOf(written: WrittenStep, source: Located, index: number): Step {
  const { name, subresource, apply, manager, force, version } = written;
  if (force !== undefined && apply !== "server") refuse(source, ["force"], "force needs `apply: server`");
  const title = `step ${index + 1}${name === undefined ? "" : `, ${JSON.stringify(name)},`}`;
  const edits = readEdits(source);
  return { ...expectationOf(written, source), title, edits, subresource, apply, manager, force, version };
}

/** A fixture for each value of a table. Whatever goes wrong in one is shown at its value. */
function rowsOf(fixture: Fixture, base: Request, table: NonNullable<WrittenCase["vary"]>): Fixture[] {
  const { accepted = [], rejected = [] } = table;
  const source = within(fixture.source, ["vary"]);
  if (accepted.length + rejected.length === 0) refuse(source, [], "vary needs a value under accepted or rejected");
  const field = { ...within(source, ["path"]), path: parseEditPath(table.path, within(source, ["path"])) };
  const at = placeOf(field, base.manifest.value);
  const withValue = (value: Located): Request => {
    const around = { value: base.manifest.value, locate: () => value.locate() };
    const { manifest, edits } = applyEdits(around, [{ ...value, path: at }]);
    return { ...base, manifest, edits: [...base.edits, ...edits] };
  };
  const valuesOf = (key: "accepted" | "rejected"): Located[] =>
    (table[key] ?? []).map((_, index) => within(source, [key, index]));
  const others = [{ ...field, value: null }, ...valuesOf("accepted").slice(0, 1)];
  const controls = [base.manifest, ...others.map((value) => withValue(value).manifest)];
  const rowOf = (value: Located): Fixture => {
    const title = `the value ${truncate(stringifyJson(value.value), MAX_SHOWN)}`;
    return { ...fixture, requests: [withValue(value)], row: { title, at, controls } };
  };
  const refusal = { rejected: true, stored: undefined, warnings: undefined } as const;
  return [
    ...valuesOf("accepted").map(rowOf),
    ...valuesOf("rejected").map((value) => ({ ...rowOf(value), ...refusal })),
  ];
}

/**
 * One fixture, but for a table and for `rejected: true`, where each value or manifest has a verdict of its own. Throws
 * an `InputError` for a malformed case.
 */
export function fixturesOfCase(written: WrittenCase, source: Located, manifests: readonly Located[]): Fixture[] {
  const { name, subresource, apply, vary, steps } = written;
  for (const [key, other, advice] of CLASHES)
    if (written[key] && written[other]) refuse(source, [other], `${other} cannot stand beside ${key}: ${advice}`);
  if ((written.set ?? vary ?? steps) && manifests.length > 1)
    refuse(source, ["file"], `set, vary and steps need one base manifest, but this file holds ${manifests.length}`);
  const old = written.old as Json | undefined;
  const updated = old === undefined ? undefined : updatedManifest(manifests, old, source);
  const edits = readEdits(source);
  const requests = manifests.map((manifest): Request => {
    const isOther = updated && updated !== manifest;
    const update = isOther ? { old: undefined, subresource: undefined } : { old, subresource };
    return { ...applyEdits(manifest, edits), ...update, apply };
  });
  const fixture: Fixture = { name, requests, ...expectationOf(written, source) };
  if (vary) return rowsOf(fixture, requests[0] as Request, vary);
  if (steps)
    return [{ ...fixture, steps: steps.map((step, index) => stepOf(step, within(source, ["steps", index]), index)) }];
  if (edits.length > 0) return [{ ...fixture, base: manifests[0] }];
  return fixture.rejected === true ? requests.map((request) => ({ ...fixture, requests: [request] })) : [fixture];
}
