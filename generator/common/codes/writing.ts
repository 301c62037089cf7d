export const WRITING_CODES = {
  drift: {
    meaning: "`generate --check` found a file that is out of date.",
    cure: "Run `crdsmith generate` and commit the result.",
  },
  unwritable: {
    meaning: "A file cannot be written.",
    cure: "Correct the cause that is named, and run again.",
  },
  "foreign-file": {
    meaning: "A file would be replaced or removed, and its text may exist nowhere else. Nothing was written.",
    cure: "Move the file or its edit, choose another place, or run `generate --force`.",
  },
  "needs-force": {
    meaning: "After `init`, the first `generate` would replace a file that it did not write.",
    cure: "Save what you need of the lines that are named, and run `generate --force` once.",
  },
  "edit-replaced": {
    meaning: "An output had an edit that crdsmith did not make. Git holds it, so the file is replaced or removed.",
    cure: "If the edit is wanted, make it in the config or the input.",
  },
  "output-clash": {
    meaning: "Two outputs, or an output and an input, would be one file; or two configs would undo each other.",
    cure: "Give each a name or folder of its own.",
  },
  lock: {
    meaning: "`crdsmith.lock` cannot be read.",
    cure: "Restore it from git.",
  },
  "stale-outside": {
    meaning: "A file is no longer generated, but lies outside the project, so it stays.",
    cure: "Remove it yourself.",
  },
  "stale-foreign": {
    meaning: "A file or rule is no longer asked for, but may not be as crdsmith wrote it, so it stays.",
    cure: "Remove it yourself if it is not needed.",
  },
  "changed-during-run": {
    meaning: "A file was saved while crdsmith ran, so it was not replaced.",
    cure: "Run again.",
  },
  internal: {
    meaning: "crdsmith itself failed.",
    cure: "Report it, with the output of a run with `CRDSMITH_DEBUG=1`.",
  },
};
