//! A browser profile with tabs in it. Time passes only when a test says so, or when everything waits.

mod device;
mod disk;
mod lines;
mod platform;

use std::{cell::RefCell, rc::Rc};

use futures::{FutureExt, executor::LocalPool, task::LocalSpawnExt};
use serde_json::{Value, json};
use snug_core::{Host, error, platform::Port, storage::Store};
use snug_schemas::api::{Event, Failure, OpenOptions, ProblemCode};

pub use self::{
    device::Device,
    disk::Faults,
    lines::Inbox,
    platform::{Answer, set_clock_step},
};
use self::{
    disk::TestDisk,
    platform::{Shared, TestPlatform},
};

pub struct Browser {
    pool: RefCell<LocalPool>,
    pub shared: Rc<Shared>,
    pub disk: Rc<TestDisk>,
}

impl Browser {
    pub fn new() -> Rc<Self> {
        Self::on(TestDisk::default())
    }

    fn on(disk: TestDisk) -> Rc<Self> {
        let pool = LocalPool::new();
        Rc::new(Self {
            shared: Rc::new(Shared::new(pool.spawner())),
            pool: RefCell::new(pool),
            disk: Rc::new(disk),
        })
    }

    /// The browser that starts after this one was killed: it finds what was written, and no more.
    pub fn after_kill(&self) -> Rc<Self> {
        Self::on(self.disk.fork(false))
    }

    /// The same after a power cut, which also loses whatever was not flushed.
    pub fn after_power_cut(&self) -> Rc<Self> {
        Self::on(self.disk.fork(true))
    }

    pub fn tab(self: &Rc<Self>) -> Tab {
        self.open(json!({ "model": "callback" })).unwrap()
    }

    pub fn open(self: &Rc<Self>, options: Value) -> Result<Tab, Failure> {
        let lean = async |store, options| Ok((Rc::new(Host::open(store, options).await?), ()));
        self.open_with(options, lean).map(|(tab, ())| tab)
    }

    /// Opens a tab whose host `open` makes, along with whatever is wrapped around that host.
    pub fn open_with<T: 'static>(
        self: &Rc<Self>,
        mut options: Value,
        open: impl AsyncFnOnce(Store, OpenOptions) -> error::Result<(Rc<Host>, T)> + 'static,
    ) -> Result<(Tab, T), Failure> {
        options["name"] = json!("default");
        let platform = Rc::new(TestPlatform::new(self.shared.clone()));
        let store = Store { platform: platform.clone(), disk: self.disk.clone() };
        let opening = async move { open(store, serde_json::from_value(options).unwrap()).await };
        let (host, wrapper) = self.wait(opening).map_err(|error| error.0)?;
        platform.join(&host);
        Ok((Tab { browser: self.clone(), platform, host }, wrapper))
    }

    pub fn wait<T: 'static>(&self, work: impl Future<Output = T> + 'static) -> T {
        let mut done = self.shared.spawner.spawn_local_with_handle(work).unwrap();
        loop {
            self.settle();
            if let Some(value) = (&mut done).now_or_never() {
                return value;
            }
            assert!(self.shared.fire_next(f64::MAX), "the work waits for something that will never happen");
        }
    }

    pub fn pass(&self, ms: u32) {
        let sleep = self.shared.sleep(ms);
        self.wait(sleep);
    }

    /// Does all that needs no time to pass.
    pub fn settle(&self) {
        loop {
            self.pool.borrow_mut().run_until_stalled();
            if !self.shared.fire_next(platform::now()) {
                return;
            }
        }
    }
}

#[derive(Clone)]
pub struct Tab {
    pub browser: Rc<Browser>,
    platform: Rc<TestPlatform>,
    pub host: Rc<Host>,
}

impl Tab {
    pub fn command(&self, command: Value) -> Result<Value, Failure> {
        self.command_with(command, None)
    }

    pub fn command_with(&self, command: Value, port: Option<Box<dyn Port>>) -> Result<Value, Failure> {
        let (host, command) = (self.host.clone(), serde_json::from_str(&command.to_string()).unwrap());
        self.browser
            .wait(async move { host.command(command, port).await })
            .map(|answer| answer.read().unwrap())
            .map_err(|error| error.0)
    }

    pub fn install(&self, source: Value) -> String {
        self.command(json!({ "install": source })).unwrap()["id"].as_str().unwrap().to_owned()
    }

    /// Installs an empty app and starts it.
    pub fn run(&self) -> App {
        self.mount(&self.install(json!({ "html": "<p>" }))).unwrap()
    }

