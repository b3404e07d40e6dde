//! The browser's copy of the connection rows. The relay's rows are the authority, so each change
//! made here is also queued for it.

use rusqlite::{Connection as Sqlite, Row, params, types::FromSqlError};
use serde::{Serialize, de::DeserializeOwned};
use snug_schemas::{
    api::FailureCode,
    connection::SLOTS_PER_APP,
    json::{Json, to_text},
    relay::{Admitted, Change, Connection, Provenance, Status},
    text::Id,
};

use super::{NOW, all, apps, identities, relay::enqueue};
use crate::error::{Error, Result};

const COLUMNS: &str = "app_id, slot, requirement_json, requirement_version, pending_requirement_json, \
                       provenance, status, allowed_hosts, approved_at, revoked_at";

pub fn list(hub: &Sqlite) -> Result<Vec<Connection>> {
    all(hub, &format!("SELECT {COLUMNS} FROM snug_connections ORDER BY app_id, slot"), &[], read)
}

pub fn of_app(hub: &Sqlite, app_id: &str) -> Result<Vec<Connection>> {
    all(
        hub,
        &format!("SELECT {COLUMNS} FROM snug_connections WHERE app_id = ? ORDER BY slot"),
        &[&app_id],
        read,
    )
}

/// Says whether the slot was open to the proposal.
pub fn propose(hub: &Sqlite, app_id: &str, admitted: Admitted, provenance: Provenance) -> Result<bool> {
    let Admitted { slot, requirement, allowed_hosts } = admitted;
    let rows = of_app(hub, app_id)?;
    let taken = rows.len();
    let row = match rows.into_iter().find(|row| row.slot == slot) {
        None if taken >= SLOTS_PER_APP => {
            return Err(Error::invalid(format!("an app may have at most {SLOTS_PER_APP} connections")));
        }
        Some(row) if row.status == Status::Revoked || !provenance.may_replace(row.provenance) => {
            return Ok(false);
        }
        Some(row) if row.status == Status::Approved => {
            let pending_requirement = (row.requirement != requirement).then(|| requirement.clone());
            Connection { pending_requirement, ..row }
        }
        old => Connection {
            app_id: app_id.to_owned(),
            requirement_version: old
                .map_or(1, |old| old.requirement_version + u32::from(old.requirement != requirement)),
            slot,
            requirement: requirement.clone(),
            pending_requirement: None,
            provenance,
            status: Status::Declared,
            allowed_hosts,
            approved_at: None,
            revoked_at: None,
        },
    };
    put(hub, &row)?;
    enqueue_proposal(hub, app_id, requirement, provenance).map(|()| true)
}

pub fn revoke(hub: &Sqlite, app_id: &str, slot: &str) -> Result<()> {
    identities::release(hub, app_id, Some(slot))?;
    let sql = format!(
        "UPDATE snug_connections SET status = 'revoked', revoked_at = {NOW}, updated_at = {NOW},
         approved_at = NULL, pending_requirement_json = NULL WHERE app_id = ? AND slot = ?"
    );
    if hub.execute(&sql, [app_id, slot])? == 0 {
        return Err(Error::new(FailureCode::NotFound, format!("the app has no connection `{slot}`")));
    }
    enqueue(hub, &Change::Revoke { app_id: id(app_id)?, slot: slot.to_owned() })
}

/// Has the relay forget an app's rows and credentials.
pub fn withdraw(hub: &Sqlite, app_id: &str) -> Result<()> {
    identities::release(hub, app_id, None)?;
    if of_app(hub, app_id)?.is_empty() {
        Ok(())
    } else {
        enqueue(hub, &Change::RemoveApp { app_id: id(app_id)? })
    }
}

/// Frees the slots that an earlier manifest asked for in vain. What the owner has decided on stays.
pub fn withdraw_unoffered(hub: &Sqlite, app_id: &str, offered: &[Admitted]) -> Result<()> {
    for Connection { slot, status, provenance, .. } in of_app(hub, app_id)? {
        let is_offered = offered.iter().any(|it| it.slot == slot);
        if status == Status::Declared && provenance == Provenance::Starter && !is_offered {
            hub.execute("DELETE FROM snug_connections WHERE app_id = ? AND slot = ?", [app_id, &slot])?;
            enqueue(hub, &Change::Withdraw { app_id: id(app_id)?, slot })?;
        }
    }
    Ok(())
}

