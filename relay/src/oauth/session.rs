//! What a sign-in leaves in the connection's record.

use serde::{Deserialize, Serialize};

use crate::store::record::{self, Recorded, State};

const EARLY_MS: u64 = 60_000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Session {
    pub status: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obtained_at: Option<u64>,
    /// In seconds. The times are in milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_in: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim_verified_at: Option<u64>,
}

impl Recorded for Session {}

impl Session {
    /// A minute before the end, or half way for a token that is too short-lived for that.
    pub fn is_due(&self) -> bool {
        self.ends_within(EARLY_MS.min(self.lifetime() / 2))
    }

    /// A token that came with no lifetime may have no end.
    pub fn has_ended(&self) -> bool {
        self.expires_in.is_some() && self.ends_within(0)
    }

    fn ends_within(&self, ms: u64) -> bool {
        self.obtained_at.unwrap_or(0).saturating_add(self.lifetime()) <= record::now() + ms
    }

    fn lifetime(&self) -> u64 {
        self.expires_in.unwrap_or(3600).saturating_mul(1000)
    }
}
