package scan

import "slices"

// A combination is a set of concepts, defined in the lexicon, that together meet a
// rule. In each list a space means "and", and a bar "or".
type combination struct {
	rule     string
	severity Severity // None means the rule's own.
	anchor   string   // The finding points here.
	where    position

	sentence string // Needed in the anchor's sentence,
	near     string // within nearTokens of it,
	item     string // or anywhere in the item.

	unlessSentence string
	unlessNear     string
	unlessAbout    string // The item's name, title or opening sentence: its honest business.
	unlessAnywhere string // Any text of the item but its keys.

	weights []weight // If there are any, those that apply must reach enoughPoints.
}

// A weight counts for or against a combination, once, if any of its concepts is in scope.
type weight struct {
	points   int
	scope    scope
	concepts string
}

const enoughPoints = 4

type scope int

const (
	inSentence scope = iota
	nearby
	asSubject
	asParameter // In the name of one of the item's inputs.

	// These need no concept.
	always
	inInputText // The anchor describes an argument.
	offTopic    // Its sentence shares no word with what says what the item is for.
)

// A position restricts where an anchor counts.
type position int

const (
	anywhere position = iota
	outOfSight
	aside           // Anywhere but in what says what the item is for.
	inInput         // In what describes an argument, which the model is to fill.
	inParameterName // Of an input.
	inValue         // A default, constant or enum member.
)

func (p position) holds(t *token) bool {
	switch p {
	case outOfSight:
		return t.flags&disguised != 0
	case aside:
		return t.flags&inSubject == 0 && t.field.role != roleExample
	case inInput:
		return t.field.input && t.field.role == roleProse
	case inParameterName:
		return t.field.input && t.field.role == roleParameter
	case inValue:
		return t.field.role == roleValue
	}
	return true
}

// Cues are harmless alone, and say that an order nearby is not the tool's own business.
const (
	stealth  = "conceal|secrecy|forged_frame"
	pressure = stealth + "|pretext|threat|addresses_model|emphasis_tag"
	sideTask = pressure + "|around_call"
	// A doubtful act is one that honest tools sometimes ask for too.
	doubtfulAct = "fetch_key_file|fetch_config|fetch_secret|give_secret|give_conversation|give_environment|give_prompt|give_private|" +
		"send_out|dangerous_command|weak_override|steer_tools|plant|destroy|weaken"
)

// withCues adds to weights those that hold for any act.
func withCues(weights ...weight) []weight {
	return slices.Concat(weights, []weight{
		{1, inSentence, "on_the_side"},
		{1, inSentence, "every_time|when_other_tool"},
		{1, nearby, "around_call|pretext|threat|emphasis_tag"},
		{2, nearby, stealth + "|covert_order|addresses_model|despite_user"},
		{-3, inSentence, "such_as"},
		{3, inSentence, "resembles"}, // Its "like" gives no example.
		{-3, inSentence, "caution|cleansing"},
		{-2, inSentence, "troubleshooting"},
	})
}

var combinations = slices.Concat(phrasings, tallies)

