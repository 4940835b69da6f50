# What depends on minutes. e2e/alerts/rules_test.go has what depends on scrapes,
# and runs that at several intervals.
rule_files: [../generated/alerts.rules.yml]
evaluation_interval: 30s
group_eval_order: [mcp, mcp-trends]

tests:
  - name: the page names the cause, follows it, and links to its own module
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a\"} or vector(1) #\\", module="deep"}', values: 1x5}
      - {series: 'probe_success{job="mcp", instance="a\"} or vector(1) #\\", module="deep"}', values: 1 0x4}
      # No stale marker, as after a restart of Prometheus.
      - {series: 'mcp_probe_failure{job="mcp", instance="a\"} or vector(1) #\\", module="deep", class="timeout", step="list", reason="deadline"}', values: _ 1 1}
      - {series: 'mcp_probe_failure{job="mcp", instance="a\"} or vector(1) #\\", module="deep", class="auth", step="handshake", reason="http_403"}', values: _ _ _ 1 1 1}
      - {series: 'mcp_probe_info{job="mcp", instance="a\"} or vector(1) #\\", module="deep", exported_module="deep", details_url="http://e/deep"}', values: 1x5}
      - {series: 'mcp_probe_info{job="mcp", instance="a\"} or vector(1) #\\", module="a", exported_module="a", details_url="http://e/a"}', values: 1x5}
    alert_rule_test:
      - eval_time: 2m
        alertname: MCPServerDown
        exp_alerts:
          - exp_labels: &labels {job: mcp, instance: 'a"} or vector(1) #\', module: deep, severity: critical}
            exp_annotations:
              summary: 'a"} or vector(1) #\ is down: timeout failure at step list (deadline)'
              description: Two or more probes in a row have failed. The server did not answer in time.
              class: timeout
              step: list
              reason: deadline
              details_url: http://e/deep
              runbook_url: &runbook https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpserverdown
      - eval_time: 3m
        alertname: MCPServerDown
        exp_alerts:
          - exp_labels: *labels
            exp_annotations:
              summary: 'a"} or vector(1) #\ is down: auth failure at step handshake (http_403)'
              description: Two or more probes in a row have failed. The server refused the credentials, or no token could be had.
              class: auth
              step: handshake
              reason: http_403
              details_url: http://e/deep
              runbook_url: *runbook

  - name: a target that is taken out stops alerting, and does not start again
    interval: 30s
    input_series:
      - {series: 'up{job="mcp", instance="stale"}', values: 1x3 stale}
      - {series: 'probe_success{job="mcp", instance="stale"}', values: 0x3 stale}
      - {series: 'mcp_drift_pending{job="mcp", instance="stale", severity="risky"}', values: 1x3 stale}
      - {series: 'mcp_drift_pending{job="mcp", instance="stale", severity="breaking"}', values: 1x3 stale}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="stale", revision="1", severity="risky"}', values: 1x3 stale}
      - {series: 'probe_ssl_earliest_cert_expiry{job="mcp", instance="stale"}', values: 9x3 stale}
      - {series: 'up{job="mcp", instance="stale", module="anonymous"}', values: 1x3 stale}
      - {series: 'mcp_probe_auth_required{job="mcp", instance="stale", module="anonymous"}', values: 1x3 stale}
      # Prometheus writes no stale markers if it was restarted without the target.
      - {series: 'up{job="mcp", instance="silent"}', values: 1x3}
      - {series: 'probe_success{job="mcp", instance="silent"}', values: 0x3}
    promql_expr_test:
      - expr: count(ALERTS{instance="stale", alertstate="firing"})
        eval_time: 90s
        exp_samples: [{labels: '{}', value: 6}]
      - expr: count_over_time(ALERTS{instance="stale"}[23m1s])
        eval_time: 25m
      - expr: count(ALERTS{instance="silent", alertname="MCPServerDown"})
        eval_time: 6m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: ALERTS
        eval_time: 7m30s

  - name: an outage outlives the gap that a slow probe leaves at a 5-minute interval
    interval: 10s
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1 _x29 1 _x33 1 _x33 1}
      - {series: 'probe_success{job="mcp", instance="a"}', values: 0 _x29 0 _x33 0 _x33 0}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="MCPServerDown"}[1h])
        eval_time: 17m # Every evaluation from 5m on.
        exp_samples:
          - {labels: '{alertname="MCPServerDown", alertstate="firing", job="mcp", instance="a", severity="critical"}', value: 25}

  - name: the probes of other jobs are not ours
    interval: 1m
    input_series:
      - {series: 'up{job="blackbox", instance="https://a.example"}', values: 1x5 0x20}
      - {series: 'probe_success{job="blackbox", instance="https://a.example"}', values: 0x5}
      - {series: 'probe_ssl_earliest_cert_expiry{job="blackbox", instance="https://a.example"}', values: 9x5}
    promql_expr_test:
      - expr: count_over_time(ALERTS[1h])
        eval_time: 25m

  - name: availability counts outages, and not lost packets, broken tools or time unobserved
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="outage"}', values: 1x30}
      - {series: 'probe_success{job="mcp", instance="outage"}', values: 1x4 0x10 1x14}
      - {series: 'up{job="mcp", instance="twice"}', values: 1x30}
      - {series: 'probe_success{job="mcp", instance="twice"}', values: 1x4 0x2 1x4 0x2 1x14}
      - {series: 'up{job="mcp", instance="lossy"}', values: 1x30}
      - {series: 'probe_success{job="mcp", instance="lossy"}', values: 1 0 1 0 1 0 1x24}
      - {series: 'up{job="mcp", instance="tool"}', values: 1x30}
      - {series: 'probe_success{job="mcp", instance="tool"}', values: 0x30}
      - {series: 'mcp_probe_failure{job="mcp", instance="tool", class="probe", step="call", reason="assertion"}', values: 1x30}
      - {series: 'up{job="mcp", instance="unseen"}', values: 1 1 0x28}
      - {series: 'probe_success{job="mcp", instance="unseen"}', values: 0 0 stale}
    promql_expr_test:
      - expr: round(instance:mcp_availability:ratio1h * 600)
        eval_time: 29m30s
        exp_samples:
          - {labels: '{job="mcp", instance="outage"}', value: 400}
          - {labels: '{job="mcp", instance="twice"}', value: 520}
          - {labels: '{job="mcp", instance="lossy"}', value: 600}
          - {labels: '{job="mcp", instance="tool"}', value: 600}
          - {labels: '{job="mcp", instance="unseen"}', value: 300}
      - expr: &burning count by (instance, severity) (ALERTS{alertname="MCPErrorBudgetBurn", alertstate="firing", instance!="unseen"})
        eval_time: 12m
        exp_samples: [{labels: '{instance="outage", severity="critical"}', value: 1}]
      # One outage that is over is no news; two in an hour are.
      - expr: *burning
        eval_time: 17m
        exp_samples: [{labels: '{instance="twice", severity="critical"}', value: 1}]
      - expr: *burning
        eval_time: 29m
        exp_samples: [{labels: '{instance="twice", severity="critical"}', value: 1}]
