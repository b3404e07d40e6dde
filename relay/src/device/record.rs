//! What pairing leaves in the connection's record.

use serde::{Deserialize, Serialize};
use snug_schemas::linked::PAIRING_MS;

use super::Class;
use crate::store::record::{self, Recorded, State};

const LAST_STEP_MS: u64 = 30_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    /// `error` means that the device was last seen not to honour the pairing. Requests are still
    /// tried, under the same pin, and one that works clears it.
    pub status: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lan_pin: Option<LanPin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lan_verified_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_verified_at: Option<u64>,
    /// Names the helper's folder. A folder that no record names is erased, so whatever erases a
    /// connection's secrets ends its link too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_begun_at: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct LanPin {
    /// The SHA-256 of the certificate's DER, in lower-case hex.
    pub fingerprint: String,
}

impl Recorded for Record {}

impl Record {
    pub fn pin(&self) -> Option<&str> {
        self.lan_pin.as_ref().map(|pin| pin.fingerprint.as_str())
    }

    /// The id becomes part of a path, and a record may have come in a file. A link that nobody
    /// verified in time has ended, even if the phone scanned its code.
    pub fn link(&self) -> Option<&str> {
        let is_recent = |begun: u64| record::now().saturating_sub(begun) < PAIRING_MS + LAST_STEP_MS;
        let stands = self.link_verified_at.is_some() || self.link_begun_at.is_some_and(is_recent);
        self.link_id.as_deref().filter(|id| super::linked::is_link_id(id) && stands)
    }

    pub fn is_paired(&self, class: Class) -> bool {
        match class {
            Class::Bridge | Class::Lan => self.pin().is_some() && self.lan_verified_at.is_some(),
            Class::Linked(_) => self.link().is_some() && self.link_verified_at.is_some(),
        }
    }
}
