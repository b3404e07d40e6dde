//! The line between the host, which makes a model request, and `snug-dialects`, which words it and
//! reads the answer. A browser loads that part at the first model call.

use serde::{Deserialize, Serialize};

use crate::{
    api::{EndpointKind, Prompt, messages},
    json::Json,
};

pub const ANTHROPIC: &str = "https://api.anthropic.com/v1";
pub const OPENAI: &str = "https://api.openai.com/v1";

/// A reply this long could not be delivered, even with the reasoning before it left out.
pub const REPLY_BYTES: usize = 2 << 20;

/// A base URL, from itself or from the address of one of its routes, which is what people often paste.
pub fn base_of(address: &str) -> &str {
    let address = address.trim_end_matches('/');
    // A host may have such a name too, and a base may itself end in `/models`.
    let under = |route| address.strip_suffix(route).filter(|base| !base.ends_with('/'));
    let is_versioned = |base: &&str| base.ends_with("/v1");
    let plain = under("/chat/completions").or(under("/messages"));
    plain.or(under("/completions").or(under("/models")).filter(is_versioned)).unwrap_or(address)
}

/// Fails for a key that no header could carry.
pub fn check_key(key: &str) -> Result<(), &'static str> {
    let is_plain = key.bytes().all(|byte| byte.is_ascii_graphic());
    is_plain.then_some(()).ok_or("the model's key has a space or a special character in it; paste it again")
}

pub trait Dialects {
    /// A loose JSON Schema for the replies that an app's `responseSchema` describes.
    fn shape(&self, example: &str) -> Option<Json>;
    fn exchange(&self, errand: &Errand) -> Box<dyn Exchange>;
}

/// What is wanted of an endpoint. It holds no key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Errand {
    pub kind: EndpointKind,
    pub base_url: String,
    pub model: String,
    pub is_relayed: bool,
    /// Without one, the endpoint's models are listed, and each piece is a name.
    pub prompt: Option<Prompt>,
}

/// One request and its answer. If its [`Ending`] says so, it is gone through again from the top.
pub trait Exchange {
    fn body(&self) -> String;
    fn begin(&mut self, status: u16, content_type: &str, retry_after: &str);
    /// Says whether more is wanted.
    fn feed(&mut self, bytes: &[u8]) -> bool;
    /// `broken` is why the connection failed, if it did. `refused_origin` is the page's origin, if
    /// the server is there but the browser may not read its answers.
    fn end(&mut self, broken: Option<String>, refused_origin: Option<String>) -> Ending;
    /// The next piece of text that [`Exchange::feed`] or [`Exchange::end`] has found.
    fn piece(&mut self) -> Option<String>;
}

messages! {
    #[derive(Default)]
    #[serde(default)]
    #[cfg_attr(feature = "describe", ts(optional_fields))]
    pub struct Ending {
        /// The model ran out of tokens.
        pub is_cut: bool,
        pub input_tokens: Option<u32>,
        pub output_tokens: Option<u32>,
        /// What the server sent apart from the text, as the model's reasoning.
        pub reasoning: Option<String>,
        /// What went wrong, in words that follow "the model". The app may read them.
        pub fault: Option<String>,
        /// The server's own words, and the remedy. They are for the user alone.
        pub detail: Option<String>,
        pub retryable: Option<bool>,
        /// The request is worth making again after this long.
        pub again_ms: Option<u32>,
    }
}