    pub fn mount(&self, id: &str) -> Result<App, Failure> {
        let (view, inbox) = (self.browser.shared.next_number(), Inbox::default());
        let mount = json!({ "mount": { "view": view, "id": id, "theme": "light", "locale": "en-GB" } });
        let launch = self.command_with(mount, Some(Box::new(inbox.clone())))?["launch"].take();
        let app =
            App { tab: self.clone(), id: id.to_owned(), view, launch, inbox, instance: Value::Null.into() };
        app.send_text("!\"loaded\"");
        Ok(app)
    }

    /// A frozen tab hears nothing from the others. The test must not send it anything either.
    pub fn freeze(&self, is_frozen: bool) {
        self.browser.shared.freeze(&self.host, is_frozen);
    }

    /// The events since the last call.
    pub fn events(&self) -> Vec<Event> {
        self.browser.settle();
        self.platform.events.take()
    }

    /// The inspector's events since the last call.
    pub fn traces(&self) -> Vec<Event> {
        self.browser.settle();
        self.platform.traces.take()
    }

    pub fn problems(&self) -> Vec<ProblemCode> {
        let code = |event| if let Event::Problem { problem, .. } = event { Some(problem.code) } else { None };
        self.events().into_iter().filter_map(code).collect()
    }
}

pub struct App {
    pub tab: Tab,
    pub id: String,
    pub view: u32,
    pub launch: Value,
    pub inbox: Inbox,
    pub instance: RefCell<Value>,
}

impl App {
    /// Sends one message, and gives the frames that have come since the last call.
    pub fn send_text(&self, lines: &str) -> Vec<Value> {
        self.tab.host.receive(self.view, Some(lines));
        self.frames()
    }

    /// Fills in `v`, `instanceId` and the start of `type`.
    pub fn send(&self, frames: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let line = |fields: Value| {
            let mut frame = json!({ "v": 1, "instanceId": *self.instance.borrow() });
            frame.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            frame["type"] = format!("snug:{}", fields["type"].as_str().unwrap()).into();
            frame.to_string()
        };
        self.send_text(&frames.into_iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    /// How many frames have come, without letting the host do more.
    pub fn waiting_frames(&self) -> usize {
        self.inbox.0.borrow().frames.len()
    }

    pub fn frames(&self) -> Vec<Value> {
        self.tab.browser.settle();
        let frames: Vec<Value> =
            self.inbox.take().iter().map(|it| serde_json::from_str(it).unwrap()).collect();
        if let Some(ready) = frames.iter().rfind(|frame| frame["type"] == "snug:host-ready") {
            self.instance.replace(ready["instanceId"].clone());
        }
        frames
    }

    /// Sends db requests in one message. Each answer is cut down to its result or its error.
    pub fn batch(&self, requests: &[Value]) -> Vec<Value> {
        let frame = |(index, request): (usize, &Value)| {
            let mut frame = request.clone();
            (frame["type"], frame["requestId"]) = (json!("db-request"), json!(index.to_string()));
            frame
        };
        let answers = self.send(requests.iter().enumerate().map(frame));
        let trim = |(index, mut answer): (usize, Value)| {
            assert_eq!(answer["requestId"], index.to_string(), "answers are out of order");
            answer
                .as_object_mut()
                .unwrap()
                .retain(|key, _| !matches!(&**key, "v" | "type" | "requestId" | "ok"));
            answer
        };
        answers.into_iter().enumerate().map(trim).collect()
    }

    pub fn db(&self, request: Value) -> Value {
        self.batch(&[request]).pop().expect("no answer")
    }

    pub fn rows(&self, sql: &str) -> Value {
        let mut answer = self.db(exec(sql));
        assert!(answer["error"].is_null(), "{sql}: {answer}");
        answer["rows"].take()
    }

    pub fn error(&self, sql: &str) -> (String, String) {
        let answer = self.db(exec(sql));
        let text =
            |key| answer["error"][key].as_str().unwrap_or_else(|| panic!("{sql} gave {answer}")).to_owned();
        (text("code"), text("message"))
    }

    pub fn get(&self, key: &str) -> Value {
        self.db(json!({ "op": "kvGet", "key": key }))["value"].take()
    }

    pub fn unmount(&self) {
        self.tab.command(json!({ "unmount": { "view": self.view } })).unwrap();
    }
}

pub fn exec(sql: &str) -> Value {
    json!({ "op": "exec", "sql": sql })
}

pub fn set(key: &str, value: impl Into<Value>) -> Value {
    json!({ "op": "kvSet", "key": key, "value": value.into() })
}
