//! Starts a draft in a real sandbox, on a copy of the data, and says what went wrong.

use std::cell::Cell;

use futures::channel::oneshot;
use snug_core::error::Result;
use snug_schemas::{
    frames::Theme,
    full::chat::{ChatEvent, ChatSignal, ChatStep},
    text::shortened,
};

use super::{
    fault::{Fault, Faults},
    stage::{self, Tap},
};
use crate::{
    data::{Scratch, Tried},
    turn::Turn,
};

const LOAD_MS: u32 = 20_000;
/// The prelude reports a blank page after 3 seconds.
const WATCH_MS: u32 = 3300;
const TOLD_FAULTS: usize = 5;
const VIEW: u32 = 0;

pub struct Trials<'a> {
    turn: &'a Turn<'a>,
    /// The version that runs now, with its data.
    present: Option<(&'a str, &'a Scratch)>,
    /// Its faults, once they are needed.
    known: Option<Vec<Fault>>,
    count: u32,
}

impl<'a> Trials<'a> {
    pub fn new(turn: &'a Turn<'a>, data: &'a Scratch, present: Option<&'a str>) -> Self {
        Self { turn, present: present.map(|html| (html, data)), known: None, count: 0 }
    }

    pub async fn judge(&mut self, html: &str, data: &Scratch) -> Result<Tried<()>> {
        self.turn.step(ChatStep::Trying);
        let faults = self.run(html, data).await?;
        if let Some((html, data)) = self.present.filter(|_| !faults.is_empty() && self.known.is_none()) {
            self.known = Some(self.run(html, data).await?);
        }
        // What an app has lived with, such as a blocked font, is no reason to refuse an edit.
        let known = self.known.as_deref().unwrap_or_default();
        if faults.iter().all(|fault| !fault.is_fatal() && fault.is_among(known)) {
            return Ok(Ok(()));
        }
        // An error can quote a row, and the builder reads none. So it gets the words of only those
        // faults that also happen without the rows, or that name nothing but code.
        let harmless = match self.present {
            Some(_) => self.run(html, &data.emptied()?).await?,
            None => faults.clone(),
        };
        let word = |fault: &Fault| match fault.is_among(&harmless) || fault.speaks_of_code(html) {
            true => format!("{}: {}", fault.kind, shortened(&fault.message, 600)),
            false => format!(
                "{}, but only with the stored data, which may hold NULL{}",
                fault.kind,
                fault.place(html)
            ),
        };
        Ok(Err(faults.iter().take(TOLD_FAULTS).map(word).collect::<Vec<_>>().join("\n")))
    }

    async fn run(&mut self, html: &str, data: &Scratch) -> Result<Vec<Fault>> {
        self.count += 1;
        let (turn, number, platform) = (self.turn, self.count, &self.turn.host.services.platform);
        let faults = Faults::default();
        let host = stage::open(&turn.host.services.store, html, data, faults.clone()).await?;
        let port = Box::new(Tap { tell: turn.tell.clone(), faults: faults.clone() });
        let mounted =
            turn.wait(host.views.mount(VIEW, stage::APP_ID, Theme::Light, "en".to_owned(), port)).await??;
        (turn.tell)(ChatEvent::Try { trial: number, launch: mounted.launch });

        let (on_load, loaded) = oneshot::channel::<()>();
        let on_load = Cell::new(Some(on_load));
        let hear = |signal| match signal {
            ChatSignal::Lines { trial, lines } if trial == number => {
                host.receive(VIEW, Some(&lines));
                if lines.lines().any(|line| line == r#"!"loaded""#) {
                    drop(on_load.take());
                }
            }
            ChatSignal::Left { trial } if trial == number => {
                faults.add(Fault::STOPPED, "it left or reloaded its page".to_owned());
                drop(on_load.take());
            }
            _ => {}
        };
        let watch = async {
            match platform.within(LOAD_MS, loaded).await {
                Some(_) => platform.sleep(WATCH_MS).await,
                None => {
                    faults.add(Fault::STOPPED, format!("it had not loaded after {} seconds", LOAD_MS / 1000))
                }
            }
            // This asks the app to settle, so all that it has sent is heard.
            host.views.unmount(VIEW).await;
        };
        let watched = turn.wait_hearing(watch, &hear).await;
        (turn.tell)(ChatEvent::TrialOver);
        // After a cancel it is still running.
        host.views.unmount(VIEW).await;
        watched.map(|()| faults.take())
    }
}
