import { type Diagnostic, InputError, warning } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import { type Json, stringAt, valueAt, withValueAt } from "../../common/json.ts";
import type { OutputFile } from "../../common/output.ts";
import { reportProgress } from "../../common/progress.ts";
import { JSON_NAME, whyOutsideFolder } from "../../config/output.ts";
import {
  fillPlaceholders,
  isPlaceholder,
  type Placeholders,
  placeholdersIn,
  placeholdersOf,
} from "../../config/placeholders.ts";
import type { Entry } from "../../config/reader.ts";
import { configError } from "../../config/reader.ts";
import type { CrdOutput } from "../../config/types.ts";
import { isCrdOrXrd } from "../../crd/outline.ts";
import type { Crd } from "../../crd/types.ts";
import { asJson, type DocumentText, joinYaml, printedAnew } from "../../emit/documents.ts";
import { type HelmDocument, helmTemplate } from "../../emit/helm.ts";
import { templateName } from "../../emit/helm-safety.ts";
import { type Build, type BuiltOutput, type CrdInput, patchesInPlace } from "../../workspace/build.ts";
import type { CrdManifest } from "../../workspace/crds.ts";
import type { OutputCrd } from "../../workspace/output-crds.ts";
import { stemOf } from "../../workspace/paths.ts";
import { type Project, withEnvironment } from "../../workspace/project.ts";
import { manifestsOf } from "../../yaml/manifests.ts";
import { joinDocuments, lineBreakOf, rewriteDocument } from "../../yaml/rewrite.ts";
import type { SourceDocument } from "../../yaml/source.ts";

/** A file of CRDs. Its path is relative to its output's folder, unless it is an input that is patched in place. */
interface CrdFile extends OutputFile {
  crds: string[];
  /** The input that it is a copy of. */
  input?: string | undefined;
  inPlace?: boolean;
  /** For a Helm template, its manifests without the Helm text. */
  rendered?: string | undefined;
}

/** One manifest, or comments alone, ready to stand in any file. */
interface Piece extends HelmDocument {
  crd?: { value: Crd; placeholders: Placeholders };
}

/** Several outputs often write the same CRD, and an edit costs a parse. */
class Rewriter {
  readonly #texts = new WeakMap<object, string>();

  textOf(document: SourceDocument, value: Json): string {
    if (typeof value !== "object" || value === null) return document.text;
    const text = this.#texts.get(value) ?? rewriteDocument(document, value);
    this.#texts.set(value, text);
    return text;
  }
}

/** What the outputs of one build have in common. */
interface Emitting {
  project: Project;
  inputs: readonly CrdInput[];
  rewriter: Rewriter;
}

/** The input's text with each CRD as `valueFor` gives it, and without those for which it gives nothing. */
function inputText(
  { rewriter }: Emitting,
  input: CrdInput,
  valueFor: (entry: CrdInput["crds"][number]) => Crd | undefined,
): string {
  const values = new Map<SourceDocument, Json | undefined>(input.source.documents.map((one) => [one, one.value]));
  // From the end, since taking an item out of a List moves the later ones.
  for (const entry of input.crds.toReversed()) {
    const { document, path } = entry.manifest;
    const [whole, crd] = [values.get(document) ?? null, valueFor(entry) as Json | undefined];
    const items = valueAt(whole, path.slice(0, -1));
    if (crd !== undefined) values.set(document, withValueAt(whole, path, crd));
    else if (!Array.isArray(items)) values.set(document, undefined);
    else values.set(document, withValueAt(whole, path.slice(0, -1), items.toSpliced(Number(path.at(-1)), 1)));
  }
  return joinDocuments(
    input.source,
    [...values].flatMap(([document, value]) => (value === undefined ? [] : rewriter.textOf(document, value))),
  );
}

function helmFor({ helm }: CrdOutput, { expressions }: OutputCrd, placeholders: Placeholders): HelmDocument["helm"] {
  const filled = <T extends object>(texts: T): T =>
    Object.fromEntries(
      Object.entries(texts).map(([key, text]) => [key, text && fillPlaceholders(text, placeholders)]),
    ) as T;
  return (
    helm && {
      snippets: filled(helm.snippets),
      expressions: expressions.map(({ expression: { value, before, after }, place }) => ({
        ...filled({ value, before, after }),
        place,
      })),
    }
  );
}

/** The documents of an input with its Lists opened, less the CRDs that the output does not select. */
function piecesOf({ project: { host }, rewriter }: Emitting, { output, crds }: BuiltOutput, input: CrdInput): Piece[] {
  const byDocument = groupBy(
    input.crds.map(({ manifest }) => manifest),
    ({ document }) => document,
  );
  return input.source.documents.flatMap((document): Piece[] => {
    if (document.value === null) return [{ text: document.text, value: null }];
    const own = new Map(byDocument.get(document)?.map((crd): [string, CrdManifest] => [crd.path.join(), crd]));
    return manifestsOf([document]).flatMap(({ path, value }) => {
      const textFor = (made: Json): DocumentText =>
        path.length > 0
          ? printedAnew(made, lineBreakOf(document.text))
          : { text: rewriter.textOf(document, made), value: made };
      const manifest = own.get(path.join());
      if (!manifest) return textFor(value);
      const made = crds.get(manifest);
      if (!made) return [];
      const crd = { value: made.crd.value, placeholders: placeholdersOf(made.crd.value, stemOf(host, input.path)) };
      return { ...textFor(crd.value as unknown as Json), crd, helm: helmFor(output, made, crd.placeholders) };
    });
  });
}

