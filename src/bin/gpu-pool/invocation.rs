//! How the command was called, so that a command line which it advises works as it is printed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

static CURRENT: OnceLock<Invocation> = OnceLock::new();

/// Without these, an advised command would go to another cluster, or find other objects ours.
const CONNECTION: [&str; 4] = ["kubeconfig", "context", "managed-by", "management-cluster"];

#[derive(Default)]
pub struct Invocation {
    /// The subcommand.
    pub name: String,
    /// Each of its flags and positional arguments, with the values that it was given.
    arguments: BTreeMap<String, Vec<String>>,
}

impl Invocation {
    pub fn of(mut command: &Command, mut matches: &ArgMatches) -> Self {
        let name = matches.subcommand_name().unwrap_or_default().into();
        while let Some((name, inner)) = matches.subcommand()
            && let Some(subcommand) = command.find_subcommand(name)
        {
            (command, matches) = (subcommand, inner);
        }
        let arguments = command.get_arguments().map(|argument| {
            let id = argument.get_id().as_str();
            let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
            let values = matches
                .get_raw(id)
                .filter(|_| is_given)
                .into_iter()
                .flatten();
            let values = values.map(|value| value.to_string_lossy().into());
            (argument.get_long().unwrap_or(id).into(), values.collect())
        });
        Self {
            name,
            arguments: arguments.collect(),
        }
    }

    pub fn remember(self) {
        CURRENT.get_or_init(|| self);
    }

    pub fn current() -> &'static Self {
        CURRENT.get_or_init(Self::default)
    }

    pub fn takes(&self, flag: &str) -> bool {
        self.arguments.contains_key(flag)
    }

    pub fn values(&self, argument: &str) -> &[String] {
        self.arguments.get(argument).map_or(&[], Vec::as_slice)
    }

    /// These flags as they were given, each with its value.
    pub fn repeated(&self, flags: &[&str]) -> Vec<String> {
        let of_flag = |flag: &&str| {
            let values = self.values(flag).iter();
            Vec::from_iter(values.flat_map(|value| [format!("--{flag}"), value.clone()]))
        };
        flags.iter().flat_map(of_flag).collect()
    }

    /// A [`command_line`] for the same management cluster. It repeats the flags in `more` too.
    pub fn on_same_cluster(&self, words: &[&str], more: &[&str]) -> String {
        let repeated = [self.repeated(more), self.repeated(&CONNECTION)].concat();
        let repeated = repeated.iter().map(String::as_str);
        command_line(&Vec::from_iter(words.iter().copied().chain(repeated)))
    }
}

/// Quoted for a shell, and in backticks.
pub fn command_line(words: &[&str]) -> String {
    let words = words
        .iter()
        .map(|word| shlex::try_quote(word).unwrap_or_default());
    format!("`gpu-pool {}`", words.collect::<Vec<_>>().join(" "))
}

/// A path that cannot be taken for a flag.
pub fn as_argument(path: &str) -> Cow<'_, str> {
    match path.starts_with('-') {
        true => format!("./{path}").into(),
        false => path.into(),
    }
}
