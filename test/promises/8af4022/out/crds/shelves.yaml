apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shelves.acme.io
spec:
  group: acme.io
  scope: Cluster
  names:
    kind: Shelf
    plural: shelves
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                key:
                  type: string
                  maxLength: 316
                  x-kubernetes-validations:
                    - message: label domain "acme.io" is restricted
                      rule: self in ["acme.io/team", "acme.io/cores", "acme.io/tier"] || !("." + self.find("^([^/]+)")).endsWith(".acme.io")
                    - message: label "agentpool" is restricted
                      rule: self != "agentpool"
                height:
                  type: integer
                  default: 1
                  maximum: 9
                  x-kubernetes-validations:
                    - message: a shelf cannot shrink
                      reason: FieldValueForbidden
                      rule: self >= oldSelf
