//go:build e2e

package alerts

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mcpexporter/mcp_exporter/e2e/harness"
)

// The fleet, with the intervals of examples/prometheus.yml.
const (
	fleetSize          = 10_000
	scrapeInterval     = 30 * time.Second
	evaluationInterval = 15 * time.Second
	day                = 24 * time.Hour
)

// startWithFleet starts a Prometheus that holds the fleet's past.
func startWithFleet(b *testing.B, version harness.PrometheusVersion) *harness.Prometheus {
	// Long blocks let a month of history be written series by series.
	prometheus := harness.StartPrometheus(b, version, "{}", "--web.enable-remote-write-receiver",
		"--storage.tsdb.min-block-duration=100d", "--storage.tsdb.max-block-duration=100d", "--storage.tsdb.retention.time=1y")
	for first := 0; first < fleetSize; first += 100 {
		batch := history{now: time.Now()}
		for i := first; i < first+100; i++ {
			batch.addTarget(i)
		}
		batch.send(b, prometheus)
	}
	return prometheus
}

// A history is a remote-write request.
type history struct {
	now     time.Time
	request []byte
}

// addTarget adds as much of a target's past as any rule reads.
func (h *history) addTarget(i int) {
	// Scrapes reach as far into the future as Prometheus allows, so that they
	// last for one iteration.
	const window, ahead = 20 * time.Minute, 9 * time.Minute
	target := lines{"job": "mcp", "instance": fmt.Sprintf("https://server-%d.example/mcp", i), "module": "default", "team": fmt.Sprint("team-", i%40)}
	series := func(name string, from, to, step time.Duration, value func(n int) float64, labels ...string) {
		all := maps.Clone(target)
		all["__name__"] = name
		for pair := range slices.Chunk(labels, 2) {
			all[pair[0]] = pair[1]
		}
		h.add(all, from, to, step, value)
	}
	constant := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	scraped := func(name string, v float64, labels ...string) {
		series(name, -window, ahead, scrapeInterval, constant(v), labels...)
	}
	recorded := func(name string, span time.Duration, v float64, labels ...string) {
		series(name, -span, 0, evaluationInterval, constant(v), labels...)
	}
	ifTrue := func(condition bool) float64 { return float64(choose(condition, 1, 0)) }
	latency := func(n int) float64 { return 0.1 + float64((n*7919+i)%100)/1000 }
	down, changed := i%10 == 0, i%50 == 1
	info := []string{"name", "server", "version", "1.0", "protocol_version", "2025-06-18", "transport", "streamable_http"}

	scraped("up", 1)
	scraped("probe_success", ifTrue(!down))
	scraped("probe_ssl_earliest_cert_expiry", float64(h.now.Add(60*day).Unix()))
	scraped("mcp_probe_info", 1, "details_url", fmt.Sprint("http://exporter/server?target=", i))
	scraped("mcp_probe_auth_required", 0)
	scraped("mcp_drift_muted", 0)
	scraped("mcp_drift_unapproved", 0)
	scraped("mcp_drift_pending", ifTrue(changed), "severity", "breaking")
	scraped("mcp_drift_pending", 0, "severity", "risky")
	scraped("mcp_schema_change_timestamp_seconds", float64(h.now.Add(-day).Unix()), "revision", "1", "severity", "breaking")
	scraped("mcp_schema_change_info", 1, "revision", "1", "summary", "tool search removed")
	recorded("instance:mcp_down:bool", time.Hour, ifTrue(down))
	series("instance:mcp_availability:hourly", -30*day, 0, time.Hour, constant(1))
	for _, step := range []string{"handshake", "list"} {
		series("instance_step:mcp_step_duration_seconds:hourly_p95", -7*day, 0, time.Hour, latency, "step", step)
		series("instance_step:mcp_step_duration_seconds:baseline7d", -2*time.Hour, 0, time.Hour, constant(0.2), "step", step)
		series("mcp_probe_last_step_duration_seconds", -window, ahead, scrapeInterval, latency, "step", step)
	}
	if i == 0 {
		h.add(lines{"__name__": "group:mcp_evaluation:tick"}, -3*day, 0, evaluationInterval, constant(1))
	}
	if i%20 == 2 {
		series("instance:mcp_server_version:changed", -day, -day+2*window, evaluationInterval, constant(2))
	}
	if down {
		cause := []string{"class", "unreachable", "step", "handshake", "reason", "http_503"}
		series("mcp_probe_failure", -2*time.Hour, ahead, scrapeInterval, constant(1), cause...)
		recorded("instance_cause:mcp_probe_failure:timestamp", window, 1, cause...)
		recorded("instance:mcp_probe_strikes:count", 2*time.Hour, 2)
		recorded("instance:mcp_server_outage:active", 2*time.Hour, 1)
		recorded("instance_info:mcp_server_info:recent", window, 1, info...)
		recorded("instance_hash:mcp_capabilities_info:recent", window, 1, "hash", "abc")
		return
	}
	series("mcp_tools", -time.Hour, ahead, scrapeInterval, constant(10))
	scraped("mcp_server_info", 1, info...)
	scraped("mcp_capabilities_info", 1, "hash", "abc")
}

// add appends a TimeSeries message. Importing its Go type would bring in all of Prometheus.
func (h *history) add(labels lines, from, to, step time.Duration, value func(n int) float64) {
	field := func(message []byte, number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
	}
	var series, sample []byte
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		series = field(series, 1, field(field(nil, 1, []byte(name)), 2, []byte(labels[name])))
	}
	for n, at := 0, from; at <= to; n, at = n+1, at+step {
		sample = protowire.AppendFixed64(protowire.AppendTag(sample[:0], 1, protowire.Fixed64Type), math.Float64bits(value(n)))
		sample = protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(h.now.Add(at).UnixMilli()))
		series = field(series, 2, sample)
	}
	h.request = field(h.request, 1, series)
}

func (h *history) send(b *testing.B, prometheus *harness.Prometheus) {
	request, err := http.NewRequest(http.MethodPost, prometheus.URL+"/api/v1/write", bytes.NewReader(snappy.Encode(nil, h.request)))
	harness.Must(b, err)
	if status, body, err := harness.Do(request); err != nil || status != http.StatusNoContent {
		b.Fatalf("remote write: %d %s %v", status, body, err)
	}
}
