/** As many parts as fit in `budget` characters, then a line that says how many did not. */
export function fitting(parts: readonly string[], budget: number, separator: string): string {
  let room = budget;
  const kept = parts.filter((part) => {
    const size = part.length + separator.length;
    if (size > room) return false;
    room -= size;
    return true;
  });
  const rest = parts.length - kept.length;
  return kept.join(separator) + (rest > 0 ? `\n\nAnd ${rest} more; \`--format json\` has them all.` : "");
}
