import { error, InputError } from "../../common/diagnostic.ts";
import { addIgnores } from "../../config/add-ignores.ts";
import { Silencer } from "../../config/ignore.ts";
import { parseConfig } from "../../config/parse.ts";
import { currentText, type FileChange } from "../../workspace/file-change.ts";
import type { Host } from "../../workspace/host.ts";
import { displayName, STDIN } from "../../workspace/paths.ts";
import { CONFIG_NAME, findConfig } from "../../workspace/project.ts";
import { writeChanges } from "../../workspace/write.ts";
import { type Finding, waiversFor } from "./waivers.ts";

/** The config that `--waive` adds to, which need not exist yet. */
export class WaiverFile {
  readonly #host: Host;
  readonly #reason: string;
  readonly #change: FileChange;
  #added = 0;

  constructor(host: Host, config: string | undefined, reason: string) {
    if (reason.trim() === "") throw new InputError(error("usage", "--waive needs a reason, for the next reader"));
    if (config === STDIN) throw new InputError(error("usage", "--waive cannot add to a config on standard input"));
    const path = host.path.resolve(config ?? findConfig(host) ?? CONFIG_NAME);
    const before = currentText(host, path);
    this.#host = host;
    this.#reason = reason;
    this.#change = { path, before, after: before };
  }

  get exists(): boolean {
    return this.#change.before !== undefined;
  }

  /** Adds waivers in memory, and gives what the config then silences. */
  waive(findings: readonly Finding[]): Silencer {
    const file = displayName(this.#host, this.#change.path);
    const entries = waiversFor(findings, this.#reason);
    this.#change.after = addIgnores(file, this.#change.before ?? "", entries);
    this.#added = entries.length;
    return new Silencer(parseConfig(file, this.#change.after).config);
  }

  save(): { file: string; added: number } {
    const { path } = this.#change;
    if (this.#added > 0) writeChanges(this.#host, [this.#change], this.#host.path.dirname(path));
    return { file: displayName(this.#host, path), added: this.#added };
  }
}
