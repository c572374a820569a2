//! The flags that `build` and `proxy` share.

use std::path::PathBuf;

use hedgerow_config::{Config, Endpoint, Veil};
use hedgerow_core::veil::Mode;

use crate::selector::Selector;

#[derive(clap::Args, Default)]
pub struct Flags {
    /// A snapshot to use in place of the built-in one
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// No framework hydrates the pages, so they get every copy of the notice even with no script
    #[arg(long = "static")]
    is_static: bool,
    /// Veil the text of the elements that match
    #[arg(long, value_name = "SELECTOR")]
    veil: Option<Selector>,
    /// Veil every email address and phone number, and links to them
    #[arg(long)]
    veil_contacts: bool,
    /// sealed (the default) or spans
    #[arg(long, value_name = "MODE")]
    veil_mode: Option<Mode>,
    /// A collector to report automated visits to
    #[arg(long, value_name = "URL")]
    endpoint: Option<Endpoint>,
    /// Write the notice and its stylesheet, and no script. Not with a veil or an endpoint
    #[arg(long)]
    no_script: bool,
}

impl Flags {
    /// Lays the flags over a file's settings.
    pub fn apply<B, S, P>(self, config: &mut Config<Selector, B, S, P>) -> Result<(), String> {
        config.snapshot = self.snapshot.or(config.snapshot.take());
        config.endpoint = self.endpoint.or(config.endpoint.take());
        config.is_static = self.is_static.then_some(true).or(config.is_static);
        config.script = self.no_script.then_some(false).or(config.script);
        let none = Veil { selector: None, contacts: None, mode: Mode::default() };
        let file = config.veil.take().unwrap_or(none);
        let veil = Veil {
            selector: self.veil.or(file.selector),
            contacts: self.veil_contacts.then_some(true).or(file.contacts),
            mode: self.veil_mode.unwrap_or(file.mode),
        };
        config.veil = Some(veil).filter(Veil::is_on);
        if config.veil.is_none() && self.veil_mode.is_some() {
            return Err("--veil-mode needs --veil or --veil-contacts".into());
        }
        Ok(())
    }
}
