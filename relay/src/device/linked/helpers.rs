//! Starts helpers when they are needed, and ends those whose link has.

use std::{
    collections::HashMap,
    fs, io,
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use reqwest::{
    StatusCode,
    header::{HeaderMap, HeaderName},
};
use rusqlite::Connection as Db;
use serde::de::DeserializeOwned;
use snug_schemas::linked::{Forgotten, NONCE_HEADER, REQUEST_MS, Route};

use super::{
    is_link_id,
    process::{Folder, Launch},
    program,
};
use crate::{
    Error, Result,
    device::{Class, Record},
    scrub::Scrubber,
    store::{OWNER_SPACE, Store, meta, record::Recorded, rows, secrets},
    upstream::{Upstream, careful_client},
};

/// Longer than a helper takes to give up, so that its own error arrives first.
const TIME: Duration = Duration::from_millis(REQUEST_MS + 5000);
const WATCH_PAUSE: Duration = Duration::from_millis(250);
/// An abandoned pairing ends with no write to the store.
const SWEEP_PAUSE: Duration = Duration::from_secs(10);
/// Each start logs in to the provider, which may ban an account that does so all the time.
const LONGEST_RESTART_PAUSE: Duration = Duration::from_secs(30);
/// In `meta`: the link whose helper a command wants the serving relay to start.
const WANTED: &str = "wanted-helper";
/// In a link's folder: whose helper it is, for when the connection is gone.
const PROVIDER_FILE: &str = "provider";

#[derive(Clone)]
pub struct Helpers {
    store: Store,
    folders: Arc<Path>,
    is_closed: Arc<AtomicBool>,
    /// By link: its last start, and how long after that the next may come.
    starts: Arc<Mutex<HashMap<String, (Instant, Duration)>>>,
    /// A helper ends with its parent, and the history comes just after a link is made. So a command
    /// leaves the start to a relay that is serving.
    pub is_beside_a_relay: bool,
}

/// A helper that listened a moment ago.
pub struct Helper {
    pub upstream: Upstream,
    launch: Launch,
}

impl Helpers {
    pub fn new(store: Store) -> Self {
        let folders = store.directory().join("linked").into();
        Self { folders, store, is_closed: Arc::default(), starts: Arc::default(), is_beside_a_relay: false }
    }

    fn folder(&self, link: &str) -> Folder {
        Folder(self.folders.join(link))
    }

    pub async fn get(&self, link: &str) -> Result<Helper> {
        let folder = self.folder(link);
        let launch = match folder.serving() {
            Some(launch) => launch,
            None => {
                if self.is_beside_a_relay {
                    self.leave_to_the_relay(link).await?;
                }
                let (this, link) = (self.clone(), link.to_owned());
                blocking(move || this.start(&link)).await?
            }
        };
        Helper::new(&folder, launch)
    }

    fn start(&self, link: &str) -> Result<Launch> {
        let folder = self.folder(link);
        let _turn = folder.turn()?;
        if let Some(launch) = folder.serving() {
            return Ok(launch);
        }
        if self.is_closed.load(Ordering::Relaxed) {
            return Err(Error::Device("the relay is stopping".into()));
        }
        // A request that was under way must not bring an erased link's folder back.
        let provider = links(&self.store.db())?.remove(link).ok_or(Error::Stale)?;
        let program = program(provider)?;
        self.count_start(link)?;
        let launch = folder.start(&program)?;
        fs::write(folder.0.join(PROVIDER_FILE), provider)?;
        Ok(launch)
    }

    fn count_start(&self, link: &str) -> Result<()> {
        let mut starts = self.starts.lock().unwrap_or_else(PoisonError::into_inner);
        let pause = next_pause(starts.get(link).map(|(last, pause)| (last.elapsed(), *pause)));
        let pause = pause.ok_or_else(|| {
            Error::Device("the helper program keeps ending; it is started again shortly".into())
        })?;
        starts.insert(link.into(), (Instant::now(), pause));
        Ok(())
    }

    async fn leave_to_the_relay(&self, link: &str) -> Result<()> {
        meta::set(&self.store.db(), WANTED, &Some(link))?;
        let is_waiting = || matches!(meta::get(&self.store.db(), WANTED), Ok(Some(Some::<String>(_))));
        let taken = async {
            while is_waiting() {
                tokio::time::sleep(WATCH_PAUSE / 10).await;
            }
        };
        // A relay from an earlier release never takes it.
        tokio::time::timeout(TIME, taken).await.ok();
        Ok(())
    }

    /// For the serving relay: follows what any process does to the store. It never ends.
    pub async fn watch(&self) {
        let (mut seen, mut swept) = (None, Instant::now());
        loop {
            let revision = self.store.revision_hint();
            if std::mem::replace(&mut seen, revision) != revision || swept.elapsed() > SWEEP_PAUSE {
                swept = Instant::now();
                let this = self.clone();
                // The command then tries for itself, and reports what goes wrong.
                blocking(move || this.start_wanted()).await.ok();
                if let Err(error) = self.sweep().await {
                    crate::cli::warn(format!("an ended link's folder is not erased yet: {error}"));
                }
            }
            tokio::time::sleep(WATCH_PAUSE).await;
        }
    }

    fn start_wanted(&self) -> Result<()> {
        let wanted: Option<Option<String>> = meta::get(&self.store.db(), WANTED)?;
        let Some(link) = wanted.flatten() else { return Ok(()) };
        let started = self.start(&link);
        meta::set(&self.store.db(), WANTED, &None::<String>).and(started.map(drop))
    }

    /// Erases the folder of each link that has ended, once its helper has had the chance to log out.
    pub async fn sweep(&self) -> Result<()> {
        // A link is recorded before its folder is made, so in this order no new one is taken for ended.
        let mut ended = self.on_disk()?;
        if !ended.is_empty() {
            let links = links(&self.store.db())?;
            ended.retain(|link| !links.contains_key(link));
        }
        for link in ended {
            let (folder, runtime) = (self.folder(&link), tokio::runtime::Handle::current());
            blocking(move || {
                let _turn = folder.turn()?;
                if folder.0.exists() && !runtime.block_on(log_out(&folder)).is_ok_and(|it| it.logged_out) {
                    crate::cli::warn(
                        "an ended link could not be logged out; remove it under Linked devices on the phone",
                    );
                }
                folder.stop()?;
                match fs::remove_dir_all(&folder.0) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
                    _ => Ok(()),
                }
            })
            .await?;
        }
        Ok(())
    }

    /// Stops the helpers that this process started, and starts no more.
    pub async fn close(&self) -> Result<()> {
        self.is_closed.store(true, Ordering::Relaxed);
        let this = self.clone();
        blocking(move || {
            for folder in this.on_disk()?.iter().map(|link| this.folder(link)) {
                let _turn = folder.turn()?;
                if folder.living().is_some_and(|launch| launch.parent == std::process::id()) {
                    folder.stop()?;
                }
            }
            Ok(())
        })
        .await
    }

    fn on_disk(&self) -> io::Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folders) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        Ok(names.filter(|name| is_link_id(name)).collect())
    }
}

