# promtool evaluates the hourly group as often as any other.
rule_files: [../generated/alerts.rules.yml, ../generated/hourly.rules.yml]
evaluation_interval: 1m
group_eval_order: [mcp, mcp-trends, mcp-hourly]

tests:
  - name: latency needs three slow probes, at 5-minute scrapes
    interval: 5m
    input_series:
      - {series: 'up{job="mcp", instance="slow"}', values: 1x22}
      - {series: 'mcp_probe_info{job="mcp", instance="slow", details_url="http://e/slow"}', values: 1x22}
      - {series: 'mcp_probe_last_step_duration_seconds{job="mcp", instance="slow", step="handshake"}', values: 0.1x11 0.5x4 0.1x5}
      - {series: 'mcp_probe_last_step_duration_seconds{job="mcp", instance="slow", step="list"}', values: 0.1x11 2x4 0.1x5}
      - {series: 'up{job="mcp", instance="spikes"}', values: 1x22}
      - {series: 'mcp_probe_last_step_duration_seconds{job="mcp", instance="spikes", step="list"}', values: 0.1x11 9 9 0.1x8}
      - {series: 'up{job="mcp", instance="doubled"}', values: 1x22}
      - {series: 'mcp_probe_last_step_duration_seconds{job="mcp", instance="doubled", step="list"}', values: 1x11 2x10}
      - {series: 'up{job="mcp", instance="under-the-floor"}', values: 1x22}
      - {series: 'mcp_probe_last_step_duration_seconds{job="mcp", instance="under-the-floor", step="list"}', values: 0.002x11 0.01x10}
    alert_rule_test:
      - eval_time: 69m
        alertname: MCPLatencyHigh
      - eval_time: 70m
        alertname: MCPLatencyHigh
        exp_alerts:
          - exp_labels: {job: mcp, instance: slow, severity: info}
            exp_annotations:
              summary: 'slow is slow: p95 of step list is 2s'
              description: That is more than 3 times its 7-day baseline.
              step: list
              details_url: http://e/slow
              runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcplatencyhigh
      - eval_time: 95m
        alertname: MCPLatencyHigh
    promql_expr_test:
      - expr: count by (instance) (count_over_time(ALERTS[2h]))
        eval_time: 110m
        exp_samples: [{labels: '{instance="slow"}', value: 1}]

  - name: percentiles are exact
    interval: 15s
    input_series:
      - {series: 'mcp_probe_last_step_duration_seconds{job="mcp", instance="a", step="list"}', values: 0+1x20}
    promql_expr_test:
      - expr: '{__name__=~".*:p50|.*:p95"}'
        eval_time: 5m
        exp_samples:
          - {labels: 'instance_step:mcp_step_duration_seconds:p50{job="mcp", instance="a", step="list"}', value: 10}
          - {labels: 'instance_step:mcp_step_duration_seconds:p95{job="mcp", instance="a", step="list"}', value: 19}

  - name: failures that never make two in a row
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="flaky"}', values: 1x10}
      - {series: 'probe_success{job="mcp", instance="flaky"}', values: 1 0 1 0 1 0 1x4}
      - {series: 'mcp_probe_failure{job="mcp", instance="flaky", class="timeout", step="list", reason="deadline"}', values: _ 1 stale}
      - {series: 'mcp_probe_failure{job="mcp", instance="flaky", class="unreachable", step="handshake", reason="http_502"}', values: _ _ _ 1 stale 1 stale}
      - {series: 'up{job="mcp", instance="outage"}', values: 1x140}
      - {series: 'probe_success{job="mcp", instance="outage"}', values: 1 0 1 0 1 0 0 0 0 1x131}
      - {series: 'mcp_probe_failure{job="mcp", instance="outage", class="timeout", step="list", reason="deadline"}', values: _ 1 stale 1 stale 1 1 1 1 stale}
      - {series: 'up{job="mcp", instance="refusals"}', values: 1x10}
      - {series: 'probe_success{job="mcp", instance="refusals"}', values: 1 0 1 0 1 0 1x4}
      - {series: 'mcp_probe_failure{job="mcp", instance="refusals", class="auth", step="list", reason="http_401"}', values: _ 1 stale 1 stale 1 stale}
    promql_expr_test:
      - expr: &intermittent count by (instance) (count_over_time(ALERTS{alertname="MCPIntermittentFailures"}[3h]))
        eval_time: 5m
      - expr: *intermittent
        eval_time: 140m
        exp_samples: [{labels: '{instance="flaky"}', value: 1}]

  - name: scrapes that are quicker than the rules
    interval: 15s
    input_series:
      # Every evaluation comes after a failure.
      - {series: 'up{job="mcp", instance="flaky"}', values: 1x8}
      - {series: 'probe_success{job="mcp", instance="flaky"}', values: 0 1 0 1 0 1 0 1 0}
      - {series: 'mcp_probe_failure{job="mcp", instance="flaky", class="timeout", step="list", reason="deadline"}', values: 1 stale 1 stale 1 stale 1 stale 1}
      # Both strikes fall between two evaluations, and then the exporter stops.
      - {series: 'up{job="mcp", instance="tool"}', values: 1 1 1 0x5}
      - {series: 'probe_success{job="mcp", instance="tool"}', values: 1 0 0 stale}
      - {series: 'mcp_probe_failure{job="mcp", instance="tool", class="probe", step="call", reason="assertion"}', values: _ 1 1 stale}
    promql_expr_test:
      - expr: count by (alertname, instance) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="MCPIntermittentFailures", instance="flaky"}', value: 1}
          - {labels: '{alertname="MCPToolCallFailing", instance="tool"}', value: 1}

  - name: a certificate enters its last 30 days, and is renewed
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x8}
      - {series: 'probe_ssl_earliest_cert_expiry{job="mcp", instance="a"}', values: 2592150x3 stale 2592150 9000000x2}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 2m
      - expr: ALERTS
        eval_time: 4m # A probe that got no certificate.
        exp_samples: [{labels: 'ALERTS{alertname="MCPCertificateExpiring", alertstate="firing", job="mcp", instance="a", severity="warning"}', value: 1}]
      - expr: ALERTS
        eval_time: 6m
