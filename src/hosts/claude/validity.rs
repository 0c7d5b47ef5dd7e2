//! The values for which Claude Code skips a whole settings file.
//!
//! Only what it was seen to refuse is listed, so a file in doubt counts as loaded.

use crate::text::is_among;
use serde_json::Value;

type Accepts = fn(&Value) -> bool;

#[rustfmt::skip]
const KEYS: &[(&str, Accepts)] = &[
    ("$schema model language outputStyle agent plansDirectory autoMemoryDirectory", Value::is_string),
    ("apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper", Value::is_string),
    ("autoUpdatesChannel permissions.disableBypassPermissionsMode", Value::is_string),
    ("disableAllHooks includeCoAuthoredBy includeGitInstructions respectGitignore", Value::is_boolean),
    ("alwaysThinkingEnabled spinnerTipsEnabled autoMemoryEnabled sandbox.enabled", Value::is_boolean),
    ("enableAllProjectMcpServers skipWebFetchPreflight skipDangerousModePermissionPrompt", |flag| flag.is_boolean() || flag.is_null()),
    ("env permissions sandbox sandbox.network spinnerVerbs", Value::is_object),
    ("permissions.allow permissions.deny permissions.ask", Value::is_array),
    ("permissions.additionalDirectories companyAnnouncements claudeMdExcludes availableModels", are_strings),
    ("allowedHttpHookUrls httpHookAllowedEnvVars sandbox.excludedCommands", are_strings),
    ("enabledMcpjsonServers disabledMcpjsonServers", |names| names.is_string() || are_strings(names)),
    ("cleanupPeriodDays", |days| days.as_f64().is_some_and(|days| days > 0.0)),
    ("attribution", |value| value.is_boolean() || value.is_object()),
    ("statusLine fileSuggestion", |line| line["type"].is_string() && line["command"].is_string()),
    ("permissions.defaultMode", |mode| is_one_of(mode, "default manual acceptEdits plan dontAsk auto bypassPermissions")),
    ("skillOverrides", |table| has_only(table, |state| is_one_of(state, "on off name-only user-invocable-only"))),
    ("enabledPlugins", |table| has_only(table, |state| state.is_boolean() || state.is_array())),
    // A faulty hook of any other event is dropped alone.
    ("hooks.PreToolUse hooks.PermissionRequest", |groups| groups.is_null() || is_a_list_of(groups, is_a_group)),
];

/// The first key whose value Claude Code refuses.
pub fn refused_key(settings: &Value) -> Option<&'static str> {
    KEYS.iter().find_map(|(keys, accepts)| {
        let value_of = |key: &str| key.split('.').try_fold(settings, |table, name| table.get(name));
        keys.split(' ').find(|key| value_of(key).is_some_and(|value| !accepts(value)))
    })
}

fn is_one_of(value: &Value, words: &str) -> bool {
    value.as_str().is_some_and(|word| is_among(word, words))
}

fn is_a_list_of(list: &Value, accepts: Accepts) -> bool {
    list.as_array().is_some_and(|items| items.iter().all(accepts))
}

fn are_strings(list: &Value) -> bool {
    is_a_list_of(list, Value::is_string)
}

fn has_only(table: &Value, accepts: Accepts) -> bool {
    table.as_object().is_some_and(|table| table.values().all(accepts))
}

fn is_a_group(group: &Value) -> bool {
    group.get("matcher").is_none_or(Value::is_string) && is_a_list_of(&group["hooks"], is_a_hook)
}

fn is_a_hook(hook: &Value) -> bool {
    let has_its_command = hook["type"] != "command" || hook["command"].is_string();
    hook["type"].is_string() && has_its_command && hook.get("timeout").is_none_or(Value::is_number)
}
