//! Gets a connection a new access token, once for all the requests that want one.
//!
//! A provider that rotates refresh tokens ends the sign-in when it sees an old one again. So only
//! one renewal runs at a time, it runs to its end even if its caller leaves, and what it brings is
//! on disk before anyone uses it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared, join_all},
};
use snug_schemas::{
    connection::{Kind, Requirement},
    relay::ConnectionKey,
};

use super::{ACCESS_TOKEN, Endpoint, REFRESH_TOKEN, Session, need};
use crate::{
    Secret,
    error::Trouble,
    store::{
        Store,
        record::{Recorded, State},
        rows::Row,
        secrets::{self, Values},
    },
    upstream::Upstream,
};

type Flight = Shared<BoxFuture<'static, Result<Values, Trouble>>>;

#[derive(Clone)]
pub struct Renewals {
    store: Store,
    upstream: Upstream,
    /// By the requirement's version too, so that nobody gets a token that was issued for other terms.
    flights: Arc<Mutex<HashMap<(ConnectionKey, u32), Flight>>>,
}

impl Renewals {
    pub fn new(store: Store, upstream: Upstream) -> Self {
        Self { store, upstream, flights: Arc::default() }
    }

    /// The connection's values, once `spent` has been replaced, by this call or by another.
    pub async fn renew(&self, row: &Row, spent: Option<&Secret>) -> Result<Values, Trouble> {
        let id = (row.key.clone(), row.version);
        let start = || {
            let (this, id) = (self.clone(), id.clone());
            let (requirement, spent) = (row.current.requirement.clone(), spent.cloned());
            let task = tokio::spawn(async move {
                let outcome = this.fly(&id.0, &requirement, spent).await;
                this.flights().remove(&id);
                outcome
            });
            task.map(|outcome| outcome.unwrap_or_else(|_| Err(Trouble::Down("the relay is stopping".into()))))
        };
        let flight = self.flights().entry(id.clone()).or_insert_with(|| start().boxed().shared()).clone();
        flight.await
    }

    /// Waits for the renewals under way, whose tokens would otherwise be lost.
    pub async fn settle(&self) {
        let flights: Vec<_> = self.flights().values().cloned().collect();
        join_all(flights).await;
    }

    async fn fly(
        &self,
        key: &ConnectionKey,
        requirement: &Requirement,
        spent: Option<Secret>,
    ) -> Result<Values, Trouble> {
        let unstored = |error| Trouble::Down(format!("{error}"));
        let reach = requirement.reach();
        let old = secrets::bound_to(&self.store.db(), key, &reach).map_err(unstored)?;
        if old.is_empty() || need(requirement, &old).is_some() {
            return Err(Trouble::Refused("the sign-in has ended".into()));
        }
        if old.get(ACCESS_TOKEN) != spent.as_ref() {
            return Ok(old);
        }
        let outcome = Endpoint::new(&self.upstream, requirement, &old).renew().await;
        let session = Session::of(&old);
        // With nothing to renew it with, one 401 is no reason to give up a token that has time left.
        let is_over = requirement.kind == Kind::Oauth2AuthCode
            && (old.contains_key(REFRESH_TOKEN) || session.has_ended());
        let new = match &outcome {
            Ok(new) => new.clone(),
            Err(Trouble::Refused(_)) if is_over => {
                let mut new = old.clone();
                Session { status: State::Expired, ..session }.put(&mut new);
                new
            }
            Err(_) => return outcome,
        };
        let key = key.clone();
        match self
            .store
            .write_async(move |db| secrets::swap(db, &key, &reach, &old, &new))
            .await
            .map_err(unstored)?
        {
            true => outcome,
            false => Err(Trouble::Down("the connection changed while its token was being renewed".into())),
        }
    }

    fn flights(&self) -> MutexGuard<'_, HashMap<(ConnectionKey, u32), Flight>> {
        self.flights.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
