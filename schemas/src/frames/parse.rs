//! The checked parser (R1, R2, R6).

use serde::Deserialize;
use serde_json::value::RawValue;

use super::*;
use crate::{
    error::{Code, WireError},
    json::{Opt, explain, read_object, to_text},
    text::Id,
};

/// Why some text is no frame to act on.
#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    /// Not an object, or of a type that this version does not know (R2).
    Ignored,
    /// A frame of this protocol that breaks it. It can be answered only if it has a valid id (R1).
    Invalid { kind: Kind, request_id: Option<Id>, error: Box<WireError> },
}

pub fn parse(text: &str) -> Result<Frame, Rejection> {
    parse_with(text, |head, kind| head.app_frame(kind, text).or_else(|| head.host_frame(kind, text)))
}

/// Like [`parse`], but a frame that only a host sends is ignored unread.
pub fn parse_from_app(text: &str) -> Result<Frame, Rejection> {
    parse_with(text, |head, kind| head.app_frame(kind, text))
}

type Shaped = Option<Result<Frame, String>>;

fn parse_with(text: &str, shape: impl FnOnce(&Head, Kind) -> Shaped) -> Result<Frame, Rejection> {
    // Apps send these by the thousand, so a sound one is read once and not twice.
    if text.len() <= Kind::DbRequest.max_bytes()
        && let Ok(exec) = read_object(text)
    {
        return Ok(Frame::DbRequest(DbRequest::Exec(exec)));
    }
    let head: Head = read_object(text).map_err(|_| Rejection::Ignored)?;
    let kind = read::<&str>(&head.r#type).and_then(Kind::named).ok_or(Rejection::Ignored)?;
    let invalid =
        |error| Rejection::Invalid { kind, request_id: read(&head.request_id), error: Box::new(error) };

    if read::<V1>(&head.v).is_none() {
        return Err(invalid(WireError::new(
            Code::UnsupportedVersion,
            "this host speaks version 1: send `v: 1`",
        )));
    }
    let frame = shape(&head, kind)
        .ok_or(Rejection::Ignored)?
        .map_err(|cause| invalid(WireError::new(Code::Malformed, format!("{}: {cause}", kind.as_str()))))?;
    // The size class applies to the frame without its unknown fields, which is never longer.
    if text.len() > kind.max_bytes() && to_text(&frame).len() > kind.max_bytes() {
        return Err(invalid(kind.oversize()));
    }
    Ok(frame)
}

impl Kind {
    pub fn oversize(self) -> WireError {
        let message = format!("a {} frame may be at most {} bytes of JSON", self.as_str(), self.max_bytes());
        WireError::new(Code::HostError, message)
    }
}

/// The fields that choose a frame's shape or address its error, whatever their types.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Head<'a> {
    v: Opt<&'a RawValue>,
    r#type: Opt<&'a RawValue>,
    request_id: Opt<&'a RawValue>,
    op: Opt<&'a RawValue>,
    ok: Opt<&'a RawValue>,
    streaming: Opt<&'a RawValue>,
}

fn read<'a, T: Deserialize<'a>>(field: &Opt<&'a RawValue>) -> Option<T> {
    serde_json::from_str(field.get()?.get()).ok()
}

impl Head<'_> {
    fn app_frame(&self, kind: Kind, text: &str) -> Shaped {
        Some(match kind {
            Kind::AppAnnounce => shape(text).map(Frame::AppAnnounce),
            Kind::AppMessage => shape(text).map(Frame::AppMessage),
            Kind::AppCancel => shape(text).map(Frame::AppCancel),
            Kind::DbRequest => match read(&self.op) {
                Some("exec") => shape(text).map(DbRequest::Exec),
                Some("export") => shape(text).map(DbRequest::Export),
                Some("import") => shape(text).map(DbRequest::Import),
                Some("kvGet") => shape(text).map(DbRequest::KvGet),
                Some("kvSet") => shape(text).map(DbRequest::KvSet),
                _ => Err("`op` must be exec, kvGet, kvSet, export or import".to_owned()),
            }
            .map(Frame::DbRequest),
            Kind::NetRequest => shape(text).and_then(NetRequest::checked).map(Frame::NetRequest),
            Kind::OpenUrlRequest => shape(text).map(Frame::OpenUrlRequest),
            Kind::AppEvent => shape(text).map(Frame::AppEvent),
            _ => return None,
        })
    }

    fn host_frame(&self, kind: Kind, text: &str) -> Shaped {
        let (ok, streaming) = (read(&self.ok) == Some(true), read(&self.streaming) == Some(true));
        Some(match kind {
            Kind::HostReady => shape(text).map(Frame::HostReady),
            Kind::AppResponse if !ok => shape(text).map(AppResponse::Failed).map(Frame::from),
            Kind::AppResponse if streaming => shape(text).map(AppResponse::Streaming).map(Frame::from),
            Kind::AppResponse => shape(text).map(AppResponse::Done).map(Frame::from),
            Kind::DbResponse if ok => shape(text).map(DbResponse::Done).map(Frame::from),
            Kind::DbResponse => shape(text).map(DbResponse::Failed).map(Frame::from),
            Kind::NetResponse if ok => shape(text).map(NetResponse::Done).map(Frame::from),
            Kind::NetResponse => shape(text).map(NetResponse::Failed).map(Frame::from),
            Kind::OpenUrlResult => shape(text).map(Frame::OpenUrlResult),
            Kind::HostEvent => shape(text).map(Frame::HostEvent),
            _ => return None,
        })
    }
}

fn shape<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    read_object(text).map_err(|error| explain(text, &error))
}
