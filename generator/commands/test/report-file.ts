import { error, InputError } from "../../common/diagnostic.ts";
import { currentText } from "../../workspace/file-change.ts";
import type { Host } from "../../workspace/host.ts";
import { displayName } from "../../workspace/paths.ts";
import { writeChanges } from "../../workspace/write.ts";

/** Writes the file that a flag names. It replaces an earlier report of that format, and nothing else. */
export function writeReportFile(host: Host, name: string, text: string, format: { name: string; start: RegExp }): void {
  const path = host.path.resolve(name);
  const before = currentText(host, path);
  if (before && !format.start.test(before)) {
    const file = displayName(host, path);
    const message = `${file} is no ${format.name} file, so it is not replaced`;
    throw new InputError(error("foreign-file", message, { file, line: 1, hint: "Name another file." }));
  }
  writeChanges(host, [{ path, before, after: text }], host.path.dirname(path));
}
