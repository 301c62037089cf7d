import { objectSizeFault } from "../../generator/admission/size.ts";
import { createCautions } from "../../generator/cluster/cautions.ts";
import { createJudge } from "../../generator/cluster/judge.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";

/** For each object, undefined if the shortcut gives up, or else all that the long way would have said of it. */
export function shortcutAudit(crd, kubernetes = new Kubernetes()) {
  const judge = createJudge([crd], { kubernetes });
  const cautions = createCautions([crd], judge, kubernetes);
  const { versions } = new CrdModel(crd);
  return (value) => {
    if (!judge.takesPlainly(value)) return undefined;
    const losses = [];
    const { causes, unknownFields, warnings, object } = judge.judge(value, { onLoss: (loss) => losses.push(loss) });
    const version = versions.find(({ apiVersion }) => apiVersion === value.apiVersion);
    const unsaid = cautions({ value, version, request: {}, locate: () => ({}) });
    return [
      ...[...causes, ...unknownFields, ...warnings, ...losses],
      ...unsaid.filter(({ code }) => code !== "later-kubernetes"),
      ...[objectSizeFault(object, version.root) ?? []].flat(),
    ];
  };
}
