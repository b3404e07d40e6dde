//! Token-claim pairing (spec §12.12): a setup token is traded, once, for a user name and password.
//!
//! No error repeats the token or the answer, since each is a credential.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::percent_decode_str;
use reqwest::{Method, Request, StatusCode, header::CONTENT_LENGTH};
use snug_schemas::{
    connection::{Kind, Requirement, registry},
    relay::ReviewField,
};
use url::Url;

use crate::{
    Error, Result, Secret,
    credential::signed_get,
    error::Trouble,
    oauth::Session,
    store::{
        record::{self, Recorded, State},
        secrets::Values,
    },
    upstream::{Upstream, check_url},
};

pub const FIELD: &str = "setup_token";
const ANSWER_BYTES: usize = 4096;
const TIME: Duration = Duration::from_secs(30);

/// The path of the URL that a claim gives, if this requirement is paired by one.
pub fn path(requirement: &Requirement) -> Option<&'static str> {
    registry::find(requirement)?.claim_path.as_deref().filter(|_| requirement.kind == Kind::BasicAuth)
}

/// What a review asks for, in place of the fields that the claim fills.
pub fn field(stored: bool) -> ReviewField {
    ReviewField {
        key: FIELD.into(),
        label: "Setup token".into(),
        masked: true,
        description: Some("The relay trades it for a credential of its own.".into()),
        placeholder: None,
        required: true,
        stored,
    }
}

pub async fn redeem(upstream: &Upstream, requirement: &Requirement, token: &str) -> Result<Values> {
    let hosts = requirement.api_hosts();
    let url =
        decode(token).ok_or_else(|| Error::Invalid("this is not a setup token; copy it again".into()))?;
    check_url(&url, hosts)
        .map_err(|cause| Error::Invalid(format!("the setup token is not used, as {cause}")))?;
    let mut request = Request::new(Method::POST, url);
    request.headers_mut().insert(CONTENT_LENGTH, 0.into());
    let (status, answer) = upstream.fetch(request, hosts, TIME).await.map_err(Trouble::Down)?;
    match status {
        StatusCode::OK => {}
        StatusCode::FORBIDDEN => {
            return Err(Trouble::Refused("the setup token is spent; make a new one".into()).into());
        }
        other => return Err(Trouble::Down(format!("status {}", other.as_u16())).into()),
    }
    let mut values = credentials(&answer, requirement)
        .ok_or_else(|| Trouble::Down("its answer is not an access URL on the approved host".into()))?;

    // The token is spent, so only a refusal is a reason to throw away what it bought.
    let session = match verify(upstream, requirement, &values).await {
        Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            return Err(Trouble::Refused(
                "the claimed credential does not work; make a new setup token".into(),
            )
            .into());
        }
        Some(status) if status.is_success() => {
            Session { status: State::Connected, claim_verified_at: Some(record::now()), ..Session::default() }
        }
        _ => Session::default(),
    };
    session.put(&mut values);
    Ok(values)
}

fn decode(token: &str) -> Option<Url> {
    let token = token.split_whitespace().collect::<String>().replace('-', "+").replace('_', "/");
    Url::parse(str::from_utf8(&STANDARD_NO_PAD.decode(token.trim_end_matches('=')).ok()?).ok()?).ok()
}

fn credentials(answer: &[u8], requirement: &Requirement) -> Option<Values> {
    let mut url = Url::parse(str::from_utf8(answer).ok().filter(|text| text.len() <= ANSWER_BYTES)?).ok()?;
    let secret =
        |text: &str| percent_decode_str(text).decode_utf8().ok().filter(|it| !it.is_empty()).map(Secret::new);
    let secrets = [secret(url.username())?, secret(url.password()?)?];
    url.set_username("").and(url.set_password(None)).ok()?;
    check_url(&url, requirement.api_hosts()).ok()?;
    let keys = requirement.fields().iter().map(|field| field.key.to_string());
    (url.path().trim_end_matches('/') == path(requirement)?).then(|| keys.zip(secrets).collect())
}

async fn verify(upstream: &Upstream, requirement: &Requirement, values: &Values) -> Option<StatusCode> {
    let (url, headers) =
        signed_get(requirement, values, &requirement.test_request.get()?.path_and_query).ok()?;
    let mut request = Request::new(Method::GET, url);
    *request.headers_mut() = headers;
    upstream.fetch(request, requirement.api_hosts(), TIME).await.ok().map(|(status, _)| status)
}
