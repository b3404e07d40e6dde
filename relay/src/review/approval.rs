//! The one way that a grant is made, and the one way that credentials come in.

use std::{collections::BTreeMap, time::SystemTime};

use rusqlite::Connection as Db;
use snug_schemas::{
    connection::{Field, FieldType, Requirement},
    relay::{self, Approve, ConnectionKey, Status},
};

use super::{digest, obstacle, reusable};
use crate::{
    Error, Result, Secret, claim, connections,
    credential::Credential,
    device::{Class, Record, lan},
    oauth,
    store::{
        OWNER_SPACE, Store,
        record::{self, Recorded},
        rows::{self, Handover, Proposal, Row},
        secrets::{self, Values},
        timestamp,
    },
    upstream::Upstream,
};

const VALUE_BYTES: usize = 16 * 1024;

/// Freezes the ceiling and stores the credentials, or changes nothing. `upstream` is called for only
/// if a setup token has to be claimed.
pub(crate) async fn approve(
    store: &Store,
    upstream: impl FnOnce() -> Result<Upstream>,
    mut approval: Approve,
) -> Result<()> {
    let requirement = shown(&store.db(), &approval)?.latest().requirement.clone();
    let token = claim::path(&requirement).and_then(|_| approval.values.remove(claim::FIELD));
    let claimed = match token.filter(|token| !token.trim().is_empty()) {
        Some(token) => Some(claim::redeem(&upstream()?, &requirement, &token).await?),
        None => None,
    };
    store.write_async(move |db| grant(db, &approval, claimed)).await
}

/// Whether the relay wants a connection's imported values. If they come with the call, it takes them.
pub fn hand_over(store: &Store, space: u32, handover: relay::Handover) -> Result<bool> {
    let key = ConnectionKey { space, app_id: handover.app_id.into_string(), slot: handover.slot };
    store.write(|db| {
        let Some(mut row) = rows::find(db, &key)? else { return Ok(false) };
        match (row.handover, handover.values) {
            (Handover::Wanted, None) => Ok(true),
            (Handover::Wanted, Some(values)) => {
                let requirement = &row.current.requirement;
                let is_used = |key: &str| is_field(requirement, key) || issued(requirement).contains(&key);
                let values =
                    values.into_iter().filter(|(key, value)| is_used(key) && value.len() <= VALUE_BYTES);
                keep(db, &row, values.map(|(key, value)| (key, Secret::new(value))).collect())?;
                row.handover = Handover::None;
                row.save(db).map(|()| true)
            }
            (Handover::None, _) => {
                row.handover = Handover::Offered;
                row.save(db).map(|()| false)
            }
            (Handover::Offered, _) => Ok(false),
        }
    })
}

fn shown(db: &Db, approval: &Approve) -> Result<Row> {
    Some(rows::get(db, &approval.key)?).filter(|row| digest(row) == approval.digest).ok_or(Error::Stale)
}

fn grant(db: &Db, approval: &Approve, claimed: Option<Values>) -> Result<()> {
    let mut row = shown(db, approval)?;
    if let Some(edit) = row.pending.take() {
        connections::adopt(db, &mut row, edit)?;
    }
    if let Some(obstacle) = obstacle(&row.key, &row.current.requirement) {
        return Err(Error::Invalid(obstacle));
    }
    freeze_address(db, &mut row, approval.address.as_deref())?;
    let requirement = &row.current.requirement;
    if approval.use_imported {
        if !row.has_imported_values() {
            return Err(Error::Invalid("no browser has offered imported credentials for these hosts".into()));
        }
        secrets::erase(db, &row.key)?;
        row.handover = Handover::Wanted;
    } else {
        let stored = reusable(db, &row.key, requirement)?;
        keep(db, &row, claimed.map_or_else(|| merge(requirement, &approval.values, stored), Ok)?)?;
        if row.handover == Handover::Wanted {
            row.handover = Handover::Offered;
        }
    }
    oauth::sign_in::abandon(db, &row.key)?;
    (row.status, row.imported) = (Status::Approved, false);
    row.allow_writes = approval.allow_writes || row.key.space == OWNER_SPACE;
    (row.approved_at, row.revoked_at) = (Some(timestamp(SystemTime::now())), None);
    row.save(db)
}

