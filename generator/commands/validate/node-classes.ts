import type { Diagnostic } from "../../common/diagnostic.ts";
import { InputErrors } from "../../common/input-errors.ts";
import { stringAt } from "../../common/json.ts";
import type { Silencer } from "../../config/ignore.ts";
import { nodeClassOf, referenceOf, unknownClassWarnings } from "../../karpenter/node-classes.ts";
import { isKarpenters } from "../../karpenter/pool.ts";
import type { Host } from "../../workspace/host.ts";
import { documentsIn, type Input } from "../../workspace/manifest-files.ts";
import { textOf } from "../../workspace/read.ts";
import { type Manifest, manifestsIn } from "../../yaml/manifests.ts";
import { type Judged, reportedFor, withTopics } from "./finding.ts";
import { holdsPlaceholder, type Placeholders } from "./placeholders.ts";

/** Checks that the node class of each NodePool is in the input, if any is. */
export class NodeClassReferences {
  readonly #classes = new Set<string>();
  readonly #references = new Map<Input, Set<string>>();
  readonly #placeholders: Placeholders;

  constructor(placeholders: Placeholders = "text") {
    this.#placeholders = placeholders;
  }

  note({ value }: Manifest, { outcome, crd }: Judged, input: Input): void {
    const nodeClass = nodeClassOf(value);
    if (nodeClass) this.#classes.add(nodeClass);
    const reference = outcome === "valid" && crd && isKarpenters(crd, "NodePool") && referenceOf(value);
    if (reference) this.#references.set(input, (this.#references.get(input) ?? new Set<string>()).add(reference));
  }

  /** The classes are known only at the end, so the few files with a loose reference are read again. */
  diagnostics(host: Host, silencer: Silencer): Diagnostic[] {
    const warnings: Diagnostic[] = [];
    // A class whose name is yet to be filled in may be any.
    if ([...this.#classes].some((name) => this.#isOpen(name))) return warnings;
    for (const [input, references] of this.#classes.size > 0 ? this.#references : []) {
      const loose = new Set<string | undefined>(
        [...references].filter((one) => !this.#classes.has(one) && !this.#isOpen(one)),
      );
      if (loose.size === 0) continue;
      for (const document of documentsIn(input, textOf(host, input), new InputErrors())) {
        for (const pool of manifestsIn(document)) {
          if (stringAt(pool.value, ["kind"]) !== "NodePool" || !loose.has(referenceOf(pool.value))) continue;
          warnings.push(...reportedFor(pool.value, unknownClassWarnings(withTopics(pool), this.#classes), silencer));
        }
      }
    }
    return warnings;
  }

  #isOpen(name: string): boolean {
    return this.#placeholders !== "text" && holdsPlaceholder(name);
  }
}
