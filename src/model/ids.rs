//! A type for each kind of id, so that one cannot be passed for another.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::support::clock::Clock;

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(CompactString);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, text: &&str) -> bool {
                self.0 == *text
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

macro_rules! number_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub u64);

        impl $name {
            /// The id in a reply of the REST API.
            pub fn of(json: &serde_json::Value) -> Option<Self> {
                json.as_u64().map(Self)
            }
        }

        impl FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }

        impl From<$name> for serde_json::Value {
            fn from(id: $name) -> Self {
                id.0.into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

text_id! {
    /// The name that ties a file to its records: its `id` key, else its file name.
    PostId
}

text_id! {
    /// Names an operation, a finding, an observation or a decision. It is drawn at random.
    RecordId
}

text_id! {
    /// Names one attempt at an operation. It is drawn at random, so no two runners make the same commit.
    Nonce
}

number_id! {
    /// WordPress's number for a post, a media item or a term.
    RowId
}

number_id! {
    /// WordPress's number for a user.
    UserId
}

impl RecordId {
    pub fn fresh(clock: &dyn Clock) -> Self {
        clock.random_hex().into()
    }

    /// Twice as long, since it also serves as an idempotency key, which the site keeps for all its clients.
    pub fn fresh_for_operation(clock: &dyn Clock) -> Self {
        (clock.random_hex() + &clock.random_hex()).into()
    }
}

impl Nonce {
    pub fn fresh(clock: &dyn Clock) -> Self {
        clock.random_hex().into()
    }
}

impl RowId {
    /// What WordPress gives as the parent of a row that has none.
    pub const NONE: Self = Self(0);
}
