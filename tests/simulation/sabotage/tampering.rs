//! The sabotages that change a request or a reply on its way.

use slotpress::io::http::{Request, Response};

use super::Sabotage;
use crate::seams::call::Call;
use crate::world::World;

pub fn change_request(world: &World, request: &mut Request) {
    match world.sabotage {
        Some(Sabotage::LiveCreate) => {
            replace(request.body_mut(), r#""status":"draft""#, r#""status":"publish""#)
        }
        Some(Sabotage::LooseUpload) if !request.is_read() && request.route() == "/wp/v2/media" => {
            request.set_param("post", "0");
        }
        _ => {}
    }
}

pub fn change_reply(world: &World, request: &Request, response: &mut Response) {
    if world.sabotage == Some(Sabotage::PhantomEdit)
        && request.is_read()
        && String::from_utf8_lossy(response.body()).contains(r#""status":"publish""#)
    {
        replace(response.body_mut(), "Title ", "Phantom ");
    }
}

fn replace(body: &mut bytes::Bytes, old: &str, new: &str) {
    if let Ok(text) = std::str::from_utf8(body) {
        *body = text.replace(old, new).into();
    }
}
