import texts from "#templates";

/** The text of a file in the package's `templates/`, as it was when the package was built. */
export function templateText(name: string): string {
  return texts[name] as string;
}
