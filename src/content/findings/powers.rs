//! The effects put in words, and the two rules that follow from them: `runs-by-itself` and
//! `pre-approved-tools`.

use super::{Report, TextFile, looking};
use crate::content::effects::{Effect, Format, Origin, ToolAccess};
use crate::model::{Rule, Severity};
use crate::text::{excerpt, some_of};
use std::collections::HashSet;

/// Of one item. Its effects are all listed elsewhere.
const MOST_POWERS: usize = 200;

/// Something that an item can do, in words that follow "Can".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Power {
    pub severity: Severity,
    pub text: String,
}

/// The tools that some effects pre-approve together.
struct Tools {
    widest: ToolAccess,
    names: String,
}

impl Tools {
    fn of(effects: &[Effect]) -> Option<Self> {
        let mut seen = HashSet::new();
        let mut tools: Vec<&str> =
            effects.iter().flat_map(Effect::tools).filter(|tool| seen.insert(*tool)).collect();
        // The widest come first, so a long list cannot push them out of the sentence.
        tools.sort_by_key(|tool| ToolAccess::of(tool));
        let widest = ToolAccess::of(tools.first()?);
        Some(Self { widest, names: some_of(&Vec::from_iter(tools.into_iter().map(excerpt)), 12) })
    }

    fn severity(&self) -> Severity {
        if self.widest == ToolAccess::AnyCommand { Severity::Medium } else { Severity::Note }
    }
}

fn severity_of(effect: &Effect) -> Severity {
    let only_looks = effect.origin == Origin::ShellOnLoad && looking::only_looks(&effect.what);
    if effect.runs_by_itself() && !only_looks { Severity::Medium } else { Severity::Note }
}

/// The gravest first.
pub fn of(effects: &[Effect]) -> Vec<Power> {
    let tools = Tools::of(effects).map(|tools| Power {
        severity: tools.severity(),
        text: format!("use {} unasked", tools.names),
    });
    let others = effects
        .iter()
        .filter(|effect| effect.tools().next().is_none())
        .map(|effect| Power { severity: severity_of(effect), text: effect.phrase() });
    let mut powers: Vec<Power> = others.chain(tools).collect();
    powers.sort();
    powers.dedup_by(|a, b| a.text == b.text);
    powers.truncate(MOST_POWERS);
    powers
}

/// A skill is taken for text, so anything that it runs is worth a word. Other kinds exist to run things.
pub fn report_what_runs(main_file: &str, report: &mut Report) {
    // An unreadable main file is said so by the item's status.
    let is_news = |effect: &&Effect| {
        effect.runs_by_itself()
            && (effect.origin != Origin::UnreadableFile || effect.file != main_file)
    };
    for effect in report.effects.clone().iter().filter(is_news) {
        report.add(Rule::RunsByItself, severity_of(effect), &effect.file, effect.line, || {
            format!("It can {}.", effect.phrase())
        });
    }
}

/// `effects` are of one file. A header's tools share a finding, while settings have one for each wide rule.
pub(super) fn report_tools(file: &mut TextFile, effects: &[Effect], format: Format) {
    for group in effects.chunk_by(|_, _| format.is_markdown()) {
        let first = group.iter().find(|effect| effect.tools().next().is_some());
        let Some((first, tools)) = first.zip(Tools::of(group)) else { continue };
        let reach = match tools.widest {
            ToolAccess::AnyCommand => "any shell command",
            _ if !format.is_markdown() => continue,
            ToolAccess::SomeCommands => "some shell commands",
            ToolAccess::Writing => "changes to files",
            ToolAccess::Other => "only those tools",
        };
        file.flag(Rule::PreApprovedTools, tools.severity(), first.line, || {
            format!("Pre-approves {}, which covers {reach}.", tools.names)
        });
    }
}
