import { withoutCredentials } from "../common/credentials.ts";
import { type Diagnostic, InputError } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { InputErrors, readEach } from "../common/input-errors.ts";
import { type Pin, pinKey } from "../config/lock.ts";
import { configError } from "../config/reader.ts";
import type { Source } from "../config/sources.ts";
import { parseSource, type SourceFile } from "../yaml/source.ts";
import { crdManifestsOf } from "./crds.ts";
import { MANIFEST_EXTENSION } from "./find.ts";
import { FetchError, type Fetcher } from "./host.ts";
import type { Project } from "./project.ts";
import { pathOf, refOf, repositoryOf, urlOf, variantOf } from "./source-address.ts";

/** How long a source without a pin is taken to be as it was. */
const UNPINNED_MS = 3_600_000;
const REPIN = "If the new content is right, delete this source's line in crdsmith.lock and run `crdsmith generate`.";

interface Content {
  /** The commit, or the hash of a URL's text. */
  id: string;
  files: { name: string; text: string }[];
}

/** What differs between a git source and a URL. */
interface Origin {
  at: Source["at"];
  /** Free of credentials. */
  name: string;
  /** With its variables filled in, and so never shown. */
  address: string;
  /** What, beside the id, decides the content. */
  selection: readonly string[];
  pin(id: string): Pin;
  fetch(fetcher: Fetcher, pinned: string | undefined): Promise<Content>;
  place(name: string): { file: string; path: string };
}

export interface Fetched {
  /** A path only gives its copy a name: nothing is read or written there. */
  files: { path: string; source: SourceFile }[];
  pins: Pin[];
  warnings: Diagnostic[];
}

function originOf(project: Project, source: Source): Origin {
  const { host, root } = project;
  if ("url" in source) {
    const [url, name] = [urlOf(project, source.url), withoutCredentials(source.url.value)];
    const last = url.pathname.split("/").findLast(Boolean) ?? "crds";
    return {
      at: source.at,
      name,
      address: url.href,
      selection: [],
      pin: (sha256) => ({ url: name, variant: variantOf(project, source.url, url), sha256 }),
      async fetch(fetcher) {
        const text = await fetcher.download(url, name);
        return { id: host.hash(text), files: [{ name: "", text }] };
      },
      place: () => ({
        file: name,
        path: host.path.join(root, `${url.host}:`, MANIFEST_EXTENSION.test(last) ? last : `${last}.yaml`),
      }),
    };
  }
  const [repository, ref] = [repositoryOf(project, source.git), refOf(project, source.ref)];
  const [git, paths] = [withoutCredentials(source.git.value), source.paths.map((entry) => pathOf(project, entry))];
  const name = `${git}@${ref}`;
  // The files of a repository on the disk keep their paths, so that no output can take their place.
  const folder = host.path.isAbsolute(repository) ? repository : host.path.join(root, `${name}:`);
  return {
    at: source.at,
    name,
    address: `${repository} ${ref}`,
    selection: paths,
    pin: (commit) => ({ git, ref, commit }),
    fetch: (fetcher, pinned) => fetcher.readRepository({ repository, ref, pinned, paths, name }),
    place: (inner) => ({ file: `${name}:${inner}`, path: host.path.join(folder, inner) }),
  };
}

/** Loads the sources of one run. Each method throws an `InputError`. */
class Loader {
  readonly warnings: Diagnostic[] = [];
  readonly #project: Project;
  readonly #fetcher: Fetcher;
  readonly #isPinning: boolean;

  constructor(project: Project, fetcher: Fetcher, isPinning: boolean) {
    this.#project = project;
    this.#fetcher = fetcher;
    this.#isPinning = isPinning;
  }

