//! Drives [`snug_core::Host`] from a dedicated worker: OPFS is its disk, and `fetch` its network.
#![cfg(target_family = "wasm")]

mod browser;
mod channels;
mod dialects;
mod fetch;
mod js;
mod opfs;

use std::{cell::RefCell, rc::Rc};

use serde::de::DeserializeOwned;
use snug_core::{
    Host,
    error::{Error, Result},
    platform::Port,
    storage::{Disk, Store},
};
use snug_schemas::{
    api::{Command, FailureCode, HostStatus, OpenOptions, StorageKind},
    json::{Json, explain_below, to_text},
};
use web_sys::MessagePort;

pub use crate::js::Glue;
use crate::{
    browser::Browser,
    channels::{AppPort, Tabs},
    opfs::Opfs,
};

/// Makes the disk for a browser without OPFS.
pub type Fallback = fn() -> Rc<dyn Disk>;

thread_local! {
    static HOST: RefCell<Option<Rc<Host>>> = const { RefCell::new(None) };
}

fn host() -> Option<Rc<Host>> {
    HOST.with_borrow(Clone::clone)
}

/// Runs a `Command` that came as JSON. `open` makes the host, for the first one.
pub async fn command(
    glue: Glue,
    json: String,
    port: Option<MessagePort>,
    fallback: Option<Fallback>,
    open: impl AsyncFnOnce(Store, OpenOptions) -> Result<Rc<Host>>,
) -> std::result::Result<String, String> {
    let command = read_command(&json);
    drop(json);
    answer(match (command, host()) {
        (Err(error), _) => Err(error),
        (Ok(Command::Open(options)), None) => start(glue, options, fallback, open).await,
        (_, None) => Err(Error::new(FailureCode::Closed, "the host is not open")),
        (Ok(command), Some(host)) => {
            let port = match (&command, port) {
                (Command::Mount { view, .. }, Some(port)) => {
                    Some(Box::new(AppPort::new(*view, port)) as Box<dyn Port>)
                }
                _ => None,
            };
            host.command(command, port).await
        }
    })
}

pub fn read_command<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        // The caller wrote neither the command's name nor the tag on a model.
        let cause = explain_below(1, json, &error).replacen("`model.endpoint", "`model", 1);
        let cause = cause
            .rsplit_once("expected struct ")
            .map_or(cause.clone(), |(start, _)| format!("{start}expected an object"));
        Error::invalid(format!("an argument is wrong: {cause}"))
    })
}

/// The answer as JSON, or a `Failure` as JSON.
pub fn answer(outcome: Result<Json>) -> std::result::Result<String, String> {
    outcome.map(|answer| answer.get().to_owned()).map_err(|error| to_text(&error.0))
}

async fn start(
    glue: Glue,
    options: OpenOptions,
    fallback: Option<Fallback>,
    open: impl AsyncFnOnce(Store, OpenOptions) -> Result<Rc<Host>>,
) -> Result<Json> {
    // The worker's error handler tells the page, which would otherwise learn only of a trap.
    std::panic::set_hook(Box::new(|panic| js::report_error(&js_sys::Error::new(&panic.to_string()))));

    let folder = Host::folder(&options.name)?;
    // A host in memory shares nothing with other tabs, so it does not talk to them.
    let (storage, disk, tabs): (_, Rc<dyn Disk>, _) = match Opfs::open(glue.clone(), &folder).await? {
        Some(opfs) => (StorageKind::Opfs, Rc::new(opfs), Tabs::join(&folder)),
        None => (
            StorageKind::Memory,
            fallback.ok_or_else(|| Error::new(FailureCode::NeedsFull, "there is no OPFS"))?(),
            None,
        ),
    };
    let host = open(Store { platform: Rc::new(Browser { glue, tabs }), disk }, options).await?;
    let status = HostStatus { storage, relay: host.pairing() };
    HOST.set(Some(host));
    Ok(Json::of(&status))
}
