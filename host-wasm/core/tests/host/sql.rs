//! What an app's SQL may and may not do. Values are compared with sql.js in the browser tests.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use snug_rig::{App, Browser, exec, set, set_clock_step};

fn import(app: &App, base64: impl Into<Value>) -> Value {
    app.db(json!({ "op": "import", "bytesBase64": base64.into() }))
}

fn image(sql: &str) -> String {
    let mut db = rusqlite::Connection::open_in_memory().unwrap();
    db.execute_batch(sql).unwrap();
    BASE64_STANDARD.encode(&*db.serialize(c"main").unwrap())
}

#[test]
fn an_app_stays_in_its_file() {
    let app = Browser::new().tab().run();
    for sql in [
        "ATTACH 'db0' AS hub",
        "; /* */ aTTach '' AS scratch",
        "ATTACH 'db' || '0' AS hub",
        "VACUUM INTO 'db0'",
        "VACUUM main INTO 'd' || 'b0'",
        "VACUUM INTO CAST(x'ff' AS TEXT)",
        "PRAGMA main.\"Writable_Schema\" = ON",
        "SELECT LOAD_EXTENSION ('x')",
        "CREATE VIRTUAL TABLE v USING fts5(a)",
    ] {
        assert_eq!(app.error(sql).0, "DB_FORBIDDEN_STATEMENT", "{sql}");
    }
    assert_eq!(app.error("DELETE FROM sqlite_master").0, "DB_SQL_ERROR");
    assert_eq!(app.rows("SELECT 'ATTACH', 'load_extension('"), json!([["ATTACH", "load_extension("]]));
    app.rows("VACUUM");
    assert_eq!(app.rows("SELECT * FROM pragma_table_info(CAST(x'ff' AS TEXT))"), json!([]));

    app.rows("CREATE TABLE mine (a)");
    assert_eq!(app.tab.run().error("SELECT * FROM mine").1, "no such table: mine");
}

#[test]
fn pragmas_cannot_change_durability_locking_or_limits() {
    let app = Browser::new().tab().run();
    for (pragma, value) in [
        ("journal_mode", "OFF"),
        ("synchronous", "0"),
        ("locking_mode", "NORMAL"),
        ("max_page_count", "9999999"),
        ("hard_heap_limit", "1"),
        ("cache_size", "9999999"),
        ("wal_autocheckpoint", "0"),
        ("temp_store", "FILE"),
        ("query_only", "1"),
        ("application_id", "7"),
        ("schema_version", "99"),
    ] {
        let before = app.rows(&format!("PRAGMA {pragma}"));
        app.rows(&format!("PRAGMA main.{} = {value}", pragma.to_uppercase()));
        app.rows(&format!("PRAGMA {pragma}({value})"));
        assert_eq!(app.rows(&format!("PRAGMA {pragma}")), before, "{pragma}");
    }
    for pragma in ["foreign_keys", "user_version"] {
        assert_eq!(app.rows(&format!("PRAGMA {pragma}")), json!([[0]]));
        app.rows(&format!("PRAGMA {pragma} = 1"));
        assert_eq!(app.rows(&format!("PRAGMA {pragma}")), json!([[1]]));
    }
}

#[test]
fn a_second_statement_stops_the_first() {
    let app = Browser::new().tab().run();
    for sql in [
        "CREATE TABLE t (a); INSERT INTO t VALUES (1)",
        "PRAGMA foreign_keys = ON; SELECT 1",
        "SELECT 1; nonsense",
    ] {
        assert_eq!(app.error(sql).0, "DB_MULTI_STATEMENT", "{sql}");
    }
    assert_eq!(app.rows("PRAGMA foreign_keys"), json!([[0]]));
    app.rows("-- a note;\nCREATE TABLE t (a DEFAULT ';');; /* ; */ -- done");
    app.rows("CREATE TRIGGER twice AFTER INSERT ON t BEGIN SELECT 1; SELECT 2; END;");
    assert_eq!(app.error(" ; -- nothing"), ("DB_SQL_ERROR".into(), "the SQL holds no statement".into()));
}

#[test]
fn a_name_that_no_user_file_could_hold_fails_at_once() {
    let app = Browser::new().tab().run();
    app.rows("CREATE TABLE good (id INTEGER PRIMARY KEY AUTOINCREMENT, \"any column!\" UNIQUE)");
    let long = format!("CREATE TABLE {} (a)", "a".repeat(42));
    for around in ["SELECT 1", "BEGIN"] {
        app.rows(around);
        for sql in [
            "CREATE TABLE App_x (a)",
            "CREATE VIEW \"a b\" AS SELECT 1",
            "CREATE INDEX _i ON good (id)",
            "ALTER TABLE good RENAME TO snug_x",
            &long,
        ] {
            assert_eq!(app.error(sql).0, "DB_FORBIDDEN_STATEMENT", "{sql}");
        }
    }
    app.rows("COMMIT");
    app.rows("CREATE TEMP TABLE _anything (a)");
    assert_eq!(
        app.rows("SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"),
        json!([["snug_kv"], ["good"]])
    );
}

