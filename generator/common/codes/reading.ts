export const READING_CODES = {
  usage: {
    meaning: "The arguments do not go together, such as `-` given twice.",
    cure: "Run the command with `--help`.",
  },
  "no-match": {
    meaning: "A path or glob matches no YAML or JSON file.",
    cure: "Correct the path.",
  },
  unreadable: {
    meaning: "A file or folder cannot be read.",
    cure: "Correct its name or its permissions.",
  },
  "empty-file": {
    meaning: "A file holds no document, as after a failed download.",
    cure: "Fill the file or remove it.",
  },
  "not-utf8": {
    meaning: "A file is neither UTF-8, nor UTF-16 with a byte-order mark.",
    cure: "Save it as UTF-8.",
  },
  "line-endings": {
    meaning: "Lines end in a carriage return alone.",
    cure: "Save the file with LF or CRLF.",
  },
  "limit-exceeded": {
    meaning: "A file is too large, nests too deep, or its aliases add too much.",
    cure: "Split the file.",
  },
  "yaml-syntax": {
    meaning: "A file is not valid YAML.",
    cure: "Correct it at the place shown.",
  },
  "kubectl-syntax": {
    meaning: "A file is valid YAML, but kubectl cannot parse it.",
    cure: "Follow the hint; most often, quote a text or remove a tab.",
  },
  "duplicate-key": {
    meaning: "A mapping has one key twice.",
    cure: "Keep one.",
  },
  "tab-indentation": {
    meaning: "A line is indented with a tab.",
    cure: "Use spaces.",
  },
  "helm-template": {
    meaning: "A file is a Helm template, not plain YAML.",
    cure: "Render it with `helm template` first.",
  },
  "cannot-edit": {
    meaning: "A document is laid out so that it cannot be edited in place.",
    cure: "Indent its flow collections and quoted text under their keys.",
  },
  git: {
    meaning: "A `REV:PATH` cannot be read from git.",
    cure: "Correct it; in a shallow clone, fetch the revision first.",
  },
  "source-unreachable": {
    meaning: "A git or URL source cannot be fetched.",
    cure: "Check its address, your credentials and the network.",
  },
  "source-missing": {
    meaning: "A source's server answers, but not with the ref or file that was asked for.",
    cure: "Correct the `ref` or `url`, or your credentials.",
  },
  "source-changed": {
    meaning: "A source no longer has the content that the lock pins.",
    cure: "Find out why. To accept it, delete its line in `crdsmith.lock` and run `generate`.",
  },
};
