//! Passes TCP connections on, for stand-ins of proxies and load balancers.

use std::net::{Shutdown, TcpStream};

/// Copies what either side sends to the other, in the background.
pub fn join(client: TcpStream, server: TcpStream) {
    let to_server = (client.try_clone().unwrap(), server.try_clone().unwrap());
    for (mut from, mut to) in [to_server, (server, client)] {
        to.set_nodelay(true).unwrap();
        std::thread::spawn(move || {
            // Either side may hang up at any time.
            let _ = std::io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Write);
        });
    }
}
