//! The calls to a provider's token and revocation endpoints.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use axum::http;
use futures::future::BoxFuture;
use oauth2::{
    AccessToken, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret, HttpRequest,
    HttpResponse, PkceCodeVerifier, RefreshToken, RequestTokenError, RevocationUrl, Scope,
    StandardRevocableToken, TokenResponse, TokenUrl,
    basic::{
        BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use snug_schemas::connection::{Kind, Requirement};
use url::Url;

use super::{ACCESS_TOKEN, CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, Session, endpoints};
use crate::{
    Secret,
    error::Trouble,
    scrub::Scrubber,
    store::{
        record::{self, Recorded, State},
        secrets::Values,
    },
    upstream::Upstream,
};

const TOKEN_TIME: Duration = Duration::from_secs(15);
const REVOKE_TIME: Duration = Duration::from_secs(5);

/// RFC 6749's refusals, and GitHub's and Slack's words for them.
const FINAL_ERRORS: [&str; 12] = [
    "invalid_request",
    "invalid_client",
    "invalid_grant",
    "unauthorized_client",
    "unsupported_grant_type",
    "invalid_scope",
    "bad_refresh_token",
    "incorrect_client_credentials",
    "invalid_refresh_token",
    "token_revoked",
    "bad_client_secret",
    "invalid_client_id",
];

type Client = oauth2::Client<
    BasicErrorResponse,
    Issued,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
>;

type Answer = Result<Issued, RequestTokenError<Trouble, BasicErrorResponse>>;

enum Grant {
    Code { code: String, verifier: String, redirect_uri: String },
    Client,
    Refresh(RefreshToken),
}

/// One connection's side of the exchange. Each call gives its values with the new tokens in them.
pub struct Endpoint<'a> {
    upstream: &'a Upstream,
    requirement: &'a Requirement,
    values: &'a Values,
    scrubber: Scrubber,
    is_refresh: bool,
    is_client_refused: AtomicBool,
}

impl<'a> Endpoint<'a> {
    pub fn new(upstream: &'a Upstream, requirement: &'a Requirement, values: &'a Values) -> Self {
        let mut scrubber = Scrubber::default();
        values.values().for_each(|value| scrubber.add(value.expose()));
        Self { upstream, requirement, values, scrubber, is_refresh: false, is_client_refused: false.into() }
    }

    pub async fn redeem(
        mut self,
        code: String,
        verifier: String,
        redirect_uri: String,
    ) -> Result<Values, Trouble> {
        self.scrubber.add(&code);
        self.scrubber.add(&verifier);
        // The last sign-in may have been to another account.
        let mut values = self.values.clone();
        values.remove(REFRESH_TOKEN);
        self.obtain(&Grant::Code { code, verifier, redirect_uri }, values).await
    }

    pub async fn renew(mut self) -> Result<Values, Trouble> {
        self.is_refresh = self.requirement.kind != Kind::Oauth2ClientCreds;
        let grant = match self.value(REFRESH_TOKEN) {
            _ if !self.is_refresh => Grant::Client,
            Some(token) => Grant::Refresh(RefreshToken::new(token)),
            None => return Err(Trouble::Refused("the sign-in has run out".into())),
        };
        self.obtain(&grant, self.values.clone()).await
    }

    /// Asks the provider to end the sign-in. The relay has forgotten it whatever the answer is.
    pub async fn revoke(self) {
        let refresh = self.value(REFRESH_TOKEN).map(|token| RefreshToken::new(token).into());
        let token: Option<StandardRevocableToken> =
            refresh.or_else(|| self.value(ACCESS_TOKEN).map(|token| AccessToken::new(token).into()));
        let (Some(token), Ok(url)) = (token, self.url(&["revokeUrl"])) else { return };
        for way in [AuthType::RequestBody, AuthType::BasicAuth] {
            let client = self.client(way).set_revocation_url(RevocationUrl::from_url(url.clone()));
            if let Ok(request) = client.revoke_token(token.clone()) {
                let _ = tokio::time::timeout(REVOKE_TIME, request.request_async(&self)).await;
            }
            if !self.may_want_basic() {
                break;
            }
        }
    }

    /// The spec has the client's secret in the body. RFC 6749 obliges a provider to take it only as HTTP Basic.
    async fn obtain(&self, grant: &Grant, values: Values) -> Result<Values, Trouble> {
        let url = self.url(if self.is_refresh { &["refreshUrl", "tokenUrl"][..] } else { &["tokenUrl"] })?;
        let mut answer = self.ask(grant, &url, AuthType::RequestBody).await;
        if self.may_want_basic() {
            answer = self.ask(grant, &url, AuthType::BasicAuth).await;
        }
        store(answer, values)
    }

    async fn ask(&self, grant: &Grant, url: &Url, way: AuthType) -> Answer {
        let client = self.client(way).set_token_uri(TokenUrl::from_url(url.clone()));
        match grant {
            Grant::Code { code, verifier, redirect_uri } => {
                let request = client
                    .exchange_code(AuthorizationCode::new(code.clone()))
                    .set_pkce_verifier(PkceCodeVerifier::new(verifier.clone()))
                    .add_extra_param("redirect_uri", redirect_uri);
                request.request_async(self).await
            }
            Grant::Client => {
                client
                    .exchange_client_credentials()
                    .add_scopes(scopes(self.requirement))
                    .request_async(self)
                    .await
            }
            Grant::Refresh(token) => client.exchange_refresh_token(token).request_async(self).await,
        }
    }

    fn may_want_basic(&self) -> bool {
        self.is_client_refused.load(Ordering::Relaxed) && self.values.contains_key(CLIENT_SECRET)
    }

    fn client(&self, way: AuthType) -> Client {
        let client = Client::new(ClientId::new(self.value(CLIENT_ID).unwrap_or_default())).set_auth_type(way);
        match self.value(CLIENT_SECRET) {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret)),
            None => client,
        }
    }

    fn value(&self, key: &str) -> Option<String> {
        self.values.get(key).map(|value| value.expose().into())
    }

    /// The first of `names` that the requirement has.
    fn url(&self, names: &[&str]) -> Result<Url, Trouble> {
        let urls = endpoints(self.requirement);
        let found = names.iter().find_map(|name| urls.iter().find(|(given, _)| given == name));
        found.map(|(_, url)| url.clone()).ok_or_else(|| Trouble::Down("it has no token endpoint".into()))
    }

    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, Trouble> {
        let request = request.try_into().map_err(|_| Trouble::Down("its address is not a URL".into()))?;
        let answer = self.upstream.fetch(request, &self.requirement.ceiling(), TOKEN_TIME).await;
        let (status, body) = answer.map_err(|cause| Trouble::Down(self.scrubber.text(cause)))?;
        // GitHub and Slack refuse with status 200.
        let json = serde_json::from_slice::<Value>(&body).unwrap_or_default();
        let error = json["error"].as_str();
        if status.is_success() && error.is_none() {
            return Ok(http::Response::new(body));
        }
        let words = self.scrubber.explain(status.as_u16(), &String::from_utf8_lossy(&body));
        self.is_client_refused
            .store(status.as_u16() == 401 || error == Some("invalid_client"), Ordering::Relaxed);
        // A page from a proxy or a captive portal is not the provider's verdict.
        let is_verdict = json.is_object()
            && match status.as_u16() {
                400 | 401 => true,
                // Outages and rate limits come with these too, and a refusal of a refresh ends the sign-in.
                200 | 403 => !self.is_refresh || error.is_some_and(|it| FINAL_ERRORS.contains(&it)),
                _ => false,
            };
        let is_passing = matches!(error, Some("server_error" | "temporarily_unavailable"));
        Err(if is_verdict && !is_passing { Trouble::Refused(words) } else { Trouble::Down(words) })
    }
}

