import * as z from "zod/mini";
import { error, InputError } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import { cloneJson, compareText, type Json, stringifyJson, valueAt } from "../common/json.ts";
import { PathSyntaxError, parseDocumentPath, parseSchemaPath } from "../crd/path.ts";
import { printFlow, printInline } from "../yaml/print.ts";
import { parseSource } from "../yaml/source.ts";
import { checkShape } from "./check-shape.ts";

const FORMAT_VERSION = 2;
const HEADER = "# Written by `crdsmith generate`. Commit it: it says what is crdsmith's to replace, remove or undo.";

function pathText(parse: (text: string) => unknown): z.ZodMiniString {
  const isPath = (text: string): boolean => {
    try {
      return Boolean(parse(text));
    } catch (thrown) {
      if (thrown instanceof PathSyntaxError) return false;
      throw thrown;
    }
  };
  return z.string().check(z.refine(isPath, "this is no path"));
}

const json = z.optional(z.custom<Json>());
const count = z.optional(z.int().check(z.minimum(0)));
const patchEdit = z.strictObject({
  /** A key, which has `set` or `was` or both; or a list, which has `added` or `removed`. */
  at: pathText(parseDocumentPath),
  set: json,
  was: json,
  added: json,
  removed: json,
  index: count,
  /** How what was there was laid out: see `EntryLayout`. */
  text: z.optional(z.string()),
  after: z.optional(z.nullable(z.string())),
  below: count,
});
const ruleSite = { version: z.string(), path: pathText(parseSchemaPath), knownBy: z.string() };
const ruleEdit = z.strictObject({
  ...ruleSite,
  /** Of the rules of that message as they were left. Format 1 had none. */
  hash: z.optional(z.string()),
  /** They were there already, just as the config has them. */
  found: z.optional(z.literal(true)),
  /** The rules that they replaced; empty where the node had an empty list. */
  was: z.optional(z.array(z.custom<Json>())),
});
const crdEdits = z.strictObject({
  patches: z.optional(z.array(patchEdit)),
  /** What a patch had removed before any lock could keep it. */
  gone: z.optional(z.array(z.string())),
  rules: z.optional(z.array(ruleEdit)),
});
const fileEntry = z.strictObject({ hashes: z.array(z.string()), from: z.optional(z.string()) });
const hex = (length: number): z.ZodMiniString =>
  z
    .string()
    .check(z.refine((text) => text.length === length && /^[0-9a-f]+$/.test(text), `this needs ${length} hex digits`));
const pin = z.lazy(() =>
  z.union([
    z.strictObject({ git: z.string(), ref: z.string(), commit: hex(40) }),
    z.strictObject({ url: z.string(), variant: z.optional(z.string()), sha256: hex(64) }),
  ]),
);
const section = z.strictObject({
  fromFormat1: z.optional(z.literal(true)),
  sources: z.optional(z.nullable(z.array(pin))),
  files: z.optional(z.record(z.string(), z.union([z.string(), fileEntry]))),
  inPlace: z.optional(z.record(z.string(), crdEdits)),
});
const format2 = z.strictObject({
  version: z.literal(FORMAT_VERSION),
  configs: z.record(z.string(), z.nullable(section)),
});
const format1 = z.strictObject({
  version: z.literal(1),
  files: z.array(z.string()),
  rules: z.array(z.strictObject({ crd: z.string(), ...ruleSite })),
});

/** What a source had when it was first read. */
export type Pin = z.infer<typeof pin>;
export type PatchEdit = z.infer<typeof patchEdit>;
export type RuleEdit = z.infer<typeof ruleEdit>;
/** What a config did to a CRD that it patches in place. An edit counts only while the CRD bears it out. */
export type CrdEdits = z.infer<typeof crdEdits>;
/** No hash comes from format 1, and several from a merge. `from` is its path in the config, if that has a variable. */
export type LockedFile = z.infer<typeof fileEntry>;

/** What the runs of one config have left. */
export interface Section {
  sources?: readonly Pin[] | undefined;
  /** By their paths from the config. */
  files: ReadonlyMap<string, LockedFile>;
  /** By the CRD's name. */
  inPlace: ReadonlyMap<string, CrdEdits>;
  /** Nothing is known of its patches. */
  fromFormat1?: boolean | undefined;
}

export interface Lock {
  version: number;
  /** By the config's file name. */
  configs: ReadonlyMap<string, Section>;
}

export function ruleKey({ version, path, knownBy }: RuleEdit): string {
  return JSON.stringify([version, path, knownBy]);
}

/** Which source a pin is of. */
export function pinKey(one: Pin): string {
  return JSON.stringify("git" in one ? [one.git, one.ref] : [one.url, one.variant, "url"]);
}

function distinct<T>(...lists: (readonly T[] | undefined)[]): T[] {
  return [...new Map(lists.flatMap((list) => list ?? []).map((item) => [stringifyJson(item), item])).values()];
}

