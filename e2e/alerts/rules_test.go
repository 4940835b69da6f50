//go:build e2e

package alerts

import (
	"path/filepath"
	"testing"

	"github.com/mcpexporter/mcp_exporter/e2e/harness"
	"github.com/mcpexporter/mcp_exporter/mixin"
)

func generated(t harness.T, name string) string {
	return harness.Root(t, "mixin", "generated", name)
}

func TestRuleFilesAreValid(t *testing.T) {
	promtool(t, "check", "rules", "--lint-fatal", generated(t, "alerts.rules.yml"), generated(t, "hourly.rules.yml"))
}

func TestUnitTestFiles(t *testing.T) {
	files, err := filepath.Glob(harness.Root(t, "mixin", "tests", "*.yml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no test files: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			promtool(t, "test", "rules", file)
		})
	}
}

type lines = map[string]string

func TestOutages(t *testing.T) {
	outage := func(name, probes, down, toolFailing string) timeline {
		firing := lines{"MCPServerDown": down, "MCPToolCallFailing": toolFailing}
		for alert, line := range firing {
			if line == "" {
				delete(firing, alert)
			}
		}
		return timeline{name, []target{{probes: probes}}, firing}
	}
	runTimelines(t, generated(t, "alerts.rules.yml"), []timeline{
		outage("one lost packet, then alternation", "..u..t.u.p.t.", "", ""),
		outage("a first scrape that fails", "u..", "", ""),
		outage("one failure, then the exporter dies", ".u!!!!!!.", "", ""),
		outage("two strikes",
			"..uu..uuu.",
			"...#...##.", ""),
		outage("down from the first scrape",
			"aaa.",
			".##.", ""),
		outage("the class changes",
			".utaud.",
			"..####.", ""),
		outage("the exporter restarts, then is away for long",
			".uu!u!!!!!!!uu.",
			"..############.", ""),
		outage("the server recovers while the exporter is away",
			".uu!!!!!!.u.",
			"..#######...", ""),
		outage("a restart between the strikes",
			".u!u.",
			"...#.", ""),
		outage("a failure that has no cause",
			".??.",
			"..#.", ""),
		outage("one bad tool is not a dead server",
			".ppp!!!!!!p.", "",
			"..#########."),
		outage("one lost packet while the tool is broken",
			".pptpptp.", "",
			"..######."),
		outage("the server dies while the tool is broken",
			".ppuuu.",
			"....##.",
			"..##..."),
		outage("the server returns with a broken tool",
			".uupuppp.",
			"..####...",
			"......##."),
		outage("the second strike decides",
			".pu.up.",
			"..#....",
			".....#."),
		{"two modules on one URL, with the user's labels", []target{
			{labels: `module="default",team="a"`, probes: ".uuu...."},
			{labels: `module="deep",team="a"`, probes: ".uuuppp."},
		}, lines{
			`MCPServerDown{module="default",team="a"}`:   "..##....",
			`MCPServerDown{module="deep",team="a"}`:      "..###...",
			`MCPToolCallFailing{module="deep",team="a"}`: ".....##.",
		}},
		{"a blackbox_exporter job that the selector matches", []target{
			{probes: ".???", gauges: lines{"probe_dns_lookup_time_seconds": "0000"}},
		}, nil},
	})
}

func TestPendingChanges(t *testing.T) {
	const risky, breaking = `mcp_drift_pending{severity="risky"}`, `mcp_drift_pending{severity="breaking"}`
	runTimelines(t, generated(t, "alerts.rules.yml"), []timeline{
		{"harmless changes", []target{{probes: "...", gauges: lines{
			risky: "000", breaking: "000",
			`mcp_drift_pending{severity="non_breaking"}`: "011",
			`mcp_drift_pending{severity="description"}`:  "011",
			`mcp_findings{severity="critical"}`:          "111",
		}}}, nil},
		{"through an outage, a restart and a long absence, until accepted", []target{{
			probes: "..uu.!.!!!!!!...",
			gauges: lines{
				breaking: "0111111111111100",
				risky:    "0011111111111110",
			},
		}}, lines{
			"MCPServerDown":     "...#............",
			"MCPBreakingChange": ".#############..",
			"MCPRiskyChange":    "..#############.",
		}},
		{"drift.status none mutes all but a risky change", []target{{
			probes: "..!!!!!!.",
			gauges: lines{breaking: "011111111", risky: "011111111", "mcp_drift_muted": "111111111", "mcp_tools": "322222222"},
		}}, lines{"MCPRiskyChange": ".########"}},
		{"one of two modules is muted", []target{
			{labels: `module="a"`, probes: "..", gauges: lines{breaking: "01", "mcp_drift_muted": "11"}},
			{labels: `module="b"`, probes: "..", gauges: lines{breaking: "01", "mcp_drift_muted": "00"}},
		}, lines{`MCPBreakingChange{module="b"}`: ".#"}},
		{"a target label named severity", []target{{labels: `severity="low"`, probes: "...", gauges: lines{
			`mcp_drift_pending{exported_severity="risky"}`:    "010",
			`mcp_drift_pending{exported_severity="breaking"}`: "000",
		}}}, lines{"MCPRiskyChange": ".#."}},
	})
}

