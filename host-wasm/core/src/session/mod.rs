//! One running app: everything between its port and the host's services (spec Part I).
//!
//! The port is the app's identity. Nothing in a frame chooses whose data or grants are used.

mod consent;
mod db;
mod doorbell;
mod events;
mod in_flight;
mod net;
mod outbox;
mod places;
mod queue;
mod tap;
mod turns;
mod upkeep;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::FutureExt;
use snug_schemas::{
    api::{App, AppName, Event, Problem, ProblemCode, StopReason},
    error::{Code, WireError},
    frames::*,
    json::Opt,
    text::{Id, Text},
    transport::{MESSAGE_UNITS, NOTE_MARK, Note},
};

pub use self::queue::LEASE_MS;
use self::{in_flight::InFlight, outbox::Outbox, queue::DbQueue};
use crate::{
    app_db::{AppDb, KvWrite, Op},
    hub,
    platform::Port,
    services::Services,
    storage::Lock,
};

/// An app that fails in a loop must not flood its page.
const MAX_APP_PROBLEMS: u32 = 200;
const POLL_MS: u32 = 10;
/// How long an app that is being stopped is listened to, and how long its writes may then take.
const LAST_WORDS_MS: u32 = 2000;
const LAST_WRITES_MS: u32 = 60_000;

pub struct Session {
    services: Rc<Services>,
    view: u32,
    /// As it was when it started, apart from what it has announced since.
    app: RefCell<App>,
    pub app_id: String,
    outbox: Outbox,
    instance: RefCell<Id>,
    has_announced: Cell<bool>,
    theme: Cell<Theme>,
    is_visible: Cell<bool>,
    locale: Opt<Text<0, 32>>,
    /// `None` once the session has stopped.
    db: RefCell<Option<DbQueue>>,
    in_flight: InFlight,
    net: net::Memory,
    events: events::Allowance,
    has_spoken: Cell<bool>,
    /// Until the app has settled, or has had its time to.
    is_listening: Cell<bool>,
    app_problems: Cell<u32>,
}

pub struct Start {
    pub view: u32,
    pub app: App,
    pub port: Box<dyn Port>,
    pub theme: Theme,
    pub locale: String,
    /// Open before the app runs, because hooks take a failed read for "nothing stored".
    pub db: AppDb,
    pub lock: Lock,
    pub file: String,
}

impl Session {
    pub fn new(services: Rc<Services>, start: Start) -> Rc<Self> {
        // The app may have spent some of its allowance in another tab.
        services.standings.forget();
        let port = tap::Tapped { port: start.port, services: services.clone(), app: start.app.id.clone() };
        Rc::new(Self {
            instance: RefCell::new(mint_instance(&services)),
            services,
            view: start.view,
            app_id: start.app.id.clone(),
            app: RefCell::new(start.app),
            outbox: Outbox::new(Box::new(port)),
            has_announced: Cell::new(false),
            theme: Cell::new(start.theme),
            is_visible: Cell::new(true),
            locale: Opt(Text::new(start.locale).ok().filter(|locale| !locale.is_empty())),
            db: RefCell::new(Some(DbQueue::new(start.db, start.lock, start.file))),
            in_flight: InFlight::default(),
            net: net::Memory::default(),
            events: events::Allowance::default(),
            has_spoken: Cell::new(false),
            is_listening: Cell::new(true),
            app_problems: Cell::new(0),
        })
    }

    /// One message from the app's port. `None` stands for one that is too long to read.
    pub fn receive(self: &Rc<Self>, lines: Option<&str>) {
        if !self.is_listening.get() {
            return;
        }
        self.has_spoken.set(true);
        let Some(lines) = lines else {
            return self.fail(&format!("The app sent more than {MESSAGE_UNITS} characters at once."));
        };
        tap::copy(&self.services, &self.app_id, true, lines);
        for line in lines.split('\n').take_while(|_| self.is_running()) {
            match line.strip_prefix(NOTE_MARK) {
                Some(note) => {
                    serde_json::from_str(note).into_iter().for_each(|note| self.note(note, line.len()))
                }
                None => self.frame(parse_from_app(line), line.len()),
            }
        }
        self.run_db();
    }

