//! An HTTP server on a loopback port, with a thread of its own.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use crate::io::http::{Request, Response};
use crate::support::problem::{Context, Result};

/// May block, and carries on when the client has gone, as PHP does. `None` hangs up without a reply.
type Handler = dyn Fn(Request) -> Option<Response> + Send + Sync;

/// Stops on drop.
pub struct Loopback {
    url: String,
    runtime: Handle,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Loopback {
    pub fn start(handler: impl Fn(Request) -> Option<Response> + Send + Sync + 'static) -> Result<Self> {
        Self::listen(Arc::new(handler)).context("cannot listen on 127.0.0.1")
    }

    fn listen(handler: Arc<Handler>) -> io::Result<Self> {
        let socket = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let url = format!("http://{}", socket.local_addr()?);
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let listener = {
            let _inside = handle.enter();
            TcpListener::from_std(socket)?
        };
        runtime.spawn(accept(listener, handler));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().spawn(move || {
            _ = runtime.block_on(stopped);
            // A handler that is still sleeping must not hold up the owner.
            runtime.shutdown_background();
        })?;
        Ok(Self { url, runtime: handle, running: Some((stop, thread)) })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn runtime(&self) -> &Handle {
        &self.runtime
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, handler: Arc<Handler>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::task::yield_now().await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let handler = handler.clone();
        let service = service_fn(move |request| respond(request, handler.clone()));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn respond(
    request: http::Request<Incoming>,
    handler: Arc<Handler>,
) -> io::Result<http::Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let request = Request::from_parts(head, body.collect().await.map_err(io::Error::other)?.to_bytes());
    let response = tokio::task::spawn_blocking(move || handler(request)).await?;
    Ok(response.ok_or(io::ErrorKind::ConnectionAborted)?.map(Full::new))
}

/// Locks even a poisoned mutex: the thread that panicked has reported its error, and the others can go on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