  async pinned(origin: Origin, id: string): Promise<Fetched["files"]> {
    const cached = this.#cached(origin, id);
    if (cached) return this.#parsed(origin, cached);
    const content = await this.#fetch(origin, id);
    if (content.id === id) return this.#kept(origin, content);
    const message = `${origin.name} has changed: the lock pins ${id}, but it is now ${content.id}`;
    throw new InputError(configError(this.#project.config, "source-changed", origin.at, message, REPIN));
  }

  /** A run that pins looks for itself. Any run makes do with the last content when the source is out of reach. */
  async unpinned(origin: Origin): Promise<{ id: string; files: Fetched["files"] }> {
    const key = JSON.stringify([this.#project.root, origin.address]);
    const last = this.#fetcher.recall(key);
    const content = last && this.#cached(origin, last.text);
    if (!content || this.#isPinning || (last?.age ?? 0) > UNPINNED_MS) {
      try {
        const fresh = await this.#fetch(origin, undefined);
        const files = this.#kept(origin, fresh);
        this.#fetcher.keep(key, fresh.id);
        return { id: fresh.id, files };
      } catch (thrown) {
        const [cause] = thrown instanceof InputError ? thrown.diagnostics : [];
        if (!content || cause?.code !== "source-unreachable") throw thrown;
        const hint = `What an earlier run fetched is used: ${content.id}.`;
        this.warnings.push({ ...cause, severity: "warning", hint });
      }
    }
    return { id: content.id, files: this.#parsed(origin, content) };
  }

  #cached(origin: Origin, id: string): Content | undefined {
    const found = this.#fetcher.recall(JSON.stringify([id, origin.selection]));
    return found && { id, files: JSON.parse(found.text) };
  }

  async #fetch(origin: Origin, pinned: string | undefined): Promise<Content> {
    try {
      return await origin.fetch(this.#fetcher, pinned);
    } catch (thrown) {
      if (!(thrown instanceof FetchError)) throw thrown;
      const message = `cannot read ${origin.name}: ${thrown.message}`;
      const hint = thrown.code === "source-changed" ? REPIN : thrown.hint;
      throw new InputError(configError(this.#project.config, thrown.code, origin.at, message, hint));
    }
  }

  /** A login page or half a file is not kept. */
  #kept(origin: Origin, content: Content): Fetched["files"] {
    const files = this.#parsed(origin, content);
    this.#fetcher.keep(JSON.stringify([content.id, origin.selection]), JSON.stringify(content.files));
    return files;
  }

  #parsed(origin: Origin, content: Content): Fetched["files"] {
    const files = readEach(content.files, ({ name, text }) => {
      const { file, path } = origin.place(name);
      return { path, source: parseSource(file, text) };
    });
    if (crdManifestsOf(files.map(({ source }) => source)).length > 0) return files;
    throw new InputError(configError(this.#project.config, "no-crds", origin.at, `there is no CRD in ${origin.name}`));
  }
}

/** The sides of a merge may disagree, and then neither is known to be right. */
function pinnedId({ config }: Project, { at, name }: Origin, pins: readonly Pin[]): string | undefined {
  const ids = [...new Set(pins.map((pin) => ("git" in pin ? pin.commit : pin.sha256)))];
  if (ids.length < 2) return ids[0];
  const message = `the lock pins ${name} to both ${ids.join(" and ")}`;
  throw new InputError(configError(config, "lock", at, message, "Keep one in crdsmith.lock, with no conflict marker."));
}

/** The files of the config's git and URL sources, as `pins` has them. Throws an `InputError` with every failure. */
export async function loadSources(
  project: Project,
  sources: readonly Source[],
  pins: readonly Pin[],
  isPinning: boolean,
): Promise<Fetched> {
  const origins = readEach(sources, (source) => originOf(project, source));
  const loader = new Loader(project, await project.host.fetcher(), isPinning);
  const errors = new InputErrors();
  // The entries of one repository and ref share a commit.
  async function load([key, sharers]: [string, Origin[]]): Promise<Omit<Fetched, "warnings">> {
    const [first, ...others] = sharers as [Origin, ...Origin[]];
    const pinned = pinnedId(
      project,
      first,
      pins.filter((one) => pinKey(one) === key),
    );
    const { id, files } = pinned
      ? { id: pinned, files: await loader.pinned(first, pinned) }
      : await loader.unpinned(first);
    for (const origin of others) files.push(...(await loader.pinned(origin, id)));
    return { files: [...new Map(files.map((one) => [one.source.file, one])).values()], pins: [first.pin(id)] };
  }
  const settled = await Promise.allSettled([...groupBy(origins, (origin) => pinKey(origin.pin("")))].map(load));
  const loaded = settled.flatMap((one) => (one.status === "fulfilled" ? one.value : (errors.keep(one.reason) ?? [])));
  errors.throwIfAny();
  return {
    files: loaded.flatMap(({ files }) => files),
    pins: loaded.flatMap((one) => one.pins),
    warnings: loader.warnings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
  };
}
