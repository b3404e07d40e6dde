//! An app's conversation, in the user file's chat tables.

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};
use snug_core::{
    agent::Completion,
    error::{Error, Result},
    hub::{self, NOW, apps},
};
use snug_schemas::{
    api::FailureCode,
    full::chat::{ChangeOutcome, ChatDetails, ChatMessage, Intent},
    json::to_text,
    text::shortened,
};

use crate::{classify::Lane, prompt::fence};

const LISTED: u32 = 200;
const REPLY_UNITS: usize = 20_000;
const RECALLED_UNITS: usize = 600;

const SELECT: &str = "SELECT id, role, content, it.created_at, meta
                      FROM snug_chat_messages AS it JOIN snug_chat_threads USING (thread_id) WHERE app_id = ?1";

pub struct Reply {
    pub text: String,
    pub details: ChatDetails,
    pub snapshots: Option<Snapshots>,
}

impl Reply {
    pub fn new(intent: Option<Intent>, text: impl Into<String>) -> Self {
        Self { text: text.into(), details: ChatDetails { intent, ..Default::default() }, snapshots: None }
    }

    /// The model's own words, with a note if they are not whole.
    pub fn in_words(intent: Intent, said: &Completion) -> Self {
        let text = match said.answer() {
            "" => "The model gave no answer.".to_owned(),
            text if said.is_cut => format!("{text}… (the model ran out of tokens)"),
            text => shortened(text, REPLY_UNITS),
        };
        Self::new(Some(intent), text)
    }
}

/// The files that hold the app's data from before and after a change.
pub type Snapshots = [String; 2];

/// A message's `meta`. Other hosts keep keys of their own there.
#[derive(Serialize, Deserialize)]
struct Meta {
    reply: ChatDetails,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    snapshots: Option<Snapshots>,
}

pub struct Stored {
    message: ChatMessage,
    snapshots: Option<Snapshots>,
    /// Whether it is known which lane wrote it.
    has_meta: bool,
}

fn read(row: &Row) -> rusqlite::Result<Stored> {
    let meta = row.get::<_, Option<String>>(4)?.and_then(|json| serde_json::from_str::<Meta>(&json).ok());
    let has_meta = meta.is_some();
    let (details, snapshots) = meta.map(|meta| (meta.reply, meta.snapshots)).unwrap_or_default();
    let (id, role, text, created_at) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
    Ok(Stored {
        message: ChatMessage { id, role, text, created_at, can_undo: false, details },
        snapshots,
        has_meta,
    })
}

/// Oldest first.
pub fn latest(hub: &Connection, id: &str, count: u32) -> Result<Vec<Stored>> {
    let mut messages = hub::all(hub, &format!("{SELECT} ORDER BY id DESC LIMIT ?2"), &[&id, &count], read)?;
    messages.reverse();
    Ok(messages)
}

pub fn list(hub: &Connection, id: &str) -> Result<Vec<ChatMessage>> {
    apps::get(hub, id)?;
    latest(hub, id, LISTED)?.into_iter().map(|stored| stored.shown(hub, id)).collect()
}

pub fn get(hub: &Connection, id: &str, message: i64) -> Result<Stored> {
    let found = hub.query_row(&format!("{SELECT} AND id = ?2"), params![id, message], read).optional()?;
    found.ok_or_else(|| Error::new(FailureCode::NotFound, format!("the app's chat has no message {message}")))
}

