import type { Diagnostic } from "../common/diagnostic.ts";
import { didYouMean } from "../common/nearest.ts";
import { isOneSlipFrom } from "../crd/lookup.ts";
import { collectFindings, type NodeSelection } from "./pool.ts";
import { isRestricted, type Provider, providerOf, providerWith } from "./providers.ts";
import { isListed, type ListedLabels } from "./refusals.ts";

const AUTO_MODE = "eks.amazonaws.com/";
const HINT = "Karpenter takes it for a custom label: it puts it on nodes, and launches any instance type all the same.";

const nameOf = (key: string): string => key.slice(key.indexOf("/") + 1);

function keyWarning(provider: Provider, listed: ListedLabels, key: string): string | undefined {
  const quoted = JSON.stringify(key);
  const owner = providerWith(key);
  if (owner) {
    const own = [...provider.wellKnown].find((other) => nameOf(other) === nameOf(key));
    const advice = own ? `; did you mean ${JSON.stringify(own)}?` : "";
    return `${quoted} is a label of ${owner.name}, which this pool's node class does not belong to${advice}`;
  }
  // Auto Mode follows the AWS provider, and has more of its labels than the user guide lists.
  if (key.startsWith(AUTO_MODE) && providerOf().wellKnown.has(`karpenter.k8s.aws/${nameOf(key)}`)) return;
  const isOfTypes = key.startsWith(`${AUTO_MODE}instance-`);
  const near = [...provider.wellKnown].filter(
    (known) => isOneSlipFrom(key, known) || (isOfTypes && known.startsWith(AUTO_MODE)),
  );
  const suggestion = didYouMean(key, near);
  return suggestion && !isListed(listed, key) ? `${provider.name} has no label ${quoted}${suggestion}` : undefined;
}

/** The keys that look well known, but that the pool's provider neither knows nor refuses. */
export function unknownKeyWarnings(pool: NodeSelection, listed: ListedLabels): Diagnostic[] {
  const { manifest, provider, labels, requirements } = pool;
  if (labels.length === 0 && requirements.every(({ key }) => provider.wellKnown.has(key))) return [];
  return collectFindings(manifest, "unknown-label-key", HINT, (note) => {
    for (const one of labels.concat(requirements)) {
      const { key, at } = one;
      if (provider.wellKnown.has(key) || provider.aliases.has(key) || isRestricted(provider, key)) continue;
      const message = keyWarning(provider, listed, key);
      if (labels.includes(one)) note(at, message, "key");
      else note([...at, "key"], message);
    }
  });
}
