import { type JsonPath, stringAt, valueAt } from "../../common/json.ts";

/** A name that a CRD asks for. Resources and kinds are apart, so one name may be of both sorts. */
interface Claim {
  crd: string;
  /** The group, the sort and the name. */
  key: string;
  name: string;
  role: string;
  path: JsonPath;
}

interface NameClash {
  /** Of the CRD that does not get the name. */
  index: number;
  path: JsonPath;
  message: string;
}

const NAMES = ["spec", "names"];

const nameOf = (crd: unknown): string => stringAt(crd, ["metadata", "name"]) ?? "";

function claimsOf(crd: unknown): Claim[] {
  const given = (key: string): string => stringAt(crd, [...NAMES, key]) ?? "";
  const claim = (sort: string, role: string, name: unknown, ...path: JsonPath): Claim[] =>
    typeof name === "string" && name !== ""
      ? [
          {
            crd: nameOf(crd),
            key: `${stringAt(crd, ["spec", "group"])} ${sort} ${name}`,
            name,
            role,
            path: [...NAMES, ...path],
          },
        ]
      : [];
  const kind = given("kind");
  const shortNames = valueAt(crd, [...NAMES, "shortNames"]);
  return [
    ...claim("resource", "plural", given("plural"), "plural"),
    ...claim("resource", "singular", given("singular") || kind.toLowerCase(), given("singular") ? "singular" : "kind"),
    ...(Array.isArray(shortNames) ? shortNames : []).flatMap((name, index) =>
      claim("resource", "short name", name, "shortNames", index),
    ),
    ...claim("kind", "kind", kind, "kind"),
    ...claim(
      "kind",
      "list kind",
      given("listKind") || (kind && `${kind}List`),
      given("listKind") ? "listKind" : "kind",
    ),
  ];
}

/** The names that a server has accepted. */
class AcceptedNames {
  readonly #byCrd = new Map<string, Claim[]>();
  readonly #byKey = new Map<string, Set<Claim>>();

  set(crd: string, claims: Claim[]): void {
    for (const claim of this.#byCrd.get(crd) ?? []) this.#byKey.get(claim.key)?.delete(claim);
    for (const claim of claims) this.#byKey.set(claim.key, (this.#byKey.get(claim.key) ?? new Set<Claim>()).add(claim));
    this.#byCrd.set(crd, claims);
  }

  /** What stands in the way of a claim, which may be the same CRD's use of the name in another role. */
  rivalOf({ crd, key, role }: Claim): Claim | undefined {
    const holders = [...(this.#byKey.get(key) ?? [])];
    return holders.some((holder) => holder.crd === crd && holder.role === role) ? undefined : holders[0];
  }

  /** Grants each role whose names are all free, and tells whether that changed anything. */
  request(crd: string, wanted: readonly Claim[]): boolean {
    const held = this.#byCrd.get(crd) ?? [];
    const refused = new Set(wanted.filter((claim) => this.rivalOf(claim)).map(({ role }) => role));
    const next = [...wanted.filter(({ role }) => !refused.has(role)), ...held.filter(({ role }) => refused.has(role))];
    this.set(crd, next);
    return next.length !== held.length || next.some((claim) => !held.includes(claim));
  }
}

/**
 * The names that a server would not accept, if it had the `installed` forms of `crds` and then got these in order. It
 * takes such a CRD, but does not establish a new one, and leaves an upgraded one its former name.
 */
export function findNameClashes(crds: readonly unknown[], installed: readonly unknown[] = []): NameClash[] {
  const wanted = new Map(crds.map((crd, index) => [nameOf(crd), { index, claims: claimsOf(crd) }]));
  const accepted = new AcceptedNames();
  for (const crd of installed) if (wanted.has(nameOf(crd))) accepted.set(nameOf(crd), claimsOf(crd));
  // The server tries again whenever a name comes free.
  for (let hasChanged = true; hasChanged; ) {
    hasChanged = [...wanted].filter(([crd, { claims }]) => accepted.request(crd, claims)).length > 0;
  }
  const upgraded = new Set(installed.map(nameOf));
  return [...wanted.values()].flatMap(({ index, claims }) =>
    claims.flatMap((claim) => {
      const { crd, name, role, path } = claim;
      const rival = accepted.rivalOf(claim);
      if (!rival) return [];
      const whose = rival.crd === crd ? `its own ${rival.role}` : `the ${rival.role} of ${rival.crd}`;
      const outcome = upgraded.has(crd) ? "does not accept the change" : `never establishes ${crd}`;
      return [{ index, path, message: `the ${role} "${name}" is already ${whose}, so the server ${outcome}` }];
    }),
  );
}