impl Helper {
    fn new(folder: &Folder, launch: Launch) -> Result<Self> {
        // With no roots to load, a client takes microseconds to make.
        let client =
            careful_client().tls_certs_only([]).unix_socket(folder.socket()).pool_max_idle_per_host(0);
        Ok(Self { upstream: Upstream::to("http://localhost".into(), client, TIME)?, launch })
    }

    /// Differs for each launch, and tells nothing of the nonce.
    pub fn run(&self) -> String {
        crate::secret::sha256_hex(&self.launch.nonce)[..16].into()
    }

    /// Calls a route that only the wizard may.
    pub async fn wizard<T: DeserializeOwned>(&self, route: Route) -> Result<T> {
        let nonce = self.launch.nonce.parse().map_err(io::Error::other)?;
        self.call(route, "", HeaderMap::from_iter([(HeaderName::from_static(NONCE_HEADER), nonce)])).await
    }

    /// No error quotes an answer with status 200, which may hold the token.
    pub async fn call<T: DeserializeOwned>(
        &self,
        route: Route,
        query: &str,
        headers: HeaderMap,
    ) -> Result<T> {
        let failed = |cause: String| Error::Device(format!("the helper program failed: {cause}"));
        let path = format!("{}{query}", route.pattern());
        match self.upstream.ask(route.method(), &path, headers, "").await.map_err(failed)? {
            (StatusCode::OK, body) => {
                serde_json::from_slice(&body).map_err(|_| failed("its answer cannot be read".into()))
            }
            (status, body) => {
                Err(failed(Scrubber::default().explain(status.as_u16(), &String::from_utf8_lossy(&body))))
            }
        }
    }
}

/// Takes the time since the last start and the pause that was set then. Gives `None` if it is too soon.
fn next_pause(last: Option<(Duration, Duration)>) -> Option<Duration> {
    match last {
        Some((since, pause)) if since < pause => None,
        Some((since, pause)) if since < 3 * LONGEST_RESTART_PAUSE => {
            Some((2 * pause).clamp(Duration::from_secs(1), LONGEST_RESTART_PAUSE))
        }
        _ => Some(Duration::ZERO),
    }
}

async fn log_out(folder: &Folder) -> Result<Forgotten> {
    let launch = match folder.serving() {
        Some(launch) => launch,
        None => folder.start(&program(&fs::read_to_string(folder.0.join(PROVIDER_FILE))?)?)?,
    };
    Helper::new(folder, launch)?.wizard(Route::SessionForget).await
}

/// The provider of each link that stands, by its id. A suspended grant keeps its link.
fn links(db: &Db) -> Result<HashMap<String, &'static str>> {
    let mut links = HashMap::new();
    for row in rows::of_space(db, OWNER_SPACE)? {
        if let Some(Class::Linked(provider)) = Class::of(&row.current.requirement) {
            let values = secrets::bound_to(db, &row.key, &row.current.requirement.reach())?;
            links.extend(Record::of(&values).link().map(|link| (link.to_owned(), provider)));
        }
    }
    Ok(links)
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from)?
}

#[test]
fn a_helper_that_keeps_ending_is_started_less_and_less_often() {
    let (mut starts, mut last) = (Vec::new(), None::<(u64, Duration)>);
    for second in (0..100_u64).chain([500, 501]) {
        let since = last.map(|(at, pause)| (Duration::from_secs(second - at), pause));
        if let Some(pause) = next_pause(since) {
            starts.push(second);
            last = Some((second, pause));
        }
    }
    assert_eq!(starts, [0, 1, 2, 4, 8, 16, 32, 62, 92, 500, 501]);
}
