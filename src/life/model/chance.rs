//! Life with chance: cells that do not always follow the rule, and cells that flip at random.

use super::topology::Edges;
use crate::{
    Error, Message, Result, Setting,
    runtime::{message::message, splitmix::split_mix},
};

/// The chance in each generation of a bounded board. The same values give the same boards in every release.
///
/// ```
/// use gigalife::life::{BoardInput, Simulation, Size, Soup};
///
/// let mut input = BoardInput::soup(Soup::new(Size::new(200, 200)));
/// input.update_rate = Some(0.5);
/// let mut simulation = Simulation::open(&input, &gigalife::Resources::default())?;
/// simulation.advance(500)?;
/// assert!(simulation.population()? > 200 * 200 / 3);
/// assert_eq!(simulation.chance().map(|chance| chance.noise), Some(0.0));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Chance {
    /// The probability that a cell follows the rule. Otherwise it stays as it is.
    pub update_rate: f64,
    /// The probability that a cell is flipped after that.
    pub noise: f64,
    /// Picks the random bits.
    pub noise_seed: u64,
}

impl Default for Chance {
    /// Every cell follows the rule, and none is flipped.
    fn default() -> Self {
        Self { update_rate: 1.0, noise: 0.0, noise_seed: 0 }
    }
}

impl Chance {
    /// `None` if it leaves nothing to chance. A probability outside 0 to 1 is refused.
    pub(crate) fn checked(self) -> Result<Option<Self>> {
        let update_rate = probability(Setting::UpdateRate, self.update_rate)?;
        let noise = probability(Setting::Noise, self.noise)?;
        Ok((update_rate < 1.0 || noise > 0.0).then_some(Self { update_rate, noise, ..self }))
    }

    /// The seed of the bits that decide which cells follow the rule. A soup's bits come from output 0 of its seed.
    pub(crate) fn update_key(self) -> u64 {
        split_mix(self.noise_seed, 1)
    }

    pub(crate) fn noise_key(self) -> u64 {
        split_mix(self.noise_seed, 2)
    }

    /// The probabilities that are not the defaults, as options.
    pub(crate) fn mentioned(self) -> Message {
        let update_rate = Setting::UpdateRate.with(self.update_rate);
        let noise = Setting::Noise.with(self.noise);
        match (self.update_rate < 1.0, self.noise > 0.0) {
            (true, true) => message!(update_rate, " with ", noise),
            (true, false) => update_rate.into(),
            (false, _) => noise.into(),
        }
    }

    /// The error for `what`, which cannot have chance for this `reason`.
    pub(crate) fn refusal(self, what: impl Into<Message>, reason: &str) -> Error {
        Error::options(message!(what.into(), " does not go with ", self.mentioned(), ": {reason}"))
    }

    /// The error for a search for a repeat.
    pub(crate) fn never_settles(self, search: Setting) -> Error {
        self.refusal(search, "a board with chance never repeats for certain")
    }

    /// The error for a board without an end, which messages call `name`.
    pub(crate) fn needs_bounds(self, name: &str) -> Error {
        self.refusal(name.to_owned(), "chance needs a bounded board").and(message!(
            "give it ",
            Setting::Edges.named(Edges::Torus),
            " or ",
            Setting::Edges.named(Edges::Dead),
            ", and a size if it has none"
        ))
    }
}

/// The same `value`, but never −0, which would be written with its sign.
pub(crate) fn probability(setting: Setting, value: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&value) {
        return Ok(value.abs());
    }
    Err(Error::options(message!(setting, " must lie between 0 and 1, not {value}")))
}
