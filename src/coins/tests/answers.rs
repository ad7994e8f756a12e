//! Counts, checks and first moves of whole jobs, and games in memory.

use std::sync::Mutex;

use super::*;
use crate::simd::Isa;

/// Few values make many ties.
pub(super) fn close_games(long: bool) -> Vec<Vec<i64>> {
    games(long).iter().map(|game| game.iter().map(|coin| coin % 3).collect()).collect()
}

/// The best ends, by playing out what each leaves.
fn best_ends(game: &[i64]) -> &'static str {
    let gain = |coin: i64, rest: &[i64]| i128::from(coin) + play(rest).second_total;
    match gain(game[0], &game[1..]).cmp(&gain(game[game.len() - 1], &game[..game.len() - 1])) {
        std::cmp::Ordering::Greater => "L",
        std::cmp::Ordering::Less => "R",
        std::cmp::Ordering::Equal => "both",
    }
}

pub(super) fn column_of(output: &str, name: &str) -> Vec<String> {
    let mut rows = output.lines().map(|row| row.split(','));
    let index = rows.next().unwrap().position(|own| own == name).unwrap();
    rows.map(|mut cells| cells.nth(index).unwrap().to_owned()).collect()
}

#[test]
fn first_moves_are_the_same_by_every_method_and_in_any_places() {
    let folder = tempdir().unwrap();
    for (method, long, moves) in [
        (Method::Auto, true, false),
        (Method::Linear, true, true),
        (Method::Parity, true, false),
        (Method::Dp, true, false),
        (Method::Table, false, true),
    ] {
        let games = close_games(long);
        // A long game gets its second decimal place late.
        let coin =
            |(place, coin): (usize, &i64)| format!("{coin}{}", if place > 11_000 { ".00e-1" } else { "e-1" });
        let decimals =
            text(&games, |_, game| Vec::from_iter(game.iter().enumerate().map(coin)).join(" ") + "\n");
        for content in [text(&games, |_, game| joined(game, ",") + "\n"), decimals] {
            let job = Solve { method, moves, first_move: true, ..job_on(&folder, "games", content) };
            let found = column_of(&run(&job).output.unwrap(), "first_move");
            assert!(found.iter().eq(games.iter().map(|game| best_ends(game))), "{method}");
        }
    }
}

#[test]
fn labels_are_checked_and_counted_wherever_a_text_is_cut_and_on_ranks() {
    let (folder, games) = (tempdir().unwrap(), close_games(true));
    let wins = |winner| games.iter().filter(|game| play(game).winner == winner).count() as u64;
    let [first, second, draw] = [Winner::First, Winner::Second, Winner::Draw].map(wins);
    for (result, method) in [
        (CheckedResult::Winner, Method::Auto),
        (CheckedResult::FirstTotal, Method::Parity),
        (CheckedResult::SecondTotal, Method::Linear),
        (CheckedResult::FirstMove, Method::Auto),
    ] {
        let labelled = |index: usize, game: &[i64]| {
            let (outcome, off) = (play(game), (index % 3) as i128);
            match (result, index % 3) {
                (CheckedResult::Winner, 0) => ("Draw".into(), outcome.winner == Winner::Draw),
                (CheckedResult::Winner, 1) => ("1".into(), outcome.winner == Winner::First),
                (CheckedResult::Winner, _) => ("FALSE".into(), outcome.winner != Winner::First),
                (CheckedResult::FirstTotal, _) => (format!("{}.0", outcome.first_total + off), off == 0),
                (CheckedResult::SecondTotal, _) => (format!("{}.{off}", outcome.second_total), off == 0),
                (CheckedResult::FirstMove, 0) => ("l".into(), best_ends(game) != "R"),
                (CheckedResult::FirstMove, 1) => ("right".into(), best_ends(game) != "L"),
                (CheckedResult::FirstMove, _) => ("both".into(), best_ends(game) == "both"),
                (CheckedResult::Moves, _) => unreachable!("moves have a test of their own"),
            }
        };
        let (labels, truths): (Vec<String>, Vec<bool>) =
            games.iter().enumerate().map(|(index, game)| labelled(index, game)).unzip();
        let correct = Some(truths.iter().filter(|&&is_right| is_right).count() as u64);
        let expected = Summary { arrays: 2000, invalid: 0, first, second, draw, correct, unreadable: 0 };
        let table = text(&games, |index, game| format!("\"[{}]\",{}\n", joined(game, ","), labels[index]));
        let objects = text(&games, |index, game| format!("{{\"y\":{:?},\"x\":{game:?}}}\n", labels[index]));
        for content in [format!("x,y\n{table}"), objects] {
            let job =
                Solve { method, checks: vec![Check::new(result, "y")], ..job_on(&folder, "games", content) };
            let seen = run(&job);
            assert_eq!(seen.result, Ok(expected), "{result}");
            assert!(
                column_of(seen.output.as_ref().unwrap(), "correct")
                    .into_iter()
                    .eq(truths.iter().map(bool::to_string))
            );
            assert!(run_on_ranks(&job, 3) == seen);
            let counted = run_on_ranks(&Solve { summary_only: true, ..job }, 2);
            assert_eq!((counted.result, counted.output), (Ok(expected), None));
        }
    }
}

