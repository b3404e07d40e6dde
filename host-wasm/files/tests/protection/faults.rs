//! Whatever the disk does, a switch is all or nothing and what was acknowledged is there.

use std::{cell::RefCell, rc::Rc};

use futures::{FutureExt, TryFutureExt};
use serde_json::{Value, json};
use snug_core::{
    platform::Task,
    storage::{Disk, DiskError, File, Lock, LockMode, Store},
};
use snug_rig::{Browser, Faults, exec, set};
use snug_schemas::api::{Event, Failure, FailureCode};

use crate::{Device, PASSPHRASE, assert_whole, code, plant, readable};

/// Calls back before each change to a disk or to one of its files.
struct Watched<T>(T, Rc<dyn Fn()>);

impl<T> Watched<T> {
    fn changing(&self) -> &T {
        self.1();
        &self.0
    }
}

impl Disk for Watched<Rc<dyn Disk>> {
    fn open(&self, name: &str) -> Task<Result<Box<dyn File>, DiskError>> {
        let watch = self.1.clone();
        self.0.open(name).map_ok(|file| Box::new(Watched(file, watch)) as _).boxed_local()
    }
    fn remove(&self, name: &str) -> Task<Result<(), DiskError>> {
        self.changing().remove(name)
    }
    fn list(&self) -> Task<Result<Vec<String>, DiskError>> {
        self.0.list()
    }
    fn copy(&self, from: &str, to: &str) -> Task<Result<(), DiskError>> {
        self.changing().copy(from, to)
    }
    fn head(&self, name: &str) -> Task<Result<Vec<u8>, DiskError>> {
        self.0.head(name)
    }
    fn lock(&self, name: &str, mode: LockMode) -> Task<Result<Lock, DiskError>> {
        self.0.lock(name, mode)
    }
}

impl File for Watched<Box<dyn File>> {
    fn read(&self, buffer: &mut [u8], at: u64) -> Result<usize, DiskError> {
        self.0.read(buffer, at)
    }
    fn write(&self, bytes: &[u8], at: u64) -> Result<(), DiskError> {
        self.changing().write(bytes, at)
    }
    fn truncate(&self, size: u64) -> Result<(), DiskError> {
        self.changing().truncate(size)
    }
    fn flush(&self) -> Result<(), DiskError> {
        self.changing().flush()
    }
    fn size(&self) -> Result<u64, DiskError> {
        self.0.size()
    }
}

/// What it takes to open the user file: nothing, or a passphrase.
type Secret = Option<&'static str>;

const SWITCHES: [(Secret, Secret); 3] =
    [(None, Some(PASSPHRASE)), (Some(PASSPHRASE), None), (Some(PASSPHRASE), Some("new"))];

/// A browser that was killed with an app running, so that its WAL is not empty.
fn start(secret: Secret) -> (Rc<Browser>, String) {
    let device =
        if secret.is_some() { Device::protected() } else { Device::open(&Browser::new(), None).unwrap() };
    let app = plant(&device.tab);
    device.tab.browser.pass(1000);
    (device.tab.browser.after_kill(), app.id)
}

fn switch(device: &Device, from: Secret, to: Secret) -> Result<(), Failure> {
    match (from, to) {
        (None, _) => device.protect().map(drop),
        (_, None) => device.command(json!("unprotect")).map(drop),
        _ => device.command(json!({ "changePassphrase": { "passphrase": to } })).map(drop),
    }
}

/// Opens with whichever secret fits, checks the data and the disk, and says which it was.
fn settled(browser: &Rc<Browser>, id: &str) -> Secret {
    let (secret, device) = [None, Some(PASSPHRASE), Some("new")]
        .into_iter()
        .find_map(|secret| match Device::open(browser, secret) {
            Err(failure) if failure.code == FailureCode::Locked => None,
            outcome => Some((secret, outcome.unwrap())),
        })
        .expect("no secret opens it");
    assert_eq!(readable(browser).is_empty(), secret.is_some());
    assert_eq!(browser.disk.contents().keys().any(|name| name.starts_with("sealed")), secret.is_some());
    assert_whole(&device.tab, id);
    secret
}

