//! What can go wrong with an app on trial.

use std::{cell::RefCell, rc::Rc};

use snug_schemas::{
    api::{Problem, ProblemCode},
    text::shortened,
};

use super::bridge;

const KEPT: usize = 50;
const CODE_WORDS: usize = 3;
const ENGINE_WORDS: &str = "Unhandled rejection Error TypeError ReferenceError RangeError is not a function defined iterable \
    Cannot can t read set access property properties of null undefined reading setting before initialization Invalid time \
    value no such table column UNIQUE NOT NULL CHECK FOREIGN KEY constraint failed";

#[derive(Clone)]
pub struct Fault {
    /// In the host's words.
    pub kind: &'static str,
    /// In the app's, or SQLite's.
    pub message: String,
}

impl Fault {
    pub const STOPPED: &str = "The app was stopped";
    pub const DATABASE: &str = "A database request failed";
    const UNCOMPILED: &str = "A script did not compile";
    const BLANK: &str = "The page is blank";

    /// Whether it makes an app useless.
    pub fn is_fatal(&self) -> bool {
        [Self::STOPPED, Self::UNCOMPILED, Self::BLANK].contains(&self.kind)
            || self.message.starts_with("SyntaxError")
    }

    /// An edit moves lines, so their numbers do not count.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.kind == self.kind && other.split().0 == self.split().0)
    }

    /// Whether it is only words of the engines' and a few of the app's code, such as `x is not defined`.
    pub fn speaks_of_code(&self, html: &str) -> bool {
        let words = |text| {
            str::split(text, |it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
        };
        let others: Vec<_> =
            words(self.split().0).filter(|word| !words(ENGINE_WORDS).any(|known| known == *word)).collect();
        others.len() <= CODE_WORDS && others.iter().all(|word| words(html).any(|known| known == *word))
    }

    /// The app's own line of code, if that is known.
    pub fn place(&self, html: &str) -> String {
        let line = self.split().1.and_then(|number| html.lines().nth(number.checked_sub(1)?));
        line.map_or(String::new(), |line| {
            format!(". It happened in: {}", shortened(bridge::remove(line).trim(), 300))
        })
    }

    /// The prelude ends an error's message with `(line N)`.
    fn split(&self) -> (&str, Option<usize>) {
        let split = |(text, number): (_, &str)| Some((text, Some(number.strip_suffix(')')?.parse().ok()?)));
        self.message.rsplit_once(" (line ").and_then(split).unwrap_or((&self.message, None))
    }
}

/// The different faults of one trial.
#[derive(Clone, Default)]
pub struct Faults(Rc<RefCell<Vec<Fault>>>);

impl Faults {
    pub fn add(&self, kind: &'static str, message: String) {
        let (fault, mut faults) = (Fault { kind, message }, self.0.borrow_mut());
        if faults.len() < KEPT && !fault.is_among(&faults) {
            faults.push(fault);
        }
    }

    /// That there is no model and no relay is the trial's doing, and no fault.
    pub fn add_problem(&self, Problem { code, message }: Problem) {
        let kind = match code {
            ProblemCode::CompileError => Fault::UNCOMPILED,
            ProblemCode::Blank => Fault::BLANK,
            ProblemCode::Exception => "An error was not caught",
            ProblemCode::Blocked | ProblemCode::Unsupported => "The sandbox refused something",
            ProblemCode::Library => "A library is missing",
            ProblemCode::BadFrame => "A frame was wrong",
            _ => return,
        };
        self.add(kind, message);
    }

    pub fn take(&self) -> Vec<Fault> {
        self.0.take()
    }
}
