// The second form is a password with a slash that was not escaped.
const USER = /(?<=:\/\/)(?:[^/\s]*|[^/\s:@[]*:(?!\d+\/)\S*)@/g;
const QUERY = /(?<=\b(?:https?):\/\/[^\s?]*\?)[^\s"']*[^\s"',}\]]/gi;

/** Stars in place of the user, password and query of each URL in a text. Columns stay where they were. */
export function maskCredentials(text: string): string {
  return text
    .replace(USER, (user) => `${"*".repeat(user.length - 1)}@`)
    .replace(QUERY, (query) => "*".repeat(query.length));
}

/** An address as it may be shown and stored. Any parameter of a query may be a token, so none is kept. */
export function withoutCredentials(address: string): string {
  return address.includes("://") ? address.replace(USER, "").replace(/[?#].*/s, "") : address;
}
