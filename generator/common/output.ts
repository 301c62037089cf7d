/** A file that a stage wants written. `path` is relative to that stage's output folder, with forward slashes. */
export interface OutputFile {
  path: string;
  text: string;
}
