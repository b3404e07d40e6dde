//! An app's rows, kept parsed between requests until anything in the store changes.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use snug_schemas::{
    error::{Code, WireError},
    relay::{Need, Status},
};

use super::storage_failed;
use crate::{
    Result,
    credential::Credential,
    device::Class,
    oauth,
    store::{
        Cache, Store,
        rows::{self, Handover, Row},
        secrets,
    },
};

/// One slot of an app. It grants something only if it [is approved](Self::is_approved).
pub struct Grant {
    pub row: Row,
    pub class: Option<Class>,
    credential: OnceLock<Credential>,
    chat_names: Mutex<HashMap<String, String>>,
}

impl Grant {
    pub fn is_approved(&self) -> bool {
        self.row.status == Status::Approved
    }

    pub fn is_linked(&self) -> bool {
        matches!(self.class, Some(Class::Linked(_)))
    }

    /// Sign-in hosts are in the ceiling too, but no request of an app goes to them.
    pub fn names(&self, host: &str) -> bool {
        self.row.current.requirement.api_hosts().iter().any(|allowed| allowed.as_str() == host)
    }

    /// By address, from the lists that the app has read. The question before a send comes before
    /// any secret is read, so the helper cannot be asked then.
    pub fn chat_names(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.chat_names.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The only place where a request reads a secret.
    pub fn credential(&self, store: &Store) -> Result<&Credential, WireError> {
        if let Some(credential) = self.credential.get() {
            return Ok(credential);
        }
        let (key, requirement) = (&self.row.key, &self.row.current.requirement);
        if self.row.handover == Handover::Wanted {
            return Err(self.auth_failed("its credentials are still in the browser that imported them"));
        }
        let values = secrets::bound_to(&store.db(), key, &requirement.reach()).map_err(storage_failed)?;
        if self.class.and_then(|class| class.need(&values)) == Some(Need::Pairing) {
            return Err(self.auth_failed("pair the device first"));
        }
        if let Some(need) = oauth::need(requirement, &values) {
            return Err(self.auth_failed(if need == Need::SignIn {
                "sign in first"
            } else {
                "sign in again"
            }));
        }
        let credential = Credential::new(requirement, values).map_err(|cause| self.auth_failed(&cause))?;
        Ok(self.credential.get_or_init(|| credential))
    }

    pub fn auth_failed(&self, cause: &str) -> WireError {
        WireError::new(
            Code::NetAuthFailed,
            format!("the connection `{}` cannot be used: {cause}", self.row.key.slot),
        )
    }
}

#[derive(Default)]
pub struct Grants(Cache<(u32, String), Arc<[Grant]>>);

impl Grants {
    pub fn of_app(&self, store: &Store, space: u32, app_id: &str) -> Result<Arc<[Grant]>, WireError> {
        let load = || {
            let rows = rows::of_app(&store.db(), space, app_id)?;
            let grants = rows.into_iter().map(|row| Grant {
                class: Class::of(&row.current.requirement),
                row,
                credential: OnceLock::new(),
                chat_names: Mutex::default(),
            });
            Ok((grants.len() > 0).then(|| grants.collect()))
        };
        Ok(self.0.get(store, (space, app_id.to_owned()), load).map_err(storage_failed)?.unwrap_or_default())
    }
}
