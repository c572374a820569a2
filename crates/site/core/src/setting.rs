//! Lets flags and settings hold this crate's types.

use alloc::{string::String, vec::Vec};
use core::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::builtin::Purposes;
use crate::field::{Field, FieldError};
use crate::markup::Placement;
use crate::notice::Notice;
use crate::place::Position;
use crate::veil::Mode;

macro_rules! choice {
    ($type:ty, $name:literal) => {
        impl FromStr for $type {
            type Err = FieldError;

            fn from_str(text: &str) -> Result<Self, FieldError> {
                let value = Value::from(text.to_ascii_lowercase());
                Ok(Self::ALL[Field::new($name, &value).choice(&Self::NAMES)?])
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
        Self::read(&Field::new("purposes", &list)).map_err(Error::custom)
    }
}

impl Serialize for Purposes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(Self::NAMES.iter().filter(|name| self.has(name)))
    }
}

impl<'de> Deserialize<'de> for Notice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Field::new("notice", &Value::deserialize(deserializer)?)).map_err(Error::custom)
    }
}
