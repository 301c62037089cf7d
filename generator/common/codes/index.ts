import { CONFIG_CODES } from "./config.ts";
import { DIFF_CODES } from "./diff.ts";
import { FIXTURES_CODES } from "./fixtures.ts";
import { INSTALL_CODES } from "./install.ts";
import { LINT_CODES } from "./lint.ts";
import { MANIFESTS_CODES } from "./manifests.ts";
import { MODELS_CODES } from "./models.ts";
import { PLACEMENT_CODES } from "./placement.ts";
import { POLICIES_CODES } from "./policies.ts";
import { PROOF_CODES } from "./proof.ts";
import { READING_CODES } from "./reading.ts";
import { RULES_CODES } from "./rules.ts";
import { VERDICT_CODES } from "./verdict.ts";
import { WRITING_CODES } from "./writing.ts";

interface CodeEntry {
  meaning: string;
  /** What to do, where neither the meaning nor the diagnostic's own hint says it. */
  cure?: string;
  /** What the path of such a finding leads through: an object, either that or a CRD document, or by default a CRD. */
  path?: "object" | "either";
}

/** Every code that a diagnostic can have, by topic. docs/codes.md is made from it. */
export const CODES = {
  "Reading files": READING_CODES,
  "Writing files": WRITING_CODES,
  "The config, patches and init": CONFIG_CODES,
  "Labels and rules in the config": RULES_CODES,
  "Whether a CRD installs": INSTALL_CODES,
  "What is suspect in a CRD": LINT_CODES,
  "The verdict on an object": VERDICT_CODES,
  Manifests: MANIFESTS_CODES,
  "Admission policies": POLICIES_CODES,
  "Fixtures and coverage": FIXTURES_CODES,
  Proofs: PROOF_CODES,
  Models: MODELS_CODES,
  Changes: DIFF_CODES,
  "Placement and taints": PLACEMENT_CODES,
} satisfies Record<string, Record<string, CodeEntry>>;

export type Code = { [Topic in keyof typeof CODES]: keyof (typeof CODES)[Topic] }[keyof typeof CODES];

export const CODE_ENTRIES: ReadonlyMap<string, CodeEntry> = new Map(
  Object.values(CODES).flatMap((topic) => Object.entries<CodeEntry>(topic)),
);