#[test]
fn a_switch_may_be_killed_or_lose_power_at_any_write() {
    for (from, to) in SWITCHES {
        let (browser, id) = start(from);
        let moments = Rc::new(RefCell::new(Vec::new()));
        let (seen, source) = (moments.clone(), browser.clone());
        let watch =
            Rc::new(move || seen.borrow_mut().extend([source.after_kill(), source.after_power_cut()]));
        let wrap = |store: Store| Store { disk: Rc::new(Watched(store.disk, watch)), ..store };
        switch(&Device::open_on(&browser, from, wrap).unwrap(), from, to).unwrap();

        let outcomes: Vec<_> = moments.take().iter().map(|moment| settled(moment, &id)).collect();
        assert!(outcomes.len() > 16 && outcomes.iter().all(|secret| [from, to].contains(secret)));
        assert_eq!((outcomes[0], outcomes[outcomes.len() - 1]), (from, to));
        assert_eq!(settled(&browser.after_power_cut(), &id), to);
    }
}

#[test]
fn a_switch_may_fail_at_any_write_and_says_what_happened() {
    for (from, to) in SWITCHES {
        let (before, id) = start(from);
        let attempt = |faults| {
            let device = Device::open(&before.after_kill(), from).unwrap();
            device.tab.browser.disk.fail(faults);
            (switch(&device, from, to), device)
        };
        let changes = attempt(Faults::None).1.tab.browser.disk.changes();
        let mut failures = 0;
        for faults in (0..changes).flat_map(|at| [Faults::Once(at), Faults::From(at)]) {
            let (outcome, device) = attempt(faults);
            let expected = if outcome.is_ok() { to } else { from };
            failures += usize::from(outcome.is_err());
            assert_eq!(settled(&device.tab.browser.after_kill(), &id), expected, "{faults:?}: {outcome:?}");
            device.tab.browser.disk.fail(Faults::None);
            assert_whole(&device.tab, &id);
        }
        assert!(failures > 5);
    }
}

#[test]
fn sealed_storage_may_fail_at_any_write() {
    let before = Device::protected().0.tab.browser;
    let visit = |browser: &Rc<Browser>, promised: &mut (Option<String>, Vec<Value>, Vec<&str>)| {
        let tab = Device::open(browser, Some(PASSPHRASE)).ok()?.0.tab;
        let installed = tab.command(json!({ "install": { "html": "<p>" } })).ok()?;
        let app = tab.mount(promised.0.insert(installed["id"].as_str()?.to_owned())).ok()?;
        app.db(exec("CREATE TABLE t (n, filler)"));
        for n in 0..3 {
            if app.db(exec(&format!("INSERT INTO t VALUES ({n}, zeroblob(9000))")))["error"].is_null() {
                promised.1.push(json!([n]));
            }
        }
        for (statement, key) in [("SELECT 1", "plain"), ("BEGIN", "inside"), ("ROLLBACK", "after")] {
            app.db(exec(statement));
            promised.2.extend((app.db(set(key, true)) == json!({})).then_some(key));
        }
        app.unmount();
        Some(())
    };
    let healthy = before.after_kill();
    visit(&healthy, &mut Default::default()).unwrap();
    assert!(healthy.disk.changes() > 50);

    for faults in (0..healthy.disk.changes()).flat_map(|at| [Faults::Once(at), Faults::From(at)]) {
        let (browser, mut promised) = (before.after_kill(), Default::default());
        browser.disk.fail(faults);
        visit(&browser, &mut promised);

        let device = Device::open(&browser.after_kill(), Some(PASSPHRASE));
        let device = device.unwrap_or_else(|error| panic!("{faults:?}: {error}"));
        let (Some(id), rows, keys) = promised else { continue };
        // What a fault left behind must not stand in the way of turning protection off, either.
        let plain = Device::open(&browser.after_kill(), Some(PASSPHRASE)).unwrap();
        plain.command(json!("unprotect")).unwrap_or_else(|error| panic!("{faults:?}: {error}"));
        for tab in [device.0.tab, plain.0.tab] {
            let app = tab.mount(&id).unwrap_or_else(|error| panic!("{faults:?}: {error}"));
            app.rows("CREATE TABLE IF NOT EXISTS t (n, filler)");
            assert_eq!(app.rows("SELECT n FROM t"), json!(rows), "{faults:?}");
            assert!(keys.iter().all(|key| app.get(key) == true), "{faults:?}");
            assert_eq!(app.rows("PRAGMA integrity_check"), json!([["ok"]]), "{faults:?}");
        }
    }
}

