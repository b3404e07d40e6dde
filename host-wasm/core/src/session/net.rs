//! `net-request`. The relay runs the gates; the host carries the request and asks the user.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use futures::channel::oneshot;
use snug_schemas::{
    api::{FailureCode, Problem, ProblemCode, Question, Remember, Subject},
    error::{Code, WireError},
    frames::{Kind, NetRequest, NetResponse},
    json::{Int, Opt, to_text},
    net::Method,
    relay::{NetCall, NetOutcome},
    text::Id,
};

use super::{Session, places::Places};
use crate::{error::Error, relay::Relay};

type Answer = (Int<100, 599>, BTreeMap<String, String>, String);

#[derive(Default)]
pub struct Memory {
    places: Places,
    /// Ends when the latest write has had its answer from the user.
    last_write: Cell<Option<oneshot::Receiver<()>>>,
    /// What the user allowed for now: a grant, a host and a method.
    allowed: RefCell<Vec<(String, String, Method)>>,
    /// The latest request that lacked a connection: the start of its URL, and all of it as JSON.
    unserved: RefCell<Option<(String, String)>>,
}

impl Session {
    pub(super) fn start_net(self: &Rc<Self>, request: NetRequest) {
        let id = request.request_id.clone();
        if let Err(error) = self.in_flight.admit(Kind::NetRequest, &id) {
            return self.reject(Kind::NetRequest, Some(id), error);
        }
        // Writes take turns, so the user is asked in the app's order, and one answer can cover the next.
        let (turn, next) = oneshot::channel();
        let earlier = request.method.is_write().then(|| self.net.last_write.replace(Some(next))).flatten();
        let this = self.clone();
        let work = async move {
            if let Some(earlier) = earlier {
                earlier.await.ok();
            }
            this.fetch(request, Some(turn)).await
        };
        self.track(Kind::NetRequest, Some(id), work, |id, outcome| {
            match outcome {
                Ok((status, headers, body)) => NetResponse::done(id, status, headers, body),
                Err(error) => NetResponse::failed(id, error),
            }
            .into()
        });
    }

    /// Whether the request that last lacked a connection could be served now. `None` once the app has
    /// got through to that place by itself.
    pub async fn is_connected(self: &Rc<Self>) -> Option<bool> {
        // The connection may have been declared since the app started.
        self.listen();
        let (_, call) = self.net.unserved.borrow().clone()?;
        let is_ready = self.services.relay.as_ref()?.is_ready(call).await.unwrap_or(false);
        self.net.unserved.borrow().as_ref().map(|_| is_ready)
    }

    async fn fetch(
        &self,
        request: NetRequest,
        mut turn: Option<oneshot::Sender<()>>,
    ) -> Result<Answer, WireError> {
        let Some(relay) = &self.services.relay else {
            let message = "This app wants to reach an outside service, which takes the Snug relay.";
            self.report(Problem::new(ProblemCode::NotConnected, message));
            return Err(WireError::new(
                Code::HostError,
                "this host has no relay, so it cannot make requests",
            ));
        };
        let NetRequest { url, method, headers, body, .. } = request;
        let app_id = Id::new(&*self.app_id)
            .map_err(|_| WireError::new(Code::NetInvalidRequest, "the app's id is too long"))?;
        let mut call = NetCall { headers, body, ..NetCall::new(app_id, method, url) };
        loop {
            let outcome = self.call_relay(relay, &call).await?;
            if !matches!(outcome, NetOutcome::Refused(_)) {
                self.net.unserved.borrow_mut().take_if(|(refused, _)| *refused == place(&call));
            }
            match outcome {
                NetOutcome::Response { status, headers, body, identities } => {
                    if !identities.is_empty() {
                        self.services.standings.forget();
                    }
                    return Ok((status, headers, body));
                }
                NetOutcome::Confirm { host, url, grant, each_time, chat_name } => {
                    call.lasting =
                        Opt(self.confirm(&call, grant, host, url.clone(), each_time, chat_name).await?);
                    call.confirmed = url.into();
                    // The relay learns of a lasting approval from this call, so the next write waits for it.
                    turn.take_if(|_| call.lasting.is_none());
                }
                NetOutcome::Refused(error) => {
                    if [Code::NetNotApproved, Code::NetImportedUnapproved, Code::NetAuthFailed]
                        .iter()
                        .any(|&it| error.is(it))
                    {
                        self.report_unserved(&call, &error.message);
                    }
                    return Err(error);
                }
            }
        }
    }

    /// Gives the path prefix, if the user allows such writes lastingly.
    async fn confirm(
        &self,
        call: &NetCall,
        grant: String,
        host: String,
        url: String,
        each_time: bool,
        chat_name: Option<String>,
    ) -> Result<Option<String>, WireError> {
        let (method, body) = (call.method, call.body.0.as_deref().map(str::to_owned));
        let like_this = (grant, host.clone(), method);
        if !each_time && self.net.allowed.borrow().contains(&like_this) {
            return Ok(None);
        }
        let question = Question {
            app: self.name(),
            subject: Subject::NetWrite { method, host, url, body, from_chat: false, each_time, chat_name },
        };
        match self.services.page.ask_and_remember(question, None).await {
            (false, _) => {
                return Err(WireError::new(Code::NetConfirmDenied, "the user did not allow this request"));
            }
            (true, _) if each_time => {}
            (true, Some(Remember::Under(prefix))) => return Ok(Some(prefix)),
            (true, Some(Remember::ForNow)) => self.net.allowed.borrow_mut().push(like_this),
            (true, None) => {}
        }
        Ok(None)
    }

    fn report_unserved(&self, call: &NetCall, message: &str) {
        self.net.unserved.replace(Some((place(call), to_text(call))));
        self.report(Problem::new(ProblemCode::NotConnected, message));
    }

    async fn call_relay(&self, relay: &Relay, call: &NetCall) -> Result<NetOutcome, WireError> {
        let _place = self.net.places.take().await;
        relay.net(call).await.map_err(|error: Error| {
            self.report_unserved(call, &error.to_string());
            match error.code() {
                FailureCode::NotPaired => {
                    WireError::new(Code::NetNotApproved, "this browser is not paired with the relay")
                }
                FailureCode::Invalid => WireError::new(Code::NetInvalidRequest, error.to_string()),
                // The relay may have sent a write before it went away.
                _ => WireError::new(Code::NetFetchFailed, "the relay cannot be reached")
                    .retryable(!call.method.is_write()),
            }
        })
    }
}

/// The scheme, with the host or slot.
fn place(call: &NetCall) -> String {
    call.url.split('/').take(3).collect()
}
