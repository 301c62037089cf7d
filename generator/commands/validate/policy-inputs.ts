import { POLICY_GROUP } from "../../cluster/policies/spec.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt, stringifyJson } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Host } from "../../workspace/host.ts";
import { isLocalConfig } from "../../workspace/kustomize.ts";
import { documentsIn, type Input } from "../../workspace/manifest-files.ts";
import { isPolicy } from "../../workspace/policies.ts";
import { textOf } from "../../workspace/read.ts";
import { manifestsIn } from "../../yaml/manifests.ts";
import { parseSource } from "../../yaml/source.ts";
import { holdsPlaceholder, type Placeholders, placeholdersIn } from "./placeholders.ts";
import { substitute } from "./substitute.ts";

/** So much text is kept for the judging, with what was parsed of it, to spare it a second read. */
const MAX_KEPT = 16_000_000;

/** Finds manifests among the inputs ahead of the judging, which is what reports a file that cannot be read. */
export class InputSearch {
  readonly #host: Host;
  readonly #inputs: readonly Input[];
  readonly #placeholders: Placeholders | undefined;
  readonly #errors = new InputErrors();
  #kept = 0;

  constructor(host: Host, inputs: readonly Input[], placeholders: Placeholders | undefined) {
    this.#host = host;
    this.#inputs = inputs;
    this.#placeholders = placeholders;
  }

  /** Policies, bindings and webhook configurations. */
  admission(): Located[] {
    return this.#find(
      [POLICY_GROUP],
      ({ value }) => stringAt(value, ["apiVersion"])?.startsWith(POLICY_GROUP) === true,
    );
  }

  /** The parameters of some policies, and the Namespaces if one may look at them. One with a placeholder is not known. */
  readBy(documents: readonly Located[]): Located[] {
    const parameters = documents.flatMap(
      (one) => (isPolicy(one) && stringAt(one.value, ["spec", "paramKind", "kind"])) || [],
    );
    const readsNamespace = documents.some(({ value }) => /namespace/i.test(stringifyJson(value)));
    const kinds = [...parameters, ...(readsNamespace ? ["Namespace"] : [])];
    return this.#find(kinds, ({ value }) => {
      if (!kinds.includes(stringAt(value, ["kind"]) ?? "")) return false;
      return placeholdersIn(value, this.#placeholders) !== "unknown" || !holdsPlaceholder(stringifyJson(value));
    });
  }

  /** Parses only the files that have one of the words. */
  #find(words: readonly string[], isWanted: (manifest: Located) => boolean): Located[] {
    const found: Located[] = [];
    for (const input of words.length > 0 ? this.#inputs : []) {
      const text = input.skipReason ? undefined : this.#textOf(input);
      if (text === undefined || !words.some((word) => text.includes(word))) continue;
      if (input.text !== undefined && text.length <= MAX_KEPT)
        input.documents ??= this.#errors.attempt(() => parseSource(input.file, text).documents);
      for (const document of documentsIn(input, text, this.#errors)) {
        for (const manifest of manifestsIn(document)) {
          if (!isWanted(manifest) || isLocalConfig(manifest.value)) continue;
          const isFilledIn = placeholdersIn(manifest.value, this.#placeholders) === "env";
          found.push(isFilledIn ? { ...manifest, value: substitute(manifest, this.#host).value } : manifest);
        }
      }
    }
    return found;
  }

  #textOf(input: Input): string | undefined {
    if (input.text !== undefined) return input.text;
    const text = this.#errors.attempt(() => textOf(this.#host, input));
    this.#kept += text?.length ?? 0;
    if (this.#kept <= MAX_KEPT) input.text = text;
    return text;
  }
}
