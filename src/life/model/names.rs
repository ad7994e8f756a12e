//! The usual names of objects, as LifeWiki and Catagolue give them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Each apgcode with its name. No name has a comma or a quote, so a CSV takes it as it is.
pub(crate) fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("names.tsv").lines().filter_map(|line| line.split_once('\t'))
}

pub(crate) fn name_of(code: &str) -> Option<&'static str> {
    static BY_CODE: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| all().collect());
    BY_CODE.get(code).copied()
}

/// The code of the object with this name, whatever its case, spaces and hyphens.
pub(crate) fn code_of(name: &str) -> Option<&'static str> {
    all().find(|(_, known)| is_same_name(known, name)).map(|(code, _)| code)
}

pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| !" -_".contains(*letter)).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}
