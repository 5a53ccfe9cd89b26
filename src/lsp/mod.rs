//! The language server: the library calls of `check`, with an editor's buffers laid over the files.

mod actions;
mod analysis;
mod client;
mod completion;
mod diagnostics;
mod exception;
mod lines;
mod locator;
mod names;
mod overlay;
mod projects;
mod repairs;
mod server;
mod uri;
mod watch;

use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use lsp_server::Message;

use self::server::Server;

/// Serves one client on standard input and output. Returns whether it asked for a shutdown before it left.
pub fn serve() -> bool {
    let inbox = read_in_background();
    let mut server = Server::new(io::BufWriter::new(io::stdout()));
    while !server.has_ended() {
        let next = match server.time_to_next_look() {
            Some(wait) => inbox.recv_timeout(wait),
            None => inbox.recv().map_err(RecvTimeoutError::from),
        };
        match next {
            // Whatever came in during the last check is handled together, with one check for all of it.
            Ok(first) => server.handle(std::iter::once(first).chain(inbox.try_iter()).collect()),
            Err(RecvTimeoutError::Timeout) => server.look_at_disk(),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    server.was_shut_down()
}

/// The queue has no bound, so a client that is busy writing never waits for a server that is too.
fn read_in_background() -> Receiver<Message> {
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => _ = sender.send(message),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    _ = writeln!(io::stderr(), "rolelint: skipped a message: {:.200}", error.to_string());
                }
                Ok(None) | Err(_) => return,
            }
        }
    });
    inbox
}