    fn frame(self: &Rc<Self>, frame: Result<Frame, Rejection>, bytes: usize) {
        match frame {
            Ok(Frame::DbRequest(request)) if self.is_current(request.ids().1) => {
                self.queue_db(Some(request.ids().0.clone()), request.into(), bytes);
            }
            Ok(Frame::AppAnnounce(announce)) => self.announce(announce),
            Ok(Frame::AppMessage(message)) if self.is_current(&message.instance_id) => {
                self.start_turn(message)
            }
            Ok(Frame::AppCancel(cancel)) if self.is_current(&cancel.instance_id) => {
                self.cancel_turn(cancel.request_id)
            }
            Ok(Frame::NetRequest(request)) if self.is_current(&request.instance_id) => {
                self.start_net(request)
            }
            Ok(Frame::OpenUrlRequest(request)) if self.is_current(&request.instance_id) => {
                self.open_url(Some(request.request_id), &request.url);
            }
            Ok(Frame::AppEvent(event)) => self.pass_on(event, bytes),
            Err(Rejection::Invalid { kind, request_id, error }) => self.reject(kind, request_id, *error),
            // Requests of an earlier instance, frames that only a host sends, and strangers.
            Ok(_) | Err(Rejection::Ignored) => {}
        }
    }

    fn note(self: &Rc<Self>, note: Note, bytes: usize) {
        let store = |key, value| self.queue_db(None, Op::KvWrite(KvWrite::local_storage(&key, value)), bytes);
        match note {
            // Some apps never announce.
            Note::Loaded => self.send_ready(),
            Note::Settled => self.is_listening.set(false),
            Note::Problem(problem) => self.report_for_app(problem),
            Note::Unsendable { r#type, request_id } => {
                if let Some(kind) = Kind::named(&r#type) {
                    self.reject(kind, Id::new(request_id).ok(), kind.oversize());
                }
            }
            Note::SetItem { key, value } => store(key, Some(value)),
            Note::RemoveItem { key } => store(key, None),
            Note::ClearItems => self.queue_db(None, Op::ClearLocalStorage, bytes),
            Note::OpenLink { url } => self.open_url(None, &url),
            Note::Download { name, base64 } => self.download(&name, base64),
        }
    }

    /// Answers a request with an error, in the request's own kind of response.
    fn reject(&self, kind: Kind, request_id: Option<Id>, error: WireError) {
        // Hooks ignore the answer to a `kvSet`, so the user has to hear of one that was lost.
        if request_id.is_none() || (kind == Kind::DbRequest && error.is(Code::HostError)) {
            self.report_for_app(Problem::new(ProblemCode::BadFrame, &*error.message));
        }
        let Some(id) = request_id else { return };
        match kind {
            Kind::AppMessage => self.outbox.push(AppResponse::terminal(id, Err(error))),
            Kind::DbRequest => self.outbox.push(DbResponse::new(id, Err(error))),
            Kind::NetRequest => self.outbox.push(NetResponse::failed(id, error)),
            Kind::OpenUrlRequest => self.outbox.push(OpenUrlResult::refused(id, &error.message)),
            _ => {}
        }
    }

    /// The first announce keeps the id, because requests that carry it may be on their way.
    fn announce(self: &Rc<Self>, announce: AppAnnounce) {
        if self.has_announced.replace(true) {
            // Db requests from before are still answered, as on a host that runs each at once.
            self.run_db();
            self.supersede_turns();
            self.in_flight.orphan_all();
            self.instance.replace(mint_instance(&self.services));
        } else {
            self.adopt_description(announce);
        }
        self.listen();
        self.send_ready();
    }

