//! Listens on 127.0.0.1, and answers only under a path that holds a random token.
//!
//! The token keeps out the machine's other users and the browser's other pages. The check of `Host` keeps out a page whose
//! own name has been made to lead here. No path of a request ever reaches the file system.

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::Context;
use oxhttp::{
    Server,
    model::{Body, HeaderValue, Method, Request, Response, StatusCode, header},
};

use super::{api, session::Session};

/// Each has a thread, and one request at a time, whose headers are at most 8 KiB. Further ones wait. A browser opens six.
const MOST_CONNECTIONS: usize = 24;
const IDLE_TIME: Duration = Duration::from_secs(30);
/// The page may load its own files, and nothing else.
const CONTENT_POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub const TEXT: &str = "text/plain; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
/// The name, the type and the text of each file of the page.
const PAGE_FILES: [(&str, &str, &str); 14] = [
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("address.js", SCRIPT, include_str!("page/address.js")),
    ("api.js", SCRIPT, include_str!("page/api.js")),
    ("camera.js", SCRIPT, include_str!("page/camera.js")),
    ("census.js", SCRIPT, include_str!("page/census.js")),
    ("gestures.js", SCRIPT, include_str!("page/gestures.js")),
    ("inspector.js", SCRIPT, include_str!("page/inspector.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("painter.js", SCRIPT, include_str!("page/painter.js")),
    ("playback.js", SCRIPT, include_str!("page/playback.js")),
    ("readouts.js", SCRIPT, include_str!("page/readouts.js")),
    ("widgets.js", SCRIPT, include_str!("page/widgets.js")),
];

pub struct Addresses {
    pub page: String,
    /// It leads to the page, once. A browser is started with this, since other users can read its command line.
    pub invitation: String,
}

pub struct Answer {
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

/// A status, and the reason in words.
pub struct Refusal(pub StatusCode, pub String);

struct Site {
    token: String,
    invitation: String,
    is_invitation_used: AtomicBool,
    session: Arc<Session>,
}

/// Serves on threads of its own until the process ends. Port 0 is any free one.
pub fn start(port: u16, session: Arc<Session>) -> anyhow::Result<Addresses> {
    let (token, invitation) = (random_token()?, random_token()?);
    let site = Arc::new(Site { token, invitation, is_invitation_used: false.into(), session });
    let listen = || -> io::Result<u16> {
        // The server does not tell which port it has got, so a free one is found first.
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?.port();
        let site = site.clone();
        Server::new(move |request| site.respond(request))
            .bind((Ipv4Addr::LOCALHOST, port))
            .with_max_concurrent_connections(MOST_CONNECTIONS)
            .with_global_timeout(IDLE_TIME)
            .spawn()?;
        Ok(port)
    };
    // Another program may take a free port in between.
    let port = listen()
        .or_else(|_| listen())
        .with_context(|| format!("cannot listen on 127.0.0.1:{port} (see --port)"))?;
    let address = |token: &str| format!("http://127.0.0.1:{port}/{token}/");
    Ok(Addresses { page: address(&site.token), invitation: address(&site.invitation) })
}

fn random_token() -> anyhow::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| anyhow::anyhow!("cannot make a random token: {cause}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// It takes the same time wherever the two differ.
fn is_same_secret(given: &str, secret: &str) -> bool {
    given.len() == secret.len()
        && given.bytes().zip(secret.bytes()).fold(0, |differing, (a, b)| differing | a ^ b) == 0
}

/// Any port will do, since a tunnel's own end may have another.
fn is_local(host: &HeaderValue) -> bool {
    let host = host.to_str().unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let response = self.route(request).unwrap_or_else(|Refusal(status, reason)| {
            response(status, Answer { content_type: TEXT, bytes: reason.into() })
        });
        if request.body().len() != Some(0) {
            // The body is left unread, however long it is, and so the connection cannot go on.
            *request.body_mut() = Body::empty();
            request.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    fn route(&self, request: &Request<Body>) -> Result<Response<Body>, Refusal> {
        let refuse = |status, reason: &str| Err(Refusal(status, reason.to_owned()));
        if !request.headers().get(header::HOST).is_some_and(is_local) {
            return refuse(
                StatusCode::FORBIDDEN,
                "the viewer answers only to the names 127.0.0.1 and localhost",
            );
        }
        if request.method() != Method::GET || request.body().len() != Some(0) {
            return refuse(StatusCode::METHOD_NOT_ALLOWED, "the viewer takes only GET, with no body");
        }
        let path = request.uri().path().strip_prefix('/').unwrap_or_default();
        let (token, name) = path.split_once('/').map_or((path, None), |(token, name)| (token, Some(name)));
        if is_same_secret(token, &self.invitation) && !self.is_invitation_used.swap(true, Ordering::Relaxed) {
            return Ok(self.redirect_to_page());
        }
        if !is_same_secret(token, &self.token) {
            return refuse(
                StatusCode::FORBIDDEN,
                "this is not the viewer's address; open the one that it has printed",
            );
        }
        let Some(name) = name else { return Ok(self.redirect_to_page()) };
        let answer = match PAGE_FILES.iter().find(|(own_name, ..)| *own_name == name) {
            Some(&(_, content_type, text)) => Answer { content_type, bytes: text.into() },
            None => api::answer(name, request.uri().query().unwrap_or_default(), &self.session)?,
        };
        Ok(response(StatusCode::OK, answer))
    }

    fn redirect_to_page(&self) -> Response<Body> {
        let mut response = response(StatusCode::SEE_OTHER, Answer { content_type: TEXT, bytes: vec![] });
        let page = HeaderValue::try_from(format!("/{}/", self.token)).expect("a token is plain text");
        response.headers_mut().insert(header::LOCATION, page);
        response
    }
}

fn response(status: StatusCode, Answer { content_type, bytes }: Answer) -> Response<Body> {
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, content_type)
        .header(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::REFERRER_POLICY, "no-referrer")
        .header(header::CACHE_CONTROL, "no-store")
        .body(bytes.into())
        .expect("the headers are constants")
}