#[test]
fn a_long_array_without_a_readable_label_is_solved() {
    let (folder, long) = (tempdir().unwrap(), "1,".repeat(20_000));
    let content = format!("x,y\n[1],first\n\"[{long}1]\",\n\"[{long}1]\",yes\n\"[{long}1]\",first\n[1],no\n");
    let checks = vec![Check::new(CheckedResult::Winner, "y")];
    let job = Solve { checks, ..job_on(&folder, "games", content) };
    let seen = run(&job);
    assert!(run_on_ranks(&job, 3) == seen);
    assert_eq!(column_of(&seen.output.unwrap(), "correct"), ["true", "false", "false", "true", "false"]);
    assert_eq!(seen.result.map(|summary| (summary.first, summary.unreadable)), Ok((5, 3)));
    let [warning] = &seen.reports[..] else { panic!("{:?}", seen.reports) };
    assert!(
        warning.starts_with("3 labels") && warning.ends_with(":3: there is no label in \"y\""),
        "{warning}"
    );
}

#[test]
fn games_in_memory_end_as_they_do_one_by_one() {
    let mut games = games(true);
    games.extend([
        vec![],
        vec![i64::MIN, i64::MAX, i64::MIN],
        (0..40_000).map(|coin| coin % 77).collect(),
        vec![],
    ]);
    games
        .extend(self::games(false).into_iter().map(|game| game.into_iter().map(|coin| coin << 20).collect()));
    let expected: Vec<_> = games.iter().map(|game| Some(play(game))).collect();
    for (isa, threads) in Isa::available().into_iter().zip(1..) {
        let resources = Resources { kernel: crate::Kernel::of(isa), threads, ..Resources::default() };
        let found = Mutex::new(vec![None; games.len()]);
        let take = |first: usize, played: &[Game]| {
            for (outcome, game) in found.lock().unwrap()[first..].iter_mut().zip(played) {
                *outcome = Some(game.outcome);
            }
        };
        let read = |index: usize, row: &mut Row| {
            // A third of the rows come in two parts.
            let (start, rest) =
                games[index].split_at(if index.is_multiple_of(3) { games[index].len() / 2 } else { 0 });
            row.extend_from_slice(start);
            row.extend_from_slice(rest);
        };
        play_each(&Games::new(games.len()), read, take, &resources).unwrap();
        assert!(found.into_inner().unwrap() == expected);
    }
}

#[test]
fn a_row_in_memory_takes_what_a_file_does_and_the_first_bad_one_is_named() {
    let resources = Resources { threads: 3, ..Resources::default() };
    let mixed = |_, row: &mut Row| {
        row.extend_f32([0.1]);
        row.push_decimal(3, -1);
        row.push_text(" 2.25 ");
        row.extend_f64([f64::NAN]);
        row.push_missing();
    };
    let check = |_, games: &[Game]| {
        let Game { outcome, places, first_move, moves, .. } = &games[0];
        assert_eq!((outcome.first_total, outcome.second_total, *places), (235, 3000, 2));
        assert_eq!((*first_move, moves.len()), (Some(FirstMove::Both), 3));
    };
    play_each(&Games { first_move: true, moves: true, ..Games::new(1) }, mixed, check, &resources).unwrap();

    let bad = |index, row: &mut Row| row.extend_f64([if index >= 4321 { f64::INFINITY } else { 1.0 }]);
    let error = play_each(&Games::new(50_000), bad, |_, _| {}, &resources).unwrap_err();
    assert_eq!(error.to_string(), "row 4321 (counted from 0): inf is infinite");
}
