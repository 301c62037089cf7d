const CORE_GROUPS = ["v1", "apps", "autoscaling", "batch", "extensions", "policy"];
const K8S_IO_GROUPS = `admissionregistration apiextensions apiregistration authentication authorization certificates
  coordination discovery events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource
  scheduling storage storagemigration`.split(/\s+/);
/** Tools and components keep their settings in files that look like manifests. "builtin" is kustomize's. */
const SETTINGS_GROUP = /^builtin$|(?:^|\.)(?:config|audit|kubeadm|apiserver)\.k8s\.io$|^kind\.x-k8s\.io$/;

const KINDS = `APIService Binding CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle
  ComponentStatus Config ConfigMap ControllerRevision CronJob CSIDriver CSINode CSIStorageCapacity DaemonSet Deployment
  DeviceClass DeviceTaintRule Endpoints EndpointSlice Event Eviction FlowSchema HorizontalPodAutoscaler Ingress
  IngressClass IPAddress Job Lease LeaseCandidate LimitRange MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
  MutatingWebhookConfiguration Namespace NetworkPolicy Node PersistentVolume PersistentVolumeClaim Pod
  PodCertificateRequest PodDisruptionBudget PodGroup PodSecurityPolicy PodTemplate PriorityClass
  PriorityLevelConfiguration ReplicaSet ReplicationController ResourceClaim ResourceClaimTemplate ResourceQuota
  ResourceSlice Role RoleBinding RuntimeClass Scale Secret Service ServiceAccount ServiceCIDR StatefulSet StorageClass
  StorageVersion StorageVersionMigration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
  ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass Workload`.split(/\s+/);

/** Whether no CRD defines a group, since it is Kubernetes' own. "v1" stands for the core group. */
export function isBuiltInGroup(group: string): boolean {
  return (
    CORE_GROUPS.includes(group) ||
    (group.endsWith(".k8s.io") && K8S_IO_GROUPS.includes(group.slice(0, -".k8s.io".length))) ||
    SETTINGS_GROUP.test(group)
  );
}

/** A CRD may share its kind with one of these, as Knative's `Service` does. */
export function mayBeBuiltIn(group: string, kind: string): boolean {
  return SETTINGS_GROUP.test(group) || (KINDS.includes(kind) && isBuiltInGroup(group));
}
