//! One long poll for all of an app's devices (spec §20.5). The cursor holds a place for each slot.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt, future::join_all, stream::FuturesUnordered};
use snug_schemas::{
    json::{Json, to_text},
    relay::{HOLD_MS, Listen, Rung},
};
use tokio::time::{sleep, timeout};

use super::{Executor, grants::Grant};
use crate::{
    Error, Result,
    credential::signed_get,
    device::{Class, Heard, News, Record, hue, linked},
    store::{OWNER_SPACE, record::Recorded},
};

/// How soon an approval, a pairing or a revocation reaches a poll that is held.
const GRANT_PAUSE: Duration = Duration::from_millis(200);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// A slot that takes longer to give its first place is left out, and later gets a resync.
const FIRST_TIME: Duration = Duration::from_secs(2);

type Places = BTreeMap<String, String>;

impl Executor {
    pub async fn listen(&self, space: u32, Listen { app_id, cursor }: Listen) -> Result<Rung> {
        let grants =
            || self.grants.of_app(&self.store, space, &app_id).map_err(|it| Error::Setup(it.to_string()));
        // One that cannot be read knows no slot, so each gets a resync.
        let mut places: Places = serde_json::from_str(&cursor).unwrap_or_default();
        let hold = async {
            loop {
                let held = grants()?;
                let ringing: Vec<_> = held.iter().filter(|grant| self.rings(grant)).collect();
                places.retain(|slot, _| ringing.iter().any(|grant| grant.row.key.slot == *slot));
                if cursor.is_empty() {
                    let firsts = ringing.iter().map(|grant| timeout(FIRST_TIME, self.hear(grant, None)));
                    return Ok(join_all(firsts).await.into_iter().flatten().flatten().collect());
                }
                let is_same =
                    || grants().is_ok_and(|now| Arc::ptr_eq(&now, &held) || now.len() + held.len() == 0);
                let changed = async {
                    while is_same() {
                        sleep(GRANT_PAUSE).await;
                    }
                };
                tokio::select! {
                    news = self.first_news(&ringing, &places) => if is_same() { return Ok::<Vec<_>, Error>(news) },
                    () = changed => {}
                }
            }
        };
        let news = tokio::select! {
            news = timeout(Duration::from_millis(HOLD_MS.into()), hold) => news.unwrap_or(Ok(Vec::new()))?,
            () = self.stopping.cancelled() => Vec::new(),
        };
        let mut events = Vec::new();
        for (slot, Heard { place, news }) in news {
            events.extend(news.events(&slot).iter().map(Json::of));
            places.insert(slot, place);
        }
        Ok(Rung { events, cursor: to_text(&places) })
    }

    fn rings(&self, grant: &Grant) -> bool {
        matches!(grant.class, Some(Class::Bridge | Class::Linked(_)))
            && grant.is_approved()
            && grant.row.key.space == OWNER_SPACE
            && grant.credential(&self.store).is_ok()
    }

    /// Waits for one slot to have news, and takes that of any other which has some too.
    async fn first_news(&self, ringing: &[&Grant], places: &Places) -> Vec<(String, Heard)> {
        let mut all = FuturesUnordered::new();
        for grant in ringing {
            all.push(self.keep_hearing(grant, places.get(&grant.row.key.slot).map_or("", |place| place)));
        }
        let Some(first) = all.next().await else { return std::future::pending().await };
        std::iter::once(first).chain(std::iter::from_fn(|| all.next().now_or_never().flatten())).collect()
    }

    async fn keep_hearing(&self, grant: &Grant, from: &str) -> (String, Heard) {
        loop {
            match self.hear(grant, Some(from)).await {
                Some((slot, heard)) if heard.place != from || !matches!(heard.news, News::None) => {
                    return (slot, heard);
                }
                _ => sleep(RETRY_PAUSE).await,
            }
        }
    }

    /// With no place to listen from, gives the present one. An app's own requests report failures.
    async fn hear(&self, grant: &Grant, from: Option<&str>) -> Option<(String, Heard)> {
        let (requirement, credential) = (&grant.row.current.requirement, grant.credential(&self.store).ok()?);
        let (url, headers) = signed_get(requirement, &credential.values, hue::Streams::PATH).ok()?;
        let heard = if grant.class == Some(Class::Bridge) {
            let record = Record::of(&credential.values);
            let upstream = self.line(grant, credential).await.ok()?.upstream;
            let stream = self.devices.streams.join(record.pin()?, upstream, url, headers);
            match from {
                Some(from) => stream.after(from).await?,
                None => stream.now(),
            }
        } else {
            linked::hear(&self.helper(grant, credential).await.ok()?, headers, from).await?
        };
        Some((grant.row.key.slot.clone(), heard))
    }
}
