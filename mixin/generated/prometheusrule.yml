# Generated from the Jsonnet in mixin/ by `make mixin`. Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: mcp-exporter
  labels:
    app.kubernetes.io/name: mcp-exporter
spec:
  groups:
    - name: mcp
      rules:
        - record: instance:mcp_exporter_up:last
          expr: |-
            (up{job=~"mcp.*", instance!~".*://.*"} or (up{job=~"mcp.*", instance!~".*://.*"} offset 50s unless present_over_time(up{job=~"mcp.*", instance!~".*://.*"}[5m])))
            and on (job, instance) (
              present_over_time(mcp_exporter_build_info{job=~"mcp.*"}[7d])
              or (present_over_time(up{job=~"mcp.*", job=~".*exporter", instance!~".*://.*"}[20m]) unless on (job) (present_over_time(probe_success{job=~"mcp.*", job=~".*exporter", instance!~".*://.*"}[20m]) or present_over_time(instance:mcp_target_up:last{job=~".*exporter", instance!~".*://.*"}[20m])))
              or (present_over_time(up{job=~"mcp.*", instance=~"[^/]*:9627"}[20m]) unless on (job) (present_over_time(probe_success{job=~"mcp.*", instance=~"[^/]*:9627"}[20m]) or present_over_time(instance:mcp_target_up:last{instance=~"[^/]*:9627"}[20m])))
            )
        - record: instance:mcp_target_up:last
          expr: |-
            (up{job=~"mcp.*"} or (up{job=~"mcp.*"} offset 50s unless present_over_time(up{job=~"mcp.*"}[5m])))
            unless instance:mcp_exporter_up:last
            unless present_over_time(probe_dns_lookup_time_seconds{job=~"mcp.*"}[20m])
        - record: instance:mcp_scrape_failing:active
          expr: instance:mcp_target_up:last == bool 0 > 0
        - record: instance:mcp_probe_strikes:count
          expr: |-
            (
              (2 + idelta(probe_success{job=~"mcp.*"}[20m]) or (instance:mcp_probe_strikes:count offset 1ms or (instance:mcp_probe_strikes:count offset 50s unless present_over_time(instance:mcp_probe_strikes:count[5m] offset 1ms))))
              unless last_over_time(probe_success{job=~"mcp.*"}[20m]) == 1
            )
            and instance:mcp_target_up:last
        - record: instance_cause:mcp_probe_failure:timestamp
          expr: |-
            topk without (class, step, reason) (1, timestamp(mcp_probe_failure{job=~"mcp.*"})
              or timestamp(mcp_probe_failure{job=~"mcp.*"} offset 50s)
              or last_over_time(instance_cause:mcp_probe_failure:timestamp[20m])
              or last_over_time(mcp_probe_failure{job=~"mcp.*"}[20m]))
            and ignoring (class, step, reason) instance:mcp_probe_strikes:count
        - record: instance:mcp_tool_failures:since
          expr: |-
            ((instance:mcp_tool_failures:since offset 1ms or (instance:mcp_tool_failures:since offset 50s unless present_over_time(instance:mcp_tool_failures:since[5m] offset 1ms))) and max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class="probe"}))
            or max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class="probe"})
        - record: instance:mcp_server_failures:since
          expr: |-
            ((instance:mcp_server_failures:since offset 1ms or (instance:mcp_server_failures:since offset 50s unless present_over_time(instance:mcp_server_failures:since[5m] offset 1ms))) and max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class!="probe"}))
            or max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class!="probe"})
        - record: instance:mcp_tool_outage:active
          expr: |
            instance:mcp_probe_strikes:count == bool 2 > 0
            and (
              max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class="probe"}) > instance:mcp_tool_failures:since
              or ((instance:mcp_tool_outage:active offset 1ms or (instance:mcp_tool_outage:active offset 50s unless present_over_time(instance:mcp_tool_outage:active[5m] offset 1ms))) unless max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class!="probe"}) > instance:mcp_server_failures:since)
              or (max without (class, step, reason) (instance_cause:mcp_probe_failure:timestamp{class="probe"}) unless (instance:mcp_server_outage:active offset 1ms or (instance:mcp_server_outage:active offset 50s unless present_over_time(instance:mcp_server_outage:active[5m] offset 1ms))))
            )
        - record: instance:mcp_server_outage:active
          expr: instance:mcp_probe_strikes:count == bool 2 > 0 unless instance:mcp_tool_outage:active
        - record: instance:mcp_server_outage:started
          expr: instance:mcp_server_outage:active unless (instance:mcp_server_outage:active offset 1ms or (instance:mcp_server_outage:active offset 50s unless present_over_time(instance:mcp_server_outage:active[5m] offset 1ms)))
        - record: instance:mcp_down:bool
          expr: (instance:mcp_server_outage:active or 0 * instance:mcp_target_up:last) unless instance:mcp_scrape_failing:active
        - record: group:mcp_evaluation:tick
          expr: vector(1)
        - alert: MCPErrorBudgetBurn
          expr: |-
            ((
              count_over_time(instance:mcp_server_outage:active[1h]) / scalar(count_over_time(group:mcp_evaluation:tick[1h])) / (1 - 0.999) > 14.4
              and count_over_time(instance:mcp_server_outage:active[5m]) / scalar(count_over_time(group:mcp_evaluation:tick[5m])) / (1 - 0.999) > 14.4
              and (instance:mcp_server_outage:active or count_over_time(instance:mcp_server_outage:started[1h]) > 1)
            ) or (
              count_over_time(instance:mcp_server_outage:active[6h]) / scalar(count_over_time(group:mcp_evaluation:tick[6h])) / (1 - 0.999) > 6
              and count_over_time(instance:mcp_server_outage:active[30m]) / scalar(count_over_time(group:mcp_evaluation:tick[30m])) / (1 - 0.999) > 6
              and (instance:mcp_server_outage:active or count_over_time(instance:mcp_server_outage:started[6h]) > 1)
            ))
            and instance:mcp_target_up:last
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: '{{ $labels.instance }} is using up its error budget {{ printf "%.1f" $value }} times too fast'
            description: At this rate it misses its objective of 99.9% over 30 days.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcperrorbudgetburn
        - alert: MCPErrorBudgetBurn
          expr: |-
            ((
              count_over_time(instance:mcp_server_outage:active[3d]) / scalar(count_over_time(group:mcp_evaluation:tick[3d])) / (1 - 0.999) > 1
              and count_over_time(instance:mcp_server_outage:active[6h]) / scalar(count_over_time(group:mcp_evaluation:tick[6h])) / (1 - 0.999) > 1
              and (instance:mcp_server_outage:active or count_over_time(instance:mcp_server_outage:started[3d]) > 1)
            ))
            and instance:mcp_target_up:last
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: '{{ $labels.instance }} is using up its error budget {{ printf "%.1f" $value }} times too fast'
            description: At this rate it misses its objective of 99.9% over 30 days.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcperrorbudgetburn
        - alert: MCPServerDown
          expr: |-
            (
              group without (class, step, reason) (label_replace(label_replace(label_replace(instance_cause:mcp_probe_failure:timestamp, "failure_class", "$1", "class", "(.*)"), "failure_step", "$1", "step", "(.*)"), "failure_reason", "$1", "reason", "(.*)"))
              and ignoring (failure_class, failure_step, failure_reason) instance:mcp_server_outage:active
            )
            or ignoring (failure_class, failure_step, failure_reason) instance:mcp_server_outage:active
          labels:
            failure_class: ""
            failure_reason: ""
            failure_step: ""
            severity: critical
          annotations:
            summary: '{{ $labels.instance }} is down{{ with $labels.failure_class }}: {{ . }} failure at step {{ $labels.failure_step }} ({{ $labels.failure_reason }}){{ end }}'
            class: '{{ $labels.failure_class }}'
            description: Two or more probes in a row have failed.{{ if eq $labels.failure_class "auth" }} The server refused the credentials, or no token could be had.{{ end }}{{ if eq $labels.failure_class "drift" }} A breaking or risky change is pending, and drift.status is down.{{ end }}{{ if eq $labels.failure_class "protocol" }} The server answers, but not with usable MCP.{{ end }}{{ if eq $labels.failure_class "timeout" }} The server did not answer in time.{{ end }}{{ if eq $labels.failure_class "unreachable" }} The server cannot be reached, or answers with an HTTP error.{{ end }}
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__" "failure_class" "failure_step" "failure_reason")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            reason: '{{ $labels.failure_reason }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpserverdown
            step: '{{ $labels.failure_step }}'
        - alert: MCPToolCallFailing
          expr: |-
            (
              group without (class, step, reason) (label_replace(label_replace(label_replace(instance_cause:mcp_probe_failure:timestamp, "failure_class", "$1", "class", "(.*)"), "failure_step", "$1", "step", "(.*)"), "failure_reason", "$1", "reason", "(.*)"))
              and ignoring (failure_class, failure_step, failure_reason) instance:mcp_tool_outage:active
            )
            or ignoring (failure_class, failure_step, failure_reason) instance:mcp_tool_outage:active
          labels:
            failure_class: ""
            failure_reason: ""
            failure_step: ""
            severity: warning
          annotations:
            summary: 'The tool call on {{ $labels.instance }} is failing{{ with $labels.failure_class }}: {{ . }} failure at step {{ $labels.failure_step }} ({{ $labels.failure_reason }}){{ end }}'
            class: '{{ $labels.failure_class }}'
            description: The server answers and lists its tools, but the configured tool is gone, returns an error or fails its assertion.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__" "failure_class" "failure_step" "failure_reason")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            reason: '{{ $labels.failure_reason }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcptoolcallfailing
            step: '{{ $labels.failure_step }}'
        - record: instance:mcp_drift_muted:active
          expr: last_over_time(mcp_drift_muted{job=~"mcp.*"}[20m]) == 1
        - record: instance:mcp_risky_change:pending
          expr: |
            instance:mcp_target_up:last >= bool 0
            and ignoring (severity, exported_severity) (
              (last_over_time(mcp_drift_pending{job=~"mcp.*", severity="risky"}[20m]) or last_over_time(mcp_drift_pending{job=~"mcp.*", exported_severity="risky"}[20m]))
              or ignoring (severity, exported_severity) ((instance:mcp_risky_change:pending offset 1ms or (instance:mcp_risky_change:pending offset 50s unless present_over_time(instance:mcp_risky_change:pending[5m] offset 1ms))) and instance:mcp_scrape_failing:active)
            ) == 1
        - record: instance:mcp_breaking_change:pending
          expr: |
            instance:mcp_target_up:last >= bool 0
            and ignoring (severity, exported_severity) (
              (last_over_time(mcp_drift_pending{job=~"mcp.*", severity="breaking"}[20m]) or last_over_time(mcp_drift_pending{job=~"mcp.*", exported_severity="breaking"}[20m]))
              or ignoring (severity, exported_severity) ((instance:mcp_breaking_change:pending offset 1ms or (instance:mcp_breaking_change:pending offset 50s unless present_over_time(instance:mcp_breaking_change:pending[5m] offset 1ms))) and instance:mcp_scrape_failing:active)
            ) == 1
            unless instance:mcp_drift_muted:active
        - alert: MCPRiskyChange
          expr: instance:mcp_risky_change:pending
          labels:
            severity: critical
          annotations:
            summary: '{{ $labels.instance }} serves a risky catalog that nobody has accepted{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_schema_change_info{%[1]s}[20m]) and on (revision) topk(1, last_over_time(mcp_schema_change_timestamp_seconds{%[1]sseverity=~"risky"}[20m]))` $target | query }}{{ with first . }}: {{ .Labels.summary | reReplaceAll "<" "‹" | reReplaceAll ">" "›" | reReplaceAll "`" "''" | reReplaceAll "://" "[:]//" | reReplaceAll "@" "(at)" }}{{ end }}{{ end }}'
            description: The catalog has a high or critical finding, such as instructions hidden in a description. Keep agents off the server until you have reviewed it.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpriskychange
        - alert: MCPSchemaChanged
          expr: |-
            (topk without (severity, exported_severity) (1, last_over_time(mcp_schema_change_timestamp_seconds{job=~"mcp.*", severity!="none"}[20m]) > 0 > time() - 30 * 60))
            and ignoring (revision, severity, exported_severity) instance:mcp_target_up:last
          labels:
            exported_severity: ""
            severity: info
          annotations:
            summary: '{{ (or $labels.exported_severity $labels.severity) | title | reReplaceAll "_" "-" }} change on {{ $labels.instance }}{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__" "severity" "exported_severity")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_schema_change_info{%[1]s}[20m])` $target | query }}{{ with first . }}: {{ .Labels.summary | reReplaceAll "<" "‹" | reReplaceAll ">" "›" | reReplaceAll "`" "''" | reReplaceAll "://" "[:]//" | reReplaceAll "@" "(at)" }}{{ end }}{{ end }}'
            change: '{{ (or $labels.exported_severity $labels.severity) }}'
            description: This is change {{ $labels.revision }} of the catalog.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__" "exported_severity" "revision" "severity")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpschemachanged
        - alert: MCPBreakingChange
          expr: instance:mcp_breaking_change:pending
          labels:
            severity: warning
          annotations:
            summary: 'A breaking change is pending on {{ $labels.instance }}{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_schema_change_info{%[1]s}[20m]) and on (revision) topk(1, last_over_time(mcp_schema_change_timestamp_seconds{%[1]sseverity=~"breaking|risky"}[20m]))` $target | query }}{{ with first . }}: {{ .Labels.summary | reReplaceAll "<" "‹" | reReplaceAll ">" "›" | reReplaceAll "`" "''" | reReplaceAll "://" "[:]//" | reReplaceAll "@" "(at)" }}{{ end }}{{ end }}'
            description: Calls that worked may now fail. Update the clients and accept the change, or have it rolled back.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpbreakingchange
        - alert: MCPToolCountDropped
          expr: |-
            (delta(mcp_tools{job=~"mcp.*"}[25m]) < 0
            unless last_over_time(mcp_tools{job=~"mcp.*"}[20m]) >= min_over_time(mcp_tools{job=~"mcp.*"}[25m] offset 25m)
            unless instance:mcp_drift_muted:active
            unless ignoring (class, step, reason) instance_cause:mcp_probe_failure:timestamp{class="protocol"}
            )
            and instance:mcp_target_up:last
          labels:
            severity: warning
          annotations:
            summary: '{{ $labels.instance }} lists fewer tools than before{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_tools{%[1]s}[20m])` $target | query }}{{ with first . }}: now {{ .Value }}{{ end }}{{ end }}'
            description: Tools were removed, a backend behind a gateway is missing, or the credentials lost a scope.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcptoolcountdropped
        - alert: MCPExporterDown
          expr: |
            (instance:mcp_exporter_up:last == 0 and idelta(up{job=~"mcp.*", instance!~".*://.*"}[20m]) == 0)
            or (
              group by (job) (present_over_time(instance:mcp_exporter_up:last[7d]))
              unless on () instance:mcp_exporter_up:last
              and on () max(instance:mcp_target_up:last) == 0
            )
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: mcp_exporter {{ with $labels.instance }}at {{ . }} cannot be scraped{{ else }}is gone from job {{ $labels.job }}{{ end }}
            description: The servers behind it are not being probed, so outages and changes go unseen.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpexporterdown
        - alert: MCPProbeNotRunning
          expr: |-
            instance:mcp_scrape_failing:active
            unless on () present_over_time(ALERTS{alertname="MCPExporterDown", alertstate="firing"}[5m])
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: '{{ $labels.instance }} is not being probed: its scrape has failed for 15 minutes'
            description: The exporter refuses the request (400), is overloaded (503) or cannot be reached. Prometheus's targets page has the error. The state of the server is unknown.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpprobenotrunning
        - alert: MCPExporterReloadFailed
          expr: last_over_time(mcp_exporter_config_last_reload_successful{job=~"mcp.*"}[20m]) == 0 and on (job, instance) instance:mcp_exporter_up:last
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: mcp_exporter at {{ $labels.instance }} refused its new configuration
            description: It runs on with the old one, and would not start again with the new one.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpexporterreloadfailed
        - alert: MCPExporterStoreFailing
          expr: last_over_time(mcp_exporter_store_failing{job=~"mcp.*"}[20m]) == 1 and on (job, instance) instance:mcp_exporter_up:last
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: mcp_exporter at {{ $labels.instance }} cannot write to its store
            description: Probes go on, but baselines and events are not being saved.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpexporterstorefailing
        - alert: MCPExporterWebhookFailing
          expr: |
            (mcp_exporter_webhook_queue_length{job=~"mcp.*"} > 0 unless on (job, webhook) increase(mcp_exporter_webhook_attempts_total{job=~"mcp.*", result="success"}[30m]) > 0)
            or increase(mcp_exporter_webhook_dropped_total{job=~"mcp.*"}[1h]) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: mcp_exporter at {{ $labels.instance }} cannot deliver to webhook {{ $labels.webhook }}
            description: Events are waiting and none is getting through, or some were given up.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpexporterwebhookfailing
        - record: target:mcp_monitor_paused:last
          expr: |-
            (mcp_monitor_paused{job=~"mcp.*"} or (mcp_monitor_paused{job=~"mcp.*"} offset 50s unless present_over_time(mcp_monitor_paused{job=~"mcp.*"}[5m]))) == 1
            or ((target:mcp_monitor_paused:last offset 1ms or (target:mcp_monitor_paused:last offset 50s unless present_over_time(target:mcp_monitor_paused:last[5m] offset 1ms))) and on (job, instance) instance:mcp_exporter_up:last == 0)
        - alert: MCPMonitorPaused
          expr: label_replace(group without (instance) (target:mcp_monitor_paused:last), "instance", "$1", "target", "(.*)")
          labels:
            severity: warning
          annotations:
            summary: The monitor for {{ $labels.instance }} paused itself after a week of failures
            description: It is no longer probed. Resume it once the server is back, or delete it.
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpmonitorpaused
        - record: instance:mcp_intermittent_failures:count
          expr: |
            (sum without (class, step, reason) (count_over_time(mcp_probe_failure{job=~"mcp.*", class="timeout"}[2h]) or count_over_time(mcp_probe_failure{job=~"mcp.*", reason=~"http_5.."}[2h])) - instance:mcp_probe_strikes:count or sum without (class, step, reason) (count_over_time(mcp_probe_failure{job=~"mcp.*", class="timeout"}[2h]) or count_over_time(mcp_probe_failure{job=~"mcp.*", reason=~"http_5.."}[2h]))) >= 3
            unless max_over_time(instance:mcp_probe_strikes:count[2h10m]) == 2
        - alert: MCPIntermittentFailures
          expr: |-
            (max_over_time(instance:mcp_intermittent_failures:count[26h]))
            and instance:mcp_target_up:last
          labels:
            severity: info
          annotations:
            summary: '{{ $labels.instance }} had {{ $value }} timeouts or 5xx answers within 2 hours'
            description: They never made an outage, but clients meet them too. One bad replica is a common cause.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpintermittentfailures
    - name: mcp-trends
      rules:
        - record: instance_step:mcp_step_duration_seconds:p50
          expr: quantile_over_time(0.5, mcp_probe_last_step_duration_seconds{job=~"mcp.*"}[10m])
        - record: instance_step:mcp_step_duration_seconds:p95
          expr: quantile_over_time(0.95, mcp_probe_last_step_duration_seconds{job=~"mcp.*"}[10m])
        - record: instance_step:mcp_slow_probe:limit_seconds
          expr: |-
            clamp_min(3 * last_over_time(instance_step:mcp_step_duration_seconds:baseline7d[2h]), 0.025) < mcp_probe_last_step_duration_seconds{job=~"mcp.*"}
            unless ignoring (class, step, reason) mcp_probe_failure{job=~"mcp.*"}
        - record: instance:mcp_slow_probe:timestamp
          expr: timestamp(up{job=~"mcp.*"}) and ignoring (step) instance_step:mcp_slow_probe:limit_seconds
        - alert: MCPLatencyHigh
          expr: |-
            (max without (step) (label_replace(topk without (step) (1, instance_step:mcp_step_duration_seconds:p95 > last_over_time(instance_step:mcp_slow_probe:limit_seconds[20m]) and ignoring (step) changes(instance:mcp_slow_probe:timestamp[20m]) >= 2), "slow_step", "$1", "step", "(.*)")))
            and ignoring (slow_step) instance:mcp_target_up:last
          labels:
            severity: info
            slow_step: ""
          annotations:
            summary: '{{ $labels.instance }} is slow: p95 of step {{ $labels.slow_step }} is {{ humanizeDuration $value }}'
            description: That is more than 3 times its 7-day baseline.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__" "slow_step")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcplatencyhigh
            step: '{{ $labels.slow_step }}'
        - record: instance_info:mcp_server_info:recent
          expr: |
            (present_over_time(mcp_server_info{job=~"mcp.*"}[20m]) or ignoring (version, exported_version, protocol_version, exported_protocol_version, name, transport, exported_name, exported_transport) (instance_info:mcp_server_info:recent offset 1ms or (instance_info:mcp_server_info:recent offset 50s unless present_over_time(instance_info:mcp_server_info:recent[5m] offset 1ms))))
            and ignoring (version, exported_version, protocol_version, exported_protocol_version, name, transport, exported_name, exported_transport) (count without (version, exported_version, protocol_version, exported_protocol_version, name, transport, exported_name, exported_transport) (present_over_time(mcp_server_info{job=~"mcp.*"}[20m])) > 1 or present_over_time(instance:mcp_probe_strikes:count[20m]) or present_over_time(instance:mcp_scrape_failing:active[20m]))
        - record: instance_hash:mcp_capabilities_info:recent
          expr: |
            (present_over_time(mcp_capabilities_info{job=~"mcp.*"}[20m]) or ignoring (hash, exported_hash) (instance_hash:mcp_capabilities_info:recent offset 1ms or (instance_hash:mcp_capabilities_info:recent offset 50s unless present_over_time(instance_hash:mcp_capabilities_info:recent[5m] offset 1ms))))
            and ignoring (hash, exported_hash) (count without (hash, exported_hash) (present_over_time(mcp_capabilities_info{job=~"mcp.*"}[20m])) > 1 or present_over_time(instance:mcp_probe_strikes:count[20m]) or present_over_time(instance:mcp_scrape_failing:active[20m]))
        - record: instance:mcp_server_version:changed
          expr: |-
            count without (version, exported_version) (group without (protocol_version, exported_protocol_version, name, transport, exported_name, exported_transport) (present_over_time(instance_info:mcp_server_info:recent[20m]))) > 1
            or count without (hash, exported_hash) (group without () (present_over_time(instance_hash:mcp_capabilities_info:recent[20m]))) > 1
        - alert: MCPServerReleased
          expr: |-
            instance:mcp_target_up:last
            and ignoring (version, exported_version, protocol_version, exported_protocol_version, name, transport, exported_name, exported_transport, hash, exported_hash) present_over_time(instance:mcp_server_version:changed[7d2h])
          labels:
            severity: info
          annotations:
            summary: '{{ $labels.instance }} has changed its version or capabilities{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `topk(1, timestamp(mcp_server_info{%[1]s}))` $target | query }}{{ with first . }}{{ with or .Labels.exported_version .Labels.version }}; its version is {{ . | reReplaceAll "<" "‹" | reReplaceAll ">" "›" | reReplaceAll "`" "''" | reReplaceAll "://" "[:]//" | reReplaceAll "@" "(at)" }}{{ end }}{{ end }}{{ end }}'
            description: The server was released within the last week. Changes to its catalog are reported apart.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpserverreleased
        - alert: MCPProtocolVersionChanged
          expr: |-
            instance:mcp_target_up:last
            and ignoring (version, exported_version, protocol_version, exported_protocol_version, name, transport, exported_name, exported_transport, hash, exported_hash) count without (protocol_version, exported_protocol_version) (group without (name, transport, exported_name, exported_transport) (present_over_time(instance_info:mcp_server_info:recent[20m]))) > 1
          labels:
            severity: warning
          annotations:
            summary: '{{ $labels.instance }} changed its protocol revision without a release{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `topk(1, timestamp(mcp_server_info{%[1]s}))` $target | query }}{{ with first . }}{{ with or .Labels.exported_protocol_version .Labels.protocol_version }}; it now speaks {{ . | reReplaceAll "<" "‹" | reReplaceAll ">" "›" | reReplaceAll "`" "''" | reReplaceAll "://" "[:]//" | reReplaceAll "@" "(at)" }}{{ end }}{{ end }}{{ end }}'
            description: The server reports the same version as before, so a proxy, a gateway or a dependency has probably changed.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpprotocolversionchanged
        - alert: MCPBaselineNotApproved
          expr: |-
            (last_over_time(mcp_drift_unapproved{job=~"mcp.*"}[20m]) == 1)
            and instance:mcp_target_up:last
          for: 1h
          labels:
            severity: info
          annotations:
            summary: The first catalog of {{ $labels.instance }} is waiting for approval
            description: Until it is accepted there is no baseline to compare with.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpbaselinenotapproved
        - alert: MCPCertificateExpiring
          expr: |-
            (last_over_time(probe_ssl_earliest_cert_expiry{job=~"mcp.*"}[20m]) - time() < 30 * 86400)
            and instance:mcp_target_up:last
          labels:
            severity: warning
          annotations:
            summary: A certificate of {{ $labels.instance }} {{ if gt $value 0.0 }}expires in {{ humanizeDuration $value }}{{ else }}has expired{{ end }}
            description: It is the first in the chain to expire, and may be an intermediate. Clients refuse the server from then on.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpcertificateexpiring
        - alert: MCPServerNotInspected
          expr: |-
            (last_over_time(mcp_probe_auth_required{job=~"mcp.*"}[20m]) == 1
            unless ignoring (class, step, reason) present_over_time(mcp_probe_failure{job=~"mcp.*", class="auth"}[20m]))
            and instance:mcp_target_up:last
          labels:
            severity: info
          annotations:
            summary: '{{ $labels.instance }} asks for credentials, so its catalog is not inspected'
            description: The server counts as up, but changes to its tools go unseen. Probe it with a module that has credentials.
            details_url: '{{ $target := "" }}{{ range $name, $value := $labels }}{{ if and (match "^\\w+$" $name) (not (eq $name "__name__")) }}{{ $target = printf "%s%s=%q," $target $name $value }}{{ end }}{{ end }}{{ with printf `last_over_time(mcp_probe_info{%[1]s}[20m])` $target | query }}{{ with first . }}{{ .Labels.details_url }}{{ end }}{{ end }}'
            runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpservernotinspected
        - record: instance:mcp_availability:ratio1h
          expr: 1 - avg_over_time(instance:mcp_down:bool[1h])
    - name: mcp-hourly
      interval: 1h
      rules:
        - record: instance:mcp_availability:hourly
          expr: instance:mcp_availability:ratio1h
        - record: instance:mcp_availability:ratio1d
          expr: avg_over_time(instance:mcp_availability:hourly[1d])
        - record: instance:mcp_availability:ratio30d
          expr: avg_over_time(instance:mcp_availability:hourly[30d])
        - record: instance:mcp_error_budget_remaining:ratio30d
          expr: 1 - (1 - instance:mcp_availability:ratio30d) / (1 - 0.999)
        - record: instance_step:mcp_step_duration_seconds:hourly_p95
          expr: instance_step:mcp_step_duration_seconds:p95
        - record: instance_step:mcp_step_duration_seconds:baseline7d
          expr: quantile_over_time(0.5, instance_step:mcp_step_duration_seconds:hourly_p95[7d])