/// Stores what the user wrote and the reply to it, and gives the reply.
pub fn add(hub: &Connection, id: &str, asked: &str, reply: &Reply) -> Result<ChatMessage> {
    apps::get(hub, id)?;
    let sql = "SELECT thread_id FROM snug_chat_threads WHERE app_id = ? ORDER BY updated_at DESC";
    let thread = hub::text(hub, sql, &[&id])?.unwrap_or_else(|| format!("app:{id}"));
    let sql = format!(
        "INSERT INTO snug_chat_threads VALUES (?, ?, NULL, {NOW}, {NOW})
         ON CONFLICT DO UPDATE SET app_id = excluded.app_id, updated_at = {NOW}"
    );
    hub.execute(&sql, [&thread, id])?;
    let meta = to_text(&Meta { reply: reply.details.clone(), snapshots: reply.snapshots.clone() });
    let sql = format!(
        "INSERT INTO snug_chat_messages (thread_id, role, content, created_at, meta)
         VALUES (?1, 'user', ?2, {NOW}, NULL), (?1, 'assistant', ?3, {NOW}, ?4)"
    );
    hub.execute(&sql, [&thread, asked, &reply.text, &meta])?;
    get(hub, id, hub.last_insert_rowid())?.shown(hub, id)
}

pub fn mark_undone(hub: &Connection, message: i64) -> Result<()> {
    let sql = "UPDATE snug_chat_messages SET meta = json_set(meta, '$.reply.outcome', json(?)) WHERE id = ?";
    hub.execute(sql, params![to_text(&ChangeOutcome::Undone), message])?;
    Ok(())
}

pub fn clear(hub: &Connection, id: &str) -> Result<()> {
    apps::get(hub, id)?;
    let threads = "FROM snug_chat_threads WHERE app_id = ?";
    hub.execute(
        &format!("DELETE FROM snug_chat_messages WHERE thread_id IN (SELECT thread_id {threads})"),
        [id],
    )?;
    hub.execute(&format!("DELETE {threads}"), [id])?;
    Ok(())
}

impl Stored {
    fn shown(self, hub: &Connection, id: &str) -> Result<ChatMessage> {
        Ok(ChatMessage { can_undo: self.undoable(hub, id)?.is_some(), ..self.message })
    }

    /// The snapshots, if the change stands and both are still this app's. A message may come from a file.
    pub fn undoable(&self, hub: &Connection, id: &str) -> Result<Option<Snapshots>> {
        let stands = self.message.details.outcome == Some(ChangeOutcome::Applied);
        let Some([before, after]) = self.snapshots.as_ref().filter(|_| stands) else { return Ok(None) };
        let sql = "SELECT file FROM host_snapshots WHERE app_id = ? AND file IN (?, ?)";
        let kept = hub::all(hub, sql, &[&id, before, after], |_| Ok(()))?;
        Ok(self.snapshots.clone().filter(|_| kept.len() == 2))
    }

    /// A reply of the data or provider lane may repeat what a stranger wrote, so only that lane reads it again.
    fn recalled_in(&self, lane: Option<Lane>) -> String {
        let ChatMessage { role, text, details, .. } = &self.message;
        if role == "user" {
            return format!("User: {}", shortened(text, RECALLED_UNITS));
        }
        let said = match details.intent.map(Lane::of) {
            _ if !self.has_meta => "(replied)".to_owned(),
            Some(Lane::Data) if lane != Some(Lane::Data) => "(worked with the app's data)".to_owned(),
            Some(Lane::Provider) if lane != Some(Lane::Provider) => "(used a connection)".to_owned(),
            _ => {
                let changes = details.change.iter().flat_map(|change| &change.statements).map(|it| &it.sql);
                let sql = details.query.iter().map(|query| &query.sql).chain(changes);
                sql.fold(shortened(text, RECALLED_UNITS), |said, sql| {
                    format!("{said} SQL: {}", shortened(sql, RECALLED_UNITS))
                })
            }
        };
        format!("You: {said}")
    }
}

/// The last `count` messages as `lane` may see them. The classifier has no lane.
pub fn recall(messages: &[Stored], count: usize, lane: Option<Lane>) -> String {
    let recent = &messages[messages.len().saturating_sub(count)..];
    fence("earlier", &recent.iter().map(|it| it.recalled_in(lane)).collect::<Vec<_>>().join("\n"))
}
