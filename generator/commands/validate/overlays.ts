import { hasErrors } from "../../common/diagnostic.ts";
import { stringAt, stringifyJson } from "../../common/json.ts";
import type { Silencer } from "../../config/ignore.ts";
import { overlayConflicts, type PlacedOverlay } from "../../karpenter/overlays.ts";
import { isKarpenters } from "../../karpenter/pool.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import type { FileResult } from "./file.ts";
import { type Judged, reportedFor, withTopics } from "./finding.ts";
import { holdsPlaceholder, type Placeholders } from "./placeholders.ts";
import { folderOf } from "./rivals.ts";

/** Checks the input's NodeOverlays against each other. */
export class Overlays {
  /** By file and name, since a later namesake updates the earlier. */
  readonly #sound = new Map<string, PlacedOverlay>();
  readonly #placeholders: Placeholders | undefined;

  constructor(placeholders: Placeholders | undefined) {
    this.#placeholders = placeholders;
  }

  note(manifest: Manifest, { outcome, crd, substituted }: Judged): void {
    if (outcome !== "valid" || !crd || !isKarpenters(crd, "NodeOverlay")) return;
    const { value, locate, document } = withTopics({ ...manifest, value: substituted ?? manifest.value });
    const text = stringifyJson(value);
    if (text.includes("ENC[") || (this.#placeholders === "unknown" && holdsPlaceholder(text))) return;
    const folder = folderOf(manifest);
    this.#sound.set(`${document.file}/${stringAt(value, ["metadata", "name"])}`, { value, locate, folder });
  }

  /** Adds each conflict to its file's result, where an overlay that is never applied then counts as invalid. */
  addConflicts(files: readonly FileResult[], silencer: Silencer): void {
    for (const [{ value }, conflict] of overlayConflicts([...this.#sound.values()])) {
      const result = files.find(({ file }) => file === conflict.file) as FileResult;
      const heard = reportedFor(value, [conflict], silencer);
      result.diagnostics.push(...heard);
      if (!hasErrors(heard)) continue;
      result.valid--;
      result.invalid++;
    }
  }
}
