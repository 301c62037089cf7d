import { ROOT } from "../../admission/field-pointer.ts";
import {
  checkMetadata,
  generatedName,
  type NameRule,
  pathSegmentName,
  subdomainName,
} from "../../admission/metadata/check.ts";
import { salvageMetadata } from "../../admission/metadata/coerce.ts";
import type { LocatedCause } from "../../admission/types.ts";
import { type Json, jsonEquals, valueAt } from "../../common/json.ts";
import type { BuiltInType } from "../../kube/built-in-kinds.ts";
import { dns1035LabelErrors, dns1123LabelErrors, maskTrailingDash } from "../../kube/formats/names.ts";
import type { Kubernetes } from "../../kube/versions.ts";

/** Questions and writes to a subresource, which are not stored under a name of their own. */
const REQUEST_KIND = /Review$|^(?:Binding|Eviction|Scale|TokenRequest)$/;

/** The kinds that a server was seen to hold to this rule. Any other gets the rule that holds for every kind. */
const SUBDOMAIN_KINDS =
  `CSINode CSIStorageCapacity ConfigMap ControllerRevision CronJob DaemonSet Deployment DeviceClass
  EndpointSlice Endpoints FlowSchema HorizontalPodAutoscaler Ingress IngressClass Job Lease LimitRange
  MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration NetworkPolicy Node PersistentVolume
  PersistentVolumeClaim Pod PodTemplate PriorityClass PriorityLevelConfiguration ReplicaSet ReplicationController
  ResourceClaim ResourceClaimTemplate ResourceQuota ResourceSlice RuntimeClass Secret ServiceAccount ServiceCIDR
  StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
  VolumeAttachment VolumeAttributesClass CSIDriver`.split(/\s+/);

function nameRuleOf(kind: string, kubernetes: Kubernetes): NameRule {
  if (kind !== "Service" && kind !== "Namespace" && kind !== "StatefulSet")
    return SUBDOMAIN_KINDS.includes(kind) ? subdomainName : pathSegmentName;
  const errorsOf =
    kind === "Service" && !kubernetes.has("relaxedServiceNames") ? dns1035LabelErrors : dns1123LabelErrors;
  return (name, isPrefix) => errorsOf(isPrefix ? maskTrailingDash(name) : name);
}

/** What the server holds against the `metadata` of a built-in object, once it has filled in its own part. */
export function metadataCauses(
  object: Json,
  { kind, isNamespaced }: BuiltInType,
  kubernetes: Kubernetes,
): LocatedCause[] {
  if (REQUEST_KIND.test(kind)) return [];
  const { generation: _, ...metadata } = salvageMetadata(valueAt(object, ["metadata"]));
  if (!isNamespaced) delete metadata.namespace;
  // A LimitRange without a name is given one.
  if (!metadata.name && (metadata.generateName || kind === "LimitRange"))
    metadata.name = generatedName(metadata.generateName ?? "");
  // The server drops an owner that is listed twice.
  metadata.ownerReferences &&= metadata.ownerReferences.filter(
    (owner, index, owners) => owners.findIndex((other) => jsonEquals(other, owner)) === index,
  );
  return checkMetadata(metadata, ROOT.child("metadata"), nameRuleOf(kind, kubernetes), kubernetes);
}