function namesOf(pieces: readonly Piece[]): string[] {
  return pieces.flatMap(({ crd }) => crd?.value.metadata.name ?? []);
}

function template({ helm }: CrdOutput, path: string, pieces: readonly Piece[]): CrdFile {
  const rendered = pieces.map(({ text }) => text).join("\n---\n");
  return {
    path: templateName(path),
    text: helmTemplate(pieces, helm?.snippets ?? {}),
    crds: namesOf(pieces),
    rendered,
  };
}

/** An input under its own name. */
function copyOf(emitting: Emitting, built: BuiltOutput, input: CrdInput): CrdFile[] {
  const { project } = emitting;
  const { output, crds } = built;
  const chosen = input.crds.flatMap(({ manifest }) => crds.get(manifest)?.crd.value.metadata.name ?? []);
  // A file of other manifests has no placeholders to fill in, and no place in a selection of CRDs.
  const wrapper = `${output.helm?.snippets.before} ${output.helm?.snippets.after}`;
  if (chosen.length === 0 && (output.kinds || output.groups || placeholdersIn(wrapper).some(isPlaceholder))) return [];
  if (patchesInPlace(project, output, input)) {
    const text = inputText(emitting, input, ({ manifest, generated, edits }) => (edits ? generated : manifest.value));
    const names = input.crds.map(({ generated }) => generated.metadata.name);
    return [{ path: input.path, text, crds: names, input: input.path, inPlace: true }];
  }
  const path = project.host.path.basename(input.path);
  const file = output.helm
    ? template(output, path, piecesOf(emitting, built, input))
    : { path, text: inputText(emitting, input, ({ manifest }) => crds.get(manifest)?.crd.value), crds: chosen };
  return [{ ...file, input: input.path }];
}

/** Each CRD with the comments that stand above it or, at the end of the file, below it. Other manifests are left out. */
function withComments(pieces: readonly Piece[]): { crd: NonNullable<Piece["crd"]>; pieces: Piece[] }[] {
  const groups: ReturnType<typeof withComments> = [];
  let comments: Piece[] = [];
  for (const piece of pieces) {
    if (piece.crd) groups.push({ crd: piece.crd, pieces: [...comments, piece] });
    comments = piece.value === null ? [...comments, piece] : [];
  }
  groups.at(-1)?.pieces.push(...comments);
  return groups;
}

function namedFiles(emitting: Emitting, built: BuiltOutput, name: Entry<string>): CrdFile[] {
  const { project, inputs } = emitting;
  const refuse = (message: string, hint?: string): never => {
    throw new InputError(configError(project.config, "bad-name", name.at, message, hint));
  };
  const pattern = withEnvironment(project, name);
  const groups = inputs.flatMap((input) => withComments(piecesOf(emitting, built, input)));
  const byPath = groupBy(groups, ({ crd }) => {
    const path = fillPlaceholders(pattern, crd.placeholders);
    const reason = whyOutsideFolder(path);
    if (reason) refuse(`for ${crd.value.metadata.name} this name is ${JSON.stringify(path)}, which ${reason}`);
    return project.host.path.posix.join(path);
  });
  return [...byPath].map(([path, sharers]) => {
    const pieces = sharers.flatMap((one) => one.pieces);
    if (built.output.helm) return template(built.output, path, pieces);
    const crds = namesOf(pieces);
    if (!JSON_NAME.test(path)) return { path, text: joinYaml(pieces), crds };
    if (crds.length > 1) {
      const hint = "Put $(plural) in the name, and $(group) if that is not enough; or end it in .yaml.";
      refuse(`${crds[0]} and ${crds[1]} would share ${path}, but a JSON file holds one CRD`, hint);
    }
    return { path, text: asJson(pieces.find(({ crd }) => crd) as Piece), crds };
  });
}

/** Gives the files of an entry of `output.crds` or `output.helm`. Throws an `InputError` for a name that cannot be used. */
export function createCrdEmitter(project: Project, inputs: readonly CrdInput[]): (built: BuiltOutput) => CrdFile[] {
  const emitting = { project, inputs, rewriter: new Rewriter() };
  return (built) => {
    const { name } = built.output;
    reportProgress(`Emitting ${built.output.value}`);
    return name ? namedFiles(emitting, built, name) : inputs.flatMap((input) => copyOf(emitting, built, input));
  };
}

/** One warning for each file whose CRDs are written by name alone, and that holds other manifests too. */
export function leftOutWarnings({ inputs, outputs }: Build): Diagnostic[] {
  return inputs.flatMap(({ source, crds }) => {
    const takers = outputs.filter((one) => crds.some(({ manifest }) => one.crds.has(manifest)));
    if (takers.length === 0 || takers.some(({ output }) => !output.name)) return [];
    const others = manifestsOf(source.documents).filter(({ value }) => !isCrdOrXrd(value));
    const kinds = [...new Set(others.map(({ value }) => stringAt(value, ["kind"]) ?? "no kind"))].join(", ");
    const message = `an output with a "name" writes CRDs alone, so it leaves out this file's other manifests (${kinds})`;
    return others.slice(0, 1).map((first) => warning("left-out", message, first.locate()));
  });
}
