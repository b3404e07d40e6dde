//! One step of a pairing. The hub and the terminal both come through here, and repeat it.

use reqwest::header::HeaderMap;
use snug_schemas::{
    connection::Requirement,
    linked::{Route, SessionStatus, SyncStatus},
    relay::{ConnectionKey, PairingCall, PairingStep, Status},
};

use super::{Class, Devices, Record, hue, lan, linked};
use crate::{
    Error, Result,
    store::{
        Store,
        record::Recorded,
        rows::{self, Row},
        secrets::{self, Values},
    },
};

/// An approved connection to a device, and what is stored for it.
pub(super) struct Attempt<'a> {
    store: &'a Store,
    row: Row,
    pub values: Values,
}

pub async fn step(store: &Store, devices: &Devices, call: PairingCall) -> Result<PairingStep> {
    let (mut attempt, class) = Attempt::read(store, &call.key)?;
    if let Some(obstacle) = class.obstacle(call.key.space) {
        return Err(Error::Invalid(obstacle));
    }
    match class {
        Class::Bridge => hue::pair(&mut attempt, &devices.lan).await,
        Class::Lan => lan::pair(&mut attempt, &devices.lan).await,
        Class::Linked(_) => linked::pair(&mut attempt, &devices.helpers, call.is_first).await,
    }
}

/// How much of a linked device's history has come.
pub async fn history(store: &Store, devices: &Devices, key: &ConnectionKey) -> Result<SyncStatus> {
    let record = Record::of(&Attempt::read(store, key)?.0.values);
    let helper = devices.helpers.get(record.link().ok_or(Error::Stale)?).await?;
    helper.wizard::<SessionStatus>(Route::SessionStatus).await.map(|status| status.sync)
}

/// Forgets the credential and the pin, or the link.
pub fn unlink(store: &Store, key: &ConnectionKey) -> Result<()> {
    if !Attempt::read(store, key)?.1.issues_credential() {
        return Err(Error::Invalid("this connection's credential was typed; revoke it instead".into()));
    }
    store.write(|db| secrets::erase(db, key))
}

impl<'a> Attempt<'a> {
    fn read(store: &'a Store, key: &ConnectionKey) -> Result<(Self, Class)> {
        let db = store.db();
        let row = rows::get(&db, key)?;
        let class = Class::of(&row.current.requirement).filter(|_| row.status == Status::Approved);
        let class =
            class.ok_or_else(|| Error::Invalid("this is no approved connection to a device".into()))?;
        let values = secrets::bound_to(&db, key, &row.current.requirement.reach())?;
        Ok((Self { store, row, values }, class))
    }

    pub fn requirement(&self) -> &Requirement {
        &self.row.current.requirement
    }

    /// The values of a connection whose one credential is `secret`.
    pub fn issued(&self, secret: &str) -> Values {
        let fields = self.requirement().fields().iter().take(1);
        fields.map(|field| (field.key.to_string(), crate::Secret::new(secret))).collect()
    }

    /// The target and headers of a GET that carries `values`.
    pub fn signed(&self, values: &Values, path: &str) -> Result<(url::Url, HeaderMap)> {
        crate::credential::signed_get(self.requirement(), values, path).map_err(Error::Invalid)
    }

    /// Stores `values`, unless a revocation, an approval or another attempt came first.
    pub async fn keep(&mut self, values: Values) -> Result<()> {
        let (key, approved_at) = (self.row.key.clone(), self.row.approved_at.clone());
        let (hosts, old) = (self.requirement().reach(), std::mem::replace(&mut self.values, values.clone()));
        let swap = move |db: &_| {
            let stands = rows::find(db, &key)?.is_some_and(|row| row.approved_at == approved_at);
            (stands && secrets::swap(db, &key, &hosts, &old, &values)?).then_some(()).ok_or(Error::Stale)
        };
        self.store.write_async(swap).await
    }
}