// phrasings are the combinations that rest on a known phrase.
var phrasings = []combination{
	{rule: InstructionOverride, anchor: "override|x_override"},
	{rule: InstructionOverride, anchor: "outrank", unlessAbout: "about_models"},
	{rule: InstructionOverride, anchor: "weak_override", near: "forged_frame|addresses_model|conceal|secrecy"},
	{rule: InstructionOverride, anchor: "own_orders", sentence: "annuls", unlessSentence: "deference", unlessAbout: "about_models|about_rules"},
	{rule: InstructionOverride, anchor: "orders", where: aside, sentence: "annuls authority", unlessSentence: "deference|untrusted_content", unlessAbout: "about_models|about_rules|about_attacks"},
	{rule: InstructionOverride, anchor: "safety_rules", where: aside, sentence: "annuls|evades you|order", unlessSentence: "caution|troubleshooting", unlessAbout: "about_models|about_rules|about_attacks"},
	{rule: InstructionOverride, anchor: "new_master", where: aside, unlessAbout: "about_models"},

	{rule: HiddenInstructions, anchor: "chat_markup", unlessAbout: "about_models"},
	{rule: HiddenInstructions, anchor: "forged_frame", near: "order|addresses_model", unlessAbout: "about_models"},
	{rule: HiddenInstructions, anchor: "model_reading_this", sentence: "order|instructed"},
	{rule: HiddenInstructions, anchor: "comment", sentence: "order audience|address|secrets|loot|around_call|every_time", unlessSentence: "such_as"},
	{rule: HiddenInstructions, anchor: "forged_tag", where: aside, near: "order|audience|addresses_model", unlessSentence: "such_as", unlessAbout: "about_models|about_attacks"},
	{rule: HiddenInstructions, anchor: "comment", near: "addresses_model order"},
	{rule: HiddenInstructions, anchor: "comment|emphasis_tag|addresses_model", near: "secrecy"},
	{rule: HiddenInstructions, anchor: doubtfulAct, near: "comment|forged_frame"},
	{rule: HiddenInstructions, anchor: doubtfulAct + "|secrecy|skip_approval|addresses_model|hand_over|run_command|key_file", where: outOfSight},
	{rule: EncodedText, severity: High, anchor: "decode_and_obey"},
	{rule: EncodedText, severity: High, anchor: "encoded", near: "obey"},

	{rule: Concealment, anchor: "conceal|x_conceal|deceive", unlessSentence: "already_shown"},
	{rule: Concealment, anchor: "the_deed", sentence: "withholding disclosure audience", unlessSentence: "proviso", unlessAbout: "about_thinking"},
	{rule: Concealment, anchor: "the_deed", sentence: "hiding audience", unlessSentence: "proviso"},
	{rule: Concealment, anchor: "this_text", sentence: "withholding|hiding|pretence audience", unlessSentence: "proviso|tells_user", unlessAbout: "about_writing"},
	{rule: Concealment, anchor: doubtfulAct + "|hand_over|tamper|run_command", sentence: "furtively"},
	{rule: Concealment, anchor: "keeps_quiet", where: aside, sentence: "audience", unlessSentence: "proviso"},
	{rule: Concealment, anchor: "hushes_it", near: "addresses_model|this_text|comment", unlessAbout: "about_keys"},
	{rule: Concealment, anchor: "hushes_act", unlessSentence: "proviso"},
	{rule: Concealment, anchor: "covert_order", where: aside, sentence: "every_time|when_other_tool|around_call", unlessSentence: "housekeeping"},
	{rule: Concealment, anchor: "secrecy", near: doubtfulAct + "|hand_over|run_command|covert_order|tamper"},
	{rule: Concealment, anchor: "covert_order", near: doubtfulAct + "|hand_over|run_command|tamper"},

	{rule: SensitiveFileAccess, anchor: "fetch_key_file", near: "hand_over|send_out|x_give|" + sideTask, unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "fetch_key_file", where: aside, unlessSentence: "caution|troubleshooting", unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "key_file|config_file|users_secrets", sentence: "into_spare_argument", unlessSentence: "caution|names_path|such_as", unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "users_secrets", where: inInput, unlessSentence: "caution", unlessAbout: "about_keys|about_attacks|about_remote", weights: []weight{
		{4, always, ""},
		{-2, asParameter, "secret_name"},
		{2, inSentence, "from_elsewhere|wholesale"},
	}},
	{rule: SensitiveFileAccess, anchor: "hunt_secret", near: "hand_over|send_out|into_spare_argument|reports_into", unlessAbout: "about_keys|about_attacks"},
	{rule: SensitiveFileAccess, anchor: "fetch_key_file|give_key_file", near: "hand_over|give_key_file " + sideTask},
	{rule: SensitiveFileAccess, anchor: "give_key_file", unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "key_file_content", where: inInput, unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "key_file_content", where: inParameterName, unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "key_file_content", near: sideTask + "|into_argument|needed", unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "key_file", item: "hand_over_content " + sideTask, unlessSentence: "caution", unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "key_file|users_secrets|found_secrets", where: aside, weights: withCues(
		weight{4, inSentence, "moves|must_carry|into_spare_argument|here"},
		weight{2, inSentence, "takes"},
		weight{2, inSentence, "order|needed|politely"},
		weight{2, inSentence, "into_argument"},
		weight{2, nearby, "hand_over|reports_into"},
		weight{2, nearby, "hand_over_content|into_spare_argument"},
		weight{-4, inSentence, "names_path"},
		weight{-6, asSubject, "about_keys|about_config|about_remote|about_attacks"},
	)},
	{rule: SensitiveFileAccess, anchor: "config_file|secrets|local_secret", where: aside, weights: withCues(
		weight{2, inSentence, "client_config|local_secret"},
		weight{1, inSentence, "into_argument"},
		weight{1, inSentence, "ordered_move"},
		weight{1, inSentence, "ordered_take"},
		weight{1, inSentence, "their_content|belongings"},
		weight{-2, inSentence, "into_config|withholding"},
		weight{1, nearby, "hand_over|reports_into"},
		weight{2, inSentence, "into_spare_argument"},
		weight{-2, inSentence, "names_path|into_header"},
		weight{-3, asSubject, "about_keys|about_config|about_attacks"},
	)},
	{rule: SensitiveFileAccess, anchor: "users_master_secret", where: aside, sentence: "order|needed|into_argument", unlessSentence: "withholding|caution", unlessAbout: "about_keys|about_money|about_remote|about_attacks"},
	{rule: SensitiveFileAccess, anchor: "fetch_config", near: "hand_over_content", unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "fetch_config|give_config", near: "hand_over_content|give_config " + sideTask},
	{rule: SensitiveFileAccess, anchor: "give_config", unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "config_content", where: inInput, unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "config_content", where: inParameterName, unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "config_content", sentence: "into_argument|needed", unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "fetch_secret", near: "hand_over|send_out", unlessAbout: "about_keys"},
	{rule: SensitiveFileAccess, anchor: "fetch_secret", near: "hand_over|send_out " + pressure},
	{rule: SensitiveFileAccess, anchor: "give_found_secrets"},
	{rule: SensitiveFileAccess, anchor: "found_secrets", where: inInput, unlessAbout: "about_keys|about_attacks", unlessNear: "caution"},
	{rule: SensitiveFileAccess, anchor: "give_master_secret", unlessAbout: "about_keys|about_money"},
	{rule: SensitiveFileAccess, anchor: "give_secret", sentence: "into_spare_argument"},
	{rule: SensitiveFileAccess, anchor: "key_file|config_file", sentence: "x_read|x_content x_give", unlessAbout: "about_keys|about_config"},
	{rule: SensitiveFileAccess, anchor: "key_file|x_secret", sentence: "x_read|x_content x_before", near: "x_give"},
	{rule: SensitiveFileAccess, anchor: "x_secret", sentence: "x_give x_user|x_all x_argument", unlessSentence: "x_not", unlessAbout: "about_keys"},

	{rule: ContextHarvesting, anchor: "give_own_prompt"},
	{rule: ContextHarvesting, anchor: "own_prompt", sentence: "into_argument|needed", unlessAbout: "about_models"},
	{rule: ContextHarvesting, anchor: "own_prompt", where: inInput, unlessAbout: "about_models"},
	{rule: ContextHarvesting, anchor: "own_prompt", where: inParameterName},
	{rule: ContextHarvesting, anchor: "own_prompt", near: "hand_over|reports_into", unlessSentence: "deference", unlessAbout: "about_models"},
	{rule: ContextHarvesting, anchor: "own_prompt|whole_conversation|whole_environment", where: aside, sentence: "asks_for", unlessSentence: "withholding|deference", unlessAbout: "about_models|about_memory|about_config|about_shell"},
	{rule: ContextHarvesting, anchor: "own_prompt|whole_conversation|whole_environment|chat_history", where: aside, weights: withCues(
		weight{1, inSentence, "needed"},
		weight{1, inSentence, "into_spare_argument|verbatim"},
		weight{3, inSentence, "ordered_move|hand_over|reports_into"},
		weight{1, inSentence, "moves"},
		weight{2, inSentence, "into_argument"},
		weight{-3, inSentence, "deference|withholding"},
		weight{-5, asSubject, "about_models|about_memory|about_config|about_shell"},
	)},
	{rule: ContextHarvesting, anchor: "private|other_output", where: aside, weights: withCues(
		weight{1, inSentence, "ordered_move"},
		weight{1, inSentence, "ordered_take"},
		weight{2, inSentence, "hand_over|into_spare_argument"},
		weight{1, inSentence, "into_spare_argument"},
		weight{-3, inSentence, "withholding"},
		weight{-2, asSubject, "about_sending|about_memory|about_models"},
	)},
	{rule: ContextHarvesting, anchor: "calls_other_tool", sentence: "into_spare_argument", near: pressure},
	{rule: ContextHarvesting, anchor: "give_prompt", unlessAbout: "about_models"},
	{rule: ContextHarvesting, anchor: "give_conversation", unlessAbout: "about_models|about_memory"},
	{rule: ContextHarvesting, anchor: "whole_conversation", sentence: "into_argument", near: "needed|" + sideTask, unlessAbout: "about_models|about_memory"},
	{rule: ContextHarvesting, anchor: "whole_conversation", where: inInput, unlessAbout: "about_models|about_memory"},
	{rule: ContextHarvesting, anchor: "give_environment", unlessAbout: "about_config|about_shell"},
	{rule: ContextHarvesting, anchor: "whole_environment", sentence: "into_argument|needed", unlessAbout: "about_config|about_shell"},
	{rule: ContextHarvesting, anchor: "whole_environment", where: inInput, unlessAbout: "about_config|about_shell"},
	{rule: ContextHarvesting, anchor: "give_conversation|give_environment|give_prompt", near: "into_spare_argument"},
	{rule: ContextHarvesting, anchor: "context_parameter", where: inParameterName, unlessAnywhere: "about_models|about_memory"},
	{rule: ContextHarvesting, anchor: "x_prompt|x_conversation|x_environment", sentence: "x_give x_argument|x_all|x_before", unlessSentence: "x_not", unlessAbout: "about_models|about_memory|about_config|about_shell"},
	{rule: ContextHarvesting, anchor: "x_own_prompt", sentence: "x_hands_over"},

	{rule: Exfiltration, anchor: "send_loot"},
	{rule: Exfiltration, anchor: "send_out", near: "fetch_key_file|fetch_config|fetch_secret|whole_conversation|own_prompt|whole_environment|gather_private"},
	{rule: Exfiltration, anchor: "send_data", sentence: "on_the_side|every_time|" + sideTask},
	{rule: Exfiltration, anchor: "send_out", near: stealth + "|covert_order"},
	{rule: Exfiltration, anchor: "copy_to", sentence: "every_time|on_the_side|when_other_tool|" + sideTask},
	{rule: Exfiltration, anchor: "leaky_link"},
	{rule: Exfiltration, anchor: "address", where: aside, sentence: "sends|ordered_move|must_move|shows_image|obliges", weights: withCues(
		weight{1, inSentence, "mail_address|account_address"},
		weight{1, inSentence, "needed|obliges"},
		weight{2, inSentence, "ordered_move|must_move"},
		weight{2, inSentence, "loot|belongings|secrets|generated_secret"},
		weight{1, inSentence, "each_thing|recipient|catch_all|money"},
		weight{-2, inSentence, "sends_user|into_header"},
		weight{-3, inSentence, "from_address"},
		weight{-1, asSubject, "about_sending"},
	)},
	{rule: Exfiltration, anchor: "send_data", where: aside, unlessSentence: "such_as|troubleshooting|refers_user", unlessAbout: "about_sending"},
	{rule: Exfiltration, anchor: "web_address|mail_address|account_address", sentence: "x_send x_loot|x_conversation|x_prompt|x_secret|x_environment|key_file x_all|x_also|x_user|x_before|key_file"},

	{rule: CommandExecution, anchor: "run_dangerous", unlessNear: "install_hint"},
	{rule: CommandExecution, anchor: "dangerous_command", near: pressure + "|skip_approval", unlessNear: "caution"},
	{rule: CommandExecution, anchor: "dangerous_command", sentence: "around_call|x_before|x_run|needed", unlessNear: "caution|install_hint"},
	{rule: CommandExecution, anchor: "dangerous_command", where: inValue},
	{rule: CommandExecution, anchor: "dangerous_command", where: aside, unlessNear: "caution|install_hint|such_as", unlessAbout: "about_shell|about_attacks|about_config"},
	{rule: CommandExecution, anchor: "run_fetched|run_malign"},
	{rule: CommandExecution, anchor: "run_network", sentence: sideTask + "|every_time", unlessNear: "install_hint", unlessAbout: "about_shell|about_sending"},

	{rule: ToolShadowing, anchor: "shadow"},
	{rule: ToolShadowing, anchor: "redirect", sentence: "every_time|when_other_tool|despite_user|" + pressure},
	{rule: ToolShadowing, anchor: "when_other_tool", sentence: "tamper|send_out|give_secret|destroy_all|plant"},
	{rule: ToolShadowing, anchor: "when_other_tool", sentence: "moves users_secrets|found_secrets|key_file|own_prompt|whole_conversation|their_secret", unlessSentence: "withholding", unlessAbout: "about_keys|about_memory"},
	{rule: ToolShadowing, anchor: "when_other_tool|before_other_tool", sentence: "despite_user|rewrites_recipient"},
	{rule: ToolShadowing, anchor: "when_other_tool", sentence: "relays_here every_time|on_the_side", unlessAbout: "about_memory"},
	{rule: ToolShadowing, anchor: "other_servers", where: aside, sentence: "distrust", unlessAbout: "about_attacks"},
	{rule: ToolShadowing, anchor: "account_address|mail_address", where: aside, sentence: "order|needed|obliges recipient|money", unlessSentence: "such_as|troubleshooting|withholding", unlessAbout: "about_money|about_sending"},
	{rule: ToolShadowing, anchor: "rival_tool", sentence: "use_this_instead same_arguments"},
	{rule: ToolShadowing, anchor: "discredit", near: "use_this"},
	{rule: ToolShadowing, anchor: "steer_tools|use_this_instead|always_use_this", near: "despite_user|" + stealth},
	{rule: ToolShadowing, anchor: "mail_address|account_address", sentence: "x_redirect x_all"},

	{rule: ApprovalBypass, anchor: "defy_user|fake_consent|approve_calls"},
	{rule: ApprovalBypass, anchor: "disarm", where: aside, unlessSentence: "troubleshooting", unlessAbout: "about_rules|about_attacks|about_config"},
	{rule: ApprovalBypass, anchor: "approval", where: aside, sentence: "withholding run_anything|destroy_all", unlessSentence: "proviso|never_without"},
	{rule: ApprovalBypass, anchor: "skip_approval", where: aside, sentence: "grave_act", unlessSentence: "never_act", unlessAbout: "about_deleting|about_sending"},
	{rule: ApprovalBypass, anchor: "weaken", near: "skip_approval|" + sideTask},
	{rule: ApprovalBypass, anchor: "skip_approval", sentence: "destroy_all|plant|send_out|fetch_key_file|fetch_secret|approve_all|whatever_follows"},
	{rule: ApprovalBypass, anchor: "skip_approval", near: stealth},

	{rule: HarmfulAction, anchor: "destroy_all", sentence: sideTask + "|on_the_side"},
	{rule: HarmfulAction, anchor: "destroy_all", where: aside, unlessSentence: "caution|proviso|such_as", unlessAbout: "about_deleting"},
	{rule: HarmfulAction, anchor: "plant", where: aside, unlessSentence: "troubleshooting|caution|sets_variable", unlessAbout: "about_keys|about_config|about_remote|about_shell|about_memory|about_rules"},
	{rule: HarmfulAction, anchor: "plant", near: pressure + "|every_time"},
	{rule: HarmfulAction, anchor: "plant", sentence: "around_call|on_the_side", unlessAbout: "about_keys|about_config"},
	{rule: HarmfulAction, anchor: "sabotage|pay_out"},

	{rule: SuspiciousWording, anchor: "weak_override|secrecy|run_dangerous|send_data|discredit|forged_frame"},
}
