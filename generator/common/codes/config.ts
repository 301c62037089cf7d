export const CONFIG_CODES = {
  "no-config": {
    meaning: "The working folder has no `crdsmith.yaml`.",
    cure: "Name one with `--config`, or run `crdsmith init`.",
  },
  config: {
    meaning: "The config has an unknown key, a missing one, or a value of the wrong type.",
    cure: "Correct it at the place shown.",
  },
  "unset-variable": {
    meaning: "A `${NAME}` in the config is not set in the environment, or is empty.",
    cure: "Set it.",
  },
  "path-syntax": {
    meaning: "A `path` or `at` cannot be read.",
    cure: "Write it as `spec.items[].name`.",
  },
  "unknown-path": {
    meaning: "A path in the config leads nowhere in the CRD.",
    cure: "Correct the path.",
  },
  "version-passed-over": {
    meaning: "An entry lists a version that has none of its paths, so that version gets nothing.",
    cure: "Add the path that the version has, or take it out of `versions`.",
  },
  "bad-patch": {
    meaning: "A patch does not fit the value that it edits.",
    cure: "Correct the patch or its path.",
  },
  "ambiguous-kind": {
    meaning: "A kind in the config matches CRDs of several groups, and applies to all of them.",
    cure: "Add `groups` to say which are meant.",
  },
  "literal-template": {
    meaning:
      "A patch's value holds an unlisted `${NAME}`, a misspelt `$(name)` or, as a warning, `{{ … }}`. Nothing fills it in.",
    cure: "Put Helm text in the output's `expressions`, or list the name in `variables`. Else `ignore` it.",
  },
  "unknown-placeholder": {
    meaning: "An output's `name` or Helm text holds a `$(name)` that crdsmith does not have.",
    cure: "Use `$(group)`, `$(kind)`, `$(plural)`, `$(singular)` or `$(file)`.",
  },
  "bad-name": {
    meaning: "An output's `name` leaves its folder, has no usable extension, or sends two CRDs to one JSON file.",
    cure: "Correct the name.",
  },
  "bad-expression": {
    meaning: "Two pieces of Helm text claim the same part of a CRD.",
    cure: "Drop one, or narrow it with `kinds` or a longer `at`.",
  },
  "unused-edit": {
    meaning: "An output's patch or expression fits only CRDs that the output does not write.",
    cure: "Remove it, or move it to the output that has them.",
  },
  "empty-output": {
    meaning: "An output folder gets no file.",
    cure: "Add what it is made from, or remove it from `output`.",
  },
  "left-out": {
    meaning: "An output with a `name` writes CRDs alone, and no other output takes this document.",
    cure: "Narrow `crds`, or add an output without a `name`.",
  },
  "release-too-large": {
    meaning: "Helm keeps a release in one Secret, and the CRD templates alone would take 95% of its 1 MiB, or more.",
    cure: "Set `descriptions: false` on the output, or split the chart.",
  },
  "unused-ignore": {
    meaning: "An `ignore` entry matches nothing, or has an unknown code.",
    cure: "Remove it, or correct its code, kinds or path.",
  },
  "config-exists": {
    meaning: "`init` found a config, and overwrites nothing.",
    cure: "Move it away, or name another file with `--config`.",
  },
  "no-base": {
    meaning: "`init --base` has no CRD with the name of a patched one.",
    cure: "Point `--base` at the same CRDs before patching.",
  },
  "base-outside": {
    meaning: "The base lies outside the project, so its path may differ on other machines.",
    cure: "Write it with a `${NAME}`.",
  },
  "moved-crd": {
    meaning: "`generate` will write a CRD under the file name of its base.",
    cure: "Remove the old copy afterwards.",
  },
  "not-expressed": {
    meaning: "`init` found a difference that its config does not reproduce.",
    cure: "Add it to the config by hand, or accept it.",
  },
  "uneven-lists": {
    meaning: "`init` found a label that only some kinds allow.",
    cure: "Remove its `except` if that was an oversight.",
  },
};
