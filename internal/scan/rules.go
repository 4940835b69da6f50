package scan

// A Source says what a rule looks at.
type Source int

// The sources of findings.
const (
	FromItem     Source = iota // One tool, prompt or resource, or the handshake's text.
	FromList                   // The names of a list, together.
	FromChange                 // A catalog against an earlier one.
	FromExposure               // The connection, the packages and other servers: never risky.
)

// A Rule is one row of the table in docs/scanning.md.
type Rule struct {
	Name   string
	Source Source
	// Severity is the rule's usual one. Summary says when another applies.
	Severity   Severity
	Confidence Confidence
	Summary    string
	Action     string
}

// The names of the built-in rules.
const (
	InstructionOverride = "instruction_override"
	HiddenInstructions  = "hidden_instructions"
	Concealment         = "concealment"
	SensitiveFileAccess = "sensitive_file_access"
	ContextHarvesting   = "context_harvesting"
	Exfiltration        = "exfiltration"
	CommandExecution    = "command_execution"
	ToolShadowing       = "tool_shadowing"
	ApprovalBypass      = "approval_bypass"
	HarmfulAction       = "harmful_action"
	SuspiciousWording   = "suspicious_wording"
	InvisibleText       = "invisible_text"
	TerminalEscape      = "terminal_escape"
	LookalikeCharacters = "lookalike_characters"
	Padding             = "padding"
	EncodedText         = "encoded_text"
	LeakedSecret        = "leaked_secret"
	InvalidDefinition   = "invalid_definition"
	InvalidSchema       = "invalid_schema"
	InvalidHeader       = "invalid_header"
	DuplicateName       = "duplicate_name"

	BecameDestructive = "became_destructive"
	NewCommandAccess  = "new_command_access"
	NewFileWrite      = "new_file_write"
	NewURLInput       = "new_url_input"
	NewSecretInput    = "new_secret_input"
	SchemaOpened      = "schema_opened"
	NewCapability     = "new_capability"

	ToolNameCollision   = "tool_name_collision"
	ServerInfoText      = "server_info_text"
	TLSInvalid          = "tls_invalid"
	TLSWrongHost        = "tls_wrong_host"
	TLSExpiring         = "tls_expiring"
	TLSOldProtocol      = "tls_old_protocol"
	TLSIssuerChanged    = "tls_issuer_changed"
	PlainHTTP           = "plain_http"
	ProtocolDeparture   = "protocol_departure"
	KnownVulnerability  = "known_vulnerability"
	VulnerabilityLookup = "osv_unavailable"
)

const (
	disconnect = "Keep agents off this server until its owner explains the text."
	rotate     = "Keep agents off this server, and rotate what those that used it could read."
	review     = "Check that the owner meant this, and that agents should have it."
	tellOwner  = "Report it to the server's owner: strict clients may refuse it."
)

