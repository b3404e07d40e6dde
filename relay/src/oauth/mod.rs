//! OAuth: the sign-in, the tokens that it leaves, and their renewal (spec §13).
//!
//! Tokens are secrets of their connection, under the names that the user file gives them.

mod endpoint;
mod renewal;
mod session;
pub mod sign_in;

pub use endpoint::Endpoint;
pub use renewal::Renewals;
use rusqlite::Connection as Db;
pub use session::Session;
use snug_schemas::{
    connection::{HttpsUrl, Kind, Requirement},
    json::Opt,
    relay::Need,
};
use url::Url;

use crate::store::{
    record::{self, Recorded, State},
    rows::{self, Row},
    secrets::{self, Values},
};

pub const CLIENT_ID: &str = "client_id";
pub const CLIENT_SECRET: &str = "client_secret";
pub const ACCESS_TOKEN: &str = "access_token";
pub const REFRESH_TOKEN: &str = "refresh_token";
/// What a provider handed out, as against what a person typed.
pub const ISSUED: [&str; 3] = [ACCESS_TOKEN, REFRESH_TOKEN, record::KEY];

/// Fails with what an OAuth requirement lacks. The schema demands none of it.
pub fn check(requirement: &Requirement) -> Result<(), String> {
    let kind = requirement.kind.as_str();
    let signs_in = requirement.kind == Kind::Oauth2AuthCode;
    for key in [CLIENT_ID].into_iter().chain((!signs_in).then_some(CLIENT_SECRET)) {
        if !requirement.fields().iter().any(|field| field.key.as_str() == key && field.is_required()) {
            return Err(format!("the kind {kind} needs a required field with the key `{key}`"));
        }
    }
    let urls = endpoints(requirement);
    for name in ["tokenUrl"].into_iter().chain(signs_in.then_some("authorizeUrl")) {
        if !urls.iter().any(|(given, _)| *given == name) {
            return Err(format!("the kind {kind} needs `endpoints.{name}`"));
        }
    }
    match urls.iter().find(|(_, url)| url.port().is_some()) {
        Some((name, _)) => {
            Err(format!("`endpoints.{name}` names a port, and a host is approved for 443 only"))
        }
        None => Ok(()),
    }
}

/// Each by its key in the requirement. Other kinds may have some, but never use them.
pub fn endpoints(requirement: &Requirement) -> Vec<(&'static str, Url)> {
    let Some(urls) = requirement.endpoints.get().filter(|_| requirement.kind.is_oauth()) else {
        return Vec::new();
    };
    let named = |(name, url): (_, &Opt<HttpsUrl>)| Some((name, Url::parse(url.get()?).ok()?));
    [
        ("authorizeUrl", &urls.authorize_url),
        ("tokenUrl", &urls.token_url),
        ("refreshUrl", &urls.refresh_url),
        ("revokeUrl", &urls.revoke_url),
    ]
    .into_iter()
    .filter_map(named)
    .collect()
}

/// Whether a person has to sign in before the connection works.
pub fn need(requirement: &Requirement, values: &Values) -> Option<Need> {
    if requirement.kind != Kind::Oauth2AuthCode {
        None
    } else if Session::of(values).status == State::Expired {
        Some(Need::SignInAgain)
    } else {
        (!values.contains_key(ACCESS_TOKEN) && !values.contains_key(REFRESH_TOKEN)).then_some(Need::SignIn)
    }
}

/// Whether another connection is signed in through the same client. A provider may end all of a
/// client's tokens when one is revoked, and Google does so for the project, whose number a client ID starts with.
pub(crate) fn shares_sign_in(db: &Db, row: &Row, values: &Values) -> crate::Result<bool> {
    let grant = |row: &Row, values: &Values| {
        let (_, url) =
            endpoints(&row.current.requirement).into_iter().find(|(name, _)| *name == "revokeUrl")?;
        let client = values.get(CLIENT_ID)?.expose();
        let project = client.split_once('-').filter(|_| client.ends_with(".apps.googleusercontent.com"));
        Some((url, project.map_or(client, |(project, _)| project).to_owned()))
    };
    let Some(own) = grant(row, values) else { return Ok(false) };
    for other in rows::all(db)?.iter().filter(|other| other.key != row.key) {
        let values = secrets::bound_to(db, &other.key, &other.current.requirement.reach())?;
        let is_live =
            values.contains_key(ACCESS_TOKEN) && need(&other.current.requirement, &values).is_none();
        if is_live && grant(other, &values).as_ref() == Some(&own) {
            return Ok(true);
        }
    }
    Ok(false)
}
