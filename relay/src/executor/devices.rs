//! Gates 5, 8 and 9 for a request that ends at a device.

use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue};
use snug_schemas::{
    error::{Code, WireError},
    json::Int,
    linked::{Chats, Route, admit_app},
    net::Method,
    relay::NetOutcome,
};

use super::{Executor, Sent, grants::Grant, invalid, send::Passed, storage_failed, target::Target};
use crate::{
    Error,
    credential::Credential,
    device::{Class, ONLY_THE_OWNER, Record, hue::Command, lan, linked},
    scrub::hide_lan_addresses,
    store::{
        OWNER_SPACE,
        record::{Recorded, State},
        secrets,
    },
};

/// Stands in for gate 5. The host is the grant's own, which is a private address or a helper's name.
pub(super) fn admit(grant: &Grant, target: &Target, method: Method) -> Result<(), WireError> {
    if grant.row.key.space != OWNER_SPACE {
        return Err(WireError::new(Code::NetSsrfBlocked, ONLY_THE_OWNER));
    }
    if grant.is_linked() { route(target, method).map(drop) } else { Ok(()) }
}

fn route(target: &Target, method: Method) -> Result<Route, WireError> {
    admit_app(method.as_str(), target.url.path())
        .map(|it| it.route)
        .map_err(|cause| invalid(cause.to_string()))
}

/// What the user calls the chat that a message would go to.
pub(super) fn chat_name(grant: &Grant, target: &Target) -> Option<String> {
    let jid = admit_app(Method::Post.as_str(), target.url.path()).ok()?.jid;
    grant.chat_names().get(&jid).filter(|name| **name != jid).cloned()
}

/// What an app is never given cannot be passed on to a model.
pub(super) fn without_addresses(mut outcome: NetOutcome) -> NetOutcome {
    match &mut outcome {
        NetOutcome::Response { headers, body, .. } => {
            let length = body.len().to_string();
            headers.values_mut().chain([&mut *body]).for_each(|text| *text = hide_lan_addresses(text));
            if let Some(stated) = headers.get_mut(CONTENT_LENGTH.as_str()).filter(|stated| **stated == length)
            {
                *stated = body.len().to_string();
            }
        }
        NetOutcome::Refused(error) => error.message = hide_lan_addresses(&error.message).into(),
        NetOutcome::Confirm { .. } => {}
    }
    outcome
}

impl Executor {
    pub(super) async fn send_to_device(
        &self,
        class: Class,
        credential: &Credential,
        request: &Passed<'_>,
        headers: HeaderMap,
    ) -> Sent {
        if let Class::Linked(_) = class {
            return self.send_to_helper(credential, request).await;
        }
        let &Passed { grant, method, target, body } = request;
        let line = self.line(grant, credential).await?;
        let send = self.send_by(&line.upstream, credential, request, headers);
        let sent = if class == Class::Bridge {
            let pace = self.devices.paces.of(lan::address_of(&grant.row.current.requirement).map_err(unfit)?);
            if method.is_write() {
                let (is_put, body) = (method == Method::Put, body.unwrap_or_default());
                let sent = pace.command(Command::new(&grant.row.key, is_put, target.url.path(), body), send);
                let Some(sent) = sent.await else { return Ok(replaced(target.url.path())) };
                sent
            } else {
                pace.read(send).await
            }
        } else {
            send.await
        };
        match sent {
            Ok(answer) => {
                self.note_pairing(grant, credential, true).await.map(|()| without_addresses(answer))
            }
            Err(error) if error.is(Code::NetFetchFailed) && line.pin.has_refused() => {
                self.note_pairing(grant, credential, false).await?;
                Err(grant
                    .auth_failed("the certificate at its address is not the one that was paired; pair again"))
            }
            Err(mut error) => {
                if error.is(Code::NetFetchFailed) && error.retryable {
                    let advice = "If the device has a new address, give that under Connections";
                    error.message = format!("{}. {advice}", &*error.message).into();
                }
                error.message = hide_lan_addresses(&error.message).into();
                Err(error)
            }
        }
    }

    pub(super) async fn line(&self, grant: &Grant, credential: &Credential) -> Result<lan::Line, WireError> {
        let record = Record::of(&credential.values);
        let pin = record.pin().ok_or_else(|| grant.auth_failed("pair the device first"))?;
        self.devices.lan.pinned(&grant.row.current.requirement, pin).await.map_err(unfit)
    }

    pub(super) async fn helper(
        &self,
        grant: &Grant,
        credential: &Credential,
    ) -> Result<linked::Helper, WireError> {
        let record = Record::of(&credential.values);
        let link = record.link().ok_or_else(|| grant.auth_failed("pair the device first"))?;
        self.devices.helpers.get(link).await.map_err(unfit)
    }

    /// None of the app's headers go on: the helper has no use for them, and one could be the wizard's.
    async fn send_to_helper(&self, credential: &Credential, request: &Passed<'_>) -> Sent {
        let helper = self.helper(request.grant, credential).await?;
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        let mut answer = self.send_by(&helper.upstream, credential, request, headers).await?;
        if let NetOutcome::Response { status, body, identities, .. } = &mut answer {
            if status.get() == 401 {
                self.note_pairing(request.grant, credential, false).await?;
                return Err(request.grant.auth_failed("the helper no longer knows this link; link again"));
            }
            if status.get() == 200 && route(request.target, request.method)? == Route::Chats {
                // Names that the host does not learn could reach a model, so the app does not get them either.
                let unreadable = |_| {
                    WireError::new(Code::NetFetchFailed, "the helper's list of chats cannot be read")
                        .retryable(false)
                };
                let list: Chats = serde_json::from_str(body).map_err(unreadable)?;
                self.note_pairing(request.grant, credential, !list.sync.needs_relink).await?;
                *identities = linked::identities(&list);
                request.grant.chat_names().extend(list.chats.into_iter().map(|chat| (chat.jid, chat.name)));
            }
        }
        Ok(answer)
    }

    /// Lets the owner's review say whether the device still honours its pairing.
    async fn note_pairing(
        &self,
        grant: &Grant,
        credential: &Credential,
        holds: bool,
    ) -> Result<(), WireError> {
        let record = Record::of(&credential.values);
        if (record.status == State::Error) != holds {
            return Ok(());
        }
        let (old, mut new) = (credential.values.clone(), credential.values.clone());
        Record { status: if holds { State::Connected } else { State::Error }, ..record }.put(&mut new);
        let (key, hosts) = (grant.row.key.clone(), grant.row.current.requirement.reach());
        let noted = self.store.write_async(move |db| secrets::swap(db, &key, &hosts, &old, &new));
        noted.await.map(drop).map_err(storage_failed)
    }
}

/// What a bridge answers to a command that it accepts. The later command's answer tells how both fared.
fn replaced(path: &str) -> NetOutcome {
    let mut segments = path.rsplit('/');
    let body =
        serde_json::json!({ "errors": [], "data": [{ "rid": segments.next(), "rtype": segments.next() }] });
    NetOutcome::Response {
        status: Int::new(200).expect("200 is a status"),
        headers: [(CONTENT_TYPE.to_string(), "application/json".into())].into(),
        body: body.to_string(),
        identities: Vec::new(),
    }
}

/// Nothing was sent.
fn unfit(error: Error) -> WireError {
    WireError::new(Code::NetFetchFailed, error.to_string()).retryable(matches!(error, Error::Device(_)))
}
