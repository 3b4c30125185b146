//! What went wrong, and what is not known because of it.

use super::Masked;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub cause: Cause,
    pub message: Masked,
}

/// What decides the user's next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// What the user gave is not something that can be opened.
    Input,
    Absent,
    Private,
    /// GitHub wants a token, or refused the one that it got.
    Token,
    RateLimit,
    /// No answer, a server's fault, or a reply that stalled or broke off.
    Network,
    /// The bytes are cut or malformed where they are stored.
    Damaged,
    /// One of our own limits.
    Limit,
    /// This machine could not read or keep the bytes.
    Storage,
}

impl Cause {
    /// Whether trying again may help.
    pub fn may_pass(self) -> bool {
        matches!(self, Self::RateLimit | Self::Network | Self::Storage)
    }
}

#[cfg(feature = "engine")]
impl Error {
    pub fn new(cause: Cause, message: impl AsRef<str>) -> Self {
        Self { cause, message: Masked::new(message) }
    }

    /// Makes a sentence of a clause such as "it is private".
    pub fn about(&self, subject: &str) -> Self {
        Self::new(self.cause, format!("{subject}: {}.", self.message.trim_end_matches('.')))
    }

    /// One to a line, under the cause of the first.
    pub fn joined(errors: &[Self]) -> Option<Self> {
        let messages: Vec<&str> = errors.iter().map(|error| error.message.as_str()).collect();
        Some(Self::new(errors.first()?.cause, messages.join("\n")))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.message.fmt(formatter)
    }
}

impl std::error::Error for Error {}

/// What came of reading a file or a build. Only `Absent` says that there is nothing.
#[derive(Clone, Debug)]
pub enum Retrieved<T> {
    Whole(T),
    /// With why the rest is missing.
    Partial(T, Error),
    Absent(Error),
    Unreadable(Error),
}

impl<T> Retrieved<T> {
    /// Partial, if there is a fault.
    pub fn new(value: T, fault: Option<Error>) -> Self {
        match fault {
            Some(fault) => Self::Partial(value, fault),
            None => Self::Whole(value),
        }
    }

    pub fn failed(error: Error) -> Self {
        if error.cause == Cause::Absent { Self::Absent(error) } else { Self::Unreadable(error) }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Retrieved<U> {
        match self {
            Self::Whole(value) => Retrieved::Whole(change(value)),
            Self::Partial(value, error) => Retrieved::Partial(change(value), error),
            Self::Absent(error) => Retrieved::Absent(error),
            Self::Unreadable(error) => Retrieved::Unreadable(error),
        }
    }

    /// As much as there is, and why there is no more.
    pub fn into_parts(self) -> (Option<T>, Option<Error>) {
        match self {
            Self::Whole(value) => (Some(value), None),
            Self::Partial(value, error) => (Some(value), Some(error)),
            Self::Absent(error) | Self::Unreadable(error) => (None, Some(error)),
        }
    }

    /// For a use in which a part is as bad as nothing.
    pub fn whole(self) -> Result<T, Error> {
        match self {
            Self::Whole(value) => Ok(value),
            Self::Partial(_, error) | Self::Absent(error) | Self::Unreadable(error) => Err(error),
        }
    }
}

/// Something that a report needed and could not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// A file, a few words such as "build 12", or the build's own page if its log can be had only there.
    pub source: Masked,
    pub needed_for: Purpose,
    /// Its start was read.
    pub partial: bool,
    pub error: Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Failures,
    History,
    Clues,
    Comparison,
}

#[cfg(feature = "engine")]
impl Gap {
    /// `error` is a whole sentence.
    pub fn new(source: &str, needed_for: Purpose, error: Error) -> Self {
        Self { source: Masked::new(source), needed_for, partial: false, error }
    }

    /// For a report in which it must say whose it is.
    pub fn about(&self, subject: &str) -> Self {
        Self { error: self.error.about(subject), ..self.clone() }
    }

    /// `None` for a file that was read whole.
    pub fn in_file<T>(path: &str, needed_for: Purpose, retrieved: &Retrieved<T>) -> Option<Self> {
        match retrieved {
            Retrieved::Whole(_) => None,
            Retrieved::Partial(_, error) => {
                Some(Self { partial: true, ..Self::new(path, needed_for, error.about(path)) })
            }
            Retrieved::Absent(error) | Retrieved::Unreadable(error) => {
                Some(Self::new(path, needed_for, error.about(path)))
            }
        }
    }
}
