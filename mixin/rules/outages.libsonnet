// The two-strikes state, and the alerts that read it.
local series = import '../lib/series.libsonnet';

function(config)
  local q = (import '../lib/promql.libsonnet')(config);
  local alert = (import '../lib/alert.libsonnet')(config);

  local causeLabels = ['class', 'step', 'reason'];
  local textLabels = ['failure_' + label for label in causeLabels];

  // The time of the latest probe, if it failed in the tool or in the server.
  local toolFailure = q.without('max', causeLabels, series.cause + '{class="probe"}');
  local serverFailure = q.without('max', causeLabels, series.cause + '{class!="probe"}');

  local runStart(record, failure) = {
    record: record,
    expr: '(%s and %s)\nor %s' % [q.previous(record), failure, failure],
  };

  local state = [
    {
      record: series.strikes,
      // idelta is -1 after one failure and 0 after two, at any scrape interval.
      // With fewer than two samples the exporter has been away, and what was
      // last known stands.
      expr: q.monitored('\n  (2 + idelta(%(success)s[%(window)s]) or %(previous)s)\n  unless %(last)s == 1\n' % {
        success: q.probe('probe_success'),
        window: config.scrapeWindow,
        previous: q.previous(series.strikes),
        last: q.last(self.success),
      }),
    },
    {
      record: series.cause,
      // The newest wins: after Prometheus restarts, an earlier cause gets no
      // stale marker and lingers beside the present one.
      local failure = q.probe('mcp_probe_failure'),
      expr: '%s\nand %s%s' % [
        q.highest(causeLabels, std.join('\n  or ', [
          'timestamp(%s)' % failure,
          'timestamp(%s offset %s)' % [failure, config.scrapeGrace],
          q.last(series.cause),
          q.last(failure),
        ])),
        q.ignoring(causeLabels),
        series.strikes,
      ],
    },
    runStart(series.toolFailuresSince, toolFailure),
    runStart(series.serverFailuresSince, serverFailure),
    {
      record: series.toolOutage,
      // The second strike decides between tool and server. From then on it
      // takes two probes to change sides, so that one lost packet does not
      // turn a broken tool into a page.
      expr: |||
        %(strikes)s == bool 2 > 0
        and (
          %(toolFailure)s > %(toolSince)s
          or (%(wasTool)s unless %(serverFailure)s > %(serverSince)s)
          or (%(toolFailure)s unless %(wasServer)s)
        )
      ||| % {
        strikes: series.strikes,
        toolFailure: toolFailure,
        toolSince: series.toolFailuresSince,
        wasTool: q.previous(series.toolOutage),
        serverFailure: serverFailure,
        serverSince: series.serverFailuresSince,
        wasServer: q.previous(series.serverOutage),
      },
    },
    {
      record: series.serverOutage,
      expr: '%s == bool 2 > 0 unless %s' % [series.strikes, series.toolOutage],
    },
    {
      record: series.outageStarted,
      expr: '%s unless %s' % [series.serverOutage, q.previous(series.serverOutage)],
    },
    {
      record: series.down,
      // Time in which nothing was probed counts neither as up nor as down.
      expr: '(%s or 0 * %s) unless %s' % [series.serverOutage, series.targetUp, series.notProbed],
    },
    { record: series.evaluation, expr: 'vector(1)' },
  ];

  // From the share of evaluations that saw an outage, which reads no series of
  // a server that had none.
  local burnRate(window) =
    'count_over_time(%s[%s]) / scalar(count_over_time(%s[%s])) / (1 - %.10g)'
    % [series.serverOutage, window, series.evaluation, window, config.availabilityObjective];

  // A single outage that is over has been reported already. Without the last
  // condition, every "recovered" would be followed by this alert.
  local burning(windows) = std.join('\n  and ', [
    '(\n  %s > %.10g' % [burnRate(windows.long), windows.factor],
    '%s > %.10g' % [burnRate(windows.short), windows.factor],
    '(%s or count_over_time(%s[%s]) > 1)\n)' % [series.serverOutage, series.outageStarted, windows.long],
  ]);

  local burn(spec) = alert.rule('MCPErrorBudgetBurn', spec.severity, {
    expr: q.monitored(std.join(' or ', std.map(burning, spec.windows))),
    'for': spec['for'],
    summary: '{{ $labels.instance }} is using up its error budget {{ printf "%.1f" $value }} times too fast',
    description: 'At this rate it misses its objective of %.10g%% over 30 days.' % (100 * config.availabilityObjective),
  });

  local hasQuorum = config.quorum.regions > 1;
  local regionLabels = if hasQuorum then config.quorum.labels else [];

  // A region whose exporter is away has no vote, or losing it would hide every
  // outage. It keeps a vote that it had cast.
  local agreed(outage) =
    if !hasQuorum then outage
    else '(%s >= clamp_max(%s, %d))' % [
      q.without('count', regionLabels, outage),
      q.without('count', regionLabels, '%s == 1 or %s' % [series.targetUp, outage]),
      config.quorum.regions,
    ];

  local withCause(outage) =
    local named = std.foldl(
      function(expr, label) q.copy(expr, label, 'failure_' + label),
      causeLabels,
      if hasQuorum
      then q.highest(causeLabels + regionLabels, '%s and %s%s' % [series.cause, q.ignoring(causeLabels), outage])
      else series.cause,
    );
    // The alert fires even if no cause is known.
    '(\n  %(cause)s\n  and %(ignoring)s%(outage)s\n)\nor %(ignoring)s%(outage)s' % {
      cause: q.without('group', causeLabels + regionLabels, named),
      ignoring: q.ignoring(textLabels),
      outage: agreed(outage),
    };

  local outageAlert(name, severity, outage, headline, description) = alert.targetRule(name, severity, {
    expr: withCause(outage),
    textLabels: textLabels,
    summary: headline + '{{ with $labels.failure_class }}: {{ . }} failure at step {{ $labels.failure_step }} ({{ $labels.failure_reason }}){{ end }}',
    description: description,
    annotations: { [label]: '{{ $labels.failure_%s }}' % label for label in causeLabels },
  });

  local advice = {
    auth: 'The server refused the credentials, or no token could be had.',
    unreachable: 'The server cannot be reached, or answers with an HTTP error.',
    timeout: 'The server did not answer in time.',
    protocol: 'The server answers, but not with usable MCP.',
    drift: 'A breaking or risky change is pending, and drift.status is down.',
  };

  // The burn alerts come first so that they resolve before MCPServerDown,
  // which inhibits them.
  state + std.map(burn, config.burnAlerts) + [
    outageAlert(
      'MCPServerDown',
      'critical',
      series.serverOutage,
      '{{ $labels.instance }} is down',
      'Two or more probes in a row have failed.' + std.join('', [
        '{{ if eq $labels.failure_class "%s" }} %s{{ end }}' % [class, advice[class]]
        for class in std.objectFields(advice)
      ]),
    ),
    outageAlert(
      'MCPToolCallFailing',
      'warning',
      series.toolOutage,
      'The tool call on {{ $labels.instance }} is failing',
      'The server answers and lists its tools, but the configured tool is gone, returns an error or fails its assertion.',
    ),
  ]
