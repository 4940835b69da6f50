(import 'config.libsonnet') + {
  local config = (import 'lib/check.libsonnet')(self._config),

  prometheusAlerts+:: {
    groups+: [
      // These read what earlier rules have just recorded, and only a group is
      // evaluated in order. What pages comes first.
      {
        name: 'mcp',
        rules:
          (import 'rules/targets.libsonnet')(config)
          + (import 'rules/outages.libsonnet')(config)
          + (import 'rules/drift.libsonnet')(config)
          + (import 'rules/exporter.libsonnet')(config)
          + (import 'rules/intermittent.libsonnet')(config),
      },
      // Nearly half of the work, on another core. A rule here must be right
      // when what the first group records is one evaluation old.
      {
        name: 'mcp-trends',
        rules:
          (import 'rules/latency.libsonnet')(config)
          + (import 'rules/releases.libsonnet')(config)
          + (import 'rules/upkeep.libsonnet')(config)
          + (import 'rules/availability.libsonnet'),
      },
    ],
  },

  prometheusRules+:: {
    groups+: [{
      name: 'mcp-hourly',
      interval: '1h',
      rules: (import 'rules/hourly.libsonnet')(config),
    }],
  },

  grafanaDashboards+:: {
    'mcp-fleet.json': (import 'dashboards/fleet.libsonnet')(config),
    'mcp-server.json': (import 'dashboards/server.libsonnet')(config),
    'mcp-sla.json': (import 'dashboards/sla.libsonnet')(config),
  },
}
