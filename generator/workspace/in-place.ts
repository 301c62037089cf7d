import { InputErrors } from "../common/input-errors.ts";
import { type Json, type JsonPath, withValueAt } from "../common/json.ts";
import type { CrdEdits } from "../config/lock.ts";
import type { Crd } from "../crd/types.ts";
import { Draft } from "../inject/draft.ts";
import { type History, InPlace, type Restored } from "../inject/in-place.ts";
import { layoutAt, withLayout } from "../yaml/entry-layout.ts";
import { joinDocuments, rewriteDocument } from "../yaml/rewrite.ts";
import { parseSource, type SourceFile } from "../yaml/source.ts";
import { conflictSides } from "./checkout.ts";
import { type CrdManifest, crdsOf } from "./crds.ts";
import { configExists, ownSection, type Records } from "./lock-file.ts";
import type { Project } from "./project.ts";

/** Gives what the records say of a CRD that is patched in place. */
export function historiesIn(project: Project, records: Records): (crd: CrdManifest) => History {
  const { committed, local, journals } = records;
  const own = ownSection(records);
  const sections = [...committed.others, ...(local?.others ?? [])].filter(([name]) => configExists(project, name));
  const hasNone = committed.text === undefined && journals.length === 0 && own.inPlace.size === 0;
  return ({ value, document, path }) => {
    const { name } = value.metadata;
    const others = sections.flatMap(([config, { inPlace }]): [string, CrdEdits][] => {
      const edits = inPlace.get(name);
      return edits ? [[config, edits]] : [];
    });
    return {
      edits: own.inPlace.get(name),
      others: new Map(others),
      unrecorded: own.fromFormat1 ? "format 1" : hasNone ? "no lock" : undefined,
      layoutAt: (place, isTaken) => layoutAt(document, [...path, ...place], isTaken),
    };
  };
}

/** An entry can go behind another only once that one is in its place. */
function leadersFirst(restored: readonly Restored[]): Restored[] {
  const byPlace = new Map(restored.map((one) => [JSON.stringify(one.place), one]));
  const ordered = new Set<Restored>();
  const add = (place: JsonPath): void => {
    const one = byPlace.get(JSON.stringify(place));
    if (!one) return;
    byPlace.delete(JSON.stringify(place));
    if (typeof one.layout.after === "string") add(place.with(-1, one.layout.after));
    ordered.add(one);
  };
  for (const { place } of restored) add(place);
  return [...ordered];
}

/** A file with its CRDs as they have become, and with the comments and layout of all that a patch has given back. */
export function withRestoredText(
  source: SourceFile,
  crds: readonly { manifest: CrdManifest; value: Crd; restored: readonly Restored[] }[],
): SourceFile {
  const texts = source.documents.map((document) => {
    const own = crds.filter(({ manifest }) => manifest.document === document);
    const value = own.reduce(
      (whole, one) => withValueAt(whole, one.manifest.path, one.value as unknown as Json),
      document.value,
    );
    let text = rewriteDocument(document, value);
    for (const { manifest, restored } of own) {
      for (const { place, layout } of leadersFirst(restored))
        text = withLayout(text, value, [...manifest.path, ...place], layout);
    }
    return text;
  });
  return parseSource(source.file, joinDocuments(source, texts));
}

/** Our side of a file with conflict markers, if the sides differ only in what runs of `generate` did to them. */
export function resolvedSource(
  file: string,
  text: string,
  historyOf: (crd: CrdManifest) => History,
): SourceFile | undefined {
  const undone = (source: SourceFile): string => {
    const crds = crdsOf([source]).map((manifest) => {
      const draft = new Draft(manifest, () => ({}));
      // Making one undoes the edits.
      new InPlace(draft, historyOf(manifest), false);
      return { manifest, value: draft.value, restored: [] };
    });
    return withRestoredText(source, crds).text;
  };
  return new InputErrors().attempt(() => {
    const [ours, theirs] = conflictSides(text).map((side) => parseSource(file, side));
    return ours && theirs && undone(ours) === undone(theirs) ? ours : undefined;
  });
}
