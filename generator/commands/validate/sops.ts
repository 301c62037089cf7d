import { isObject, type Json, type JsonPath, stringAt, valueAt } from "../../common/json.ts";

export function isSopsFile(object: Json): boolean {
  const sops = isObject(object) && object.sops;
  return isObject(sops) && ("version" in sops || "mac" in sops);
}

export function isEncrypted(text: string): boolean {
  return text.startsWith("ENC[AES256_GCM,") && text.endsWith("]");
}

/** SOPS writes a comment in a list as an item of it. */
export function isEncryptedComment(item: Json): boolean {
  return typeof item === "string" && isEncrypted(item) && item.endsWith(",type:comment]");
}

/** Whether not even its type can be read, as when SOPS is not told which keys to encrypt. */
export function isWhollyEncrypted(object: Json): boolean {
  if (!isSopsFile(object)) return false;
  const type = ["apiVersion", "kind"].map((key) => stringAt(object, [key]));
  return !type.includes(undefined) && type.some((text) => isEncrypted(text ?? ""));
}

/** Where a place of the decrypted object stands in the file, whose lists hold the comments too. */
export function encryptedPath(object: Json, path: JsonPath): JsonPath {
  let value: Json | undefined = object;
  return path.map((step) => {
    const items = Array.isArray(value) ? value.flatMap((item, index) => (isEncryptedComment(item) ? [] : index)) : [];
    const written = typeof step === "number" ? (items[step] ?? step) : step;
    value = valueAt(value, [written]);
    return written;
  });
}
