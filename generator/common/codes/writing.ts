export const WRITING_CODES = {
  drift: { meaning: "`generate --check` found a file that is out of date." },
  unwritable: { meaning: "A file cannot be written." },
  "foreign-file": {
    meaning: "A file that would be [replaced](outputs.md#what-is-replaced) has text that may exist nowhere else.",
  },
  "needs-force": { meaning: "After `init`, the first `generate` needs `--force`." },
  "edit-replaced": { meaning: "A hand edit to an output was replaced. Git still holds it." },
  "output-clash": { meaning: "Two files would have one path, or two configs would undo each other." },
  lock: { meaning: "`crdsmith.lock` cannot be read.", cure: "Restore it from git." },
  "stale-outside": { meaning: "An old output lies outside the project, so it is not removed." },
  "stale-foreign": { meaning: "An old output or rule may have been edited, so it is not removed." },
  "changed-during-run": { meaning: "A file was saved while crdsmith ran, so it was not replaced." },
  internal: { meaning: "crdsmith itself failed." },
};
