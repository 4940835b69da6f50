// The last hour's availability, from which the hourly group builds the longer windows.
local series = import '../lib/series.libsonnet';

[{
  record: series.availability('1h'),
  expr: '1 - avg_over_time(%s[1h])' % series.down,
}]
