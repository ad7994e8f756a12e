//! A layout is chosen from the start of a text. What comes much later is still read right, or refused at its line.

use super::*;

/// So many of the lines here are longer than the sample.
const LINES: usize = 20_000;

#[test]
fn a_late_doubt_is_refused_at_its_line() {
    let folder = tempdir().unwrap();
    for (head, usual, late, cause) in [
        ("", "12,400,7\n", "5,1,000\n", "Solve::thousands"),
        ("", "1.5,400,7\n", "2.5,1,000\n", "Solve::thousands"),
        ("", "12 400 7\n", "1 050 3\n", "Solve::thousands"),
        ("", "12;400;7\n", "1.400;870\n", "Solve::thousands"),
        ("", "12;400;7\n", "1,400;870\n", "Solve::thousands"),
        ("", "12\t400\t7\n", "1.400\t870\n", "Solve::thousands"),
        ("", "12;400;7\n", "1 400\n", "Solve::thousands"),
        ("", "12\t400\t7\n", "1 400\n", "Solve::thousands"),
        ("", "12,400,7\n", ",,\n,,\n", "a row of separators alone"),
        ("", "[12,400,7]\n", "[6,1;2,30]\n", "could be a matrix"),
        ("", "a,\"[12,400]\"\n", "a,\"[12]\",400\n", "is in column 3"),
        ("c0,c1,c2\n", "12,400,7\n", "1,000,7\n", "Solve::thousands"),
        ("c0;c1;c2\n", "12;400;7\n", "1.400;870\n", "Solve::thousands"),
        ("\"V1\",\"V2\"\n", "\"a\",12,400\n", "12,400\n", "may lack its name"),
        ("", "{\"values\":[1,2]}\n", "{\"indices\":[3],\"values\":[1]}\n", "sparse vector"),
        ("", "{\"coins\":[1,2]}\n", "{\"ID\":7,\"coins\":[1]}\n", "`Solve::id` = ID"),
    ] {
        let job = job_on(&folder, "late", format!("{head}{}{late}{usual}", usual.repeat(LINES)));
        let error = run(&job).result.unwrap_err();
        let line = head.lines().count() + LINES + 1;
        assert!(error.contains(&format!("late:{line}: ")) && error.contains(cause), "{late:?}: {error}");
    }
}

#[test]
fn a_late_id_is_kept_if_it_is_named() {
    let folder = tempdir().unwrap();
    let job = job_on(&folder, "late", "{\"coins\":[1,2]}\n".repeat(LINES) + "{\"ID\":7,\"coins\":[1]}");
    let output = run(&Solve { id: Some("ID".into()), ..job }).output.unwrap();
    assert!(output.ends_with(&format!("{LINES},7,first,1,0\n")));
}

#[test]
fn repeated_headers_and_last_empty_rows_are_skipped_wherever_a_text_is_cut() {
    let (folder, games) = (tempdir().unwrap(), vec![vec![12, 400, 7]; LINES]);
    let part = ",0,1,2\n".to_owned() + &text(&games[..100], |index, _| format!("{index},12,400,7\n"));
    for content in [part.repeat(LINES / 100), "12,400,7\n".repeat(LINES) + &",,\n".repeat(LINES)] {
        assert!(run(&job_on(&folder, "text", content)).output == results(&games, None));
    }
}

#[test]
fn the_number_of_a_judges_cases_is_checked_at_the_end() {
    let folder = tempdir().unwrap();
    let with_total =
        |total: usize| run(&job_on(&folder, "judge", format!("{total}\n{}", "2\n7 5\n".repeat(LINES))));
    assert!(with_total(LINES).output == results(&vec![vec![7, 5]; LINES], None));
    for total in [LINES - 1, LINES + 1] {
        assert!(with_total(total).result.unwrap_err().contains(&format!("{total}, but has {LINES}")));
    }
}

#[test]
fn a_long_list_is_never_cut_at_a_mark_of_thousands() {
    let folder = tempdir().unwrap();
    let game: Vec<_> = (0..60_000).map(|place| 1000 + (split_mix(5, place) % 9000) as i64).collect();
    for (thousands, mark, gap) in
        [(Thousands::Comma, ",", ", "), (Thousands::Comma, ",", " "), (Thousands::Space, " ", "\t")]
    {
        let coins = game.iter().map(|coin| format!("{}{mark}{:03}", coin / 1000, coin % 1000));
        let job = job_on(&folder, "long", Vec::from_iter(coins).join(gap));
        let seen = run(&Solve { thousands: Some(thousands), ..job });
        assert!(seen.output == results(std::slice::from_ref(&game), None), "{gap:?}: {:?}", seen.result);
    }
}
