//! The routes of [`snug_schemas::relay`]. A handler's arguments say who may call it.

use std::{convert::Infallible, sync::Arc, time::SystemTime};

use axum::{
    Router,
    body::{Bytes, to_bytes},
    extract::{FromRequest, Path, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, post},
};
use serde::{Serialize, de::DeserializeOwned};
use snug_schemas::{
    json::{explain, to_text},
    relay::{self as api, Change, Handover, Listen, NetCall, Pair, Refusal},
};

use super::{
    Relay,
    access::{self, Device},
};
use crate::{Error, Result, connections, error::Trouble, models, pairing, review, store::Store};

/// Room for the largest request body with every character escaped, and its headers.
const CALL_BYTES: usize = 2 * 1024 * 1024;
const PROMPT_BYTES: usize = 32 * 1024 * 1024;

pub type Shared = State<Arc<Relay>>;

pub fn routes() -> Router<Arc<Relay>> {
    Router::new()
        .route(api::PAIR, post(pair))
        .route(api::CHANGE, post(change))
        .route(api::CONNECTIONS, post(list))
        .route(api::NET, post(net))
        .route(api::READY, post(ready))
        .route(api::DOORBELL, post(listen))
        .route(api::HANDOVER, post(hand_over))
        .route(api::MODELS, post(list_models))
        .route(&format!("{}/{{id}}/{{*route}}", api::MODELS), post(ask_model))
        .merge(super::owner::routes())
        .route("/v1/{*unknown}", any(async || Error::NotFound("this relay has no such route".into())))
}

async fn pair(relay: Shared, headers: HeaderMap, Body(pair): Body<Pair>) -> Result<Response> {
    let origin = access::origin(&headers)?.to_owned();
    on_disk(relay, move |store| pairing::redeem(store, &origin, &pair, SystemTime::now())).await
}

async fn change(relay: Shared, device: Device, Body(change): Body<Change>) -> Result<Response> {
    let shared = relay.0.clone();
    on_disk(relay, move |store| {
        connections::change(store, device.space, change).map(|ended| shared.sign_out(ended)).map(done)
    })
    .await
}

async fn list(relay: Shared, device: Device) -> Result<Response> {
    on_disk(relay, move |store| connections::list(store, device.space)).await
}

async fn net(relay: Shared, device: Device, Body(call): Body<NetCall>) -> Response {
    let parts = relay.executor.execute(device.space, call).await.into_wire();
    let length = HeaderValue::from(parts.iter().map(String::len).sum::<usize>());
    let headers = [
        (header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8")),
        (header::CONTENT_LENGTH, length),
    ];
    // Joining the parts would copy the body once more.
    (headers, axum::body::Body::from_stream(futures::stream::iter(parts.map(Ok::<_, Infallible>))))
        .into_response()
}

async fn ready(relay: Shared, device: Device, Body(call): Body<NetCall>) -> Response {
    reply(&relay.executor.is_ready(device.space, &call))
}

async fn listen(relay: Shared, device: Device, Body(listen): Body<Listen>) -> Result<Response> {
    Ok(reply(&relay.executor.listen(device.space, listen).await?))
}

async fn hand_over(relay: Shared, device: Device, Body(handover): Body<Handover>) -> Result<Response> {
    on_disk(relay, move |store| review::hand_over(store, device.space, handover)).await
}

async fn list_models(relay: Shared, device: Device) -> Result<Response> {
    on_disk(relay, move |store| models::list(store, device.space)).await
}

async fn ask_model(
    relay: Shared,
    device: Device,
    Path((id, route)): Path<(String, String)>,
    request: Request,
) -> Result<Response> {
    relay.models.pass(&relay.store, device.space, &id, &route, read(request, PROMPT_BYTES).await?).await
}

/// Waits for the disk away from the threads that serve.
pub async fn on_disk<T: Serialize>(
    State(relay): Shared,
    work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
) -> Result<Response> {
    let task = tokio::task::spawn_blocking(move || work(&relay.store).map(|value| reply(&value)));
    task.await.map_err(std::io::Error::from)?
}

pub fn done((): ()) -> serde_json::Value {
    serde_json::json!({})
}

pub fn reply(value: &impl Serialize) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], to_text(value)).into_response()
}

/// A JSON body. It is read only after the caller has been let in.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = read(request, CALL_BYTES).await?;
        let text = std::str::from_utf8(&bytes).map_err(|_| Error::Invalid("the call is not UTF-8".into()))?;
        serde_json::from_str(text).map(Self).map_err(|error| Error::Invalid(explain(text, &error)))
    }
}

async fn read(request: Request, limit: usize) -> Result<Bytes> {
    let bytes = to_bytes(request.into_body(), limit).await;
    bytes.map_err(|_| Error::TooLarge(format!("the call is over {limit} bytes, or broke off")))
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, code) = match self {
            Self::Invalid(_) => (StatusCode::BAD_REQUEST, "INVALID"),
            Self::NotPaired(_) => (StatusCode::UNAUTHORIZED, "NOT_PAIRED"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "FORBIDDEN"),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "NOT_FOUND"),
            Self::Provider(Trouble::Refused(_)) => (StatusCode::BAD_REQUEST, "PROVIDER_REFUSED"),
            Self::Provider(Trouble::Down(_)) => (StatusCode::BAD_GATEWAY, "PROVIDER_DOWN"),
            Self::Device(_) => (StatusCode::BAD_GATEWAY, "DEVICE"),
            Self::Stale => (StatusCode::CONFLICT, api::STALE),
            Self::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "TOO_LARGE"),
            Self::TooNew { .. } | Self::Storage(_) | Self::Setup(_) | Self::Io(_) => {
                (StatusCode::INTERNAL_SERVER_ERROR, "STORAGE")
            }
        };
        (status, reply(&Refusal { code: code.into(), message: self.to_string() })).into_response()
    }
}
