export interface ClusterOptions {
  /** The cluster's version, such as "1.31". The default is 1.34. */
  kubernetes?: string | undefined;
}

export const OLDEST_MINOR = 30;
export const DEFAULT_MINOR = 34;
export const LATEST_MINOR = 36;

/** Each way in which the versions differ, with the first minor that behaves so. No other file compares versions. */
const FEATURES = {
  selectableFields: 31,
  /** A conversion webhook's `caBundle` must hold a certificate. */
  caBundleCheck: 31,
  /** The structural check overlooks `additionalProperties: false` in `anyOf` and the like. */
  closedBranches: 31,
  celNetwork: 31,
  /** `optional_type` is a name, in expressions and in messages. */
  celOptionalTypeName: 31,
  /** A `format` call's template is checked against its arguments. */
  celFormatCheck: 31,

  celFormatOfComputedText: 32,
  celNamedFormats: 32,
  celAuthorizationSelectors: 32,
  /** A rule may write `self.namespace` for `self.__namespace__`. */
  celKeywordFields: 32,
  /** `duration` and `timestamp` are names of types. */
  celTimeTypeNames: 32,
  /** `optMap` checks its target anew for each use. */
  celOptMapCopiesTarget: 32,
  /** Estimates know the size of a URL, and what comparing two library values costs. */
  celLibraryValueCosts: 32,

  statusRatcheting: 33,
  /** The refusal to drop a stored version says why. */
  storedVersionExplained: 33,
  celTwoVariableMacros: 33,
  /** `first`, `last` and `unwrapOpt`. */
  celOptionalsOfLists: 33,
  celRefusesSurrogates: 33,
  /** Estimates follow sizes through literals, macros and optionals. */
  celSizeTracking: 33,

  celSemver: 34,
  /** An object with a null field equals itself in CEL. */
  celNullFieldEquality: 34,
  /** Estimates heed the `maxLength` of an int-or-string. */
  boundedIntOrString: 34,
  /** A cause's detail no longer repeats the name of its field. */
  shortDetails: 34,
  /** A schema's defaults are held to `k8s-short-name` and `k8s-long-name`. */
  nameFormatsOfDefaults: 34,
  /** Server-side apply takes an item of a keyed list that lacks some of its keys. */
  partialListKeys: 34,
  mutatingPolicyBeta: 34,

  celListExtension: 35,
  /** Objects are held to `k8s-short-name` and `k8s-long-name`. */
  nameFormats: 35,
  /** A failed rule's cause shows the value, not the name of its type. */
  valuesInRuleCauses: 35,
  /** Causes say "label key" for "qualified name", and count its length in bytes. */
  labelKeyWording: 35,
  /** An upgrade may keep too many selectable fields. */
  selectableFieldsRatcheting: 35,
  /** A CRD's status has `observedGeneration`. */
  observedGeneration: 35,

  /** A format counts only on a type that it suits, and numbers and their bounds must fit their type and format. */
  typedFormats: 36,
  /** The structural check sees `example` and `externalDocs`. */
  structuralExamples: 36,
  /** From Go 1.26: the host of an HTTP URL has one colon at most, and no host has `[` but at its start. */
  strictUrlHosts: 36,
  /** From Go 1.26: a MAC address needs no separators. */
  bareMacAddresses: 36,
  mutatingPolicyV1: 36,
} as const;

export type Feature = keyof typeof FEATURES;

/** The minors, from and to, that have answered as the present one does since `withLikeMinors` began. */
let alike: [number, number] | undefined;

export function hasFeature(minor: number, feature: Feature): boolean {
  const first = FEATURES[feature];
  if (alike) alike = minor >= first ? [Math.max(alike[0], first), alike[1]] : [alike[0], Math.min(alike[1], first - 1)];
  return minor >= first;
}

/** For code that keeps a minor, to ask about its features later. */
export function keptMinor(minor: number): number {
  alike &&= [Math.max(alike[0], minor), Math.min(alike[1], minor)];
  return minor;
}

/** Does some work for one minor, and finds the minors for which it would have gone the same way. */
export function withLikeMinors<T>(work: () => T): { result: T; from: number; to: number } {
  alike = [0, Number.POSITIVE_INFINITY];
  try {
    return { result: work(), from: alike[0], to: alike[1] };
  } finally {
    alike = undefined;
  }
}

/** The minors after this one at which one of the features arrives, in order. */
export function laterMinorsWith(minor: number, features: readonly Feature[]): number[] {
  return [...new Set(features.map((feature) => FEATURES[feature]))].filter((first) => first > minor).sort();
}

/** The first version that has a feature, such as "1.34". */
export function firstVersionWith(feature: Feature): string {
  return `1.${FEATURES[feature]}`;
}

/** The minor of "1.30", "v1.30" or "1.30.3", whether or not crdsmith knows that version. */
export function parseKubernetesVersion(text: string): number | undefined {
  const minor = /^v?1\.(\d{1,4})(?:\.\d+(?:[-+][\w.+-]+)?)?$/.exec(text)?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** The minor to judge by. Throws a `RangeError` for a version that is unreadable or too old. */
export function minorOf({ kubernetes }: ClusterOptions): number {
  if (kubernetes === undefined) return DEFAULT_MINOR;
  const minor = parseKubernetesVersion(kubernetes);
  if (minor === undefined || minor < OLDEST_MINOR) {
    throw new RangeError(`kubernetes must be a version from "1.${OLDEST_MINOR}" on, not ${JSON.stringify(kubernetes)}`);
  }
  return Math.min(minor, LATEST_MINOR);
}