    fn adopt_description(self: &Rc<Self>, announce: AppAnnounce) {
        let this = self.clone();
        self.spawn(async move {
            let describe = |hub: &_| {
                let app = hub::apps::describe(hub, &this.app_id, &announce)?;
                if app.name != this.app.borrow().name {
                    hub::connections::rename(hub, &app.id, &app.name)?;
                }
                Ok(app)
            };
            let described = this.services.store.hub(describe).await;
            // The app announces at every start, so a name that is not stored now will be later.
            if let Ok(app) = described {
                let app = App { version: this.app.borrow().version, ..app };
                if this.app.replace(app.clone()) != app {
                    this.services.announce_change();
                    if let Some(relay) = &this.services.relay {
                        // What does not get through stays queued.
                        relay.send_changes().await.ok();
                    }
                }
            }
        });
    }

    fn send_ready(&self) {
        let net = self.services.relay.is_some().into();
        let capabilities =
            Capabilities { streaming: true, db: true, auth: false, net, open_url: true.into() };
        self.outbox.push(HostReady::new(
            self.instance.borrow().clone(),
            capabilities,
            self.theme.get(),
            self.locale.clone(),
        ));
    }

    pub fn set_theme(&self, theme: Theme) {
        if self.theme.replace(theme) != theme {
            self.outbox.send(HostEvent::theme_change(theme));
        }
    }

    pub fn set_visible(&self, visible: bool) {
        if self.is_visible.replace(visible) != visible {
            self.outbox.send(HostEvent::visibility(visible));
        }
    }

    /// Stops once the writes that the app has already sent are in. `why` is for the page, and is
    /// `None` when the page asked for it.
    pub async fn finish(self: &Rc<Self>, why: Option<(StopReason, &str)>) {
        self.in_flight.abort_all();
        self.outbox.send_line(NOTE_MARK);
        // Pauses are counted, not time, which another app's statement can use up.
        for _ in 0..LAST_WORDS_MS / POLL_MS {
            self.services.platform.sleep(POLL_MS).await;
            self.with_db(DbQueue::drop_reads);
            if !(self.has_spoken.get() && self.is_listening.get() && self.is_running()) {
                break;
            }
        }
        self.is_listening.set(false);
        let last_writes = async {
            while self.has_queued_db() {
                self.services.platform.sleep(POLL_MS).await;
            }
        };
        self.services.platform.within(LAST_WRITES_MS, last_writes).await;
        self.stop(why);
    }

    fn fail(&self, message: &str) {
        self.stop(Some((StopReason::Failed, message)));
    }

    fn stop(&self, why: Option<(StopReason, &str)>) {
        let Some(db) = self.db.take() else { return };
        self.in_flight.abort_all();
        self.outbox.close();
        self.close_db(db);
        if let Some((reason, message)) = why {
            self.tell(Event::Stopped { view: self.view, reason, message: message.to_owned() });
        }
    }

    fn is_running(&self) -> bool {
        self.db.borrow().is_some()
    }

    fn is_current(&self, instance: &Id) -> bool {
        *self.instance.borrow() == *instance
    }

    fn name(&self) -> AppName {
        AppName { id: self.app_id.clone(), name: self.app.borrow().name.clone() }
    }

    pub fn report(&self, problem: Problem) {
        self.tell(Event::Problem { view: self.view, problem });
    }

    /// Reports something that the app can cause as often as it likes.
    fn report_for_app(&self, problem: Problem) {
        if self.app_problems.get() < MAX_APP_PROBLEMS {
            self.app_problems.set(self.app_problems.get() + 1);
            self.report(problem);
        }
    }

    fn tell(&self, event: Event) {
        self.services.platform.tell(event);
    }

    fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.services.platform.spawn(task.boxed_local());
    }
}

fn mint_instance(services: &Services) -> Id {
    Id::new(format!("ins-{}", services.platform.uuid())).expect("a UUID is short")
}
