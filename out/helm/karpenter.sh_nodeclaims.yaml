# A compact sample in the shape of Karpenter's NodeClaim. It is not for installing beside Karpenter.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    {{- with .Values.additionalAnnotations }}
      {{- toYaml . | nindent 4 }}
    {{- end }}
  name: nodeclaims.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names:
    kind: NodeClaim
    plural: nodeclaims
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A request for one node.
          type: object
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [nodeClassRef, requirements]
              properties:
                requirements:
                  description: What the node must be like. All of them must hold.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    required: [key, operator]
                    properties:
                      key:
                        description: The node label to test.
                        type: string
                        maxLength: 316
                        x-kubernetes-validations:
                          - message: label domain "karpenter.k8s.aws" is restricted
                            rule: self in ["karpenter.k8s.aws/capacity-reservation-type", "karpenter.k8s.aws/capacity-reservation-id", "karpenter.k8s.aws/ec2nodeclass", "karpenter.k8s.aws/instance-encryption-in-transit-supported", "karpenter.k8s.aws/instance-category", "karpenter.k8s.aws/instance-hypervisor", "karpenter.k8s.aws/instance-family", "karpenter.k8s.aws/instance-generation", "karpenter.k8s.aws/instance-local-nvme", "karpenter.k8s.aws/instance-size", "karpenter.k8s.aws/instance-cpu", "karpenter.k8s.aws/instance-cpu-manufacturer", "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz", "karpenter.k8s.aws/instance-memory", "karpenter.k8s.aws/instance-ebs-bandwidth", "karpenter.k8s.aws/instance-network-bandwidth", "karpenter.k8s.aws/instance-gpu-name", "karpenter.k8s.aws/instance-gpu-manufacturer", "karpenter.k8s.aws/instance-gpu-count", "karpenter.k8s.aws/instance-gpu-memory", "karpenter.k8s.aws/instance-accelerator-name", "karpenter.k8s.aws/instance-accelerator-manufacturer", "karpenter.k8s.aws/instance-accelerator-count", "karpenter.k8s.aws/instance-capability-flex"] || !self.find("^([^/]+)").endsWith("karpenter.k8s.aws")
                      operator:
                        description: How the label is compared with the values.
                        type: string
                        enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]
                      values:
                        type: array
                        maxItems: 100
                        items:
                          type: string
                          maxLength: 63
                    x-kubernetes-validations:
                      - message: operator In needs at least one value
                        rule: self.operator != "In" || has(self.values) && size(self.values) > 0
                nodeClassRef:
                  description: The provider's settings for the machine.
                  type: object
                  required: [group, kind, name]
                  properties:
                    group: { type: string, maxLength: 253, pattern: "^[^/]*$" }
                    kind: { type: string, maxLength: 63 }
                    name: { type: string, maxLength: 253 }
                taints:
                  description: Taints to put on the node.
                  type: array
                  maxItems: 32
                  items:
                    type: object
                    required: [key, effect]
                    properties:
                      key: { type: string, minLength: 1, maxLength: 316 }
                      value: { type: string, maxLength: 63 }
                      effect: { type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute] }
              x-kubernetes-validations:
                - message: spec is immutable
                  rule: self == oldSelf
            status:
              type: object
              properties:
                nodeName:
                  description: The node that was launched for this claim.
                  type: string
          x-kubernetes-validations:
            - fieldPath: .status.nodeName
              message: status.nodeName is immutable once set
              rule: "!has(oldSelf.status) || !has(oldSelf.status.nodeName) || has(self.status) && has(self.status.nodeName) && self.status.nodeName == oldSelf.status.nodeName"
