//! What the user is asked.

use serde::{Deserialize, Serialize};

use super::messages;
use crate::{json::Json, net::Method};

messages! {
    /// Something that only the user may allow.
    pub struct Question {
        pub app: AppName,
        #[serde(flatten)]
        pub subject: Subject,
    }

    /// What more the user allows along with one write.
    pub enum Remember {
        /// This method on this host, until the app stops or its connection is approved anew.
        ForNow,
        /// This method on this host under this path prefix, until the owner revokes it.
        Under(String),
    }

    pub struct AppName {
        pub id: String,
        pub name: String,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Subject {
    NetWrite {
        method: Method,
        host: String,
        url: String,
        body: Option<String>,
        /// The model of the app's chat wrote it, so an answer holds for this request alone.
        #[serde(rename = "fromChat", default, skip_serializing_if = "std::ops::Not::not")]
        #[cfg_attr(feature = "describe", ts(as = "Option<bool>", optional))]
        from_chat: bool,
        /// It is a message in the user's name, so an answer holds for this request alone.
        #[serde(rename = "eachTime", default, skip_serializing_if = "std::ops::Not::not")]
        #[cfg_attr(feature = "describe", ts(as = "Option<bool>", optional))]
        each_time: bool,
        /// The name of the chat that such a message is for, from the linked device and not from the app.
        #[serde(rename = "chatName", default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "describe", ts(optional))]
        chat_name: Option<String>,
    },
    /// Whether to make a change that the app's chat proposes.
    DataWrite {
        #[cfg_attr(feature = "describe", ts(type = "DataChange"))]
        change: Json,
    },
    OpenUrl {
        url: String,
    },
    Download {
        name: String,
        size: u32,
    },
    /// Whether to adopt a contract that came in a file. `text` is what the model would be told.
    Contract {
        text: String,
    },
    /// Whether to use a model endpoint that came in a file.
    Endpoint {
        url: String,
        model: String,
    },
}
