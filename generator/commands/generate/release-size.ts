import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import type { Entry } from "../../config/reader.ts";
import { excessiveReleaseSize, RELEASE_LIMIT } from "../../emit/helm-release.ts";
import type { Host } from "../../workspace/host.ts";
import { displayName } from "../../workspace/paths.ts";
import { type Project, resolvePath } from "../../workspace/project.ts";

function isChart(host: Host, folder: string): boolean {
  return host.disk.stat(host.path.join(folder, "Chart.yaml")) !== undefined;
}

/** The chart that holds a folder of templates; the folder itself where none can be told. */
function chartOf(host: Host, folder: string): string {
  const { dirname, basename } = host.path;
  for (let at = folder; dirname(at) !== at; at = dirname(at)) {
    if (isChart(host, at)) return at;
    if (basename(at) === "templates") return dirname(at);
  }
  return folder;
}

function topChartOf(host: Host, chart: string): string {
  const { dirname, basename } = host.path;
  const parent = dirname(dirname(chart));
  return basename(dirname(chart)) === "charts" && isChart(host, parent) ? topChartOf(host, parent) : chart;
}

/** One warning for each chart that `helm install` would refuse for its CRDs alone. */
export async function releaseSizeWarnings(
  project: Project,
  files: readonly { folder: Entry<string>; text: string; rendered?: string | undefined }[],
): Promise<Diagnostic[]> {
  const { host, config } = project;
  const templates = files.flatMap(({ folder, text, rendered }) =>
    rendered === undefined ? [] : { folder, text, rendered, chart: chartOf(host, resolvePath(project, folder)) },
  );
  const warnings: Diagnostic[] = [];
  for (const [top, held] of groupBy(templates, ({ chart }) => topChartOf(host, chart))) {
    const size = await excessiveReleaseSize(
      held.map(({ chart, text, rendered }) => ({ template: chart === top ? text : undefined, rendered })),
    );
    if (size === undefined) continue;
    const message =
      `with every CRD switched on, a release of ${displayName(host, top)} takes about ${size} bytes for them alone, ` +
      `but Helm keeps it in a Secret of at most ${RELEASE_LIMIT}, so \`helm install\` ${size > RELEASE_LIMIT ? "fails" : "may fail"}`;
    const hint = "Set `descriptions: false` on this output, or split the CRDs between charts.";
    warnings.push(warning("release-too-large", message, { ...config.locate(held[0]?.folder.at), hint }));
  }
  return warnings;
}
