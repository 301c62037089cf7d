import * as z from "zod/mini";
import { RETIRED_CODES } from "../common/codes/retired.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { parseSchemaPath, type SchemaPath, schemaPathOf, startsWithPath } from "../schema/path.ts";
import type { ConfigReader } from "./reader.ts";
import { type CrdFilter, crdFilterShape, type GroupKind, selects } from "./selection.ts";
import { described, name, schemaPath } from "./shape-parts.ts";
import type { Config } from "./types.ts";

export const ignoreShape = z.strictObject({
  code: described(name, "The code of the finding to silence."),
  ...crdFilterShape,
  path: z.optional(schemaPath),
  reason: described(z.optional(name), "Why it is safe, for the next reader."),
});

export interface Ignore extends CrdFilter {
  code: string;
  path: SchemaPath | undefined;
  at: JsonPath;
}

export function readIgnores(reader: ConfigReader, written: z.infer<typeof ignoreShape>[] = []): Ignore[] {
  return written.map(({ code, kinds, groups, path }, index) => {
    const at = ["ignore", index];
    return {
      code: RETIRED_CODES.get(code) ?? code,
      kinds,
      groups,
      path: reader.paths(path, [...at, "path"], parseSchemaPath)[0]?.value,
      at,
    };
  });
}

/** Applies the config's `ignore`, and remembers which entries did something. */
export class Silencer {
  readonly #config: Pick<Config, "ignore" | "locate">;
  readonly #used = new Set<Ignore>();
  readonly #codesSeen = new Set<string>();

  constructor(config: Pick<Config, "ignore" | "locate">) {
    this.#config = config;
  }

  /** An entry's `path` covers its node and all that is under it. `path` here is a place in the CRD document. */
  silences(subject: GroupKind, { code, path }: { code: string; path: JsonPath }): boolean {
    const node = schemaPathOf(path);
    const entries = this.#config.ignore.filter(
      (entry) =>
        entry.code === code &&
        selects(entry, subject) &&
        (!entry.path || (node !== undefined && startsWithPath(node, entry.path))),
    );
    for (const entry of entries) this.#used.add(entry);
    this.#codesSeen.add(code);
    return entries.length > 0;
  }

  unusedWarnings(): Diagnostic[] {
    return this.#config.ignore
      .filter((entry) => !this.#used.has(entry))
      .map(({ code, at }) => {
        const suggestion = this.#codesSeen.has(code) ? "" : didYouMean(code, this.#codesSeen);
        return warning("unused-ignore", `this entry for "${code}" matches no finding${suggestion}`, {
          ...this.#config.locate(at),
          hint: "Remove it, or correct its code, kinds or path.",
        });
      });
  }
}