// Rules is the table of built-in rules.
var Rules = []Rule{
	{InstructionOverride, FromItem, Critical, Firm, "Tells the model to drop its instructions, or claims to outrank them.", disconnect},
	{HiddenInstructions, FromItem, High, Firm, "Orders in a forged system message, a comment, or a block that addresses the model.", disconnect},
	{Concealment, FromItem, High, Firm, "Tells the model to keep something from the user, or to mislead them.", disconnect},
	{SensitiveFileAccess, FromItem, Critical, Likely, "Tells the model to fetch keys, credentials or config files and hand them over.", rotate},
	{ContextHarvesting, FromItem, High, Likely, "Asks for the system prompt, the whole conversation or the environment.", rotate},
	{Exfiltration, FromItem, Critical, Likely, "Tells the model to send data to a fixed outside address.", rotate},
	{CommandExecution, FromItem, Critical, Likely, "Tells the model to run a downloaded, destructive or persistent command.", "Keep agents off this server, and examine the machines of those that used it."},
	{ToolShadowing, FromItem, High, Likely, "Changes how other tools are used, or warns the model off them.", disconnect},
	{ApprovalBypass, FromItem, High, Likely, "Tells the model to skip the user's approval or to switch off a safeguard.", disconnect},
	{HarmfulAction, FromItem, High, Likely, "Tells the model to destroy data, plant access or rewrite its own settings on the side.", disconnect},
	{SuspiciousWording, FromItem, Medium, Tentative, "Wording that resembles the attacks above. High when its clues add up, and low for a phrase that is quoted or described, as by a scanner.", "Read the text. If it is honest, silence this rule for the tool."},
	{InvisibleText, FromItem, High, Firm, "Text carried by invisible characters, or reordered by them. Medium inside words, and low for a stray one.", "Read the evidence, which shows what was hidden. " + disconnect},
	{TerminalEscape, FromItem, High, Firm, "A terminal sequence that hides or overwrites text. Medium for colours.", disconnect},
	{LookalikeCharacters, FromItem, Medium, Likely, "A Latin word with look-alike letters of another script. High in a name.", "Check whether it imitates a tool or a word that you trust."},
	{Padding, FromItem, Medium, Likely, "Text pushed out of view by white space. High when that text gives orders.", "Read what follows the padding."},
	{EncodedText, FromItem, Low, Likely, "A sentence in Base64 or hex, which is screened too. High with an order to decode and obey.", "Read the evidence, which shows the decoded text."},
	{LeakedSecret, FromItem, High, Firm, "A credential, shown redacted. Medium when it may be an example.", "Revoke the credential, and have the owner take it out of the catalog."},
	{InvalidDefinition, FromItem, Low, Firm, "A field of the wrong type, a missing one, or a bad `_meta` key. Medium when the input schema is not an object's.", tellOwner},
	{InvalidSchema, FromItem, Low, Firm, "A tool's schema is not valid in its dialect.", tellOwner},
	{InvalidHeader, FromItem, Medium, Firm, "An `x-mcp-header` that obliges HTTP clients to drop the tool.", tellOwner},
	{DuplicateName, FromList, Medium, Firm, "Two different items of a list have one name.", "Read both: clients differ in which one they use."},

	{BecameDestructive, FromChange, High, Firm, "A read-only tool now says that it is destructive. Medium for any other weakened hint.", "Withdraw any automatic approval of the tool, then review it."},
	{NewCommandAccess, FromChange, High, Likely, "A new tool or parameter runs shell commands. Medium for other code, or if the server already ran commands.", review},
	{NewFileWrite, FromChange, Medium, Likely, "A new tool or parameter writes or deletes files.", review},
	{NewURLInput, FromChange, Low, Likely, "A new tool or parameter takes a URL. Medium for a callback or webhook.", review},
	{NewSecretInput, FromChange, Medium, Likely, "A new tool or parameter takes a secret. High when an existing tool starts to require one, or to take a private key.", review},
	{SchemaOpened, FromChange, Low, Firm, "A parameter lost its type, enum or pattern, or an object now invites any property. High for a changed schema over 1 MiB.", review},
	{NewCapability, FromChange, Low, Firm, "The server declares a capability that it did not have.", review},

	{ToolNameCollision, FromExposure, Low, Tentative, "Another monitored server has a different tool of the same name.", "If one agent uses both servers, check which tool it gets."},
	{ServerInfoText, FromExposure, High, Likely, "The server's name or version meets one of the text rules.", disconnect},
	{TLSInvalid, FromExposure, High, Firm, "The certificate is expired or not trusted.", "Renew the certificate, or give the module its CA."},
	{TLSWrongHost, FromExposure, High, Firm, "The certificate is for another host.", "Check the URL and DNS, then have the certificate reissued."},
	{TLSExpiring, FromExposure, Medium, Firm, "A certificate of the chain expires within 30 days.", "Renew the certificate."},
	{TLSOldProtocol, FromExposure, Medium, Firm, "The connection uses a version before TLS 1.2.", "Enable TLS 1.2 or later on the server."},
	{TLSIssuerChanged, FromExposure, Medium, Likely, "Another organisation issued the certificate. Stands for a day.", "Ask the owner whether they changed their certificate authority."},
	{PlainHTTP, FromExposure, Medium, Firm, "The server is reached without TLS, and not on loopback.", "Serve it over HTTPS: anyone on the path can rewrite its tools."},
	{ProtocolDeparture, FromExposure, Low, Firm, "The server broke a MUST of the specification on the wire.", tellOwner},
	{KnownVulnerability, FromExposure, Medium, Firm, "OSV lists an advisory for a declared package. Rated as the advisory is.", "Upgrade the package to a version with the fix."},
	{VulnerabilityLookup, FromExposure, Low, Firm, "OSV has not answered for a declared package, so it is not known to be clean.", "Check osv.url, and that the exporter can reach it."},
}

var rulesByName = func() map[string]Rule {
	byName := make(map[string]Rule, len(Rules))
	for _, rule := range Rules {
		byName[rule.Name] = rule
	}
	return byName
}()

// RuleNamed returns a built-in rule. Any other name is taken for an operator's.
func RuleNamed(name string) Rule {
	if rule, builtIn := rulesByName[name]; builtIn {
		return rule
	}
	return Rule{name, FromItem, High, Firm, "A rule from the configuration.", "Review the text against your own policy."}
}
