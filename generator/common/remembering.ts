/** `read`, with a memory of its own for so many texts. When that is full, it starts anew. */
export function remembering<T>(limit: number, read: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined && !known.has(text)) {
      if (known.size >= limit) known.clear();
      value = read(text);
      known.set(text, value);
    }
    return value as T;
  };
}
