//! The messages between a host and its relay: JSON in the body of a POST.
//!
//! Every route but [`PAIR`] needs `Authorization: Bearer <token>`. A call that the relay turns
//! down has a 4xx or 5xx status and a [`Refusal`] as its body; 401 means that the token is unknown.

mod doorbell;
mod grants;
mod invitation;
mod models;
mod pairing;
mod review;

use std::collections::BTreeMap;

pub use doorbell::*;
pub use grants::*;
pub use invitation::*;
pub use models::*;
pub use pairing::*;
pub use review::*;
use serde::{Deserialize, Serialize};

use crate::{
    error::WireError,
    json::{Int, Json, Opt},
    net::{Method, RequestBody, RequestHeaders, Url},
    text::Id,
};

/// [`Pair`] gives [`Paired`].
pub const PAIR: &str = "/v1/pair";
/// [`Change`] gives `{}`.
pub const CHANGE: &str = "/v1/connections/change";
/// `{}` gives every [`Connection`] of the token's space.
pub const CONNECTIONS: &str = "/v1/connections/list";
/// [`NetCall`] gives [`NetOutcome::into_wire`].
pub const NET: &str = "/v1/net";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub code: String,
    pub message: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub code: String,
    /// The name of the user file. With the calling origin it picks a foreign page's space.
    pub name: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Paired {
    pub token: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Approves connections and enters credentials, on the relay's own origin.
    Owner,
    /// Proposes, uses and revokes connections within one space.
    Member,
}

/// What a host may change without the owner. Sending the same change twice does no harm.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Change {
    /// Declares a slot. On an approved slot it only stages the edit.
    Propose {
        app_id: Id,
        app_name: String,
        provenance: Provenance,
        requirement: Json,
    },
    Revoke {
        app_id: Id,
        slot: String,
    },
    /// The app no longer asks for the slot. It is freed, unless the owner has approved or revoked it.
    Withdraw {
        app_id: Id,
        slot: String,
    },
    /// A live row from an imported file. It approves nothing, and leaves the same grant serving.
    Import {
        app_id: Id,
        app_name: String,
        provenance: Provenance,
        requirement: Json,
    },
    /// The app has code that the user did not choose here, so its grants wait for a new approval.
    Suspend {
        app_id: Id,
    },
    /// The app is gone, and so are its rows and credentials.
    RemoveApp {
        app_id: Id,
    },
    /// The app announced another name, which reviews then show.
    Rename {
        app_id: Id,
        app_name: String,
    },
}

/// Who proposed a connection (spec §12.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    Registry,
    Inference,
    UserDocs,
    Starter,
    User,
    Shared,
}

impl Provenance {
    /// A model never overwrites what the user wrote.
    pub fn may_replace(self, old: Self) -> bool {
        (self, old) != (Self::Inference, Self::User)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Declared,
    Approved,
    Revoked,
}

/// One row of `snug_connections`. It never holds a credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    pub app_id: String,
    pub slot: String,
    #[cfg_attr(feature = "describe", ts(type = "Record<string, unknown>"))]
    pub requirement: Json,
    pub requirement_version: u32,
    /// An edit that waits for approval while the old grant keeps serving.
    #[cfg_attr(feature = "describe", ts(type = "Record<string, unknown> | null"))]
    pub pending_requirement: Option<Json>,
    pub provenance: Provenance,
    pub status: Status,
    /// The ceiling. It grants nothing until the status is `approved`.
    pub allowed_hosts: Vec<String>,
    pub approved_at: Option<String>,
    pub revoked_at: Option<String>,
}

/// An app's `snug:net-request`, under the id that the host gave the app.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NetCall {
    pub app_id: Id,
    pub url: Url,
    pub method: Method,
    #[serde(default, skip_serializing_if = "Opt::is_none")]
    pub headers: Opt<RequestHeaders>,
    #[serde(default, skip_serializing_if = "Opt::is_none")]
    pub body: Opt<RequestBody>,
    /// The `url` of the [`NetOutcome::Confirm`] that the user agreed to.
    #[serde(default, skip_serializing_if = "Opt::is_none")]
    pub confirmed: Opt<String>,
    /// With `confirmed`: the user also allows, from now on, this method under this path prefix.
    #[serde(default, skip_serializing_if = "Opt::is_none")]
    pub lasting: Opt<String>,
    /// The answer goes into a prompt, so addresses on the user's network are hidden too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_model: bool,
}

impl NetCall {
    pub fn new(app_id: Id, method: Method, url: Url) -> Self {
        let (headers, body, confirmed, lasting) = (Opt::NONE, Opt::NONE, Opt::NONE, Opt::NONE);
        Self { app_id, url, method, headers, body, confirmed, lasting, for_model: false }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NetOutcome {
    /// The provider's answer, scrubbed. A 4xx or 5xx is an answer too.
    Response {
        status: Int<100, 599>,
        headers: BTreeMap<String, String>,
        body: String,
        /// The names and ids in a linked device's answer, which no model may be told (spec §20.6).
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        identities: Vec<String>,
    },
    /// A write that passed the earlier gates. Nothing was sent: ask the user, then call again.
    Confirm {
        host: String,
        url: String,
        /// Differs after each approval, so that what the user allowed for now ends with the grant.
        grant: String,
        /// The user must be asked each time, as for a message that goes out in their name.
        #[serde(default)]
        each_time: bool,
        /// What the linked device calls the chat that the message is for.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        chat_name: Option<String>,
    },
    Refused(WireError),
}

impl NetOutcome {
    /// One line of JSON, and after it the response's body as it is. Escaping a large body, only to
    /// unescape it at the other end, would cost more than all the gates together.
    pub fn into_wire(mut self) -> [String; 2] {
        let body = self.body().map(std::mem::take).unwrap_or_default();
        [crate::json::to_text(&self) + "\n", body]
    }

    pub fn from_wire(wire: Vec<u8>) -> Option<Self> {
        let mut wire = String::from_utf8(wire).ok()?;
        let mut outcome: Self = serde_json::from_str(wire.drain(..=wire.find('\n')?).as_str()).ok()?;
        if let Some(body) = outcome.body() {
            *body = wire;
        }
        Some(outcome)
    }

    fn body(&mut self) -> Option<&mut String> {
        if let Self::Response { body, .. } = self { Some(body) } else { None }
    }
}

/// A requirement that passed [`admit`](crate::connection::admit), in its stored form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Admitted {
    pub slot: String,
    pub requirement: Json,
    pub allowed_hosts: Vec<String>,
}

/// Names one connection among all spaces.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConnectionKey {
    pub space: u32,
    pub app_id: String,
    pub slot: String,
}
