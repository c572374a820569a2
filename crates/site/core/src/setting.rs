//! Lets flags and settings files hold this crate's types, by the rules that the page reads them with.

use alloc::{string::String, vec::Vec};
use core::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::builtin::{PURPOSE_NAMES, Purposes};
use crate::field::{self, FieldError, Problem};
use crate::markup::Placement;
use crate::notice::Notice;
use crate::veil::Mode;

fn names(choices: Problem) -> impl Iterator<Item = &'static str> {
    choices.split_once(": ").map_or("", |(_, names)| names).split(' ')
}

macro_rules! choice {
    ($type:ty, $name:literal) => {
        impl FromStr for $type {
            type Err = FieldError;

            fn from_str(text: &str) -> Result<Self, FieldError> {
                field::read($name, &Value::from(text.to_ascii_lowercase()), |it| {
                    Ok(Self::ALL[it.choice(Self::NAMES)?])
                })
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(Error::custom)
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                names(Self::NAMES).nth(*self as usize).serialize(serializer)
            }
        }
    };
}

choice!(Mode, "mode");
choice!(Placement, "placement");

impl<'de> Deserialize<'de> for Purposes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let list = Vec::<String>::deserialize(deserializer)?
            .iter()
            .map(|it| it.to_ascii_lowercase())
            .collect::<Value>();
        field::read("purposes", &list, Self::read).map_err(Error::custom)
    }
}

impl Serialize for Purposes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let chosen = names(PURPOSE_NAMES).enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        serializer.collect_seq(chosen.map(|(_, name)| name))
    }
}

impl<'de> Deserialize<'de> for Notice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        field::read("notice", &Value::deserialize(deserializer)?, Self::read).map_err(Error::custom)
    }
}
