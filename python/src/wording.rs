//! Words the library's errors and warnings with the arguments of this package.

use gigalife::{Mention, Message, Setting, Value, Wording};

pub fn with_arguments(message: &Message) -> String {
    message.worded(&ArgumentWording)
}

/// How a Python program gives a setting.
enum Spelling {
    /// A keyword argument with a value.
    Argument(&'static str),
    /// A keyword argument that is `True` or `False`.
    Switch(&'static str),
    /// Words of their own, such as a call.
    Words(&'static str),
    /// Python has no such thing.
    Missing,
}

fn spelling(setting: Setting) -> Spelling {
    use Setting::*;
    match setting {
        Threads | Memory | Io | Kernel | Scratch | Output | To | Seed | Rule | Edges | Size | At | Alive
        | Crop | Random | Density | Generations | Until | MaxPeriod | CheckpointEvery | TimeLimit
        | Algorithm | Depth | Stats | Frames | MaxSide | Census | Seeds | Column | Exclude => {
            Spelling::Argument(setting.name())
        }
        From => Spelling::Argument("from_"),
        SweepGenerations => Spelling::Argument("generations"),
        IgnoreChecksum | UntilStable | UntilSettled | InPlace | Resume | Moves | FirstMove | AllColumns => {
            Spelling::Switch(setting.name())
        }
        SaveAs => Spelling::Words("to=..."),
        ThisCall => Spelling::Words("call"),
        Run => Spelling::Words("gigalife.run"),
        RunInPlace => Spelling::Words("run(..., in_place=True)"),
        RunFrames => Spelling::Words("run(frames=...)"),
        RunStats => Spelling::Words("run(stats=...)"),
        SweepOutput => Spelling::Words("sweep(output=...)"),
        Render => Spelling::Words("Simulation.render"),
        ConvertCrop => Spelling::Words("Simulation.open(path, crop=...)"),
        _ => Spelling::Missing,
    }
}

struct ArgumentWording;

impl Wording for ArgumentWording {
    fn spell(&self, mention: &Mention) -> String {
        if let (Setting::RunInPlace, Some(file)) = (mention.setting, &mention.value) {
            return format!("run({}, in_place=True)", literal(file));
        }
        match (spelling(mention.setting), &mention.value) {
            (Spelling::Argument(name), Some(value)) => format!("{name}={}", literal(value)),
            (Spelling::Argument(name), None) => format!("`{name}`"),
            (Spelling::Switch(name), _) => format!("{name}=True"),
            (Spelling::Words(words), _) => words.into(),
            // Advice never comes here, but the statement of a problem may.
            (Spelling::Missing, _) => mention.setting.name().replace('_', " "),
        }
    }

    fn offers(&self, setting: Setting) -> bool {
        !matches!(spelling(setting), Spelling::Missing)
    }
}

/// The value as Python source.
fn literal(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::Size(width, height) => format!("({width}, {height})"),
        Value::Rect(x, y, width, height) => format!("({x}, {y}, {width}, {height})"),
        Value::Placeholder(_) => "...".into(),
        text => format!("'{}'", text.to_string().replace('\\', r"\\").replace('\'', r"\'")),
    }
}
