//! Reads JSON, and notices when an object repeats a key.
//!
//! Parsers disagree on which of the two values counts, so the guard could check one and the
//! agent's runtime run the other.

use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

pub(crate) struct Parsed {
    pub value: Value,
    /// At any depth. Keys are compared once their escapes are read.
    pub repeats_key: bool,
}

pub(crate) fn parse(text: &str) -> serde_json::Result<Parsed> {
    let repeats_key = Cell::new(false);
    let mut input = serde_json::Deserializer::from_str(text);
    let value = Reader { repeats_key: &repeats_key }.deserialize(&mut input)?;
    input.end()?;
    Ok(Parsed { value, repeats_key: repeats_key.get() })
}

/// Builds the value too, so that what is checked is exactly what was searched for repeats.
#[derive(Clone, Copy)]
struct Reader<'a> {
    repeats_key: &'a Cell<bool>,
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = input.next_key::<String>()? {
            if fields.insert(key, input.next_value_seed(self)?).is_some() {
                self.repeats_key.set(true);
            }
        }
        Ok(fields.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(self)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }
}
