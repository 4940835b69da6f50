package mcp

import "slices"

// A Rule is a MUST of the specification that ordinary traffic can show broken.
type Rule = int

// The rules that the wire shows. The numbers left out are seen in a catalog, or end a probe.
const (
	RuleFraming      Rule = 1
	RuleErrorShape   Rule = 2
	RuleResultShape  Rule = 3
	RuleStdout       Rule = 4
	RuleBinary       Rule = 5
	RuleProgress     Rule = 6
	RuleInitialize   Rule = 7
	RuleHTTPReply    Rule = 9
	RuleIdentifiers  Rule = 10
	RuleCapabilities Rule = 11
	RuleOutputSchema Rule = 12
	RuleAuthMetadata Rule = 13
	RuleMethods      Rule = 15
	RuleResultType   Rule = 16
	RuleInputNeeded  Rule = 17
	RuleCaching      Rule = 18
	RuleServerSends  Rule = 19
	RuleErrorCodes   Rule = 20
)

// A Departure is a broken rule that clients put up with. Detail is never the server's words.
type Departure struct {
	Rule   Rule
	Detail string
}

// Depart notes a departure, once.
func (c *Client) Depart(rule Rule, detail string) {
	if d := (Departure{rule, detail}); !c.closing && !slices.Contains(c.Departures, d) {
		c.Departures = append(c.Departures, d)
	}
}
