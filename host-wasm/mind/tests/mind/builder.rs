//! The builder.

use serde_json::{Value, json};
use snug_rig::Browser;
use snug_schemas::api::{Failure, FailureCode};

use crate::world::*;

const PAGE: &str =
    "=== app.html ===\n<html><head><title>Plants</title></head>\nSQL SELECT name FROM plants\n</html>\n";
const TABLE: &str = "=== schema.sql ===\nBEGIN; CREATE TABLE plants (name TEXT DEFAULT 'a;b'); -- one; two\n\
                     CREATE TRIGGER t AFTER INSERT ON plants BEGIN SELECT 1; END; COMMIT\n";
const END: &str = "=== end ===";

pub fn edit(search: &str, replacement: &str, more: &str) -> String {
    format!(
        "=== summary ===\nEdited.\n=== edit ===\n<<<<<<< SEARCH\n{search}\n=======\n{replacement}\n>>>>>>> REPLACE\n{more}{END}"
    )
}

fn build(world: &mut World, replies: &[&str]) -> Result<Value, Failure> {
    world.script(replies);
    let app = world.run(json!({ "build": { "text": "A plant list" } }))?;
    world.id = app["id"].as_str().unwrap().to_owned();
    Ok(app)
}

fn versions(world: &World) -> usize {
    world.hub("SELECT app_id FROM snug_app_versions").len()
}

