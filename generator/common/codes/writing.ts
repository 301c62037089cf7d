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
    meaning: "A file that is not plainly this job's output is in the way. Nothing was written.",
    cure: "Move it, choose another place, or run `generate --force`.",
  },
  "output-clash": {
    meaning: "Two outputs, or an output and an input, would be one file.",
    cure: "Give each a name or folder of its own.",
  },
  lock: {
    meaning: "`crdsmith.lock` cannot be read.",
    cure: "Restore it from git, or delete it.",
  },
  "stale-outside": {
    meaning: "A file is no longer generated, but lies outside the project, so it stays.",
    cure: "Remove it yourself.",
  },
  "stale-foreign": {
    meaning: "The lock lists a file that is no longer generated, but it is not plainly crdsmith's output, so it stays.",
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
