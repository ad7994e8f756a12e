//! Names of columns that form a series, such as `c0,c1,c2` or `A,B,C`.

/// The place of a column's name in a series such as `c0,c1,c2`, and the text around that place, which all names of
/// the series share.
#[derive(Clone, Copy)]
pub(crate) struct SeriesMember<'a> {
    before: &'a str,
    pub place: u64,
    after: &'a str,
}

impl<'a> SeriesMember<'a> {
    /// By its last number: `c12`, `coin[12]` or `12`.
    pub fn by_number(name: &'a str) -> Option<Self> {
        let up_to_number = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let before = up_to_number.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let place = up_to_number[before.len()..].parse().ok()?;
        Some(Self { before, place, after: &name[up_to_number.len()..] })
    }

    /// By the letters at its end, which count as a spreadsheet's do: `b`, `coin_b`, `coinB` or `AB`.
    pub fn by_letters(name: &'a str) -> Option<Self> {
        const MOST_LETTERS: usize = 3;
        let is_upper = name.ends_with(|last: char| last.is_ascii_uppercase());
        let before = name.trim_end_matches(|letter: char| {
            letter.is_ascii_alphabetic() && letter.is_uppercase() == is_upper
        });
        let letters = &name[before.len()..];
        let add = |place, letter: u8| place * 26 + u64::from(letter.to_ascii_lowercase() - b'a' + 1);
        let is_short = (1..=MOST_LETTERS).contains(&letters.len());
        is_short.then(|| Self { before, place: letters.bytes().fold(0, add), after: "" })
    }

    pub fn pattern(self) -> (&'a str, &'a str) {
        (self.before, self.after)
    }

    /// How far the name `second` lies after `first`, if they are of one series.
    pub fn step(first: &'a str, second: &'a str) -> Option<i128> {
        [Self::by_number, Self::by_letters].into_iter().find_map(|member_of| {
            let (first, second) = (member_of(first)?, member_of(second)?);
            (first.pattern() == second.pattern()).then(|| i128::from(second.place) - i128::from(first.place))
        })
    }
}
