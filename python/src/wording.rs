//! Words the library's errors and warnings with the arguments of this package.

use gigalife::{Mention, Setting, Value, Wording};

/// The part of the package that has been called. Each has its own arguments, and a message advises only those.
#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Run,
    Sweep,
    Search,
    Simulation,
    Step,
    Coins,
}

/// How a Python program gives a setting.
enum Spelling {
    /// A keyword argument with a value.
    Argument(&'static str),
    /// A keyword argument that is `True` or `False`.
    Switch(&'static str),
    /// Words of their own, such as a call.
    Words(&'static str),
}

impl Api {
    /// `None` if this part of the package has no such thing.
    fn spelling(self, setting: Setting) -> Option<Spelling> {
        use Setting as S;
        let argument = Spelling::Argument(setting.name());
        let switch = Spelling::Switch(setting.name());
        Some(match (self, setting) {
            (_, S::Threads | S::Memory | S::Io | S::Kernel | S::Scratch) => argument,
            (_, S::ThisCall) => Spelling::Words("call"),

            (Self::Coins, S::Column | S::Exclude) => argument,
            (Self::Coins, S::Moves | S::FirstMove | S::AllColumns) => switch,
            (Self::Coins, _) => return None,

            (Self::Search, S::Soups | S::First | S::Symmetry | S::Patterns | S::Rule) => argument,
            (Self::Search, S::Output | S::Level | S::CheckpointEvery | S::TimeLimit) => argument,
            (Self::Search, S::Resume) => switch,
            (Self::Search, _) => return None,

            (_, S::Rule | S::Edges | S::UpdateRate | S::Noise | S::NoiseSeed) => argument,
            (Self::Step, _) => return None,

            (_, S::Seed | S::Density | S::Output | S::Level) => argument,
            (_, S::Run) => Spelling::Words("gigalife.run"),
            (_, S::RunInPlace) => Spelling::Words("run(..., in_place=True)"),
            (_, S::RunFrames) => Spelling::Words("run(frames=...)"),
            (_, S::Render) => Spelling::Words("Simulation.render"),
            (_, S::ConvertCrop) => Spelling::Words("Simulation.open(path, crop=...)"),

            (Self::Run | Self::Simulation, S::To | S::Size | S::At | S::Alive | S::Crop | S::MaxSide) => {
                argument
            }
            (Self::Run | Self::Simulation, S::Fps) => argument,
            (Self::Run | Self::Simulation, S::From) => Spelling::Argument("from_"),
            (Self::Run | Self::Simulation, S::IgnoreChecksum) => switch,
            (Self::Simulation, S::UntilSettled) => Spelling::Words("settle()"),
            (Self::Simulation, S::SaveAs) => Spelling::Words("to=..."),

            (Self::Run | Self::Sweep, S::Random | S::Census) => argument,
            (Self::Run | Self::Sweep, S::Generations | S::SweepGenerations) => {
                Spelling::Argument("generations")
            }
            (Self::Run | Self::Sweep, S::UntilSettled | S::Resume) => switch,
            (Self::Run, S::Until | S::MaxPeriod | S::CheckpointEvery | S::TimeLimit) => argument,
            (Self::Run, S::Algorithm | S::Depth | S::Stats | S::Frames) => argument,
            (Self::Run, S::UntilStable | S::InPlace) => switch,
            (Self::Sweep, S::Seeds | S::Stats | S::StatsEvery) => argument,
            (Self::Simulation, S::Block) => argument,
            _ => return None,
        })
    }
}

impl Wording for Api {
    fn spell(&self, mention: &Mention) -> String {
        let Mention { setting, value, .. } = mention;
        if let (Setting::RunInPlace, Some(file)) = (setting, value) {
            return format!("run({}, in_place=True)", literal(*setting, file));
        }
        match (self.spelling(*setting), value) {
            (Some(Spelling::Argument(name)), Some(value)) => format!("{name}={}", literal(*setting, value)),
            (Some(Spelling::Argument(name)), None) => format!("`{name}`"),
            (Some(Spelling::Switch(name)), _) => format!("{name}=True"),
            (Some(Spelling::Words(words)), _) => words.into(),
            // Advice that needs it is left out, but the statement of a problem may still name it.
            (None, _) => setting.name().replace('_', " "),
        }
    }

    fn offers(&self, setting: Setting) -> bool {
        self.spelling(setting).is_some()
    }
}

/// The value of a setting as Python source.
fn literal(setting: Setting, value: &Value) -> String {
    match (setting, value) {
        (_, Value::Number(number)) => number.to_string(),
        (_, Value::Decimal(number)) => number.clone(),
        (_, Value::Size(width, height)) => format!("({width}, {height})"),
        (_, Value::Rect(x, y, width, height)) => format!("({x}, {y}, {width}, {height})"),
        (Setting::Size, Value::Placeholder(_)) => "(W, H)".into(),
        (Setting::At, Value::Placeholder(_)) => "(x, y)".into(),
        (_, Value::Placeholder(_)) => "...".into(),
        (_, text) => format!("'{}'", text.to_string().replace('\\', r"\\").replace('\'', r"\'")),
    }
}
