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
  "bad-patch": {
    meaning: "A patch does not fit the value that it edits.",
    cure: "Correct the patch or its path.",
  },
  "unused-ignore": {
    meaning: "An `ignore` entry matches nothing.",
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
