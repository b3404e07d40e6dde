//! The apps that run in this tab, and the rule that each runs in one place at a time.
//!
//! An app keeps its state in memory and writes it back, so two copies would overwrite each other.
//! Whoever runs an app holds its lock; whoever wants it asks every tab to let go.

use std::{cell::RefCell, rc::Rc};

use futures::future::{join, join_all};
use litemap::LiteMap;
use snug_schemas::{
    api::StopReason,
    frames::Theme,
    transport::{Launch, Mounted},
};

use crate::{
    app_files::{AppData, lock_name},
    error::Result,
    hub::{apps, files},
    libraries,
    platform::{Notice, Port},
    services::Services,
    session::{LEASE_MS, Session, Start},
    storage::{DiskError, Lock, LockMode},
};

/// A tab that was still starting the app when it was first asked has to be asked again.
const ASK_AGAIN_MS: u32 = 250;
/// A tab that has not let go after this long is taken to be frozen.
const FROZEN_MS: u32 = 5000;
const WORK_MS: u32 = 60_000;

pub struct Views {
    services: Rc<Services>,
    sessions: RefCell<LiteMap<u32, Rc<Session>>>,
}

impl Views {
    pub(crate) fn new(services: Rc<Services>) -> Self {
        Self { services, sessions: RefCell::default() }
    }

    pub(crate) fn get(&self, view: u32) -> Option<Rc<Session>> {
        self.sessions.borrow().get(&view).cloned()
    }

    fn of_app(&self, app: &str) -> Vec<Rc<Session>> {
        self.sessions.borrow().values().filter(|session| session.app_id == app).cloned().collect()
    }

    pub async fn mount(
        &self,
        view: u32,
        id: &str,
        theme: Theme,
        locale: String,
        port: Box<dyn Port>,
    ) -> Result<Mounted> {
        let store = &self.services.store;
        let current = |hub: &_| {
            let app = apps::get(hub, id)?;
            Ok((apps::code(hub, id, app.version)?.html, files::current(hub, id)?, app))
        };
        // Locks are granted in the order of asking, so the hub is read under the app's.
        let (lock, stored) = join(store.lock_if_free(&lock_name(id)), store.hub(current)).await;
        let (mut lock, mut stored, mut prepared) = (lock?, stored?, None);
        loop {
            let (html, file, app) = stored;
            if let Some(lock) = lock.take() {
                let linked = async {
                    match prepared.take_if(|(source, _)| *source == html) {
                        Some((_, linked)) => Some(linked),
                        None => libraries::kept(store, id, &html).await,
                    }
                };
                if let (Some(linked), opened) = join(linked, store.open_app(id, file)).await {
                    let (db, file) = opened?;
                    let (name, local_storage) = (app.name.clone(), db.local_storage()?);
                    let start = Start { view, app, port, theme, locale, db, lock, file };
                    let session = Session::new(self.services.clone(), start);
                    session.take_room();
                    linked.problems.into_iter().for_each(|problem| session.report(problem));
                    self.sessions.borrow_mut().insert(view, session);
                    return Ok(Mounted { name, launch: Launch { document: linked.document, local_storage } });
                }
            }
            // Linking can take a while, so the app is not taken or kept from anyone meanwhile.
            prepared = Some((html.clone(), libraries::link(store, id, html).await?));
            lock = Some(self.claim(id, StopReason::TakenOver).await?);
            stored = store.hub(current).await?;
        }
    }

    pub async fn unmount(&self, view: u32) {
        if let Some(session) = self.get(view) {
            session.finish(None).await;
            self.sessions.borrow_mut().remove(&view);
            // The host may close next.
            self.services.meter.save().await.ok();
        }
    }

    /// Stops the app wherever it runs. It stays stopped for as long as the lock is held. Ask the
    /// hub for its file only afterwards, because this may move it.
    pub async fn claim(&self, app: &str, reason: StopReason) -> Result<Lock> {
        let Services { store, platform, .. } = &*self.services;
        let mut waiting = store.disk.lock(&lock_name(app), LockMode::Wait);
        for _ in 0..FROZEN_MS / ASK_AGAIN_MS {
            platform.broadcast(Notice::Stop { app: app.to_owned(), reason });
            self.stop(app, reason).await;
            if let Some(lock) = platform.within(ASK_AGAIN_MS, &mut waiting).await {
                return Ok(lock?);
            }
        }
        match self.file_in_use(app).await? {
            Some(_) => {
                drop(waiting);
                self.take_from_frozen_tab(app).await
            }
            // The holder is not running the app but working on it, as an import does.
            None => Ok(platform.within(WORK_MS, waiting).await.unwrap_or(Err(DiskError::Busy))?),
        }
    }

    /// A frozen tab keeps its files open even when it has lost the lock, so the app moves to a copy.
    async fn take_from_frozen_tab(&self, app: &str) -> Result<Lock> {
        let store = &self.services.store;
        let lock = store.disk.lock(&lock_name(app), LockMode::Steal).await?;
        store.platform.sleep(LEASE_MS + ASK_AGAIN_MS).await;
        if let Some(file) = self.file_in_use(app).await? {
            let copy = store.copy_app(&file, &|| {}).await?;
            store.hub(|hub| files::rename(hub, &file, &copy.name)).await?;
        }
        Ok(lock)
    }

    async fn file_in_use(&self, app: &str) -> Result<Option<String>> {
        let store = &self.services.store;
        let Some(file) = store.hub(|hub| files::current(hub, app)).await? else { return Ok(None) };
        Ok(store.is_open(&file).await.then_some(file))
    }

    /// Stops the app if it runs in this tab.
    pub(crate) async fn stop(&self, app: &str, reason: StopReason) {
        join_all(self.of_app(app).iter().map(|session| session.finish(Some((reason, stop_message(reason))))))
            .await;
    }

    pub(crate) fn hold_still(&self, app: &str) {
        self.of_app(app).iter().for_each(|session| session.hold_still());
    }

    /// Reads an app's committed data without stopping the app. `None` if it has never run.
    pub async fn read(&self, app: &str) -> Result<Option<AppData>> {
        self.services.store.read_app(app, &|| self.hold_still(app)).await
    }
}

pub(crate) fn stop_message(reason: StopReason) -> &'static str {
    match reason {
        StopReason::TakenOver => "This app is now open somewhere else.",
        StopReason::Changed => "This app has changed.",
        StopReason::Removed => "This app was removed.",
        StopReason::Failed => "This app was stopped.",
    }
}
