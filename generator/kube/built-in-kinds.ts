/** The kinds that stand among a project's manifests and that Kubernetes itself serves, by group. "v1" is the core group. */
const KINDS: Readonly<Record<string, string>> = {
  v1: "ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
  apps: "DaemonSet Deployment ReplicaSet StatefulSet",
  autoscaling: "HorizontalPodAutoscaler",
  batch: "CronJob Job",
  policy: "PodDisruptionBudget",
  "certificates.k8s.io": "CertificateSigningRequest",
  "coordination.k8s.io": "Lease",
  "networking.k8s.io": "IPAddress Ingress IngressClass NetworkPolicy",
  "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "resource.k8s.io": "DeviceClass ResourceClaim ResourceClaimTemplate",
  "scheduling.k8s.io": "PriorityClass",
  "storage.k8s.io": "StorageClass VolumeAttachment",
};

/** A CRD may share its kind with one of these, as Knative's Service does. */
export function isBuiltInKind({ group, kind }: { group: string; kind: string }): boolean {
  return Object.hasOwn(KINDS, group) && (KINDS[group] as string).split(" ").includes(kind);
}
