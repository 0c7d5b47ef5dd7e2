//! The gate's rule: whether an item needs review. Nothing else decides that.
//!
//! It goes by where an item lies, and not by whether we think that an agent loads it, since our copy
//! of an agent's rules may be wrong.

use crate::model::Trust;

/// All that the rule looks at.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub trust: Trust,
    pub place: Place,
    pub owner: Owner,
    pub content: Content,
    /// It holds a part that the user refused, and nothing keeps an agent from that part.
    pub has_a_refused_part: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// Renamed by `disable` or `reject`, off by a switch that no repo can undo, or built into an agent.
    OutOfReach,
    /// A plugin that the repo only offers for installing, so rejecting it has nothing to switch off.
    OnlyPublished,
    OutsideAgentFolders,
    InAnAgentsFolder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    /// It lies in the project, the project enables it, or Chroxy got it from another author.
    Stranger,
    /// One of the user's own skills or plugins.
    User,
    /// The user's file in the project, which did not come with the clone, such as `CLAUDE.local.md`.
    UsersLocalFile,
    /// It lies in a folder that git ignores, such as `node_modules`.
    IgnoredDependency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Ordinary,
    /// It has a high finding, allows any command, or imports a tracked file that nobody reviews.
    Risky,
    /// A link to nothing, which no agent can load either.
    DeadLink,
    Unreadable,
}

/// Whether what passes without an approval is counted too, as in `check --all`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Counting {
    #[default]
    Usual,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Passes(Pass),
    Stops(Stop),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    OutOfReach,
    Approved,
    IgnoredDependency,
    UsersLocalFile,
    NoAgentReadsIt,
    UsersOwn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Rejected,
    RefusedPart,
    Unreadable,
    Changed,
    New,
}

pub fn rule(facts: Facts, counting: Counting) -> Ruling {
    let Facts { trust, place, content, .. } = facts;
    let is_a_declined_offer = place == Place::OnlyPublished && trust == Trust::Rejected;
    if place == Place::OutOfReach || is_a_declined_offer {
        return Ruling::Passes(Pass::OutOfReach);
    }
    if facts.has_a_refused_part {
        return Ruling::Stops(Stop::RefusedPart);
    }
    if trust == Trust::Approved {
        return Ruling::Passes(Pass::Approved);
    }
    if let Some(pass) = passes_without_approval(facts).filter(|_| counting == Counting::Usual) {
        return Ruling::Passes(pass);
    }
    Ruling::Stops(match (trust, content) {
        (Trust::Rejected, _) => Stop::Rejected,
        (_, Content::Unreadable | Content::DeadLink) => Stop::Unreadable,
        (Trust::Changed, _) => Stop::Changed,
        _ => Stop::New,
    })
}

fn passes_without_approval(Facts { trust, place, owner, content, .. }: Facts) -> Option<Pass> {
    let is_harmless = matches!(content, Content::Ordinary | Content::DeadLink);
    match (owner, trust) {
        (Owner::IgnoredDependency, _) => Some(Pass::IgnoredDependency),
        (Owner::UsersLocalFile, Trust::New | Trust::Changed) if is_harmless => {
            Some(Pass::UsersLocalFile)
        }
        (_, Trust::New) if place != Place::InAnAgentsFolder => Some(Pass::NoAgentReadsIt),
        (Owner::User, Trust::New) if content != Content::Unreadable => Some(Pass::UsersOwn),
        _ => None,
    }
}

impl Ruling {
    pub fn stops(self) -> bool {
        matches!(self, Self::Stops(_))
    }

    /// One sentence, the same in every front end.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Passes(Pass::OutOfReach) => {
                "It needs no review: it is switched off, or built into its agent."
            }
            Self::Passes(Pass::Approved) => {
                "It needs no review: you accepted exactly this content."
            }
            Self::Passes(Pass::IgnoredDependency) => {
                "It needs no review: it lies in a folder that git ignores, so it did not come with the clone."
            }
            Self::Passes(Pass::UsersLocalFile) => {
                "It needs no review: it is your own file, and did not come with the clone."
            }
            Self::Passes(Pass::NoAgentReadsIt) => {
                "It needs no review: it lies where no agent reads it."
            }
            Self::Passes(Pass::UsersOwn) => "It needs no review: you installed it yourself.",
            Self::Stops(Stop::Rejected) => {
                "It needs review: you rejected it, but an agent can still reach it."
            }
            Self::Stops(Stop::RefusedPart) => {
                "It needs review: you refused a part of it, and the whole file is back."
            }
            Self::Stops(Stop::Unreadable) => {
                "It needs review: it could not be read, so it may hold anything."
            }
            Self::Stops(Stop::Changed) => "It needs review: it differs from what was approved.",
            Self::Stops(Stop::New) => "It needs review: you have not approved it.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Content::*, Owner::*, Place::*, Ruling::*, *};
    use Trust::{Approved, Changed, New, Rejected};

    #[test]
    #[rustfmt::skip]
    fn each_case_has_its_reason() {
        const HERE: Place = InAnAgentsFolder;
        // The last column is what `--all` says instead, where that differs.
        for (trust, place, owner, content, usual, with_all) in [
            (New, HERE, Stranger, Ordinary, Stops(Stop::New), None),
            (Approved, HERE, Stranger, Risky, Passes(Pass::Approved), None),
            (Changed, HERE, Stranger, Ordinary, Stops(Stop::Changed), None),
            (Rejected, HERE, Stranger, Unreadable, Stops(Stop::Rejected), None),
            (New, HERE, Stranger, DeadLink, Stops(Stop::Unreadable), None),
            (Rejected, OutOfReach, Stranger, Unreadable, Passes(Pass::OutOfReach), None),
            (Rejected, OnlyPublished, Stranger, Ordinary, Passes(Pass::OutOfReach), None),
            (New, OnlyPublished, Stranger, Risky, Passes(Pass::NoAgentReadsIt), Some(Stop::New)),
            (New, OutsideAgentFolders, Stranger, Unreadable, Passes(Pass::NoAgentReadsIt), Some(Stop::Unreadable)),
            (Changed, OutsideAgentFolders, Stranger, Ordinary, Stops(Stop::Changed), None),
            (Rejected, OutsideAgentFolders, Stranger, Ordinary, Stops(Stop::Rejected), None),
            (New, HERE, User, Risky, Passes(Pass::UsersOwn), Some(Stop::New)),
            (New, HERE, User, DeadLink, Passes(Pass::UsersOwn), Some(Stop::Unreadable)),
            (New, HERE, User, Unreadable, Stops(Stop::Unreadable), None),
            (Changed, HERE, User, Ordinary, Stops(Stop::Changed), None),
            (Changed, HERE, UsersLocalFile, Ordinary, Passes(Pass::UsersLocalFile), Some(Stop::Changed)),
            (New, HERE, UsersLocalFile, Risky, Stops(Stop::New), None),
            (New, HERE, UsersLocalFile, Unreadable, Stops(Stop::Unreadable), None),
            (Rejected, HERE, UsersLocalFile, Ordinary, Stops(Stop::Rejected), None),
            (Rejected, HERE, IgnoredDependency, Risky, Passes(Pass::IgnoredDependency), Some(Stop::Rejected)),
        ] {
            let facts = Facts { trust, place, owner, content, has_a_refused_part: false };
            assert_eq!(rule(facts, Counting::Usual), usual, "{facts:?}");
            assert_eq!(rule(facts, Counting::All), with_all.map_or(usual, Stops), "{facts:?}");
        }
    }
}