func TestWhatAServerReports(t *testing.T) {
	info := func(version, protocol string) string {
		return `mcp_server_info{name="s",transport="sse",version="` + version + `",protocol_version="` + protocol + `"}`
	}
	one := func(name, probes string, gauges, firing lines) timeline {
		return timeline{name, []target{{probes: probes, gauges: gauges}}, firing}
	}
	runTimelines(t, generated(t, "alerts.rules.yml"), []timeline{
		one("tools go and return", ".....", lines{"mcp_tools": "55335"}, lines{"MCPToolCountDropped": "..##."}),
		one("tools go in an outage", ".uu.", lines{"mcp_tools": "5__4"}, lines{"MCPServerDown": "..#.", "MCPToolCountDropped": "...#"}),
		one("a failed list is no drop", "..t..", lines{"mcp_tools": "55_55"}, nil),
		one("replicas alternate while a tool is added", "...............", lines{"mcp_tools": "565656655655666"}, nil),
		one("a deploy with a long outage", ".uuuuuu.",
			lines{info("1", "old"): "1_______", info("2", "new"): "_______1"},
			lines{"MCPServerDown": "..#####.", "MCPServerReleased": ".......#"}),
		one("first sight, and the same version after gaps", "u.!!!!!!.u.", lines{info("1", "old"): "_11111111_1"}, nil),
		one("the protocol changes alone", "....",
			lines{info("1", "old"): "11__", info("1", "new"): "__11"},
			lines{"MCPProtocolVersionChanged": "..##"}),
		one("the capabilities change", "....",
			lines{info("1", "old"): "1111", `mcp_capabilities_info{hash="a"}`: "11__", `mcp_capabilities_info{hash="b"}`: "__11"},
			lines{"MCPServerReleased": "..##"}),
		one("credentials are asked for, then given", "...!..", lines{"mcp_probe_auth_required": "011100"}, lines{"MCPServerNotInspected": ".###.."}),
		one("a server that was open answers 401", ".aa.", lines{"mcp_probe_auth_required": "0110"}, lines{"MCPServerDown": "..#."}),
		one("a server lists no tools", ".ee.", lines{"mcp_tools": "5005"}, lines{"MCPServerDown": "..#."}),
		{"two modules that speak different revisions", []target{
			{labels: `module="a"`, probes: "...", gauges: lines{info("1", "old"): "111", "mcp_tools": "555"}},
			{labels: `module="b"`, probes: "-..", gauges: lines{info("1", "new"): "111", "mcp_tools": "333"}},
		}, nil},
		{"target labels named version and name", []target{{labels: `version="v",name="n"`, probes: "...", gauges: lines{
			`mcp_server_info{exported_name="s",exported_version="1"}`: "11_",
			`mcp_server_info{exported_name="s",exported_version="2"}`: "__1",
		}}}, lines{`MCPServerReleased{version="v",name="n"}`: "..#"}},
	})
}

func TestQuorumOfRegions(t *testing.T) {
	files, err := mixin.Render(`{quorum+: {regions: 2}}`)
	harness.Must(t, err)
	regions := func(name, down string, probes ...string) timeline {
		tl := timeline{name: name, firing: lines{`MCPServerDown{team="a"}`: down}}
		for i, region := range []string{"eu", "us", "ap"}[:len(probes)] {
			tl.targets = append(tl.targets, target{labels: `team="a",region="` + region + `"`, probes: probes[i]})
		}
		return tl
	}
	runTimelines(t, harness.WriteFile(t, "alerts.rules.yml", string(files["alerts.rules.yml"])), []timeline{
		regions("one region loses its route",
			".....",
			".uuuu", ".....", "..t.."),
		regions("regions join and leave, each with its own cause",
			"...####..",
			".uuuu....",
			"..tttttt.",
			"...aaaa.."),
		regions("an exporter restarts in the outage",
			"..####.",
			".uu!!u.",
			".uuuuu.",
			"......."),
		regions("the other regions' exporters are away",
			"..##.",
			".uuu.", "!!!!!", "!!!!!"),
		regions("a server that one region probes",
			"..##.",
			".uuu."),
	})
}
