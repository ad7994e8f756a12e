//! The text of errors and warnings, with the options that it mentions kept as data.
//!
//! The library does not know whether its user types flags, Python or Rust. So a [`Message`] never spells an option: it
//! holds a [`Setting`], and each front end spells that through its own [`Wording`].
//!
//! # Writing a message
//!
//! Text that mentions no option is a plain string. Otherwise use `message!`. Its string literals go through `format!`,
//! and its other pieces are settings, strings or messages:
//!
//! ```text
//! let problem = message!("{name} has no board of its own, so ", Setting::Edges.named(edges), " cannot apply");
//! let error = Error::input(problem).and(message!("give ", Message::any_of([Setting::Size, Setting::Rule])));
//!
//! the command:  a.rle has no board of its own, so --edges torus cannot apply; give --size or --rule
//! Python:       a.rle has no board of its own, so edges='torus' cannot apply; give `size` or `rule`
//! ```
//!
//! | to say | write |
//! |---|---|
//! | `--edges torus`, `--rule B3/S23` | `Setting::Edges.named(edges)`, for a name or other text |
//! | `--size 3x4`, `--until 9`, `--alive '#'` | `Setting::Size.with(size)`, for anything that is a [`Value`](crate::Value) |
//! | `--size WxH`, `-o FILE` | `Setting::Size.placeholder("WxH")` |
//! | `--id, --keep or --exclude` | `Message::any_of([Setting::Id, Setting::Keep, Setting::Exclude])` |
//! | `…; use --to csv` | `.and(message!("use ", Setting::To.named(OutputFormat::Csv)))`, on an error or a message |
//! | `repeat the command`, `` `gigalife render` `` | `message!("repeat the ", Setting::ThisCall)`, `Setting::Render` |
//! | `cannot resume: …` | `message!("cannot resume: ", error)`; `"{error}"` would turn its settings into text |
//! | what a lease is for | `lazy_message!("a row (see ", Setting::MaxSide, ")")`, which is built only if it is refused |
//!
//! Give advice with `and`, and alternatives with `any_of`: a front end leaves out those that its users cannot follow.
//! A test asks `error.message().mentions()`, or looks for the Rust names in `error.to_string()`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Mention, Setting};

/// Joins pieces into a [`Message`]. A string literal goes through `format!`, and any other piece through `From`.
macro_rules! message {
    (@piece $text:literal) => { format!($text) };
    (@piece $piece:expr) => { $piece };
    ($($piece:expr),+ $(,)?) => {
        $crate::Message::default()$(.then($crate::runtime::message::message!(@piece $piece)))+
    };
}
pub(crate) use message;

/// The same as `message!`, but nothing is allocated until it is turned into a [`Message`].
macro_rules! lazy_message {
    ($($piece:expr),+ $(,)?) => { $crate::runtime::message::LazyMessage(|| $crate::runtime::message::message!($($piece),+)) };
}
pub(crate) use lazy_message;

/// What `lazy_message!` makes.
#[derive(Clone, Copy)]
pub(crate) struct LazyMessage<F>(pub F);

/// What an error or a warning says: text, and mentions of settings.
///
/// A program that has its own names for the settings words it with its own [`Wording`]:
///
/// ```
/// use gigalife::{Mention, Resources, Wording, life};
///
/// struct Variables;
/// impl Wording for Variables {
///     fn spell(&self, mention: &Mention) -> String {
///         format!("$LIFE_{}", mention.setting.name().to_uppercase())
///     }
/// }
///
/// let mut resources = Resources::default();
/// resources.threads = 0;
/// let error = life::info(&life::BoardInput::pattern("glider"), &resources).unwrap_err();
/// assert_eq!(error.to_string(), "`Resources::threads` must be at least 1");
/// assert_eq!(error.message().worded(&Variables), "$LIFE_THREADS must be at least 1");
/// ```
// It has no `Display`, so that `format!` cannot turn its settings into text by mistake.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message(Vec<MessagePart>);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum MessagePart {
    Text(String),
    Mention(Mention),
    /// `a, b or c`
    AnyOf(Vec<Message>),
    /// `; do this`
    Advice(Message),
}

/// How a front end names the settings to its users.
pub trait Wording {
    /// A setting, with its value if it has one, as the user would write it.
    fn spell(&self, mention: &Mention) -> String;

    /// Whether the user has this setting. Advice and alternatives that need a missing one are left out.
    fn offers(&self, _setting: Setting) -> bool {
        true
    }
}

/// Names the settings as the fields and functions of this crate. An [`Error`](crate::Error) displays itself this way.
#[derive(Debug, Clone, Copy)]
pub struct RustWording;

impl Wording for RustWording {
    fn spell(&self, mention: &Mention) -> String {
        mention.in_rust()
    }
}

