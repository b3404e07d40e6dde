//! The commands that change which apps there are, and what their code is.

use rusqlite::Connection;
use snug_schemas::{
    api::{App, AppSource, FailureCode, Starter, StopReason},
    contract::Contract,
    json::{Json, to_text},
    limits::APP_HTML_BYTES,
    relay::{Admitted, Provenance, Status},
    text::prefix,
};

use crate::{
    Host,
    error::{Error, Result},
    hub::{
        apps::{self, Code},
        connections, files, starters,
    },
    libraries,
    storage::Lock,
};

/// An embedder's manifest gets the review that a starter's does.
const MANIFEST: Provenance = Provenance::Starter;
const NAME_UNITS: usize = 80;

/// A source in which every part has been checked.
struct Checked {
    code: Code,
    connections: Vec<Admitted>,
    starter: Option<Starter>,
}

impl Checked {
    /// Records what came with the app's newest version.
    fn finish(mut self, hub: &Connection, id: &str) -> Result<App> {
        if let Some(starter) = &self.starter {
            starters::record(hub, id, starter)?;
            let rows = connections::of_app(hub, id)?;
            self.connections
                .retain(|new| rows.iter().all(|row| row.slot != new.slot || row.status == Status::Declared));
        }
        self.propose(hub, id)
    }

    /// For a starter that is here already. A file may have brought it without its manifest, or with other code.
    fn vouch(mut self, hub: &Connection, id: &str) -> Result<App> {
        let (is_vouched, rows) = (starters::runs(hub, id, &self.code.html)?, connections::of_app(hub, id)?);
        self.connections.retain(|new| is_vouched && rows.iter().all(|row| row.slot != new.slot));
        self.propose(hub, id)
    }

    fn propose(self, hub: &Connection, id: &str) -> Result<App> {
        for admitted in self.connections {
            connections::propose(hub, id, admitted, MANIFEST)?;
        }
        apps::get(hub, id)
    }
}

impl Host {
    pub(crate) async fn install(&self, id: String, source: AppSource) -> Result<App> {
        let name = app_name(source.name.as_deref(), &source.html);
        let checked = self.check(source).await?;
        self.grow(checked.code.html.len(), |hub| {
            if let Some(starter) = &checked.starter
                && let Some(id) = starters::installed(hub, &starter.name)?
            {
                return checked.vouch(hub, &id);
            }
            apps::insert(hub, &id, &name, &checked.code)?;
            checked.finish(hub, &id)
        })
        .await
    }

    /// With `keeps_rest`, the contract and the proposed connections stay if the source leaves them out.
    pub(crate) async fn update(&self, id: &str, source: AppSource, keeps_rest: bool) -> Result<App> {
        let mut checked = self.check(source).await?;
        let _lock = self.before_new_version(id).await?;
        self.grow(checked.code.html.len(), |hub| {
            if let Some(starter) = &checked.starter {
                if starters::installed(hub, &starter.name)?.as_deref() != Some(id) {
                    return Err(Error::invalid(format!("this app is not the starter `{}`", starter.name)));
                }
            } else if !keeps_rest {
                connections::withdraw_unoffered(hub, id, &checked.connections)?;
            } else if checked.code.contract.is_none() {
                checked.code.contract = apps::contract(hub, id, apps::get(hub, id)?.version)?;
            }
            apps::add_version(hub, id, &checked.code, None)?;
            checked.finish(hub, id)
        })
        .await
    }

    /// The old HTML and its contract become a new version, so a revert can be reverted.
    pub(crate) async fn revert(&self, id: &str, version: u32) -> Result<App> {
        let code = self
            .services
            .store
            .hub(|hub| apps::get(hub, id).and_then(|_| apps::code(hub, id, version)))
            .await?;
        let _lock = self.before_new_version(id).await?;
        self.grow(code.html.len(), |hub| {
            apps::add_version(hub, id, &code, Some(&format!("revert to v{version}")))
        })
        .await
    }

    pub(crate) async fn remove(&self, id: &str) -> Result<()> {
        let _lock = self.views.claim(id, StopReason::Removed).await?;
        let forget = |hub: &_| {
            connections::withdraw(hub, id)?;
            crate::hub::model::set_for_app(hub, id, None)?;
            crate::hub::usage::remove(hub, id)?;
            apps::remove(hub, id)?;
            apps::record_delete(hub, id)?;
            files::forget(hub, id)
        };
        self.services.store.discard(self.change(forget).await?).await;
        libraries::forget(&self.services.store, id).await;
        Ok(())
    }

    pub(crate) async fn declare(&self, id: &str, requirement: &Json) -> Result<()> {
        let admitted = self.services.platform.admit(requirement.get().to_owned(), Provenance::User).await?;
        self.change(|hub| connections::propose(hub, id, admitted, Provenance::User).map(drop)).await
    }

    /// Stops the app and keeps its data as it is, since new code may do anything to it.
    pub async fn before_new_version(&self, id: &str) -> Result<Lock> {
        let lock = self.views.claim(id, StopReason::Changed).await?;
        self.services.store.snapshot(id, "before a new version").await?;
        Ok(lock)
    }

    /// A change that adds about `bytes` to the user file, and fails if that breaks the cap.
    pub async fn grow<T>(&self, bytes: usize, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let store = &self.services.store;
        if store.hub(files::free_bytes).await? < 2 * bytes as i64 + (1 << 20) {
            store.reclaim_room().await?;
        }
        self.change(|hub| work(hub).and_then(|value| files::check_cap(hub).map(|()| value))).await
    }

    async fn check(&self, source: AppSource) -> Result<Checked> {
        let AppSource { html, contract, connections: requirements, starter, .. } = source;
        if html.len() > APP_HTML_BYTES {
            let message =
                format!("the app has {} bytes of HTML, and at most {APP_HTML_BYTES} are allowed", html.len());
            return Err(Error::new(FailureCode::TooLarge, message));
        }
        if !is_html(&html) {
            return Err(Error::invalid("this is not an app: an app is one HTML file, saved as UTF-8"));
        }
        let contract = contract.map(|json| Contract::parse(json.get())).transpose();
        let contract =
            contract.map_err(|cause| Error::invalid(format!("the contract is not valid: {cause}")))?;

        let mut connections: Vec<Admitted> = Vec::new();
        for requirement in requirements.into_iter().flatten() {
            let admitted = self.services.platform.admit(requirement.get().to_owned(), MANIFEST).await?;
            if connections.iter().any(|earlier| earlier.slot == admitted.slot) {
                return Err(Error::invalid(format!("two connections have the slot `{}`", admitted.slot)));
            }
            connections.push(admitted);
        }
        Ok(Checked { code: Code { html, contract: contract.as_ref().map(to_text) }, connections, starter })
    }
}

pub fn is_html(text: &str) -> bool {
    text.contains('<') && !text.contains('\0')
}

/// A stand-in name, until the app announces its own.
pub fn app_name(given: Option<&str>, html: &str) -> String {
    let given = given.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
    prefix(given.or_else(|| title(html)).as_deref().unwrap_or("Untitled app"), NAME_UNITS).to_owned()
}

fn title(html: &str) -> Option<String> {
    let start = html.as_bytes().windows(7).position(|tag| tag.eq_ignore_ascii_case(b"<title>"))? + 7;
    let words: Vec<&str> = html[start..].split('<').next()?.split_whitespace().take(NAME_UNITS).collect();
    Some(words.join(" ").replace("&amp;", "&")).filter(|title| !title.is_empty())
}
