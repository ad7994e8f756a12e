//! Every method, on every instruction set, against the table.

use std::sync::Mutex;

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::{coins::number::Decimal, runtime::splitmix::split_mix, simd::Isa};

fn solve(aim: Aim, games: &[Vec<i128>], sequences: &mut MoveSequences, cx: &Context) -> Vec<Score> {
    let (mut coin_buffer, mut scores) = (CoinBuffer::default(), vec![]);
    let mut put = |game: &Vec<i128>| {
        game.iter().for_each(|&coin| coin_buffer.push(Decimal::whole(coin)).unwrap());
        coin_buffer.close().unwrap()
    };
    let arrays: Vec<_> = games.iter().map(&mut put).collect();
    Solver::new(aim, &Mutex::new(()), cx).solve(&coin_buffer, &arrays, sequences, &mut scores).unwrap();
    scores
}

fn scores(aim: Aim, games: &[Vec<i128>], cx: &Context) -> Vec<Score> {
    solve(aim, games, &mut MoveSequences::default(), cx)
}

/// Checks that every method judges each game's `sequences` as the table does, and returns the verdicts.
fn assert_all_judge_alike(games: &[Vec<i128>], sequences: &[Vec<Vec<u8>>]) -> Vec<bool> {
    let mut cx = Context::for_test(1, 64 << 20);
    let all =
        || games.iter().zip(sequences).flat_map(|(game, own)| own.iter().map(move |moves| (game, moves)));
    let expected: Vec<_> = all().map(|(game, moves)| table::is_best(game, moves, &cx).unwrap()).collect();
    let in_lanes = Isa::available().into_iter().flat_map(|isa| [(Method::Auto, isa), (Method::Dp, isa)]);
    for (method, isa) in in_lanes.chain([(Method::Linear, cx.isa), (Method::Table, cx.isa)]) {
        cx.isa = isa;
        let mut batch = MoveSequences::new(sequences[0].len());
        let indexes: Vec<_> = all().map(|(game, moves)| batch.add(moves, game.len() as u64)).collect();
        solve(Aim { method, finds_first_move: false }, games, &mut batch, &cx);
        for (((game, moves), index), &expected) in all().zip(indexes).zip(&expected) {
            let found = index.map_or(game.is_empty(), |index| batch.is_best(index));
            assert_eq!(found, expected, "{method} with {isa:?} on {game:?}, {}", moves.escape_ascii());
        }
    }
    expected
}

/// Best moves that break ties by `seed`, but for the worse end wherever `errs_at` the number of coins left.
fn moves_of(mut coins: &[i128], seed: u64, errs_at: impl Fn(usize) -> bool) -> Vec<u8> {
    let mut fusion = Fusion::<i128>::default();
    let next = || {
        let is_left = match fusion.score(coins, Aim { finds_first_move: true, ..Aim::default() }).first_move?
        {
            FirstMove::Both => split_mix(seed, coins.len() as u64).is_multiple_of(2),
            best => (best == FirstMove::Left) != errs_at(coins.len()),
        };
        _ = if is_left { coins.split_off_first() } else { coins.split_off_last() };
        Some(if is_left { b'L' } else { b'R' })
    };
    std::iter::from_fn(next).collect()
}

/// Best moves, those with one chance to err, and those where the other player may err in reply.
fn nearly_best_moves(game: &[i128], seed: u64) -> Vec<Vec<u8>> {
    let at = (split_mix(seed, 0) % (game.len() as u64 + 1)) as usize;
    [0..0, at..at + 1, at..at + 2].map(|errors| moves_of(game, seed, |len| errors.contains(&len))).into()
}

