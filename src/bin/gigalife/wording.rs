//! Words the library's errors and warnings with the flags of this command.

use gigalife::{Mention, Message, Setting, Value, Wording};

pub fn with_flags(message: &Message) -> String {
    message.worded(&FlagWording)
}

struct FlagWording;

impl Wording for FlagWording {
    fn spell(&self, mention: &Mention) -> String {
        let flag = flag(mention.setting);
        match (mention.setting, &mention.value) {
            (Setting::RunInPlace, Some(file)) => format!("`gigalife run {file} --in-place`"),
            (_, Some(Value::Symbol(symbol))) if !symbol.is_ascii_alphanumeric() => {
                format!("{flag} '{symbol}'")
            }
            (_, Some(value)) => format!("{flag} {value}"),
            (_, None) => flag,
        }
    }
}

fn flag(setting: Setting) -> String {
    let irregular = match setting {
        Setting::Output => "-o",
        Setting::Generations | Setting::SweepGenerations => "-g",
        Setting::SaveAs => "--to",
        Setting::ThisCall => "command",
        Setting::Run => "gigalife run",
        Setting::RunInPlace => "`gigalife run --in-place`",
        Setting::RunFrames => "`gigalife run --frames`",
        Setting::RunStats => "`run --stats`",
        Setting::SweepOutput => "`sweep -o`",
        Setting::Diff => "diff",
        Setting::Paste => "paste",
        Setting::Render => "`gigalife render`",
        Setting::ConvertCrop => "convert --crop",
        Setting::CensusMaxPeriod => "`gigalife census --max-period`",
        Setting::Bench => "`bench`",
        Setting::BenchJson => "`bench --json`",
        Setting::BenchBoards => "`bench --only boards`",
        _ => return format!("--{}", setting.name().replace('_', "-")),
    };
    irregular.into()
}

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory};

    use super::*;

    fn has_flag(command: &Command, name: &str) -> bool {
        command.get_arguments().any(|argument| argument.get_long() == Some(name))
            || command.get_subcommands().any(|subcommand| has_flag(subcommand, name))
    }

    #[test]
    fn every_flag_that_a_message_can_name_exists() {
        let mut command = crate::Cli::command();
        command.build();
        for &setting in Setting::ALL {
            let flag = flag(setting);
            for name in flag.split([' ', '`']).filter_map(|word| word.strip_prefix("--")) {
                assert!(has_flag(&command, name), "{setting:?} is worded as {flag}");
            }
        }
    }
}
