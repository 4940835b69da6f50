//go:build e2e

package alerts

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/mcpexporter/mcp_exporter/e2e/harness"
)

var versions = []harness.PrometheusVersion{harness.Prometheus2, harness.Prometheus3}

// A timeline is a promtool test that holds at any scrape interval. Each of its
// strings has one character for each scrape.
type timeline struct {
	name    string
	targets []target
	// firing has '#' where an alert fires. It is keyed by the alert's name and
	// any labels beyond job, instance and severity. Other alerts must be silent,
	// but for those in timedAlerts.
	firing map[string]string
}

// A target is one set of target labels and its scrapes.
type target struct {
	labels string // Beyond job and instance.
	// probes has '.' for a success, a key of causes for a failure, '?' for a
	// failure with no cause, '!' for a failed scrape, and '-' while the target
	// is not in Prometheus.
	probes string
	// gauges has a digit for a value and '_' for absence, by selector.
	gauges map[string]string
}

var causes = map[byte]string{
	'u': `class="unreachable",step="handshake",reason="refused"`,
	't': `class="timeout",step="list",reason="deadline"`,
	'a': `class="auth",step="handshake",reason="http_401"`,
	'e': `class="protocol",step="list",reason="no_tools"`,
	'd': `class="drift",step="list",reason="breaking"`,
	'p': `class="probe",step="call",reason="tool_error"`,
}

// timedAlerts depend on minutes and not on scrapes. mixin/tests covers them.
const timedAlerts = "MCPErrorBudgetBurn|MCPProbeNotRunning|MCPIntermittentFailures"

const identity = `job="mcp",instance="https://a.example/mcp"`

var severities = map[string]string{
	"MCPServerDown": "critical", "MCPRiskyChange": "critical",
	"MCPToolCallFailing": "warning", "MCPBreakingChange": "warning",
	"MCPToolCountDropped": "warning", "MCPProtocolVersionChanged": "warning",
	"MCPServerReleased": "info", "MCPServerNotInspected": "info",
}

type object = map[string]any

// withLabels adds labels to `name` or `name{labels}`.
func withLabels(selector string, labels ...string) (name, all string) {
	name, own, _ := strings.Cut(strings.TrimSuffix(selector, "}"), "{")
	labels = slices.DeleteFunc(append(labels, own), func(s string) bool { return s == "" })
	return name, "{" + strings.Join(labels, ",") + "}"
}

// inputSeries returns what Prometheus would have stored, stale markers included.
func (tg target) inputSeries() []object {
	var input []object
	add := func(selector string, at func(scrape int) byte) {
		values := make([]string, len(tg.probes))
		for i := range values {
			if values[i] = string(at(i)); values[i] == "_" && i > 0 && at(i-1) != '_' {
				values[i] = "stale"
			}
		}
		name, labels := withLabels(selector, identity, tg.labels)
		input = append(input, object{"series": name + labels, "values": strings.Join(values, " ")})
	}
	scraped := func(selector string, at func(scrape int) byte) {
		add(selector, func(i int) byte { return choose(tg.probes[i] == '!' || tg.probes[i] == '-', '_', at(i)) })
	}

	add("up", func(i int) byte { return choose(tg.probes[i] == '-', '_', choose(tg.probes[i] == '!', '0', '1')) })
	scraped("probe_success", func(i int) byte { return choose(tg.probes[i] == '.', '1', '0') })
	for code, cause := range causes {
		if strings.IndexByte(tg.probes, code) >= 0 {
			scraped("mcp_probe_failure{"+cause+"}", func(i int) byte { return choose(tg.probes[i] == code, '1', '_') })
		}
	}
	for selector, values := range tg.gauges {
		scraped(selector, func(i int) byte { return values[i] })
	}
	return input
}

func choose(condition bool, yes, no byte) byte {
	if condition {
		return yes
	}
	return no
}

// promtoolTest checks the alerts at the first and last evaluation of each scrape.
func (tl timeline) promtoolTest(scrape, evaluation time.Duration) object {
	var input, checks []object
	for _, tg := range tl.targets {
		input = append(input, tg.inputSeries()...)
	}
	for i := range len(tl.targets[0].probes) {
		samples := []object{}
		for _, alert := range slices.Sorted(maps.Keys(tl.firing)) {
			if tl.firing[alert][i] == '#' {
				name, _ := withLabels(alert)
				_, labels := withLabels(alert, identity, fmt.Sprintf(`alertname=%q,alertstate="firing",severity=%q`, name, severities[name]))
				samples = append(samples, object{"labels": "ALERTS" + labels, "value": 1})
			}
		}
		start := time.Duration(i) * scrape
		for _, at := range slices.Compact([]time.Duration{start, start + scrape - evaluation}) {
			checks = append(checks, object{
				"expr": fmt.Sprintf(`ALERTS{alertname!~%q}`, timedAlerts), "eval_time": model.Duration(at), "exp_samples": samples,
			})
		}
	}
	return object{"name": tl.name, "interval": model.Duration(scrape), "input_series": input, "promql_expr_test": checks}
}

func runTimelines(t *testing.T, rules string, timelines []timeline) {
	for _, pace := range []struct {
		scrape, evaluation time.Duration
		groups             []string // Prometheus may run them in either order.
	}{
		{15 * time.Second, 15 * time.Second, []string{"mcp", "mcp-trends"}},
		{time.Minute, time.Minute, []string{"mcp-trends", "mcp"}},
		{5 * time.Minute, 100 * time.Second, []string{"mcp-trends", "mcp"}},
		{5 * time.Minute, 5 * time.Minute, []string{"mcp", "mcp-trends"}},
	} {
		var tests []object
		for _, tl := range timelines {
			tests = append(tests, tl.promtoolTest(pace.scrape, pace.evaluation))
		}
		content, err := yaml.Marshal(object{
			"rule_files": []string{rules}, "evaluation_interval": model.Duration(pace.evaluation), "group_eval_order": pace.groups, "tests": tests,
		})
		harness.Must(t, err)
		t.Run(fmt.Sprintf("scrape %s, evaluation %s", pace.scrape, pace.evaluation), func(t *testing.T) {
			t.Parallel()
			promtool(t, "test", "rules", harness.WriteFile(t, "timelines.yml", string(content)))
		})
	}
}

// promtool runs a command with both versions of promtool.
func promtool(t *testing.T, args ...string) {
	t.Helper()
	for _, version := range versions {
		if out := harness.Run(t, "", version.Program(t, "promtool"), args...); out.ExitCode != 0 {
			t.Errorf("promtool of Prometheus %d:\n%s%s", version, out.Stdout, out.Stderr)
		}
	}
}
