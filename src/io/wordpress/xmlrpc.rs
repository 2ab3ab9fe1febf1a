//! Read-only calls of XML-RPC, for what the REST API will not say. Hosts often block it, and frown on much use.

use http::header::CONTENT_TYPE;

use super::client::Client;
use super::credentials::with_headers;
use crate::model::ids::UserId;
use crate::model::render;
use crate::model::site::Author;

impl Client {
    /// The text inside the reply. `None` if XML-RPC is off or blocked.
    pub(super) async fn call_xmlrpc(&self, method: &str, params: &[&str]) -> Option<String> {
        let param = |it: &&str| {
            format!("<param><value><string>{}</string></value></param>", html_escape::encode_text(it))
        };
        let params: String = params.iter().map(param).collect();
        let call = format!(
            "<?xml version=\"1.0\"?><methodCall><methodName>{method}</methodName><params>{params}</params></methodCall>"
        );
        let request =
            http::Request::post(format!("{}xmlrpc.php", self.home)).header(CONTENT_TYPE, "text/xml");
        let request = with_headers(request, &self.credentials.gate).body(call.into()).ok()?;
        let response = self.transport.send(request).await.ok()?;
        Some(String::from_utf8_lossy(response.body()).split_once("<methodResponse>")?.1.to_owned())
    }

    /// The user that publishes, on a site that has no user routes.
    pub(super) async fn own_profile(&self) -> Option<Author> {
        let [user, password] = self.credentials.login.as_ref()?;
        let reply = self.call_xmlrpc("wp.getProfile", &["1", user, password]).await?;
        let member = |name: &str| {
            let value = reply.split_once(&format!("<name>{name}</name>"))?.1.split_once("</member>")?.0;
            Some(render::plain(value).trim().to_owned())
        };
        Some(Author {
            id: UserId(member("user_id")?.parse().ok()?),
            slug: member("nicename")?,
            name: member("display_name")?,
        })
    }
}
