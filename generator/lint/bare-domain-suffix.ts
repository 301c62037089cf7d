import { literalValue } from "../analysis/clues.ts";
import { type Expr, walkExpr } from "../cel/ast.ts";
import type { LintCheck } from "./check.ts";

const DOMAIN = /^(?:[a-z0-9](?:[-a-z0-9]*[a-z0-9])?\.)+[a-z]{2,}$/;
const FILE_NAME = /\.(?:gz|bz|xz|zst|tar|tgz|zip|ya?ml|json|toml|xml|txt|conf|crt|key|pem|log|sock|service)$/;

function bareDomains(expr: Expr): string[] {
  const domains = new Set<string>();
  walkExpr(expr, (node) => {
    const suffix = node.kind === "call" && node.name === "endsWith" && node.args[0] && literalValue(node.args[0]);
    if (typeof suffix === "string" && DOMAIN.test(suffix) && !FILE_NAME.test(suffix)) domains.add(suffix);
  });
  return [...domains];
}

export const bareDomainSuffix: LintCheck = {
  code: "bare-domain-suffix",
  run: ({ rules }) =>
    rules.flatMap(({ expr, ruleAt }) => {
      const domains = bareDomains(expr);
      if (domains.length === 0) return [];
      return {
        message: domains
          .map((domain) => `endsWith("${domain}") also matches the unrelated domain "not${domain}"`)
          .join("; "),
        path: ruleAt,
        hint: `Test ("." + domain).endsWith(".${domains[0]}"), which "match: subdomain" writes for a domain in the config.`,
      };
    }),
};