function mergeMaps<T>(maps: readonly ReadonlyMap<string, T>[], merge: (a: T, b: T) => T): Map<string, T> {
  const merged = new Map<string, T>();
  for (const [key, value] of maps.flatMap((map) => [...map])) {
    const first = merged.get(key);
    merged.set(key, first === undefined ? value : merge(first, value));
  }
  return merged;
}

/** All that some sections say, the first one's first. */
export function mergeSections(...sections: Section[]): Section {
  return {
    sources: distinct(...sections.map(({ sources }) => sources)),
    files: mergeMaps(
      sections.map(({ files }) => files),
      (a, b) => ({ hashes: distinct(a.hashes, b.hashes), from: a.from ?? b.from }),
    ),
    inPlace: mergeMaps(
      sections.map(({ inPlace }) => inPlace),
      (a, b) => ({
        patches: distinct(a.patches, b.patches),
        gone: distinct(a.gone, b.gone),
        rules: distinct(a.rules, b.rules),
      }),
    ),
    fromFormat1: sections.some(({ fromFormat1 }) => fromFormat1),
  };
}

function migrated({ files, rules }: z.infer<typeof format1>): Section {
  return mergeSections(
    { files: new Map(files.map((file) => [file, { hashes: [] }])), inPlace: new Map(), fromFormat1: true },
    ...rules.map(({ crd, ...rule }) => ({ files: new Map(), inPlace: new Map([[crd, { rules: [rule] }]]) })),
  );
}

function sectionOf({ sources, files = {}, inPlace = {}, fromFormat1 }: z.infer<typeof section>): Section {
  const entries = Object.entries(files).map(([path, file]): [string, LockedFile] => [
    path,
    typeof file === "string" ? { hashes: [file] } : file,
  ]);
  return { sources: sources ?? [], files: new Map(entries), inPlace: new Map(Object.entries(inPlace)), fromFormat1 };
}

/** Format 1 knew one config, which is taken to be `soleConfig`. Throws an `InputError`. */
export function parseLock(file: string, text: string, soleConfig: string): Lock {
  const document = parseSource(file, text).documents.find(({ value }) => value !== null);
  if (!document) throw new InputError(error("lock", "the lock is empty", { file, line: 1 }));
  const version = valueAt(document.value, ["version"]);
  if (typeof version === "number" && version > FORMAT_VERSION) {
    const message = `the lock has format ${version}, from a later crdsmith: upgrade this one to read it`;
    throw new InputError(error("lock", message, document.locate(["version"])));
  }
  if (version === 1) {
    return { version, configs: new Map([[soleConfig, migrated(checkShape(format1, document, "lock"))]]) };
  }
  const configs = Object.entries(checkShape(format2, document, "lock").configs);
  return { version: FORMAT_VERSION, configs: new Map(configs.map(([name, one]) => [name, sectionOf(one ?? {})])) };
}

/** The sides of a merge as one lock. Throws an `InputError` unless each of them is a lock. */
export function parseMergedLock(file: string, sides: readonly string[], soleConfig: string): Lock {
  const errors = new InputErrors();
  const locks = sides.flatMap((text) => errors.attempt(() => parseLock(file, text, soleConfig)) ?? []);
  errors.throwIfAny();
  const configs = locks.map((lock) => lock.configs);
  return { version: FORMAT_VERSION, configs: mergeMaps(configs, mergeSections) };
}

function block(key: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`${printInline(key)}:`, ...lines.map((line) => `  ${line}`)] : [];
}

function sorted<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map].sort(([a], [b]) => compareText(a, b));
}

function sectionLines({ sources = [], files, inPlace, fromFormat1 }: Section): string[] {
  const flow = (value: unknown): string => printFlow(cloneJson(value) as Json, false);
  const items = (list: readonly unknown[]): string[] => list.map((item) => `- ${flow(item)}`);
  const fileLines = sorted(files).map(([path, { hashes, from }]) => {
    const isPlain = hashes.length === 1 && from === undefined;
    return `${printInline(path)}: ${flow(isPlain ? hashes[0] : { hashes, from })}`;
  });
  const crdLines = sorted(inPlace).flatMap(([crd, { patches = [], gone = [], rules = [] }]) =>
    block(crd, [
      ...block("patches", items(patches)),
      ...block("gone", items(gone.toSorted(compareText))),
      ...block("rules", items(rules.toSorted((a, b) => compareText(ruleKey(a), ruleKey(b))))),
    ]),
  );
  return [
    ...(fromFormat1 ? ["fromFormat1: true"] : []),
    ...block("sources", items(sources.toSorted((a, b) => compareText(pinKey(a), pinKey(b))))),
    ...block("files", fileLines),
    ...block("inPlace", crdLines),
  ];
}

export function isEmpty(section: Section): boolean {
  return sectionLines(section).length === 0;
}

/** Each entry takes one line, so that no merge can make one out of the halves of two. */
export function printLock(configs: Lock["configs"]): string {
  const lines = sorted(configs).flatMap(([name, one]) => block(name, sectionLines(one)));
  const body = lines.length > 0 ? block("configs", lines) : ["configs: {}"];
  return `${[HEADER, `version: ${FORMAT_VERSION}`, ...body].join("\n")}\n`;
}
