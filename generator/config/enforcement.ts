import * as z from "zod/mini";
import type { JsonPath } from "../common/json.ts";
import type { PathStep } from "../crd/path.ts";
import { dns1123SubdomainErrors } from "../kube/formats/names.ts";
import type { ConfigReader } from "./reader.ts";
import { name, optional } from "./shape-parts.ts";

type Enforcer = "crd" | "policy";
type Action = "Deny" | "Warn" | "Audit";

const enforcerShape = z.enum(["crd", "policy"]);
const DEFAULT_NAME = "house-rules";
/** With its ending, the name must fit in a file's. */
const LONGEST_NAME = 200;

export const entryEnforcer = optional(enforcerShape, "In place of the config's enforcedBy.");

export const enforcementShape = {
  enforcedBy: optional(
    enforcerShape,
    "Where rules go: into the CRD, by default, or into a ValidatingAdmissionPolicy under output.policies.",
  ),
  admissionPolicy: optional(
    z.strictObject({
      name: optional(name, `The name of the policy, its binding and its file. The default is ${DEFAULT_NAME}.`),
      actions: optional(
        z.array(z.enum(["Deny", "Warn", "Audit"])).check(z.minLength(1)),
        "What the server does about a broken rule. The default is [Deny].",
      ),
    }),
    "The policy for the rules with enforcedBy: policy.",
  ),
};

/** The policy that the config's rules may go into. */
export interface AdmissionPolicy {
  name: string;
  actions: readonly Action[];
  /** The places of the rules, domains and denied labels that it enforces. */
  entries: readonly JsonPath[];
}

const SECTIONS = ["domains", "deniedLabels", "rules"] as const;

type Written = z.infer<z.ZodMiniObject<typeof enforcementShape>> & {
  [Section in (typeof SECTIONS)[number]]?: readonly (string | { enforcedBy?: Enforcer | undefined })[] | undefined;
};

export function readAdmissionPolicy(reader: ConfigReader, written: Written): AdmissionPolicy {
  const { name = DEFAULT_NAME, actions = ["Deny"] } = written.admissionPolicy ?? {};
  if (name.length > LONGEST_NAME || dns1123SubdomainErrors(name).length > 0) {
    const syntax = `at most ${LONGEST_NAME} lower-case letters, digits, "-" and "."`;
    const message = `${JSON.stringify(name)} is not a valid policy name (${syntax})`;
    reader.fail("policy-name", ["admissionPolicy", "name"], message);
  }
  const at = ["admissionPolicy", "actions"];
  const placed = actions.map((action, index) => ({ action, at: [...at, index] }));
  reader.refuseDuplicates(placed, "config", ({ action }) => `action ${action}`);
  if (actions.includes("Deny") && actions.includes("Warn"))
    reader.fail(
      "config",
      at,
      "the server takes Deny or Warn, but not both",
      "Warn first, and change it to Deny later.",
    );
  const entries = SECTIONS.flatMap((section) =>
    (written[section] ?? []).flatMap((entry, index) => {
      const enforcer = (typeof entry === "string" ? undefined : entry.enforcedBy) ?? written.enforcedBy;
      return enforcer === "policy" ? [[section, index]] : [];
    }),
  );
  return { name, actions, entries };
}

type Entries = { [Section in (typeof SECTIONS)[number] | "targets"]: readonly { at: JsonPath | undefined }[] };

/** A config with only the rules, domains and denied labels of one enforcer. */
export function enforcedBy<Config extends Entries & { admissionPolicy: AdmissionPolicy }>(
  enforcer: Enforcer,
  config: Config,
): Config {
  const ofPolicy = new Set(config.admissionPolicy.entries.map(String));
  const [domains = [], deniedLabels = [], rules] = SECTIONS.map((section) =>
    config[section].filter(({ at }) => ofPolicy.has(String(at)) === (enforcer === "policy")),
  );
  const hasNoLabels = config.domains.length + config.deniedLabels.length === 0;
  const needsTargets = domains.length + deniedLabels.length > 0 || (hasNoLabels && enforcer === "crd");
  return { ...config, domains, deniedLabels, rules, targets: needsTargets ? config.targets : [] };
}

/** The parts of an object's metadata that a policy can read and a CRD cannot. */
export const POLICY_METADATA = ["labels", "annotations", "namespace"];

export const METADATA_HINT =
  "A rule in a CRD cannot read metadata.labels, annotations or namespace. One with `enforcedBy: policy` can.";
export const COST_HINT = "With `enforcedBy: policy` the server makes no estimate, so the rule needs no such bounds.";

export function isInPolicyMetadata([first, second]: readonly PathStep[]): boolean {
  const isInMetadata = first?.kind === "property" && first.name === "metadata";
  return isInMetadata && second?.kind === "property" && POLICY_METADATA.includes(second.name);
}
