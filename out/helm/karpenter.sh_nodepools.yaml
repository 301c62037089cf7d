# A compact sample in the shape of Karpenter's NodePool. It is not for installing beside Karpenter.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    {{- with .Values.additionalAnnotations }}
      {{- toYaml . | nindent 4 }}
    {{- end }}
  name: nodepools.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names:
    kind: NodePool
    plural: nodepools
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A family of nodes that may be launched on demand.
          type: object
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [template]
              properties:
                template:
                  description: What each claim of the pool starts from.
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          description: Labels to put on each node.
                          type: object
                          maxProperties: 100
                          additionalProperties:
                            type: string
                            maxLength: 63
                          x-kubernetes-validations:
                            - message: label domain "karpenter.k8s.aws" is restricted
                              rule: self.all(x, x in ["karpenter.k8s.aws/capacity-reservation-type", "karpenter.k8s.aws/capacity-reservation-id", "karpenter.k8s.aws/ec2nodeclass", "karpenter.k8s.aws/instance-encryption-in-transit-supported", "karpenter.k8s.aws/instance-category", "karpenter.k8s.aws/instance-hypervisor", "karpenter.k8s.aws/instance-family", "karpenter.k8s.aws/instance-generation", "karpenter.k8s.aws/instance-local-nvme", "karpenter.k8s.aws/instance-size", "karpenter.k8s.aws/instance-cpu", "karpenter.k8s.aws/instance-cpu-manufacturer", "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz", "karpenter.k8s.aws/instance-memory", "karpenter.k8s.aws/instance-ebs-bandwidth", "karpenter.k8s.aws/instance-network-bandwidth", "karpenter.k8s.aws/instance-gpu-name", "karpenter.k8s.aws/instance-gpu-manufacturer", "karpenter.k8s.aws/instance-gpu-count", "karpenter.k8s.aws/instance-gpu-memory", "karpenter.k8s.aws/instance-accelerator-name", "karpenter.k8s.aws/instance-accelerator-manufacturer", "karpenter.k8s.aws/instance-accelerator-count", "karpenter.k8s.aws/instance-capability-flex"] || !x.find("^([^/]+)").endsWith("karpenter.k8s.aws"))
                    spec:
                      type: object
                      required: [nodeClassRef, requirements]
                      properties:
                        requirements:
                          description: What the pool's nodes may be like. All of them must hold.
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
                            - message: no two items may have the same key and effect
                              rule: self.all(a, !has(a.key) || !has(a.effect) || self.exists_one(b, has(b.key) && a.key == b.key && has(b.effect) && a.effect == b.effect))
                disruption:
                  description: When nodes may be taken away.
                  type: object
                  default: {}
                  properties:
                    consolidationPolicy:
                      type: string
                      enum: [WhenEmpty, WhenEmptyOrUnderutilized]
                      default: WhenEmptyOrUnderutilized
                    consolidateAfter:
                      description: How long a node must be idle first, or Never.
                      type: string
                      pattern: ^(([0-9]+[smh])+|Never)$
                      default: 0s
                limits:
                  description: The most of each resource that the pool's nodes may add up to.
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                weight:
                  description: Pools with a higher weight are tried first.
                  type: integer
                  minimum: 1
                  maximum: 100
            status:
              type: object
              properties:
                nodes:
                  description: How many nodes the pool has now.
                  type: integer
