//! The way to a device on the local network: https to one private address, under a pin.

pub mod address;
mod pin;

use std::{
    collections::HashMap,
    net::Ipv4Addr,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use pin::Pin;
use reqwest::dns::Resolve;
use snug_schemas::{
    connection::{Host, List, Requirement},
    json::Opt,
    relay::PairingStep,
};

use super::{Record, pairing::Attempt, record::LanPin};
use crate::{
    Error, Result,
    store::{
        record::{self, Recorded, State},
        secrets::Values,
    },
    upstream::{Upstream, careful_client},
};

/// A device that is there answers at once, and one that has moved never does.
const CONNECT_TIME: Duration = Duration::from_secs(4);
const TIME: Duration = Duration::from_secs(30);

pub struct Lan {
    resolver: Arc<dyn Resolve>,
    /// By address and fingerprint, so that connections are used again, and only under their own pin.
    lines: Mutex<HashMap<(Ipv4Addr, String), Line>>,
}

#[derive(Clone)]
pub struct Line {
    pub upstream: Upstream,
    pub pin: Arc<Pin>,
}

impl Lan {
    pub fn new(resolver: Arc<dyn Resolve>) -> Self {
        Self { resolver, lines: Mutex::default() }
    }

    pub async fn pinned(&self, requirement: &Requirement, fingerprint: &str) -> Result<Line> {
        let key = (address_of(requirement)?, fingerprint.to_owned());
        let lines = || self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = lines().get(&key) {
            return Ok(line.clone());
        }
        let line = self.line(requirement, Some(fingerprint)).await?;
        Ok(lines().entry(key).or_insert(line).clone())
    }

    /// Without a fingerprint, it keeps to the first certificate that it meets.
    pub(super) async fn line(&self, requirement: &Requirement, fingerprint: Option<&str>) -> Result<Line> {
        let unfit = |cause: &dyn std::fmt::Display| Error::Setup(format!("cannot call the device: {cause}"));
        let name = address_of(requirement)?.to_string().parse().map_err(|error| unfit(&error))?;
        let place = self.resolver.resolve(name).await.map_err(|error| unfit(&error))?.next();
        let mut place = place.ok_or_else(|| unfit(&"its address leads nowhere"))?;
        if place.port() == 0 {
            place.set_port(443);
        }
        let pin = Pin::new(fingerprint);
        let client = careful_client()
            .https_only(true)
            .connect_timeout(CONNECT_TIME)
            .tls_backend_preconfigured(pin.tls().map_err(|error| unfit(&error))?);
        Ok(Line { upstream: Upstream::to(format!("https://{place}"), client, TIME)?, pin })
    }
}

impl Line {
    /// Makes `values` those of a pairing that has just been verified over this line.
    pub(super) fn verified(&self, mut values: Values) -> Values {
        let record = Record {
            status: State::Connected,
            lan_pin: self.pin.fingerprint().map(|seen| LanPin { fingerprint: seen.into() }),
            lan_verified_at: Some(record::now()),
            ..Record::default()
        };
        record.put(&mut values);
        values
    }
}

/// The only kind of address for which gate 5 is waived.
pub fn address_of(requirement: &Requirement) -> Result<Ipv4Addr> {
    let host =
        requirement.api_hosts().first().filter(|host| host.is_lan() && !requirement.lan_host.is_none());
    let missing = || Error::Invalid("the device's address is needed".into());
    host.and_then(|host| host.parse().ok()).ok_or_else(missing)
}

pub fn with_address(requirement: &Requirement, typed: &str) -> Result<Requirement> {
    let host =
        address::parse(typed).and_then(|address| Host::new(&address.to_string())).map_err(Error::Invalid)?;
    let mut requirement = requirement.clone();
    requirement.declared_api_hosts = Opt(List::new(vec![host]));
    Ok(requirement)
}

pub(super) fn unreachable(requirement: &Requirement, cause: String) -> Error {
    let address = requirement.api_hosts().first().map_or("", |host| host);
    Error::Device(format!(
        "nothing usable answers at {address} ({cause}); check the address, and that the device is on"
    ))
}

/// Pins a device whose credential, if any, was typed. Only a new approval drops an earlier pin.
pub(super) async fn pair(attempt: &mut Attempt<'_>, lan: &Lan) -> Result<PairingStep> {
    let (requirement, record) = (attempt.requirement(), Record::of(&attempt.values));
    let line = lan.line(requirement, record.pin()).await?;
    let probe = requirement.test_request.get().map(|test| test.path_and_query.as_str());
    let (url, headers) = attempt.signed(&attempt.values, probe.unwrap_or("/"))?;
    let status = match line.upstream.open(&url, headers).await {
        Ok(response) => response.status(),
        Err(_) if line.pin.has_refused() && record.pin().is_some() => {
            let mut values = attempt.values.clone();
            Record { status: State::Error, ..record }.put(&mut values);
            attempt.keep(values).await?;
            let advice = "the device has another certificate; if you trust it, approve the connection again";
            return Err(Error::Device(advice.into()));
        }
        Err(cause) => return Err(unreachable(requirement, cause)),
    };
    // What a device answers at `/` says nothing about the credential, so any answer will do there.
    if probe.is_some() && !status.is_success() {
        let what = if matches!(status.as_u16(), 401 | 403) {
            "refused the credential"
        } else {
            "failed the test call"
        };
        return Err(Error::Device(format!("the device {what} (status {})", status.as_u16())));
    }
    attempt.keep(line.verified(attempt.values.clone())).await.map(|()| PairingStep::Connected)
}
