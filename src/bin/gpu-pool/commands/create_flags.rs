//! The flags of `create` that are the tool's arguments. They are made from the tool's schema, so a
//! new argument gets its flag by itself.
//!
//! Their values stay text here, so that the library reports all of their faults together.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use gpu_pool_composer::internal::CREATE_ARGUMENTS;
use gpu_pool_composer::live::CreateArguments;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// Other commands have these flags too, and `create` shares their definitions.
const SHARED: [&str; 2] = ["allow", "dryRun"];

/// The arguments that are given, under the tool's names.
pub struct Flags(pub Value);

/// How an argument is written on the command line.
#[derive(Clone, Copy)]
enum Form {
    /// It is off by default, and `--name` turns it on.
    On,
    /// It is on by default, and `--no-name` turns it off.
    Off,
    /// It has no default, and takes `true` or `false`.
    Either,
    List,
    Number,
    Text,
}

struct Flag {
    key: &'static str,
    form: Form,
    schema: Value,
    is_about_companion: bool,
}

fn flags() -> Vec<Flag> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut tool = settings
        .into_generator()
        .into_root_schema_for::<CreateArguments>()
        .to_value();
    let own = CREATE_ARGUMENTS
        .iter()
        .filter(|(key, _)| !SHARED.contains(key));
    let flag = |(key, places): &(&'static str, &[&str])| {
        let schema = tool["properties"][key].take();
        let form = match (schema["type"].as_str(), schema["default"].as_bool()) {
            (Some("boolean"), Some(false)) => Form::On,
            (Some("boolean"), Some(true)) => Form::Off,
            (Some("boolean"), None) => Form::Either,
            (Some("array"), _) => Form::List,
            (Some("integer"), _) => Form::Number,
            _ => Form::Text,
        };
        let mut blocks = places.iter().filter_map(|place| place.split('.').next());
        Flag {
            key,
            form,
            schema,
            is_about_companion: blocks.any(|block| block == "operator" || block == "serving"),
        }
    };
    own.map(flag).collect()
}

impl Flag {
    fn to_arg(&self) -> Arg {
        let mut long = String::new();
        for letter in self.key.chars() {
            long.extend(letter.is_ascii_uppercase().then_some('-'));
            long.push(letter.to_ascii_lowercase());
        }
        let last_word = long.rsplit('-').next().unwrap_or_default().to_uppercase();
        let arg = Arg::new(self.key)
            .long(&long)
            .help(self.help())
            .help_heading("Pool");
        let arg = match self.form {
            Form::On => arg.action(ArgAction::SetTrue),
            Form::Off => arg.long(format!("no-{long}")).action(ArgAction::SetTrue),
            Form::Either => arg
                .value_parser(value_parser!(bool))
                .num_args(0..=1)
                .default_missing_value("true")
                .value_name("BOOL"),
            Form::List => arg
                .action(ArgAction::Append)
                .value_delimiter(',')
                .value_name(last_word),
            Form::Number => arg.allow_negative_numbers(true).value_name("NUMBER"),
            Form::Text => arg.value_name(last_word),
        };
        match self.key {
            "cluster" | "name" => arg.required_unless_present("arguments"),
            "namespace" => arg.short('n'),
            "mode" => arg.conflicts_with("dir"),
            _ if self.is_about_companion => arg.help_heading("Companions"),
            _ => arg,
        }
    }

    fn help(&self) -> String {
        let description = self.schema["description"].as_str().unwrap_or_default();
        let mut help = description.trim_end_matches('.').to_owned();
        if let Form::Off = self.form {
            help = help.replacen("Whether to", "Do not", 1);
        }
        let choices = self.schema["enum"].as_array().into_iter().flatten();
        let choices: Vec<&str> = choices.filter_map(Value::as_str).collect();
        if !choices.is_empty() {
            help = format!("{help} [possible values: {}]", choices.join(", "));
        }
        help
    }

    fn value_in(&self, matches: &ArgMatches) -> Option<Value> {
        let text = || matches.get_one::<String>(self.key).map(String::as_str);
        match self.form {
            Form::On => matches.get_flag(self.key).then_some(true.into()),
            Form::Off => matches.get_flag(self.key).then_some(false.into()),
            Form::Either => matches.get_one::<bool>(self.key).copied().map(Value::from),
            Form::List => Some(matches.get_many::<String>(self.key)?.cloned().collect()),
            Form::Number => text().map(|text| text.parse::<i64>().map_or(text.into(), Value::from)),
            Form::Text => text().map(Value::from),
        }
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        // Every other command starts without making the schema.
        command.defer(|command| command.args(flags().iter().map(Flag::to_arg)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |flag: Flag| Some((flag.key.to_owned(), flag.value_in(matches)?));
        Ok(Self(
            flags()
                .into_iter()
                .filter_map(given)
                .collect::<Map<_, _>>()
                .into(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
