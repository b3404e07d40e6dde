//! Rows that go ahead of their frame.

use serde_json::{Value, json};
use snug_rig::{App, Browser, exec};

fn numbers(count: usize, columns: &str) -> String {
    format!(
        "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT {count}) SELECT {columns} FROM n"
    )
}

fn pieces(app: &App) -> usize {
    std::mem::take(&mut app.inbox.0.borrow_mut().pieces)
}

#[test]
fn a_result_is_the_same_in_pieces_as_whole() {
    let (app, mut random) = (Browser::new().tab().run(), fastrand::Rng::with_seed(9));
    for _ in 0..12 {
        let (count, width) = (random.usize(400..1500), random.usize(40..120));
        let columns =
            format!("i, i / 4.0, replicate('é', {width}) || char(10, 34) || CAST(x'ff' AS TEXT), NULL");
        let text = "é".repeat(width) + "\n\"\u{fffd}";
        let expected: Value = (1..=count).map(|i| json!([i, i as f64 / 4.0, text, null])).collect();

        assert_eq!(app.rows(&numbers(count, &columns)), expected);
        assert!(pieces(&app) > 0);
        let together = app.send(["a", "b"].map(|id| {
            json!({ "type": "db-request", "requestId": id, "op": "exec", "sql": numbers(count, &columns) })
        }));
        assert_eq!([&together[0]["rows"], &together[1]["rows"]], [&expected; 2]);
        pieces(&app);
    }
}

#[test]
fn the_rows_of_a_statement_that_fails_reach_no_other_result() {
    let app = Browser::new().tab().run();
    let long_name = format!("i AS {}", "n".repeat(8_360_000));
    for (columns, code) in [
        ("json(iif(i < 20000, i, 'x'))", "DB_SQL_ERROR"),
        ("replicate('a', 500)", "DB_TOO_LARGE"),
        // Each of these bytes becomes three.
        ("CAST(unhex(replicate('ff', 200)) AS TEXT)", "DB_TOO_LARGE"),
        ("iif(i < 20000, i, CAST(unhex(replicate('ff', 3000000)) AS TEXT))", "DB_TOO_LARGE"),
        (&long_name, "DB_TOO_LARGE"),
    ] {
        assert_eq!(app.db(exec(&numbers(20_000, columns)))["error"]["code"], code);
        assert!(pieces(&app) > 0);
        assert_eq!(app.rows("SELECT 'next'"), json!([["next"]]));
    }
}

#[test]
fn the_size_limit_counts_the_rows_that_went_ahead() {
    let app = Browser::new().tab().run();
    let of_size = |bytes: usize| {
        let rest = bytes - r#"[[""],[""]]"#.len() - 4_000_000;
        format!("SELECT replicate('a', 4000000) AS a UNION ALL SELECT replicate('b', {rest})")
    };
    assert_eq!(app.rows(&of_size(8_387_584)).to_string().len(), 8_387_584);
    assert_eq!(pieces(&app), 1);
    assert_eq!(app.error(&of_size(8_387_585)).0, "DB_TOO_LARGE");
}
