export const LINT_CODES = {
  "ineffective-keyword": {
    meaning: "A keyword has no effect on its type, such as `maxLength` or `pattern` on an array.",
    cure: "Move it under `items`, or use `maxItems`.",
  },
  "impossible-enum": {
    meaning: "An `enum` lists values that its `type` refuses, as it does on a list. If all are so, nothing can pass.",
    cure: "Move it under `items`, or correct the type or the values.",
  },
  "impossible-value": {
    meaning: "No value meets a node's enums, bounds, patterns, required fields, choices and rules together.",
    cure: "Loosen one of them. To forbid a field on purpose, write `not: {}` or the rule `false`.",
  },
  "cannot-create": {
    meaning: "Every create is refused for what no new object has: a status under the subresource, or an `oldSelf`.",
    cure: "Make the status optional, or start the rule with `!has(self.status) ||` or `!oldSelf.hasValue() ||`.",
  },
  "cannot-update": {
    meaning: "A transition rule refuses an object that did not change, so it can get no label and lose no finalizer.",
    cure: "Start the rule with `self == oldSelf ||`.",
  },
  "empty-object": {
    meaning: "An object has no properties and keeps no unknown fields, so all that is written in it is pruned.",
    cure: "Declare its fields, preserve unknown ones, or mark it as empty with `maxProperties: 0`.",
  },
  "unmergeable-set": {
    meaning: "The items of a list of type `set` are objects or lists, which server-side apply refuses.",
    cure: "Make the list `atomic`, or a `map` with keys.",
  },
  "blank-column": {
    meaning:
      "A printer column names no field, has a type that cannot show the field, or has a path that is unreadable.",
    cure: "Correct its `jsonPath` or `type`.",
  },
  "unapplied-default": {
    meaning: "An optional object groups settings with defaults, but has none itself, so leaving it out applies none.",
    cure: "Give it `default: {}`.",
  },
  "ungrouped-alternatives": {
    meaning: "In a pattern such as `^a|b$`, each anchor holds for one alternative alone.",
    cure: "Write `^(a|b)$`.",
  },
  "allow-list-outside-domain": {
    meaning: "A rule's allow-list names keys that lie outside the domain that the rule guards.",
    cure: "Correct the domain, or the keys.",
  },
  "duplicate-entry": {
    meaning: "An allow-list (`x in [...]`) or an `enum` names a value twice.",
    cure: "Keep one.",
  },
  "duplicate-rule": {
    meaning: "A field has the same rule twice, whatever the layout or message.",
    cure: "Keep one.",
  },
  "bare-domain-suffix": {
    meaning: '`endsWith("karpenter.sh")` also matches `notkarpenter.sh`.',
    cure: '`match: subdomain` in the config, or `("." + x).endsWith(".karpenter.sh")`.',
  },
  "unguarded-optional-field": {
    meaning:
      "A rule reads an optional field without `has()`, and refuses an otherwise valid object with `no such key`.",
    cure: "Add `has()` or `.?`, or make the field required.",
  },
  "immutable-optional-field": {
    meaning: "Unsetting a field, or an object above it, and setting it again gets around a transition rule.",
    cure: "Make it required, or add `!has(oldSelf.f) || has(self.f)` to its parent.",
  },
  "rule-missing-in-version": {
    meaning: "A rule is in one served version and not in another that has the same fields.",
    cure: "Add it there too.",
  },
  "run-time-cost": {
    meaning: "A rule installs, but a valid object within the schema's bounds costs more than the server spends on one.",
    cure: "Lower the bound that the hint names, or use the keyword that it offers.",
  },
  "too-large-for-apply": {
    meaning:
      "The copy that client-side `kubectl apply` keeps would take the annotations past 262,144 bytes. One warning names all such CRDs.",
    cure: "`kubectl apply --server-side`, or an output with `descriptions: false`.",
  },
};
