# A compact sample in the shape of Karpenter's NodeOverlay. It is not for installing beside Karpenter.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    {{- with .Values.additionalAnnotations }}
      {{- toYaml . | nindent 4 }}
    {{- end }}
  name: nodeoverlays.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names:
    kind: NodeOverlay
    plural: nodeoverlays
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A correction to the price of some instance types.
          type: object
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [requirements]
              properties:
                requirements:
                  description: The instance types that it applies to.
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
                            rule: self in ["karpenter.k8s.aws/ec2nodeclass", "karpenter.k8s.aws/instance-encryption-in-transit-supported", "karpenter.k8s.aws/instance-category", "karpenter.k8s.aws/instance-hypervisor", "karpenter.k8s.aws/instance-family", "karpenter.k8s.aws/instance-generation", "karpenter.k8s.aws/instance-local-nvme", "karpenter.k8s.aws/instance-size", "karpenter.k8s.aws/instance-cpu", "karpenter.k8s.aws/instance-cpu-manufacturer", "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz", "karpenter.k8s.aws/instance-memory", "karpenter.k8s.aws/instance-ebs-bandwidth", "karpenter.k8s.aws/instance-network-bandwidth", "karpenter.k8s.aws/instance-gpu-name", "karpenter.k8s.aws/instance-gpu-manufacturer", "karpenter.k8s.aws/instance-gpu-count", "karpenter.k8s.aws/instance-gpu-memory", "karpenter.k8s.aws/instance-accelerator-name", "karpenter.k8s.aws/instance-accelerator-manufacturer", "karpenter.k8s.aws/instance-accelerator-count", "karpenter.k8s.aws/instance-capability-flex"] || !self.find("^([^/]+)").endsWith("karpenter.k8s.aws")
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
                price:
                  description: The price to assume, such as 0.25.
                  type: string
                  pattern: ^[0-9]+(\.[0-9]+)?$
                priceAdjustment:
                  description: A change to the price, such as -10% or +0.05.
                  type: string
                  pattern: ^[-+][0-9]+(\.[0-9]+)?%?$
              x-kubernetes-validations:
                - message: give price or priceAdjustment, not both
                  rule: "!(has(self.price) && has(self.priceAdjustment))"
