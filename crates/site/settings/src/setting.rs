//! What a row of the table holds.

/// What a setting's value looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Choice(&'static [&'static str]),
    Choices(&'static [&'static str]),
    Selector,
    Paths,
    Url,
    Region,
    Notices,
    Snapshot,
}

/// A type that a setting can have.
pub trait HasKind {
    const KIND: Kind;
}

impl<T: HasKind> HasKind for Option<T> {
    const KIND: Kind = T::KIND;
}

#[derive(Clone, Copy)]
pub struct Setting {
    /// As in JSON and TOML. A dot leads into an object.
    pub key: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    pub attribute: Option<&'static str>,
    /// With the name of its value, if it takes one. One that starts with `--no-` sets `false`.
    pub flag: Option<&'static str>,
    /// The page's JSON and `protect` take it.
    pub in_page: bool,
    /// `hedgerow.toml`, the Vite plugin and the middleware take it.
    pub on_server: bool,
    /// `hedgerow.notice.js` cannot act on it.
    pub needs_full: bool,
    /// In a page, a later source adds to an earlier one's value, and does not replace it.
    pub adds: bool,
}

pub const fn key(key: &'static str) -> Setting {
    Setting {
        key,
        help: "",
        kind: Kind::Flag,
        attribute: None,
        flag: None,
        in_page: true,
        on_server: true,
        needs_full: false,
        adds: false,
    }
}

impl Setting {
    pub(crate) const fn attribute(self, name: &'static str) -> Self {
        Self { attribute: Some(name), ..self }
    }

    pub(crate) const fn flag(self, usage: &'static str) -> Self {
        Self { flag: Some(usage), ..self }
    }

    pub(crate) const fn page_only(self) -> Self {
        Self { on_server: false, ..self }
    }

    pub(crate) const fn server_only(self) -> Self {
        Self { in_page: false, ..self }
    }

    pub(crate) const fn needs_full(self) -> Self {
        Self { needs_full: true, ..self }
    }

    pub(crate) const fn adds(self) -> Self {
        Self { adds: true, ..self }
    }
}

/// Makes `TABLE` and the struct `Settings` from the rows.
macro_rules! settings {
    ($(#[doc = $help:literal] $field:ident: $type:ty = $default:expr => $row:expr;)*) => {
        pub const TABLE: &[$crate::setting::Setting] = &[$($crate::setting::Setting {
            help: $help.trim_ascii(),
            kind: <$type as $crate::setting::HasKind>::KIND,
            ..$row
        }),*];

        /// A value for each setting, which is valid by itself.
        #[derive(Clone)]
        pub struct Settings {
            $(#[doc = $help] pub $field: $type,)*
            /// For each key that was given, where.
            pub(crate) origins: std::collections::BTreeMap<&'static str, String>,
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)* origins: Default::default() }
            }
        }

        impl Settings {
            pub(crate) fn store(
                &mut self,
                key: &str,
                value: &serde_json::Value,
            ) -> serde_json::Result<()> {
                $(if key == $row.key {
                    self.$field = serde::Deserialize::deserialize(value)?;
                })*
                Ok(())
            }

            /// In the order of [`TABLE`].
            pub fn values(&self) -> Vec<serde_json::Value> {
                vec![$(serde_json::json!(self.$field)),*]
            }
        }
    };
}
pub(crate) use settings;
