apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: racks.acme.io
spec:
  group: acme.io
  scope: Namespaced
  names: { kind: Rack, plural: racks, categories: [hardware] }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [room, units]
              properties:
                key:
                  type: string
                  maxLength: 316
                  x-kubernetes-validations:
                    - message: label domain "acme.io" is restricted
                      rule: self in ["acme.io/team"] || !self.find("^([^/]+)").endsWith("acme.io")
                room:
                  type: string
                  maxLength: 63
                  x-kubernetes-validations:
                    - message: room is immutable
                      rule: self == oldSelf
                units:
                  type: integer
                  maximum: 48
                  x-kubernetes-validations:
                    # Older than the config.
                    - rule: self > 0
                      message: a rack has a unit
                    - message: units come in pairs
                      rule: self % 2 == 0
