//! The flags that come from the table of settings.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use hedgerow_settings::{Kind, Setting, Settings, TABLE};
use serde_json::Value;

/// Those that were given. Each has its setting's key as its id.
#[derive(Default)]
pub struct Flags(Vec<(&'static Setting, Value)>);

impl Flags {
    /// Lays the flags over a file's settings.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), String> {
        self.0.iter().try_for_each(|(setting, value)| {
            let name = setting.flag.and_then(|usage| usage.split(' ').next()).unwrap_or_default();
            settings.set(setting, value, &format!("{name} sets "))
        })
    }
}

fn argument(setting: &Setting) -> Option<Arg> {
    let mut usage = setting.flag?.trim_start_matches('-').split(' ');
    let (name, help) = (usage.next()?, setting.help);
    let flag = Arg::new(setting.key).long(name).help(match setting.kind {
        Kind::Choice(names) => format!("{help}: {} [default: {}]", names.join(" or "), names[0]),
        _ if name.starts_with("no-") => help.replacen("Adds", "Leaves out", 1),
        _ => help.into(),
    });
    Some(match usage.next() {
        Some(value) => flag.value_name(value),
        None => flag.action(ArgAction::SetTrue),
    })
}

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(TABLE.iter().filter_map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: &'static Setting| {
            let is_negated = setting.flag?.starts_with("--no-");
            let value = match setting.kind {
                Kind::Flag => matches.get_flag(setting.key).then_some(!is_negated)?.into(),
                _ => matches.get_one::<String>(setting.key)?.as_str().into(),
            };
            Some((setting, value))
        };
        let flags = Self(TABLE.iter().filter_map(given).collect());
        let checked = flags.apply(&mut Settings::default());
        checked.map(|()| flags).map_err(|why| clap::Error::raw(ErrorKind::ValueValidation, why))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
