kubernetes: "1.34"
crds: crds
fixtures: fixtures
output:
  crds: [crds, { dir: out/json, name: $(plural).json }]
  helm: out/helm

domains:
  - { name: acme.io, labels: [team] }
targets:
  - { kind: Rack, path: spec.key }
patches:
  - { path: spec.legacy, remove: true }
  - { path: spec.key, remove: [minLength] }
  - { path: spec.units, set: { maximum: 48 } }
  - { at: spec.names, append: { categories: [hardware] } }
rules:
  - { path: spec.units, rule: self % 2 == 0, message: units come in pairs }
  - { path: spec.room, immutable: true }
