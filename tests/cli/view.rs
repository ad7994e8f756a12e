//! `gigalife view`, as a client on the same machine meets it. `tests/browser/` works its page.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use crate::shell::{Folder, PROJECT, Running, Signal};

struct Viewer {
    running: Running,
    /// Such as `127.0.0.1:8017`.
    host: String,
    token: String,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

fn line_of(folder: &Folder, name: &str) -> String {
    folder.wait_until(|folder| folder.has(name) && folder.text(name).ends_with('\n'));
    folder.text(name).trim_end().to_owned()
}

fn host_and_token(address: &str) -> (String, String) {
    let (host, token) =
        address.strip_prefix("http://").unwrap().strip_suffix('/').unwrap().split_once('/').unwrap();
    (host.to_owned(), token.to_owned())
}

impl Viewer {
    /// Starts a `command`, and waits until its board has been read.
    fn start(folder: &Folder, command: &str) -> Self {
        let apart = Folder::new();
        let running = folder.start(&format!("{command} > '{}'", apart.path("address").display()));
        let (host, token) = host_and_token(&line_of(&apart, "address"));
        let viewer = Self { running, host, token };
        folder.wait_until(|_| viewer.json("status")["isLoading"] == false);
        viewer
    }

    fn send(&self, request: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{request}\r\nConnection: close\r\n\r\n").as_bytes()).unwrap();
        let mut bytes = vec![];
        // A request that is refused unread ends in a reset, after the reply.
        _ = stream.read_to_end(&mut bytes);
        let body = bytes.split_off(memchr::memmem::find(&bytes, b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    fn get_path(&self, path: &str) -> Reply {
        self.send(&format!("GET {path} HTTP/1.1\r\nHost: {}", self.host))
    }

    fn get(&self, name: &str) -> Reply {
        self.get_path(&format!("/{}/{name}", self.token))
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.get(name).body).unwrap()
    }
}

fn on_a_soup(folder: &Folder) -> Viewer {
    folder.gigalife("random 100x80 -o soup.pbm");
    Viewer::start(folder, "gigalife view soup.pbm --no-open")
}

#[test]
fn it_serves_every_file_of_its_page_on_the_loopback_address_and_ends_quietly() {
    let folder = Folder::new();
    let viewer = on_a_soup(&folder);
    let before = folder.read("soup.pbm");
    assert!(viewer.host.starts_with("127.0.0.1:") && viewer.token.len() == 32);
    for file in fs::read_dir(format!("{PROJECT}/src/bin/gigalife/view/page")).unwrap().map(Result::unwrap) {
        let reply = viewer.get(&file.file_name().to_str().unwrap().replace("index.html", ""));
        assert!(reply.status == 200 && reply.body == fs::read(file.path()).unwrap(), "{file:?}");
        assert!(reply.head.contains("content-security-policy: default-src 'self'"));
    }
    assert_eq!(viewer.get("picture?version=1&generation=3&rect=0,0,100x80&level=0").status, 200);
    let other = Viewer::start(&folder, "gigalife view --soup gigalife:7 --no-open");
    assert_ne!(other.token, viewer.token);
    let port = viewer.host.split_once(':').unwrap().1;
    folder.refuses(&format!("view soup.pbm --no-open --port {port}"), 1, "--port");

    let ended = viewer.running.stop(Signal::TERM);
    assert_eq!((ended.status, &*ended.stderr), (Some(143), ""));
    assert!(folder.read("soup.pbm") == before && folder.names() == "soup.pbm");
}

#[test]
fn a_wrong_token_is_refused() {
    let folder = Folder::new();
    let viewer = on_a_soup(&folder);
    let token = &viewer.token;
    for path in [
        "/",
        "/status",
        "//status",
        &format!("/{}/", "0".repeat(32)),
        &format!("/{}/status", &token[..31]),
        &format!("/{token}0/"),
    ] {
        let reply = viewer.get_path(path);
        assert!(reply.status == 403 && !reply.head.contains(token), "{path}");
    }
    assert!(viewer.get_path(&format!("/{token}")).head.contains(&format!("location: /{token}/\r\n")));
}

#[test]
fn a_foreign_host_is_refused_and_a_tunnel_is_not() {
    let folder = Folder::new();
    let viewer = on_a_soup(&folder);
    let status_for =
        |host: &str| viewer.send(&format!("GET /{}/status HTTP/1.1\r\nHost: {host}", viewer.token)).status;
    for host in
        ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", "localhost:1@example.com"]
    {
        assert_eq!(status_for(host), 403, "{host}");
    }
    assert_eq!(viewer.send(&format!("GET /{}/status HTTP/1.0", viewer.token)).status, 400);
    assert_eq!(["localhost:9000", "127.0.0.1:9000", "LocalHost"].map(status_for), [200; 3]);
}

#[test]
fn no_path_leads_to_a_file() {
    let folder = Folder::new();
    let viewer = on_a_soup(&folder);
    let whole_path = folder.path("soup.pbm").display().to_string();
    for name in ["soup.pbm", "../soup.pbm", "..%2fsoup.pbm", "%2e%2e/soup.pbm", "x/../main.js", &whole_path] {
        assert_eq!(viewer.get(name).status, 404, "{name}");
    }
    assert_eq!(viewer.get_path(&format!("/../{}/main.js", viewer.token)).status, 403);
}

#[test]
fn absurd_requests_are_refused_in_words() {
    let folder = Folder::new();
    let viewer = on_a_soup(&folder);
    for (request, words) in [
        ("picture?rect=0,0,1e9x1e9&level=0", "too large"),
        ("picture?rect=0,0,1e30x5&level=0", "out of range"),
        ("picture?rect=9223372036854775807,0,9x9&level=0", "end of the plane"),
        ("picture?rect=0,0,-5x5&level=0", "bad rect"),
        ("picture?rect=0,0,5x5&level=99", "2^60"),
        ("picture?level=0", "missing"),
        ("rle?rect=0,0,0x0", "bad rect"),
        ("object?at=0,0&reach=1e9", "at most 32"),
    ] {
        let reply = viewer.get(&format!("{request}&version=1&generation=0"));
        assert!(reply.status == 400 && String::from_utf8(reply.body).unwrap().contains(words), "{request}");
    }
    assert_eq!(viewer.get(&format!("status?{}", "x".repeat(9000))).status, 400);
    let status = format!("/{}/status HTTP/1.1\r\nHost: localhost", viewer.token);
    assert_eq!(viewer.send(&format!("POST {status}")).status, 405);
    assert_eq!(viewer.send(&format!("GET {status}\r\nContent-Length: 1000000000000")).status, 405);
    assert_eq!(viewer.json("status")["board"]["extent"], serde_json::json!(["0", "0", "100", "80"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a shell script as the browser")]
fn the_browser_gets_an_address_that_works_once() {
    let folder = Folder::new();
    folder.write("browser", "#!/bin/sh\necho \"$1\" > opened\n");
    folder.run("chmod +x browser");
    drop(Viewer::start(&folder, "env BROWSER=./browser gigalife view --pattern acorn --no-open"));
    assert!(!folder.has("opened"));
    let viewer = Viewer::start(&folder, "env BROWSER=./browser gigalife view --pattern acorn");
    let (_, invitation) = host_and_token(&line_of(&folder, "opened"));
    assert!(
        viewer.get_path(&format!("/{invitation}/")).head.contains(&format!("location: /{}/", viewer.token))
    );
    assert_eq!(viewer.get_path(&format!("/{invitation}/")).status, 403);
}

#[test]
fn a_board_that_cannot_be_read_ends_the_command() {
    let folder = Folder::new();
    folder.gigalife("random 100x100 -o board.pbm");
    let mut bytes = folder.read("board.pbm");
    bytes[5000] ^= 0x80;
    folder.write("board.pbm", bytes);
    folder.fails(1, "checksum", "gigalife view board.pbm --no-open > /dev/null");
    folder.fails(1, "missing.pbm", "gigalife view missing.pbm --no-open > /dev/null");
    folder.refuses("view board.pbm --random 9", 2, "--random");
}

#[test]
fn a_file_that_is_written_to_is_no_longer_shown_from() {
    let folder = Folder::new();
    let viewer = on_a_soup(&folder);
    let rle = |version| viewer.get(&format!("rle?version={version}&generation=0&rect=0,0,100x80"));
    assert_eq!(rle(1).status, 200);
    folder.write("soup.pbm", "x = 3, y = 1\n3");
    assert_eq!(rle(1).status, 409);
    folder.wait_until(|_| viewer.json("status")["error"].is_string());
    assert!(viewer.json("status")["board"].is_null());
    folder.write("next", "x = 3, y = 1\n3o!\n");
    folder.run("mv next soup.pbm");
    folder.wait_until(|_| viewer.json("status")["board"]["isBounded"] == false);
    assert!(rle(viewer.json("status")["board"]["version"].as_u64().unwrap()).body.ends_with(b"\n3o!\n"));
}

#[test]
fn it_follows_the_checkpoints_of_a_running_job() {
    let folder = Folder::new();
    let job = folder.start(
        "gigalife run --random 900x900 -g 1e15 --algorithm dense -o end.pbm --checkpoint-every 50ms -q",
    );
    folder.wait_until(|folder| folder.has("end.pbm.checkpoint"));
    let viewer = Viewer::start(&folder, "gigalife view end.pbm.checkpoint --no-open");
    folder.wait_until(|_| viewer.json("status")["board"]["version"].as_u64() > Some(2));
    job.stop(Signal::TERM);
    let saved = folder.summary("gigalife info end.pbm.checkpoint")["generation"].to_string();
    folder.wait_until(|_| viewer.json("status")["board"]["generation"] == saved.as_str());
    assert!(viewer.json("status")["error"].is_null());
}