fn assert_all_agree(games: &[Vec<i128>]) {
    let mut cx = Context::for_test(1, 64 << 20);
    let expected = scores(Aim { method: Method::Table, finds_first_move: true }, games, &cx);
    for isa in Isa::available() {
        cx.isa = isa;
        for method in [Method::Auto, Method::Dp, Method::Linear] {
            for finds_first_move in [false, true] {
                let found = scores(Aim { method, finds_first_move }, games, &cx);
                for ((game, expected), found) in games.iter().zip(&expected).zip(found) {
                    let first_move = expected.first_move.filter(|_| finds_first_move);
                    assert_eq!(found, Score { first_move, ..*expected }, "{method} with {isa:?} on {game:?}");
                }
            }
        }
        let found = scores(Aim { method: Method::Parity, finds_first_move: false }, games, &cx);
        for ((game, expected), found) in games.iter().zip(&expected).zip(found) {
            assert_eq!(found.margin.signum(), expected.margin.signum(), "{game:?}");
        }
    }
}

/// Plays `moves`, and checks that each one keeps the best margin within reach.
fn assert_best_line(mut coins: &[i128], moves: &[u8], cx: &Context) {
    assert_eq!(moves.len(), coins.len());
    for end in moves {
        let best = table::score(coins, cx).unwrap().margin;
        let taken = if *end == b'L' { coins.split_off_first() } else { coins.split_off_last() };
        assert_eq!(taken.unwrap() - table::score(coins, cx).unwrap().margin, best);
    }
}

/// Games of like length, so that they fill lanes, with ties, zeros and negatives at some scale.
fn games() -> impl Strategy<Value = Vec<Vec<i128>>> {
    let scales =
        prop::sample::select(vec![1i128, 300, 1 << 13, 1 << 26, 1 << 30, 1 << 57, 1 << 62, 1 << 116]);
    (scales, 0..40usize, 1..12usize, -3..2i128).prop_flat_map(|(scale, len, spread, least)| {
        let coin =
            prop_oneof![3 => (least..4).prop_map(move |coin| coin * scale), 1 => least * scale..3 * scale];
        vec(vec(coin, len..len + spread), 1..80)
    })
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn all_methods_agree(games in games()) {
        assert_all_agree(&games);
    }

    #[test]
    fn all_methods_judge_moves_as_the_table_does(games in games(), seed: u64) {
        let games = &games[..games.len().min(40)];
        let sequences: Vec<_> = (0..).zip(games).map(|(index, game)| nearly_best_moves(game, seed ^ index)).collect();
        let verdicts = assert_all_judge_alike(games, &sequences);
        prop_assert!(verdicts.iter().step_by(3).all(|&is_best| is_best));
    }

    #[test]
    fn every_move_is_a_best_one(games in vec(vec(-3..4i128, 0..24), 8)) {
        let (cx, mut fusion) = (Context::for_test(1, 1 << 20), Fusion::with_moves());
        for game in games {
            let mut moves = vec![];
            fusion.of(game.iter().copied()).moves(&mut moves);
            assert_best_line(&game, &moves, &cx);
        }
    }

    #[test]
    fn residues_fuse_to_the_same_margin(parts in vec(vec(-4..5i128, 0..12), 0..6)) {
        let mut whole = Fusion::default();
        for part in &parts {
            whole.extend(Fusion::default().of(part.iter().copied()).residue.iter().copied());
        }
        prop_assert_eq!(whole.margin(), table::score(&parts.concat(), &Context::for_test(1, 1 << 20)).unwrap().margin);
    }

    #[test]
    fn the_first_move_is_every_end_that_loses_nothing(parts in vec(vec(-2..3i128, 0..9), 1..5)) {
        let (cx, coins) = (Context::for_test(1, 1 << 20), parts.concat());
        let margin = |coins: &[i128]| table::score(coins, &cx).unwrap().margin;
        let is_best = |taken: Option<(&i128, &[i128])>| taken.map(|(coin, rest)| coin - margin(rest) == margin(&coins));
        let expected = match (is_best(coins.split_first()), is_best(coins.split_last())) {
            (Some(true), Some(true)) => Some(FirstMove::Both),
            (Some(true), _) => Some(FirstMove::Left),
            (_, right) => right.map(|_| FirstMove::Right),
        };
        let by_table = table::score(&coins, &cx).unwrap();
        prop_assert_eq!(by_table.first_move, expected);
        let mut whole = Fusion::default();
        for part in &parts {
            let mut own = Fusion::default();
            own.extend_inside(part.iter().copied());
            whole.extend_inside(own.residue.into_iter());
        }
        prop_assert_eq!(whole.score_by_ends(by_table.sum), by_table);
    }

    /// Equal sums at odd and even places are where the parity method has to look closer.
    #[test]
    fn balanced_games_agree(games in vec((1..12usize).prop_flat_map(|half| vec(-2..4i128, 2 * half - 1)), 200)) {
        let balanced = |mut game: Vec<i128>| {
            game.push(game.iter().fold(0, |sum, coin| coin - sum));
            game
        };
        assert_all_agree(&games.into_iter().map(balanced).collect::<Vec<_>>());
    }
}

