import type { Diagnostic } from "../common/diagnostic.ts";
import { InputErrors } from "../common/input-errors.ts";
import type { JsonObject } from "../common/json.ts";
import { manifestError } from "../crd/lookup.ts";
import { manifestsIn } from "../yaml/manifests.ts";
import { readDocuments } from "../yaml/source.ts";

export interface ParsedManifests {
  objects: JsonObject[];
  diagnostics: Diagnostic[];
}

/** Reads YAML or JSON as kubectl does. What kubectl would not send gives an error in place of an object. */
export function parseManifests(text: string): ParsedManifests {
  if (typeof text !== "string") throw new TypeError('text must be a string; read a file with the encoding "utf8"');
  const objects: JsonObject[] = [];
  const { diagnostics: faults, keep } = new InputErrors();
  for (const document of readDocuments("", text, "kubectl", keep)) {
    const { kubectlError } = document;
    if (kubectlError) faults.push(kubectlError);
    for (const manifest of kubectlError ? [] : manifestsIn(document)) {
      const fault = manifestError(manifest);
      if (fault) faults.push(fault);
      else objects.push(manifest.value as JsonObject);
    }
  }
  return { objects, diagnostics: faults.map(({ file: _, ...fault }) => fault) };
}