#[test]
fn a_description_becomes_an_app_with_its_schema_contract_docs_and_connection() {
    let mut world = World::new(&[]);
    let rest = r#"=== summary ===
A list of plants.
=== contract.json ===
{ "overview": "Plant advice" }
=== connection.json ===
{"slot":"tides","provider":{"name":"Tides"},"kind":"api_key","declaredApiHosts":["api.tides.example"],"fields":[{"key":"key","label":"API key","type":"secret"}],"request":{"headerTemplate":{"X-Key":"{{key}}"}}}
=== docs/vision.md ===
# Vision
Keep plants alive.
"#;
    let reply = [PAGE, TABLE, rest, END].concat();
    assert_eq!(build(&mut world, &[&reply]).unwrap()["name"], "Plants");
    assert_eq!(world.events.iter().filter_map(|event| event["text"].as_str()).collect::<String>(), reply);
    assert!(world.html().contains("CREATE TABLE IF NOT EXISTS plants"));
    assert_eq!(world.rows("INSERT INTO plants DEFAULT VALUES RETURNING name"), json!([["a;b"]]));
    assert_eq!(
        world.hub("SELECT runtime_contract_json FROM snug_app_versions WHERE rowid = 2"),
        [r#"{"overview":"Plant advice"}"#]
    );
    assert_eq!(world.hub("SELECT slug || title FROM snug_app_docs"), ["visionVision"]);
    assert_eq!(world.hub("SELECT status || provenance FROM snug_connections"), ["declaredinference"]);
    assert_eq!(world.hub("SELECT seq || substr(ddl, 8, 5) FROM snug_app_migrations"), ["1TABLE", "2TRIGG"]);
    let history = world.history();
    assert_eq!(
        (&history[1]["text"], &history[1]["details"]["declared"]),
        (&json!("A list of plants."), &json!(["tides"]))
    );

    // The bridge is kept out of the prompt, and follows the schema.
    world.say(
        "schema_change",
        &[&edit("name FROM", "name, pot FROM", "=== schema.sql ===\nALTER TABLE plants ADD pot\n")],
    );
    assert!(!whole(&world.prompts[1]).contains("snug-bridge") && world.questions.is_empty());
    assert_eq!(
        (world.html().matches("snug-bridge").count(), world.html().contains("'a;b', pot)")),
        (1, true)
    );
    assert_eq!(world.rows("SELECT * FROM plants"), json!([["a;b", null]]));
}

#[test]
fn each_fault_goes_back_to_the_model_and_repairs_are_bounded() {
    let good = [PAGE, TABLE, END].concat();
    let with = |more: &str| [PAGE, TABLE, more, END].concat();
    for (bad, told) in [
        ([PAGE, TABLE].concat(), "stops before its last line"),
        ("Here is an app!".to_owned(), "no sections"),
        (good.replace("</html>", ""), "whole page"),
        ([TABLE, END].concat(), "no app.html"),
        ([PAGE, END].concat(), "no such table: plants"),
        (good.replace("SQL SELECT", "THROW x is not defined\n"), "x is not defined (line 2)"),
        (good.replace("SQL SELECT", "HANG"), "had not loaded"),
        (good.replace("SQL SELECT", "snug.ask('tip')"), "send a contract.json"),
        (good.replace("plants", "app_plants"), "cannot be the name"),
        (good.replace("COMMIT", "ATTACH 'x' AS y"), "not allowed"),
        (with("=== style.css ===\np {}\n"), "no such section"),
        (with("=== contract.json ===\n{}\n"), "overview"),
        (with("=== connection.json ===\n{}\n"), "connection.json"),
    ] {
        let mut world = World::new(&[]);
        let failure = build(&mut world, &[&bad, &bad, &bad]).unwrap_err();
        assert!(last(&world.prompts[1]).contains(told), "{}", last(&world.prompts[1]));
        assert!(failure.code == FailureCode::ModelFailed && failure.message.contains(told));
        assert_eq!(versions(&world), 1);
        assert_eq!(build(&mut world, &[&bad, &good]).unwrap()["version"], 1, "{told}");
    }
}

#[test]
fn a_reply_that_the_provider_cut_off_is_not_used() {
    let browser = Browser::new();
    let mut replies = vec![(edit("Old", "New", ""), "length"), (intent("app_change"), "stop")];
    browser.shared.serve(move |_| {
        let (text, reason) = replies.pop().unwrap();
        let chunk = json!({ "choices": [{ "delta": { "content": text }, "finish_reason": reason }] });
        Ok((200, "text/event-stream", vec![format!("data: {chunk}\n\ndata: [DONE]\n\n")]))
    });
    let endpoint = json!({ "kind": "openai", "baseUrl": "https://model.test/v1", "model": "m" });
    let mut world = World::on(browser.open(json!({ "model": { "endpoint": endpoint } })).unwrap(), &[]);
    assert!(world.send("New title").unwrap()["text"].as_str().unwrap().contains("ran out of tokens"));
    assert_eq!(versions(&world), 1);
}

#[test]
fn an_edit_is_a_revertable_version_and_its_trial_leaves_the_data_alone() {
    let mut world = World::new(&SPENDING);
    let (old, broken) = (world.html(), edit("<h1>Old", "THROW oops\nSQL DELETE FROM spending\n<h1>New", ""));
    let reply =
        world.say("app_change", &[&broken, &edit("missing", "", ""), "=== summary ===\nSorry\n=== end ==="]);
    assert!(reply["text"].as_str().unwrap().starts_with("The app is unchanged.") && world.html() == old);

    let reply = world.say("app_change", &[&broken, &edit("THROW oops", "", "").replace("Edited", "Fixed")]);
    assert_eq!((&reply["text"], &reply["details"]["version"]), (&json!("Edited."), &json!(2)));
    assert_eq!(world.html(), "<html><p>SECRET-CODE</p>\n\nSQL DELETE FROM spending\n<h1>New</h1></html>");
    assert_eq!(world.rows("SELECT count(*) FROM spending"), json!([[3]]));
    assert_eq!(world.hub("SELECT note FROM host_snapshots"), ["before a new version"]);
    world.tab.command(json!({ "revert": { "id": world.id, "version": 1 } })).unwrap();
    assert_eq!(world.html(), old);
}

#[test]
fn a_fault_that_the_app_had_before_blocks_an_edit_only_if_it_is_fatal() {
    for (fault, tries) in [("THROW no font", 1), ("BLANK nothing", 3)] {
        let mut world = World::new(&[]);
        world
            .tab
            .command(
                json!({ "update": { "id": world.id, "source": { "html": format!("<p>Old\n{fault}") } } }),
            )
            .unwrap();
        let change = edit("<p>Old", "\n<p>Old", "");
        world.say("app_change", &vec![&*change; tries]);
        assert_eq!(versions(&world), if tries == 1 { 3 } else { 2 });
    }
}

#[test]
fn the_contract_keeps_step_with_the_calls_to_the_model() {
    let mut world = World::new(&[]);
    let source = json!({ "html": "<p>Old snug:app-message sendMessage('move', { to: f(1) })", "contract": { "overview": "one" } });
    world.tab.command(json!({ "update": { "id": world.id, "source": source } })).unwrap();
    world.say("app_change", &[&edit("Old", "New", "")]);
    let contract = format!("=== contract.json ===\n{{\"overview\":\"two\"}}\n{END}");
    world.say("app_change", &[&edit("f(1)", "f(1), why", ""), &contract]);
    let contracts =
        world.hub("SELECT runtime_contract_json ->> 'overview' FROM snug_app_versions WHERE version > 1");
    assert_eq!(contracts, ["one", "one", "two"]);
}

#[test]
fn a_migration_that_loses_or_alters_stored_values_needs_approval() {
    for (sql, asks) in [
        ("ALTER TABLE spending ADD cents; UPDATE spending SET cents = euros * 100", false),
        ("CREATE TABLE tags (name); INSERT INTO tags SELECT what FROM spending", false),
        ("ALTER TABLE spending DROP day", true),
        ("DROP TABLE spending", true),
        ("UPDATE spending SET euros = 0", true),
    ] {
        let mut world = World::new(&SPENDING);
        let (before, reply) = (
            world.rows("SELECT * FROM spending"),
            edit("Old", "New", &format!("=== schema.sql ===\n{sql}\n")),
        );
        world.user = Box::new(|| Some(false));
        world.say("schema_change", &[&reply]);
        assert_eq!((world.questions.len(), versions(&world)), if asks { (1, 1) } else { (0, 2) }, "{sql}");
        if asks {
            assert_eq!(world.rows("SELECT * FROM spending"), before);
            world.user = Box::new(|| Some(true));
            assert_eq!(world.say("schema_change", &[&reply])["details"]["version"], 2);
            assert_ne!(world.mount().db(snug_rig::exec("SELECT * FROM spending"))["rows"], before);
        }
    }
}

#[test]
fn a_generated_column_that_fails_for_a_stored_row_goes_back_to_the_model() {
    let mut world = World::new(&SPENDING);
    let add = |value| format!("=== schema.sql ===\nALTER TABLE spending ADD tag AS ({value})\n");
    world.say(
        "schema_change",
        &[&edit("Old", "New", &add("what ->> 'tag'")), &edit("New", "Newer", &add("upper(what)"))],
    );
    assert!(last(&world.prompts[2]).contains("`tag` cannot be computed"));
    assert_eq!(world.rows("SELECT tag FROM spending LIMIT 1"), json!([["TEA"]]));
}

#[test]
fn work_done_while_the_model_writes_is_kept() {
    let mut world = World::new(&SPENDING);
    let (app, reply) =
        (world.mount(), edit("Old", "New", "=== schema.sql ===\nALTER TABLE spending ADD note\n"));
    let mut replies = vec![reply, intent("schema_change")];
    world.model = Box::new(move |_| {
        app.rows("INSERT INTO spending (what) VALUES ('meanwhile')");
        replies.pop().unwrap()
    });
    world.send("Add notes").unwrap();
    assert_eq!(world.rows("SELECT count(*), count(note) FROM spending"), json!([[5, 0]]));

    let (tab, id, mut replies) =
        (world.tab.clone(), world.id.clone(), vec![edit("New", "Newer", ""), intent("app_change")]);
    world.model = Box::new(move |_| {
        tab.command(json!({ "update": { "id": id, "source": { "html": "<p>From another tab" } } })).unwrap();
        replies.pop().unwrap()
    });
    assert!(world.send("Again").unwrap()["text"].as_str().unwrap().contains("was not stored"));
    assert_eq!(world.html(), "<p>From another tab");
}

#[test]
fn a_rename_shows_where_the_values_go() {
    let mut world = World::new(&SPENDING);
    world.say(
        "schema_change",
        &[&edit("Old", "New", "=== schema.sql ===\nALTER TABLE spending RENAME what TO item\n")],
    );
    let table = &world.questions[0]["change"]["tables"][0];
    assert_eq!(
        (&table["columns"][4], &table["rows"][0]["after"]),
        (&json!("item"), &json!([1, null, 0.1, "2027-01-02", "tea"]))
    );
}

#[test]
fn empty_headings_count_for_nothing_and_a_fault_that_names_only_code_is_told() {
    let mut world = World::new(&SPENDING);
    let empty = "=== app.html ===\n=== schema.sql ===\n=== contract.json ===\n";
    let fault = "ECHO SELECT 'Old is not defined' FROM spending LIMIT 1\n";
    let first = edit("<h1>", &format!("{fault}<h1>"), "=== schema.sql ===\nCREATE TABLE tags (name)\n");
    world.say("app_change", &[&first, &edit(fault, "", empty)]);
    assert!(last(&world.prompts[2]).contains("Old is not defined"));
    assert_eq!(world.rows("SELECT count(*) FROM tags"), json!([[0]]));
}

#[test]
fn a_connection_that_the_user_wrote_is_not_replaced() {
    let mut world = World::new(&[]);
    let on = |host| json!({ "slot": "tides", "provider": { "name": "Tides" }, "kind": "none", "declaredApiHosts": [host] });
    world.tab.command(json!({ "declare": { "id": world.id, "requirement": on("mine.example") } })).unwrap();
    let connection = format!("=== connection.json ===\n{}\n", on("theirs.example"));
    let reply = world.say("app_change", &[&edit("<h1>Old</h1>", "<h1>New</h1>", &connection)]);
    assert_eq!((&reply["details"]["version"], &reply["details"]["declared"]), (&json!(2), &json!([])));
    assert_eq!(
        world.hub("SELECT provenance || allowed_hosts FROM snug_connections"),
        [r#"user["mine.example"]"#]
    );
}
