import type { Crd } from "../crd/types.ts";

/** The names that a kind's model exports, nested types aside. */
export interface ModelNames {
  type: string;
  stored: string;
  partial: string;
  /** The constant with its group, version, kind, plural and scope. */
  resource: string;
  define: string;
  validate: string;
  /** The constant with each domain's allowed keys, for a kind that takes label rules. */
  allowedLabels: string;
  /** The union of those keys. */
  allowedLabel: string;
}

/** The model's file, relative to the models folder. */
export function modelPath(crd: Crd, versionName: string): string {
  return `${crd.spec.group}/${versionName}/${crd.spec.names.kind}.ts`;
}

/** A kind may start in lower case and hold hyphens. Its type never does, so it is never a keyword. */
export function modelNames(kind: string): ModelNames {
  const type = kind.replace(/(?:^|-+)(.?)/g, (_, letter: string) => letter.toUpperCase());
  return {
    type,
    stored: storedName(type),
    partial: `Partial${type}`,
    resource: `resourceOf${type}`,
    define: `define${type}`,
    validate: `validate${type}`,
    allowedLabels: `allowed${type}Labels`,
    allowedLabel: `Allowed${type}Label`,
  };
}

export function storedName(type: string): string {
  return `Stored${type}`;
}

export function labelRulesName(type: string): string {
  return `RulesOf${type}`;
}

/**
 * A field's part of a type name. It starts with a capital or `$`, and no `_` in it stands before either, so a name
 * splits into its fields in one way only.
 */
function word(field: string): string {
  const escaped = field.replace(/-(?=[a-z])|_(?![a-z\d])|\W/g, (character, offset: number) =>
    character === "-" && /[a-z]/.test(field.charAt(offset + 1)) ? "$" : `$${character.charCodeAt(0)}$`,
  );
  return /^[a-z]/.test(field) ? escaped.charAt(0).toUpperCase() + escaped.slice(1) : `$${escaped}`;
}

/** Whether a short name, made without `spec`, could be another's. Only the kind and the field decide. */
function isTaken(type: string, field: string): boolean {
  const name = type + word(field);
  const { allowedLabel, partial } = modelNames(type);
  const reserved = [`${type}Spec`, `${type}Status`, allowedLabel, partial, labelRulesName(type)];
  return reserved.includes(name) || name.startsWith(storedName(type));
}

/**
 * The name of the object type that these fields lead to. Lists and maps have no name, so their items take that of the
 * field. No two paths share a name, which is why a new field renames nothing.
 */
export function nestedTypeName(type: string, fields: readonly string[]): string {
  const [first, second] = fields;
  if (first === undefined) return type;
  const words = fields.map(word);
  if (first === "spec" && second !== undefined && !isTaken(type, second)) return type + words.slice(1).join("_");
  return type + (first === "spec" || first === "status" ? "" : "_") + words.join("_");
}
