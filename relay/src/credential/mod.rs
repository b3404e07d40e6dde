//! Puts a connection's values into a request, and knows what must then be kept from the app.

mod placement;
mod signing;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD};
pub use placement::Placement;
use placement::{Place, Source};
use reqwest::header::{HeaderMap, HeaderValue};
use snug_schemas::{
    connection::{
        Field, FieldKey, FieldType, Requirement,
        template::{Part, Value},
    },
    net::Method,
};
use url::{Position, Url, form_urlencoded};

use crate::{
    oauth::{self, Session},
    scrub::{SHORTEST_SECRET, Scrubber},
    store::{
        record::{self, Recorded},
        secrets::Values,
    },
};

/// A request as the app made it, which is what templates see.
pub struct Outgoing<'a> {
    pub method: Method,
    pub url: &'a Url,
    pub body: &'a str,
    /// Unix seconds.
    pub now: u64,
}

/// The parts of a request that carry the credential. It has no `Debug`, so it cannot be logged.
pub struct Injected<'a> {
    pub url: Url,
    pub headers: HeaderMap,
    pub scrubber: Cow<'a, Scrubber>,
}

pub struct Credential {
    placement: Placement,
    pub values: Values,
    pub session: Session,
    scrubber: Scrubber,
}

impl Credential {
    pub fn new(requirement: &Requirement, values: Values) -> Result<Self, String> {
        let placement = Placement::of(requirement)?;
        let fields = requirement.fields();
        if let Some(field) =
            fields.iter().find(|field| field.is_required() && !values.contains_key(&*field.key))
        {
            return Err(format!("`{}` ({}) needs a value", field.key, field.label));
        }
        let mut credential =
            Self { placement, session: Session::of(&values), values, scrubber: Scrubber::default() };
        credential.scrubber = credential.scrubber_for(fields)?;
        if !requirement.lan_host.is_none() {
            requirement.api_hosts().iter().for_each(|address| credential.scrubber.add_address(address));
        }
        Ok(credential)
    }

    /// A provider may still echo the tokens that these replace.
    pub fn succeeding(mut self, earlier: &Self) -> Self {
        earlier.hide_tokens(&mut self.scrubber);
        self
    }

    fn hide_tokens(&self, scrubber: &mut Scrubber) {
        scrubber.add(self.field(oauth::ACCESS_TOKEN));
        scrubber.add(self.field(oauth::REFRESH_TOKEN));
    }

    /// Covers each value, and each form of it that goes on the wire, which a provider may encode again.
    fn scrubber_for(&self, fields: &[Field]) -> Result<Scrubber, String> {
        let mut scrubber = Scrubber::default();
        let mut public = None;
        for rule in &self.placement.0 {
            match &rule.source {
                Source::Basic { user, .. } if self.field(user).contains(':') => {
                    return Err(format!(
                        "`{user}` cannot hold a colon, which separates it from the password"
                    ));
                }
                Source::Basic { user, password } => {
                    scrubber.add(&self.basic_token(user, password));
                    // Beside a real password, a user name is data that responses are full of. Without
                    // one it is the key.
                    public = Some(user.as_str()).filter(|_| self.field(password).len() >= SHORTEST_SECRET);
                }
                Source::AccessToken => {
                    self.hide_tokens(&mut scrubber);
                    public = Some(oauth::CLIENT_ID);
                }
                Source::Template(template) => {
                    for part in template.parts() {
                        if let Part::Base64(Value::Field(key)) = part {
                            scrubber.add(&STANDARD.encode(self.field(key)));
                        }
                    }
                }
            }
        }
        // A field's type is the proposer's word, so it alone never exempts a value.
        for field in fields
            .iter()
            .filter(|field| public != Some(field.key.as_str()) || field.r#type != FieldType::Text)
        {
            scrubber.add(self.field(&field.key));
        }
        Ok(scrubber)
    }

    /// Finds a value that could never be sent while the person who typed it is still there.
    pub fn rehearse(&self) -> Result<(), String> {
        let url = Url::parse("https://provider.example/").map_err(|error| error.to_string())?;
        self.inject(&Outgoing { method: Method::Get, url: &url, body: "", now: 0 }, HeaderMap::new())
            .map(drop)
    }

    /// The credential replaces any header or parameter of the app's that has the same name.
    pub fn inject(&self, request: &Outgoing, headers: HeaderMap) -> Result<Injected<'_>, String> {
        let mut injected =
            Injected { url: request.url.clone(), headers, scrubber: Cow::Borrowed(&self.scrubber) };
        for rule in &self.placement.0 {
            let text = match &rule.source {
                Source::Basic { user, password } => {
                    format!("Basic {}", self.basic_token(user, password))
                }
                Source::AccessToken => format!("Bearer {}", self.field(oauth::ACCESS_TOKEN)),
                Source::Template(template) => {
                    let parts = template
                        .parts()
                        .iter()
                        .map(|part| self.render(part, request, &mut injected.scrubber));
                    parts.collect::<Result<_, _>>()?
                }
            };
            match &rule.place {
                Place::Query(name) => set_parameter(&mut injected.url, name, &text),
                Place::Header(name) => {
                    let mut value = HeaderValue::try_from(text).map_err(|_| {
                        format!("the `{name}` header would hold a line break, or something else that is not printable ASCII")
                    })?;
                    value.set_sensitive(true);
                    injected.headers.insert(name, value);
                }
            }
        }
        Ok(injected)
    }

