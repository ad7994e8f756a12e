use super::{PatternKind::*, *};
use crate::life::model::{names, size::Size, topology::Edges};

fn identity_of(pattern: &str, change: impl FnOnce(&mut IdentifyJob)) -> Identity {
    let mut job = IdentifyJob::new(BoardInput::pattern(pattern));
    change(&mut job);
    identify(&job, &Resources { threads: 1, ..Resources::default() }).unwrap()
}

#[test]
fn every_name_is_of_a_pattern_with_that_code() {
    for (code, name) in names::all().filter(|(code, _)| code.starts_with('x')) {
        let identity = identity_of(name, |_| {});
        assert_eq!(
            (identity.apgcode.as_deref(), identity.name, identity.from),
            (Some(code), Some(name), Some(0))
        );
        assert!(!name.contains([',', '"']));
    }
}

#[test]
fn an_oscillator_and_a_ship_have_their_known_figures() {
    let pulsar = identity_of("pulsar", |_| {});
    assert_eq!((pulsar.kind, pulsar.period, pulsar.dx, pulsar.speed), (Oscillator, Some(3), Some(0), None));
    assert_eq!((pulsar.min_population, pulsar.max_population), (Some(48), Some(72)));
    assert_eq!((pulsar.heat, pulsar.volatility), (Some(128.0 / 3.0), Some(64.0 / 88.0)));
    let glider = identity_of("bo$2bo$3o!", |_| {});
    assert_eq!((glider.dx, glider.dy, glider.heat, glider.volatility), (Some(1), Some(1), Some(4.0), None));
    assert_eq!(identity_of("weekender", |_| {}).speed.as_deref(), Some("2c/7 orthogonal"));
}

#[test]
fn what_changes_first_is_told_with_the_generation_from_which_it_is_that() {
    for (pattern, kind, from, name) in [
        ("3o$o!", StillLife, 3, Some("beehive")),
        // The population is 6 from the start.
        ("3o$3o!", StillLife, 1, Some("beehive")),
        ("3o$bo!", Settles, 9, None),
        ("r-pentomino", Settles, 1103, None),
        ("rabbits", Settles, 17_331, None),
        ("diehard", Dies, 130, None),
        ("!", Dies, 0, None),
    ] {
        let identity = identity_of(pattern, |_| {});
        assert_eq!((identity.kind, identity.from, identity.name), (kind, Some(from), name), "{pattern}");
    }
}

#[test]
fn what_grows_linearly_has_the_code_of_its_engine() {
    let gun = identity_of("Gosper glider gun", |_| {});
    assert_eq!(
        (gun.kind, gun.from, gun.period, gun.growth, gun.dx),
        (Growing, Some(0), Some(30), Some(5.0), Some(0))
    );
    let engine = identity_of("3obo$o$3b2o$b2obo$obobo!", |_| {});
    assert_eq!(engine.apgcode.as_deref(), Some("yl144_1_16_afb5f3db909e60548f086e22ee3353ac"));
    // Its population has half this period, after which it is its own mirror image.
    assert_eq!((engine.period, engine.dx, engine.growth), (Some(288), Some(-24), Some(32.0)));
    assert_eq!(engine.speed.as_deref(), Some("c/12 diagonal"));
    // Gosper's puffer train: a B-heptomino between two ships.
    let train = identity_of("3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!", |_| {});
    assert_eq!((train.period, train.dx), (Some(140), Some(70)));
}

#[test]
fn what_passes_a_limit_is_unknown() {
    assert_eq!(identity_of("pentadecathlon", |job| job.max_period = 14).kind, Unknown);
    assert_eq!(identity_of("3o$obo!", |job| job.input.rule = Some("B2/S".into())).kind, Unknown);
}

#[test]
fn a_bounded_board_keeps_its_edges() {
    let on = |edges| {
        identity_of("glider", |job| {
            (job.input.size, job.input.edges) = (Some(Size::new(10, 10)), Some(edges))
        })
    };
    assert_eq!(
        (on(Edges::Torus).kind, on(Edges::Torus).period, on(Edges::Torus).name),
        (Oscillator, Some(40), None)
    );
    assert_eq!((on(Edges::Dead).kind, on(Edges::Dead).name), (StillLife, Some("block")));
}
