//! Rows of text, as CSV or lined up for a terminal.

pub fn csv(rows: &[Vec<String>]) -> String {
    rows.iter().map(|row| row.join(",") + "\n").collect()
}

/// The `text_columns` are set to the left, and the others to the right. A very long cell only moves its own row.
pub fn aligned(rows: &[Vec<String>], text_columns: &[usize]) -> String {
    const MOST_WIDTH: usize = 32;
    let width = |column: usize| {
        rows.iter().map(|row| row[column].len()).filter(|&len| len <= MOST_WIDTH).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate();
        let pad = |(column, (cell, &width)): (usize, (&String, &usize))| match text_columns.contains(&column)
        {
            true => format!("{cell:<width$}"),
            false => format!("{cell:>width$}"),
        };
        cells.map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
