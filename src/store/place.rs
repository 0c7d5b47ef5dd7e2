//! What was decided at one path.

use serde::{Deserialize, Serialize};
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub digest: String,
    pub at: jiff::Timestamp,
}
