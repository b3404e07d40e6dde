//! What is known about an app when a message arrives. Each lane takes its own part.

use rusqlite::Connection;
use snug_core::{
    Host,
    error::Result,
    hub::{self, apps, connections, identities},
};
use snug_schemas::{
    api::App,
    relay::{self, Status},
    text::shortened,
};

use crate::{
    classify::Lane,
    data::Scratch,
    history::{self, Stored},
    prompt::fence,
};

const RECALLED: usize = 6;
const DOCS_UNITS: usize = 12_000;

pub struct Facts {
    pub app: App,
    pub code: apps::Code,
    pub docs: Vec<Doc>,
    /// Only those that are approved.
    pub connections: Vec<relay::Connection>,
    /// The app has a linked device, so its data is other people's, and no model is shown any of it.
    pub is_linked: bool,
    /// A copy, made when the message arrived.
    pub data: Scratch,
    /// The user's date, in words for a model.
    pub today: String,
    pub history: Vec<Stored>,
}

#[derive(Clone)]
pub struct Doc {
    pub slug: String,
    pub title: Option<String>,
    pub content: String,
}

impl Facts {
    pub async fn gather(host: &Host, id: &str, utc_offset: i32) -> Result<Self> {
        let services = &host.services;
        if let Some(relay) = &services.relay {
            // With the relay down, the browser's copy is the best there is.
            services.platform.within(1000, relay.refresh()).await;
        }
        let data = Scratch::of_app(host, id).await?;
        let read = |hub: &Connection| {
            let app = apps::get(hub, id)?;
            let sql = "SELECT slug, title, content FROM snug_app_docs WHERE app_id = ? ORDER BY slug";
            let doc =
                |row: &rusqlite::Row| Ok(Doc { slug: row.get(0)?, title: row.get(1)?, content: row.get(2)? });
            let mut connections = connections::of_app(hub, id)?;
            connections.retain(|it| it.status == Status::Approved);
            Ok(Self {
                code: apps::code(hub, id, app.version)?,
                docs: hub::all(hub, sql, &[&id], doc)?,
                today: today(hub, services.platform.now(), utc_offset)?,
                history: history::latest(hub, id, RECALLED as u32)?,
                is_linked: identities::is_linked(hub, id)?,
                app,
                connections,
                data,
            })
        };
        services.store.hub(read).await
    }

    pub fn earlier(&self, lane: Lane) -> String {
        history::recall(&self.history, RECALLED, Some(lane).filter(|_| !self.is_linked))
    }

    /// Each page gets an equal share of the room.
    pub fn docs(&self) -> String {
        let page = |doc: &Doc| {
            format!("docs/{}.md:\n{}\n", doc.slug, shortened(&doc.content, DOCS_UNITS / self.docs.len()))
        };
        fence("app_docs", &self.docs.iter().map(page).collect::<Vec<_>>().join("\n"))
    }
}

/// Small models cannot count days, so the common ranges are worked out for them.
fn today(db: &Connection, now: f64, utc_offset: i32) -> Result<String> {
    let offset = utc_offset.clamp(-24 * 60, 24 * 60);
    let sql = "SELECT format('Today is %s %s. Yesterday was %s. This week began %s. This month is %s, last month was %s.',
                 rtrim(substr('Sunday   Monday   Tuesday  WednesdayThursday Friday   Saturday ', 1 + 9 * strftime('%w', day), 9)),
                 day, date(day, '-1 day'), date(day, '-6 days', 'weekday 1'), strftime('%Y-%m', day),
                 strftime('%Y-%m', day, 'start of month', '-1 month'))
               FROM (SELECT date(? / 1000 + ? * 60, 'unixepoch') AS day)";
    let dates = hub::text(db, sql, &[&now, &offset])?.unwrap_or_default();
    let sign = if offset < 0 { '-' } else { '+' };
    Ok(format!("{dates} The time zone is UTC{sign}{:02}:{:02}.\n", offset.abs() / 60, offset.abs() % 60))
}

#[cfg(test)]
mod tests {
    #[test]
    fn today_is_the_users_own_day() {
        let db = rusqlite::Connection::open_in_memory().unwrap();
        // 2026-03-31T23:30Z
        let at = |offset| super::today(&db, 1_774_999_800_000.0, offset).unwrap();
        assert_eq!(
            at(-210),
            "Today is Tuesday 2026-03-31. Yesterday was 2026-03-30. This week began 2026-03-30. \
             This month is 2026-03, last month was 2026-02. The time zone is UTC-03:30.\n"
        );
        assert!(at(60).starts_with("Today is Wednesday 2026-04-01."));
    }
}
