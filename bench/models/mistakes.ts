import { cloneJson, type Json, type JsonObject, valueAt } from "../../generator/common/json.ts";

/** Manifests that every tool must take, without `apiVersion` and `kind`. */
export const SOUND = {
  NodePool: {
    metadata: { name: "default" },
    spec: {
      weight: 10,
      limits: { cpu: "100" },
      disruption: { consolidateAfter: "30s", consolidationPolicy: "WhenEmpty", budgets: [{ nodes: "10%" }] },
      template: {
        metadata: { labels: { team: "a" } },
        spec: {
          nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" },
          requirements: [{ key: "karpenter.k8s.aws/instance-family", operator: "In", values: ["m7i"] }],
          taints: [{ key: "dedicated", effect: "NoSchedule" }],
        },
      },
    },
  },
  EC2NodeClass: {
    metadata: { name: "default" },
    spec: {
      role: "node",
      amiFamily: "AL2023",
      amiSelectorTerms: [{ id: "ami-123" }],
      subnetSelectorTerms: [{ id: "subnet-123" }],
      securityGroupSelectorTerms: [{ id: "sg-123" }],
    },
  },
} satisfies Record<string, JsonObject>;

export type Kind = keyof typeof SOUND;

export interface Sample {
  name: string;
  kind: Kind;
  object: JsonObject;
  /** Whether it is sent as an update of the sound manifest. */
  isUpdate?: boolean;
}

/** A sound manifest with one field set, or removed if there is no value. */
function mistake(name: string, path: string, value?: Json, kind: Kind = "NodePool"): Sample {
  const object = cloneJson<JsonObject>(SOUND[kind]);
  const steps = path.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const field = steps.pop() as string;
  const parent = valueAt(object, steps) as JsonObject;
  if (value === undefined) delete parent[field];
  else parent[field] = value;
  return { name, kind, object };
}

const NODE = "spec.template.spec";
const LABELS = "spec.template.metadata.labels";
const BUDGETS = "spec.disruption.budgets";

function requirement(name: string, label: string, operator: string, values: string[]): Sample {
  return mistake(name, `${NODE}.requirements`, [{ key: `karpenter.k8s.aws/${label}`, operator, values }]);
}

export const MISTAKES: readonly Sample[] = [
  mistake("Misspelt field", "spec.wieght", 10),
  mistake("Misspelt field in a list item", `${NODE}.taints.0.vaule`, "a"),
  mistake("Misspelt field in `metadata`", "metadata.lables", { team: "a" }),
  mistake("Required field missing", `${NODE}.nodeClassRef.name`),
  mistake("Text for a number", "spec.weight", "10"),
  mistake("Number for a map's text", LABELS, { team: 1 }),
  mistake("Boolean for an int-or-string", "spec.limits.cpu", true),
  mistake("Object for a list", BUDGETS, { nodes: "10%" }),
  mistake("Value outside an enum", "spec.disruption.consolidationPolicy", "WhenIdle"),
  requirement("Restricted key in a requirement", "instance-famliy", "In", ["m7i"]),
  mistake("Restricted key in template labels", LABELS, { "karpenter.k8s.aws/team": "a" }),
  mistake("Denied key in template labels", LABELS, { agentpool: "a" }),
  requirement("Value that a label does not have", "capacity-reservation-type", "In", ["block"]),
  requirement("`Gt` on a label with `values`", "instance-capability-flex", "Gt", ["1"]),
  requirement("Text for an integer label", "instance-cpu", "In", ["four"]),
  mistake("Fraction for an integer", "spec.weight", 1.5),
  mistake("Number above its maximum", "spec.weight", 101),
  mistake("Text against a pattern", "spec.disruption.consolidateAfter", "30 seconds"),
  mistake("Text against a format", `${NODE}.taints.0.timeAdded`, "yesterday"),
  mistake("List too long", BUDGETS, Array(51).fill({ nodes: "1" })),
  mistake("List too short", "spec.amiSelectorTerms", [], "EC2NodeClass"),
  mistake("Name that is no DNS name", "metadata.name", "My_Pool"),
  mistake("Malformed key in `metadata.labels`", "metadata.labels", { "a b": "c" }),
  requirement("CEL: `In` with no values", "instance-family", "In", []),
  mistake("CEL: `schedule` without `duration`", `${BUDGETS}.0.schedule`, "@daily"),
  mistake("CEL: fields that exclude each other", "spec.instanceProfile", "node", "EC2NodeClass"),
  { ...mistake("CEL: immutable field changed", `${NODE}.nodeClassRef.kind`, "Other"), isUpdate: true },
];
