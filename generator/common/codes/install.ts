export const INSTALL_CODES = {
  "no-crds": {
    meaning: "The input holds no CRD and no XRD.",
    cure: "Correct the path.",
  },
  "crd-api-version": {
    meaning: "A CRD is not `apiextensions.k8s.io/v1`, or an XRD neither v1 nor v2.",
    cure: "Convert it.",
  },
  "duplicate-crd": {
    meaning: "Two CRDs have one name, or define one kind in one group.",
    cure: "Read only one of them.",
  },
  "kubernetes-version": {
    meaning: "The Kubernetes version is unreadable, too old, or later than crdsmith knows.",
    cure: 'Name a version such as `"1.31"`.',
  },
  "malformed-crd": {
    meaning: "A CRD lacks a basic part, or has a value of the wrong JSON type. Nothing else is checked.",
    cure: "Correct it at the place shown.",
  },
  "unknown-keyword": {
    meaning: "A CRD has a key that no CRD has, such as `maxLenght`.",
    cure: "Correct its spelling, or remove it.",
  },
  "bad-xrd": {
    meaning: "Crossplane refuses an XRD, or this update of it.",
    cure: "Correct it at the place shown.",
  },
  "crossplane-drops": {
    meaning: "A rule, keyword or field of an XRD does not reach the CRDs that Crossplane derives.",
    cure: "Move it to a field of your own under `spec` or `status`, or say it in a rule on those.",
  },
  "crossplane-version": {
    meaning: "Only some versions of Crossplane keep a rule or have a field.",
    cure: "Do without it, or `ignore` this code if your version does.",
    path: "either",
  },
  "later-kubernetes": {
    meaning: "A later Kubernetes version refuses a CRD, a field's every value, or an object that the chosen one takes.",
    cure: "Correct it before a cluster is upgraded to the version named.",
    path: "either",
  },
  "bound-out-of-range": {
    meaning: "A bound does not fit its field's type and format, so the server refuses every value.",
    cure: "Widen the format, or change the bound.",
  },
  "refused-upgrade": {
    meaning:
      "The server refuses a CRD in place of the installed one: an immutable field changes, or a stored version goes.",
    cure: "Keep the field. Keep the version until a storage migration has taken it out of `status.storedVersions`.",
  },
  "name-clash": {
    meaning: "A CRD asks for a kind, plural, singular or short name that is taken in its group.",
    cure: "Choose another name.",
  },
  "too-large": {
    meaning: "A CRD or an object is past the 1.5 MiB that etcd takes by default. A dry run does not show this.",
    cure: "Make it smaller; for a CRD, try `descriptions: false`. If your etcd takes more, `ignore` this code.",
    path: "either",
  },
  "invalid-metadata": {
    meaning: "The server refuses the CRD's name, labels or annotations.",
    cure: "Name it `<plural>.<group>`; a `k8s.io` group needs its approval annotation.",
  },
  "invalid-names": {
    meaning: "The server refuses `group`, `scope` or `names`.",
    cure: "Correct the name shown.",
  },
  "invalid-versions": {
    meaning: "The server refuses a version's name, the storage version, or a missing schema.",
    cure: "Give each version a schema, and mark just one for storage.",
  },
  "invalid-conversion": {
    meaning: "The server refuses the conversion strategy or its webhook.",
    cure: "Correct `spec.conversion`.",
  },
  "invalid-subresource": {
    meaning: "The server refuses a path of `scale`.",
    cure: "Correct the path.",
  },
  "invalid-column": {
    meaning: "The server refuses an entry of `additionalPrinterColumns`.",
    cure: "Correct its name, type or path.",
  },
  "invalid-selectable-field": {
    meaning: "The server refuses an entry of `selectableFields`.",
    cure: "Point it at a string, integer or boolean field.",
  },
  "invalid-schema": {
    meaning: "A schema is not structural, or has a keyword, pattern or list type that the server refuses.",
    cure: "Correct the keyword shown.",
  },
  "invalid-default": {
    meaning: "A default fails its own schema or rules, or stands where none may.",
    cure: "Correct or remove the default.",
  },
  "invalid-rule": {
    meaning: "The server refuses a rule's `message`, `reason`, `fieldPath` or use of `oldSelf`.",
    cure: "Correct that key.",
  },
  "rule-compile": {
    meaning: "A `rule` or `messageExpression` does not parse or type-check.",
    cure: "Correct the expression.",
  },
  "rule-cost": {
    meaning: "One expression is estimated to cost over 10,000,000.",
    cure: "Add the bound that the hint gives.",
  },
  "schema-cost": {
    meaning: "The expressions of one version are together estimated to cost over 100,000,000.",
    cure: "Add the bounds that the hint gives.",
  },
} as const;
