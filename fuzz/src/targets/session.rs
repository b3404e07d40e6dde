//! Whatever a running app sends, the host sends only valid frames, answers each db request once, and
//! can put what the app stored into a user file that imports again.
//!
//! A line of the input that starts with `{` or `!` goes to the port as it is. Any other is SQL.

use serde_json::{Value, json};
use snug_rig::{Browser, Device, Inbox, set_clock_step};
use snug_schemas::{
    api::{Event, FailureCode},
    frames::{Frame, parse, parse_from_app},
};

pub const WORDS: &str = "\n SELECT INSERT UPDATE DELETE CREATE DROP ALTER TEMP TABLE INDEX VIEW TRIGGER BEGIN COMMIT \
    ROLLBACK SAVEPOINT RELEASE VACUUM ANALYZE REINDEX PRAGMA WITHOUT ROWID STRICT UNIQUE AUTOINCREMENT STORED DEFAULT \
    CHECK COLLATE NOCASE RETURNING snug_kv sqlite_sequence sqlite_stat1 _rowid_ oid main. temp. NULL x'ff' -1 1e999 \
    9223372036854775807 '' \" ` ; -- /* é changes() zeroblob(9) random()";

pub fn seeds() -> Vec<Vec<u8>> {
    let frame = |rest: &str| format!(r#"{{"v":1,"requestId":"r","instanceId":"@","type":"snug:{rest}}}"#);
    let set = frame(r#"db-request","op":"kvSet","key":"k","value":[1]"#);
    let scripts = [
        "SELECT padc('é', 5), replicate('a', 2), charindex('b', 'abc', 1), difference('a', 'b'), rightstr(1.5, 2)",
        "SELECT median(column1), mode(column1), stdev(column1), floor(1.5), power('2', 3) FROM (VALUES (1), ('2x'))",
        "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, a UNIQUE, b AS (a + 1))\nINSERT INTO t (a) VALUES (1)\nANALYZE",
        "CREATE TABLE t (a PRIMARY KEY, b CHECK (b > 0) REFERENCES t) WITHOUT ROWID\nINSERT INTO t VALUES (1, 2)\nALTER TABLE t RENAME TO u",
        "CREATE TABLE t (a)\nCREATE INDEX i ON t (a) WHERE a\nCREATE VIEW v AS SELECT a FROM t\nALTER TABLE t ADD b DEFAULT 1\nVACUUM",
        &format!(
            "CREATE TRIGGER g AFTER INSERT ON snug_kv BEGIN SELECT 1; END\nALTER TABLE snug_kv ADD c\nCREATE INDEX i ON snug_kv (c)\n{set}"
        ),
        &format!("DROP TABLE snug_kv\nCREATE TABLE snug_kv (key TEXT PRIMARY KEY, value TEXT)\n{set}"),
        &format!("BEGIN\nSAVEPOINT s\n{set}\nROLLBACK TO s\nPRAGMA user_version = 2\nCOMMIT"),
        &frame(r#"db-request","op":"exec","sql":"SELECT ?, ?, ?; --","params":[[1,2.5],"a\u0000",1e3]"#),
        &format!(
            "{set}\n{}\n{}",
            frame(r#"db-request","op":"export""#),
            frame(r#"db-request","op":"kvGet","key":"k""#)
        ),
        &frame(r#"app-announce","appId":"a","displayName":"A""#),
        &frame(r#"app-message","appId":"a","action":"go","responseSchema":{"a":"integer (optional)"}"#),
        &frame(r#"open-url-request","url":"https://é.example/a""#),
        r#"!{"setItem":{"key":"k","value":"v"}}
!{"removeItem":{"key":"k"}}
!"clearItems"
!{"download":{"name":"../a","base64":"AA=="}}
!{"problem":{"code":"ALERT","message":"m"}}"#,
    ];
    scripts.map(Into::into).into()
}

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let device = Device::open(&Browser::new(), json!({ "model": "callback" })).unwrap();
    let (tab, inbox) = (&device.tab, Inbox::default());
    let id = tab.install(json!({ "html": "<p>" }));
    let mount = json!({ "mount": { "view": 1, "id": id, "theme": "light", "locale": "en" } });
    tab.command_with(mount, Some(Box::new(inbox.clone()))).unwrap();
    // An endless statement then meets its deadline soon.
    set_clock_step(100.0);

    let mut instance = String::new();
    for line in [r#"!"loaded""#].into_iter().chain(text.split('\n')) {
        let line = match line.starts_with(['{', '!']) {
            true => line.replace('@', &instance),
            false => exec(line, &instance).to_string(),
        };
        let is_owed = matches!(parse_from_app(&line), Ok(Frame::DbRequest(it)) if **it.ids().1 == *instance);
        tab.host.receive(1, Some(&line));
        tab.browser.pass(1);
        let has_stopped = tab.events().iter().any(|event| matches!(event, Event::Stopped { .. }));
        if has_stopped || line.starts_with('!') && line.contains("settled") {
            break;
        }
        let frames: Vec<_> = inbox.take().iter().map(|frame| parse(frame).unwrap()).collect();
        let answers = frames.iter().filter(|frame| matches!(frame, Frame::DbResponse(_))).count();
        assert!(answers <= 1 && (answers == 1 || !is_owed), "{line} got {answers} answers");
        if let Some(Frame::HostReady(ready)) = frames.last() {
            instance = ready.instance_id.to_string();
        }
    }
    set_clock_step(0.0);

    // This is most of the time that an input takes, and rows alone are tried by the other tests.
    if ["CREATE", "ALTER"].iter().any(|verb| text.to_uppercase().contains(verb)) {
        tab.command(json!({ "unmount": { "view": 1 } })).unwrap();
        let refusal = device.import(&device.export()).err();
        assert!(refusal.as_ref().is_none_or(|it| it.code == FailureCode::TooLarge), "{refusal:?}");
    }
}

fn exec(sql: &str, instance: &str) -> Value {
    json!({ "v": 1, "type": "snug:db-request", "requestId": "r", "instanceId": instance, "op": "exec", "sql": sql })
}
