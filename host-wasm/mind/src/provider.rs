//! The provider lane: requests through the app's approved connections, under the relay's gates.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use snug_core::{error::Result, relay::Relay};
use snug_schemas::{
    api::{FailureCode, Subject},
    connection::SlotUrl,
    full::chat::{ChatMessage, ChatRequest, ChatStep, Intent},
    json::Opt,
    net::Method,
    relay::{Connection, NetCall, NetOutcome},
    text::{Text, shortened},
};

use crate::{
    classify::Lane,
    facts::Facts,
    history::Reply,
    prompt::{fence, follow, prompt},
    turn::Turn,
};

const PROMPT: &str = include_str!("../prompts/provider.md");
const CALLS: usize = 6;
const RESULT_UNITS: usize = 8000;
const DECLINED: &str = "you did not allow it";

/// A request as the model wrote it.
#[derive(Deserialize)]
struct Wish {
    url: String,
    method: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    #[serde(default)]
    body: Value,
}

struct Errand<'a> {
    turn: &'a Turn<'a>,
    facts: &'a Facts,
    relay: &'a Relay,
    intent: Intent,
    requests: Vec<ChatRequest>,
}

pub async fn serve(turn: &Turn<'_>, facts: &Facts, intent: Intent) -> Result<ChatMessage> {
    let Some(relay) = turn.host.services.relay.as_ref().filter(|_| !facts.connections.is_empty()) else {
        let text = "That needs an outside service, and this app has no approved connection here.";
        return turn.finish(&facts.app.id, Reply::new(Some(intent), text)).await;
    };
    let mut errand = Errand { turn, facts, relay, intent, requests: Vec::new() };
    let mut reply = match errand.run().await {
        Ok(reply) => reply,
        // What may have changed something elsewhere stays on record, however the turn ends.
        Err(error) if errand.requests.iter().any(|request| request.method.is_write()) => {
            Reply::new(Some(intent), format!("This ended early, after the requests below: {error}"))
        }
        Err(error) => return Err(error),
    };
    reply.details.requests = errand.requests;
    turn.finish(&facts.app.id, reply).await
}

