// What a working server needs a person to do.
local series = import '../lib/series.libsonnet';

function(config)
  local q = (import '../lib/promql.libsonnet')(config);
  local alert = (import '../lib/alert.libsonnet')(config);

  [
    alert.targetRule('MCPBaselineNotApproved', 'info', {
      expr: q.monitored(q.last(q.probe('mcp_drift_unapproved')) + ' == 1'),
      'for': '1h',
      summary: 'The first catalog of {{ $labels.instance }} is waiting for approval',
      description: 'Until it is accepted there is no baseline to compare with.',
    }),

    alert.targetRule('MCPCertificateExpiring', 'warning', {
      expr: q.monitored('%s - time() < %.10g * 86400' % [q.last(q.probe('probe_ssl_earliest_cert_expiry')), config.certificateDays]),
      summary: 'A certificate of {{ $labels.instance }} {{ if gt $value 0.0 }}expires in {{ humanizeDuration $value }}{{ else }}has expired{{ end }}',
      description: 'It is the first in the chain to expire, and may be an intermediate. Clients refuse the server from then on.',
    }),

    alert.targetRule('MCPServerNotInspected', 'info', {
      // A 401 from a server that used to be open is an outage instead.
      expr: q.monitored('%s == 1\nunless ignoring (class, step, reason) %s' % [
        q.last(q.probe('mcp_probe_auth_required')),
        q.seen(q.probe('mcp_probe_failure', 'class="auth"')),
      ]),
      summary: '{{ $labels.instance }} asks for credentials, so its catalog is not inspected',
      description: 'The server counts as up, but changes to its tools go unseen. Probe it with a module that has credentials.',
    }),
  ]