#[test]
fn kv_tells_missing_from_null_and_hides_from_the_counters() {
    let app = Browser::new().tab().run();
    assert_eq!(app.db(json!({ "op": "kvGet", "key": "k" })), json!({}));
    app.db(set("k", Value::Null));
    assert_eq!(app.db(json!({ "op": "kvGet", "key": "k" })), json!({ "value": null }));

    app.rows("CREATE TABLE t (a)");
    app.rows("INSERT INTO t (rowid) VALUES (40), (41)");
    app.db(set("other", "é"));
    assert_eq!(app.rows("SELECT last_insert_rowid(), changes(), total_changes()"), json!([[41, 2, 2]]));
    assert_eq!(app.rows("SELECT value FROM snug_kv WHERE key = 'other'"), json!([["\"é\""]]));

    app.rows("DROP TABLE snug_kv");
    assert_eq!(
        app.batch(&[set("k", 1), json!({ "op": "kvGet", "key": "k" })]),
        [json!({}), json!({ "value": 1 })]
    );
}

#[test]
fn a_trigger_sees_the_changes_of_its_own_steps() {
    let app = Browser::new().tab().run();
    app.batch(&["CREATE TABLE sales (k)", "CREATE TABLE totals (k, n)"].map(exec));
    app.rows(
        "CREATE TRIGGER total AFTER INSERT ON sales BEGIN UPDATE totals SET n = n + 1 WHERE k = new.k;
         INSERT INTO totals SELECT new.k, 1 WHERE changes() = 0; END",
    );
    // A kv write changes one row, or none if the value is the same.
    for (key, stored) in [("a", 1), ("b", 1), ("a", 2), ("c", 3), ("b", 3)] {
        app.db(set("k", stored));
        app.rows(&format!("INSERT INTO sales VALUES ('{key}')"));
    }
    assert_eq!(app.rows("SELECT * FROM totals"), json!([["a", 2], ["b", 2], ["c", 1]]));
}

#[test]
fn an_import_keeps_rowids() {
    let app = Browser::new().tab().run();
    import(&app, image("CREATE TABLE t (a); INSERT INTO t (rowid) VALUES (3), (8)"));
    assert_eq!(app.rows("SELECT rowid FROM t"), json!([[3], [8]]));
    assert_eq!(app.rows("SELECT * FROM pragma_auto_vacuum, pragma_page_size"), json!([[1, 4096]]));
}

#[test]
fn export_and_import_carry_everything() {
    let tab = Browser::new().tab();
    let (from, to) = (tab.run(), tab.run());
    assert_eq!(from.db(json!({ "op": "export" })), json!({ "bytesBase64": "" }));
    from.batch(&[exec("CREATE TABLE t AS SELECT 1 AS a"), exec("BEGIN"), set("k", "theirs"), exec("COMMIT")]);
    to.batch(&[exec("CREATE TABLE old (a)"), exec("BEGIN"), set("k", "mine"), set("gone", 1)]);

    assert_eq!(import(&to, from.db(json!({ "op": "export" }))["bytesBase64"].take()), json!({}));
    let to = tab.browser.after_kill().tab().mount(&to.id).unwrap();
    assert_eq!(
        (to.rows("SELECT a FROM t"), to.get("k"), to.get("gone")),
        (json!([[1]]), json!("theirs"), Value::Null)
    );
    assert_eq!(to.error("SELECT * FROM old").1, "no such table: old");

    let wrapped = format!(
        " {}\n",
        image("PRAGMA page_size = 1024; CREATE TABLE small AS SELECT 2").trim_end_matches('=')
    );
    assert_eq!((import(&to, wrapped), to.rows("SELECT * FROM small")), (json!({}), json!([[2]])));
    assert_eq!(to.rows("PRAGMA journal_mode"), json!([["wal"]]));
}

#[test]
fn a_bad_import_changes_nothing() {
    let app = Browser::new().tab().run();
    app.db(set("k", 1));
    let sound = image("CREATE TABLE t AS SELECT zeroblob(9000)");
    let garbled = "CREATE TABLE t (a); PRAGMA writable_schema = ON; UPDATE sqlite_master
        SET name = 'sqlite_t', tbl_name = 'sqlite_t', sql = 'CREATE TABLE sqlite_t (a' || x'ff' || ')'";
    for (base64, code) in [
        (image(garbled), "DB_BAD_IMPORT"),
        ("not base64!".to_owned(), "DB_BAD_IMPORT"),
        (BASE64_STANDARD.encode([7; 4096]), "DB_BAD_IMPORT"),
        (sound[..8000].to_owned(), "DB_BAD_IMPORT"),
        (image("CREATE TABLE snug_apps (a)"), "DB_BAD_IMPORT"),
        (image("CREATE VIRTUAL TABLE v USING fts5(a)"), "DB_BAD_IMPORT"),
        (image("PRAGMA encoding = 'UTF-16'; CREATE TABLE t (a)"), "DB_BAD_IMPORT"),
        (image("CREATE TABLE t AS SELECT zeroblob(5 * 1024 * 1024)"), "DB_TOO_LARGE"),
    ] {
        assert_eq!(import(&app, base64)["error"]["code"], code);
        assert_eq!(app.get("k"), 1);
    }
}

