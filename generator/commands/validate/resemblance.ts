import { isObject, type Json } from "../../common/json.ts";
import { isOneSlipFrom } from "../../crd/lookup.ts";

// A folder holds other YAML too: values files, workflows, programs' settings. These tell a manifest with a slip in it
// from those, since to skip one would let it pass.

const MANIFEST_KEY = /(?:^|[{,])[ \t]*["']?(apiVersion|kind|metadata|spec)["']?[ \t]*:/gm;

/** For text that does not parse, or parses as one long string. */
export function textResemblesManifest(text: string): boolean {
  const keys = new Set(Array.from(text.matchAll(MANIFEST_KEY), ([, key]) => key));
  return keys.size >= 2 && (keys.has("apiVersion") || keys.has("kind"));
}

export function resemblesManifest(value: Json): boolean {
  if (typeof value === "string") return /\bapiVersion\b/.test(value);
  if (Array.isArray(value)) return value.some(resemblesManifest);
  if (!isObject(value)) return false;
  const field = (name: string): Json | undefined =>
    Object.hasOwn(value, name) ? value[name] : Object.entries(value).find(([key]) => isOneSlipFrom(key, name))?.[1];
  const apiVersion = field("apiVersion");
  // SOPS may have encrypted this too. A chart and Talos have an apiVersion without a group.
  if (typeof apiVersion === "string" && apiVersion.startsWith("ENC[")) return false;
  if (typeof apiVersion === "string" && /^[\w.-]+\/v\d/.test(apiVersion)) return true;
  const hasKind = field("kind") !== undefined;
  if (apiVersion === "v1" && hasKind) return true;
  const parts = [apiVersion !== undefined || hasKind, isObject(field("metadata")), isObject(field("spec"))];
  return parts.filter(Boolean).length >= 2;
}
