//! Tells a spreadsheet's error value from a comment, since both start with `#`.

/// Whether `text`, from its `#` on, starts with an error such as `#N/A`, `#DIV/0!`, `#NAME?`, `#WERT!` or `###`.
/// An error's name is made of capitals, `/`, `0`, and bytes for which `also_in_name` holds. Its `!` or `?` must be
/// followed by one of the `cell_ends`, or by nothing.
pub(crate) fn starts_with_error(text: &[u8], also_in_name: fn(u8) -> bool, cell_ends: &[u8]) -> bool {
    let in_name = |byte: &&u8| matches!(byte, b'A'..=b'Z' | b'/' | b'0') || also_in_name(**byte);
    let (name, rest) = text.split_at(1 + text[1..].iter().take_while(in_name).count());
    match rest {
        [b'!' | b'?', after @ ..] => {
            name.len() > 3 && after.first().is_none_or(|end| cell_ends.contains(end))
        }
        [b',' | b';' | b'\t', b'0' | b'1', ..] if name.starts_with(b"###") => true,
        _ => name == b"#N/A",
    }
}
