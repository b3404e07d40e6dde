//! What the 1.x drafts add to frames and files is passed over or kept, and breaks nothing.

use serde_json::{Value, json};
use snug_core::{hub, storage::Database};
use snug_rig::Browser;
use snug_schemas::api::Event;

use crate::world::{Device, Shared};

const SETTINGS: &str = "sharedApp: sharedBundle: shareLink: schedule: scheduleRuns: schedulerState scheduleDeclined: \
    scheduleMuted: accessGrant: accessLog: accessDeclined: accessMuted: accessUndo: accessWants: ownUndo:";
const LINEAGE: &str = "7f0c1d52-9a55-4c0e-8a3f-0d6a5b1e2c44";

#[test]
fn later_frames_and_events_get_no_answer_and_no_capability() {
    let app = Browser::new().tab().run();
    let ready =
        app.send([json!({ "type": "app-announce", "appId": "a", "displayName": "A", "access": true })]);
    assert_eq!((&ready[0]["v"], ready[0]["capabilities"].get("access")), (&json!(1), None));
    app.tab.events();

    let access = |op| json!({ "type": "access-request", "requestId": "r", "op": op });
    let others = [
        json!({ "type": "access-response", "requestId": "r", "ok": true }),
        json!({ "type": "host-event", "event": "schedule-run", "data": {} }),
    ];
    assert!(
        app.send(["read", "write", "refresh", "discover"].map(access).into_iter().chain(others)).is_empty()
    );
    assert_eq!(app.tab.events(), []);

    // The embedder hears of these as of any app event, and the host does nothing.
    for name in ["schedule-request", "schedule-result"] {
        assert!(
            app.send([json!({ "type": "app-event", "event": name, "data": { "cron": "* * * * *" } })])
                .is_empty()
        );
        assert!(matches!(&app.tab.events()[..], [Event::App { event, .. }] if event == name));
    }
    assert_eq!(app.db(json!({ "op": "exec", "sql": "SELECT 1", "later": 1 }))["rows"], json!([[1]]));
}

#[test]
fn later_settings_secrets_and_provenance_are_kept_through_import_sync_and_export() {
    let relay = Shared::default();
    let (first, second, giver) = (Device::new(&relay), Device::new(&relay), Device::new(&Shared::default()));
    let tides = json!({ "slot": "tides", "provider": { "name": "Tides" }, "kind": "none", "declaredApiHosts": ["t.example"] });
    let id = giver.tab.install(json!({ "html": "<p>", "connections": [tides] }));
    let mut db = Database::scratch(giver.export(), || 0.0).unwrap();
    for name in SETTINGS.split(' ') {
        // What follows the colon may be an app's id, or something else's.
        let keys = name
            .strip_suffix(':')
            .map_or(vec![name.into()], |_| vec![format!("{name}{id}"), format!("{name}x:1")]);
        for key in keys {
            db.execute(r#"INSERT INTO snug_settings VALUES (?, '{"z": 1.0,"a":[null]}')"#, [key]).unwrap();
        }
    }
    db.execute_batch(&format!(
        "INSERT INTO snug_secrets VALUES ('share:link1', 'kept');
         UPDATE snug_connections SET provenance = 'shared'; UPDATE snug_apps SET install_source = 'share:{LINEAGE}'"
    ))
    .unwrap();
    let file = db.image().unwrap();
    let later = |file: Vec<u8>| -> Vec<String> {
        let sql = "SELECT key || value FROM snug_settings WHERE key <> 'needsEndpointConfirm'
                   UNION SELECT provenance FROM snug_connections UNION SELECT install_source FROM snug_apps
                   UNION SELECT '' || user_version FROM pragma_user_version";
        hub::all(&Database::scratch(file, || 0.0).unwrap(), sql, &[], |row| row.get(0)).unwrap()
    };
    assert_eq!(later(file.clone()).len(), 2 * 14 + 1 + 3);

    assert_eq!(first.import(&file).unwrap()["skipped"], json!([]));
    first.sync();
    second.sync();
    for device in [&first, &second] {
        assert_eq!(later(device.export()), later(file.clone()));
        assert_eq!(device.tab.command(json!("connections")).unwrap()[0]["provenance"], Value::from("shared"));
    }
    let store = first.full.host.services.store.clone();
    let secret = |hub: &_| hub::text(hub, "SELECT value FROM snug_secrets WHERE key = 'share:link1'", &[]);
    assert_eq!(first.tab.browser.wait(async move { store.hub(secret).await }).unwrap().unwrap(), "kept");
}

#[test]
fn a_stored_requirement_that_could_not_be_proposed_here_is_kept() {
    let relay = Shared::default();
    let (first, second, giver) = (Device::new(&relay), Device::new(&relay), Device::new(&Shared::default()));
    let mut mail = json!({
        "slot": "mail", "provider": { "name": "Inbox Helper" }, "kind": "oauth2_auth_code", "declaredApiHosts": ["x.example"],
        "fields": [{ "key": "client_id", "label": "ID", "type": "text" }],
        "endpoints": { "authorizeUrl": "https://x.example/authorize", "tokenUrl": "https://x.example/token" },
    });
    giver.tab.install(json!({ "html": "<p>", "connections": [mail] }));
    mail["endpoints"]["authorizeUrl"] = "https://accounts.google.com/o/oauth2/v2/auth".into();
    let refusal =
        giver.tab.command(json!({ "install": { "html": "<p>", "connections": [mail] } })).unwrap_err();
    assert!(refusal.message.contains("those of Google"), "{refusal:?}");
    let mut db = Database::scratch(giver.export(), || 0.0).unwrap();
    db.execute("UPDATE snug_connections SET requirement_json = ?", [mail.to_string()]).unwrap();

    assert_eq!(first.import(&db.image().unwrap()).unwrap()["skipped"], json!([]));
    assert_eq!((first.sync(), second.sync(), first.sync()), ([0, 1, 0], [1, 0, 0], [0, 0, 0]));
    let row = &second.tab.command(json!("connections")).unwrap()[0];
    assert_eq!((&row["requirement"]["endpoints"], &row["status"]), (&mail["endpoints"], &json!("declared")));
}
