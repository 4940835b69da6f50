rule_files: [../generated/alerts.rules.yml]
evaluation_interval: 1m
group_eval_order: [mcp, mcp-trends]

tests:
  - name: each change fires once, for half an hour, through a restart of the exporter
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x9 0 0 1x40}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="a", revision="0", severity="none"}', values: 0x4 stale}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="a", revision="1", severity="description"}', values: _x5 300 stale}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="a", revision="2", severity="non_breaking"}', values: _x6 360x3 stale _ 360x40}
      # A change from before Prometheus knew the target.
      - {series: 'up{job="mcp", instance="b"}', values: _x45 1x7}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="b", revision="7", severity="breaking"}', values: _x45 60x7}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 4m
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples:
          - {labels: 'ALERTS{alertname="MCPSchemaChanged", alertstate="firing", job="mcp", instance="a", revision="1", severity="info"}', value: 1}
          - {labels: 'ALERTS{alertname="MCPSchemaChanged", alertstate="firing", job="mcp", instance="a", revision="2", severity="info"}', value: 1}
      - expr: sum by (instance, revision) (count_over_time(ALERTS{revision!="1", alertstate="firing"}[1h]))
        eval_time: 50m
        exp_samples: [{labels: '{instance="a", revision="2"}', value: 30}]

  - name: the text says what changed, and a server's words stay text
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x3}
      - {series: 'mcp_probe_info{job="mcp", instance="a", module="default", details_url="http://e/a"}', values: 1x3}
      - {series: 'mcp_drift_pending{job="mcp", instance="a", severity="breaking"}', values: 0 1 1 1}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="a", revision="1", severity="breaking"}', values: _ 60 stale}
      - {series: 'mcp_schema_change_info{job="mcp", instance="a", revision="1", summary="tool <!channel> `{{ 1 }}` @here https://x.example removed"}', values: _ 1 stale}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="a", revision="2", severity="non_breaking"}', values: _ _ 120 120}
      - {series: 'mcp_schema_change_info{job="mcp", instance="a", revision="2", summary="tool b added"}', values: _ _ 1 1}
    alert_rule_test:
      - eval_time: 3m
        alertname: MCPBreakingChange
        exp_alerts:
          - exp_labels: {job: mcp, instance: a, severity: warning}
            exp_annotations:
              summary: "A breaking change is pending on a: tool ‹!channel› '{{ 1 }}' (at)here https[:]//x.example removed"
              description: Calls that worked may now fail. Update the clients and accept the change, or have it rolled back.
              details_url: http://e/a
              runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpbreakingchange
      - eval_time: 3m
        alertname: MCPSchemaChanged
        exp_alerts:
          - exp_labels: {job: mcp, instance: a, revision: '1', severity: info}
            exp_annotations:
              summary: "Breaking change on a: tool ‹!channel› '{{ 1 }}' (at)here https[:]//x.example removed"
              description: This is change 1 of the catalog.
              change: breaking
              details_url: http://e/a
              runbook_url: &runbook https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpschemachanged
          - exp_labels: {job: mcp, instance: a, revision: '2', severity: info}
            exp_annotations:
              summary: 'Non-breaking change on a: tool b added'
              description: This is change 2 of the catalog.
              change: non_breaking
              details_url: http://e/a
              runbook_url: *runbook

  - name: a release, a new protocol and a lost tool are named, and the warnings end
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x45}
      - {series: 'mcp_probe_info{job="mcp", instance="a", module="default", details_url="http://e/a"}', values: 1x45}
      - {series: 'mcp_tools{job="mcp", instance="a"}', values: 5 4x44}
      - {series: 'mcp_server_info{job="mcp", instance="a", version="1", protocol_version="2025-06-18"}', values: 1 stale}
      - {series: 'mcp_server_info{job="mcp", instance="a", version="<b>2", protocol_version="2025-06-18"}', values: _ 1 stale}
      - {series: 'mcp_server_info{job="mcp", instance="a", version="<b>2", protocol_version="2025-11-25"}', values: _ _ 1x43}
    alert_rule_test:
      - eval_time: 5m
        alertname: MCPServerReleased
        exp_alerts:
          - exp_labels: {job: mcp, instance: a, severity: info}
            exp_annotations:
              summary: a has changed its version or capabilities; its version is ‹b›2
              description: The server was released within the last week. Changes to its catalog are reported apart.
              details_url: http://e/a
              runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpserverreleased
      - eval_time: 5m
        alertname: MCPProtocolVersionChanged
        exp_alerts:
          - exp_labels: {job: mcp, instance: a, severity: warning}
            exp_annotations:
              summary: a changed its protocol revision without a release; it now speaks 2025-11-25
              description: The server reports the same version as before, so a proxy, a gateway or a dependency has probably changed.
              details_url: http://e/a
              runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcpprotocolversionchanged
      - eval_time: 5m
        alertname: MCPToolCountDropped
        exp_alerts:
          - exp_labels: {job: mcp, instance: a, severity: warning}
            exp_annotations:
              summary: 'a lists fewer tools than before: now 4'
              description: Tools were removed, a backend behind a gateway is missing, or the credentials lost a scope.
              details_url: http://e/a
              runbook_url: https://github.com/mcpexporter/mcp_exporter/blob/main/docs/runbooks.md#mcptoolcountdropped
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 43m
        exp_samples: [{labels: '{alertname="MCPServerReleased"}', value: 1}]

  - name: a lower count ends before the change that inhibits it, also if the change undoes part of it
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x60}
      - {series: 'mcp_tools{job="mcp", instance="a"}', values: 5x24 3 4x34}
      - {series: 'mcp_schema_change_timestamp_seconds{job="mcp", instance="a", revision="1", severity="breaking"}', values: _x25 1500x35}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="MCPSchemaChanged"}', value: 1}
          - {labels: '{alertname="MCPToolCountDropped"}', value: 1}
      - expr: count by (alertname) (ALERTS)
        eval_time: 52m
        exp_samples: [{labels: '{alertname="MCPSchemaChanged"}', value: 1}]

  - name: a first catalog waits for approval, through a restart of the exporter
    interval: 1m
    input_series:
      - {series: 'up{job="mcp", instance="a"}', values: 1x29 0 1x35}
      - {series: 'mcp_drift_unapproved{job="mcp", instance="a"}', values: 1x29 stale 1x31 0x3}
    promql_expr_test:
      - expr: &unapproved ALERTS{alertstate="firing"}
        eval_time: 59m
      - expr: *unapproved
        eval_time: 60m
        exp_samples: [{labels: 'ALERTS{alertname="MCPBaselineNotApproved", alertstate="firing", job="mcp", instance="a", severity="info"}', value: 1}]
      - expr: *unapproved
        eval_time: 63m
