import type { Diagnostic } from "../common/diagnostic.ts";
import type { Located } from "../common/located.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Crd } from "../schema/types.ts";
import type { Project } from "./project.ts";

/** A project's CRDs as generated, before anything is proved or written. */
export interface Build {
  /** A place in one leads to the input file or, where the config put it there, to the config. */
  crds: Located<Crd>[];
  injected: InjectedRule[];
  /** From checking the generated CRDs. With an error among them, there is no use in going on. */
  diagnostics: Diagnostic[];
}

/** Loads the CRDs, injects and checks them. Throws an `InputError` where the config or an input is at fault. */
export declare function buildCrds(project: Project): Promise<Build>;
