// Changes to a server's catalog.
local series = import '../lib/series.libsonnet';

function(config)
  local q = (import '../lib/promql.libsonnet')(config);
  local alert = (import '../lib/alert.libsonnet')(config);

  local severityLabels = q.orExported(['severity']);
  local inWindow(selector) = '%s[%s]' % [selector, config.scrapeWindow];

  // 1 while a change of this class is pending, and for as long as the exporter
  // is then away. A target label named severity must not hide it.
  local pending(record, class, exception='') = {
    local reported = [q.last(q.probe('mcp_drift_pending', '%s="%s"' % [label, class])) for label in severityLabels],
    record: record,
    expr: |||
      %(up)s >= bool 0
      and %(ignoring)s(
        (%(reported)s)
        or %(ignoring)s(%(previous)s and %(notProbed)s)
      ) == 1%(exception)s
    ||| % {
      up: series.targetUp,
      ignoring: q.ignoring(severityLabels),
      reported: std.join(' or ', reported),
      previous: q.previous(record),
      notProbed: series.notProbed,
      exception: exception,
    },
  };

  local changeSummary(filter, skipped=[]) = alert.lookup(
    'last_over_time(%s)%s' % [inWindow('mcp_schema_change_info{%[1]s}'), filter],
    ': ' + alert.serverText('.Labels.summary'),
    skipped,
  );

  // A later, harmless change must not be named as the reason.
  local summaryOf(classes) = changeSummary(
    ' and on (revision) topk(1, last_over_time(%s))'
    % inWindow('mcp_schema_change_timestamp_seconds{%[1]sseverity=~"' + classes + '"}'),
  );

  // Shorter than MCPSchemaChanged, which inhibits the alert for a dropped count.
  local dropWindow = '%dm' % std.ceil(config.changeMinutes * 5 / 6);

  [
    { record: series.driftMuted, expr: q.last(q.probe('mcp_drift_muted')) + ' == 1' },
    pending(series.riskyPending, 'risky'),
    pending(series.breakingPending, 'breaking', '\nunless ' + series.driftMuted),

    alert.targetRule('MCPRiskyChange', 'critical', {
      expr: series.riskyPending,
      summary: '{{ $labels.instance }} serves a risky catalog that nobody has accepted' + summaryOf('risky'),
      description: 'The catalog has a high or critical finding, such as instructions hidden in a description. Keep agents off the server until you have reviewed it.',
    }),

    // After the records and before the alerts that it inhibits, so that it
    // reaches Alertmanager first even if a scrape lands in mid-evaluation.
    alert.targetRule('MCPSchemaChanged', 'info', {
      // A revision keeps firing after the next has replaced it, so that each
      // of two quick changes is delivered. One revision under two severities
      // would be two equal alerts, which fails the rule for every target.
      local changedAt = q.last(q.probe('mcp_schema_change_timestamp_seconds', 'severity!="none"')),
      expr: q.monitored(
        q.highest(severityLabels, '%s > 0 > time() - %d * 60' % [changedAt, config.changeMinutes]),
        ['revision'] + severityLabels,
      ),
      textLabels: ['exported_severity'],
      ownLabels: ['revision', 'severity'],
      local class = '(or $labels.exported_severity $labels.severity)',
      summary: '{{ %s | title | reReplaceAll "_" "-" }} change on {{ $labels.instance }}' % class
               + changeSummary('', severityLabels),
      description: 'This is change {{ $labels.revision }} of the catalog.',
      annotations: { change: '{{ %s }}' % class },
    }),

    alert.targetRule('MCPBreakingChange', 'warning', {
      expr: series.breakingPending,
      summary: 'A breaking change is pending on {{ $labels.instance }}' + summaryOf('breaking|risky'),
      description: 'Calls that worked may now fail. Update the clients and accept the change, or have it rolled back.',
    }),

    alert.targetRule('MCPToolCountDropped', 'warning', {
      // A count that was as low in the window before is no drop: while a tool is
      // being added, old and new replicas answer in turn. A server that lists
      // no tools at all is an outage instead.
      expr: q.monitored(|||
        delta(%(tools)s[%(window)s]) < 0
        unless %(last)s >= min_over_time(%(tools)s[%(window)s] offset %(window)s)
        unless %(muted)s
        unless ignoring (class, step, reason) %(cause)s{class="protocol"}
      ||| % {
        tools: q.probe('mcp_tools'),
        last: q.last(self.tools),
        window: dropWindow,
        muted: series.driftMuted,
        cause: series.cause,
      }),
      summary: '{{ $labels.instance }} lists fewer tools than before'
               + alert.lookup('last_over_time(%s)' % inWindow('mcp_tools{%[1]s}'), ': now {{ .Value }}'),
      description: 'Tools were removed, a backend behind a gateway is missing, or the credentials lost a scope.',
    }),
  ]
