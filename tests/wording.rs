//! The library spells no flag of the command. Its messages hold a `Setting`, which each front end words.

use std::fs;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The literals in `tokens`, with those of comments and of tests left out.
fn literals(tokens: TokenStream, found: &mut Vec<String>) {
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Literal(literal) => found.push(literal.to_string()),
            TokenTree::Group(group) => match group.to_string().replace(' ', "") {
                attribute if attribute == "[test]" || attribute == "[cfg(test)]" => {
                    _ = tokens.find(ends_item)
                }
                attribute if attribute.starts_with("[doc=") => {}
                _ => literals(group.stream(), found),
            },
            TokenTree::Ident(_) | TokenTree::Punct(_) => {}
        }
    }
}

fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        TokenTree::Punct(mark) => matches!(mark.as_char(), ';' | ','),
        TokenTree::Ident(_) | TokenTree::Literal(_) => false,
    }
}

/// The words such as `--memory`, `--{name}` and `-o` in the strings of `source`.
fn flags_in(source: &str) -> Vec<String> {
    let is_flag = |word: &&str| match word.strip_prefix("--") {
        Some(name) => name.starts_with(|first: char| first.is_ascii_lowercase() || first == '{'),
        None => ["-g", "-o", "-j", "-q"].contains(word),
    };
    let mut found = vec![];
    literals(source.parse().unwrap(), &mut found);
    let is_separator = |symbol: char| !symbol.is_alphanumeric() && !"-{".contains(symbol);
    found.iter().flat_map(|literal| literal.split(is_separator)).filter(is_flag).map(String::from).collect()
}

#[test]
fn no_string_of_the_library_names_a_flag() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let is_library = |entry: &walkdir::DirEntry| {
        !["bin", "tests", "tests.rs"].iter().any(|name| entry.file_name() == *name)
    };
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(is_library);
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let sources: Vec<_> = paths.filter(|path| path.extension().is_some_and(|kind| kind == "rs")).collect();
    assert!(sources.len() > 100);
    let mut named = String::new();
    for path in sources {
        for flag in flags_in(&fs::read_to_string(&path).unwrap()) {
            named += &format!("{}: {flag}\n", path.display());
        }
    }
    assert!(named.is_empty(), "mention these as a Setting; see src/runtime/message.rs:\n{named}");
}

#[test]
fn flags_are_found_in_strings_alone() {
    let source = r#"
        /// Like `--doc`.
        fn advise() { format!("raise --memory, or use (-o) \
            or --{name}; not a-g, -1 or ---"); } // --comment
        #[cfg(test)]
        mod tests { const A: &str = "--tested"; }
        const LAST: &str = "-g";
    "#;
    assert_eq!(flags_in(source), ["--memory", "-o", "--{name", "-g"]);
}