/// Has the relay's reviews show the name that the app goes by now.
pub fn rename(hub: &Sqlite, app_id: &str, app_name: &str) -> Result<()> {
    if of_app(hub, app_id)?.is_empty() {
        Ok(())
    } else {
        enqueue(hub, &Change::Rename { app_id: id(app_id)?, app_name: app_name.to_owned() })
    }
}

/// Whether the app has a connection that can have doorbells. The relay alone knows if it is approved.
pub fn may_ring(hub: &Sqlite, app_id: &str) -> Result<bool> {
    let sql = "SELECT slot FROM snug_connections WHERE app_id = ? AND instr(requirement_json, '\"lanHost\"')";
    Ok(super::text(hub, sql, &[&app_id])?.is_some() || identities::is_linked(hub, app_id)?)
}

pub fn has_imported_secrets(hub: &Sqlite) -> Result<bool> {
    Ok(super::number(hub, "SELECT count(*) FROM host_imported_secrets")? > 0)
}

/// Queues every live row again, for a relay that may never have seen them.
pub fn propose_all(hub: &Sqlite) -> Result<()> {
    list(hub)?.into_iter().filter(|row| row.status != Status::Revoked).try_for_each(|row| {
        enqueue_proposal(hub, &row.app_id, row.pending_requirement.unwrap_or(row.requirement), row.provenance)
    })
}

/// Copies the relay's rows for the apps that this browser has.
pub fn adopt(hub: &Sqlite, rows: &[Connection]) -> Result<()> {
    let (apps, known) = (apps::list(hub)?, list(hub)?);
    let mut news =
        rows.iter().filter(|row| apps.iter().any(|app| app.id == row.app_id) && !known.contains(row));
    news.try_for_each(|row| {
        if row.status == Status::Revoked {
            identities::release(hub, &row.app_id, Some(&row.slot))?;
        }
        put(hub, row)
    })
}

fn enqueue_proposal(hub: &Sqlite, app_id: &str, requirement: Json, provenance: Provenance) -> Result<()> {
    let app_name = apps::get(hub, app_id)?.name;
    enqueue(hub, &Change::Propose { app_id: id(app_id)?, app_name, provenance, requirement })
}

fn id(app_id: &str) -> Result<Id> {
    Id::new(app_id).map_err(|cause| Error::invalid(format!("the app's id is not valid: {cause}")))
}

pub fn put(hub: &Sqlite, row: &Connection) -> Result<()> {
    let sql = format!(
        "INSERT INTO snug_connections ({COLUMNS}, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, {NOW}, {NOW})
         ON CONFLICT DO UPDATE SET ({COLUMNS}, updated_at) = (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, {NOW})"
    );
    hub.execute(
        &sql,
        params![
            row.app_id,
            row.slot,
            row.requirement.get(),
            row.requirement_version,
            row.pending_requirement.as_ref().map(Json::get),
            word(&row.provenance),
            word(&row.status),
            to_text(&row.allowed_hosts),
            row.approved_at,
            row.revoked_at,
        ],
    )?;
    Ok(())
}

fn read(row: &Row) -> rusqlite::Result<Connection> {
    Ok(Connection {
        app_id: row.get(0)?,
        slot: row.get(1)?,
        requirement: from_json(&row.get::<_, String>(2)?)?,
        requirement_version: row.get(3)?,
        pending_requirement: row.get::<_, Option<String>>(4)?.as_deref().map(from_json).transpose()?,
        provenance: from_word(row.get(5)?)?,
        status: from_word(row.get(6)?)?,
        allowed_hosts: from_json(&row.get::<_, String>(7)?)?,
        approved_at: row.get(8)?,
        revoked_at: row.get(9)?,
    })
}

/// An enum's name on the wire, which is also how it is stored.
pub(super) fn word(value: &impl Serialize) -> String {
    to_text(value).trim_matches('"').to_owned()
}

pub(super) fn from_word<T: DeserializeOwned>(word: String) -> rusqlite::Result<T> {
    from_json(&to_text(&word))
}

fn from_json<T: DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    Ok(serde_json::from_str(text).map_err(FromSqlError::other)?)
}