#[test]
fn every_short_game_agrees() {
    let game = |len: u32, code: i128| (0..len).map(|place| code / 4i128.pow(place) % 4 - 1).collect();
    let games: Vec<_> =
        (0..=8).flat_map(|len| (0..4i128.pow(len)).map(move |code| game(len, code))).collect();
    assert_all_agree(&games);
}

#[test]
fn every_sequence_of_every_short_game_is_judged_alike() {
    for len in 1..=5u32 {
        let game = |code: i128| (0..len).map(|place| code / 3i128.pow(place) % 3 - 1).collect();
        let moves = |code: usize| (0..len).map(|place| b"LR"[code >> place & 1]).collect();
        let games: Vec<_> = (0..3i128.pow(len)).map(game).collect();
        assert_all_judge_alike(&games, &vec![(0..1 << len).map(moves).collect(); games.len()]);
    }
}

#[test]
fn two_mistakes_that_cancel_out_are_no_best_moves() {
    // The first player leaves the 1, and the second does so too. The totals are those of best play.
    assert_eq!(
        assert_all_judge_alike(&[vec![0, 0, 1]], &[vec![b"LLL".to_vec(), b"RLL".to_vec()]]),
        [false, true]
    );
}

#[test]
fn moves_on_long_residues_are_judged_alike() {
    let noise = |seed, place: i128| i128::from(split_mix(seed, place as u64) % 7);
    for seed in 0..4 {
        let valley: Vec<_> =
            (0..260).map(|place: i128| 3 * (place - 100).abs() + noise(seed, place)).collect();
        let games = [(0..257).collect(), valley.iter().map(|coin| coin << 108).collect(), valley];
        let verdicts =
            assert_all_judge_alike(&games, &games.each_ref().map(|game| nearly_best_moves(game, seed)));
        assert!(verdicts.contains(&true) && verdicts.contains(&false));
    }
}

#[test]
fn totals_at_the_edge_of_each_width_agree() {
    let mut games = vec![];
    for edge in [i16::MAX.into(), i32::MAX.into(), i128::from(i64::MAX)] {
        for (len, step) in (1..=9).flat_map(|len| (-2..=2).map(move |step| (len, step))) {
            for (high, low) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, -1), (-1, 1), (1, 1), (-1, -1)] {
                for share in [1, len / 2, len / 2 + 1, len].map(|parts| edge / parts.max(1) + step) {
                    games.push(
                        (0..len).map(|place| share * if place % 2 == 0 { high } else { low }).collect(),
                    );
                }
            }
        }
    }
    assert_all_agree(&games);
}

#[test]
fn long_games_agree() {
    let game = |len: u64| (0..len).map(|place| i128::from(split_mix(len, place) % 50)).collect();
    assert_all_agree(&[255, 256, 257, 700, 701].map(game));
}

#[test]
fn quadratic_methods_refuse_what_is_too_long() {
    let cx = Context::for_test(1, 1 << 20);
    assert!(admit(Method::Dp, MOST_QUADRATIC_COINS, 0, &cx).is_ok());
    assert!(admit(Method::Linear, usize::MAX, 0, &cx).is_ok());
    for (method, len) in [(Method::Dp, MOST_QUADRATIC_COINS + 1), (Method::Table, 1000)] {
        assert!(
            admit(method, len, 1 << 20, &cx).unwrap_err().to_string().contains("`Solve::method` = linear")
        );
    }
}