impl<'c> AsyncHttpClient<'c> for Endpoint<'_> {
    type Error = Trouble;
    type Future = BoxFuture<'c, Result<HttpResponse, Trouble>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}

pub(super) fn scopes(requirement: &Requirement) -> Vec<Scope> {
    let scopes = requirement.scopes.get().into_iter().flat_map(|scopes| scopes.iter());
    scopes.map(|scope| Scope::new(scope.to_string())).collect()
}

fn store(answer: Answer, mut values: Values) -> Result<Values, Trouble> {
    let tokenless = || Trouble::Down("its answer holds no token".into());
    let issued = answer.map_err(|error| match error {
        RequestTokenError::Request(trouble) => trouble,
        // The library's words could quote the answer.
        _ => tokenless(),
    })?;
    if issued.access_token.secret().is_empty() {
        return Err(tokenless());
    }
    let expires_in = issued.expires_in().map(|time| time.as_secs());
    Session { status: State::Connected, obtained_at: Some(record::now()), expires_in, ..Session::default() }
        .put(&mut values);
    values.insert(ACCESS_TOKEN.into(), Secret::new(issued.access_token.into_secret()));
    // An answer without a refresh token leaves the old one good.
    let refresh = issued.refresh_token.map(RefreshToken::into_secret).filter(|token| !token.is_empty());
    values.extend(refresh.map(|token| (REFRESH_TOKEN.into(), Secret::new(token))));
    Ok(values)
}

/// More lenient than the library's own: providers leave `token_type` out, and quote `expires_in`.
#[derive(Debug, Serialize, Deserialize)]
struct Issued {
    access_token: AccessToken,
    refresh_token: Option<RefreshToken>,
    #[serde(default)]
    expires_in: Value,
}

impl TokenResponse for Issued {
    type TokenType = BasicTokenType;

    fn access_token(&self) -> &AccessToken {
        &self.access_token
    }

    fn token_type(&self) -> &BasicTokenType {
        &BasicTokenType::Bearer
    }

    fn expires_in(&self) -> Option<Duration> {
        let seconds = self.expires_in.as_f64().or_else(|| self.expires_in.as_str()?.parse().ok())?;
        Duration::try_from_secs_f64(seconds).ok()
    }

    fn refresh_token(&self) -> Option<&RefreshToken> {
        self.refresh_token.as_ref()
    }

    fn scopes(&self) -> Option<&Vec<Scope>> {
        None
    }
}
