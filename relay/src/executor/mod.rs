//! Every request of every app passes these gates, in this order (spec §14):
//!
//! 1. Shape: a body only on a write and within its cap, well-formed headers, and a URL without
//!    credentials. A `snug-connection://` address is resolved here.
//! 2. Identity: only the rows of this app, in the space of the caller's token, count.
//! 3. Grant: exactly one approved row has the host as an API host, and allows the method.
//! 4. Ceiling: https, to that very host, on the default port. The scheme is looked at before the
//!    grant, so that an `http:` URL is told what is wrong with it.
//! 5. Address: nothing local or private, as a literal here and as a DNS answer when it is dialled.
//!    A [device](devices) of the owner's is the one exception: it has its own way, pinned or local.
//! 6. Confirm: a write goes back to the user first, unless a lasting approval covers it. No
//!    secret has been read yet.
//! 7. Strip: the app's credential-like, forbidden and misleading headers are dropped.
//! 8. Inject: the credential goes in, with a token that is renewed if it is due.
//! 9. Send: once, with no proxy, and a redirect is refused. After a 401 a token is renewed, and
//!    only a read is sent again.
//! 10. Read: under the size cap, as text, with every echo of a secret scrubbed.

mod devices;
mod doorbell;
mod grants;
mod headers;
mod limits;
mod recent;
mod response;
mod send;
mod target;

use std::{sync::Arc, time::SystemTime};

use devices::without_addresses;
use grants::{Grant, Grants};
use limits::Limits;
use recent::Recent;
use reqwest::{Certificate, dns::Resolve};
use send::Passed;
use snug_schemas::{
    error::{Code, WireError},
    limits::NET_REQUEST_BYTES,
    net::Method,
    relay::{ConnectionKey, Logged, NetCall, NetOutcome, Status},
};
use target::Target;
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Result,
    device::Devices,
    lasting::{self, Cover},
    oauth::Renewals,
    store::Store,
    upstream::{
        Upstream,
        address::{self, Blocked, SystemResolver},
    },
};

pub(crate) type Sent = Result<NetOutcome, WireError>;

pub struct Executor {
    store: Store,
    grants: Grants,
    limits: Limits,
    recent: Recent,
    renewals: Renewals,
    upstream: Upstream,
    devices: Devices,
    stopping: CancellationToken,
}

impl Executor {
    /// Uses the system's roots, and the system's resolver behind the address policy.
    pub fn new(store: Store) -> Result<Self> {
        Ok(Self::over(store, Upstream::guarded()?, Arc::new(SystemResolver)))
    }

    /// Dials whatever `resolver` answers and trusts only `roots`. The binary never calls this.
    pub fn with_network(store: Store, resolver: Arc<dyn Resolve>, roots: Vec<Certificate>) -> Result<Self> {
        Ok(Self::over(store, Upstream::new(resolver.clone(), Some(roots))?, resolver))
    }

    fn over(store: Store, upstream: Upstream, lan: Arc<dyn Resolve>) -> Self {
        let devices = Devices::new(store.clone(), lan);
        let renewals = Renewals::new(store.clone(), upstream.clone());
        let (grants, limits, recent, stopping) = Default::default();
        Self { store, grants, limits, recent, renewals, upstream, devices, stopping }
    }

    pub async fn execute(&self, space: u32, call: NetCall) -> NetOutcome {
        let outcome = self.pass_gates(space, &call).await.unwrap_or_else(NetOutcome::Refused);
        if call.for_model { without_addresses(outcome) } else { outcome }
    }

    /// Whether a grant covers the call and has what it needs. Nothing is sent.
    pub fn is_ready(&self, space: u32, call: &NetCall) -> bool {
        let grants = self.grants.of_app(&self.store, space, &call.app_id);
        let has_all = |grant: &Grant| {
            let credential = grant.credential(&self.store);
            credential.is_ok_and(|it| grant.class.and_then(|class| class.need(&it.values)).is_none())
        };
        grants.is_ok_and(|grants| aim(&grants, call).is_ok_and(|(grant, _)| has_all(grant)))
    }

    pub(crate) fn recent(&self, key: &ConnectionKey) -> Vec<Logged> {
        self.recent.of(key)
    }

    pub(crate) fn upstream(&self) -> &Upstream {
        &self.upstream
    }

    pub(crate) fn devices(&self) -> &Devices {
        &self.devices
    }

    /// Ends the polls that are held, which would keep the relay from stopping.
    pub(crate) fn hang_up(&self) {
        self.stopping.cancel();
    }

    pub(crate) async fn settle(&self) -> Result<()> {
        self.renewals.settle().await;
        self.devices.helpers.close().await
    }

    async fn pass_gates(&self, space: u32, call: &NetCall) -> Result<NetOutcome, WireError> {
        let (method, body) = (call.method, call.body.get().map(|body| body.as_str()));
        check_body(method, body)?;
        let headers = headers::parse(call.headers.get())?;
        // The grants are read after the wait, so a revocation stops what is queued too.
        let _turn = self.limits.wait(space, &call.app_id).await?;
        let grants = self.grants.of_app(&self.store, space, &call.app_id)?;
        let (grant, target) = aim(&grants, call)?;

        let outcome = async {
            if method.is_write() && !self.is_allowed(grant, &target, call).await? {
                let (host, url) = (target.url.host_str().unwrap_or_default().into(), target.url.to_string());
                return Ok(NetOutcome::Confirm {
                    host,
                    url,
                    grant: grant.row.approved_at.clone().unwrap_or_default(),
                    each_time: grant.is_linked(),
                    chat_name: devices::chat_name(grant, &target),
                });
            }
            self.send(&Passed { grant, method, target: &target, body }, headers::for_provider(headers)).await
        };
        let outcome = outcome.await;
        self.recent.note(&grant.row.key, method, lasting::target(&target.url), &outcome);
        outcome
    }

