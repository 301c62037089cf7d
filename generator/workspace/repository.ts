import type { Diagnostic } from "../common/diagnostic.ts";
import type { Host } from "./host.ts";
import { isInside, portable, STDIN_NAME } from "./paths.ts";

/** The checkout around the working folder. GitHub's workspace comes first, since a submodule has a `.git` too. */
function repositoryRoot(host: Host): string {
  const { resolve, dirname, join } = host.path;
  const isCheckout = (folder: string): boolean => host.disk.entryAt(join(folder, ".git")) !== undefined;
  const workspace = host.disk.realPath(resolve(host.variable("GITHUB_WORKSPACE") || "."));
  const isInWorkspace = isInside(host, workspace, ".");
  if (isInWorkspace && isCheckout(workspace)) return workspace;
  for (let folder = resolve(); folder !== dirname(folder); folder = dirname(folder)) {
    if (isCheckout(folder)) return folder;
  }
  return isInWorkspace ? workspace : resolve();
}

/** Names each file from the repository's root, which is where GitHub looks for the file of an annotation. */
export function fromRepositoryRoot(host: Host, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const root = repositoryRoot(host);
  return diagnostics.map((diagnostic) => {
    const { file = STDIN_NAME } = diagnostic;
    const isInRevision = file.includes(":") && !host.disk.stat(file);
    if (file === STDIN_NAME || isInRevision || !isInside(host, root, file)) return diagnostic;
    return { ...diagnostic, file: portable(host, host.path.relative(root, file)) };
  });
}
