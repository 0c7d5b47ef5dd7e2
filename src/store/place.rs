//! What was decided at one path.

use crate::content::PartKind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The last approval here, which a later change is compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected_at: Option<jiff::Timestamp>,
    /// What was rejected here stays unapproved here, also once another version is approved.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub rejected_digests: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Refusals::is_empty")]
    pub refusals: Refusals,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub digest: String,
    pub at: jiff::Timestamp,
}

/// The parts of a settings file that the user refused, and what was done about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Refusals {
    /// By what follows the `#` in their ids.
    pub parts: BTreeMap<String, PartKind>,
    /// The file is set aside because of one of them, and `run` hands the agent the rest.
    pub is_handed_over: bool,
    pub carried: Option<Carried>,
}

/// What we added to the user's local settings, such as the deny rules of a rejected file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    pub file: String,
    /// Each is the key of a list, such as `permissions.deny`, and a text in that list.
    pub entries: BTreeSet<(String, String)>,
}

impl Refusals {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
