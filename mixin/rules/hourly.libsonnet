// Long windows, built from one sample an hour so that they stay cheap.
local series = import '../lib/series.libsonnet';

function(config)
  local q = (import '../lib/promql.libsonnet')(config);

  [
    {
      record: series.hourlyAvailability,
      expr: series.availability('1h'),
    },
  ] + [
    {
      record: series.availability(window),
      expr: 'avg_over_time(%s[%s])' % [series.hourlyAvailability, window],
    }
    for window in ['1d', '30d']
  ] + [
    {
      record: series.errorBudget,
      expr: '1 - (1 - %s) / (1 - %.10g)' % [series.availability('30d'), config.availabilityObjective],
    },
    {
      record: series.hourlyP95,
      // A sample of the very figure that is compared with the baseline.
      expr: series.p95,
    },
    {
      record: series.latencyBaseline,
      // The median, so that a slow day does not become the norm.
      expr: 'quantile_over_time(0.5, %s[7d])' % series.hourlyP95,
    },
  ]
