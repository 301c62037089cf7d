import { childSchema, type PathPattern, type SchemaPath, type SchemaStep } from "./path.ts";
import type { Schema } from "./types.ts";
import { childrenOf } from "./walk.ts";

/** The places in a pattern that the steps so far can have led to. */
type Progress = ReadonlySet<number>;

function withSkips(pattern: PathPattern, places: readonly number[]): Progress {
  const all = new Set(places);
  for (const place of all) if (pattern[place]?.kind === "any") all.add(place + 1);
  return all;
}

function advance(pattern: PathPattern, progress: Progress, fits: (wanted: SchemaStep) => boolean): Progress {
  const places = [...progress].flatMap((place) => {
    const wanted = pattern[place];
    if (wanted?.kind === "any") return place;
    return wanted && fits(wanted) ? place + 1 : [];
  });
  return withSkips(pattern, places);
}

function isSame(wanted: SchemaStep, step: SchemaStep): boolean {
  return wanted.kind === "property" ? step.kind === "property" && step.name === wanted.name : wanted.kind === step.kind;
}

/** The steps of a pattern before its first `**`. */
export function fixedStart(pattern: PathPattern): SchemaPath {
  const end = pattern.findIndex(({ kind }) => kind === "any");
  return pattern.slice(0, end < 0 ? undefined : end) as SchemaPath;
}

/** The paths of the nodes that a pattern names, each once, parents first. */
export function pathsMatching(root: Schema, pattern: PathPattern): SchemaPath[] {
  const start = fixedStart(pattern);
  const top = start.reduce<Schema | undefined>((schema, step) => schema && childSchema(schema, step), root);
  const found: SchemaPath[] = [];
  const visit = (schema: Schema, path: SchemaPath, progress: Progress): void => {
    if (progress.has(pattern.length)) found.push(path);
    if (start.length === pattern.length) return;
    for (const [step, child] of childrenOf(schema)) {
      const next = advance(pattern, progress, (wanted) => isSame(wanted, step));
      visit(child, [...path, step], next);
    }
  };
  if (top) visit(top, start, withSkips(pattern, [start.length]));
  return found;
}

/** Whether a pattern names a node or one above it. In an object, a map's key looks like a field. */
export function covers(pattern: PathPattern, path: SchemaPath): boolean {
  let progress = withSkips(pattern, [0]);
  for (const step of path) {
    if (progress.has(pattern.length)) break;
    progress = advance(pattern, progress, (wanted) =>
      wanted.kind === "values" ? step.kind !== "items" : isSame(wanted, step),
    );
  }
  return progress.has(pattern.length);
}

/** Whether a pattern names that very node. */
export function matches(pattern: PathPattern, path: SchemaPath): boolean {
  const start = withSkips(pattern, [0]);
  const end = path.reduce((progress, step) => advance(pattern, progress, (wanted) => isSame(wanted, step)), start);
  return end.has(pattern.length);
}
