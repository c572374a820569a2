//! Lets flags and settings files hold this crate's types, by the rules that the page reads them
//! with.

use alloc::{string::String, vec::Vec};
use core::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::builtin::Purposes;
use crate::field::{self, FieldError};
use crate::markup::Placement;
use crate::notice::Notice;
use crate::place::Position;
use crate::veil::Mode;

macro_rules! choice {
    ($type:ty, $name:literal) => {
        impl FromStr for $type {
            type Err = FieldError;

            fn from_str(text: &str) -> Result<Self, FieldError> {
                field::read($name, &Value::from(text.to_ascii_lowercase()), |field| {
                    Ok(Self::ALL[field.choice(&Self::NAMES)?])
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
                Self::NAMES[*self as usize].serialize(serializer)
            }
        }
    };
}

choice!(Mode, "mode");
choice!(Position, "position");
choice!(Placement, "placement");

impl<'de> Deserialize<'de> for Purposes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let list = Vec::<String>::deserialize(deserializer)?
            .iter()
            .map(|name| name.to_ascii_lowercase())
            .collect::<Value>();
        field::read("purposes", &list, Self::read).map_err(Error::custom)
    }
}

impl Serialize for Purposes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(Self::NAMES.iter().filter(|name| self.has(name)))
    }
}

impl<'de> Deserialize<'de> for Notice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        field::read("notice", &Value::deserialize(deserializer)?, Self::read).map_err(Error::custom)
    }
}
