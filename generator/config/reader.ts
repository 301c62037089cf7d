import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, error } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { formatJsonPath, PathSyntaxError } from "../crd/path.ts";

/** Something that the config says, with its place in the config for `Config.locate`. */
export interface Entry<T> {
  value: T;
  at: JsonPath;
}

export function configError(
  config: Pick<Located, "locate">,
  code: Code,
  at: JsonPath,
  message: string,
  hint?: string,
): Diagnostic {
  return error(code, message, { ...config.locate(at), field: formatJsonPath(at), hint });
}

/** Gathers the faults of a config while its sections are read, so that one run shows them all. */
export class ConfigReader {
  readonly diagnostics: Diagnostic[] = [];
  readonly locate: Located["locate"];

  constructor(locate: Located["locate"]) {
    this.locate = locate;
  }

  fail(code: Code, at: JsonPath, message: string, hint?: string): void {
    this.diagnostics.push(configError(this, code, at, message, hint));
  }

  /** A key that takes one value or a list. */
  entries(written: string | readonly string[] | undefined, at: JsonPath): Entry<string>[] {
    if (typeof written === "string") return [{ value: written, at }];
    return (written ?? []).map((value, index) => ({ value, at: [...at, index] }));
  }

  paths<T>(written: string | readonly string[] | undefined, at: JsonPath, parse: (text: string) => T): Entry<T>[] {
    return this.entries(written, at).flatMap((entry) => {
      try {
        return [{ value: parse(entry.value), at: entry.at }];
      } catch (thrown) {
        if (!(thrown instanceof PathSyntaxError)) throw thrown;
        this.fail("path-syntax", entry.at, thrown.message);
        return [];
      }
    });
  }

  /** Reports each item that `describe` names as it did an earlier one. */
  refuseDuplicates<T extends { at: JsonPath }>(items: readonly T[], code: Code, describe: (item: T) => string): void {
    const firstAt = new Map<string, JsonPath>();
    for (const item of items) {
      const description = describe(item);
      const first = firstAt.get(description);
      if (!first) firstAt.set(description, item.at);
      else
        this.fail(code, item.at, `duplicate ${description}, first on line ${this.locate(first).line}`, "Remove one.");
    }
  }
}
