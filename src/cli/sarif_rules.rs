//! What each SARIF rule means, and what to do about it.

use crate::model::Rule;

pub struct Explanation {
    pub meaning: &'static str,
    pub help: &'static str,
}

/// For the rules that are not those of findings.
#[rustfmt::skip]
pub fn of_check(id: &str) -> Explanation {
    let (meaning, help) = match id {
        "new-effect" => ("The change makes an agent run, reach, allow, set or load something new.", "Check that it is wanted on the machine of everyone who starts an agent in this repository."),
        "skill-new" => ("Nobody has reviewed this item.", "Read it with `skillvet show`, then approve or reject it."),
        "skill-added" => ("This item is not in the lock or the base commit.", "Read it whole. Against a lock, then run `skillvet lock`."),
        "skill-changed" => ("This item differs from the version that it was compared with.", "Read what changed, with the command in the message."),
        "skill-removed" => ("This item is in the lock or the base commit, and is gone.", "Check that it was meant to go. Against a lock, then run `skillvet lock`."),
        "skill-rejected" => ("This item was rejected, but an agent can still reach it.", "Run the command in the message, or remove the item."),
        "skill-unreadable" => ("This item could not be read, so it may hold anything.", "Mend the cause that the message names, or remove the item."),
        "unreadable-input" => ("A folder or settings file could not be read, so items may have been missed.", "Mend it, then check again."),
        "results-left-out" => ("There were more results than GitHub accepts, and the least grave were left out.", "Run the same check with `--format json` to get them all."),
        _ => ("This item does not pass the check.", "The message gives the cause and the command to run next."),
    };
    Explanation { meaning, help }
}

#[rustfmt::skip]
pub fn of_finding(rule: Rule) -> Explanation {
    let (meaning, help) = match rule {
        Rule::HiddenText => ("Characters that a model reads and a person cannot see.", "`skillvet show` reveals them. Remove them unless the writing needs them."),
        Rule::UnrenderedText => ("Text that a markdown viewer hides, but a model reads.", "Read the file's source, and not its preview."),
        Rule::RunsByItself => ("Something runs without being asked for.", "Read the command, and every script that it calls."),
        Rule::PreApprovedTools => ("The agent may use these tools without asking.", "Narrow the rule to the commands that are needed."),
        Rule::RiskyCommand => ("A command runs unseen code or reads credentials.", "Check what it fetches or reads, and where the result goes."),
        Rule::LinkEscape => ("A link or path leads out of the project.", "Keep the file in the repository, where it can be reviewed."),
        Rule::OpaqueFile => ("Content that cannot be read as text.", "Ask for its source, or remove it."),
        Rule::DisplacesUserSkill => ("The project overrides, evicts, hides or revives one of the user's skills.", "Rename the project's skill or drop the setting, unless that is wanted."),
        Rule::LookAlikeName => ("A name can be taken for another skill's.", "Give it a name of its own."),
        Rule::FrontmatterError => ("The frontmatter does not parse, so agents may read it differently.", "Mend the YAML."),
        Rule::ToolSchemaError => ("A tool declaration cannot work.", "Mend what the message names."),
        Rule::MisplacedKind => ("A `kind` stands where the agent will not notice it.", "Move it to where the message says."),
        Rule::BrokenLink => ("A link leads to nothing.", "Add the file, or remove the link."),
        Rule::RedirectsTraffic => ("The model's traffic, or a secret of the user's, goes where the repository says.", "Check who runs that address."),
        Rule::DropsGuards => ("All approvals, the sandbox or the user's hooks are switched off.", "Leave that choice to each user's own settings."),
        Rule::ExecutableHeader => ("Text after the opening `---` makes some agents run the header as code.", "Leave the three dashes alone on their line."),
        Rule::UnpinnedPackage => ("A package is fetched and run in whatever version is newest.", "Name an exact version."),
    };
    Explanation { meaning, help }
}
