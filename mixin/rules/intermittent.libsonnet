// Failures that never make an outage.
local series = import '../lib/series.libsonnet';

function(config)
  local q = (import '../lib/promql.libsonnet')(config);
  local alert = (import '../lib/alert.libsonnet')(config);

  local failures(matcher) =
    'count_over_time(%s[%dh])' % [q.probe('mcp_probe_failure', matcher), config.intermittentHours];

  [
    {
      record: series.intermittent,
      // A failure that may yet become an outage is not counted. Outages are
      // sought further back, since their last failures postdate the record.
      expr: |||
        (%(count)s - %(strikes)s or %(count)s) >= %(threshold)d
        unless max_over_time(%(strikes)s[%(hours)dh10m]) == 2
      ||| % {
        count: q.without('sum', ['class', 'step', 'reason'], '%s or %s' % [failures('class="timeout"'), failures('reason=~"http_5.."')]),
        threshold: config.intermittentFailures,
        strikes: series.strikes,
        hours: config.intermittentHours,
      },
    },
    alert.targetRule('MCPIntermittentFailures', 'info', {
      expr: q.monitored('max_over_time(%s[%s])' % [series.intermittent, config.dailyDigestHold]),
      summary: '{{ $labels.instance }} had {{ $value }} timeouts or 5xx answers within %d hours' % config.intermittentHours,
      description: 'They never made an outage, but clients meet them too. One bad replica is a common cause.',
    }),
  ]
