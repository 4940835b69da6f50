//go:build e2e

package alerts

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcpexporter/mcp_exporter/e2e/harness"
)

// The garbage collector makes single evaluations differ by a third.
const evaluations = 5

// BenchmarkRules has a real Prometheus evaluate every rule for 10,000 targets, of which
// 1,000 have been down for two hours, 200 have a breaking change pending and 500 were
// released this week. All groups, the hourly one too, first start at the same moment,
// which is the worst that Prometheus can schedule, and then each runs by itself.
//
//	go test -tags e2e -run '^$' -bench Rules -benchtime 1x -timeout 20m ./e2e/alerts
func BenchmarkRules(b *testing.B) {
	for _, version := range versions {
		b.Run(fmt.Sprint("prometheus", version), func(b *testing.B) {
			ruler := newRuler(b, startWithFleet(b, version))
			for b.Loop() {
				metrics := map[string]float64{"ns/op": 0}
				for _, round := range ruler.run(0) {
					metrics["all-s"] += elapsed(round) / evaluations
					metrics["all-worst-s"] = max(metrics["all-worst-s"], elapsed(round))
				}
				for _, round := range ruler.run(evaluationInterval / time.Duration(len(ruler.groups))) {
					for i, e := range round {
						metrics[ruler.groups[i].Name+"-alone-s"] += e.duration / evaluations
					}
				}
				ruler.Await(`count(ALERTS{alertname="MCPServerDown"}) == 1000 and count(ALERTS{alertname="MCPBreakingChange"}) == 200` +
					` and count(ALERTS{alertname="MCPServerReleased"}) == 500 and count(instance_step:mcp_step_duration_seconds:baseline7d) == 20000`)
				for unit, value := range metrics {
					b.ReportMetric(value, unit)
				}
			}
		})
	}
}

type ruleGroup struct {
	Name  string
	Rules []object
}

// A ruler runs the mixin's groups at times of its choice. Prometheus derives a group's
// time within the interval from its name and file, so the ruler chooses among names.
type ruler struct {
	*harness.Prometheus
	b      *testing.B
	file   string
	groups []ruleGroup
	trials []evaluation // One under each name.
}

// An evaluation is one run of a group, in seconds.
type evaluation struct {
	group           string
	start, duration float64
}

func newRuler(b *testing.B, prometheus *harness.Prometheus) *ruler {
	r := &ruler{Prometheus: prometheus, b: b, file: harness.WriteFile(b, "rules.yml", "")}
	for _, name := range []string{"alerts.rules.yml", "hourly.rules.yml"} {
		var file struct{ Groups []ruleGroup }
		content, err := os.ReadFile(generated(b, name))
		harness.Must(b, err)
		harness.Must(b, yaml.Unmarshal(content, &file))
		r.groups = append(r.groups, file.Groups...)
	}
	trials := make([]ruleGroup, 500)
	for i := range trials {
		trials[i] = ruleGroup{fmt.Sprint(i), []object{{"record": "nothing", "expr": "absent(vector(1))"}}}
	}
	r.load(trials)
	r.trials = r.next(trials, 0)
	return r
}

func (r *ruler) load(groups []ruleGroup) {
	content, err := yaml.Marshal(object{"groups": groups})
	harness.Must(r.b, err)
	harness.Must(r.b, os.WriteFile(r.file, content, 0o600))
	r.Reload(fmt.Sprintf("global: {evaluation_interval: %s}\nrule_files: [%q]\n", evaluationInterval, r.file))
}

// next waits until each group has finished an evaluation that began after a time.
func (r *ruler) next(groups []ruleGroup, after float64) []evaluation {
	for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(time.Second) {
		metrics := harness.Scrape(r.b, r.URL+"/metrics")
		var finished []evaluation
		for _, group := range groups {
			value := func(name string) float64 {
				return metrics.Value("prometheus_rule_"+name, "rule_group", r.file+";"+group.Name)
			}
			if value("evaluation_failures_total") > 0 {
				r.b.Fatalf("a rule failed:\n%s", r.Log())
			}
			if start := value("group_last_evaluation_timestamp_seconds"); start > after {
				finished = append(finished, evaluation{group.Name, start, value("group_last_duration_seconds")})
			}
		}
		if len(finished) == len(groups) {
			return finished
		}
	}
	r.b.Fatal("the rules were not evaluated")
	return nil
}

// run starts the groups this far apart, and gives their evaluations by round.
func (r *ruler) run(gap time.Duration) (rounds [][]evaluation) {
	groups, free := slices.Clone(r.groups), slices.Clone(r.trials)
	for i := range groups {
		wanted := r.trials[0].start + float64(i)*gap.Seconds()
		distance := func(e evaluation) float64 {
			return math.Abs(math.Remainder(e.start-wanted, evaluationInterval.Seconds()))
		}
		slices.SortFunc(free, func(a, b evaluation) int { return cmp.Compare(distance(a), distance(b)) })
		groups[i].Name, free = free[0].group, free[1:]
	}
	r.load(groups)
	// The first rounds create the recorded series, and clear up after the groups before.
	const warmUp = 3
	after := float64(time.Now().Unix())
	for range warmUp + evaluations {
		round := r.next(groups, after)
		rounds, after = append(rounds, round), slices.MaxFunc(round, byStart).start
	}
	return rounds[warmUp:]
}

func byStart(a, b evaluation) int { return cmp.Compare(a.start, b.start) }

// elapsed is the time from a round's first start to its last end.
func elapsed(round []evaluation) (seconds float64) {
	first := slices.MinFunc(round, byStart).start
	for _, e := range round {
		seconds = max(seconds, e.start+e.duration-first)
	}
	return seconds
}
