import { type Diagnostic, warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { schemaPathOf, startsWithPath } from "../schema/path.ts";
import type { Config, Ignore } from "./types.ts";

/** Applies the config's `ignore`, and remembers which entries did something. */
export class Silencer {
  readonly #config: Pick<Config, "ignore" | "locate">;
  readonly #used = new Set<Ignore>();
  readonly #codesSeen = new Set<string>();

  constructor(config: Pick<Config, "ignore" | "locate">) {
    this.#config = config;
  }

  /** An entry's `path` covers its node and all that is under it. `path` here is a place in the CRD document. */
  silences(kind: string, { code, path }: { code: string; path: JsonPath }): boolean {
    const node = schemaPathOf(path);
    const entries = this.#config.ignore.filter(
      (entry) =>
        entry.code === code &&
        (entry.kinds?.includes(kind) ?? true) &&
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
