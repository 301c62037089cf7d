apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crates.acme.io
spec:
  group: acme.io
  scope: Cluster
  names:
    kind: Crate
    plural: crates
    categories:
      - storage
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
                labels:
                  type: object
                  x-form-hint: table
                  maxProperties: 10
                  additionalProperties:
                    type: string
                    maxLength: 63
                  x-kubernetes-validations:
                    - message: label domain "acme.io" is restricted
                      rule: self.all(x, x in ["acme.io/team", "acme.io/cores"] || !("." + x.find("^([^/]+)")).endsWith(".acme.io"))
                    - message: label "agentpool" is restricted
                      rule: self.all(x, x != "agentpool")
