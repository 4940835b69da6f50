# Generated from the Jsonnet in mixin/ by `make mixin`. Do not edit.
groups:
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
