//! A model behind an HTTP API, reached directly or through the relay.

use futures::StreamExt;
use snug_schemas::{
    api::{Endpoint, EndpointKind, Prompt},
    dialect::{Ending, Errand, Exchange},
    error::{Code, WireError},
    relay::{LIST_ROUTE, MODELS, ModelApi},
    text::prefix,
};

use super::{Completion, TurnError, TurnResult, attempt::Caller};
use crate::{error::Error, platform::Request, services::Services};

/// A model on the user's own machine can take minutes over a long prompt.
const SILENCE_MS: u32 = 300_000;
const LISTING_MS: u32 = 20_000;
const PROBE_MS: u32 = 3000;

pub async fn ask(caller: &mut Caller<'_>, endpoint: &Endpoint, prompt: Prompt) -> TurnResult<Completion> {
    let services = caller.services;
    let mut exchange = exchange(services, endpoint, Some(prompt)).await?;
    loop {
        let body = exchange.body();
        let request = request(services, endpoint, Some(body.clone()))?;
        let mut attempt = caller.attempt(&request.url, body);
        let mut trip = Trip { services, endpoint, exchange: &mut *exchange, received_bytes: 0 };
        let ending = trip.run(request, SILENCE_MS, &mut |piece| attempt.push(piece)).await;
        attempt.result.received_bytes = trip.received_bytes as u32;
        let again_ms = ending.as_ref().ok().and_then(|ending| ending.again_ms);
        let outcome = ending.and_then(|ending| {
            attempt.count(&ending);
            verdict(endpoint, ending)
        });
        let outcome = attempt.end(outcome);
        let Some(ms) = again_ms else { return outcome };
        services.platform.sleep(ms).await;
    }
}

pub async fn list(services: &Services, endpoint: &Endpoint) -> TurnResult<Vec<String>> {
    let (mut exchange, mut names) = (exchange(services, endpoint, None).await?, Vec::new());
    let mut trip = Trip { services, endpoint, exchange: &mut *exchange, received_bytes: 0 };
    let mut note = |name: &str| {
        names.push(name.to_owned());
        Ok(())
    };
    verdict(endpoint, trip.run(request(services, endpoint, None)?, LISTING_MS, &mut note).await?)?;
    Ok(names)
}

async fn exchange(
    services: &Services,
    endpoint: &Endpoint,
    prompt: Option<Prompt>,
) -> TurnResult<Box<dyn Exchange>> {
    let Endpoint { kind, base_url, model, relay_endpoint, .. } = endpoint.clone();
    let errand = Errand { kind, base_url, model, is_relayed: relay_endpoint.is_some(), prompt };
    Ok(services.platform.dialects().await.map_err(Error)?.exchange(&errand))
}

/// Without a body, it asks for the list of models.
fn request(services: &Services, endpoint: &Endpoint, body: Option<String>) -> TurnResult<Request> {
    let api = if endpoint.kind == EndpointKind::Anthropic { ModelApi::Anthropic } else { ModelApi::Openai };
    let route = match (&body, &endpoint.relay_endpoint) {
        (Some(_), _) => api.chat_route(),
        (None, Some(_)) => LIST_ROUTE,
        (None, None) => api.list_route(),
    };
    if let Some(id) = &endpoint.relay_endpoint {
        let message = "The relay holds the model's key, and this page has no relay.";
        let pairing =
            &services.relay.as_ref().ok_or_else(|| TurnError::model_failed(false, message))?.pairing;
        let url = format!("{}{MODELS}/{id}/{route}", pairing.url);
        return Ok(Request::post_json(url, body.unwrap_or_default()).bearer(Some(&pairing.token)));
    }
    let url = format!("{}/{route}", endpoint.base_url);
    let mut request = match body {
        Some(body) => Request::post_json(url, body),
        None => Request::get(url),
    };
    if api == ModelApi::Anthropic {
        request.headers.push(("anthropic-dangerous-direct-browser-access", "true".to_owned()));
    }
    request.headers.extend(api.headers(key(endpoint)));
    Ok(request)
}

fn key(endpoint: &Endpoint) -> Option<&str> {
    endpoint.api_key.as_deref().filter(|key| !key.is_empty())
}

/// One request, from sending it to the end of its answer.
struct Trip<'a> {
    services: &'a Services,
    endpoint: &'a Endpoint,
    exchange: &'a mut dyn Exchange,
    received_bytes: usize,
}

impl Trip<'_> {
    async fn run(
        &mut self,
        request: Request,
        silence_ms: u32,
        on_piece: &mut dyn FnMut(&str) -> TurnResult<()>,
    ) -> TurnResult<Ending> {
        let platform = &self.services.platform;
        let silent = || format!("nothing came for {} seconds", silence_ms / 1000);
        let mut pass_on = |exchange: &mut dyn Exchange| {
            std::iter::from_fn(|| exchange.piece()).try_for_each(|piece| on_piece(&piece))
        };
        let mut refused_origin = None;
        let broken = match platform.within(silence_ms, platform.fetch(request)).await {
            None => Some(silent()),
            Some(Err(cause)) => {
                if self.endpoint.relay_endpoint.is_none() {
                    let probe = platform.origin_if_there(&self.endpoint.base_url);
                    refused_origin = platform.within(PROBE_MS, probe).await.flatten();
                }
                Some(cause)
            }
            Some(Ok(mut response)) => {
                self.exchange.begin(response.status, &response.content_type, &response.retry_after);
                loop {
                    let bytes = match platform.within(silence_ms, response.body.next()).await {
                        None => break Some(silent()),
                        Some(None) => break None,
                        Some(Some(Err(cause))) => break Some(cause),
                        Some(Some(Ok(bytes))) => bytes,
                    };
                    self.received_bytes += bytes.len();
                    let wants_more = self.exchange.feed(&bytes);
                    pass_on(self.exchange)?;
                    if !wants_more {
                        break None;
                    }
                }
            }
        };
        let ending = self.exchange.end(broken, refused_origin);
        // A reply that came whole is not a stream, but is passed on as one.
        pass_on(self.exchange)?;
        Ok(ending)
    }
}

/// The server's own words go to the user alone: they can quote the key, or part of it.
fn verdict(endpoint: &Endpoint, ending: Ending) -> TurnResult<()> {
    let Some(what) = ending.fault else { return Ok(()) };
    let (mut detail, retryable) = (ending.detail.unwrap_or_default(), ending.retryable == Some(true));
    if let Some(key) = key(endpoint) {
        detail = detail.replace(key, "***");
    }
    let message = format!("The model at {} {what}: {}", endpoint.base_url, prefix(detail.trim(), 400));
    let mut error = TurnError::model_failed(retryable, &message);
    error.wire = WireError::new(Code::NetworkError, format!("the model {what}")).retryable(retryable);
    Err(error)
}
