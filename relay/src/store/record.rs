//! The `_connection` record among a connection's secrets (spec §13). Each kind of connection has
//! its own fields in it.

use std::time::SystemTime;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use snug_schemas::json::to_text;

use super::secrets::Values;
use crate::Secret;

pub const KEY: &str = "_connection";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    #[default]
    Pending,
    Connected,
    Expired,
    Error,
}

pub trait Recorded: Default + Serialize + DeserializeOwned {
    /// An imported record that cannot be read counts as none, so its token is due or its pairing owed.
    fn of(values: &Values) -> Self {
        values.get(KEY).and_then(|text| serde_json::from_str(text.expose()).ok()).unwrap_or_default()
    }

    fn put(&self, values: &mut Values) {
        values.insert(KEY.into(), Secret::new(to_text(self)));
    }
}

/// As the record has its times: in milliseconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