#[test]
fn results_and_images_have_a_size_limit() {
    let app = Browser::new().tab().run();
    app.rows(
        "CREATE TABLE t AS SELECT replicate('a', 3000000) AS a UNION ALL SELECT replicate('b', 3000000)",
    );
    assert_eq!(app.rows("SELECT a FROM t").as_array().unwrap().len(), 2);
    assert_eq!(app.error("SELECT a, a FROM t").0, "DB_TOO_LARGE");
    assert_eq!(app.error("DELETE FROM t RETURNING a, a").0, "DB_TOO_LARGE");
    assert_eq!(app.rows("SELECT count(*) FROM t"), json!([[2]]));
    assert_eq!(app.db(json!({ "op": "export" }))["error"]["code"], "DB_TOO_LARGE");
    assert_eq!(app.error("SELECT replicate('a', 1e12)").1, "string or blob too big");

    let text = |bytes: usize| format!("SELECT replicate('a', {}) AS a", bytes - r#"[[""]]"#.len());
    app.rows(&text(8_387_584));
    assert_eq!(app.error(&text(8_387_585)).0, "DB_TOO_LARGE");

    app.rows("UPDATE t SET a = ''");
    app.rows("CREATE TABLE pages (a)");
    app.rows("INSERT INTO pages VALUES (zeroblob(5100000))");
    while app.rows("PRAGMA page_count")[0][0].as_u64() < Some(1280) {
        app.rows("INSERT INTO pages VALUES (zeroblob(3000))");
    }
    let image = app.db(json!({ "op": "export" }))["bytesBase64"].take();
    assert_eq!(image.as_str().unwrap().trim_end_matches('=').len() * 3 / 4, 5 << 20);
    assert!(app.db(json!({ "op": "import", "bytesBase64": image }))["error"].is_null());
    app.rows("INSERT INTO pages VALUES (zeroblob(3000))");
    assert_eq!(app.db(json!({ "op": "export" }))["error"]["code"], "DB_TOO_LARGE");
}

#[test]
fn a_runaway_statement_ends_alone() {
    let app = Browser::new().tab().run();
    app.rows("CREATE TABLE t (a)");
    set_clock_step(10.0);
    let endless = "WITH RECURSIVE n(a) AS (VALUES (1) UNION ALL SELECT a + 1 FROM n) INSERT INTO t SELECT a FROM n WHERE a < 3";
    let answers = app.batch(&[
        exec("INSERT INTO t VALUES ('before')"),
        exec(endless),
        exec("INSERT INTO t VALUES ('after')"),
    ]);
    assert_eq!(answers[1]["error"]["message"], "the statement was stopped after 10 seconds");
    assert_eq!(app.rows("SELECT a FROM t"), json!([["before"], ["after"]]));
}

#[test]
fn local_storage_comes_back_at_the_next_start() {
    let app = Browser::new().tab().run();
    app.db(set("kept", 1));
    let item = |key: &str, value: &str| format!("!{}", json!({ "setItem": { "key": key, "value": value } }));
    let notes = [
        item("old", "0"),
        "!\"clearItems\"".into(),
        item("a", "1"),
        item("", "\"é\n"),
        item("b", "2"),
        r#"!{"removeItem":{"key":"b"}}"#.into(),
    ];
    app.send_text(&notes.join("\n"));
    let app = app.tab.browser.after_kill().tab().mount(&app.id).unwrap();
    assert_eq!(
        (&app.launch["localStorage"], app.get("kept")),
        (&json!([["a", "1"], ["", "\"é\n"]]), json!(1))
    );
}

#[test]
fn a_generated_column_that_fails_for_a_stored_row_is_refused() {
    const FILL: &str = r#"CREATE TABLE notes AS SELECT '{"a":1}' AS body UNION ALL SELECT 'not JSON'"#;
    const ADD: &str = "ALTER TABLE notes ADD COLUMN a as (body ->> 'a')";
    const CAUSE: &str = "`a` cannot be computed for a row of `notes`: malformed JSON";
    let app = Browser::new().tab().run();
    app.rows(FILL);
    app.rows("PRAGMA case_sensitive_like = ON");
    assert_eq!(app.error(ADD), ("DB_SQL_ERROR".into(), CAUSE.into()));
    let refusal = import(&app, image(&format!("{FILL}; {ADD}")))["error"].take();
    assert!(refusal["message"].as_str().unwrap().ends_with(CAUSE), "{refusal}");

    app.rows("DELETE FROM notes WHERE NOT json_valid(body)");
    app.rows(ADD);
    assert_eq!(app.rows("SELECT a FROM notes"), json!([[1]]));
}