    fn render(
        &self,
        part: &Part,
        request: &Outgoing,
        scrubber: &mut Cow<Scrubber>,
    ) -> Result<String, String> {
        let text = |value| self.value(value, request);
        let signature = match part {
            Part::Value(value) => return Ok(text(value).into_owned()),
            Part::Base64(value) => return Ok(STANDARD.encode(&*text(value))),
            Part::HmacSha256 { key, message } => signing::hmac_hex(&text(key), &text(message)),
            Part::HmacSha256B64 { key, message } => {
                signing::hmac_base64(&text(key), &message.iter().map(text).collect::<String>())?
            }
            Part::CdpJwt { name, key } => signing::cdp_jwt(self.field(name), self.field(key), request)?,
        };
        // A signature can be replayed, so it is as secret as its key.
        scrubber.to_mut().add(&signature);
        Ok(signature)
    }

    fn value<'a>(&'a self, value: &'a Value, request: &'a Outgoing) -> Cow<'a, str> {
        Cow::Borrowed(match value {
            Value::Literal(text) => text,
            Value::Field(key) => self.field(key),
            Value::Method => request.method.as_str(),
            Value::Url => request.url.as_str(),
            Value::PathAndQuery => &request.url[Position::BeforePath..Position::AfterQuery],
            Value::Body => request.body,
            Value::Timestamp => return request.now.to_string().into(),
        })
    }

    /// An optional field that was left blank is empty.
    fn field(&self, key: &str) -> &str {
        self.values.get(key).map_or("", |value| value.expose())
    }

    fn basic_token(&self, user: &FieldKey, password: &FieldKey) -> String {
        STANDARD.encode(format!("{}:{}", self.field(user), self.field(password)))
    }
}

/// The URL and headers of a GET of the relay's own to the first API host.
pub fn signed_get(
    requirement: &Requirement,
    values: &Values,
    path: &str,
) -> Result<(Url, HeaderMap), String> {
    let host = requirement.api_hosts().first().ok_or("the connection has no host")?;
    let url = Url::parse(&format!("https://{host}{path}")).map_err(|error| error.to_string())?;
    let outgoing = Outgoing { method: Method::Get, url: &url, body: "", now: record::now() / 1000 };
    let credential = Credential::new(requirement, values.clone())?;
    credential.inject(&outgoing, HeaderMap::new()).map(|injected| (injected.url, injected.headers))
}

/// Leaves the other parameters spelled as they were, since a signature may cover them.
fn set_parameter(url: &mut Url, name: &str, value: &str) {
    let is_other =
        |pair: &&str| form_urlencoded::parse(pair.as_bytes()).next().is_some_and(|(key, _)| key != name);
    let others = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
    url.set_query(Some(&others));
    url.query_pairs_mut().append_pair(name, value);
}
