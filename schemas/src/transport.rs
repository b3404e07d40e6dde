//! What travels over an app's port.
//!
//! Each message is a string of lines. A line is one frame as `JSON.stringify` writes it or, from
//! the app's side only, [`NOTE_MARK`] and a [`Note`]. The prelude runs in the app's realm, so a
//! note deserves no more trust than a frame. The mark alone, from the host, asks for [`Note::Settled`].
//!
//! From the host, a line may also be an array of rows that go ahead of their frame. They belong in
//! front of the rows of the next frame that has any.

use serde::{Deserialize, Serialize};

use crate::{api::Problem, json::Json, text::AnyText};

pub const NOTE_MARK: &str = "!";
/// Takes back the rows that went ahead, because their statement failed.
pub const NO_ROWS_AHEAD: &str = "[]";
/// A longer message (in UTF-16 units) stops the app.
pub const MESSAGE_UNITS: usize = 32 * 1024 * 1024;
pub const DOWNLOAD_BYTES: usize = 20 * 1024 * 1024;

/// Something that the prelude saw which the protocol has no frame for.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    /// The document has loaded and its scripts have run.
    Loaded,
    /// The app is leaving or was asked to settle, and all that it sent is ahead of this.
    Settled,
    Problem(Problem),
    /// Stands in for a frame that JSON cannot hold (a BigInt, a cycle) or that is far too large.
    Unsendable {
        r#type: String,
        request_id: String,
    },
    /// `localStorage.setItem`. Key and value stay JSON strings, so that any UTF-16 survives.
    SetItem {
        #[cfg_attr(feature = "describe", ts(type = "string"))]
        key: Json,
        #[cfg_attr(feature = "describe", ts(type = "string"))]
        value: Json,
    },
    RemoveItem {
        #[cfg_attr(feature = "describe", ts(type = "string"))]
        key: Json,
    },
    ClearItems,
    /// A click on an outside link, or `window.open`.
    OpenLink {
        url: String,
    },
    Download {
        #[cfg_attr(feature = "describe", ts(type = "string"))]
        name: AnyText,
        base64: String,
    },
}

/// An app that is ready to start.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Mounted {
    pub name: String,
    pub launch: Launch,
}

/// What the sandbox page needs to start an app.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// The app's HTML with its libraries inside.
    pub document: String,
    #[cfg_attr(feature = "describe", ts(type = "Array<[string, string]>"))]
    pub local_storage: Vec<(Json, Json)>,
}

/// An app's HTML after linking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linked {
    pub document: String,
    pub problems: Vec<Problem>,
    /// False when another try could do better, as after a failed fetch. Such a result is not kept.
    pub settled: bool,
}
