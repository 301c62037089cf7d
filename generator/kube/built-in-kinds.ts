import { groupBy } from "../common/group.ts";
import { kindRows, NEWEST_TABULATED } from "./tables/kinds.ts";
import type { Kubernetes } from "./versions.ts";

/** A kind in one version of its API, and the minors of Kubernetes that serve it there. */
export interface BuiltInType {
  kind: string;
  apiVersion: string;
  /** "v1" stands for the core group. */
  group: string;
  /** Its name in the table of structs. */
  shape: string;
  isNamespaced: boolean;
  first: number;
  last: number;
}

/** What was removed before the table begins, with the last minor that had it. */
const RETIRED: readonly [last: number, apiVersion: string, kinds: string][] = [
  [15, "apps/v1beta1", "ControllerRevision Deployment StatefulSet"],
  [15, "apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"],
  [15, "extensions/v1beta1", "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet"],
  [21, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"],
  [21, "apiregistration.k8s.io/v1beta1", "APIService"],
  [21, "certificates.k8s.io/v1beta1", "CertificateSigningRequest"],
  [21, "coordination.k8s.io/v1beta1", "Lease"],
  [21, "extensions/v1beta1", "Ingress"],
  [21, "networking.k8s.io/v1beta1", "Ingress IngressClass"],
  [21, "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding"],
  [21, "scheduling.k8s.io/v1beta1", "PriorityClass"],
  [21, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment"],
  [24, "autoscaling/v2beta1", "HorizontalPodAutoscaler"],
  [24, "batch/v1beta1", "CronJob"],
  [24, "discovery.k8s.io/v1beta1", "EndpointSlice"],
  [24, "events.k8s.io/v1beta1", "Event"],
  [24, "node.k8s.io/v1beta1", "RuntimeClass"],
  [24, "policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy"],
  [25, "autoscaling/v2beta2", "HorizontalPodAutoscaler"],
  [25, "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration"],
  [26, "storage.k8s.io/v1beta1", "CSIStorageCapacity"],
  [28, "flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration"],
];

/** Groups that came after the table's end. */
const LATER_GROUPS = ["lifecycle.k8s.io"];

function indexTypes(): { all: BuiltInType[]; byKind: Map<string, BuiltInType[]>; groups: Set<string> } {
  const retired: ReturnType<typeof kindRows> = RETIRED.flatMap(([last, apiVersion, kinds]) =>
    kinds.split(" ").map((kind): ReturnType<typeof kindRows>[0] => [kind, apiVersion, "any", "Cluster", 0, last]),
  );
  const all = [...kindRows(), ...retired].map(([kind, apiVersion, shape, scope, first, last]) => {
    const [group = ""] = apiVersion.split("/");
    return { kind, apiVersion, group, shape, isNamespaced: scope === "Namespaced", first, last };
  });
  return { all, byKind: groupBy(all, ({ kind }) => kind), groups: new Set(all.map(({ group }) => group)) };
}

/** The kinds that Kubernetes itself serves, or once did. Alpha and beta versions count, though most are off by default. */
export class BuiltInKinds {
  /** The minor whose table is used. */
  readonly minor: number;
  /** The cluster is newer than the table, and may have more than it lists. */
  readonly isPastTable: boolean;
  readonly #kubernetes: Kubernetes;

  constructor(kubernetes: Kubernetes) {
    this.minor = Math.min(kubernetes.minor, NEWEST_TABULATED);
    this.isPastTable = kubernetes.minor > NEWEST_TABULATED;
    this.#kubernetes = kubernetes;
  }

  hasGroup(group: string): boolean {
    return this.#kubernetes.shared(indexTypes).groups.has(group);
  }

  /** Whether the cluster has a group of which the table knows nothing. */
  isLaterGroup(group: string): boolean {
    return this.isPastTable && LATER_GROUPS.includes(group);
  }

  /** In any group, and whether served or not. */
  named(kind: string): readonly BuiltInType[] {
    return this.#kubernetes.shared(indexTypes).byKind.get(kind) ?? [];
  }

  /** A CRD may share its kind with one of these, as Knative's Service does. */
  has({ group, kind }: { group: string; kind: string }): boolean {
    return this.named(kind).some((type) => type.group === group);
  }

  isServed({ first, last }: BuiltInType): boolean {
    return first <= this.minor && this.minor <= last;
  }

  served(): BuiltInType[] {
    return this.#kubernetes.shared(indexTypes).all.filter((type) => this.isServed(type));
  }
}
