//! The only kind of text that a report can hold.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::rc::Rc;

/// Text without credentials, and without characters that steer a terminal. Clones share it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Masked(Rc<str>);

#[cfg(feature = "engine")]
impl Masked {
    /// Give it a whole text, and cut it afterwards: half of a credential cannot be recognised.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(crate::secrets::mask(text.as_ref()).into())
    }

    /// `edit` is no closure, so it has no unmasked text to add.
    pub fn edited(&self, edit: fn(&str) -> String) -> Self {
        Self(edit(self).into())
    }
}

impl Masked {
    /// For our own words.
    pub fn literal(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::ops::Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Masked {
    fn as_ref(&self) -> &str {
        self
    }
}

impl PartialEq<&str> for Masked {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}

impl fmt::Debug for Masked {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}