impl Message {
    /// The text, with the settings as `wording` spells them.
    pub fn worded(&self, wording: &dyn Wording) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                MessagePart::Text(words) => text += words,
                MessagePart::Mention(mention) => text += &wording.spell(mention),
                MessagePart::AnyOf(alternatives) => text += &list_alternatives(alternatives, wording),
                MessagePart::Advice(advice) if advice.can_be_followed(wording) => {
                    text += "; ";
                    text += &advice.worded(wording);
                }
                MessagePart::Advice(_) => {}
            }
        }
        text
    }

    /// The settings that it mentions, in order.
    pub fn mentions(&self) -> Vec<&Mention> {
        let parts = self.0.iter().flat_map(|part| match part {
            MessagePart::Text(_) => vec![],
            MessagePart::Mention(mention) => vec![mention],
            MessagePart::AnyOf(alternatives) => alternatives.iter().flat_map(Self::mentions).collect(),
            MessagePart::Advice(advice) => advice.mentions(),
        });
        parts.collect()
    }

    /// About what it has allocated, with the allocator's own bytes.
    pub(crate) fn heap_bytes(&self) -> usize {
        const OVERHEAD_BYTES: usize = 16;
        let parts = self.0.iter().map(|part| match part {
            MessagePart::Text(words) => words.capacity(),
            MessagePart::Mention(_) => OVERHEAD_BYTES,
            MessagePart::AnyOf(alternatives) => alternatives.iter().map(Self::heap_bytes).sum(),
            MessagePart::Advice(advice) => advice.heap_bytes(),
        });
        parts.sum::<usize>()
            + self.0.capacity() * (size_of::<MessagePart>() + OVERHEAD_BYTES)
            + OVERHEAD_BYTES
    }

    /// `a, b or c`, of those that the front end offers.
    pub(crate) fn any_of(alternatives: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self(vec![MessagePart::AnyOf(alternatives.into_iter().map(Into::into).collect())])
    }

    /// The same, with `more` straight after it.
    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        let more = more.into();
        if self.0.is_empty() {
            return more;
        }
        self.0.extend(more.0);
        self
    }

    /// The same, with a semicolon and `advice` after it, if the front end offers what the advice mentions.
    pub(crate) fn and(mut self, advice: impl Into<Self>) -> Self {
        self.0.push(MessagePart::Advice(advice.into()));
        self
    }

    fn can_be_followed(&self, wording: &dyn Wording) -> bool {
        self.0.iter().all(|part| match part {
            MessagePart::Text(_) | MessagePart::Advice(_) => true,
            MessagePart::Mention(mention) => wording.offers(mention.setting),
            MessagePart::AnyOf(alternatives) => alternatives.iter().any(|each| each.can_be_followed(wording)),
        })
    }
}

/// Lists those that can be followed, or all if none can, so that the sentence stays whole.
fn list_alternatives(alternatives: &[Message], wording: &dyn Wording) -> String {
    let is_any_offered = alternatives.iter().any(|each| each.can_be_followed(wording));
    let listed = alternatives.iter().filter(|each| !is_any_offered || each.can_be_followed(wording));
    let mut words: Vec<_> = listed.map(|each| each.worded(wording)).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![MessagePart::Text(text)])
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<fmt::Arguments<'_>> for Message {
    fn from(text: fmt::Arguments<'_>) -> Self {
        text.to_string().into()
    }
}

impl From<std::path::Display<'_>> for Message {
    fn from(path: std::path::Display<'_>) -> Self {
        path.to_string().into()
    }
}

impl From<&Self> for Message {
    fn from(message: &Self) -> Self {
        message.clone()
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        Self(vec![MessagePart::Mention(mention)])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Mention { setting, value: None }.into()
    }
}

impl<F: FnOnce() -> Message> From<LazyMessage<F>> for Message {
    fn from(lazy: LazyMessage<F>) -> Self {
        lazy.0()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, Value};

    /// A front end that has only these settings.
    struct Only(&'static [Setting]);

    impl Wording for Only {
        fn spell(&self, mention: &Mention) -> String {
            let value = mention.value.as_ref().map(|value| format!("={value}"));
            format!("<{}{}>", mention.setting.name(), value.unwrap_or_default())
        }

        fn offers(&self, setting: Setting) -> bool {
            self.0.contains(&setting)
        }
    }

    fn refusal() -> Error {
        let name = "a.csv";
        Error::input(message!("{name} does not fit ", Setting::Size.with(Value::Size(3, 4))))
            .and(message!("pass ", Message::any_of([Setting::Id, Setting::Keep, Setting::Exclude])))
            .and(lazy_message!("or use ", Setting::To.named("csv")))
    }

    #[test]
    fn advice_that_a_front_end_does_not_offer_is_left_out() {
        let worded = |settings| refusal().message().worded(&Only(settings));
        let problem = "a.csv does not fit <size=3x4>";
        assert_eq!(
            worded(Setting::ALL),
            format!("{problem}; pass <id>, <keep> or <exclude>; or use <to=csv>")
        );
        assert_eq!(worded(&[Setting::Id, Setting::Exclude]), format!("{problem}; pass <id> or <exclude>"));
        assert_eq!(worded(&[Setting::Keep]), format!("{problem}; pass <keep>"));
        assert_eq!(worded(&[]), problem);
    }

    #[test]
    fn an_error_keeps_its_settings_in_another_message_and_between_ranks() {
        let sent = serde_json::to_string(&refusal().found_in("b:1").into_sent()).unwrap();
        let message = message!("cannot: ", Error::from_sent(serde_json::from_str(&sent).unwrap()));
        let settings: Vec<_> = message.mentions().iter().map(|mention| mention.setting).collect();
        assert_eq!(settings, [Setting::Size, Setting::Id, Setting::Keep, Setting::Exclude, Setting::To]);
        let text = message.worded(&RustWording);
        assert!(text.starts_with("cannot: b:1: a.csv does not fit `BoardInput::size` = 3x4; pass"), "{text}");
    }
}