#[test]
fn a_sealed_write_is_flushed_within_a_second() {
    let app = Device::protected().tab.run();
    app.batch(&[set("plain", 1), exec("BEGIN"), set("inside", 2)]);
    let stored = || {
        let device = Device::open(&app.tab.browser.after_power_cut(), Some(PASSPHRASE)).unwrap();
        let app = device.tab.mount(&app.id).unwrap();
        json!([app.get("plain"), app.get("inside")])
    };
    assert_eq!(stored(), json!([null, null]));
    app.tab.browser.pass(999);
    assert_eq!(stored(), json!([1, 2]));
}

#[test]
fn a_sealed_read_that_fails_stops_the_app() {
    let app = Device::protected().tab.run();
    app.db(set("k", "precious".repeat(2000)));
    let app = app.tab.mount(&app.id).unwrap();
    app.tab.browser.disk.fail_reads();
    assert!(app.batch(&[json!({ "op": "kvGet", "key": "k" })]).is_empty());
    assert!(matches!(app.tab.events().last(), Some(Event::Stopped { .. })));
}

/// The name and the bytes of the largest file of an app that ends in `suffix`.
fn app_file(browser: &Browser, suffix: &str) -> (String, Vec<u8>) {
    let files = browser.disk.contents().into_iter();
    let files = files.filter(|(name, _)| name.contains(".app-") && name.ends_with(suffix));
    files.max_by_key(|(_, bytes)| bytes.len()).unwrap()
}

#[test]
fn a_forged_frame_ends_the_log() {
    let app = Device::protected().tab.run();
    app.db(set("k", "first"));
    let first_ends = app_file(&app.tab.browser, "-wal").1.len();
    app.db(set("k", "second"));
    for (at, expected) in [(None, "second"), (Some(30), "first"), (Some(2000), "first")] {
        let browser = app.tab.browser.after_kill();
        let (name, mut log) = app_file(&browser, "-wal");
        at.into_iter().for_each(|at| log[first_ends + at] ^= 1);
        browser.disk.put(&name, log);
        assert_eq!(
            Device::open(&browser, Some(PASSPHRASE)).unwrap().tab.mount(&app.id).unwrap().get("k"),
            expected
        );
    }
}

#[test]
fn a_forged_page_is_reported_and_the_other_apps_open() {
    let device = Device::protected();
    let (hurt, other) = (device.tab.run(), device.tab.run());
    hurt.db(set("k", "precious".repeat(2000)));
    hurt.unmount();
    let (name, sound) = app_file(&device.tab.browser, ".sqlite");
    let forge = |at: usize| {
        let mut forged = sound.clone();
        forged[at] ^= 1;
        let browser = device.tab.browser.after_kill();
        browser.disk.put(&name, forged);
        Device::open(&browser, Some(PASSPHRASE)).unwrap()
    };

    let first_page = forge(500);
    assert_eq!(code(first_page.tab.mount(&hurt.id)), FailureCode::Corrupt);
    assert_eq!(first_page.tab.mount(&other.id).unwrap().rows("SELECT 1"), json!([[1]]));

    let last_page = forge(sound.len() - 500);
    assert_eq!(code(last_page.command(json!("unprotect"))), FailureCode::Corrupt);
    let answers = last_page.tab.mount(&hurt.id).unwrap().batch(&[json!({ "op": "kvGet", "key": "k" })]);
    assert!(answers.iter().all(|answer| answer["error"].is_object()), "{answers:?}");
    assert_eq!(readable(&last_page.tab.browser), [""; 0]);
}
