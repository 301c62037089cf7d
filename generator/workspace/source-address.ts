import { withoutCredentials } from "../common/credentials.ts";
import { InputError } from "../common/diagnostic.ts";
import { configError, type Entry } from "../config/reader.ts";
import { type Project, withEnvironment } from "./project.ts";

// What a source says is checked once its variables are filled in, and no message repeats an address.

const GIT_SCHEME = /^(?:https?|ssh|git|file):\/\/(?!-|[^/]*@-)/;
/** As in git@github.com:org/repo. One letter is a Windows drive. */
const SSH_SHORTHAND = /^[^/\\:]{2,}:/;
/** A name that git takes for one ref, and not for an option, a pattern or a refspec. */
const REF = /^(?![-+/.])(?!.*(?:\.\.|@\{))[^\p{Cc} ~^:?*[\\]+$/u;
const SECRET_PARAMETER =
  /token|secret|passw|auth|credential|signature|^(?:sig|jwt|expires|api.?key|x-amz-.*|x-goog-.*)$/i;

function refuse({ config }: Project, { at }: Entry<string>, message: string, hint?: string): never {
  // In an address that does not parse, there is no telling where the password is.
  throw new InputError({ ...configError(config, "config", at, message, hint), sourceLine: undefined });
}

export function urlOf(project: Project, entry: Entry<string>): URL {
  const text = withEnvironment(project, entry).trim();
  if (/^https?:\/\/\S+$/i.test(text) && URL.canParse(text)) return new URL(text);
  const hint = 'Escape a space, and a "/", "?" or "#" in a password. A file on the disk needs no "url".';
  return refuse(project, entry, "this is no http or https URL", hint);
}

/** Tells apart the URLs that are shown alike, as they differ in a variable or the query. A new token changes nothing. */
export function variantOf({ host }: Project, entry: Entry<string>, url: URL): string | undefined {
  const query = new URLSearchParams([...url.searchParams].filter(([name]) => !SECRET_PARAMETER.test(name)));
  const isPlain = query.size === 0 && !withoutCredentials(entry.value).includes("${");
  return isPlain ? undefined : host.hash(`${url.origin}${url.pathname}?${query}`).slice(0, 12);
}

/** An address that git can only fetch from, or an absolute path. */
export function repositoryOf(project: Project, entry: Entry<string>): string {
  const text = withEnvironment(project, entry);
  const isRemote = text.includes("://") || SSH_SHORTHAND.test(text);
  const isSafe = text.includes("://") ? GIT_SCHEME.test(text) : !/^[^/\\]*::|^[^/\\:]*@-/.test(text);
  if (!isSafe || /^-|\p{Cc}/u.test(text) || (text.includes("://") && !URL.canParse(text))) {
    const hint = 'Give an https, http, ssh, git or file URL, user@host:path, or a path. Escape a "/" in a password.';
    refuse(project, entry, "this is no address of a git repository", hint);
  }
  return isRemote ? text : project.host.path.resolve(project.root, text);
}

export function refOf(project: Project, entry: Entry<string>): string {
  const ref = withEnvironment(project, entry);
  return REF.test(ref) ? ref : refuse(project, entry, `${JSON.stringify(ref)} is no name of a tag, branch or commit`);
}

/** From the top of the repository, which itself is the empty path. */
export function pathOf(project: Project, entry: Entry<string>): string {
  const written = withEnvironment(project, entry);
  const path = project.host.path.posix.join(written.replaceAll("\\", "/"));
  if (/^\/|^\.\.(?:\/|$)|\p{Cc}/u.test(path))
    refuse(project, entry, `${JSON.stringify(written)} is no path inside the repository`, "Start from its top folder.");
  return path.replace(/\/$/, "").replace(/^\.$/, "");
}
