//! Sign-in and renewal, against a provider that rotates its refresh tokens and punishes a reuse.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
    time::SystemTime,
};

use aws_lc_rs::digest::{SHA256, digest};
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use futures::future::join_all;
use serde_json::{Value, json};
use snug_schemas::relay::{CHANGE, NET, READY, REVOKE, SIGN_IN, TEST};

use crate::{
    harness::{KEY, Relay, api_key, merged, until},
    provider::Received,
};

#[derive(Default)]
struct Issuer {
    issued: u32,
    /// The lifetime of the next token. One of 0 seconds is due at once.
    lifetime: u32,
    /// Answers the next token call instead.
    next: Option<(u16, String)>,
    is_access_ended: bool,
    /// Takes a client only with this `Authorization`.
    basic: Option<String>,
}

type Shared = Arc<Mutex<Issuer>>;

fn form(text: &str) -> HashMap<String, String> {
    url::form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

impl Issuer {
    fn answer(&mut self, received: &Received) -> Response {
        if received.headers["host"] == "api.test" {
            let bearer = received.headers["authorization"].to_str().unwrap();
            let is_good = bearer == format!("Bearer access-{}", self.issued) && !self.is_access_ended;
            let status = if is_good { StatusCode::OK } else { StatusCode::UNAUTHORIZED };
            return (status, format!("{bearer} access-1 refresh-1 {KEY} surf")).into_response();
        }
        if self
            .basic
            .as_ref()
            .is_some_and(|basic| received.headers.get("authorization").is_none_or(|it| it != basic))
        {
            return (StatusCode::UNAUTHORIZED, r#"{"error":"invalid_client"}"#).into_response();
        }
        if let Some((status, body)) = self.next.take() {
            return (StatusCode::from_u16(status).unwrap(), body).into_response();
        }
        if form(&received.body)
            .get("refresh_token")
            .is_some_and(|token| *token != format!("refresh-{}", self.issued))
        {
            return (StatusCode::BAD_REQUEST, r#"{"error":"invalid_grant"}"#).into_response();
        }
        (self.issued, self.is_access_ended) = (self.issued + 1, false);
        let [access, refresh] = ["access", "refresh"].map(|kind| format!("{kind}-{}", self.issued));
        let lifetime = std::mem::replace(&mut self.lifetime, 3600);
        json!({ "access_token": access, "refresh_token": refresh, "expires_in": lifetime })
            .to_string()
            .into_response()
    }
}

fn requirement(changes: Value) -> Value {
    let base = api_key(json!({
        "kind": "oauth2_auth_code", "scopes": ["read", "write"], "authorizeParams": { "prompt": "consent" },
        "fields": [{ "key": "client_id", "label": "ID", "type": "text" }, { "key": "client_secret", "label": "Secret", "type": "secret" }],
        "endpoints": {
            "authorizeUrl": "https://other.test/authorize?redirect_uri=https://other.test/&tenant=a",
            "tokenUrl": "https://other.test/token", "revokeUrl": "https://other.test/revoke",
        },
    }));
    merged(base, changes)
}

fn key() -> Value {
    json!({ "space": 1, "appId": "app", "slot": "api" })
}

async fn approved(changes: Value, lifetime: u32) -> (Relay, Shared) {
    let relay = Relay::start().await;
    relay.connect(requirement(changes), json!({ "client_id": "surf", "client_secret": KEY })).await;
    let issuer = Arc::new(Mutex::new(Issuer { lifetime, ..Issuer::default() }));
    let shared = issuer.clone();
    relay.provider.answer(move |received| shared.lock().unwrap().answer(received));
    (relay, issuer)
}

async fn begin(relay: &Relay) -> Vec<(String, String)> {
    let url = relay.owner.call(SIGN_IN, key()).await.ok();
    url::Url::parse(url.as_str().unwrap()).unwrap().query_pairs().into_owned().collect()
}

/// Comes back from the provider as a browser with no token would.
async fn come_back(relay: &Relay, page: &[(String, String)], more: &str) -> (u16, String) {
    let state = &page.iter().find(|(name, _)| name == "state").unwrap().1;
    let url = format!("{}/callback?state={state}&{more}", relay.owner.relay);
    let response = relay.owner.client.get(url).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

async fn signed_in(lifetime: u32) -> (Relay, Shared) {
    let (relay, issuer) = approved(json!({}), lifetime).await;
    assert_eq!(come_back(&relay, &begin(&relay).await, "code=the-code").await.0, 200);
    relay.provider.take();
    (relay, issuer)
}

fn paths(relay: &Relay) -> Vec<String> {
    relay
        .provider
        .take()
        .iter()
        .map(|received| format!("{} {}", received.method, received.uri.path()))
        .collect()
}

async fn verdict(relay: &Relay) -> Value {
    relay.owner.call(TEST, json!({ "key": key(), "path": "/" })).await.ok()["verdict"].take()
}

#[tokio::test]
async fn a_sign_in_uses_pkce_and_ends_in_the_relay() {
    let (relay, _) = approved(json!({ "pkce": false }), 3600).await;
    let call = json!({ "appId": "app", "url": "snug-connection://api/me", "method": "GET" });
    let review = relay.review(1, "api").await;
    assert_eq!(review["need"], "signIn");
    assert_eq!(relay.owner.verdict(json!({})).await, "NET_AUTH_FAILED");
    assert_eq!(relay.owner.call(READY, call.clone()).await.ok(), false);

    let page = begin(&relay).await;
    let asked: HashMap<_, _> = page.iter().cloned().collect();
    assert_eq!(asked.len(), page.len(), "no parameter is there twice");
    assert_eq!(review["redirectUri"], format!("{}/callback", relay.owner.relay));
    assert_eq!(review["redirectUri"], asked["redirect_uri"]);
    let said = ["response_type", "client_id", "scope", "code_challenge_method", "prompt", "tenant"]
        .map(|name| &*asked[name]);
    assert_eq!(said, ["code", "surf", "read write", "S256", "consent", "a"]);

    assert_eq!(come_back(&relay, &page, "code=the-code&iss=https://other.test").await.0, 200);
    let sent = form(&relay.provider.take_one().body);
    let said = ["grant_type", "code", "client_id", "client_secret", "redirect_uri"].map(|name| &*sent[name]);
    assert_eq!(said, ["authorization_code", "the-code", "surf", KEY, &asked["redirect_uri"]]);
    assert_eq!(
        URL_SAFE_NO_PAD.encode(digest(&SHA256, sent["code_verifier"].as_bytes())),
        asked["code_challenge"]
    );

    assert_eq!(relay.owner.call(READY, call.clone()).await.ok(), true);
    assert_eq!(relay.owner.call(NET, call).await.ok()["response"]["body"], "Bearer *** *** *** *** surf");
    assert_eq!(relay.owner.verdict(json!({ "url": "https://other.test/token" })).await, "NET_NOT_APPROVED");
    assert_eq!(paths(&relay), ["GET /me"]);
}

#[tokio::test]
async fn a_state_works_once_and_only_for_what_it_was_made_for() {
    let (relay, issuer) = approved(json!({}), 3600).await;
    let refused = async |page: &[_], more, because: &str| {
        let (status, text) = come_back(&relay, page, more).await;
        assert!(status == 400 && text.contains(because) && !text.contains(KEY), "{text}");
    };
    refused(&[("state".into(), "guess".into())], "code=c", "run out").await;
    let page = begin(&relay).await;
    refused(&page, "error=<b>denied", "(&lt;b&gt;denied)").await;
    refused(&page, "code=c", "finished already").await;
    refused(&begin(&relay).await, "code=c&iss=https://elsewhere.test", "another provider").await;

    let page = begin(&relay).await;
    let past = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    relay.file().execute("UPDATE sign_ins SET expires_at = ?", [past]).unwrap();
    refused(&page, "code=c", "run out").await;
    let page = begin(&relay).await;
    relay.approve(&relay.review(1, "api").await, json!({ "client_id": "another" })).await.ok();
    refused(&page, "code=c", "run out").await;
    assert_eq!(paths(&relay), [""; 0]);

    issuer.lock().unwrap().next = Some((200, json!({ "error": format!("bad {KEY}") }).to_string()));
    refused(&begin(&relay).await, "code=c", "refused: status 200: bad ***").await;
}

#[tokio::test]
async fn many_requests_share_one_renewal_which_is_on_disk_before_it_is_used() {
    let (relay, issuer) = signed_in(0).await;
    let file = Mutex::new(relay.file());
    relay.provider.answer(move |received| {
        let select = "SELECT value FROM snug_secrets WHERE field = 'refresh_token'";
        let stored: String = file.lock().unwrap().query_one(select, [], |row| row.get(0)).unwrap();
        assert_eq!(stored, if received.uri == "/token" { "refresh-1" } else { "refresh-2" });
        issuer.lock().unwrap().answer(received)
    });
    for outcome in join_all((0..24).map(|_| relay.owner.net(json!({})))).await {
        assert_eq!(outcome["response"]["status"], 200);
    }
    assert_eq!(paths(&relay).iter().filter(|path| *path == "POST /token").count(), 1);
}

#[tokio::test]
async fn a_renewal_outlives_its_caller_and_a_shutdown() {
    let (mut relay, issuer) = signed_in(0).await;
    let (release, held) = futures::channel::oneshot::channel::<()>();
    let held = Mutex::new(Some(held));
    relay.provider.answer(move |received| {
        let (body, held) =
            (issuer.lock().unwrap().answer(received).into_body(), held.lock().unwrap().take().unwrap());
        let later = async move { held.await.map(|()| axum::body::to_bytes(body, 1024)).unwrap().await };
        axum::body::Body::from_stream(futures::stream::once(later))
    });
    tokio::select! {
        _ = relay.owner.net(json!({})) => panic!("the provider has not answered yet"),
        () = until(|| !relay.provider.take().is_empty()) => {}
    }
    let stopped = relay.stop();
    release.send(()).unwrap();
    stopped.await;
    assert!(relay.stores("refresh-2"));
}

#[tokio::test]
async fn after_a_401_a_read_is_sent_again_and_a_write_is_not() {
    let (relay, issuer) = signed_in(3600).await;
    issuer.lock().unwrap().is_access_ended = true;
    assert_eq!(relay.owner.net(json!({})).await["response"]["body"], "Bearer *** *** *** *** surf");
    assert_eq!(paths(&relay), ["GET /", "POST /token", "GET /"]);

    issuer.lock().unwrap().is_access_ended = true;
    let write = json!({ "method": "PUT", "confirmed": "https://api.test/" });
    assert_eq!(relay.owner.net(write.clone()).await["response"]["status"], 401);
    assert_eq!(paths(&relay), ["PUT /", "POST /token"]);
    assert_eq!(relay.owner.net(write).await["response"]["status"], 200);
}

#[tokio::test]
async fn only_a_refusal_ends_a_sign_in() {
    let (relay, issuer) = signed_in(0).await;
    let next = |status, body: &str| issuer.lock().unwrap().next = Some((status, body.into()));
    for (status, body) in [
        (503, "{}"),
        (429, "{}"),
        (403, "<html>"),
        (302, ""),
        (200, "<html>"),
        (400, r#"{"error":"server_error"}"#),
        (200, r#"{"ok":false,"error":"internal_error"}"#),
        (403, r#"{"message":"rate limit"}"#),
    ] {
        next(status, body);
        assert_eq!(verdict(&relay).await, "providerDown", "{status} {body}");
    }
    // This answer has no refresh token, so the old one has to serve for the next.
    next(200, r#"{"access_token":"access-1","expires_in":"0"}"#);
    assert_eq!(verdict(&relay).await, "works");
    relay.provider.take();
    next(400, r#"{"error":"invalid_grant","error_description":"refresh-1 is over"}"#);
    let refusal = relay.owner.net(json!({})).await["refused"].take();
    assert!(
        refusal["message"]
            .as_str()
            .unwrap()
            .contains("sign in again (the provider refused: status 400: *** is over")
    );
    assert_eq!(form(&relay.provider.take_one().body)["refresh_token"], "refresh-1");

    assert_eq!(verdict(&relay).await, "signInAgain");
    assert_eq!(relay.review(1, "api").await["need"], "signInAgain");
    assert_eq!(paths(&relay), [""; 0]);
    come_back(&relay, &begin(&relay).await, "code=c").await;
    assert_eq!(verdict(&relay).await, "works");
}

#[tokio::test]
async fn tokens_last_through_a_suspension_but_not_through_other_terms_or_a_revocation() {
    let (relay, _) = signed_in(3600).await;
    relay.owner.call(CHANGE, json!({ "suspend": { "appId": "app" } })).await.ok();
    relay.approve(&relay.review(1, "api").await, json!({})).await.ok();
    assert_eq!(verdict(&relay).await, "works");

    relay.connect(requirement(json!({ "scopes": ["admin"] })), json!({})).await;
    assert_eq!(relay.review(1, "api").await["need"], "signIn");
    assert!(!relay.stores("refresh-1"));

    come_back(&relay, &begin(&relay).await, "code=c").await;
    relay.provider.take();
    relay.owner.call(REVOKE, key()).await.ok();
    assert!(!relay.stores("refresh-2"));
    let is_revocation = |it: &Received| it.uri == "/revoke" && form(&it.body)["token"] == "refresh-2";
    until(|| relay.provider.take().iter().any(is_revocation)).await;
}

#[tokio::test]
async fn a_request_that_waits_for_a_token_does_not_outlive_its_grant() {
    let (relay, issuer) = signed_in(0).await;
    let store = relay.store.clone();
    relay.provider.answer(move |received| {
        let suspend = serde_json::from_str(r#"{"suspend":{"appId":"app"}}"#).unwrap();
        snug_relay::connections::change(&store, 1, suspend).unwrap();
        issuer.lock().unwrap().answer(received)
    });
    assert_eq!(relay.owner.verdict(json!({})).await, "NET_NOT_APPROVED");
    assert_eq!(paths(&relay), ["POST /token"]);
}

#[tokio::test]
async fn client_credentials_need_no_sign_in() {
    let (relay, issuer) = approved(json!({ "kind": "oauth2_client_creds" }), 3600).await;
    issuer.lock().unwrap().basic = Some("another client's".into());
    assert_eq!(verdict(&relay).await, "keyRefused");
    issuer.lock().unwrap().basic = None;
    let sent = form(&relay.provider.take()[0].body);
    let said = ["grant_type", "client_id", "client_secret", "scope"].map(|name| &*sent[name]);
    assert_eq!(said, ["client_credentials", "surf", KEY, "read write"]);
    assert_eq!([verdict(&relay).await, verdict(&relay).await], ["works", "works"]);
    assert_eq!(paths(&relay), ["POST /token", "GET /", "GET /"]);
}

#[tokio::test]
async fn a_token_endpoint_passes_the_gates_too() {
    let endpoints = |url| json!({ "kind": "oauth2_client_creds", "endpoints": { "tokenUrl": url } });
    let (relay, _) = approved(endpoints("https://nas.local/token"), 3600).await;
    assert!(relay.owner.net(json!({})).await.to_string().contains("on a private network"));
    assert_eq!(paths(&relay), [""; 0]);
    relay.owner.propose(requirement(endpoints("https://other.test:8443/token"))).await.ok();
    relay.approve(&relay.review(1, "api").await, json!({})).await.refused(400, "443 only");
}

#[tokio::test]
async fn a_provider_may_take_its_client_only_as_http_basic() {
    let (relay, issuer) = approved(json!({}), 0).await;
    let secret: String = url::form_urlencoded::byte_serialize(KEY.as_bytes()).collect();
    issuer.lock().unwrap().basic = Some(format!("Basic {}", STANDARD.encode(format!("surf:{secret}"))));
    assert_eq!(come_back(&relay, &begin(&relay).await, "code=c").await.0, 200);
    assert_eq!(verdict(&relay).await, "works");
    assert!(relay.stores("refresh-2"));
}

#[tokio::test]
async fn a_token_with_no_end_outlives_a_401() {
    let (relay, issuer) = approved(json!({}), 0).await;
    issuer.lock().unwrap().next = Some((200, r#"{"access_token":"access-0"}"#.into()));
    come_back(&relay, &begin(&relay).await, "code=c").await;
    let long_ago =
        "UPDATE snug_secrets SET value = json_set(value, '$.obtainedAt', 1) WHERE field = '_connection'";
    assert_eq!(relay.file().execute(long_ago, []).unwrap(), 1);
    for (is_refused, status) in [(true, 401), (false, 200)] {
        issuer.lock().unwrap().is_access_ended = is_refused;
        assert_eq!(relay.owner.net(json!({})).await["response"]["status"], status);
    }
}

#[tokio::test]
async fn an_issuer_that_is_only_listed_is_another_provider() {
    let urls = json!({ "authorizeUrl": "https://other.test/a", "tokenUrl": "https://other.test/t", "revokeUrl": "https://api.test/r" });
    let (relay, _) = approved(json!({ "endpoints": urls }), 3600).await;
    assert!(
        come_back(&relay, &begin(&relay).await, "code=c&iss=https://api.test")
            .await
            .1
            .contains("another provider")
    );
}

#[tokio::test]
async fn of_the_connections_that_share_a_client_only_the_last_signs_out() {
    // Google ends a sign-in for all clients of a project, which the start of an id names.
    let of_google = ["12-a.apps.googleusercontent.com", "12-b.apps.googleusercontent.com"];
    for (clients, expected) in [
        (["surf", "surf"], &["refresh-2"][..]),
        (of_google, &["refresh-2"]),
        (["12-a", "12-b"], &["refresh-1", "refresh-2"]),
    ] {
        let (relay, _) = approved(json!({}), 3600).await;
        let keys = ["one", "two"].map(|slot| merged(key(), json!({ "slot": slot })));
        for (key, client) in keys.iter().zip(clients) {
            relay.owner.propose(requirement(json!({ "slot": key["slot"] }))).await.ok();
            let review = relay.review(1, key["slot"].as_str().unwrap()).await;
            relay.approve(&review, json!({ "client_id": client, "client_secret": KEY })).await.ok();
            let page = url::Url::parse(relay.owner.call(SIGN_IN, key.clone()).await.ok().as_str().unwrap());
            come_back(&relay, &page.unwrap().query_pairs().into_owned().collect::<Vec<_>>(), "code=c").await;
        }
        relay.provider.take();

        for (key, token) in keys.into_iter().zip(["refresh-1", "refresh-2"]) {
            relay.owner.call(REVOKE, key).await.ok();
            assert!(!relay.stores(token));
        }
        let told = Mutex::new(BTreeSet::new());
        until(|| {
            let mut told = told.lock().unwrap();
            told.extend(relay.provider.take().iter().map(|it| form(&it.body)["token"].clone()));
            expected.iter().all(|token| told.contains(*token))
        })
        .await;
        assert_eq!(Vec::from_iter(told.into_inner().unwrap()), expected, "{clients:?}");
    }
}
