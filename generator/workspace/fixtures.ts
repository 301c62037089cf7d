import { type Diagnostic, InputError, type Location } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import { isObject } from "../common/json.ts";
import { type Located, within } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { checkShape } from "../config/check-shape.ts";
import { fixtureShape, type WrittenCase } from "../config/fixture-shape.ts";
import { manifestError } from "../crd/lookup.ts";
import { type Fixture, isRefusal, refuse, topicOfObject } from "../prove/cases/fixture.ts";
import { fixturesOfCase, plainFixture } from "../prove/cases/read.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { kubectlErrors, parseSource, type SourceDocument } from "../yaml/source.ts";
import { findFiles } from "./find.ts";
import type { Host } from "./host.ts";
import { displayName } from "./paths.ts";
import { findInputs, type Project } from "./project.ts";
import { emptyFileWarnings, readText } from "./read.ts";

const CODE = "fixture";

/** A resource may have a field named `tests` too. */
function holdsCases({ value }: SourceDocument): boolean {
  return isObject(value) && Object.hasOwn(value, "tests") && !(value.apiVersion && value.kind);
}

function requireManifests(manifests: readonly Located[]): void {
  const errors = manifests.flatMap((manifest) => manifestError(manifest) ?? []);
  const hint = "A fixture is a manifest, or a document with a `tests` list.";
  if (errors.length > 0) throw new InputError(...errors.map((fault) => ({ ...fault, hint })));
}

class FixtureReader {
  /** The documents of each file that was read, by absolute path. */
  readonly files = new Map<string, SourceDocument[]>();
  /** The real paths of the files that some case expects to be refused or warned of. */
  readonly flawedFiles = new Set<string>();
  readonly errors = new InputErrors();
  readonly #host: Host;
  readonly #outputs: readonly string[];

  constructor({ host, config }: Project) {
    this.#host = host;
    this.#outputs = config.output.crds.map(({ value }) => value);
  }

  fixturesOf(path: string): Fixture[] {
    return this.#collecting(() =>
      this.#documents(path).flatMap((document) =>
        this.#collecting(() => (holdsCases(document) ? this.#cases(path, document) : plainFixtures(document))),
      ),
    );
  }

  #collecting(read: () => Fixture[]): Fixture[] {
    return this.errors.attempt(read) ?? [];
  }

  #documents(path: string, namedAt?: () => Location): SourceDocument[] {
    const documents =
      this.files.get(path) ?? parseSource(displayName(this.#host, path), readText(this.#host, path, namedAt)).documents;
    this.files.set(path, documents);
    return documents;
  }

  #cases(path: string, document: SourceDocument): Fixture[] {
    const located = within(document, []);
    return checkShape(fixtureShape, located, CODE).tests.flatMap((written, index) =>
      this.#collecting(() => this.#case(path, written, within(located, ["tests", index]))),
    );
  }

  #case(path: string, written: WrittenCase, source: Located): Fixture[] {
    const { object, file, rejected, set, vary, steps } = written;
    if ((object === undefined) === (file === undefined)) refuse(source, [], "a case needs either object or file");
    const isAsWritten = !(set ?? vary ?? steps);
    const referred =
      file === undefined ? [] : this.#referredFiles(path, file, isAsWritten && rejected === true, source);
    const manifests = object ? [within(source, ["object"])] : referred.flatMap((one) => this.#manifests(one, source));
    requireManifests(written.old ? [...manifests, within(source, ["old"])] : manifests);
    if (isAsWritten && (isRefusal(rejected || []) || written.warnings?.length))
      for (const one of referred) this.flawedFiles.add(this.#host.disk.realPath(one));
    const outputs = written.output === undefined ? undefined : this.#outputsAt(written.output, source);
    return fixturesOfCase(written, source, manifests).map((fixture) => ({ ...fixture, outputs }));
  }

  /** Each spelling that the config has for the folder that a case names. */
  #outputsAt(folder: string, source: Located): string[] {
    const { resolve } = this.#host.path;
    const found = this.#outputs.filter((one) => resolve(one) === resolve(folder));
    if (found.length > 0) return found;
    const advice = didYouMean(folder, this.#outputs) || `; the config has ${this.#outputs.join(", ") || "none"}`;
    return refuse(source, ["output"], `no output writes CRDs to ${JSON.stringify(folder)}${advice}`);
  }

  #referredFiles(from: string, file: string, mayBeMany: boolean, source: Located): string[] {
    const { path, disk } = this.#host;
    const folder = path.dirname(from);
    const one = path.resolve(folder, file);
    if (!mayBeMany && disk.stat(one)?.isFolder)
      refuse(source, ["file"], "a folder needs `rejected: true`, and no set, vary or steps");
    if (!mayBeMany) return [one];
    // The file of cases may lie in the folder that it names.
    const found = findFiles(this.#host, file, folder, { namedAt: () => source.locate(["file"]) });
    const others = found.filter((other) => other !== from);
    return others.length > 0 ? others : refuse(source, ["file"], `${file} holds no file but this one`);
  }

  #manifests(path: string, source: Located): Located[] {
    const manifests = manifestsOf(this.#documents(path, () => source.locate(["file"])));
    if (manifests.length === 0) refuse(source, ["file"], `${displayName(this.#host, path)} holds no manifest`);
    return manifests;
  }
}

function plainFixtures(document: SourceDocument): Fixture[] {
  const manifests = manifestsOf([document]);
  requireManifests(manifests);
  return manifests.map(plainFixture);
}

/** The project's fixtures, and every file that they came from. Throws an `InputError` with all that is malformed. */
export function loadFixtures(project: Project): { fixtures: Fixture[]; files: string[]; diagnostics: Diagnostic[] } {
  const { host } = project;
  const reader = new FixtureReader(project);
  const byFile = findInputs(project, project.config.fixtures).map((path) => ({ path, read: reader.fixturesOf(path) }));
  reader.errors.throwIfAny();
  const { flawedFiles } = reader;
  const fixtures = byFile.flatMap(({ path, read }) =>
    flawedFiles.size > 0 && flawedFiles.has(host.disk.realPath(path)) ? [] : read,
  );
  const sources = [...reader.files].map(([path, documents]) => ({ file: displayName(host, path), documents }));
  // A document of cases is never handed to kubectl.
  const unparsed = sources
    .flatMap(({ documents }) => documents.filter((one) => !holdsCases(one)))
    .flatMap((document) =>
      kubectlErrors([{ documents: [document] }]).map((fault) => ({
        ...fault,
        about: manifestsOf([document]).map(({ value }) => topicOfObject(value)),
      })),
    );
  return { fixtures, files: [...reader.files.keys()], diagnostics: [...emptyFileWarnings(sources), ...unparsed] };
}
