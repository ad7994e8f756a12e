//! `gigalife view`: a page in the browser that shows a board like a map.
//!
//! | file | job |
//! |---|---|
//! | `server` | listens, refuses what is not the page's own request, and serves the page's files |
//! | `api` | what the page asks about the board |
//! | `session` | the board on show, and the file that it follows |
//! | `census` | a census that runs while the page goes on |
//! | `page/` | the page: HTML, CSS and JavaScript modules, which go into the program as they are |

mod api;
mod census;
mod server;
mod session;

use std::{
    env,
    path::PathBuf,
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use gigalife::life::Size;

use self::session::Session;
use crate::{
    board::{self, ChanceFlags, CommonFlags, PatternFlag, SoupFlags},
    console::Console,
    help::hide_flags,
    platform, signals,
    summary::StandardStream,
    values::number,
};

const EXAMPLES: &str = "Examples:
  gigalife view board.pbm
  gigalife view --random 2000x1200
  gigalife view --pattern acorn
  gigalife view end.pbm.checkpoint --port 8017 --no-open

On another machine, reach the printed address through `ssh -L 8017:127.0.0.1:8017 HOST`.";

/// A board that fails to open within this time gets no page at all.
const OPENING_TIME: Duration = Duration::from_millis(200);
/// One that fails later leaves the page so long to fetch the reason.
const LAST_WORDS_TIME: Duration = Duration::from_secs(2);
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hide_flags(&["kernel", "level"]))]
pub struct ViewFlags {
    /// The board, or - for stdin. A file that is replaced, as a checkpoint is, is shown anew
    #[arg(required_unless_present_any = ["soup", "typed"], conflicts_with_all = ["soup", "seed", "density"])]
    input: Option<PathBuf>,

    #[command(flatten)]
    pattern_flag: PatternFlag,

    /// Show a soup of this size instead; one number is a square
    #[arg(id = "soup", long = "random", value_name = "WxH", value_parser = board::size, conflicts_with = "typed")]
    random: Option<Size>,

    #[command(flatten)]
    soup_flags: SoupFlags,

    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N", value_parser = number::<u16>)]
    port: Option<u16>,

    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,

    #[command(flatten)]
    chance: ChanceFlags,

    #[command(flatten)]
    common: CommonFlags,
}

/// A signal is the usual way to end the viewer, so it is no error, though the exit status tells of it.
#[derive(Debug, thiserror::Error)]
#[error("the viewer was stopped")]
pub struct Stopped;

impl ViewFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let resources = self.common.machine.resources(console);
        let (mut input, unnamed) = match self.random {
            Some(size) => (self.soup_flags.soup(size), "Random soup"),
            None => (self.pattern_flag.or_file(self.input.clone()), "Pattern"),
        };
        self.chance.apply(&mut input);
        let session =
            Arc::new(Session::new(self.common.board.apply(input), self.input, unnamed, resources, console)?);

        let (sender, first_load) = mpsc::channel();
        let loader = session.clone();
        thread::Builder::new().spawn(move || {
            let loaded = loader.load_first();
            let can_follow = loaded.is_ok();
            if sender.send(loaded).is_ok() && can_follow {
                loader.follow();
            }
        })?;
        if let Ok(Err(error)) = first_load.recv_timeout(OPENING_TIME) {
            return Err(error.into());
        }
        let addresses = server::start(self.port.unwrap_or(0), session)?;
        console.clear();
        StandardStream::Stdout.print(&format!("{}\n", addresses.page))?;
        if console.shows_bar() {
            console.say("Press Ctrl-C to stop the viewer.");
        }
        if !self.no_open {
            open_browser(&addresses.invitation);
        }
        while signals::received().is_none() {
            thread::sleep(SIGNAL_INTERVAL);
            if let (Ok(Err(error)), None) = (first_load.try_recv(), signals::received()) {
                thread::sleep(LAST_WORDS_TIME);
                return Err(error.into());
            }
        }
        Err(Stopped.into())
    }
}

/// Opens `$BROWSER`, or else the desktop's if there is one.
fn open_browser(address: &str) {
    let chosen = env::var_os("BROWSER").filter(|name| !name.is_empty());
    let Some(program) = chosen.or_else(|| platform::desktop_opener().map(Into::into)) else { return };
    let mut command = Command::new(program);
    command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    platform::detach(&mut command);
    // If it cannot be started, the user has the printed address.
    _ = thread::Builder::new().spawn(move || command.status());
}
