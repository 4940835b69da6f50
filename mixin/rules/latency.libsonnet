// How long the steps of a probe take.
local series = import '../lib/series.libsonnet';

function(config)
  local q = (import '../lib/promql.libsonnet')(config);
  local alert = (import '../lib/alert.libsonnet')(config);

  // Each scrape is one probe, so this gauge holds every observation. Unlike the
  // histogram it gives exact percentiles, from a thirteenth of the series,
  // whether Prometheus keeps classic or native histograms.
  local duration = q.probe('mcp_probe_last_step_duration_seconds');
  local percentile(record, rank) = {
    record: record,
    expr: 'quantile_over_time(%.10g, %s[%s])' % [rank, duration, config.latencyWindow],
  };

  [
    percentile(series.p50, 0.5),
    percentile(series.p95, 0.95),
    {
      record: series.slowLimit,
      // Only while a probe that succeeded is above it.
      expr: 'clamp_min(%.10g * %s, %.10g) < %s\nunless ignoring (class, step, reason) %s' % [
        config.latencyFactor,
        q.lastHourly(series.latencyBaseline),
        config.latencyFloorSeconds,
        duration,
        q.probe('mcp_probe_failure'),
      ],
    },
    { record: series.slowProbe, expr: 'timestamp(%s) and ignoring (step) %s' % [q.probe('up'), series.slowLimit] },
    alert.targetRule('MCPLatencyHigh', 'info', {
      // Two changes of the timestamp are three slow probes, at any interval.
      local slowest = q.highest(['step'], '%s > %s and ignoring (step) changes(%s[%s]) >= 2' % [series.p95, q.last(series.slowLimit), series.slowProbe, config.scrapeWindow]),
      expr: q.monitored(q.without('max', ['step'], q.copy(slowest, 'step', 'slow_step')), ['slow_step']),
      textLabels: ['slow_step'],
      summary: '{{ $labels.instance }} is slow: p95 of step {{ $labels.slow_step }} is {{ humanizeDuration $value }}',
      description: 'That is more than %.10g times its 7-day baseline.' % config.latencyFactor,
      annotations: { step: '{{ $labels.slow_step }}' },
    }),
  ]
