//! Model endpoints whose keys the relay holds. A page names one by its id, never by URL.

use serde::{Deserialize, Serialize};

/// `{}` gives each [`ModelEndpoint`] that the caller may use.
///
/// Below it, a POST to `/{id}/chat/completions` (or `/{id}/messages`, by the endpoint's API) or to
/// `/{id}/models` gives the endpoint's own status and body, as a stream.
pub const MODELS: &str = "/v1/models";
pub const LIST_ROUTE: &str = "models";
/// Owner only. [`SetModelEndpoint`] gives [`ModelEndpoint`].
pub const SET_MODEL: &str = "/v1/owner/models/set";
/// Owner only. An endpoint's `id` gives `{}`.
pub const REMOVE_MODEL: &str = "/v1/owner/models/remove";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ModelApi {
    Openai,
    Anthropic,
}

impl ModelApi {
    /// Below a base URL, as is [`Self::list_route`].
    pub fn chat_route(self) -> &'static str {
        match self {
            Self::Openai => "chat/completions",
            Self::Anthropic => "messages",
        }
    }

    pub fn list_route(self) -> &'static str {
        match self {
            Self::Openai => LIST_ROUTE,
            // It lists 20 models unless it is asked for more.
            Self::Anthropic => "models?limit=1000",
        }
    }

    /// What each request to the endpoint carries.
    pub fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let (mut headers, name, scheme) = match self {
            Self::Openai => (Vec::new(), "authorization", "Bearer "),
            Self::Anthropic => (vec![("anthropic-version", "2023-06-01".to_owned())], "x-api-key", ""),
        };
        headers.extend(key.map(|key| (name, format!("{scheme}{key}"))));
        headers
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelEndpoint {
    pub id: String,
    pub api: ModelApi,
    pub base_url: String,
    pub has_key: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SetModelEndpoint {
    /// Spelled as a slot is.
    pub id: String,
    pub api: ModelApi,
    pub base_url: String,
    /// Left out, a key that was entered for this very `base_url` is kept. Empty, it is removed.
    pub key: Option<String>,
}