/// Another address is another device: no credential, pin or lasting approval follows it there.
fn freeze_address(db: &Db, row: &mut Row, typed: Option<&str>) -> Result<()> {
    let Proposal { requirement, provenance } = &row.current;
    if requirement.lan_host.is_none() {
        let stray =
            || Error::Invalid("this connection is not to a local device, so it takes no address".into());
        return typed.is_none().then_some(()).ok_or_else(stray);
    }
    if let Some(typed) = typed {
        let moved = Proposal { requirement: lan::with_address(requirement, typed)?, provenance: *provenance };
        if !moved.is_like(&row.current) {
            connections::adopt(db, row, moved)?;
        }
    }
    lan::address_of(&row.current.requirement).map(drop)
}

fn keep(db: &Db, row: &Row, values: Values) -> Result<()> {
    let requirement = &row.current.requirement;
    secrets::replace(db, &row.key, &values, &requirement.reach())?;
    let credential = Credential::new(requirement, values).map_err(|cause| match claim::path(requirement) {
        Some(_) => format!("`{}` (Setup token) needs a value", claim::FIELD),
        None => cause,
    });
    if credential.is_err() && Class::of(requirement).is_some_and(Class::issues_credential) {
        // Pairing makes it, and no record may say that it has already.
        return secrets::erase(db, &row.key);
    }
    credential.and_then(|credential| credential.rehearse()).map_err(Error::Invalid)
}

/// What was typed for each field, or else what is stored for it.
fn merge(requirement: &Requirement, typed: &BTreeMap<String, String>, mut stored: Values) -> Result<Values> {
    let class = Class::of(requirement);
    if class.is_some_and(Class::issues_credential) && !typed.is_empty() {
        return Err(Error::Invalid("pairing makes this credential, so none can be given".into()));
    }
    // The stray key is not repeated, since it may be a credential in the wrong place.
    if typed.keys().any(|key| !is_field(requirement, key)) {
        let keys: Vec<_> = requirement.fields().iter().map(|field| field.key.as_str()).collect();
        return Err(Error::Invalid(format!(
            "a value was given for an unknown field; the fields are {keys:?}"
        )));
    }
    let (mut values, mut is_same) = (Values::new(), true);
    for field in requirement.fields() {
        let key = field.key.as_str();
        let value = match typed.get(key).map_or("", |text| tidy(field, text)) {
            "" => stored.get(key).cloned(),
            text if text.len() <= VALUE_BYTES => Some(Secret::new(text)),
            _ => return Err(Error::TooLarge(format!("the value of `{key}` is over {VALUE_BYTES} bytes"))),
        };
        is_same &= value.as_ref() == stored.get(key);
        values.extend(value.map(|value| (key.to_owned(), value)));
    }
    // Tokens belong to the client that they were issued to, and a pin to the device.
    if is_same || class.is_some() {
        values.extend(issued(requirement).iter().filter_map(|key| stored.remove_entry(*key)));
    }
    if !is_same && class.is_some() {
        Record { lan_verified_at: None, ..Record::of(&values) }.put(&mut values);
    }
    Ok(values)
}

fn is_field(requirement: &Requirement, key: &str) -> bool {
    requirement.fields().iter().any(|field| field.key.as_str() == key)
}

fn issued(requirement: &Requirement) -> &'static [&'static str] {
    if requirement.kind.is_oauth() { &oauth::ISSUED } else { &[record::KEY] }
}

/// Pasting brings white space along. Only in a password may a space at either end be meant.
fn tidy<'a>(field: &Field, text: &'a str) -> &'a str {
    if field.r#type == FieldType::Password { text.trim_matches(['\r', '\n']) } else { text.trim() }
}
