//! Stores a draft that has passed. Its code, data, contract, docs and connections go in one commit.

use rusqlite::{Connection, params};
use snug_core::{
    app_db::sql_text::Verb,
    error::Result,
    hub::{NOW, apps, connections, files},
};
use snug_schemas::{
    api::App,
    full::chat::{ChangeOutcome, ChatMessage, Intent},
    relay::Provenance,
    text::prefix,
};

use super::{
    Passed,
    migration::{Migrated, migrate},
};
use crate::{
    data::Held,
    facts::Facts,
    history::{self, Reply},
    turn::Turn,
};

const NOTE_UNITS: usize = 120;

pub async fn first(turn: &Turn<'_>, passed: Passed) -> Result<App> {
    let services = &turn.host.services;
    let id = services.platform.uuid();
    let (file, bytes) = passed.migrated.data.save(&services.store).await?;
    let name = snug_core::app_name(None, &passed.html);
    let install = |hub: &Connection| {
        let app = apps::insert(hub, &id, &name, &passed.code())?;
        files::set_current(hub, &id, &file.name, bytes)?;
        passed.record(hub, &app, turn.text, Reply::new(Some(Intent::AppChange), ""))?;
        Ok(app)
    };
    turn.host.grow(passed.html.len() + bytes as usize, install).await
}

pub async fn next(turn: &Turn<'_>, facts: &Facts, intent: Intent, passed: Passed) -> Result<ChatMessage> {
    let (id, shown) = (&facts.app.id, &passed.migrated.effect);
    let touches_rows = !shown.tables.is_empty();
    let reply = |outcome, text: &str| {
        let mut reply = Reply::new(Some(intent), text);
        if touches_rows {
            (reply.details.change, reply.details.outcome) = (Some(shown.shown()), Some(outcome));
        }
        reply
    };
    if touches_rows && !turn.confirm(&facts.app, shown.question()).await? {
        let text = "You declined the change to the data, so the app is unchanged.";
        return turn.finish(id, reply(ChangeOutcome::Declined, text)).await;
    }

    let (held, data) = Held::stop(turn.host, id).await?;
    let code = turn.host.services.store.hub(|hub| apps::code(hub, id, apps::get(hub, id)?.version)).await?;
    let is_same_code = code.html == facts.code.html && code.contract == facts.code.contract;
    let is_as_tried = |now: &Migrated| is_same_code && now.effect.meets_same_rows(shown);
    let Some(migrated) = migrate(&data, &passed.draft.migration).ok().filter(is_as_tried) else {
        let text =
            "The app or its data changed while this was being written, so it was not stored. Ask again.";
        return turn.finish(id, reply(ChangeOutcome::Stale, text)).await;
    };
    let add = |hub: &Connection| {
        let note = prefix(turn.text.lines().next().unwrap_or_default(), NOTE_UNITS);
        let app = apps::add_version(hub, id, &passed.code(), Some(note))?;
        Ok((passed.record(hub, &app, turn.text, reply(ChangeOutcome::Applied, ""))?, Vec::new()))
    };
    held.replace(&migrated.data, "before a new version", add).await
}

impl Passed {
    fn code(&self) -> apps::Code {
        apps::Code { html: self.html.clone(), contract: self.draft.contract.clone() }
    }

    /// All that goes with a version, and the chat's word of it.
    fn record(&self, hub: &Connection, app: &App, asked: &str, mut reply: Reply) -> Result<ChatMessage> {
        let Self { draft, migrated, .. } = self;
        for statement in migrated.effect.statements.iter().filter(|it| Verb::of(&it.sql) == Verb::Define) {
            let sql = format!(
                "INSERT INTO snug_app_migrations
                 SELECT ?1, coalesce(max(seq), 0) + 1, ?2, {NOW} FROM snug_app_migrations WHERE app_id = ?1"
            );
            hub.execute(&sql, [&app.id, &statement.sql])?;
        }
        for doc in &draft.docs {
            let sql = format!("INSERT OR REPLACE INTO snug_app_docs VALUES (?, ?, ?, ?, {NOW})");
            hub.execute(&sql, params![app.id, doc.slug, doc.title, doc.content])?;
        }
        for admitted in &draft.connections {
            if connections::propose(hub, &app.id, admitted.clone(), Provenance::Inference)? {
                reply.details.declared.push(admitted.slot.clone());
            }
        }
        reply.text = if draft.summary.is_empty() { "Done.".to_owned() } else { draft.summary.clone() };
        reply.details.version = Some(app.version);
        history::add(hub, &app.id, asked, &reply)
    }
}