impl Errand<'_> {
    async fn run(&mut self) -> Result<Reply> {
        let Self { turn, facts, intent, .. } = *self;
        let methods = if intent == Intent::ProviderWrite { "any" } else { "GET and HEAD only" };
        let request = [
            facts.connections.iter().map(describe).collect(),
            format!("Methods: {methods}.\n"),
            facts.today.clone(),
            facts.earlier(Lane::Provider),
            fence("user_message", turn.text),
        ];
        let mut prompt = prompt(PROMPT, request.concat(), None);
        prompt.max_output_tokens = None;
        for left in (0..=CALLS).rev() {
            let said = turn.model(ChatStep::Requesting, "provider", prompt.clone()).await?;
            if said.is_cut {
                return Ok(Reply::new(Some(intent), "The model ran out of tokens in mid-reply."));
            }
            let Some(wish) = said.object().and_then(|object| serde_json::from_str(object.get()).ok()) else {
                return Ok(Reply::in_words(intent, &said));
            };
            if left == 0 {
                break;
            }
            let result = match self.call(wish) {
                Ok(call) => self.send(call).await?,
                Err(cause) => Some(format!("Not sent: {cause}")),
            };
            // The model gets no chance to ask again, or to say that it was done.
            let Some(result) = result else {
                return Ok(Reply::new(Some(intent), "You did not allow the request, so it was not sent."));
            };
            let note = format!("Requests left: {}.", left - 1);
            follow(&mut prompt, said.answer(), &(fence("api_result", &result) + &note));
        }
        Ok(Reply::new(Some(intent), format!("I found no answer within {CALLS} requests.")))
    }

    fn call(&self, wish: Wish) -> std::result::Result<NetCall, String> {
        let method = wish.method.map_or("GET".to_owned(), |method| method.to_uppercase());
        let method: Method = serde_json::from_value(method.into()).map_err(|cause| cause.to_string())?;
        if method.is_write() && self.intent != Intent::ProviderWrite {
            return Err("the user asked only to read, so only GET and HEAD are allowed".to_owned());
        }
        let body = match wish.body {
            _ if !method.is_write() => None,
            Value::Null => None,
            Value::String(text) => Some(text),
            json => Some(json.to_string()),
        };
        let mut headers: BTreeMap<_, _> =
            wish.headers.into_iter().flatten().map(|(name, value)| (name.to_lowercase(), value)).collect();
        // The user is not shown the headers, and one such as X-HTTP-Method-Override turns a read into a write.
        headers.retain(|name, _| matches!(&**name, "accept" | "content-type") || name.ends_with("-version"));
        if body.is_some() {
            headers.entry("content-type".to_owned()).or_insert_with(|| "application/json".to_owned());
        }
        let headers = headers.into_iter().map(|(name, value)| Ok((text(name)?, text(value)?)));
        let url = text(if method.is_write() { self.whole_url(&wish.url)? } else { wish.url })?;
        Ok(NetCall {
            headers: Opt(Some(headers.collect::<std::result::Result<_, String>>()?)),
            body: Opt(body.map(text).transpose()?),
            for_model: true,
            ..NetCall::new(text(self.facts.app.id.clone())?, method, url)
        })
    }

    /// The address that the user is asked about is the one that is then sent.
    fn whole_url(&self, url: &str) -> std::result::Result<String, String> {
        let url = url.split('#').next().unwrap_or_default();
        let through_slot = |address: SlotUrl| {
            let connection = self.facts.connections.iter().find(|it| it.slot == *address.slot)?;
            let [host] = &connection.allowed_hosts[..] else { return None };
            Some(address.on(host))
        };
        let url = SlotUrl::parse(url)?.and_then(through_slot).unwrap_or_else(|| url.to_owned());
        let parsed = self.turn.host.services.platform.parse_url(&url);
        let is_approved = |host: &str| {
            let mut hosts = self.facts.connections.iter().flat_map(|connection| &connection.allowed_hosts);
            hosts.any(|approved| Some(&**approved) == host.split(':').next())
        };
        let parsed = parsed.filter(|url| is_approved(&url.host));
        parsed
            .map(|url| url.href)
            .ok_or_else(|| "the address is not that of an approved connection".to_owned())
    }

    /// Gives what the model is told, or `None` if the user said no.
    async fn send(&mut self, mut call: NetCall) -> Result<Option<String>> {
        let (method, url) = (call.method, call.url.to_string());
        let mut record = ChatRequest { method, url: url.clone(), status: None, refusal: None };
        // Asked here and every time: what the user allowed lastingly was for the app's code, not for a
        // model that reads strangers' text.
        if method.is_write() {
            let host = url.split('/').nth(2).unwrap_or_default().to_owned();
            let body = call.body.0.as_deref().map(str::to_owned);
            let subject = Subject::NetWrite {
                method,
                host,
                url: url.clone(),
                body,
                from_chat: true,
                each_time: false,
                chat_name: None,
            };
            if !self.turn.confirm(&self.facts.app, subject).await? {
                self.requests.push(ChatRequest { refusal: Some(DECLINED.to_owned()), ..record });
                return Ok(None);
            }
            call.confirmed = url.into();
        }
        self.turn.step(ChatStep::Requesting);
        let result = match self.turn.wait(self.relay.net(&call)).await.flatten() {
            Ok(NetOutcome::Response { status, body, .. }) => {
                record.status = Some(status.get() as u32);
                self.turn.directory().await.map(|directory| {
                    let body = directory.map(|directory| directory.redact(&body)).unwrap_or(body);
                    format!("Status {}\n{}", status.get(), shortened(&body, RESULT_UNITS))
                })
            }
            Ok(NetOutcome::Refused(error)) => Ok(record.refusal.insert(error.message.to_string()).clone()),
            Ok(NetOutcome::Confirm { .. }) => {
                Ok(record.refusal.insert("the relay reads this address as another".to_owned()).clone())
            }
            Err(error) if error.code() == FailureCode::Invalid => {
                Ok(record.refusal.insert(error.to_string()).clone())
            }
            Err(error) => Err(error),
        };
        self.requests.push(record);
        result.map(Some)
    }
}

fn text<const MIN: usize, const MAX: usize>(text: String) -> std::result::Result<Text<MIN, MAX>, String> {
    Text::new(text).map_err(|cause| format!("a part of the request {cause}"))
}

/// An address on the user's own network is never named.
fn describe(connection: &Connection) -> String {
    let requirement: Value = connection.requirement.read().unwrap_or_default();
    let words =
        |key: &str| requirement[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let (hosts, scopes): (Vec<_>, Vec<_>) = (words("declaredApiHosts"), words("scopes"));
    let (slot, provider) = (&connection.slot, requirement["provider"]["name"].as_str().unwrap_or_default());
    let is_local = !requirement["lanHost"].is_null() || requirement["kind"] == "linked_device";
    let place = match is_local {
        true => format!("snug-connection://{slot}/"),
        false => hosts.iter().map(|host| format!("https://{host}/")).collect::<Vec<_>>().join(", "),
    };
    let scopes = if scopes.is_empty() { String::new() } else { format!("; scopes: {}", scopes.join(" ")) };
    format!("Connection `{slot}` ({provider}): {place}{scopes}\n")
}
