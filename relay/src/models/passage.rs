//! Passes a page's request on to a model endpoint with its key, and the answer back without it.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    response::Response,
};
use reqwest::{
    Client,
    header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER},
};
use snug_schemas::relay::{LIST_ROUTE, ModelEndpoint};

use super::{Model, find};
use crate::{
    Error, Result, Secret,
    error::Trouble,
    scrub::Scrubber,
    store::Store,
    upstream::{build_client, careful_client, root_cause},
};

/// A model on the user's own machine can take minutes over a long prompt.
const SILENCE: Duration = Duration::from_secs(300);
const LINE_BYTES: usize = 8 << 20;
/// A shorter key may be a placeholder such as `EMPTY`, and so a word that a reply has too.
const UNIQUE_KEY_BYTES: usize = 16;

/// Sets its client up at the first turn, since most relays never see one.
#[derive(Default)]
pub(crate) struct Passage(tokio::sync::OnceCell<Client>);

impl Passage {
    /// None of the page's headers, and nothing of its URL but the choice of route, go on.
    pub async fn pass(
        &self,
        store: &Store,
        space: u32,
        id: &str,
        route: &str,
        body: Bytes,
    ) -> Result<Response> {
        let Model { shown: ModelEndpoint { api, base_url, .. }, key } = find(&store.db(), space, id)?;
        let client =
            self.0.get_or_try_init(async || build_client(careful_client().read_timeout(SILENCE))).await?;
        let mut request = if route == LIST_ROUTE {
            client.get(format!("{base_url}/{}", api.list_route()))
        } else if route == api.chat_route() {
            client.post(format!("{base_url}/{route}")).header(CONTENT_TYPE, "application/json").body(body)
        } else {
            return Err(Error::NotFound(
                "only an endpoint's chat and model-list routes can be reached".into(),
            ));
        };
        let (key, mut scrubber) = (key.as_ref().map(Secret::expose), Scrubber::default());
        scrubber.add(key.unwrap_or_default());
        for (name, value) in api.headers(key) {
            request = request.header(name, value);
        }
        let answer = request
            .send()
            .await
            .map_err(|error| Trouble::Down(scrubber.text(root_cause(&error.without_url()))))?;
        if answer.status().is_redirection() {
            return Err(Trouble::Down("it answered with a redirect, which is never followed".into()).into());
        }
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte == b'-';
        let may_be_word = key.is_some_and(|key| key.len() < UNIQUE_KEY_BYTES && key.bytes().all(is_letter));
        if may_be_word && answer.status().is_success() {
            scrubber = Scrubber::default();
        }
        Ok(scrubbed(answer, scrubber))
    }
}

/// A chunk can end inside an echo, but a key holds no line break. So whole lines go on as they come.
fn scrubbed(answer: reqwest::Response, scrubber: Scrubber) -> Response {
    let mut head = Response::new(());
    *head.status_mut() = answer.status();
    for name in [CONTENT_TYPE, RETRY_AFTER] {
        let value = answer.headers().get(&name).map(|value| scrubber.bytes(value.as_bytes().into()));
        head.headers_mut()
            .extend(value.and_then(|value| HeaderValue::try_from(value).ok()).map(|value| (name, value)));
    }
    let scrubber = Arc::new(scrubber);
    let lines = futures::stream::try_unfold(Some((answer, Vec::new())), move |state| {
        let scrubber = scrubber.clone();
        async move {
            let Some((mut answer, mut held)) = state else { return Ok(None) };
            while let Some(chunk) = answer.chunk().await.map_err(|_| "the endpoint broke off")? {
                let end = memchr::memrchr(b'\n', &chunk).map(|at| held.len() + at + 1);
                held.extend_from_slice(&chunk);
                if let Some(end) = end {
                    let rest = held.split_off(end);
                    return Ok(Some((scrubber.bytes(held), Some((answer, rest)))));
                }
                if held.len() > LINE_BYTES {
                    return Err("the endpoint sent a line that is too long");
                }
            }
            Ok(Some((scrubber.bytes(held), None)))
        }
    });
    head.map(|()| Body::from_stream(lines))
}
