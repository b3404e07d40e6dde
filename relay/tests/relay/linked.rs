//! A linked device: the relay's binary, and the real helper process with its provider side scripted.

use std::{
    fs,
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use futures::future::join_all;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use snug_relay::{pairing::Access, store::Store};
use snug_schemas::{
    linked::PID_FILE,
    relay::{ACTIVITY, APPROVE, CHANGE, PAIR_DEVICE, REVIEWS, REVOKE, UNLINK},
};
use tempfile::TempDir;

use crate::{
    commands::{BINARY, Serving, command_of, run_with, serve_with},
    harness::{Answer, FOREIGN, Page, approval, code, merged, until},
};

const ASHA: &str = "15550100001@s.whatsapp.net";
const SEND: &str = "https://whatsapp.sidecar.localhost/chats/15550100001%40s.whatsapp.net/messages";

fn key() -> Value {
    json!({ "space": 1, "appId": "app", "slot": "whatsapp" })
}

fn manifest() -> Value {
    json!({
        "slot": "whatsapp", "provider": { "name": "WhatsApp" }, "kind": "linked_device",
        "fields": [{ "key": "sidecar_token", "label": "Token", "type": "secret" }],
        "declaredApiHosts": ["whatsapp.sidecar.localhost"],
    })
}

fn get(path: &str) -> Value {
    json!({ "url": format!("snug-connection://whatsapp{path}") })
}

fn message(id: &str) -> Value {
    json!({ "message": { "chat": ASHA, "id": id, "from": ASHA, "text": "Meet at noon", "ts": 1787000000 } })
}

/// The relay runs from a folder of its own with an empty `PATH`, so it can find no real helper.
struct Desk {
    serving: Option<Serving>,
    owner: Page,
    programs: TempDir,
    data: TempDir,
}

impl Desk {
    async fn new() -> Self {
        let programs = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::hard_link(BINARY, programs.path().join("snug-relay")).unwrap();
        let mut desk =
            Self { serving: None, owner: Page::new("", ""), programs, data: TempDir::new().unwrap() };
        desk.serve().await;
        desk.owner.propose(manifest()).await.ok();
        desk
    }

    async fn linked() -> Self {
        let desk = Self::new().await;
        desk.install("");
        desk.link().await;
        desk
    }

    fn install(&self, folder: &str) {
        let helper = Path::new(BINARY).with_file_name("examples/scripted-helper");
        assert!(helper.exists(), "run `cargo build --workspace --example scripted-helper` first");
        fs::create_dir_all(self.programs.path().join(folder)).unwrap();
        symlink(helper, self.programs.path().join(folder).join("snug-whatsapp")).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = command_of(&self.programs.path().join("snug-relay"), self.data.path(), arguments);
        command.env("PATH", self.programs.path().join("on-path"));
        command
    }

    /// A relay that is running is killed first.
    async fn serve(&mut self) {
        self.serving = None;
        let (serving, url) = serve_with(self.command("--port 0 --no-open"));
        self.serving = Some(serving);
        self.owner = self.page(&url, &url, Access::Owner).await;
    }

    async fn page(&self, relay: &str, origin: &str, access: Access) -> Page {
        let code = code(&Store::open(self.data.path()).unwrap(), origin, access);
        Page::new(relay, origin).paired(&code, "default").await
    }

    async fn review(&self) -> Value {
        self.owner.call(REVIEWS, json!({})).await.ok()[0].take()
    }

    async fn approve(&self) -> Answer {
        self.owner.call(APPROVE, approval(&self.review().await, json!({}), false)).await
    }

    async fn step(&self, is_first: bool) -> Answer {
        self.owner.call(PAIR_DEVICE, json!({ "key": key(), "isFirst": is_first })).await
    }

    async fn link(&self) {
        self.approve().await.ok();
        self.step(true).await.ok();
        self.play(json!(["linked", message("A"), { "name": { "jid": ASHA, "name": "Asha Rao" } }])).await;
        assert_eq!(self.step(false).await.ok(), "connected");
    }

    /// Gives how many lines the script now has.
    fn script(&self, updates: Value) -> usize {
        let path = self.programs.path().join("script.jsonl");
        let mut script = fs::File::options().append(true).create(true).open(&path).unwrap();
        script.write_all(format!("{updates}\n").as_bytes()).unwrap();
        self.read("script.jsonl").lines().count()
    }

    async fn play(&self, updates: Value) {
        let lines = self.script(updates).to_string();
        until(|| self.read("script.done") == lines).await;
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.programs.path().join(name)).unwrap_or_default()
    }

    /// What the provider's side has been asked to do.
    fn seen(&self) -> Vec<String> {
        let did = |line| serde_json::from_str::<Value>(line).unwrap()["did"].as_str().unwrap().to_owned();
        self.read("seen.jsonl").lines().map(did).collect()
    }

    fn links(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.data.path().join("linked")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    fn helper(&self) -> Pid {
        let [link] = &self.links()[..] else { panic!("expected one link") };
        Pid::from_raw(fs::read_to_string(link.join("store").join(PID_FILE)).unwrap().parse().unwrap())
            .unwrap()
    }
}

#[tokio::test]
async fn the_review_names_a_missing_helper_and_keeps_other_sites_out() {
    let desk = Desk::new().await;
    assert!(desk.review().await["obstacle"].as_str().unwrap().contains("`./x whatsapp`"));
    desk.approve().await.refused(400, "snug-whatsapp");
    desk.install("on-path");
    desk.approve().await.ok();
    assert_eq!(desk.owner.verdict(get("/chats")).await, "NET_AUTH_FAILED");
    assert!(desk.links().is_empty());

    let page = desk.page(&desk.owner.relay, FOREIGN, Access::Foreign).await;
    page.propose(manifest()).await.ok();
    let review = desk.owner.call(REVIEWS, json!({})).await.ok()[1].take();
    desk.owner.call(APPROVE, approval(&review, json!({}), true)).await.refused(400, "your own space");
}

#[tokio::test]
async fn linking_shows_each_code_and_is_verified() {
    let desk = Desk::new().await;
    desk.install("");
    desk.approve().await.ok();
    assert_eq!(desk.step(true).await.ok()["scan"]["url"], "scripted-code");
    desk.play(json!([{ "qr": "the next code" }])).await;
    assert_eq!(desk.step(false).await.ok()["scan"]["url"], "the next code");
    desk.play(json!([{ "ended": "The code ran out." }])).await;
    desk.step(false).await.refused(502, "The code ran out");
    assert_eq!(desk.review().await["need"], "pairing");

    desk.link().await;
    until(|| desk.links().len() == 1).await;
    assert_eq!(desk.review().await["need"], Value::Null);
    let mode = |name| fs::metadata(desk.links()[0].join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["", "socket", "launch"].map(mode), [0o700, 0o600, 0o600]);

    desk.play(json!([{ "ended": "Removed on the phone." }])).await;
    desk.owner.net(get("/chats")).await;
    assert_eq!(desk.review().await["need"], "pairingAgain");
}

#[tokio::test]
async fn a_link_that_nobody_verifies_is_ended() {
    let desk = Desk::new().await;
    desk.install("");
    desk.approve().await.ok();
    desk.step(true).await.ok();
    desk.play(json!(["linked", message("A")])).await;
    let file = rusqlite::Connection::open(desk.data.path().join("relay.sqlite")).unwrap();
    let age = "UPDATE snug_secrets SET value = json_set(value, '$.linkBegunAt', (value ->> 'linkBegunAt') - 240000)";
    assert_eq!(file.execute(age, []).unwrap(), 1);
    until(|| desk.links().is_empty()).await;
    assert_eq!(desk.seen(), ["pair", "logOut", "close"]);
}

#[tokio::test]
async fn an_app_gets_its_routes_and_the_host_gets_the_names() {
    let desk = Desk::linked().await;
    let ben = "15550100002@s.whatsapp.net";
    desk.play(json!([
        { "chat": { "jid": "12@g.us", "isGroup": true, "name": "Choir", "participants": [ben, ASHA] } },
        { "name": { "jid": ben, "name": "Al" } },
    ]))
    .await;
    for path in ["/chats", "/%63hats?x"] {
        let answer = desk.owner.net(get(path)).await["response"].take();
        assert!(answer["body"].as_str().unwrap().contains("Choir"));
        assert_eq!(answer["identities"], json!(["12@g.us", ASHA, ben, "Asha Rao"]));
    }
    let history = desk.owner.net(get("/chats/15550100001%40s.whatsapp.net/history")).await;
    assert!(history["response"]["body"].as_str().unwrap().contains("Meet at noon"));

    for (method, path) in [
        ("GET", "/pair/status"),
        ("GET", "/chats/../pair/qr"),
        ("GET", "/%73ession/status"),
        ("POST", "/session/forget"),
        ("GET", "/chats/a%2Fb/history"),
        ("DELETE", "/chats/a/messages"),
    ] {
        let call = merged(get(path), json!({ "method": method }));
        assert_eq!(desk.owner.verdict(call).await, "NET_INVALID_REQUEST", "{path}");
    }
}

#[tokio::test]
async fn each_send_needs_its_own_confirm() {
    let desk = Desk::linked().await;
    let send = |more| {
        desk.owner.net(merged(json!({ "method": "POST", "url": SEND, "body": r#"{"text":"Hi"}"# }), more))
    };
    assert_eq!(send(json!({})).await["confirm"]["each_time"], true);
    desk.owner.net(get("/chats")).await;
    assert_eq!(send(json!({})).await["confirm"]["chat_name"], "Asha Rao");
    let lasting = send(json!({ "confirmed": SEND, "lasting": "/chats" })).await;
    assert!(lasting["refused"]["message"].as_str().unwrap().contains("cannot cover"));
    assert_eq!(desk.owner.call(ACTIVITY, key()).await.ok()["lasting"], json!([]));
    let large = send(json!({ "confirmed": SEND, "body": "é".repeat(140_000) })).await;
    assert_eq!(large["refused"]["code"], "NET_SIZE_EXCEEDED");
    assert_eq!(desk.seen(), ["pair"]);

    assert_eq!(send(json!({ "confirmed": SEND })).await["response"]["status"], 200);
    let file = rusqlite::Connection::open(desk.data.path().join("relay.sqlite")).unwrap();
    let planted =
        "INSERT INTO lasting VALUES (1, 1, 'app', 'whatsapp', 'POST', 'whatsapp.sidecar.localhost', '/', '')";
    file.execute(planted, []).unwrap();
    assert_eq!(send(json!({})).await["confirm"]["each_time"], true);
    assert_eq!(desk.seen(), ["pair", "send"]);
}

#[tokio::test]
async fn one_helper_serves_through_crashes_and_each_restart_is_a_resync() {
    let mut desk = Desk::linked().await;
    let resync = json!([{ "slot": "whatsapp", "resync": true }]);
    let (_, cursor) = desk.owner.listen(&json!("")).await;
    desk.script(json!([message("B")]));
    let (mut events, cursor) = desk.owner.listen(&cursor).await;
    assert!(events[0]["hints"][0].as_object_mut().unwrap().remove("seq").unwrap().is_u64());
    assert_eq!(
        events,
        json!([{ "slot": "whatsapp", "hints": [{ "jid": ASHA, "kind": "message", "ts": 1787000000 }] }])
    );

    // This is the helper that the test's own relay started.
    kill_process(desk.helper(), Signal::KILL).unwrap();
    let (events, cursor) = desk.owner.listen(&cursor).await;
    assert_eq!((events, desk.seen()), (resync.clone(), ["pair", "resume"].map(Into::into).into()));

    desk.serve().await;
    let answers = join_all((0..8).map(|_| desk.owner.net(get("/chats")))).await;
    assert!(answers.iter().all(|answer| answer["response"]["status"] == 200), "{answers:?}");
    assert_eq!(desk.owner.listen(&cursor).await.0, resync);
    assert_eq!(desk.seen(), ["pair", "resume", "close", "resume"]);

    let relay = &mut desk.serving.as_mut().unwrap().0;
    kill_process(Pid::from_child(relay), Signal::TERM).unwrap();
    assert!(relay.wait().unwrap().success());
    assert_eq!(desk.seen().last().unwrap(), "close");
    assert!(!desk.links()[0].join("socket").exists());
}

#[tokio::test]
async fn each_way_of_ending_a_link_logs_out_and_erases_it() {
    let mut desk = Desk::linked().await;
    let log_outs = |desk: &Desk| desk.seen().iter().filter(|did| *did == "logOut").count();
    let removal = json!({ "removeApp": { "appId": "app" } });
    for (count, (route, body)) in (1..).zip([(UNLINK, key()), (REVOKE, key()), (CHANGE, removal)]) {
        desk.owner.call(route, body).await.ok();
        assert_ne!(desk.owner.verdict(get("/chats")).await, "response");
        until(|| desk.links().is_empty()).await;
        assert_eq!(log_outs(&desk), count);
        desk.owner.propose(manifest()).await.ok();
        desk.link().await;
    }

    desk.owner.call(CHANGE, json!({ "suspend": { "appId": "app" } })).await.ok();
    desk.approve().await.ok();
    assert_eq!(desk.owner.verdict(get("/chats")).await, "response");

    desk.serving = None;
    fs::write(desk.programs.path().join("offline"), "").unwrap();
    let printed = desk.command("revoke app whatsapp").output().unwrap();
    assert!(String::from_utf8(printed.stderr).unwrap().contains("remove it under Linked devices"));
    assert_eq!((printed.status.success(), desk.links().len(), log_outs(&desk)), (true, 0, 3));
}

#[tokio::test]
async fn the_command_links_and_leaves_the_helper_to_a_relay_that_serves() {
    let mut desk = Desk::new().await;
    desk.install("");
    let link = async |desk: &Desk, arguments| {
        let (command, before) = (desk.command(arguments), desk.seen().len());
        let printed = tokio::task::spawn_blocking(|| run_with(command, ""));
        until(|| desk.read("seen.jsonl").lines().skip(before).any(|line| line.contains("pair"))).await;
        desk.script(json!(["linked", { "progress": 100 }]));
        printed.await.unwrap().unwrap()
    };
    let printed = link(&desk, "approve app whatsapp --yes").await;
    assert!(
        printed.find("banned").unwrap() < printed.find("Approved.").unwrap()
            && printed.ends_with("Connected.\n")
    );
    assert_eq!(desk.owner.verdict(get("/chats")).await, "response");
    assert_eq!(desk.seen(), ["pair"]);

    desk.serving = None;
    until(|| desk.seen().len() == 2).await;
    link(&desk, "approve app whatsapp --yes --pair-again").await;
    assert_eq!(desk.seen()[2..], ["pair", "resume", "logOut", "close", "close"]);
    desk.serve().await;
    assert_eq!(desk.owner.verdict(get("/chats")).await, "response");
}
