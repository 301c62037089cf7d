import { stringify } from "yaml";
import { specWith, widgetCrd } from "../support/widgets.ts";

const bare = widgetCrd({ v1: specWith("key", { description: 'use {{ .Values.x }}, {{{a}}} or "{{-" `b` $& }}' }) });
const withAnnotations = (annotations: object | null) => ({ ...bare, metadata: { ...bare.metadata, annotations } });
export const HELM_CRD = withAnnotations({ note: "{{ kept }}" });

const yaml = (crd: object, text = stringify(crd, { lineWidth: 0 })) => ({ name: "w.yaml", text, crd });

/** One CRD, full of braces, in each layout that a file may have. */
export const HELM_INPUTS = {
  "with annotations": yaml(HELM_CRD),
  "without annotations": yaml(bare),
  "empty annotations": yaml(withAnnotations({})),
  "null annotations": yaml(withAnnotations(null)),
  "four spaces": yaml(HELM_CRD, stringify(HELM_CRD, { indent: 4 })),
  "flow metadata": yaml(bare, stringify(bare).replace(/metadata:\n {2}(.*)/, "metadata: { $1 }")),
  "flow document": yaml(HELM_CRD, stringify(HELM_CRD, { collectionStyle: "flow" })),
  "metadata last, no final newline": yaml(
    bare,
    stringify({ ...bare, metadata: undefined }) + stringify({ metadata: bare.metadata }).trim(),
  ),
  "a mark and CRLF": yaml(HELM_CRD, `\uFEFF${stringify(HELM_CRD).replaceAll("\n", "\r\n")}`),
  "a List": yaml(HELM_CRD, stringify({ apiVersion: "v1", kind: "List", items: [HELM_CRD] })),
  JSON: { name: "w.json", text: JSON.stringify(HELM_CRD, null, 2), crd: HELM_CRD },
};

/** Ways for Helm text to give the label `team`, each with the rest of the output's entry. */
export const LABEL_SNIPPETS = {
  "a fixed key": { labels: "team: mine" },
  "a quoted key with a computed value": { labels: '"team": {{ .Values.name }}' },
  "a key under a condition": { labels: "{{- if .Values.name }}\nteam: {{ .Values.name }}\n{{- end }}" },
  values: { labels: "{{- with .Values.labels }}\n{{- toYaml . | nindent 4 }}\n{{- end }}" },
  "an include": { labels: '{{- include "labels" . | nindent 4 }}' },
  "a range": { labels: "{{- range $key, $value := .Values.labels }}\n{{ $key }}: {{ $value | quote }}\n{{- end }}" },
  "a variable and a moved dot": {
    before: '{{- $key := "team" }}\n{{- with .Values }}',
    annotations: "",
    labels: "{{- if $.Values.name }}\n{{ $key }}: {{ .name }}\n{{- end }}",
    after: "{{- end }}",
  },
};
