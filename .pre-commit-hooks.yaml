- id: crdsmith-generate
  name: crdsmith generate --check
  description: Fails when the committed output is not what the config gives.
  entry: crdsmith generate --check
  language: node
  pass_filenames: false

- id: crdsmith-test
  name: crdsmith test
  description: Proves the config's rules.
  entry: crdsmith test
  language: node
  files: \.(ya?ml|json)$
  pass_filenames: false

# It gets folders, since a file that is named is judged even if it is a patch or no manifest.
- id: crdsmith-validate
  name: crdsmith validate
  description: Gives the API server's verdict on the manifests of the folders in args.
  entry: crdsmith validate
  args: [.]
  language: node
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: crdsmith-lint
  name: crdsmith lint
  description: Says whether the CRDs of the folders in args will install.
  entry: crdsmith lint
  args: [crds]
  language: node
  files: \.(ya?ml|json)$
  pass_filenames: false
