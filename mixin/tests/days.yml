# What takes days. Evaluations are far apart only to keep the test short.
rule_files: [../generated/alerts.rules.yml, ../generated/hourly.rules.yml]
evaluation_interval: 15m
group_eval_order: [mcp, mcp-trends, mcp-hourly]

tests:
  - name: an alert for a digest fires for longer than the digest's period
    interval: 15m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x700}
      - {series: 'mcp_server_info{job="mcp", instance="a", version="1"}', values: 1 stale}
      - {series: 'mcp_server_info{job="mcp", instance="a", version="2"}', values: _ 1x699}
      - {series: 'probe_success{job="mcp", instance="a"}', values: 1 0 1 0 1 0 1x694}
      - {series: 'mcp_probe_failure{job="mcp", instance="a", class="timeout", step="list", reason="deadline"}', values: _ 1 stale 1 stale 1 stale}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS)
        eval_time: 1d3h
        exp_samples:
          - {labels: '{alertname="MCPIntermittentFailures"}', value: 1}
          - {labels: '{alertname="MCPServerReleased"}', value: 1}
      - expr: *firing
        eval_time: 7d1h30m
        exp_samples: [{labels: '{alertname="MCPServerReleased"}', value: 1}]
      - expr: *firing
        eval_time: 7d4h

  - name: long windows, the error budget and the slower burn rates
    interval: 5m
    input_series:
      - {series: 'up{job="mcp", instance="down"}', values: 1x120}
      - {series: 'probe_success{job="mcp", instance="down"}', values: 1x70 0x49}
      - {series: 'up{job="mcp", instance="twice"}', values: 1x120}
      - {series: 'probe_success{job="mcp", instance="twice"}', values: 1x58 0 0 1x9 0 0 1x47}
      - {series: 'up{job="mcp", instance="fine"}', values: 1x120}
      - {series: 'probe_success{job="mcp", instance="fine"}', values: 1x120}
    promql_expr_test:
      - expr: count by (instance, severity) (ALERTS{alertname="MCPErrorBudgetBurn", alertstate="firing"})
        eval_time: 9h
        exp_samples:
          - {labels: '{instance="down", severity="critical"}', value: 1}
          - {labels: '{instance="down", severity="warning"}', value: 1}
          # Its short windows have cleared, but for the longest.
          - {labels: '{instance="twice", severity="warning"}', value: 1}
      # Down for 4 hours of 10, which the hourly averages trail by half an hour.
      - expr: round(instance:mcp_availability:ratio1d{instance!="twice"} * 10)
        eval_time: 10h
        exp_samples: &availability
          - {labels: '{job="mcp", instance="down"}', value: 6}
          - {labels: '{job="mcp", instance="fine"}', value: 10}
      - expr: round(instance:mcp_availability:ratio30d{instance!="twice"} * 10)
        eval_time: 10h
        exp_samples: *availability
      - expr: round(instance:mcp_error_budget_remaining:ratio30d{instance!="twice"} < 0, 100) or 1 * instance:mcp_error_budget_remaining:ratio30d{instance!="twice"}
        eval_time: 10h
        exp_samples:
          - {labels: '{job="mcp", instance="down"}', value: -400}
          - {labels: '{job="mcp", instance="fine"}', value: 1}
