//! What only the owner may do: read a connection's terms and approve them. The hub and the
//! terminal both come through here.

mod approval;
mod diff;
mod trial;

pub(crate) use approval::approve;
pub use approval::hand_over;
use rusqlite::Connection as Db;
use snug_schemas::{
    connection::{Field, FieldType, HttpsUrl, Kind, Requirement, registry},
    json::{Opt, to_text},
    relay::{ConnectionKey, Need, Review, ReviewField, Status, Terms},
};
pub use trial::test;

use crate::{
    Result, claim,
    credential::Placement,
    device::{Class, Record},
    oauth::{self, sign_in},
    secret::sha256_hex,
    store::{
        OWNER_SPACE, Store,
        record::{Recorded, State},
        rows::{self, Handover, Proposal, Row},
        secrets::{self, Values},
    },
};

const REVOCATIONS_SHOWN: usize = 10;

pub fn all(store: &Store) -> Result<Vec<Review>> {
    let db = store.db();
    let rows = rows::all(&db)?;
    let revoked: Vec<&Row> = rows.iter().filter(|row| row.status == Status::Revoked).collect();
    rows.iter().map(|row| review(&db, row, &revoked)).collect()
}

/// The registry's requirements that could be approved.
pub fn providers() -> Vec<&'static Requirement> {
    registry::entries()
        .iter()
        .flat_map(|entry| &entry.ways)
        .filter(|way| Placement::of(way).is_ok())
        .collect()
}

/// Covers the status too, so that a revocation or an import voids a review that is still on screen.
fn digest(row: &Row) -> String {
    let Proposal { requirement, provenance } = row.latest();
    sha256_hex(&to_text(&(&row.key, row.status, row.imported, provenance, requirement.canonical())))
}

fn obstacle(key: &ConnectionKey, requirement: &Requirement) -> Option<String> {
    let foreign_sign_in = registry::check_sign_in(requirement).err().map(|error| error.to_string());
    foreign_sign_in
        .or_else(|| Placement::of(requirement).err())
        .or_else(|| Class::of(requirement)?.obstacle(key.space))
}

/// What an approval keeps of the stored values. A typed credential goes to no second certificate.
fn reusable(db: &Db, key: &ConnectionKey, requirement: &Requirement) -> Result<Values> {
    let values = secrets::bound_to(db, key, &requirement.reach())?;
    let is_in_doubt =
        Class::of(requirement) == Some(Class::Lan) && Record::of(&values).status == State::Error;
    Ok(if is_in_doubt { Values::new() } else { values })
}

/// By provider and host, since an app that was refused can ask again under another slot or id.
fn revoked_before(row: &Row, revoked: &[&Row]) -> Vec<String> {
    if row.status == Status::Approved && row.pending.is_none() {
        return Vec::new();
    }
    let wanted = &row.latest().requirement;
    let hosts = wanted.ceiling();
    let is_alike = |old: &&&Row| {
        old.current.requirement.provider.name.eq_ignore_ascii_case(&wanted.provider.name)
            || old.allowed_hosts.iter().any(|host| hosts.contains(host))
    };
    let describe = |old: &&Row| {
        let day = old.revoked_at.as_deref().and_then(|time| time.get(..10)).unwrap_or_default();
        format!("{} for {}, on {day}", old.current.requirement.provider.name, old.app_name)
    };
    revoked.iter().filter(is_alike).take(REVOCATIONS_SHOWN).map(describe).collect()
}

fn review(db: &Db, row: &Row, revoked: &[&Row]) -> Result<Review> {
    let (current, latest) = (&row.current.requirement, &row.latest().requirement);
    let need = match (row.status, row.handover) {
        (Status::Approved, Handover::Wanted) => Some(Need::ImportedValues),
        (Status::Approved, _) => {
            let values = secrets::bound_to(db, &row.key, &current.reach())?;
            Class::of(current).map_or_else(|| oauth::need(current, &values), |class| class.need(&values))
        }
        _ => None,
    };
    Ok(Review {
        key: row.key.clone(),
        page: rows::page(db, row.key.space)?,
        app_name: row.app_name.clone(),
        status: row.status,
        terms: terms(db, &row.key, row.latest())?,
        serving: row.pending.as_ref().map(|_| terms(db, &row.key, &row.current)).transpose()?,
        changes: diff::between(current, latest),
        imported: row.imported,
        revoked_before: revoked_before(row, revoked),
        has_imported_values: row.has_imported_values(),
        need,
        redirect_uri: sign_in::redirect_uri(db)?.filter(|_| latest.kind == Kind::Oauth2AuthCode),
        allow_writes: row.allow_writes || row.key.space == OWNER_SPACE,
        obstacle: obstacle(&row.key, latest),
        digest: digest(row),
    })
}

fn terms(db: &Db, key: &ConnectionKey, Proposal { requirement, provenance }: &Proposal) -> Result<Terms> {
    let (stored, class) = (reusable(db, key, requirement)?, Class::of(requirement));
    let field = |field: &Field| ReviewField {
        key: field.key.to_string(),
        label: field.label.to_string(),
        masked: matches!(field.r#type, FieldType::Secret | FieldType::Password),
        description: field.description.get().map(ToString::to_string),
        placeholder: field.placeholder.get().map(ToString::to_string),
        required: field.is_required(),
        stored: stored.contains_key(field.key.as_str()),
    };
    let link = |url: &Opt<HttpsUrl>| url.get().map(ToString::to_string);
    let registration = requirement.registration.get();
    let steps = registration.and_then(|registration| registration.instructions.get());
    let parameters = requirement.authorize_params.get().filter(|_| requirement.kind == Kind::Oauth2AuthCode);
    let parameters = parameters.into_iter().flat_map(|pairs| pairs.iter());
    Ok(Terms {
        provider: requirement.provider.name.to_string(),
        kind: requirement.kind.as_str().into(),
        provenance: *provenance,
        known: registry::find(requirement).is_some(),
        hosts: strings(requirement.api_hosts()),
        device: class.map(|class| class.terms(requirement)),
        endpoints: oauth::endpoints(requirement).iter().map(|(name, url)| format!("{name} {url}")).collect(),
        parameters: parameters.map(|(name, value)| format!("{name}={value}")).collect(),
        test_path: requirement
            .test_request
            .get()
            .map(|test| &*test.path_and_query)
            .or_else(|| class?.test_path())
            .map(Into::into),
        fields: match claim::path(requirement) {
            Some(_) => vec![claim::field(!stored.is_empty())],
            None if class.is_some_and(Class::issues_credential) => Vec::new(),
            None => requirement.fields().iter().map(field).collect(),
        },
        templates: Placement::of(requirement).map(|placement| placement.describe()).unwrap_or_default(),
        scopes: requirement.scopes.get().map(|scopes| strings(scopes)).unwrap_or_default(),
        steps: steps.map(|steps| strings(steps)).unwrap_or_default(),
        console_url: registration.and_then(|registration| link(&registration.console_url)),
        docs_url: link(&requirement.provider.docs_url),
        homepage_url: link(&requirement.provider.homepage_url),
    })
}

fn strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
