//! The names and ids that linked devices have listed, which no model may be told (spec §20.6).

use rusqlite::Connection;
use snug_schemas::json::to_text;

use super::{settings, text};
use crate::error::Result;

/// The setting, which is a sorted JSON array.
pub const DIRECTORY: &str = "sidecarIdentityDirectory";

/// The rows that are for a linked device, or have an edit waiting that is.
const LINKED: &str = "SELECT app_id FROM snug_connections
    WHERE (allowed_hosts || requirement_json || coalesce(pending_requirement_json, '')) LIKE '%.sidecar.localhost%'";

/// Whether the app has a linked device, in any status.
pub fn is_linked(hub: &Connection, app_id: &str) -> Result<bool> {
    Ok(text(hub, &format!("{LINKED} AND app_id = ?"), &[&app_id])?.is_some())
}

/// The JSON of what to hide from the app's model calls. `None` if they need no redacting.
pub fn directory(hub: &Connection, app_id: &str) -> Result<Option<String>> {
    if !is_linked(hub, app_id)? {
        return Ok(None);
    }
    Ok(Some(settings::raw(hub, DIRECTORY)?.unwrap_or_else(|| "[]".to_owned())))
}

/// Says whether any was new. A directory that cannot be read starts again from these.
pub fn add(hub: &Connection, identities: &[String]) -> Result<bool> {
    let sql = "INSERT INTO snug_settings SELECT ?1, json_group_array(value) FROM (
                 SELECT value FROM json_each((SELECT value FROM snug_settings WHERE key = ?1 AND json_valid(value)))
                 WHERE type = 'text' UNION SELECT value FROM json_each(?2) ORDER BY 1) WHERE true
               ON CONFLICT DO UPDATE SET value = excluded.value WHERE value <> excluded.value";
    Ok(hub.execute(sql, [DIRECTORY, &to_text(&identities)])? > 0)
}

/// Call before a slot is revoked or deleted, or with `None` all of an app's. The names go with the
/// last approved linked device.
pub fn release(hub: &Connection, app_id: &str, slot: Option<&str>) -> Result<()> {
    let going = "(app_id = ?2 AND slot = coalesce(?3, slot))";
    let sql = format!(
        "DELETE FROM snug_settings WHERE key = ?1 AND EXISTS ({LINKED} AND {going})
         AND NOT EXISTS ({LINKED} AND status = 'approved' AND NOT {going})"
    );
    text(hub, &sql, &[&DIRECTORY, &app_id, &slot]).map(drop)
}
