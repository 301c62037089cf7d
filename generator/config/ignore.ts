import * as z from "zod/mini";
import { CONFIG_CODES } from "../common/codes/config.ts";
import { type CheckName, DIFF_CHECKS, DIFF_CODES } from "../common/codes/diff.ts";
import { FIXTURES_CODES } from "../common/codes/fixtures.ts";
import { CODE_ENTRIES } from "../common/codes/index.ts";
import { INSTALL_CODES } from "../common/codes/install.ts";
import { LINT_CODES } from "../common/codes/lint.ts";
import { PROOF_CODES } from "../common/codes/proof.ts";
import { RULES_CODES } from "../common/codes/rules.ts";
import { type Diagnostic, type Topic, warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import {
  documentPathOf,
  type PathPattern,
  parsePathPattern,
  type SchemaPath,
  schemaPathOf,
  stepsOfPlace,
} from "../crd/path.ts";
import { covers, matches } from "../crd/patterns.ts";
import type { ConfigReader } from "./reader.ts";
import { type CrdFilter, crdFilterShape, type GroupKind, groupKindOf, selects } from "./selection.ts";
import { described, name, names, oneOrMany, optional, schemaPath } from "./shape-parts.ts";

export const ignoreShape = z.lazy(() =>
  z.strictObject({
    code: described(name, "The code of the finding to silence."),
    ...crdFilterShape,
    versions: optional(names, "For what diff reports: the versions that it applies to; all by default."),
    path: z.optional(oneOrMany(schemaPath)),
    check: optional(z.enum(DIFF_CHECKS), "For a change that diff reports: the check that found it."),
    change: optional(name, "For a change that diff reports: its whole message. The path is then that very field."),
    digest: optional(name, "Tells a change from others of the same message. diff --waive writes it."),
    reason: optional(name, "Why it is safe, for the next reader."),
  }),
);

export interface Ignore extends CrdFilter {
  code: string;
  versions: readonly string[] | undefined;
  /** None for every path. */
  paths: readonly PathPattern[];
  check: CheckName | undefined;
  change: string | undefined;
  digest: string | undefined;
  reason: string | undefined;
  at: JsonPath;
}

/** Only a warning, so that a config opens in a release that has renamed or dropped the code. */
function unknownCode({ locate }: ConfigReader, code: string, at: JsonPath): Diagnostic {
  const codes = [...CODE_ENTRIES.keys()];
  const words = (text: string): string => text.split("-").sort().join("-");
  const reordered = codes.find((known) => words(known) === words(code));
  const suggestion = reordered ? `; did you mean "${reordered}"?` : didYouMean(code, codes);
  return warning("unused-ignore", `there is no code "${code}"${suggestion}`, {
    ...locate(at),
    hint: "Correct or remove this entry. A diagnostic shows its code in brackets.",
  });
}

const CHANGE_CODES = ["breaking-change", "unknown-change", "loosened-change"];

/** The keys that only some codes take. With another, the entry would silence nothing. */
const CODES_TAKING = {
  versions: [...CHANGE_CODES, "broken-object", "unjudged-object"],
  change: CHANGE_CODES,
};

export function readIgnores(reader: ConfigReader, written: z.infer<typeof ignoreShape>[] = []): Ignore[] {
  return written.map((entry, index) => {
    const { code, kinds, groups, versions, path, check, change, digest, reason } = entry;
    const at = ["ignore", index];
    if (!CODE_ENTRIES.has(code)) reader.diagnostics.push(unknownCode(reader, code, [...at, "code"]));
    for (const [key, codes] of Object.entries(CODES_TAKING)) {
      if (!Object.hasOwn(entry, key) || !CODE_ENTRIES.has(code) || codes.includes(code)) continue;
      reader.fail("config", [...at, key], `"${code}" takes no "${key}"`, `It is for ${codes.join(", ")}.`);
    }
    if (digest && !change) reader.fail("config", [...at, "digest"], 'a "digest" needs its "change"');
    const paths = reader.paths(path, [...at, "path"], parsePathPattern).map(({ value }) => value);
    return { code, kinds, groups, versions, paths, check, change, digest, reason, at };
  });
}

/** A change or a diagnostic as an entry sees it. `node` is its field, unless it is about the whole CRD. */
interface Target {
  code: string;
  check?: CheckName;
  node: SchemaPath | undefined;
  /** An entry with `versions` must have them all. */
  versions?: readonly string[] | undefined;
  /** Asks for the entries that name one change, in place of those that do not. */
  change?: { message: string; digest: string | undefined };
}

/** The codes of which a command sees every finding, so that it can tell that an entry is of no use. */
const FULLY_SEEN = {
  lint: [INSTALL_CODES, LINT_CODES],
  generate: [INSTALL_CODES, LINT_CODES, RULES_CODES, CONFIG_CODES],
  test: [INSTALL_CODES, LINT_CODES, RULES_CODES, FIXTURES_CODES, PROOF_CODES],
  diff: [DIFF_CODES],
};

/** Only an entry without `kinds` and `groups` selects it. */
const NO_CRD: Topic = { group: "", kind: "", path: [] };

/** For a diagnostic's `about`: a place in a CRD's document, by default the whole. */
export function topicOf(crd: unknown, path: JsonPath = []): Topic {
  return { ...groupKindOf(crd), path };
}

/** The `about` of a finding at a node of a schema. */
export function aboutNode({ crd, path }: { crd: unknown; path: SchemaPath }): Topic[] {
  return [topicOf(crd, documentPathOf(0, path))];
}

interface IgnoreList extends Pick<Located, "locate"> {
  ignore: readonly Ignore[];
}

/** Applies the config's `ignore`, and remembers which entries did something. */
export class Silencer {
  readonly #config: IgnoreList;
  readonly #used = new Set<Ignore>();

  constructor(config: IgnoreList) {
    this.#config = config;
  }

  /** `path` is a place in the CRD document or in an object, as the code's entry says. */
  silences(
    subject: GroupKind,
    { code, path, versions }: Pick<Target, "code" | "versions"> & { path: JsonPath },
  ): boolean {
    if (!this.#config.ignore.some((entry) => entry.code === code)) return false;
    const kind = CODE_ENTRIES.get(code)?.path;
    const node = (kind === "object" ? undefined : schemaPathOf(path)) ?? (kind && stepsOfPlace(path));
    return this.entryFor(subject, { code, node, versions }) !== undefined;
  }

  /** The diagnostics that are not silenced. A warning that does not say what it is about is about all of `crds`. */
  heard(diagnostics: readonly Diagnostic[], crds: readonly { value: unknown }[]): Diagnostic[] {
    if (diagnostics.length === 0) return [];
    const all = crds.map(({ value }) => topicOf(value));
    return diagnostics.filter(({ severity, code, about = severity === "warning" ? all : undefined }) => {
      const topics = about?.length === 0 ? [NO_CRD] : about;
      return !topics?.every((topic) => this.silences(topic, { code, path: topic.path }));
    });
  }

  /** An entry's `path` covers its node and all that is under it, unless it names one change. */
  entryFor(subject: GroupKind, { code, check, node, versions = [], change }: Target): Ignore | undefined {
    const entries = this.#config.ignore.filter(
      (entry) =>
        entry.code === code &&
        (entry.check ?? check) === check &&
        selects(entry, subject) &&
        entry.change === change?.message &&
        (entry.digest ?? change?.digest) === change?.digest &&
        (!entry.versions || (versions.length > 0 && versions.every((one) => entry.versions?.includes(one)))) &&
        (entry.paths.length === 0 || entry.paths.some((path) => node && (change ? matches : covers)(path, node))),
    );
    for (const entry of entries) this.#used.add(entry);
    return entries[0];
  }

  /** Objects come and go, so an entry for a finding about one is never called unused. */
  unusedWarnings(command: keyof typeof FULLY_SEEN = "lint"): Diagnostic[] {
    const isSeen = (code: string): boolean =>
      !CODE_ENTRIES.get(code)?.path && FULLY_SEEN[command].some((codes) => Object.hasOwn(codes, code));
    return this.#config.ignore
      .filter((entry) => !this.#used.has(entry) && isSeen(entry.code))
      .map(({ code, change, at }) =>
        warning("unused-ignore", `this entry for "${code}" matches no ${command === "diff" ? "change" : "finding"}`, {
          ...this.#config.locate(at),
          hint: change
            ? "The change that it names was released, undone or altered. Remove it."
            : "Remove it, or correct its code, kinds, groups or path.",
        }),
      );
  }
}
