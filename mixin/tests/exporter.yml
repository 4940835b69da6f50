rule_files: [../generated/alerts.rules.yml]
evaluation_interval: 1m
group_eval_order: [mcp, mcp-trends]

tests:
  - name: a restart is silent; a dead exporter is one alert, also as it returns
    interval: 1m
    input_series:
      - {series: 'up{job="mcp_exporter", instance="localhost:9627"}', values: 1 0 0 1 1 0x24 1x10}
      - {series: 'up{job="mcp", instance="https://a.example/mcp"}', values: 1 0 0 1 1 0x28 1x6}
      - {series: 'probe_success{job="mcp", instance="https://a.example/mcp"}', values: 1 stale _ 1 1 stale _x28 1x6}
    promql_expr_test:
      - expr: &fired count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 7m
      - expr: *fired
        eval_time: 40m # From 8m to 29m.
        exp_samples:
          - {labels: '{alertname="MCPExporterDown", alertstate="firing", job="mcp_exporter", instance="localhost:9627", severity="critical"}', value: 22}

  - name: exporters are known however they are named
    interval: 1m
    input_series:
      - {series: 'up{job="mcp-self", instance="pod-1"}', values: 1 0x40}
      - {series: 'mcp_exporter_build_info{job="mcp-self", instance="pod-1", version="1"}', values: 1 stale}
      - {series: 'up{job="mcp-exporter", instance="never-up"}', values: 0x41}
      - {series: 'up{job="mcp", instance="10.0.0.1:9627"}', values: 0x41}
      # Probes, in a job that is named like an exporter's.
      - {series: 'up{job="mcp_exporter", instance="billing"}', values: 1 0x40}
      - {series: 'probe_success{job="mcp_exporter", instance="billing"}', values: 1 stale}
      - {series: 'up{job="mcp", instance="http://b.example:9627"}', values: 0x41}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="MCPExporterDown", instance="pod-1"}', value: 1}
          - {labels: '{alertname="MCPExporterDown", instance="never-up"}', value: 1}
          - {labels: '{alertname="MCPExporterDown", instance="10.0.0.1:9627"}', value: 1}

  - name: a refused scrape blames neither the exporter nor the server
    interval: 1m
    input_series:
      - {series: 'up{job="mcp_exporter", instance="localhost:9627"}', values: 1x20}
      - {series: 'up{job="mcp", instance="https://a.example/mcp"}', values: 0x20}
      - {series: 'up{job="mcp", instance="no-scheme:8080"}', values: 0x20}
      - {series: 'up{job="mcp", instance="billing"}', values: 0x13 1 0x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 14m
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="MCPProbeNotRunning", instance="https://a.example/mcp"}', value: 1}
          - {labels: '{alertname="MCPProbeNotRunning", instance="no-scheme:8080"}', value: 1}

  - name: a pod is replaced, and later is gone
    interval: 1m
    input_series:
      - {series: 'up{job="mcp-exporter", instance="10.0.0.1:9627"}', values: 1x2 stale}
      - {series: 'up{job="mcp-exporter", instance="10.0.0.2:9627"}', values: _x4 1x5 stale}
      - {series: 'up{job="mcp", instance="billing"}', values: 1x2 0 1x5 0x10}
    promql_expr_test:
      - expr: *fired
        eval_time: 11m
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - {labels: 'ALERTS{alertname="MCPExporterDown", alertstate="firing", job="mcp-exporter", severity="critical"}', value: 1}

  - name: a failed reload, a failing store and a paused monitor
    interval: 1m
    input_series:
      - {series: 'up{job="mcp_exporter", instance="a:9627"}', values: 1x12 0 1x6}
      - {series: 'mcp_exporter_config_last_reload_successful{job="mcp_exporter", instance="a:9627"}', values: 1 0 1 0x9 stale 0 1x5}
      - {series: 'mcp_exporter_store_failing{job="mcp_exporter", instance="a:9627"}', values: 0 1 0 1x9 stale 1 0x5}
      - {series: 'mcp_monitor_paused{job="mcp_exporter", instance="a:9627", target="billing", module="default"}', values: _x8 1x4 stale 1 stale}
      - {series: 'up{job="mcp_exporter", instance="b:9627"}', values: 1x20}
      - {series: 'mcp_monitor_paused{job="mcp_exporter", instance="b:9627", target="billing", module="default"}', values: _x8 1x3 stale}
    promql_expr_test:
      - expr: *fired
        eval_time: 7m
      - expr: *firing
        eval_time: 10m
        exp_samples: &all
          - {labels: '{alertname="MCPExporterReloadFailed", instance="a:9627"}', value: 1}
          - {labels: '{alertname="MCPExporterStoreFailing", instance="a:9627"}', value: 1}
          - {labels: '{alertname="MCPMonitorPaused", instance="billing"}', value: 1}
      - expr: *firing
        eval_time: 13m # The exporter restarts.
        exp_samples: *all
      - expr: *firing
        eval_time: 15m

  - name: webhooks that are stuck, lossy or merely busy
    interval: 1m
    input_series:
      - {series: 'mcp_exporter_webhook_queue_length{job="mcp_exporter", instance="a:9627", webhook="stuck"}', values: 1x20}
      - {series: 'mcp_exporter_webhook_attempts_total{job="mcp_exporter", instance="a:9627", webhook="stuck", result="success"}', values: 4x20}
      - {series: 'mcp_exporter_webhook_dropped_total{job="mcp_exporter", instance="a:9627", webhook="lossy"}', values: 0 1x19}
      - {series: 'mcp_exporter_webhook_queue_length{job="mcp_exporter", instance="a:9627", webhook="busy"}', values: 1x20}
      - {series: 'mcp_exporter_webhook_dropped_total{job="mcp_exporter", instance="a:9627", webhook="busy"}', values: 3x20}
      - {series: 'mcp_exporter_webhook_attempts_total{job="mcp_exporter", instance="b:9627", webhook="busy", result="success"}', values: 0+1x20}
    promql_expr_test:
      - expr: count by (alertname, webhook) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="MCPExporterWebhookFailing", webhook="stuck"}', value: 1}
          - {labels: '{alertname="MCPExporterWebhookFailing", webhook="lossy"}', value: 1}
