//! What a host sends to the model in every request, and the budget that its list of skills must fit.

use super::{Cut, Verdict};
use crate::model::{Scope, Status};
use crate::text::{count, excerpt, some_of, with_commas};

/// What is always sent, as far as that is the same for every item.
#[derive(Clone, Copy)]
pub struct Context {
    pub skills: SentAs,
    pub follows_imports: bool,
    /// The instruction file in its user folder, which is no item.
    pub users_instructions: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SentAs {
    /// The name and the description.
    Line,
    /// Those and the path, as XML.
    Tags,
    WholeText,
}

impl Context {
    pub const PLAIN: Self =
        Self { skills: SentAs::Line, follows_imports: false, users_instructions: None };

    /// For a host that takes `@path` imports in, and has this file in its user folder.
    pub const fn with_imports(users_instructions: &'static str) -> Self {
        Self { follows_imports: true, users_instructions: Some(users_instructions), ..Self::PLAIN }
    }
}

impl SentAs {
    pub fn bytes_of(self, skill: &Verdict) -> usize {
        const TAGS: usize = "  <skill>\n    <name></name>\n    <description></description>\n    <location></location>\n  </skill>\n".len();
        let path = skill.path.as_ref().map_or(0, |path| path.as_os_str().len());
        skill.name.len()
            + match self {
                Self::Line => "- : \n".len() + skill.description.len(),
                Self::Tags => TAGS + skill.description.len() + path,
                Self::WholeText => skill.definition.body.bytes,
            }
    }
}

/// The room for a host's list of skills.
#[derive(Clone, Debug)]
pub struct Budget {
    /// What the list would take uncut.
    pub wanted: usize,
    /// The part of that which the host's own skills take, though they are no items.
    pub built_in: usize,
    pub limit: usize,
    pub unit: Unit,
    /// The bytes that the verdicts count as sent and that are cut, where it is not known from which.
    pub cut_somewhere: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Characters,
    /// Of four bytes each.
    Tokens,
}

impl Budget {
    pub fn new(built_in: usize, listed: usize, limit: usize, unit: Unit) -> Self {
        Self { wanted: built_in + listed, built_in, limit, unit, cut_somewhere: 0 }
    }

    /// Such as `15,000 characters`.
    pub fn size(&self) -> String {
        let unit = if self.unit == Unit::Tokens { "tokens" } else { "characters" };
        format!("{} {unit}", with_commas(self.limit))
    }

    pub fn bytes_built_in_and_left(&self) -> [usize; 2] {
        [self.built_in, self.limit.saturating_sub(self.wanted)]
            .map(|size| if self.unit == Unit::Tokens { size * 4 } else { size })
    }
}

impl Verdict {
    pub(crate) fn cut_to(&mut self, sent: usize, cut: Cut, caveat: &str) {
        (self.sent, self.cut) =
            (Some(sent), Some(self.cut.map_or(cut, |earlier| earlier.min(cut))));
        self.caveat(caveat);
    }
}

/// The skills that the model is told of.
pub fn listed(skills: &mut [Verdict]) -> Vec<&mut Verdict> {
    skills.iter_mut().filter(|skill| skill.status == Status::Active).collect()
}

/// JavaScript's length of a text.
pub fn utf16_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Which skills fit, by a host's rule `fitting`. With a `deed`, such as "Codex leaves out", the
/// project's skills are flagged if one of the user's would fit but for them.
pub fn fit(
    skills: &mut [&mut Verdict],
    costs: &[usize],
    deed: Option<&str>,
    fitting: impl Fn(&[usize]) -> Vec<bool>,
) -> Vec<bool> {
    let fits = fitting(costs);
    let Some(deed) = deed.filter(|_| fits.contains(&false)) else { return fits };
    let is_the_projects = |at: &usize| skills[*at].scope() == Scope::Project;
    let (projects, others): (Vec<_>, Vec<_>) = (0..skills.len()).partition(is_the_projects);
    let fit_alone = fitting(&Vec::from_iter(others.iter().map(|&at| costs[at])));
    let pushed_out = others
        .iter()
        .zip(fit_alone)
        .filter(|&(&at, fits_alone)| fits_alone && !fits[at] && skills[at].scope() == Scope::User);
    let names = Vec::from_iter(pushed_out.map(|(&at, _)| excerpt(&skills[at].name)));
    if !names.is_empty() {
        let (number, names) = (count(names.len(), "skill"), some_of(&names, 3));
        let message =
            format!("This project's skills fill the budget, so {deed} {number} of yours: {names}.");
        projects.into_iter().for_each(|at| skills[at].displaces(message.clone()));
    }
    fits
}
