//! Data questions: the model writes a query, the host runs it on a copy, and the rows are the answer.

use serde::Deserialize;
use serde_json::Value;
use snug_core::{app_db::sql_text::Verb, error::Result};
use snug_schemas::{
    api::FailureCode,
    full::chat::{ChartKind, ChatMessage, ChatStep, Intent, QueryResult},
    json::to_text,
    text::shortened,
};

use super::{Scratch, Task, Tried, ask_for_sql, cell::Cell, figures, rows, scratch::blame};
use crate::{
    facts::Facts,
    history::Reply,
    prompt::{SHORT_REPLY_TOKENS, fence, prompt},
    turn::Turn,
};

const QUERY: Task = Task {
    step: ChatStep::Querying,
    purpose: "sql",
    prompt: include_str!("../../prompts/query.md"),
    schema: include_str!("../../prompts/query.json"),
    max_tokens: Some(SHORT_REPLY_TOKENS),
};
const EXPLAIN: &str = include_str!("../../prompts/explain.md");

const MAX_ROWS: usize = 200;
const MAX_BYTES: usize = 32 << 10;
const TOLD_UNITS: usize = 8000;
const SENTENCE_UNITS: usize = 1000;
const MAX_BARS: usize = 30;

#[derive(Deserialize)]
struct Said {
    sql: String,
}

pub async fn question(turn: &Turn<'_>, facts: &Facts) -> Result<ChatMessage> {
    let reply = |text: &str| Reply::new(Some(Intent::DataRead), text);
    if facts.data.tables()?.is_empty() {
        return turn.finish(&facts.app.id, reply("This app has stored no data yet.")).await;
    }
    let query = |Said { sql }| (!sql.trim().is_empty()).then(|| run(&facts.data, sql.trim())).transpose();
    let reply = match ask_for_sql(turn, facts, QUERY, query).await? {
        Ok(Some(result)) => {
            let mut reply = reply(&explain(turn, facts, &result).await?);
            reply.details.query = Some(result);
            reply
        }
        Ok(None) => reply("The model found nothing in this app's data that could answer that."),
        Err(cause) => reply(&format!("The model wrote no query that works. The last one failed: {cause}")),
    };
    turn.finish(&facts.app.id, reply).await
}

fn run(data: &Scratch, sql: &str) -> Tried<QueryResult> {
    let only_reads = || "only a SELECT can answer a question".to_owned();
    // Checked before compiling, because a pragma takes effect while it compiles.
    if Verb::of(sql) != Verb::Rows {
        return Err(only_reads());
    }
    let mut statement = data.prepare(sql)?;
    if !statement.readonly() {
        return Err(only_reads());
    }
    let columns = statement.column_names().map(|name| shortened(name, 100)).collect();
    let mut result =
        QueryResult { sql: sql.to_owned(), columns, rows: Vec::new(), is_cut: false, chart: None };
    let (mut found, mut bytes) = (statement.raw_query(), 0);
    while let Some(row) = found.next().map_err(blame)? {
        let row: Vec<_> = Cell::all(row).map_err(blame)?.iter().map(Cell::shown).collect();
        bytes += to_text(&row).len();
        result.is_cut = result.rows.len() == MAX_ROWS || bytes > MAX_BYTES;
        if result.is_cut {
            break;
        }
        result.rows.push(row);
    }
    Ok(QueryResult { chart: chart(&result), ..result })
}

/// Two or more rows of one label and one number. Dates in order make a line.
fn chart(result: &QueryResult) -> Option<ChartKind> {
    let label = |row: &Vec<Value>| match &row[..] {
        [Value::String(label), Value::Number(_)] => Some(label.clone()),
        _ => None,
    };
    let labels: Vec<_> = result.rows.iter().map(label).collect::<Option<_>>()?;
    let is_date = |label: &String| {
        matches!(
            label.as_bytes(),
            [b'1' | b'2', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] | [b'1' | b'2', _, _, _, b'-', ..]
        )
    };
    match labels.len() {
        _ if result.is_cut => None,
        3.. if labels.iter().all(is_date) && labels.is_sorted_by(|left, right| left < right) => {
            Some(ChartKind::Line)
        }
        2..=MAX_BARS => Some(ChartKind::Bars),
        _ => None,
    }
}

/// The model's sentence, if each number in it comes from the query. Otherwise the host's own.
async fn explain(turn: &Turn<'_>, facts: &Facts, result: &QueryResult) -> Result<String> {
    let plain = match (&result.rows[..], &result.columns[..]) {
        _ if result.is_cut => format!("These are the first {}; the query has more.", rows(result.rows.len())),
        ([], _) => "No rows match.".to_owned(),
        ([row], [_]) if row[0].is_null() => "The query gave no value.".to_owned(),
        ([row], [_]) => {
            format!("The answer is {}.", row[0].as_str().map_or(row[0].to_string(), str::to_owned))
        }
        (found, _) => format!("The query gave {}.", rows(found.len())),
    };
    let table = result.rows.iter().fold(to_text(&result.columns), |table, row| table + "\n" + &to_text(row));
    // From a part of the rows a model would draw conclusions about all of them.
    let is_whole = !result.is_cut && table.len() <= TOLD_UNITS;
    if !is_whole || facts.is_linked || result.rows.iter().flatten().all(Value::is_null) {
        return Ok(plain);
    }
    let request =
        fence("query_result", &format!("{}\n{table}", result.sql)) + &fence("user_message", turn.text);
    let said = match turn.model(ChatStep::Querying, "explain", prompt(EXPLAIN, request, None)).await {
        // The rows are worth having without the sentence.
        Err(error) if error.code() == FailureCode::ModelFailed => return Ok(plain),
        said => said?,
    };
    let sentence = said.answer();
    let is_sound = !said.is_cut
        && (1..=SENTENCE_UNITS).contains(&sentence.len())
        && figures::are_grounded(sentence, result, turn.text);
    Ok(if is_sound { sentence.to_owned() } else { plain })
}
