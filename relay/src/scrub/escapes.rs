//! Reads text as if one kind of escape had been undone, and finds the way back to the original.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    Percent,
    Json,
    Html,
}

/// One escape sequence, and the bytes that it stands for.
pub struct Sequence {
    source: Range<usize>,
    buffer: [u8; 4],
    length: usize,
}

impl Sequence {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl Escape {
    pub const ALL: [Self; 3] = [Self::Percent, Self::Json, Self::Html];

    pub fn lead(self) -> u8 {
        match self {
            Self::Percent => b'%',
            Self::Json => b'\\',
            Self::Html => b'&',
        }
    }

    pub fn sequences(self, text: &[u8]) -> impl Iterator<Item = Sequence> {
        let mut taken = 0;
        memchr::memchr_iter(self.lead(), text).filter_map(move |start| {
            let rest = text.get(start..).filter(|_| start >= taken)?;
            let mut buffer = [0; 4];
            let (width, length) = match self {
                Self::Percent => {
                    hex::decode_to_slice(rest.get(1..3)?, &mut buffer[..1]).ok().map(|()| (3, 1))
                }
                Self::Json => json(rest).map(|(width, it)| (width, it.encode_utf8(&mut buffer).len())),
                Self::Html => html(rest).map(|(width, it)| (width, it.encode_utf8(&mut buffer).len())),
            }?;
            taken = start + width;
            Some(Sequence { source: start..taken, buffer, length })
        })
    }

    pub fn undo(self, text: &[u8]) -> Vec<u8> {
        let mut plain = Vec::with_capacity(text.len());
        let mut copied = 0;
        for sequence in self.sequences(text) {
            plain.extend_from_slice(&text[copied..sequence.source.start]);
            plain.extend_from_slice(sequence.bytes());
            copied = sequence.source.end;
        }
        plain.extend_from_slice(&text[copied..]);
        plain
    }

    /// Turns ranges of `undo(text)`, sorted and apart, into the ranges of `text` that they came from.
    pub fn trace(self, text: &[u8], ranges: &mut [Range<usize>]) {
        let mut sequences = self.sequences(text).peekable();
        let mut shrunk = 0;
        for edge in ranges.iter_mut().flat_map(|range| [&mut range.start, &mut range.end]) {
            while let Some(sequence) = sequences.next_if(|sequence| sequence.source.start < *edge + shrunk) {
                shrunk += sequence.source.len() - sequence.length;
            }
            *edge += shrunk;
        }
    }
}

/// Whether each backslash starts `\"` or `\n`, which is most JSON. The loop has no branch, so it is
/// vectorised and takes a fraction of the time of reading the escapes one by one.
pub fn are_quotes_and_breaks(text: &[u8]) -> bool {
    let pairs = text.iter().zip(text.get(1..).unwrap_or_default());
    pairs.fold(0, |others, (&first, &second)| {
        others | u8::from((first == b'\\') & (second != b'"') & (second != b'n'))
    }) == 0
}

/// The width and meaning of the escape that `text` starts with.
fn json(text: &[u8]) -> Option<(usize, char)> {
    let character = match text.get(1)? {
        b'u' => {
            let unit = |at: usize| {
                let mut bytes = [0; 2];
                hex::decode_to_slice(text.get(at..at + 6)?.strip_prefix(b"\\u")?, &mut bytes).ok()?;
                Some(u16::from_be_bytes(bytes))
            };
            let character = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok()?;
            return Some((6 * character.len_utf16(), character));
        }
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        &byte @ (b'"' | b'\'' | b'/' | b'\\') => byte.into(),
        _ => return None,
    };
    Some((2, character))
}

fn html(text: &[u8]) -> Option<(usize, char)> {
    const LONGEST: usize = 33;
    let end =
        (1..text.len().min(LONGEST)).find(|&at| !text[at].is_ascii_alphanumeric() && text[at] != b'#')?;
    let entity = std::str::from_utf8(&text[..=end]).ok().filter(|entity| entity.ends_with(';'))?;
    let decoded = html_escape::decode_html_entities(entity);
    decoded.chars().next().filter(|_| decoded != entity).map(|character| (entity.len(), character))
}
