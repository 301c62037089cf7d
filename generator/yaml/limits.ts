/** Each is far above real use; docs/files.md gives the reasons. */
export const LIMITS = {
  fileBytes: 64 * 1024 * 1024,
  depth: 256,
  /** Values, and characters of text, that aliases may add to a file. */
  aliasedValues: 1_000_000,
  aliasedCharacters: 32 * 1024 * 1024,
} as const;
