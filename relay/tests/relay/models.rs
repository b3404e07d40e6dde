//! Model endpoints behind the relay.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    body::Body,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Redirect},
};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use serde_json::{Value, json};
use snug_relay::pairing::Access;
use snug_schemas::relay::{MODELS, SET_MODEL};

use crate::{
    commands::run,
    harness::{FOREIGN, KEY, Relay},
    provider::Received,
};

#[derive(Default)]
struct Model {
    received: Vec<Received>,
    stream: Option<UnboundedSender<std::io::Result<String>>>,
}

/// Chat is a stream that the test feeds. Anything else echoes its headers, or redirects under `/moved`.
async fn start(relay: &Relay) -> (String, Arc<Mutex<Model>>) {
    let model = Arc::new(Mutex::new(Model::default()));
    let shared = model.clone();
    let router = Router::new().fallback(async move |method: Method, uri: Uri, headers: HeaderMap, body| {
        let mut model = shared.lock().unwrap();
        model.received.push(Received { method, uri: uri.clone(), headers: headers.clone(), body });
        if uri.path().starts_with("/moved") {
            return Redirect::temporary("/v1/models").into_response();
        } else if uri != "/v1/chat/completions" {
            return (StatusCode::UNAUTHORIZED, format!("{headers:?}")).into_response();
        }
        let (sender, pieces) = unbounded();
        model.stream = Some(sender);
        Body::from_stream(pieces).into_response()
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    set(relay, "openai", &format!("{url}/v1/"), KEY.into()).await;
    (url, model)
}

async fn set(relay: &Relay, api: &str, url: &str, key: Value) -> Value {
    relay.owner.call(SET_MODEL, json!({ "id": "m", "api": api, "baseUrl": url, "key": key })).await.ok()
}

#[tokio::test]
async fn a_stream_passes_as_it_comes_with_the_key_added_and_scrubbed() {
    let relay = Relay::start().await;
    let (_, model) = start(&relay).await;
    let request = relay.owner.request("/v1/models/m/chat/completions?x=1").header("x-page", "1").body("{}");
    let mut response = request.send().await.unwrap();
    let stream = model.lock().unwrap().stream.take().unwrap();
    for cut in 1..KEY.len() {
        stream.unbounded_send(Ok(format!("\ndata: {}", &KEY[..cut]))).unwrap();
        assert_eq!(response.chunk().await.unwrap().unwrap(), "\n");
        stream.unbounded_send(Ok(format!("{}\n", &KEY[cut..]))).unwrap();
        assert_eq!(response.chunk().await.unwrap().unwrap(), "data: ***\n");
    }
    let Received { headers, body, .. } = model.lock().unwrap().received.remove(0);
    assert_eq!((headers["authorization"].to_str().unwrap(), &*body), (&*format!("Bearer {KEY}"), "{}"));
    assert!(!headers.contains_key("x-page") && !headers.contains_key("origin"));
}

#[tokio::test]
async fn a_placeholder_key_is_left_in_a_reply_and_taken_from_an_error() {
    let relay = Relay::start().await;
    let (url, model) = start(&relay).await;
    for (key, shown) in [("sk-1234", "***"), ("correcthorsebattery", "***"), ("EMPTY", "EMPTY")] {
        set(&relay, "openai", &format!("{url}/v1"), key.into()).await;
        let response = relay.owner.request("/v1/models/m/chat/completions").body("{}").send().await.unwrap();
        model.lock().unwrap().stream.take().unwrap().unbounded_send(Ok(format!("data: {key}\n"))).unwrap();
        assert_eq!(response.text().await.unwrap(), format!("data: {shown}\n"));
    }
    let echo = relay.owner.request("/v1/models/m/models").send().await.unwrap();
    assert!(echo.text().await.unwrap().contains("Bearer ***"));
}

#[tokio::test]
async fn only_two_routes_are_reached_and_a_key_stays_with_its_address() {
    let relay = Relay::start().await;
    let (url, model) = start(&relay).await;
    for route in ["m/files", "m/messages", "m/models/x", "m/models%2F..%2Ffiles", "nope/models"] {
        assert_eq!(relay.owner.call(&format!("{MODELS}/{route}"), json!({})).await.status, 404, "{route}");
    }
    assert!(model.lock().unwrap().received.is_empty());

    assert_eq!(set(&relay, "anthropic", &format!("{url}/v1"), Value::Null).await["hasKey"], true);
    let echo = relay.owner.request("/v1/models/m/messages").send().await.unwrap();
    assert_eq!(echo.status(), 401);
    assert!(echo.text().await.unwrap().contains(r#""x-api-key": "***""#));

    assert_eq!(set(&relay, "openai", &format!("{url}/moved"), Value::Null).await["hasKey"], false);
    assert!(!relay.stores(KEY));
    relay.owner.call("/v1/models/m/models", json!({})).await.refused(502, "redirect");
    let received = &model.lock().unwrap().received;
    let [_, listing] = &received[..] else { panic!("the redirect was followed") };
    assert_eq!((listing.method.as_str(), listing.headers.get("authorization")), ("GET", None));
}

#[tokio::test]
async fn a_foreign_space_gets_no_endpoint_unless_granted() {
    let relay = Relay::start().await;
    let (_, model) = start(&relay).await;
    let page = relay.page(FOREIGN, Access::Foreign, "default").await;
    for (command, is_granted) in [("list", false), ("model grant m 2", true), ("model deny m 2", false)] {
        run(relay.directory.path(), command, "").unwrap();
        let listed = page.call(MODELS, json!({})).await.ok();
        assert!(listed[0].is_object() == is_granted && !listed.to_string().contains(KEY));
        page.request("/v1/models/m/models").send().await.unwrap();
        assert_eq!(model.lock().unwrap().received.pop().is_some(), is_granted);
    }
}
