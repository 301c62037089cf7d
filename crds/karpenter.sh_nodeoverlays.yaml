# A compact sample in the shape of Karpenter's NodeOverlay. It is not for installing beside Karpenter.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
