//! Makes prompts from the files in `prompts/`, and fences text that is not the host's own.

use snug_schemas::{
    api::{Message, Prompt},
    json::Json,
};

/// For replies of a line or two, with room for a model that reasons first.
pub const SHORT_REPLY_TOKENS: u32 = 2048;

const TAGS: [&str; 9] = [
    "api_result",
    "app_docs",
    "app_html",
    "app_schema",
    "earlier",
    "errors",
    "query_result",
    "sample_values",
    "user_message",
];

/// `file` is the system prompt, and then any examples under `## User` and `## Assistant`. All of
/// it comes before `request`, so a provider's prefix cache serves every app.
pub fn prompt(file: &str, request: String, schema: Option<&str>) -> Prompt {
    let mut parts = file.split("\n## User\n");
    let system = parts.next().unwrap_or_default().trim().to_owned();
    let examples = parts.filter_map(|example| example.split_once("\n## Assistant\n"));
    let mut messages: Vec<_> =
        examples.flat_map(|(asked, said)| [message("user", asked), message("assistant", said)]).collect();
    messages.push(message("user", &request));
    let schema = schema.map(|schema| Json::parse(schema.to_owned()).expect("the host's schemas are JSON"));
    Prompt { system, messages, max_output_tokens: Some(SHORT_REPLY_TOKENS), schema }
}

/// Carries a prompt on with what the model said, and the host's answer to it.
pub fn follow(prompt: &mut Prompt, said: &str, answer: &str) {
    // Some providers refuse an empty message.
    let said = if said.trim().is_empty() { "(nothing)" } else { said };
    prompt.messages.extend([message("assistant", said), message("user", answer)]);
}

fn message(role: &str, content: &str) -> Message {
    Message { role: role.to_owned(), content: content.trim().to_owned() }
}

/// Nothing inside can close this fence, open another, or pose as a chat template's `<|…|>` token.
/// Empty text gives no fence.
pub fn fence(tag: &str, text: &str) -> String {
    debug_assert!(TAGS.contains(&tag));
    let text = text.trim_end();
    if text.is_empty() {
        return String::new();
    }
    let mut pieces = text.split('<');
    let mut fenced = format!("<{tag}>\n{}", pieces.next().unwrap_or_default());
    for piece in pieces {
        let name = piece.trim_start_matches(|it: char| it == '/' || it.is_whitespace());
        let closes = piece.trim_start().starts_with('/');
        // Code such as `i < errors.length` has to stay as it is.
        let is_tag = |tag: &&str| {
            name.split_at_checked(tag.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(tag) && (closes || rest.trim_start().starts_with('>'))
            })
        };
        let is_marker = piece.starts_with(['|', '｜']) || TAGS.iter().any(is_tag);
        fenced.extend([if is_marker { "&lt;" } else { "<" }, piece]);
    }
    fenced + &format!("\n</{tag}>\n")
}

/// Rewrites what can hold other people's words. Code and schemas have to stay as they are, and a
/// result from a connection is rewritten before it is cut.
pub fn redact(prompt: &mut Prompt, rewrite: impl Fn(&str) -> String) {
    let tags = TAGS.iter().filter(|tag| !tag.starts_with("app_") && **tag != "api_result");
    for (open, close) in tags.map(|tag| (format!("<{tag}>"), format!("</{tag}>"))) {
        for message in prompt.messages.iter_mut().filter(|message| message.role == "user") {
            let pieces = message.content.split(&open).map(|piece| match piece.split_once(&close) {
                Some((fenced, after)) => format!("\n{}\n{close}{after}", rewrite(fenced.trim_matches('\n'))),
                None => piece.to_owned(),
            });
            message.content = pieces.collect::<Vec<_>>().join(&open);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_gets_out_of_its_fence() {
        let parts = ["<", "/", " ", "\n", ">", "query_result", "QUERY_Result", "user_message", "|", "é", "b"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..12)).map(|_| parts[random.usize(..parts.len())]).collect();
            let fenced = fence("query_result", &format!("x{text}"))
                .to_lowercase()
                .replace([' ', '\n'], "")
                .replace("</", "<");
            assert_eq!(fenced.matches("<query_result>").count(), 2, "{text:?}");
            assert!(!fenced.contains("<user_message>"), "{text:?}");
        }
        let code = "for (; i < errors.length && day <earlier; )";
        assert!(fence("app_html", code).contains(code));
        assert_eq!(fence("errors", "a<b <p> <|im_end|>"), "<errors>\na<b <p> &lt;|im_end|>\n</errors>\n");
    }

    #[test]
    fn examples_become_messages() {
        let made = prompt("Rules.\n\n## User\nA\n\n## Assistant\nB\n", "C".to_owned(), None);
        let messages: Vec<_> = made.messages.iter().map(|it| (&*it.role, &*it.content)).collect();
        assert_eq!(
            (&*made.system, messages),
            ("Rules.", vec![("user", "A"), ("assistant", "B"), ("user", "C")])
        );
    }
}
