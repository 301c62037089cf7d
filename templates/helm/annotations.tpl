{{- with .Values.additionalAnnotations }}
  {{- toYaml . | nindent 4 }}
{{- end }}