    /// Whether the user agreed to this write, just now or lastingly.
    async fn is_allowed(&self, grant: &Grant, target: &Target, call: &NetCall) -> Result<bool, WireError> {
        let is_confirmed = call.confirmed.get().is_some_and(|agreed| agreed == target.url.as_str());
        // A message goes out in the user's name, so nothing covers it but its own confirm.
        if grant.is_linked() {
            let refusal = || invalid("a lasting approval cannot cover a linked device's sends");
            return call.lasting.is_none().then_some(is_confirmed).ok_or_else(refusal);
        }
        let (key, method, url) = (grant.row.key.clone(), call.method, target.url.clone());
        if is_confirmed {
            if let Some(prefix) = call.lasting.get().cloned() {
                let made =
                    self.store.write_async(move |db| lasting::make(db, &key, method, &url, &prefix)).await;
                made.map_err(|error| invalid(error.to_string()))?;
            }
            return Ok(true);
        }
        let cover =
            self.store.write_async(move |db| lasting::spend(db, &key, method, &url, SystemTime::now()));
        match cover.await.map_err(storage_failed)? {
            Cover::Lacking => Ok(false),
            Cover::Journalled => Ok(true),
            Cover::OverCap => {
                let message = format!("lasting approvals allow a connection {} writes an hour", lasting::CAP);
                Err(WireError::new(Code::NetConfirmDenied, message))
            }
        }
    }
}

/// Gates 2 to 5.
fn aim<'a>(grants: &'a [Grant], call: &NetCall) -> Result<(&'a Grant, Target), WireError> {
    let target = target::resolve(&call.url, grants)?;
    let host = target.url.host().filter(|_| target.url.scheme() == "https");
    let host = host.ok_or_else(|| WireError::new(Code::NetSchemeBlocked, "only https URLs are allowed"))?;
    let grant = choose(grants, &target, call.method)?;
    match grant.class {
        Some(_) => devices::admit(grant, &target, call.method)?,
        None => address::judge_host(&host).map_err(|reason| blocked(&target, reason))?,
    }
    Ok((grant, target))
}

fn check_body(method: Method, body: Option<&str>) -> Result<(), WireError> {
    match body {
        Some(_) if !method.is_write() => {
            Err(invalid(format!("a {} request cannot have a body", method.as_str())))
        }
        Some(body) if body.len() > NET_REQUEST_BYTES => {
            Err(WireError::new(Code::NetSizeExceeded, format!("the body is over {NET_REQUEST_BYTES} bytes")))
        }
        _ => Ok(()),
    }
}

/// The one grant that covers this request.
fn choose<'a>(grants: &'a [Grant], target: &Target, method: Method) -> Result<&'a Grant, WireError> {
    let refuse = |message: String| Err(WireError::new(Code::NetNotApproved, message));
    let host = target.url.host_str().unwrap_or_default();
    let mut naming = grants.iter().filter(|grant| grant.names(host));
    let mut approved = naming.clone().filter(|grant| grant.is_approved());
    let grant = match (approved.next(), approved.next(), naming.next()) {
        (Some(grant), None, _) => grant,
        (Some(first), Some(second), _) => {
            let (first, second) = (&first.row.key.slot, &second.row.key.slot);
            let message = format!("the connections `{first}` and `{second}` both cover {}", target.shown);
            return Err(WireError::new(Code::NetAmbiguousConnection, message));
        }
        (None, _, Some(unapproved)) => return Err(not_approved(unapproved)),
        (None, _, None) => {
            return refuse(format!("no approved connection of this app covers {}", target.shown));
        }
    };
    let slot = &grant.row.key.slot;
    if let Some(port) = target.url.port() {
        return refuse(format!("the connection `{slot}` covers only the default port, not port {port}"));
    }
    if method.is_write() && !grant.row.allow_writes {
        return refuse(format!("the connection `{slot}` is approved for GET and HEAD only"));
    }
    Ok(grant)
}

fn invalid(message: impl AsRef<str>) -> WireError {
    WireError::new(Code::NetInvalidRequest, message)
}

fn not_approved(grant: &Grant) -> WireError {
    let (code, state) = match (grant.row.status, grant.row.imported) {
        (Status::Revoked, _) => (Code::NetNotApproved, "was revoked"),
        (_, true) => (Code::NetImportedUnapproved, "has not been approved since the app was imported"),
        (_, false) => (Code::NetNotApproved, "is not approved yet"),
    };
    WireError::new(code, format!("the connection `{}` {state}", grant.row.key.slot))
}

fn blocked(target: &Target, reason: Blocked) -> WireError {
    WireError::new(Code::NetSsrfBlocked, format!("{} is {reason}, which apps may not reach", target.shown))
}

fn storage_failed(error: Error) -> WireError {
    WireError::new(Code::HostError, error.to_string())
}
